// Detects a log's format, and reads it into a session.
import { badInput, CutpointError, notFound } from '../../lib/errors';
import { LIMITS } from '../../lib/limits';
import { errorCode, realPath, requireFile } from '../../lib/node/disk';
import { NO_PROGRESS, type Progress } from '../../lib/progress';
import { readDatabaseAsLog } from './database-logs';
import { isDatabase } from './files/agent-database';
import { logTooLarge, readLogLines } from './files/lines';
import { DISK_FILES, type LogFiles } from './files/log-files';
import { readFirstRows, readLogRecords } from './files/records';
import { refuseUnreadLog } from './files/unread-agents';
import type { LogFormat, LogPreview } from './format';
import { LOG_FORMATS } from './formats';
import { SessionBuilder } from './reading/builder';
import type { Session } from './shared/session';

export interface ReadLogOptions {
  /** The agent's id for the session, where the log is a database that holds several. */
  session?: string;
  /** How many characters of each tool's input and output to keep, in place of what a transcript shows. */
  mostShown?: number;
}

export function detectLogFormat(
  log: string,
  files: LogFiles = DISK_FILES,
): (LogPreview & { format: LogFormat }) | undefined {
  if (files.size(log) > LIMITS.logBytes) throw logTooLarge(log);
  // The first records usually show the format, but a few logs start with hundreds of metadata rows.
  for (const limit of [40, 2000]) {
    const rows = readFirstRows(files, log, limit);
    for (const format of LOG_FORMATS) {
      const preview = format.detect(rows, log, files);
      if (preview) return { ...preview, format };
    }
  }
  return undefined;
}

function explainUnknownLog(log: string, files: LogFiles): string {
  if (files.size(log) === 0) return 'it is empty';
  const [line] = readLogLines(files.blocks(log), log);
  if (/^\s*\[\s*(\{|$)/.test(line?.text ?? ''))
    return "it is a JSON array, and a log has a record on each line, as `jq -c '.[]'` writes them";
  const [first] = readLogRecords(files, log);
  if (first && !first.row && first.document) return first.error.replace(/^A JSON document/, 'it');
  return `it holds no records of a known format (${LOG_FORMATS.map((format) => format.name).join(', ')})`;
}

export async function readSession(
  log: string,
  files: LogFiles,
  progress: Progress = NO_PROGRESS,
  { session: wanted, mostShown }: ReadLogOptions = {},
): Promise<Session> {
  const found = detectLogFormat(log, files);
  if (!found) {
    const [firstBlock] = files.blocks(log);
    if (firstBlock) refuseUnreadLog(log, firstBlock);
    throw new CutpointError('not-a-session', `${log} is not a session log: ${explainUnknownLog(log, files)}.`);
  }
  if (found.subAgent) {
    const remedy = 'Use the log of the session that started it.';
    throw new CutpointError('not-a-session', `${log} is a sub-agent's log. ${remedy}`);
  }
  const builder = new SessionBuilder(files, progress, mostShown);
  const session = builder.finish(found.format.name, await found.format.read(log, builder));
  if (wanted && wanted !== found.nativeId && wanted !== session.nativeId)
    throw notFound(`${log} has no session ${wanted}: it holds only ${session.nativeId}.`);
  return session;
}

/** The real path of a log that a user named, and the files from which its session is read. */
export function openLog(given: string, { session }: ReadLogOptions = {}): { log: string; files: LogFiles } {
  requireFile(given, 'The log');
  const log = realPath(given);
  try {
    return { log, files: isDatabase(log) ? readDatabaseAsLog(log, session) : DISK_FILES };
  } catch (error) {
    if (errorCode(error) !== 'EACCES') throw error;
    throw badInput(`${given} cannot be read: permission is denied.`);
  }
}

/** Reads a log in place, without importing it. */
export async function readLog(given: string, progress?: Progress, options?: ReadLogOptions): Promise<Session> {
  const { log, files } = openLog(given, options);
  return readSession(log, files, progress, options);
}
