// The sessions in the library.
import { CutpointError } from '../model/errors';
import type { Progress } from '../model/job';
import type { Notice, Session, SessionSummary } from '../model/session';
import type { Library } from '../platform/library/library';
import { keptFiles } from './log-copy';
import { readSession } from './read';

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

export function requestHashes(row: SessionRow): string[] {
  return JSON.parse(row.request_hashes) as string[];
}

type SummaryRow = Omit<SessionRow, 'request_hashes' | 'entries'> & { requests: number };

const SUMMARIES = `SELECT id, format, native_id, title, root, log, last_time, scripted, notices, revision,
  json_array_length(request_hashes) AS requests FROM sessions`;

function summaryOf(row: SummaryRow): StoredSession {
  const { id, format, title, root, log, revision, requests } = row;
  return {
    id,
    format,
    title,
    root,
    log,
    revision,
    nativeId: row.native_id,
    requests,
    lastTime: row.last_time,
    scripted: row.scripted === 1,
    notices: JSON.parse(row.notices) as Notice[],
  };
}

export function listSessions({ db }: Library): StoredSession[] {
  return db.prepare<[], SummaryRow>(`${SUMMARIES} ORDER BY last_time DESC`).all().map(summaryOf);
}

export function findSession({ db }: Library, id: string): StoredSession | undefined {
  const row = db.prepare<[string], SummaryRow>(`${SUMMARIES} WHERE id = ?`).get(id);
  return row && summaryOf(row);
}

export function getSession(library: Library, id: string): StoredSession {
  const found = findSession(library, id);
  if (!found)
    throw new CutpointError('not-found', `The library has no session ${id}. \`cutpoint sessions\` lists them.`);
  return found;
}

/** Reads the library's copy. The original log is not needed. */
export function loadSession(
  library: Library,
  { id, log }: StoredSession,
  progress?: Progress,
  mostShown?: number,
): Promise<Session> {
  return readSession(log, keptFiles(library, id, log), progress, { mostShown });
}

/** Tasks cut from the session stay whole. Its files go when space is reclaimed. */
export function deleteSession(library: Library, id: string): void {
  library.db.prepare('DELETE FROM sessions WHERE id = ?').run(getSession(library, id).id);
}
