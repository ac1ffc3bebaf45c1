// Restores an entry from the trash, atomically, into a library that may have changed since.
import { isDeepStrictEqual } from 'node:util';
import { badInput, CutpointError, errorMessage, notFound } from '../../lib/errors';
import { errorCode } from '../../lib/node/disk';
import { inTransaction, type Library } from './library';
import { matchColumns, quoteName, readTables, type SqlRow, type SqlValue, type TableSchema } from './schema';
import type { TrashEntry } from './shared/trash';
import { createParentFinder, dropOrphans, findTrashed, listTrash, readTrashedRows } from './trash';

type Tables = (name: string) => TableSchema;

const restoreError = ({ kind, id }: TrashEntry, why: string): CutpointError =>
  badInput(`The ${kind} ${id} cannot be restored: ${why}`);

function requireParents(library: Library, trashed: TrashEntry, tables: Tables): void {
  const find = createParentFinder(library);
  for (const { source, was, became } of readTrashedRows(library, trashed)) {
    for (const reference of became ? [] : tables(source).references) {
      const place = find(was, reference);
      if (place === 'library' || place.includes(trashed.entry)) continue;
      const { parent, from, to } = reference;
      const madeAgain = library.db.prepare(`SELECT 1 FROM ${quoteName(parent)} WHERE ${matchColumns(to)}`);
      if (madeAgain.get(from.map((column) => was[column]))) continue;
      const other = listTrash(library).find(({ entry }) => place.includes(entry));
      const needed = `the ${other?.kind} ${other?.id}`;
      throw restoreError(trashed, `it needs ${needed}, which is in the trash too. Restore that first.`);
    }
  }
}

/** SQLite reuses a deleted row's rowid. Where it has, the restored rows of that table all move up, in their order. */
function createRenumberer(
  library: Library,
  trashed: TrashEntry,
  tables: Tables,
): (table: TableSchema, row: SqlRow) => SqlRow {
  const numbers = new Map<string, Set<number>>();
  for (const { source, was, became } of readTrashedRows(library, trashed)) {
    const { serial } = tables(source);
    if (serial && !became) numbers.set(source, (numbers.get(source) ?? new Set()).add(Number(was[serial])));
  }
  const shifts = new Map<string, number>();
  for (const [source, own] of numbers) {
    const table = quoteName(source);
    const serial = quoteName(tables(source).serial ?? '');
    const taken = `SELECT 1 FROM ${table} WHERE ${serial} IN (SELECT value FROM json_each(?))`;
    const last = library.db.prepare<[string], number | null>(
      `SELECT max(${serial}) FROM ${table} WHERE EXISTS (${taken})`,
    );
    const highest = last.pluck().get(JSON.stringify([...own]));
    if (typeof highest === 'number') shifts.set(source, highest + 1 - [...own].reduce((a, b) => Math.min(a, b)));
  }
  const shiftId = (table: TableSchema, column: string, value: SqlValue): SqlValue => {
    if (typeof value !== 'number') return value;
    const reference = table.references.find(({ from }) => from.includes(column));
    const target = reference?.to[reference.from.indexOf(column)];
    if (reference && target) return shiftId(tables(reference.parent), target, value);
    return column === table.serial && numbers.get(table.name)?.has(value)
      ? value + (shifts.get(table.name) ?? 0)
      : value;
  };
  return (table, row) =>
    Object.fromEntries(Object.entries(row).map(([name, value]) => [name, shiftId(table, name, value)]));
}

/** A row that has changed again since, or gone, stays as it is. */
function revertUpdate({ db }: Library, table: TableSchema, was: SqlRow, became: SqlRow): void {
  const changed = Object.keys(was).filter((name) => !isDeepStrictEqual(was[name], became[name]));
  if (changed.length === 0) return;
  const guards = [...table.key, ...changed];
  db.prepare(
    `UPDATE ${quoteName(table.name)} SET ${changed.map((name) => `${quoteName(name)} = ?`).join()} WHERE ${matchColumns(guards)}`,
  ).run([...changed.map((name) => was[name]), ...guards.map((name) => became[name])]);
}

function restoreRows(library: Library, trashed: TrashEntry, tables: Tables): void {
  const renumber = createRenumberer(library, trashed, tables);
  const changes = new Map<string, [TableSchema, SqlRow, SqlRow]>();
  library.db.pragma('defer_foreign_keys = ON');
  for (const { source, was, became } of readTrashedRows(library, trashed)) {
    const table = tables(source);
    const row = renumber(table, was);
    if (became) {
      const key = JSON.stringify([source, table.key.map((name) => row[name])]);
      changes.set(key, [table, changes.get(key)?.[1] ?? row, renumber(table, became)]);
      continue;
    }
    const names = Object.keys(row);
    library.db
      .prepare(
        `INSERT INTO ${quoteName(source)} (${names.map(quoteName).join()}) VALUES (${names.map(() => '?').join()})`,
      )
      .run(Object.values(row));
  }
  for (const change of changes.values()) revertUpdate(library, ...change);
}

/** By default what was removed last. `prepare` may first clear the way, where the item has been made again. */
export function restoreFromTrash(
  library: Library,
  name?: string | number,
  prepare?: (trashed: TrashEntry) => void,
): TrashEntry {
  return inTransaction(library, () => {
    const known = readTables(library.db);
    dropOrphans(library, known);
    const [trashed] = name === undefined ? listTrash(library) : findTrashed(library, name);
    if (!trashed) throw notFound('The trash is empty.');
    const tables: Tables = (source) => {
      const table = known.get(source);
      if (!table) throw restoreError(trashed, `the library no longer has a table ${source}.`);
      return table;
    };
    prepare?.(trashed);
    requireParents(library, trashed, tables);
    try {
      restoreRows(library, trashed, tables);
    } catch (error) {
      if (!/^SQLITE_CONSTRAINT_(PRIMARYKEY|UNIQUE)/.test(errorCode(error) ?? '')) throw error;
      const clash = errorMessage(error).replace(/^.*failed: /, '');
      throw restoreError(trashed, `something else has taken its id or name (${clash}). Remove or rename that first.`);
    }
    library.db.prepare('DELETE FROM trash WHERE entry = ?').run(trashed.entry);
    return trashed;
  });
}
