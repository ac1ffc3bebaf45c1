// Other sessions on the same project changed and saw the same folder, so replay uses them as evidence.
import path from 'node:path';
import { isSkippable } from '../../lib/errors';
import { isWithin, realPath } from '../../lib/node/disk';
import type { Progress } from '../../lib/progress';
import { count, listSome } from '../../lib/words';
import type { Engine } from '../../rpc/engine';
import { defaultLogFolders } from '../sessions/discovery/session-finder';
import { readLog } from '../sessions/read';
import { type Session, sessionKey } from '../sessions/shared/session';
import { listSessions, loadSession } from '../sessions/store/store';
import { sessionFinder } from './import/store';
import type { OpenSession } from './open-session';

/** The nearest in time say the most. Reading every session of a busy project would take minutes. */
const MAX_SESSIONS = 12;

export interface NearbySession {
  /** Absent if it is not in the library. */
  id?: string;
  log: string;
  nativeId: string;
  format: string;
  root: string;
  lastTime: number;
  read(): Promise<Session>;
}

/** The folders in which an agent keeps the logs that belong with this one, even if they were copied elsewhere. */
function foldersAround(log: string): string[] {
  const own = defaultLogFolders().filter((folder) => isWithin(realPath(folder), log));
  if (own.length > 0) return defaultLogFolders();
  const byDay = /^(.*[\\/]sessions)[\\/]\d{4}[\\/]\d\d[\\/]\d\d$/.exec(path.dirname(log))?.[1];
  const byProject = /[\\/](projects|sessions)[\\/][^\\/]+$|[\\/]chats$/.test(path.dirname(log));
  if (byDay) return [byDay];
  return byProject ? [path.dirname(log)] : [];
}

function listImported({ library }: Engine, progress?: Progress): NearbySession[] {
  return listSessions(library).map((other) => ({ ...other, read: () => loadSession(library, other, progress) }));
}

function findBesideLog(engine: Engine, log: string, progress?: Progress): NearbySession[] {
  return sessionFinder(engine)
    .find(foldersAround(realPath(log)))
    .sessions.map((other) => ({
      ...other,
      lastTime: other.modified,
      read: () => readLog(other.log, progress, { session: other.nativeId }),
    }));
}

/** An imported session uses only other imported ones, so that a log that is not in the library has no effect. */
export function listNearbySessions(
  engine: Engine,
  { session, stored, log }: OpenSession,
  progress?: Progress,
): NearbySession[] {
  return pickNearest(session, stored ? listImported(engine, progress) : findBesideLog(engine, log, progress));
}

/** `replay LOG` uses the logs beside it, so a user who cuts by path is told of those that the library lacks. */
export function unimportedWarnings(engine: Engine, { session, log }: OpenSession): string[] {
  const imported = new Set(listImported(engine).map(sessionKey));
  const lacking = pickNearest(session, findBesideLog(engine, log)).filter((other) => !imported.has(sessionKey(other)));
  if (lacking.length === 0) return [];
  const them = count(lacking.length, 'other session on this project is', 'other sessions on this project are');
  const logs = lacking.map((other) => other.log);
  return [`${them} not in the library, and gave no rules or evidence. To use them, import ${listSome(logs, 2)}.`];
}

function pickNearest(session: Session, known: NearbySession[]): NearbySession[] {
  const start = session.requests[0]?.time ?? 0;
  const distinct = new Map(
    known.filter(({ root }) => root === session.root).map((other) => [sessionKey(other), other]),
  );
  distinct.delete(sessionKey(session));
  const distance = ({ lastTime }: NearbySession): number => Math.max(start - lastTime, lastTime - session.lastTime, 0);
  return [...distinct.values()].sort((a, b) => distance(a) - distance(b)).slice(0, MAX_SESSIONS);
}

/** An unreadable neighbour does not fail this session, which gets a notice instead. */
export async function readNearbySessions(engine: Engine, open: OpenSession, progress?: Progress): Promise<Session[]> {
  const others: Session[] = [];
  for (const other of listNearbySessions(engine, open, progress)) {
    try {
      others.push(await other.read());
    } catch (error) {
      if (!isSkippable(error)) throw error;
      const message = `Replay does without another session on this project: ${error.message}`;
      open.session.notices.push({ kind: 'missing', message, count: 1, where: [] });
    }
  }
  return others;
}
