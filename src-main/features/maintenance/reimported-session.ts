// Restoring a session whose log has been imported again: what belonged to the old one goes to the new one.
import type { Library } from '../../platform/library/library';
import { matchColumns, quoteName, readTables } from '../../platform/library/schema';
import type { TrashEntry } from '../../platform/library/shared/trash';
import { readTrashedRows } from '../../platform/library/trash';
import { findStoredProject } from '../replay/store/stored-project';
import { listSessionRows, parseRequestHashes, type SessionRow } from '../sessions/store/store';

/** What an import makes from the log, and so has made again. */
const FROM_THE_LOG = ['sessions', 'log_blocks', 'passages'];

/** Whether the library's session of that id holds all that the removed one did, under the same request numbers. */
function isImportedAgain(library: Library, old: SessionRow): boolean {
  const live = listSessionRows(library, old.format, old.native_id).find(({ id }) => id === old.id);
  if (live?.root !== old.root || live.entries < old.entries) return false;
  const hashes = parseRequestHashes(live);
  return parseRequestHashes(old).every((hash, index) => hashes[index] === hash);
}

/** Takes out of the entry what the library has again, so that the rest, such as repairs and audits, can be restored. */
export function joinReimportedSession(library: Library, { entry, kind, id }: TrashEntry): void {
  if (kind !== 'session') return;
  const [old] = readTrashedRows(library, { entry, sources: ['sessions'] });
  if (!old || !isImportedAgain(library, old.was as unknown as SessionRow)) return;

  const { db } = library;
  // The repairs were made against the old copy of the project, so that comes back unless another was chosen since.
  const [project] = readTrashedRows(library, { entry, sources: ['kept_projects'] });
  if (project && !findStoredProject(library, id)?.given)
    db.prepare('DELETE FROM kept_projects WHERE session = ?').run(id);

  for (const source of FROM_THE_LOG)
    db.prepare('DELETE FROM trash_rows WHERE entry = ? AND source = ?').run(entry, source);
  const tables = readTables(db);
  for (const { step, source, was, became } of readTrashedRows(library, { entry })) {
    const { key = [], serial = '' } = tables.get(source) ?? {};
    if (became || was.session !== id || key.length === 0 || key.includes(serial)) continue;
    // Where both have a row, such as a repair of one file, the newer stays.
    const newer = db.prepare(`SELECT 1 FROM ${quoteName(source)} WHERE ${matchColumns(key)}`);
    if (newer.get(key.map((name) => was[name]))) db.prepare('DELETE FROM trash_rows WHERE step = ?').run(step);
  }
}
