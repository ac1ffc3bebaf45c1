import { createRequire } from 'node:module';
import type Sqlite from 'better-sqlite3';

export type Database = Sqlite.Database;

/** better-sqlite3 13 needs N-API 10 and crashes the process without it, so Node 20 gets version 12. */
export function openDatabase(file: string | Buffer, options?: Sqlite.Options): Database {
  const name = Number(process.versions.napi) >= 10 ? 'better-sqlite3' : 'better-sqlite3-node20';
  const Driver = createRequire(import.meta.url)(name) as typeof Sqlite;
  return new Driver(file, options);
}
