// Finds a table's column names, wherever spreadsheets, R, numpy and pandas put them.

export interface TableRow {
  cells: string[];
  line: number;
}

export interface HeaderAndRows {
  columns: string[];
  rows: TableRow[];
  /** The file has no header, so the columns are named by their positions. */
  isUnnamed?: true;
  /** Each row has one cell too many: either a row name, or half of a number with a decimal comma. */
  mayBeShifted?: true;
}

type IsNumber = (cell: string) => boolean;

const MAX_HEADER_ROWS = 4;
/** How many rows are examined to tell which columns hold numbers. */
const SAMPLED_ROWS = 50;

const UNIT = String.raw`[nuµμmck]?[msglwj]|[kmgt]i?b|[kmg]?hz|h|min|sec|(milli)?seconds|minutes|hours|days|bytes|tokens|usd|eur|percent|units?`;
const BARE_UNIT = new RegExp(`^((${UNIT}|1)(/(${UNIT}))+|${UNIT}|[$€£]|°[cf]?|on/off|0/1)$`, 'i');
/** A bracketed number such as `(0.25)` is data. */
const MARKED_UNIT = /^(%|[([](-|.*[\p{L}%°$€£].*)[)\]])$/u;

const isBlank = (cell: string): boolean => cell === '' || cell === '-';
const isUnit = (cell: string): boolean => MARKED_UNIT.test(cell) || BARE_UNIT.test(cell);

export const isUnitRow = (cells: string[]): boolean =>
  cells.length > 1 && cells.every((cell) => isBlank(cell) || isUnit(cell));

const isComment = ({ cells }: TableRow): boolean =>
  /^#(\s|$)/.test(cells[0] ?? '') && (cells[0] !== '#' || cells.length === 1);

const isWide = ({ cells }: TableRow): boolean => cells.slice(1).some(Boolean);
const filledWidth = (cells: string[]): number => cells.findLastIndex(Boolean) + 1;

/** Whether a row looks like the data below it, and not like a header such as `model,2023,2024`. */
function isDataRow(cells: string[], next: string[], isNumber: IsNumber): boolean {
  const isValue = (cell: string): boolean => isNumber(cell) || /^(nan)?$/i.test(cell);
  const isLikeNext = cells.every((cell, at) => !isNumber(next[at] ?? cell) || isValue(cell));
  if (!isLikeNext || cells[0] === '' || ![...cells, ...next].some(isNumber)) return false;
  const isYears = (row: string[]): boolean => row.filter(isNumber).every((cell) => /^(19|20)\d\d$/.test(cell));
  return !cells.some(isNumber) || !isYears(cells) || isYears(next);
}

