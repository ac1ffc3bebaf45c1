// Imports a log into the library, or updates the session if the log has grown.
import { CutpointError } from '../../../lib/errors';
import { realPath } from '../../../lib/node/disk';
import type { Progress } from '../../../lib/progress';
import { sha256Hex } from '../../../platform/folders/folder';
import { inTransaction, type Library } from '../../../platform/library/library';
import { type LogFiles, trackLengths } from '../files/log-files';
import { SpillFile } from '../files/spill-file';
import { openLog, type ReadLogOptions, readSession } from '../read';
import type { Session } from '../shared/session';
import { openLogCopy, planLogCopy, withCopyFallback, writeLogCopy } from './log-copy';
import { copySavedRepositories } from './saved-repositories';
import { indexSession } from './search';
import { type LogSources, SourceTracker } from './sources';
import {
  findSession,
  hashRequests,
  listSessionRows,
  parseRequestHashes,
  saveSessionRow,
  type SessionRow,
} from './store';
import { upgradeSession } from './upgrade';

export interface ImportedLog {
  id: string;
  /** `older`: the library already holds more of this session than the file does, and keeps that. */
  status: 'new' | 'grown' | 'unchanged' | 'older';
  session: Session;
  sources: LogSources;
}

export interface ImportLogOptions extends ReadLogOptions {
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
  options: ReadLogOptions,
): Promise<ReadResult> {
  const lengths = new Map<string, number>();
  return { session: await readSession(log, trackLengths(files, lengths), progress, options), files, lengths };
}

/**
 * Copies a log, and the files beside it that it needs, into the library. It updates an existing session if both have
 * the same native id and root, and the requests of one are a prefix of the other's.
 */
export async function importLog(
  library: Library,
  log: string,
  progress: Progress,
  options: ImportLogOptions = {},
): Promise<ImportedLog> {
  for (;;) {
    const spill = new SpillFile();
    const tracker = new SourceTracker();
    try {
      const imported = await tryImport(library, log, progress, options, { spill, tracker });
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
  options: ImportLogOptions,
  { spill, tracker }: { spill: SpillFile; tracker: SourceTracker },
): Promise<Omit<ImportedLog, 'sources'> | undefined> {
  // A database is read as it is opened.
  tracker.track(['file', realPath(given)]);
  const opened = openLog(given, options);
  const log = opened.log;
  const files = tracker.wrap(opened.files);
  let found = await readTracked(log, files, progress, options);
  options.validate?.(found.session);
  const { format, nativeId } = found.session;
  const isSame = (row: SessionRow, session: Session): boolean =>
    row.root === session.root &&
    (startsWith(hashRequests(session), parseRequestHashes(row)) ||
      startsWith(parseRequestHashes(row), hashRequests(session)));

  // Requests can be compared only as the same readers heard them.
  for (const { id } of listSessionRows(library, format, nativeId)) await upgradeSession(library, id);
  const before = listSessionRows(library, format, nativeId);
  if (options.following !== undefined && !findSession(library, options.following))
    throw new CutpointError('cancelled', `Session ${options.following} was removed.`);
  let known = before.find((row) => isSame(row, found.session));
  for (const row of known ? [known] : before) {
    const copy = openLogCopy(library, row.id, log);
    if (copy.all.every((file) => found.lengths.has(file))) continue;
    const fuller = await readTracked(log, withCopyFallback(copy, files), progress, options);
    if (isSame(row, fuller.session)) [found, known] = [fuller, row];
  }

  const { session } = found;
  const hashes = hashRequests(session);
  if (known && (hashes.length < parseRequestHashes(known).length || session.entries.length < known.entries)) {
    return { id: known.id, status: 'older', session };
  }
  const id =
    known?.id ??
    `s-${sha256Hex([format, nativeId, ...(before.length > 0 ? [session.root, ...hashes] : [])]).slice(0, 10)}`;
  const updates = await planLogCopy(library, id, log, found, progress, spill);
  copySavedRepositories(library, id, log, session);
  if (known && updates.length === 0 && known.log === log) return { id, status: 'unchanged', session };

  const revisions = (rows: SessionRow[]): string => rows.map((row) => `${row.id} ${row.revision}`).join();
  const saved = inTransaction(library, () => {
    if (revisions(listSessionRows(library, format, nativeId)) !== revisions(before)) return false;
    saveSessionRow(library, session, { id, log, hashes, scripted: options.scripted ?? false });
    writeLogCopy(library, id, updates);
    indexSession(library, id, session);
    return true;
  });
  if (!saved) return undefined;
  if (!known) return { id, status: 'new', session };
  const grown = session.entries.length > known.entries || session.lastTime > known.last_time;
  return { id, status: grown ? 'grown' : 'unchanged', session };
}
