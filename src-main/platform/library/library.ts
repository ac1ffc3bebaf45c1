import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { CutpointError, messageOf } from '../../model/errors';
import { errorCode, isDiskFull, statOf } from '../disk';
import { Holds } from './holds';
import { holdLargeFiles } from './large-files';
import { MIGRATIONS } from './migrations';
import { ObjectStore } from './objects';
import { isReadOnly, openReadOnly } from './read-only';
import { type Database, openDatabase } from './sqlite';

export const DATABASE = 'library.sqlite';
const BUSY_TIMEOUT_MS = 60_000;

export interface Library {
  folder: string;
  /** `db.readonly` says that the library cannot be written to. */
  db: Database;
  objects: ObjectStore;
  holds: Holds;
}

export function libraryExists(folder: string): boolean {
  return fs.existsSync(path.join(folder, DATABASE));
}

/** The repository is made after the database, so the one without the other is no new library. */
export function hasLostDatabase(folder: string): boolean {
  return fs.existsSync(path.join(folder, 'objects.git/HEAD')) && !statOf(path.join(folder, DATABASE))?.size;
}

/** `name` says what it is, where that is not simply the library in its folder. */
export function openLibrary(folder: string, name = `the library in ${folder}`): Library {
  let db: Database | undefined;
  try {
    // Starting afresh would hide the loss, and reclaiming would then remove every file too.
    if (hasLostDatabase(folder))
      throw new Error(`its ${DATABASE} is missing or empty. Put it back, or restore a backup into a new folder.`);
    const file = path.join(folder, DATABASE);
    if (libraryExists(folder) && [folder, file].some(isReadOnly)) {
      db = openReadOnly(file, MIGRATIONS.length, (copy) => migrate(copy, name));
    } else {
      fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
      db = connect(file, name);
      useWriteAheadLog(db);
      db.pragma('synchronous = FULL');
      db.pragma('foreign_keys = ON');
      db.pragma('secure_delete = ON');
    }
    const isUpgraded = migrate(db, name);
    const holds = new Holds(folder, db.readonly);
    const objects = new ObjectStore(path.join(folder, 'objects.git'), holds);
    const library = { folder: fs.realpathSync(folder), db, objects, holds };
    if (isUpgraded) holdLargeFiles(library);
    return library;
  } catch (error) {
    db?.close();
    if (error instanceof CutpointError) throw error;
    const why = isDiskFull(error) ? 'its disk is full. Free some space.' : messageOf(error);
    throw new CutpointError('damaged', `The library in ${folder} cannot be opened: ${why}`);
  }
}

/** Sharing takes a small file. On a disk too full for that, the library still opens, for this process alone. */
function connect(file: string, name: string, alone = false): Database {
  const db = openDatabase(file, { timeout: BUSY_TIMEOUT_MS });
  try {
    if (alone) db.pragma('locking_mode = EXCLUSIVE');
    refuseNewer(db, name);
    return db;
  } catch (error) {
    db.close();
    if (alone || !isDiskFull(error)) throw error;
    return connect(file, name, true);
  }
}

const versionOf = (db: Database): number => db.pragma('user_version', { simple: true }) as number;

function refuseNewer(db: Database, name: string): void {
  if (versionOf(db) <= MIGRATIONS.length) return;
  const formats = `format ${versionOf(db)}; this one reads up to ${MIGRATIONS.length}`;
  throw new CutpointError('newer-format', `A newer Cutpoint wrote ${name} (${formats}). Update Cutpoint.`);
}

/** SQLite does not wait for a lock while it switches modes, so two first starts have to take turns here. */
function useWriteAheadLog(db: Database): void {
  for (const deadline = Date.now() + BUSY_TIMEOUT_MS; ;) {
    try {
      return void db.pragma('journal_mode = WAL');
    } catch (error) {
      if (errorCode(error) !== 'SQLITE_BUSY' || Date.now() > deadline) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
    }
  }
}

/** False if there was nothing to do. */
function migrate(db: Database, name: string): boolean {
  if (versionOf(db) === MIGRATIONS.length) return false;
  inTransaction({ db }, () => {
    refuseNewer(db, name);
    for (const migration of MIGRATIONS.slice(versionOf(db))) db.exec(migration);
    db.pragma(`user_version = ${MIGRATIONS.length}`);
  });
  return true;
}

/** Takes the write lock first, so that what `work` reads still holds when it writes. */
export function inTransaction<T>({ db }: Pick<Library, 'db'>, work: () => T): T {
  return db.transaction(work).immediate();
}

export function newId(prefix: string): string {
  return `${prefix}-${randomBytes(5).toString('hex')}`;
}
