// Opens the library: a folder with a SQLite database and an object store. Runs its migrations.
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { CutpointError, errorMessage, newerFormatError } from '../../lib/errors';
import { errorCode, isDiskFull, tryStat } from '../../lib/node/disk';
import { GcLock } from './gc-lock';
import { copyLargeFiles } from './large-files';
import { ObjectStore } from './objects';
import { isReadOnly, openReadOnly } from './read-only';
import { type Database, openDatabase } from './sqlite';

export const DATABASE = 'library.sqlite';
const BUSY_TIMEOUT_MS = 60_000;

/** SQL scripts in order. The library's format version is the number of them that it has run. */
export type Migrations = readonly string[];
export interface Library {
  folder: string;
  /** `db.readonly` says that the library cannot be written to. */
  db: Database;
  objects: ObjectStore;
  gcLock: GcLock;
}

export function libraryExists(folder: string): boolean {
  return fs.existsSync(path.join(folder, DATABASE));
}

/** The object store is made after the database, so a store without a database means a loss, not a new library. */
export function hasLostDatabase(folder: string): boolean {
  return fs.existsSync(path.join(folder, 'objects.git/HEAD')) && !tryStat(path.join(folder, DATABASE))?.size;
}

/** Opens the library, making or migrating it if need be. `name` is what error messages call it. */
export function openLibrary(folder: string, migrations: Migrations, name = `the library in ${folder}`): Library {
  let db: Database | undefined;
  try {
    // Starting afresh would hide the loss, and reclaiming would then remove every file too.
    if (hasLostDatabase(folder))
      throw new Error(`its ${DATABASE} is missing or empty. Put it back, or restore a backup into a new folder.`);
    const file = path.join(folder, DATABASE);
    if (libraryExists(folder) && [folder, file].some(isReadOnly)) {
      db = openReadOnly(file, migrations.length, (copy) => migrate(copy, migrations, name));
    } else {
      fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
      db = connect(file, migrations, name);
      useWriteAheadLog(db);
      db.pragma('synchronous = FULL');
      db.pragma('foreign_keys = ON');
      db.pragma('secure_delete = ON');
    }
    const isUpgraded = migrate(db, migrations, name);
    const gcLock = new GcLock(folder, db.readonly);
    const objects = new ObjectStore(path.join(folder, 'objects.git'), gcLock);
    const library = { folder: fs.realpathSync(folder), db, objects, gcLock };
    if (isUpgraded) copyLargeFiles(library);
    return library;
  } catch (error) {
    db?.close();
    if (error instanceof CutpointError) throw error;
    const cannot = `The library in ${folder} cannot be opened`;
    if (isDiskFull(error)) throw new CutpointError('disk-full', `${cannot}: its disk is full. Free some space.`);
    if (errorCode(error)?.startsWith('SQLITE_BUSY')) throw error;
    throw new CutpointError('damaged', `${cannot}: ${errorMessage(error)}`);
  }
}

/** Sharing a WAL database needs a small extra file. On a disk too full for that, it is opened exclusively. */
function connect(file: string, migrations: Migrations, name: string, alone = false): Database {
  const db = openDatabase(file, { timeout: BUSY_TIMEOUT_MS });
  try {
    if (alone) db.pragma('locking_mode = EXCLUSIVE');
    refuseNewer(db, migrations, name);
    return db;
  } catch (error) {
    db.close();
    if (alone || !isDiskFull(error)) throw error;
    return connect(file, migrations, name, true);
  }
}

const readVersion = (db: Database): number => db.pragma('user_version', { simple: true }) as number;

function refuseNewer(db: Database, migrations: Migrations, name: string): void {
  if (readVersion(db) > migrations.length) throw newerFormatError(name, readVersion(db), migrations.length);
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
function migrate(db: Database, migrations: Migrations, name: string): boolean {
  if (readVersion(db) === migrations.length) return false;
  inTransaction({ db }, () => {
    refuseNewer(db, migrations, name);
    for (const migration of migrations.slice(readVersion(db))) db.exec(migration);
    db.pragma(`user_version = ${migrations.length}`);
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
