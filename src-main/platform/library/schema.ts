// Reads the library's schema from SQLite, so that the trash, backups and garbage collection miss no new table.
import type { Database } from './sqlite';

export type SqlValue = string | number | Buffer | null;
export type SqlRow = Record<string, SqlValue>;

export interface ForeignKey {
  parent: string;
  from: string[];
  to: string[];
  /** ON DELETE SET NULL: the row outlives its parent. */
  setsNull: boolean;
}

export interface TableSchema {
  name: string;
  /** With `rowid`, where no column stands for it: many lists are in that order. */
  columns: string[];
  key: string[];
  /** The column that numbers the rows, unless the table is WITHOUT ROWID. */
  serial?: string;
  references: ForeignKey[];
}

export const quoteName = (name: string): string => `"${name.replaceAll('"', '""')}"`;

export const matchColumns = (columns: string[]): string =>
  columns.map((name) => `${quoteName(name)} IS ?`).join(' AND ');

function readColumns(db: Database, table: string): { name: string; type: string; pk: number }[] {
  return db.prepare<[string], never>(`SELECT name, type, pk FROM pragma_table_info(?, 'main')`).all(table);
}

function readPrimaryKey(db: Database, table: string): string[] {
  const parts = readColumns(db, table).filter(({ pk }) => pk > 0);
  return parts.sort((a, b) => a.pk - b.pk).map(({ name }) => name);
}

function readForeignKeys(db: Database, table: string): ForeignKey[] {
  const parts = db
    .prepare<[string], { id: number; table: string; from: string; to: string | null; on_delete: string }>(
      `SELECT * FROM pragma_foreign_key_list(?, 'main') ORDER BY id, seq`,
    )
    .all(table);
  const references = new Map<number, ForeignKey>();
  for (const { id, table: parent, from, to, on_delete: action } of parts) {
    const reference = references.get(id) ?? { parent, from: [], to: [], setsNull: action === 'SET NULL' };
    reference.to.push(to ?? readPrimaryKey(db, parent)[reference.from.length] ?? 'rowid');
    reference.from.push(from);
    references.set(id, reference);
  }
  return [...references.values()];
}

/** By name, in the order in which they were made. The search index is left out: it is made from `passages`. */
export function readTables(db: Database): Map<string, TableSchema> {
  const listed = db
    .prepare<[], { name: string; wr: number }>(
      `SELECT name, wr FROM pragma_table_list t JOIN main.sqlite_schema s USING (name)
       WHERE schema = 'main' AND t.type = 'table' AND s.type = 'table' AND name NOT GLOB 'sqlite_*' ORDER BY s.rowid`,
    )
    .all();
  const tables = listed.map(({ name, wr: withoutRowid }): TableSchema => {
    const described = readColumns(db, name);
    const key = readPrimaryKey(db, name);
    const alias = key.length === 1 ? described.find(({ pk, type }) => pk > 0 && type === 'INTEGER') : undefined;
    const serial = withoutRowid ? undefined : (alias?.name ?? 'rowid');
    const columns = [...described.map((column) => column.name), ...(serial === 'rowid' ? [serial] : [])];
    return { name, columns, serial, key: key.length > 0 ? key : columns, references: readForeignKeys(db, name) };
  });
  return new Map(tables.map((table) => [table.name, table]));
}
