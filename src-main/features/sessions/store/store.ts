// The sessions in the library.
import { notFound } from '../../../lib/errors';
import type { Progress } from '../../../lib/progress';
import { sha256Hex } from '../../../platform/folders/folder';
import type { Library } from '../../../platform/library/library';
import { readSession } from '../read';
import type { Notice, Session, SessionSummary } from '../shared/session';
import { openLogCopy } from './log-copy';
import { saveNumbering } from './numbering';

export interface SessionRow {
  id: string;
  format: string;
  native_id: string;
  title: string;
  root: string;
  log: string;
  request_hashes: string;
  entries: number;
  last_time: number;
  scripted: number;
  notices: string;
  revision: number;
}

export type StoredSession = SessionSummary & { nativeId: string; revision: number };

export const hashRequests = ({ requests }: Session): string[] =>
  requests.map(({ text }) => sha256Hex([text]).slice(0, 8));

export function parseRequestHashes(row: SessionRow): string[] {
  return JSON.parse(row.request_hashes) as string[];
}

type SummaryRow = Omit<StoredSession, 'scripted' | 'notices'> & Pick<SessionRow, 'scripted' | 'notices'>;

const SUMMARIES = `SELECT id, format, title, root, log, revision, native_id AS nativeId,
  json_array_length(request_hashes) AS requests, last_time AS lastTime, scripted, notices FROM sessions`;

function toSummary(row: SummaryRow): StoredSession {
  return { ...row, scripted: row.scripted === 1, notices: JSON.parse(row.notices) as Notice[] };
}

/** The sessions that have this id in their agent, oldest first. */
export function listSessionRows({ db }: Library, format: string, nativeId: string): SessionRow[] {
  const sql = 'SELECT * FROM sessions WHERE format = ? AND native_id = ? ORDER BY rowid';
  return db.prepare<[string, string], SessionRow>(sql).all(format, nativeId);
}

export function saveSessionRow(
  library: Library,
  session: Session,
  { id, log, hashes, scripted }: { id: string; log: string; hashes: string[]; scripted: boolean },
): void {
  const { format, nativeId, title, root, entries, lastTime, notices } = session;
  const json = { hashes: JSON.stringify(hashes), notices: JSON.stringify(notices) };
  library.db
    .prepare(
      `INSERT INTO sessions VALUES (@id, @format, @nativeId, @title, @root, @log, @hashes, @entries, @lastTime, @scripted, @notices, 1)
     ON CONFLICT (id) DO UPDATE SET title = @title, log = @log, request_hashes = @hashes, entries = @entries,
       last_time = @lastTime, scripted = max(scripted, @scripted), notices = @notices, revision = revision + 1`,
    )
    .run({ id, format, nativeId, log, title, root, lastTime, entries: entries.length, scripted: +scripted, ...json });
  saveNumbering(library, id, session);
}

/** The path of each session's log, by session id. */
export function readLogPaths({ db }: Library): Map<string, string> {
  return new Map(db.prepare<[], [string, string]>('SELECT id, log FROM sessions').raw().all());
}

export function setLogPath({ db }: Library, id: string, log: string): void {
  db.prepare('UPDATE sessions SET log = ?, revision = revision + 1 WHERE id = ?').run(log, id);
}

export function listSessions({ db }: Library): StoredSession[] {
  return db.prepare<[], SummaryRow>(`${SUMMARIES} ORDER BY last_time DESC`).all().map(toSummary);
}

export function findSession({ db }: Library, id: string): StoredSession | undefined {
  const row = db.prepare<[string], SummaryRow>(`${SUMMARIES} WHERE id = ?`).get(id);
  return row && toSummary(row);
}

export function getSession(library: Library, id: string): StoredSession {
  const found = findSession(library, id);
  if (!found) throw notFound(`The library has no session ${id}. \`cutpoint sessions\` lists them.`);
  return found;
}

/** Reads the library's copy. The original log is not needed. */
export function loadSession(
  library: Library,
  { id, log }: StoredSession,
  progress?: Progress,
  mostShown?: number,
): Promise<Session> {
  return readSession(log, openLogCopy(library, id, log), progress, { mostShown });
}

/** Tasks cut from the session are not affected. Its files are removed by garbage collection. */
export function deleteSession(library: Library, id: string): void {
  library.db.prepare('DELETE FROM sessions WHERE id = ?').run(getSession(library, id).id);
}
