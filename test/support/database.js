// Reads a library's database with the driver alone, so that nothing of Cutpoint's, such as a migration, runs on it.
import { createRequire } from 'node:module';
import path from 'node:path';

export function readDatabase(library, read) {
  const driver = Number(process.versions.napi) >= 10 ? 'better-sqlite3' : 'better-sqlite3-node20';
  const db = new (createRequire(import.meta.url)(driver))(path.join(library, 'library.sqlite'), {
    fileMustExist: true,
  });
  try {
    return read(db);
  } finally {
    db.close();
  }
}

/** The number of rows in each table, by name. */
export function countRows(db) {
  const tables = `SELECT name FROM pragma_table_list WHERE type = 'table' AND name NOT GLOB 'sqlite_*' ORDER BY name`;
  const names = db.prepare(tables).pluck().all();
  return Object.fromEntries(names.map((name) => [name, db.prepare(`SELECT count(*) FROM ${name}`).pluck().get()]));
}
