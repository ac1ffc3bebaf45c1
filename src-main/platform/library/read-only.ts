// Opens the database of a library that cannot be written to, and leaves its folder as it is.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { errorCode, hasErrorCode, removeScratch, tryStat } from '../../lib/node/disk';
import { type Database, openDatabase } from './sqlite';

export const READ_ONLY_MESSAGE =
  'The library is read-only, and this would change it. Back it up, and restore that into a folder you can write to.';

export function isReadOnly(place: string): boolean {
  try {
    fs.accessSync(place, fs.constants.W_OK);
    return false;
  } catch (error) {
    return hasErrorCode(error, 'EROFS', 'EACCES', 'EPERM');
  }
}

function copyWithWal(file: string, copy: string): void {
  const state = (): string => ['', '-wal'].map((ending) => tryStat(file + ending)?.mtimeMs).join();
  const before = state();
  for (const ending of ['', '-wal'].filter((suffix) => tryStat(file + suffix))) {
    fs.copyFileSync(file + ending, copy + ending, fs.constants.COPYFILE_FICLONE);
    fs.chmodSync(copy + ending, 0o600);
  }
  if (state() !== before) throw new Error('another program wrote to it meanwhile. Try again.');
}

/** Undefined unless a writer has left the side files that SQLite needs for reading. */
function openInPlace(file: string, wanted?: number): Database | undefined {
  if (!tryStat(`${file}-shm`) || !tryStat(`${file}-wal`)) return undefined;
  let db: Database | undefined;
  try {
    db = openDatabase(file, { readonly: true });
    const version = db.pragma('user_version', { simple: true });
    if (version === (wanted ?? version)) return db;
  } catch (error) {
    if (!/^SQLITE_(READONLY|CANTOPEN)/.test(errorCode(error) ?? '')) throw error;
  }
  db?.close();
  return undefined;
}

/** If the file cannot be read in place, or is not at `version`, this opens a temporary copy after `upgrade`. */
export function openReadOnly(file: string, version?: number, upgrade?: (db: Database) => void): Database {
  const inPlace = openInPlace(file, version);
  if (inPlace) return inPlace;
  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'cutpoint-library-'));
  try {
    const copy = path.join(scratch, path.basename(file));
    copyWithWal(file, copy);
    const writer = openDatabase(copy);
    try {
      writer.pragma('journal_mode = DELETE');
      upgrade?.(writer);
    } finally {
      writer.close();
    }
    return openDatabase(copy, { readonly: true });
  } finally {
    // An open file outlives its name, except on Windows.
    if (process.platform === 'win32') process.once('exit', () => removeScratch(scratch));
    else removeScratch(scratch);
  }
}
