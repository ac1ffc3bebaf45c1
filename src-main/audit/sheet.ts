// A table that a person brings, with its header found and its cells read as numbers.
import { Cell, readTable } from '../grading/table';
import { CutpointError, messageOf } from '../model/errors';
import { listSome, oneLine } from '../model/words';
import { folded } from '../reports/table-words';

export interface SheetRow {
  cells: string[];
  line: number;
}

export interface Sheet {
  file: string;
  columns: string[];
  rows: SheetRow[];
  decimal?: '.' | ',';
}

/** How spreadsheets, R and pandas write a cell with nothing in it. */
const MISSING = /^(|n\/?a|<na>|nan|null|none|missing|no value|[-–—.?]+|#(n\/a|nv|div\/0!|value!|num!))$/i;

export const isMissing = (text = ''): boolean => MISSING.test(text);

export const faultIn = ({ file }: Pick<Sheet, 'file'>, { line }: SheetRow, message: string): CutpointError =>
  new CutpointError('bad-input', `${file}, row ${line}: ${message}`);

export const aboutRows = (what: string, rows: SheetRow[]): string[] =>
  rows.length > 0
    ? [`${what}: ${rows.length === 1 ? 'row' : 'rows'} ${listSome(rows.map(({ line }) => String(line)))}.`]
    : [];

/** The header is the first row that `isHeader` takes, given its folded names. Without one, it is the table's first. */
export function readSheet(text: string, file: string, isHeader: (names: string[]) => boolean): Sheet {
  if (text.startsWith('PK\u0003\u0004') || text.includes('\0')) {
    throw new CutpointError('bad-input', `${file} is not a text file. Save a workbook as CSV first.`);
  }
  let table;
  try {
    table = readTable(text.replace(/\r\n?/g, '\n'), ',');
  } catch (error) {
    throw new CutpointError('bad-input', `${file} cannot be read as a table: ${messageOf(error)}.`);
  }
  const all = [{ cells: table.columns, line: 0 }, ...table.rows];
  const place = Math.max(
    0,
    all.findIndex(({ cells }) => isHeader(cells.map(folded))),
  );
  const columns = all[place]?.cells ?? [];
  if (columns.length === 0) throw new CutpointError('bad-input', `${file} is empty.`);
  // Tables that were joined end to end repeat their header.
  const isBody = ({ cells }: SheetRow): boolean =>
    !cells[0]?.startsWith('# ') && columns.some((name, at) => folded(cells[at] ?? '') !== folded(name));
  const rows = all.slice(place + 1).filter(isBody);
  const wide = rows.find(({ cells }) => cells.slice(columns.length).some((cell) => /^\d+%?$/.test(cell)));
  if (wide)
    throw faultIn({ file }, wide, 'it has more cells than the header. Put quotes around a cell that holds a comma.');
  return { file, columns, rows, decimal: table.decimal };
}

/** The place of the column with the first of these names that the table has, or -1. */
export function columnNamed({ file, columns }: Sheet, ...wanted: string[]): number {
  const names = columns.map(folded);
  const name = wanted.map(folded).find((one) => names.includes(one));
  if (name === undefined) return -1;
  if (names.indexOf(name) === names.lastIndexOf(name)) return names.indexOf(name);
  throw new CutpointError('bad-input', `${file} has two columns named ${columns[names.indexOf(name)]}.`);
}

/** All that a cell may stand for. A percentage is a fraction. */
export function numbersIn({ decimal }: Sheet, { cells, line }: SheetRow, column: number): number[] {
  const text = (cells[column] ?? '')
    .normalize('NFKC')
    .replace(/^'|^="(.*)"$/, '$1')
    .replace(/^(-?),(?=\d)/, (_, sign: string) => `${sign}0,`);
  const numbers = new Cell(text.replace(/\s*%$/, ''), line, decimal).numbers().filter(Number.isFinite);
  return text.endsWith('%') ? numbers.map((number) => Number((number / 100).toPrecision(15))) : numbers;
}

/** Null for a missing one. */
export function numberIn(sheet: Sheet, row: SheetRow, column: number): number | null {
  if (isMissing(row.cells[column])) return null;
  const [number, other] = numbersIn(sheet, row, column);
  const cell = `${sheet.columns[column]} is “${oneLine(row.cells[column] ?? '', 40)}”`;
  if (number === undefined) throw faultIn(sheet, row, `${cell}, which is not a number. Leave a missing one empty.`);
  if (other === undefined) return number;
  throw faultIn(sheet, row, `${cell}, which may be ${number} or ${other}. Write it with another number of decimals.`);
}

/** Whether at least half of what the column holds is numbers. */
export function holdsNumbers(sheet: Sheet, column: number, rows = sheet.rows): boolean {
  const filled = rows.filter(({ cells }) => !isMissing(cells[column]));
  return 2 * filled.filter((row) => numbersIn(sheet, row, column).length > 0).length >= filled.length;
}

/** `72%` beside `72` could be either of two scales. */
export function requireOneScale(sheet: Sheet, column: number, rows: SheetRow[]): void {
  const isPercent = ({ cells }: SheetRow): boolean => /[%％]$/.test(cells[column] ?? '');
  const bare = rows.find((row) => !isPercent(row) && numbersIn(sheet, row, column).some((number) => number > 1));
  if (bare && rows.some(isPercent)) {
    throw faultIn(
      sheet,
      bare,
      `${sheet.columns[column]} is ${bare.cells[column]}, but other rows have a % sign. Give all or none one.`,
    );
  }
}
