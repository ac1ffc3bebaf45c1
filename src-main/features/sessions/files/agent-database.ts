// Reads an agent's SQLite file, which the agent may be writing or holding locked, without changing it.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { badInput, CutpointError, errorMessage } from '../../../lib/errors';
import { errorCode, readFileStart, removeScratch, tryStat } from '../../../lib/node/disk';
import { type Database, openDatabase } from '../../../platform/library/sqlite';

const MAGIC = 'SQLite format 3\0';
/** Even a read-only connection leaves files beside an idle database, so one up to this size is read from a copy. */
const MAX_COPIED_BYTES = 64 << 20;
const LOCK_WAIT_MS = 500;
const JOURNALS = ['-wal', '-journal'];

export const isDatabase = (file: string): boolean => readFileStart(file, MAGIC.length).toString('latin1') === MAGIC;

export const listTables = (db: Database): Set<unknown> =>
  new Set(db.prepare("SELECT name FROM sqlite_master WHERE type = 'table'").pluck().all());

/** Changes whenever the file or a journal of it does. */
export function readLogStamp(file: string): string {
  return ['', ...(file.endsWith('.jsonl') ? [] : JOURNALS)]
    .map((suffix) => tryStat(file + suffix))
    .map((stat) => stat && `${stat.size} ${stat.mtimeMs} ${stat.ctimeMs}`)
    .join();
}

const hasJournal = (file: string): boolean => JOURNALS.some((suffix) => tryStat(file + suffix)?.size);

function readOpen<T>(db: Database, read: (db: Database) => T): T {
  try {
    db.pragma('trusted_schema = OFF');
    // One transaction, so that all tables show the same moment.
    return db.transaction(() => read(db))();
  } finally {
    db.close();
  }
}

function readInPlace<T>(file: string, read: (db: Database) => T): T {
  return readOpen(openDatabase(file, { readonly: true, fileMustExist: true, timeout: LOCK_WAIT_MS }), read);
}

/** For a database with no journal. Unlike a copy on disk, this leaves no credentials behind if the process is killed. */
function readInMemory<T>(file: string, read: (db: Database) => T): T {
  const stamp = readLogStamp(file);
  const bytes = fs.readFileSync(file);
  if (readLogStamp(file) !== stamp || hasJournal(file)) throw new Error('it changed while it was being read');
  // These two bytes of the header ask for WAL mode, which a database in memory cannot have.
  return readOpen(openDatabase(bytes.fill(1, 18, 20)), read);
}

function readCopy<T>(file: string, read: (db: Database) => T): T {
  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'cutpoint-db-'));
  try {
    const copy = path.join(scratch, 'copy');
    const stamp = readLogStamp(file);
    for (const suffix of ['', ...JOURNALS].filter((ending) => tryStat(file + ending))) {
      fs.copyFileSync(file + suffix, copy + suffix, fs.constants.COPYFILE_FICLONE);
      fs.chmodSync(copy + suffix, 0o600);
    }
    if (readLogStamp(file) !== stamp) throw new Error('it kept changing while it was being copied');
    return readOpen(openDatabase(copy, { fileMustExist: true }), (db) => {
      // The first query opens the journals. The copy may hold credentials, so it then loses its name at once.
      db.pragma('schema_version');
      if (process.platform !== 'win32') removeScratch(scratch);
      return read(db);
    });
  } finally {
    removeScratch(scratch);
  }
}

/** `read` may be called again after a failure. */
export function readAgentDatabase<T>(file: string, read: (db: Database) => T): T {
  const isSmall = fs.statSync(file).size <= MAX_COPIED_BYTES;
  const attempts = [...(isSmall ? [hasJournal(file) ? readCopy : readInMemory] : []), readInPlace, readCopy, readCopy];
  let failure: unknown;
  for (const attempt of attempts) {
    try {
      return attempt(file, read);
    } catch (error) {
      if (error instanceof CutpointError) throw error;
      failure = error;
      if (/^SQLITE_(CORRUPT|NOTADB|ERROR)/.test(errorCode(error) ?? '')) break;
    }
  }
  throw badInput(`${file} cannot be read as a database: ${errorMessage(failure)}.`);
}
