// The trash records every row that a removal deleted or changed, cascades included, through temporary SQLite triggers.
// So a new table needs no code here.
import { gunzipSync, gzipSync } from 'node:zlib';
import { notFound } from '../../lib/errors';
import { getOrCompute } from '../../lib/maps';
import { inTransaction, type Library } from './library';
import {
  type ForeignKey,
  matchColumns,
  quoteName,
  readTables,
  type SqlRow,
  type SqlValue,
  type TableSchema,
} from './schema';
import { DEPENDENT_KINDS, type TrashEntry } from './shared/trash';

export interface TrashedRow {
  step: number;
  entry: number;
  source: string;
  was: SqlRow;
  /** Absent if the row was deleted. */
  became?: SqlRow;
}

type Encoded = string | number | null | { base64: string } | { number: string };

function encode(row: SqlRow): Buffer {
  const encoded = (value: SqlValue): Encoded => {
    if (Buffer.isBuffer(value)) return { base64: value.toString('base64') };
    return typeof value === 'number' && !Number.isFinite(value) ? { number: String(value) } : value;
  };
  return gzipSync(JSON.stringify(Object.entries(row).map(([name, value]) => [name, encoded(value)])), { level: 1 });
}

function decode(bytes: Buffer): SqlRow {
  const decoded = (value: Encoded): SqlValue => {
    if (value === null || typeof value !== 'object') return value;
    return 'base64' in value ? Buffer.from(value.base64, 'base64') : Number(value.number);
  };
  const cells = JSON.parse(gunzipSync(bytes).toString()) as [string, Encoded][];
  return Object.fromEntries(cells.map(([name, value]) => [name, decoded(value)]));
}

/** Runs `remove`, which deletes rows in the ordinary way and touches no file, so that it can be undone. */
export function moveToTrash(
  library: Library,
  item: Pick<TrashEntry, 'kind' | 'id' | 'title'>,
  remove: () => void,
): TrashEntry {
  const { db } = library;
  const tables = [...readTables(db).values()].filter(({ name }) => name !== 'trash' && name !== 'trash_rows');
  db.function('trashed_row', { varargs: true }, (table: unknown, ...values: unknown[]) =>
    encode(
      Object.fromEntries(values.map((value, at) => [tables[Number(table)]?.columns[at] ?? '', value as SqlValue])),
    ),
  );
  // If `remove` throws, the triggers are rolled back with it.
  return inTransaction(library, () => {
    const { lastInsertRowid: entry } = db
      .prepare('INSERT INTO trash (kind, id, title, removed) VALUES (?, ?, ?, ?)')
      .run(item.kind, item.id, item.title, Date.now());
    const triggers = tables.flatMap(({ name, columns }, at) => {
      const row = (side: string): string =>
        `trashed_row(${at}, ${columns.map((c) => `${side}.${quoteName(c)}`).join()})`;
      return Object.entries({ DELETE: 'NULL', UPDATE: row('new') }).map(([event, became]) => {
        db.exec(`CREATE TEMP TRIGGER trash_${event}_${at} BEFORE ${event} ON main.${quoteName(name)} BEGIN
          INSERT INTO trash_rows VALUES (NULL, ${entry}, '${name}', ${row('old')}, ${became}); END`);
        return `trash_${event}_${at}`;
      });
    });
    remove();
    for (const trigger of triggers) db.exec(`DROP TRIGGER temp.${trigger}`);
    return findTrashed(library, Number(entry))[0];
  });
}

function listEntries({ db }: Library, condition: string, ...values: SqlValue[]): TrashEntry[] {
  const deleted = db.prepare<[string, number], number>(
    'SELECT count(*) FROM trash_rows WHERE source = ? AND entry = ? AND became IS NULL',
  );
  const alongWith = ({ entry, kind }: Omit<TrashEntry, 'along'>): TrashEntry['along'] =>
    DEPENDENT_KINDS.map(({ table, kind: other }) => ({
      kind: other,
      count: (deleted.pluck().get(table, entry) ?? 0) - Number(other === kind),
    })).filter(({ count }) => count > 0);
  return db
    .prepare<SqlValue[], Omit<TrashEntry, 'along'>>(`SELECT * FROM trash WHERE ${condition} ORDER BY entry DESC`)
    .all(...values)
    .map((row) => ({ ...row, along: alongWith(row) }));
}

/** Newest first. */
export const listTrash = (library: Library): TrashEntry[] => listEntries(library, 'true');

/** Every entry for an id, or the one with a number. Newest first. */
export function findTrashed(library: Library, name: string | number): [TrashEntry, ...TrashEntry[]] {
  const [newest, ...older] = listEntries(library, typeof name === 'number' ? 'entry = ?' : 'id = ?', name);
  if (newest) return [newest, ...older];
  throw notFound(`The trash has no ${name}. \`cutpoint trash list\` says what it holds.`);
}

