// Finds, masks and imports the log that an agent wrote in its fresh home. Nothing in that folder is trusted.
import fs from 'node:fs';
import path from 'node:path';
import { describeError, removeScratch } from '../../lib/node/disk';
import type { Progress } from '../../lib/progress';
import { isLeftOutName } from '../../platform/folders/scan';
import type { Library } from '../../platform/library/library';
import { quoteName } from '../../platform/library/schema';
import { openDatabase } from '../../platform/library/sqlite';
import { KEY_MASK, type KeyMasker } from '../../platform/secrets/key-masker';
import { SessionFinder } from '../sessions/discovery/session-finder';
import { isDatabase } from '../sessions/files/agent-database';
import { readLog } from '../sessions/read';
import {
  closingMessage,
  type FoundSession,
  listCommands,
  type Session,
  type TranscriptEntry,
} from '../sessions/shared/session';
import { importLog } from '../sessions/store/import-log';

const MAX_FILE_BYTES = 256 * 1024 * 1024;
const MAX_DEPTH = 12;

/** Deletes all but plain files, so that no link leads a log reader out of the home. Returns the files. */
function keepPlainFiles(folder: string, depth = 0): string[] {
  return fs.readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const file = path.join(folder, entry.name);
    if (entry.isFile() && fs.statSync(file).size <= MAX_FILE_BYTES) return file;
    // A git repository can refer to objects outside it (alternates), and a key in it cannot be masked.
    const isRepository = ['HEAD', 'objects'].every(
      (name) => entry.isDirectory() && fs.existsSync(path.join(file, name)),
    );
    const isCache = depth === 0 && ['.cache', '.npm'].includes(entry.name);
    const wanted = entry.isDirectory() && depth < MAX_DEPTH && !isLeftOutName(entry.name) && !isRepository && !isCache;
    if (wanted) return keepPlainFiles(file, depth + 1);
    removeScratch(file);
    return [];
  });
}

function maskDatabase(file: string, keys: KeyMasker): void {
  const db = openDatabase(file);
  try {
    const columns = db
      .prepare<[], [string, string]>(
        `SELECT t.name, c.name FROM pragma_table_list t, pragma_table_info(t.name) c
         WHERE t.type = 'table' AND t.name NOT LIKE 'sqlite%'`,
      )
      .raw()
      .all();
    for (const [table, column] of columns.map((names) => names.map(quoteName))) {
      const update = db.prepare(
        `UPDATE ${table} SET ${column} = replace(${column}, @key, @mask) WHERE instr(${column}, @key)`,
      );
      for (const key of keys.values) update.run({ key, mask: KEY_MASK });
    }
  } finally {
    db.close();
  }
}

function maskHome(files: string[], found: FoundSession[], keys: KeyMasker): void {
  const databases = new Set(found.map(({ log }) => log).filter(isDatabase));
  for (const file of files.filter((name) => !databases.has(name.replace(/-(wal|shm)$/, '')))) {
    const bytes = fs.readFileSync(file);
    if (!keys.hasKey(bytes)) continue;
    fs.rmSync(file);
    fs.writeFileSync(file, keys.maskBytes(bytes));
  }
  for (const database of databases) maskDatabase(database, keys);
}

export interface ImportedAgentLog {
  id?: string;
  session?: Session;
  /** For checks only. It has the commands of all the agent's sessions, and is absent if `session` has the same. */
  unmasked?: { message?: string; commands: string[] };
  warnings: string[];
}

/** A log that cannot be read is a warning: the delivery can be graded without it. */
export async function importAgentLog(
  library: Library,
  home: string,
  keys: KeyMasker,
  progress: Progress,
): Promise<ImportedAgentLog> {
  try {
    const files = keepPlainFiles(home);
    const found = new SessionFinder().find([home]).sessions;
    // A session that the agent started itself ends before the agent's own, so the newest is the agent's.
    const [last, ...others] = found.toSorted((a, b) => b.modified - a.modified);
    if (!last) return { warnings: [] };
    const optionsFor = ({ log, nativeId }: FoundSession): { session?: string } => ({
      session: isDatabase(log) ? nativeId : undefined,
    });
    const readEntries = async (source: FoundSession): Promise<TranscriptEntry[]> =>
      (await readLog(source.log, progress, optionsFor(source))).entries;
    let unmasked: ImportedAgentLog['unmasked'];
    if (keys.values.length + others.length > 0) {
      const entries = await readEntries(last);
      const earlier: string[] = [];
      for (const other of others.toReversed()) earlier.push(...listCommands(await readEntries(other)));
      unmasked = { message: closingMessage(entries), commands: [...earlier, ...listCommands(entries)] };
    }
    if (keys.values.length > 0) maskHome(files, found, keys);
    const { id, session } = await importLog(library, last.log, progress, optionsFor(last));
    const more = `The agent left ${others.length + 1} sessions. Only the last is kept, with the commands of all.`;
    return { id, session, unmasked, warnings: others.length > 0 ? [more] : [] };
  } catch (error) {
    progress.signal.throwIfAborted();
    return { warnings: [`The agent's log was not kept: ${keys.maskQuote(describeError(error))}`] };
  }
}
