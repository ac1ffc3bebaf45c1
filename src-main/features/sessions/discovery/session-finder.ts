// Finds session logs: in a folder that the user names, and in the agents' own folders.
import fs from 'node:fs';
import path from 'node:path';
import { errorMessage } from '../../../lib/errors';
import { readFileStart } from '../../../lib/node/disk';
import { decodeText, detectUtf16 } from '../../../lib/node/text';
import { oneLine } from '../../../lib/words';
import { isLeftOutName } from '../../../platform/folders/scan';
import { listDatabaseSessions } from '../database-logs';
import { isDatabase, readLogStamp } from '../files/agent-database';
import { isUnreadLogName, refuseUnreadLog } from '../files/unread-agents';
import { LOG_FORMATS } from '../formats';
import { detectLogFormat } from '../read';
import { type FoundSession, sessionKey, type SkippedLog } from '../shared/session';
import { isDatabaseName, isDocumentName, isLogName, isSkippedLogFolder } from './log-names';

const MAX_DEPTH = 12;
const MARK_BYTES = 4096;

export interface FoundLogs {
  /** A database gives one for each of its sessions. Pass `nativeId` as the `session` to read or import. */
  sessions: FoundSession[];
  /** Files named like logs that are not sessions. Sub-agents' logs are not among them: they belong to a session. */
  passedOver: SkippedLog[];
}

export const agentHomes = (): string[] => LOG_FORMATS.flatMap((format) => format.home?.() ?? []);

export function defaultLogFolders(): string[] {
  return LOG_FORMATS.flatMap((format) => {
    const home = format.home?.();
    return home === undefined ? [] : (format.logFolders ?? []).map((name) => path.join(home, name));
  });
}

function hasDocumentMark(file: string): boolean {
  const bytes = readFileStart(file, MARK_BYTES);
  const start = detectUtf16(bytes) ? decodeText(bytes) : bytes.toString();
  return LOG_FORMATS.some(({ documentMark }) => documentMark?.test(start));
}

/** The sessions in a file, or undefined if it is named like a log but is none. */
export function listSessionsInFile(log: string): FoundSession[] | undefined {
  if (isDatabase(log)) return listDatabaseSessions(log);
  // Most `.json` files are data or settings, and nobody takes them for logs.
  const isData = isDocumentName(log) && !hasDocumentMark(log);
  const seen = isData ? undefined : detectLogFormat(log);
  if (!seen) refuseUnreadLog(log, readFileStart(log, MARK_BYTES));
  if (isData) return [];
  if (!seen || seen.subAgent) return seen && [];
  const title = oneLine(seen.title ?? '') || 'Untitled session';
  const { format, nativeId, root } = seen;
  return [{ format: format.name, nativeId, root, log, title, modified: fs.statSync(log).mtimeMs }];
}

/** Lists a session once, however many files it is in. */
function deduplicate(found: FoundSession[]): FoundSession[] {
  const inDatabases = new Set(found.filter(({ log }) => isDatabaseName(log)).map(sessionKey));
  const places = new Set(found.map((session) => `${sessionKey(session)} ${session.log}`));
  const sessions = new Map<string, FoundSession>();
  for (const session of found) {
    const { log, nativeId, root, modified } = session;
    const id = sessionKey(session);
    // An agent that moved from `.json` files to a database, or to `.jsonl`, leaves the old file behind.
    if (isDocumentName(log) && (inDatabases.has(id) || places.has(`${id} ${log}l`))) continue;
    // The files of one session have its id in their names, and reading any of them brings in the rest.
    const isNamedById = nativeId !== '' && path.basename(log).includes(nativeId);
    const key = `${id} ${isNamedById ? root : log}`;
    const first = sessions.get(key) ?? session;
    sessions.set(key, { ...first, modified: Math.max(first.modified, modified) });
  }
  return [...sessions.values()];
}

/** Returns the sessions in a log with that stamp, if they are known without reading it. */
export type ScanCache = (log: string, stamp: string) => FoundSession[] | undefined;

/** Caches what each file held, so that a later search reads only the files that changed. */
export class SessionFinder {
  private readonly scanned = new Map<string, { stamp: string; found: FoundSession[] | undefined }>();

  constructor(private readonly known?: () => ScanCache) {}

  find(folders: string[]): FoundLogs {
    let known: ScanCache | undefined;
    const passedOver: SkippedLog[] = [];
    const sessions: FoundSession[] = [];
    const visit = (at: string, isFolder: boolean, depth: number): void => {
      try {
        if (isFolder) {
          const entries = fs.readdirSync(at, { withFileTypes: true });
          for (const entry of entries.sort((a, b) => a.name.localeCompare(b.name))) {
            const file = path.join(at, entry.name);
            const enter =
              entry.isDirectory() && depth < MAX_DEPTH && !isLeftOutName(entry.name) && !isSkippedLogFolder(file);
            const isLog = entry.isFile() && (isLogName(entry.name) || isUnreadLogName(entry.name));
            if (enter || isLog) visit(file, enter, depth + 1);
          }
          return;
        }
        const found = this.scan(at, (log, stamp) => (known ??= this.known?.())?.(log, stamp));
        if (!found) passedOver.push({ path: at, reason: 'It is not a session log.' });
        for (const session of found ?? []) sessions.push(session);
      } catch (error) {
        passedOver.push({ path: at, reason: errorMessage(error) });
      }
    };
    for (const folder of folders) if (fs.existsSync(folder)) visit(fs.realpathSync(folder), true, 0);
    return { sessions: deduplicate(sessions), passedOver };
  }

  private scan(log: string, known: ScanCache): FoundSession[] | undefined {
    const stamp = readLogStamp(log);
    if (this.scanned.get(log)?.stamp !== stamp)
      this.scanned.set(log, { stamp, found: known(log, stamp) ?? listSessionsInFile(log) });
    return this.scanned.get(log)?.found;
  }
}
