// Finds a table's column names, wherever spreadsheets, R, numpy and pandas put them.

export interface Row {
  cells: string[];
  line: number;
}

interface Split {
  columns: string[];
  rows: Row[];
}

type IsNumber = (cell: string) => boolean;

const MOST_HEADER_ROWS = 4;

const isComment = ({ cells }: Row): boolean =>
  /^#(\s|$)/.test(cells[0] ?? '') && (cells[0] !== '#' || cells.length === 1);

/** numpy writes the names as a comment, or none at all. Columns then go by their position. */
function numpyHeader(filled: Row[], isNumber: IsNumber): Split | undefined {
  const start = filled.findIndex((row) => !isComment(row));
  const [comment, first] = [filled[start - 1], filled[start]];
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
  for (const row of table.slice(1, MOST_HEADER_ROWS)) {
    if (!hasNames(row) || row.cells[0] !== '') break;
    depth++;
  }
  if (depth === 1) return undefined;
  const next = table[depth];
  if (next && hasNames(next) && isIndexRow(next)) depth++;
  const levels = table.slice(0, depth);
  const columns = top.map((_, at) => levels.flatMap(({ cells }) => cells[at] || []).join('.'));
  return { columns, rows: table.slice(depth) };
}

/** `filled` are the rows that are not empty. */
export function splitHeader(filled: Row[], isNumber: IsNumber): Split {
  const numpy = numpyHeader(filled, isNumber);
  if (numpy) return numpy;
  // A title or a comment above the header fills only the first cell, or starts with `# `.
  const isWide = (row: Row): boolean => row.cells.slice(1).some(Boolean) && !isComment(row);
  const wide = filled.findIndex(isWide);
  const [above, below] = [filled[wide - 1], filled[wide]];
  // R gives its row names no column name, so with one column of data the header looks like a title.
  const isLoneName = above?.cells.length === 1 && !isComment(above) && below?.cells.length === 2;
  const start = isLoneName && isNumber(below.cells[1] ?? '') && /^[\w.]+$/.test(above.cells[0] ?? '') ? wide - 1 : wide;
  const table = filled.slice(
    start < 0
      ? Math.max(
          0,
          filled.findIndex((row) => !isComment(row)),
        )
      : start,
  );

  const [header, ...rows] = table;
  const columns = header?.cells ?? [];
  const hasRowNames =
    rows.every(({ cells }) => cells.length === columns.length + 1) && rows.some(({ cells }) => cells.at(-1));
  return hasRowNames ? { columns: ['', ...columns], rows } : (pandasHeader(table, isNumber) ?? { columns, rows });
}