/** numpy's `savetxt` writes the names as a comment, or not at all. Columns are then named by their position. */
function splitNumpyHeader(filled: TableRow[], isNumber: IsNumber): HeaderAndRows | undefined {
  const opening = filled.findIndex((row) => isComment(row) || isWide(row));
  const top = filled[opening];
  const start = filled.findIndex(
    (row, at) => !isComment(row) && (at > opening || !top || !isComment(top) || !isWide(top)),
  );
  const comment = filled[start - 1];
  const first = filled[start];
  if (!first) return undefined;
  const rows = filled.slice(start).filter((row) => !isComment(row));
  const { cells } = first;
  const written = comment?.cells.map((cell, at) => (at === 0 ? cell.replace(/^#\s*/, '') : cell)) ?? [];
  // The header is written as it was given, so it may have another separator than the numbers.
  const names = written.length === 1 ? written.flatMap((text) => text.split(/\s*[,;\t]\s*/)) : written;
  const isData = cells.every(isNumber) || isDataRow(cells, rows[1]?.cells ?? [], isNumber);
  if (names.length === cells.length && isData) return { columns: names, rows };
  // Two columns may also be labels and values, as in a pandas series.
  const hasFractions = cells.some((cell) => isNumber(cell) && /\D/.test(cell));
  const isUnnamed = hasFractions && (cells.every(isNumber) || (cells.length === 2 && isData));
  return isUnnamed ? { columns: cells.map((_, at) => String(at)), rows, isUnnamed } : undefined;
}

/** pandas writes a row for each level of the names, and then one with only the names of the index. */
function splitPandasHeader(table: TableRow[], isNumber: IsNumber): HeaderAndRows | undefined {
  const top = table[0]?.cells ?? [];
  const hasNames = (row: TableRow): boolean => !row.cells.some(isNumber) && row.cells.length === top.length;
  const isIndexRow = ({ cells }: TableRow): boolean => cells[0] !== '' && cells.at(-1) === '';
  const isAboveUnits = table[1]?.cells.every((cell) => isBlank(cell) || MARKED_UNIT.test(cell));
  if (new Set(top.slice(1)).size === top.length - 1 && (top[0] !== '' || isAboveUnits)) return undefined;
  let depth = 1;
  for (const row of table.slice(1, MAX_HEADER_ROWS)) {
    if (!hasNames(row) || row.cells[0] !== '') break;
    depth++;
  }
  // In a pivot table, the second level has a name of its own, and may be numbers.
  const third = table[2];
  const isPivot = depth === 1 && top[0] === '' && top[1] === top[2] && third && hasNames(third) && !isWide(third);
  if (isPivot) depth++;
  if (depth === 1) return undefined;
  const next = table[depth];
  if (next && hasNames(next) && isIndexRow(next)) depth++;
  const levels = table.slice(0, depth).map(({ cells }, at) => (isPivot && at === 1 ? cells.with(0, '') : cells));
  const columns = top.map((_, at) => levels.flatMap((cells) => cells[at] || []).join('.'));
  return { columns, rows: table.slice(depth) };
}

/** R gives its row names no column name, so the header is one cell short. */
function splitRHeader([header, ...rows]: TableRow[], hasBareCommas: boolean): HeaderAndRows | undefined {
  const data = rows.filter((row) => isWide(row) && !isComment(row));
  const { cells: names = [] } = header ?? {};
  const isShort =
    data.every(({ cells }) => cells.length === names.length + 1) &&
    data.some(({ cells }) => filledWidth(cells) === filledWidth(names) + 1);
  if (!isShort) return undefined;
  const isUnclear = hasBareCommas && data.every(({ cells }) => /,-?\d+,\d+(,|$)/.test(cells.join()));
  return isUnclear ? { columns: names, rows: data, mayBeShifted: true } : { columns: ['', ...names], rows: data };
}

/** In a spreadsheet, people put a row of groups above the names, and a row of units below them. */
function splitSpreadsheetHeader([header, ...rows]: TableRow[], isNumber: IsNumber): HeaderAndRows {
  const [columns = [], second = [], third = []] = [header, rows[0], rows[1]].map((row) => row?.cells);
  const isOverNumbers = (at: number): boolean =>
    rows.slice(1, SAMPLED_ROWS).some(({ cells }) => isNumber(cells[at] ?? ''));
  // A row such as `S,-` is data: it has a label, and no unit above a column of numbers.
  const hasUnits = isUnitRow(second) && second.some((cell, at) => (isUnit(cell) || !second[0]) && isOverNumbers(at));
  if (hasUnits) return { columns, rows: rows.slice(1) };
  const isAboveNumbers = !second.some(isNumber) && third.some(isNumber);
  const fillsGaps = second.every(Boolean) && columns.some((name, at) => at > 0 && !name && isNumber(third[at] ?? ''));
  return isAboveNumbers && fillsGaps ? { columns: second, rows: rows.slice(1) } : { columns, rows };
}

/** A title or a comment above the header fills only the first cell, or starts with `# `. */
function findHeaderRow(filled: TableRow[], isNumber: IsNumber): number {
  const wide = filled.findIndex((row) => isWide(row) && !isComment(row));
  const firstData = filled.findIndex((row) => !isComment(row));
  if (wide < 0) return Math.max(0, firstData);
  // With R's row names and one column of data, the header looks like a title.
  const above = filled[wide - 1]?.cells ?? [];
  const below = filled[wide]?.cells ?? [];
  const isLoneName = above.length === 1 && /^[\w.]+$/.test(above[0] ?? '');
  return isLoneName && below.length === 2 && isNumber(below[1] ?? '') ? wide - 1 : wide;
}

/** Splits the rows that are not empty into column names and data. `hasBareCommas`: comma-separated, with no quotes. */
export function splitHeader(filled: TableRow[], isNumber: IsNumber, hasBareCommas: boolean): HeaderAndRows {
  const table = filled.slice(findHeaderRow(filled, isNumber));
  return (
    splitNumpyHeader(filled, isNumber) ??
    splitRHeader(table, hasBareCommas) ??
    splitPandasHeader(table, isNumber) ??
    splitSpreadsheetHeader(table, isNumber)
  );
}
