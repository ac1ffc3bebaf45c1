// Writes CSV that is safe to open in a spreadsheet.
import Papa from 'papaparse';
import { escapeFormula } from './formula-escape';

export type CsvCell = string | number | null | undefined;

/** The byte order mark tells Excel that this is UTF-8. */
export function formatCsv(rows: CsvCell[][]): string {
  const safe = rows.map((row) => row.map((cell) => (typeof cell === 'string' ? escapeFormula(cell) : cell)));
  return `\ufeff${Papa.unparse(safe, { quotes: (cell) => typeof cell === 'string' && /[;\t]/.test(cell) })}\r\n`;
}
