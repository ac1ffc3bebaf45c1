// The one reader for tables that users supply. It finds the header and the columns, and its errors name the row.
import { badInput, CutpointError, errorMessage } from '../errors';
import { listSome, oneLine } from '../words';
import { isMissingNumber, normalizeName, parseNumbers } from './cells';
import type { TableRow } from './header';
import { type DecimalMark, type ParsedTable, parseTable } from './read-table';

export type SheetRow = TableRow;

export interface Sheet extends ParsedTable {
  /** What error messages call the table. */
  file: string;
}

/** Gets the normalized cells of a row. */
type HeaderTest = (names: string[]) => boolean;

export const rowError = ({ file }: Pick<Sheet, 'file'>, { line }: TableRow, message: string): CutpointError =>
  badInput(`${file}, row ${line}: ${message}`);

/** One warning that lists the rows, or none if there are no rows. */
export const warnAboutRows = (what: string, rows: TableRow[]): string[] =>
  rows.length > 0
    ? [`${what}: ${rows.length === 1 ? 'row' : 'rows'} ${listSome(rows.map(({ line }) => String(line)))}.`]
    : [];

/** The decimal mark, where percentages show it: `12.5%` does, and `12.500%` does not. */
function inferDecimalFromPercentages(rows: TableRow[]): DecimalMark | undefined {
  const cells = rows.flatMap((row) => row.cells);
  const [mark, other] = new Set(cells.flatMap((text) => /([.,])(\d{1,2}|\d{4,})\s*%$/.exec(text)?.[1] ?? []));
  return other ? undefined : (mark as DecimalMark | undefined);
}

/** The header is the first row that `isHeader` accepts, which skips titles of several cells. Else it is the first. */
export function parseSheet(text: string, file: string, isHeader: HeaderTest = () => true): Sheet {
  if (text.startsWith('PK\u0003\u0004') || text.includes('\0')) {
    throw badInput(`${file} is not a text file. Save a workbook as CSV first.`);
  }
  let table;
  try {
    table = parseTable(text.replace(/\r\n?/g, '\n'), ',');
  } catch (error) {
    throw badInput(`${file} cannot be read as a table: ${errorMessage(error)}.`);
  }
  const index = isHeader(table.columns.map(normalizeName))
    ? -1
    : table.rows.findIndex(({ cells }) => isHeader(cells.map(normalizeName)));
  const columns = table.rows[index]?.cells ?? table.columns;
  const names = columns.map(normalizeName);
  // Tables that were joined end to end repeat their header. The last cell's initial rules out most rows cheaply.
  const initial = columns.at(-1)?.charAt(0).toLowerCase();
  const isBody = ({ cells }: TableRow): boolean =>
    (cells[names.length - 1] ?? '').charAt(0).toLowerCase() !== initial ||
    names.some((name, at) => normalizeName(cells[at] ?? '') !== name);
  const rows = table.rows.slice(index + 1).filter((row) => table.isUnnamed ?? isBody(row));
  const decimal = table.decimal ?? (text.includes('%') ? inferDecimalFromPercentages(rows) : undefined);
  return { ...table, file, columns, rows, decimal };
}

/** `parseSheet` without comment rows. Refuses an empty file, and a row that a decimal comma may have split. */
export function parseStrictSheet(text: string, file: string, isHeader: HeaderTest): Sheet {
  const sheet = parseSheet(text, file, isHeader);
  if (sheet.columns.length === 0) throw badInput(`${file} is empty.`);
  const rows = sheet.rows.filter(({ cells }) => !cells[0]?.startsWith('# '));
  const wide = rows.find(({ cells }) => cells.slice(sheet.columns.length).some((cell) => /^\d+%?$/.test(cell)));
  if (!wide) return { ...sheet, rows };
  throw rowError(sheet, wide, 'it has more cells than the header. Put quotes around a cell that holds a comma.');
}

/** The index of the column with the first of these names that the table has, or -1. */
export function findColumn({ file, columns }: Sheet, ...wanted: string[]): number {
  const names = columns.map(normalizeName);
  const name = wanted.map(normalizeName).find((one) => names.includes(one));
  if (name === undefined) return -1;
  if (names.indexOf(name) === names.lastIndexOf(name)) return names.indexOf(name);
  throw badInput(`${file} has two columns named ${columns[names.indexOf(name)]}.`);
}

/** Every finite number that a cell may stand for. */
export const cellNumbers = ({ decimal }: Sheet, { cells }: TableRow, column: number): number[] =>
  parseNumbers(cells[column] ?? '', decimal).filter(Number.isFinite);

/** Null for a missing number. Throws for text, and for a number that can be read in two ways. */
export function parseCellNumber(sheet: Sheet, row: TableRow, column: number): number | null {
  if (isMissingNumber(row.cells[column])) return null;
  const [number, other] = cellNumbers(sheet, row, column);
  const cell = `${sheet.columns[column]} is “${oneLine(row.cells[column] ?? '', 40)}”`;
  if (number === undefined) throw rowError(sheet, row, `${cell}, which is not a number. Leave a missing one empty.`);
  if (other === undefined) return number;
  throw rowError(sheet, row, `${cell}, which may be ${number} or ${other}. Write it with another number of decimals.`);
}

/** Whether at least half of the column's filled cells are numbers. */
export function isNumericColumn(sheet: Sheet, column: number, rows = sheet.rows): boolean {
  const filled = rows.filter(({ cells }) => !isMissingNumber(cells[column]));
  return 2 * filled.filter((row) => cellNumbers(sheet, row, column).length > 0).length >= filled.length;
}

/** Refuses `72` in a column that also has `72%`, since it could mean 72 or 0.72. */
export function requireOneScale(sheet: Sheet, column: number, rows: TableRow[]): void {
  const isPercent = ({ cells }: TableRow): boolean => /[%％]$/.test(cells[column] ?? '');
  if (!rows.some(isPercent)) return;
  const bare = rows.find((row) => !isPercent(row) && cellNumbers(sheet, row, column).some((number) => number > 1));
  if (!bare) return;
  const cell = `${sheet.columns[column]} is ${bare.cells[column]}`;
  throw rowError(sheet, bare, `${cell}, but other rows have a % sign. Give all or none one.`);
}