/** One at a time, since a session's rows may not fit in memory. The caller may write in between. */
export function* readTrashedRows(
  { db }: Library,
  only: { entry?: number; sources?: string[] } = {},
): Generator<TrashedRow> {
  const ofEntry = only.entry === undefined ? 'true' : 'entry = @entry';
  const ofSources = only.sources ? 'source IN (SELECT value FROM json_each(@sources))' : 'true';
  const steps = db
    .prepare<[object], number>(`SELECT step FROM trash_rows WHERE ${ofEntry} AND ${ofSources} ORDER BY step`)
    .pluck()
    .all({ entry: only.entry, sources: JSON.stringify(only.sources) });
  const select = db.prepare<[number], Omit<TrashedRow, 'was' | 'became'> & { was: Buffer; became: Buffer | null }>(
    'SELECT * FROM trash_rows WHERE step = ?',
  );
  for (const step of steps) {
    const row = select.get(step);
    if (row) yield { ...row, was: decode(row.was), became: row.became ? decode(row.became) : undefined };
  }
}

/** A table's rows, live or restorable from the trash. The caller must not write while it iterates. */
export function* iterateRowsWithTrash<Row>(library: Library, table: string): Generator<Row> {
  yield* library.db.prepare<[], Row>(`SELECT * FROM ${quoteName(table)}`).iterate();
  for (const { was, became } of readTrashedRows(library, { sources: [table] })) if (!became) yield was as Row;
}

export const listRowsWithTrash = <Row>(library: Library, table: string): Row[] => [
  ...iterateRowsWithTrash<Row>(library, table),
];

/** Deletes a table's matching rows from the trash, and leaves the rest of their entries. Returns their number. */
export function dropTrashedRows(
  library: Library,
  table: string,
  unwanted: (row: SqlRow) => boolean = () => true,
): number {
  const drop = library.db.prepare('DELETE FROM trash_rows WHERE step = ?');
  let dropped = 0;
  for (const { step, was } of readTrashedRows(library, { sources: [table] })) {
    if (unwanted(was)) dropped += drop.run(step).changes;
  }
  return dropped;
}

/** Changes what a table's matching rows will be once they are restored. */
export function amendTrashedRows(
  library: Library,
  table: string,
  changes: SqlRow,
  isMatch: (row: TrashedRow) => boolean,
): void {
  for (const row of readTrashedRows(library, { sources: [table] })) {
    if (isMatch(row)) saveTrashedRow(library, row.step, { ...row.was, ...changes });
  }
}

function saveTrashedRow({ db }: Library, step: number, was: SqlRow): void {
  db.prepare('UPDATE trash_rows SET was = ? WHERE step = ?').run(encode(was), step);
}

/** Its result finds a row's parent: in the library, or in the listed trash entries (none if it is gone). */
export function createParentFinder(library: Library): (row: SqlRow, reference: ForeignKey) => 'library' | number[] {
  const indexes = new Map<string, Map<string, number[]>>();
  const buildIndex = ({ parent, to }: ForeignKey): Map<string, number[]> => {
    const index = new Map<string, number[]>();
    for (const { entry, was, became } of readTrashedRows(library, { sources: [parent] })) {
      const key = JSON.stringify(to.map((column) => was[column]));
      if (!became) index.set(key, [...(index.get(key) ?? []), entry]);
    }
    return index;
  };
  return (row, reference) => {
    const { parent, from, to } = reference;
    const values = from.map((column) => row[column] ?? null);
    if (values.includes(null)) return 'library';
    const index = getOrCompute(indexes, [parent, ...to].join(), () => buildIndex(reference));
    const entries = index.get(JSON.stringify(values));
    if (entries) return entries;
    const query = library.db.prepare(`SELECT 1 FROM ${quoteName(parent)} WHERE ${matchColumns(to)}`);
    return query.get(values) ? 'library' : [];
  };
}

/** Applies ON DELETE CASCADE and SET NULL to the trash's rows whose parents have been deleted for good. */
export function dropOrphans(library: Library, tables: Map<string, TableSchema> = readTables(library.db)): void {
  const { db } = library;
  const sources = [...tables.values()].flatMap(({ name, references }) => (references.length > 0 ? name : []));
  for (let dropped = true; dropped;) {
    dropped = false;
    const find = createParentFinder(library);
    for (const { step, source, was } of readTrashedRows(library, { sources })) {
      const broken = tables.get(source)?.references.filter((reference) => find(was, reference).length === 0) ?? [];
      if (broken.some(({ setsNull }) => !setsNull)) {
        db.prepare('DELETE FROM trash_rows WHERE step = ?').run(step);
        dropped = true;
      } else if (broken.length > 0) {
        for (const column of broken.flatMap(({ from }) => from)) was[column] = null;
        saveTrashedRow(library, step, was);
      }
    }
  }
  db.exec('DELETE FROM trash WHERE entry NOT IN (SELECT entry FROM trash_rows WHERE became IS NULL)');
}

/** Returns the entries that went, which include any that were only parts of these. Their bytes are not yet wiped. */
export function dropFromTrash(library: Library, entries: TrashEntry[]): TrashEntry[] {
  return inTransaction(library, () => {
    const before = listTrash(library);
    for (const { entry } of entries) library.db.prepare('DELETE FROM trash WHERE entry = ?').run(entry);
    dropOrphans(library);
    const left = new Set(listTrash(library).map(({ entry }) => entry));
    return before.filter(({ entry }) => !left.has(entry));
  });
}
