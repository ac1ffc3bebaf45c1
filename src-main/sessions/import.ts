// Imports a log into the library, or updates the session if the log has grown.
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
import { findSession, listSessionRows, requestHashes, saveSessionRow, type SessionRow } from './store';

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
  /** Sees the parsed session before anything is stored, and throws to refuse it. */
  validate?: (session: Session) => void;
}

const startsWith = (whole: string[], start: string[]): boolean => start.every((hash, index) => whole[index] === hash);

interface ReadResult {
  session: Session;
  files: LogFiles;
  /** How many bytes of each file were read. */
  lengths: Map<string, number>;
}

async function readTracked(
  log: string,
  files: LogFiles,
  progress: Progress,
  options: ReadOptions,
): Promise<ReadResult> {
  const lengths = new Map<string, number>();
  return { session: await readSession(log, tracked(files, lengths), progress, options), files, lengths };
}

/**
 * Copies a log, and the files beside it that it needs, into the library. It updates an existing session if both have
 * the same native id and root, and the requests of one are a prefix of the other's.
 */
export async function importLog(
  library: Library,
  log: string,
  progress: Progress,
  options: ImportOptions = {},
): Promise<Imported> {
  for (;;) {
    const spill = new Spill();
    const tracker = new SourceNotes();
    try {
      const imported = await tryImport(library, log, progress, options, { spill, notes: tracker });
      if (imported) return { ...imported, sources: tracker.sources };
    } finally {
      spill.close();
    }
  }
}

/** Undefined if another process imported the same session meanwhile, so that the import has to start over. */
async function tryImport(
  library: Library,
  given: string,
  progress: Progress,
  options: ImportOptions,
  { spill, notes: tracker }: { spill: Spill; notes: SourceNotes },
): Promise<Omit<Imported, 'sources'> | undefined> {
  // A database is read as it is opened.
  tracker.note(['file', realPath(given)]);
  const opened = openLog(given, options);
  const log = opened.log;
  const files = tracker.noting(opened.files);
  let found = await readTracked(log, files, progress, options);
  options.validate?.(found.session);
  const { format, nativeId } = found.session;
  const hashRequests = (session: Session): string[] => session.requests.map(({ text }) => sha256Of([text]).slice(0, 8));
  const isSame = (row: SessionRow, session: Session): boolean =>
    row.root === session.root &&
    (startsWith(hashRequests(session), requestHashes(row)) || startsWith(requestHashes(row), hashRequests(session)));

  const before = listSessionRows(library, format, nativeId);
  if (options.following !== undefined && !findSession(library, options.following))
    throw new CutpointError('cancelled', `Session ${options.following} was removed.`);
  let known = before.find((row) => isSame(row, found.session));
  for (const row of known ? [known] : before) {
    const kept = keptFiles(library, row.id, log);
    if (kept.all.every((file) => found.lengths.has(file))) continue;
    const fuller = await readTracked(log, diskOrKept(kept, files), progress, options);
    if (isSame(row, fuller.session)) [found, known] = [fuller, row];
  }

  const { session } = found;
  const hashes = hashRequests(session);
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
    if (revisions(listSessionRows(library, format, nativeId)) !== revisions(before)) return false;
    saveSessionRow(library, session, { id, log, hashes, scripted: options.scripted ?? false });
    applyCopy(library, id, updates);
    indexSession(library, id, session);
    return true;
  });
  if (!saved) return undefined;
  if (!known) return { id, status: 'new', session };
  const grown = session.entries.length > known.entries || session.lastTime > known.last_time;
  return { id, status: grown ? 'grown' : 'unchanged', session };
}
