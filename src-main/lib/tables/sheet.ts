// The one reader for tables that users supply. It finds the header and the columns, and its errors name the row.
import { type DecimalMark, readTable, type Table } from '../../grading/table';
import type { Row } from '../../grading/table-header';
import { CutpointError, messageOf } from '../../model/errors';
import { listSome, oneLine } from '../../model/words';
import { folded, isMissingNumber, parseNumbers } from './cells';

export type SheetRow = Row;

export interface Sheet extends Table {
  /** What error messages call the table. */
  file: string;
}

/** Gets the normalized cells of a row. */
type HeaderTest = (names: string[]) => boolean;

export const faultIn = ({ file }: Pick<Sheet, 'file'>, { line }: Row, message: string): CutpointError =>
  new CutpointError('bad-input', `${file}, row ${line}: ${message}`);

/** One warning that lists the rows, or none if there are no rows. */
export const aboutRows = (what: string, rows: Row[]): string[] =>
  rows.length > 0
    ? [`${what}: ${rows.length === 1 ? 'row' : 'rows'} ${listSome(rows.map(({ line }) => String(line)))}.`]
    : [];

/** The decimal mark, where percentages show it: `12.5%` does, and `12.500%` does not. */
function inferDecimalFromPercentages(rows: Row[]): DecimalMark | undefined {
  const cells = rows.flatMap((row) => row.cells);
  const [mark, other] = new Set(cells.flatMap((text) => /([.,])(\d{1,2}|\d{4,})\s*%$/.exec(text)?.[1] ?? []));
  return other ? undefined : (mark as DecimalMark | undefined);
}

/** The header is the first row that `isHeader` accepts, which skips titles of several cells. Else it is the first. */
export function parseSheet(text: string, file: string, isHeader: HeaderTest = () => true): Sheet {
  if (text.startsWith('PK\u0003\u0004') || text.includes('\0')) {
    throw new CutpointError('bad-input', `${file} is not a text file. Save a workbook as CSV first.`);
  }
  let table;
  try {
    table = readTable(text.replace(/\r\n?/g, '\n'), ',');
  } catch (error) {
    throw new CutpointError('bad-input', `${file} cannot be read as a table: ${messageOf(error)}.`);
  }
  const index = isHeader(table.columns.map(folded))
    ? -1
    : table.rows.findIndex(({ cells }) => isHeader(cells.map(folded)));
  const columns = table.rows[index]?.cells ?? table.columns;
  const names = columns.map(folded);
  // Tables that were joined end to end repeat their header. The last cell's initial rules out most rows cheaply.
  const initial = columns.at(-1)?.charAt(0).toLowerCase();
  const isBody = ({ cells }: Row): boolean =>
    (cells[names.length - 1] ?? '').charAt(0).toLowerCase() !== initial ||
    names.some((name, at) => folded(cells[at] ?? '') !== name);
  const rows = table.rows.slice(index + 1).filter((row) => table.isUnnamed ?? isBody(row));
  const decimal = table.decimal ?? (text.includes('%') ? inferDecimalFromPercentages(rows) : undefined);
  return { ...table, file, columns, rows, decimal };
}

/** `parseSheet` without comment rows. Refuses an empty file, and a row that a decimal comma may have split. */
export function readSheet(text: string, file: string, isHeader: HeaderTest): Sheet {
  const sheet = parseSheet(text, file, isHeader);
  if (sheet.columns.length === 0) throw new CutpointError('bad-input', `${file} is empty.`);
  const rows = sheet.rows.filter(({ cells }) => !cells[0]?.startsWith('# '));
  const wide = rows.find(({ cells }) => cells.slice(sheet.columns.length).some((cell) => /^\d+%?$/.test(cell)));
  if (!wide) return { ...sheet, rows };
  throw faultIn(sheet, wide, 'it has more cells than the header. Put quotes around a cell that holds a comma.');
}

/** The index of the column with the first of these names that the table has, or -1. */
export function columnNamed({ file, columns }: Sheet, ...wanted: string[]): number {
  const names = columns.map(folded);
  const name = wanted.map(folded).find((one) => names.includes(one));
  if (name === undefined) return -1;
  if (names.indexOf(name) === names.lastIndexOf(name)) return names.indexOf(name);
  throw new CutpointError('bad-input', `${file} has two columns named ${columns[names.indexOf(name)]}.`);
}

/** Every finite number that a cell may stand for. */
export const numbersIn = ({ decimal }: Sheet, { cells }: Row, column: number): number[] =>
  parseNumbers(cells[column] ?? '', decimal).filter(Number.isFinite);

/** Null for a missing number. Throws for text, and for a number that can be read in two ways. */
export function numberIn(sheet: Sheet, row: Row, column: number): number | null {
  if (isMissingNumber(row.cells[column])) return null;
  const [number, other] = numbersIn(sheet, row, column);
  const cell = `${sheet.columns[column]} is “${oneLine(row.cells[column] ?? '', 40)}”`;
  if (number === undefined) throw faultIn(sheet, row, `${cell}, which is not a number. Leave a missing one empty.`);
  if (other === undefined) return number;
  throw faultIn(sheet, row, `${cell}, which may be ${number} or ${other}. Write it with another number of decimals.`);
}

/** Whether at least half of the column's filled cells are numbers. */
export function holdsNumbers(sheet: Sheet, column: number, rows = sheet.rows): boolean {
  const filled = rows.filter(({ cells }) => !isMissingNumber(cells[column]));
  return 2 * filled.filter((row) => numbersIn(sheet, row, column).length > 0).length >= filled.length;
}

/** Refuses `72` in a column that also has `72%`, since it could mean 72 or 0.72. */
export function requireOneScale(sheet: Sheet, column: number, rows: Row[]): void {
  const isPercent = ({ cells }: Row): boolean => /[%％]$/.test(cells[column] ?? '');
  if (!rows.some(isPercent)) return;
  const bare = rows.find((row) => !isPercent(row) && numbersIn(sheet, row, column).some((number) => number > 1));
  if (!bare) return;
  const cell = `${sheet.columns[column]} is ${bare.cells[column]}`;
  throw faultIn(sheet, bare, `${cell}, but other rows have a % sign. Give all or none one.`);
}
