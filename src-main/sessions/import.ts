import { CutpointError } from '../model/errors';
import type { Progress } from '../model/job';
import type { Session } from '../model/session';
import { realPath } from '../platform/disk';
import { sha256Of } from '../platform/folder';
import { inTransaction, type Library } from '../platform/library/library';
import { applyCopy, diskOrKept, keptFiles, planCopy } from './log-copy';
import { type LogFiles, tracked } from './log-files';
import { openLog, type ReadOptions, readSession } from './read';
import { keepRepositories } from './saved-repositories';
import { indexSession } from './search';
import { SourceNotes, type Sources } from './sources';
import { Spill } from './spill';
import { findSession, requestHashes, type SessionRow } from './store';

export interface Imported {
  id: string;
  /** `older`: the library already holds more of this session than the file does, and keeps that. */
  status: 'new' | 'grown' | 'unchanged' | 'older';
  session: Session;
  sources: Sources;
}

export interface ImportOptions extends ReadOptions {
  /** Made with a scripted model, as the sample is. */
  scripted?: boolean;
  /** The session that the log is read for. If that is removed meanwhile, the import is cancelled. */
  following?: string;
}

const startsWith = (whole: string[], start: string[]): boolean => start.every((hash, index) => whole[index] === hash);

async function read(
  log: string,
  files: LogFiles,
  progress: Progress,
  options: ReadOptions,
): Promise<{ session: Session; files: LogFiles; lengths: Map<string, number> }> {
  const lengths = new Map<string, number>();
  return { session: await readSession(log, tracked(files, lengths), progress, options), files, lengths };
}

/**
 * Copies a log, and the files beside it that it needs, into the library. A log is the same session as one already
 * there if it has that session's id and neither has a request that the other words differently.
 */
export async function importLog(
  library: Library,
  log: string,
  progress: Progress,
  options: ImportOptions = {},
): Promise<Imported> {
  for (;;) {
    const spill = new Spill();
    const notes = new SourceNotes();
    try {
      const imported = await tryImport(library, log, progress, options, { spill, notes });
      if (imported) return { ...imported, sources: notes.sources };
    } finally {
      spill.close();
    }
  }
}

/** Undefined if another process imported the same session in the meantime, so that the plan no longer fits. */
async function tryImport(
  library: Library,
  given: string,
  progress: Progress,
  options: ImportOptions,
  { spill, notes }: { spill: Spill; notes: SourceNotes },
): Promise<Omit<Imported, 'sources'> | undefined> {
  const { db } = library;
  // A database is read as it is opened.
  notes.note(['file', realPath(given)]);
  const opened = openLog(given, options);
  const log = opened.log;
  const files = notes.noting(opened.files);
  let found = await read(log, files, progress, options);
  const { format, nativeId } = found.session;
  const hashesOf = (session: Session): string[] => session.requests.map(({ text }) => sha256Of([text]).slice(0, 8));
  const namesakes = (): SessionRow[] =>
    db
      .prepare<[string, string], SessionRow>('SELECT * FROM sessions WHERE format = ? AND native_id = ? ORDER BY rowid')
      .all(format, nativeId);
  const isSame = (row: SessionRow, session: Session): boolean =>
    row.root === session.root &&
    (startsWith(hashesOf(session), requestHashes(row)) || startsWith(requestHashes(row), hashesOf(session)));

  const before = namesakes();
  if (options.following !== undefined && !findSession(library, options.following))
    throw new CutpointError('cancelled', `Session ${options.following} was removed.`);
  let known = before.find((row) => isSame(row, found.session));
  for (const row of known ? [known] : before) {
    const kept = keptFiles(library, row.id, log);
    if (kept.all.every((file) => found.lengths.has(file))) continue;
    const fuller = await read(log, diskOrKept(kept, files), progress, options);
    if (isSame(row, fuller.session)) [found, known] = [fuller, row];
  }

  const { session } = found;
  const hashes = hashesOf(session);
  if (known && (hashes.length < requestHashes(known).length || session.entries.length < known.entries)) {
    return { id: known.id, status: 'older', session };
  }
  const id =
    known?.id ??
    `s-${sha256Of([format, nativeId, ...(before.length > 0 ? [session.root, ...hashes] : [])]).slice(0, 10)}`;
  const updates = await planCopy(library, id, log, found, progress, spill);
  keepRepositories(library, id, log, session);
  if (known && updates.length === 0 && known.log === log) return { id, status: 'unchanged', session };

  const revisions = (rows: SessionRow[]): string => rows.map((row) => `${row.id} ${row.revision}`).join();
  const saved = inTransaction(library, () => {
    if (revisions(namesakes()) !== revisions(before)) return false;
    db.prepare(
      `INSERT INTO sessions VALUES (@id, @format, @nativeId, @title, @root, @log, @hashes, @entries, @lastTime, @scripted, @notices, 1)
       ON CONFLICT (id) DO UPDATE SET title = @title, log = @log, request_hashes = @hashes, entries = @entries,
         last_time = @lastTime, scripted = max(scripted, @scripted), notices = @notices, revision = revision + 1`,
    ).run({
      id,
      format,
      nativeId,
      log,
      title: session.title,
      root: session.root,
      hashes: JSON.stringify(hashes),
      entries: session.entries.length,
      lastTime: session.lastTime,
      scripted: Number(options.scripted ?? false),
      notices: JSON.stringify(session.notices),
    });
    applyCopy(library, id, updates);
    indexSession(library, id, session);
    return true;
  });
  if (!saved) return undefined;
  const grown = known && (session.entries.length > known.entries || session.lastTime > known.last_time);
  return { id, status: !known ? 'new' : grown ? 'grown' : 'unchanged', session };
}
