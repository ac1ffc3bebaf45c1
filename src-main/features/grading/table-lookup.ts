// Finds the cells of a table at the address that a `value` check gives, such as `svm.accuracy` or `epoch=20.loss`.
import type { TableRow } from '../../lib/tables/header';
import { parseDecimal, type ParsedTable, TableCell } from '../../lib/tables/read-table';
import { count, listSome } from '../../lib/words';
import { type AddressLookup, isIndex, toDottedAddress } from './data-file';

/** The exact matches, or else those in another letter case. */
function matchName<T>(candidates: T[], nameOf: (candidate: T) => string | undefined, name: string): T[] {
  const exact = candidates.filter((candidate) => nameOf(candidate) === name);
  return exact.length > 0 ? exact : candidates.filter((other) => nameOf(other)?.toLowerCase() === name.toLowerCase());
}

/** An address is a row and a column, in either order. A column alone gives its cell, or a list of several. */
export function lookUpCells(table: ParsedTable, at: string): AddressLookup<TableCell | TableCell[]> {
  const { columns, rows, decimal, mayBeShifted } = table;
  if (mayBeShifted) {
    const plain = lookUpCells({ columns, rows }, at);
    const shifted = lookUpCells({ columns: ['', ...columns], rows }, at);
    return { ...plain, values: [...plain.values, ...shifted.values] };
  }
  const firstFound = <T>(...ways: (() => T[])[]): T[] =>
    ways.reduce<T[]>((found, way) => (found.length > 0 ? found : way()), []);
  const toCell = ({ cells, line }: TableRow, column: number): TableCell =>
    new TableCell(cells[column] ?? '', line, decimal);
  // pandas writes 20 as `20.0`, and 0.00001 as `1e-05`.
  const isNumber = (cell: TableCell, label: string): boolean => {
    const number = parseDecimal(label, '.');
    return number !== undefined && Math.abs(number) <= Number.MAX_SAFE_INTEGER && cell.numbers().includes(number);
  };
  const columnsNamed = (name: string): number[] =>
    firstFound(
      () => matchName([...columns.keys()], (index) => columns[index], name),
      () => matchName([...columns.keys()], (index) => columns[index]?.replace(/^#/, ''), name),
      () => [...columns.keys()].filter((index) => isNumber(new TableCell(columns[index] ?? '', 0, decimal), name)),
    );
  const rowsLabelled = (column: number, label: string): TableRow[] =>
    firstFound(
      () => matchName(rows, ({ cells }) => cells[column], label),
      () => rows.filter((row) => isNumber(toCell(row, column), label)),
    );
  const rowsNamed = (name: string): TableRow[] => {
    if (isIndex(name)) return [rows.at(Number(name))].filter((row) => row !== undefined);
    const [, column, label] = /^([^=]+)=(.*)$/.exec(name) ?? [];
    const selected = column && label !== undefined ? columnsNamed(column).flatMap((at) => rowsLabelled(at, label)) : [];
    const ways = [selected, rowsLabelled(0, name)];
    const inAny = (): TableRow[] => [
      ...new Set(columns.flatMap((_, at) => matchName(rows, ({ cells }) => cells[at], name))),
    ];
    // pandas puts its own row numbers first.
    return ways.find((found) => found.length > 0) ?? firstFound(inAny, () => (columns[0] ? [] : rowsLabelled(1, name)));
  };
  const cellsAt = (row: string, column: string): TableCell[] =>
    columnsNamed(column).flatMap((index) => rowsNamed(row).map((found) => toCell(found, index)));

  const parts = toDottedAddress(at).split('.');
  const splits = parts.slice(1).map((_, n) => [parts.slice(0, n + 1).join('.'), parts.slice(n + 1).join('.')] as const);
  const wholeColumns = columnsNamed(at).map((index) => rows.map((row) => toCell(row, index)));
  const ways: (() => (TableCell | TableCell[])[])[] = [
    () => wholeColumns.flatMap((cells): (TableCell | TableCell[])[] => (cells.length > 1 ? [cells] : cells)),
    () => splits.flatMap(([row, column]) => cellsAt(row, column)),
    () => splits.flatMap(([column, row]) => cellsAt(row, column)),
    // In a table of names and values, the name is enough.
    () => (columns.length === 2 ? rowsLabelled(0, at).map((row) => toCell(row, 1)) : []),
  ];
  const hint = `It has ${count(rows.length, 'row')} under the columns ${listSome(columns, 12) || '(none)'}.`;
  return { values: firstFound(...ways), hint };
}
