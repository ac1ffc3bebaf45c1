// Finds a table's column names, wherever spreadsheets, R, numpy and pandas put them.

export interface Row {
  cells: string[];
  line: number;
}

export interface Split {
  columns: string[];
  rows: Row[];
  /** Each row has a cell too many, which is its name or else half of a number with a decimal comma. */
  mayBeShifted?: true;
}

type IsNumber = (cell: string) => boolean;

const MAX_HEADER_ROWS = 4;

const isComment = ({ cells }: Row): boolean =>
  /^#(\s|$)/.test(cells[0] ?? '') && (cells[0] !== '#' || cells.length === 1);

const isWide = ({ cells }: Row): boolean => cells.slice(1).some(Boolean);
const widthOf = (cells: string[]): number => cells.findLastIndex(Boolean) + 1;

/** numpy writes the names as a comment, or none at all. Columns then go by their position. */
function numpyHeader(filled: Row[], isNumber: IsNumber): Split | undefined {
  const opening = filled.findIndex((row) => isComment(row) || isWide(row));
  const top = filled[opening];
  const start = filled.findIndex(
    (row, at) => !isComment(row) && (at > opening || !top || !isComment(top) || !isWide(top)),
  );
  const comment = filled[start - 1];
  const first = filled[start];
  if (!first) return undefined;
  const rows = filled.slice(start).filter((row) => !isComment(row));
  const { length } = first.cells;
  // Below a comment may also stand a header such as `model,2023,2024`.
  const isLikeNext = first.cells.every((cell, at) => !isNumber(rows[1]?.cells[at] ?? cell) || isNumber(cell));
  const hasFractions = first.cells.some((cell) => isNumber(cell) && /\D/.test(cell));
  const names = comment?.cells.map((cell, at) => (at === 0 ? cell.replace(/^#\s*/, '') : cell));
  const isData = first.cells.every(isNumber) || (isLikeNext && hasFractions && first.cells[0] !== '');
  if (names?.length === length && isData) return { columns: names, rows };
  // With two columns, it may also be names and values, as of a pandas series.
  const isUnnamed = hasFractions && (first.cells.every(isNumber) || (length === 2 && isData));
  return isUnnamed ? { columns: first.cells.map((_, at) => String(at)), rows } : undefined;
}

/** pandas writes a row for each level of the names, and then one with only the names of the index. */
function pandasHeader(table: Row[], isNumber: IsNumber): Split | undefined {
  const top = table[0]?.cells ?? [];
  const hasNames = (row: Row): boolean => !row.cells.some(isNumber) && row.cells.length === top.length;
  const isIndexRow = ({ cells }: Row): boolean => cells[0] !== '' && cells.at(-1) === '';
  if (new Set(top.slice(1)).size === top.length - 1 && top[0] !== '') return undefined;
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
function rHeader([header, ...rows]: Row[], hasBareCommas: boolean): Split | undefined {
  const data = rows.filter((row) => isWide(row) && !isComment(row));
  const { cells: names = [] } = header ?? {};
  const isShort =
    data.every(({ cells }) => cells.length === names.length + 1) &&
    data.some(({ cells }) => widthOf(cells) === widthOf(names) + 1);
  if (!isShort) return undefined;
  const isUnclear = hasBareCommas && data.every(({ cells }) => /,-?\d+,\d+(,|$)/.test(cells.join()));
  return isUnclear ? { columns: names, rows: data, mayBeShifted: true } : { columns: ['', ...names], rows: data };
}

/** People put a row of groups above the names, and one of units below. */
function sheetHeader([header, ...rows]: Row[], isNumber: IsNumber): Split {
  const [columns = [], second = [], third = []] = [header, rows[0], rows[1]].map((row) => row?.cells);
  const isAboveNumbers = !second.some(isNumber) && third.some(isNumber);
  const isUnit = (cell: string): boolean => /^(|-|%|\(.+\)|\[.+\])$/.test(cell);
  if (isAboveNumbers && second[0] === '' && second.every(isUnit)) return { columns, rows: rows.slice(1) };
  const fillsGaps = second.every(Boolean) && columns.some((name, at) => at > 0 && !name && isNumber(third[at] ?? ''));
  return isAboveNumbers && fillsGaps ? { columns: second, rows: rows.slice(1) } : { columns, rows };
}

/** A title or a comment above the header fills only the first cell, or starts with `# `. */
function headerIndex(filled: Row[], isNumber: IsNumber): number {
  const wide = filled.findIndex((row) => isWide(row) && !isComment(row));
  if (wide < 0)
    return Math.max(
      0,
      filled.findIndex((row) => !isComment(row)),
    );
  // With R's row names and one column of data, the header looks like a title.
  const [above = [], below = []] = [filled[wide - 1]?.cells, filled[wide]?.cells];
  const isLoneName = above.length === 1 && /^[\w.]+$/.test(above[0] ?? '');
  return isLoneName && below.length === 2 && isNumber(below[1] ?? '') ? wide - 1 : wide;
}

/** `filled` are the rows that are not empty. */
export function splitHeader(filled: Row[], isNumber: IsNumber, hasBareCommas: boolean): Split {
  const table = filled.slice(headerIndex(filled, isNumber));
  return (
    numpyHeader(filled, isNumber) ??
    rHeader(table, hasBareCommas) ??
    pandasHeader(table, isNumber) ??
    sheetHeader(table, isNumber)
  );
}
