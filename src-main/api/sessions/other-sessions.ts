// Other sessions on the same project changed and saw the same folder, so replay takes them as evidence.
import path from 'node:path';
import { CutpointError } from '../../model/errors';
import type { Progress } from '../../model/job';
import type { Session } from '../../model/session';
import { count, listSome } from '../../model/words';
import { isWithin, realPath } from '../../platform/disk';
import { defaultLogFolders } from '../../sessions/discovery';
import { readLog } from '../../sessions/read';
import { listSessions, loadSession } from '../../sessions/store';
import type { Engine } from '../engine';
import type { OpenSession } from './open-session';

/** The nearest in time say the most. Reading every session of a busy project would take minutes. */
const MAX_SESSIONS = 12;

export interface Other {
  /** Absent if it is not in the library. */
  id?: string;
  log: string;
  nativeId: string;
  format: string;
  root: string;
  lastTime: number;
  read(): Promise<Session>;
}

/** Where an agent keeps the logs that belong with this one: its own folder, even if that was copied elsewhere. */
function foldersAround(log: string): string[] {
  const own = defaultLogFolders().filter((folder) => isWithin(realPath(folder), log));
  if (own.length > 0) return defaultLogFolders();
  const byDay = /^(.*[\\/]sessions)[\\/]\d{4}[\\/]\d\d[\\/]\d\d$/.exec(path.dirname(log))?.[1];
  const byProject = /[\\/](projects|sessions)[\\/][^\\/]+$|[\\/]chats$/.test(path.dirname(log));
  return byDay ? [byDay] : byProject ? [path.dirname(log)] : [];
}

function imported({ library }: Engine, progress?: Progress): Other[] {
  return listSessions(library).map((other) => ({ ...other, read: () => loadSession(library, other, progress) }));
}

function beside({ finder }: Engine, log: string, progress?: Progress): Other[] {
  return finder.find(foldersAround(realPath(log))).sessions.map((other) => ({
    ...other,
    lastTime: other.modified,
    read: () => readLog(other.log, progress, { session: other.nativeId }),
  }));
}

const name = ({ format, nativeId }: Pick<Other, 'format' | 'nativeId'>): string => `${format} ${nativeId}`;

/** A session of the library has only the library's others. So what was never imported, or was erased, has no say. */
export function sessionsNear(engine: Engine, { session, stored, log }: OpenSession, progress?: Progress): Other[] {
  return nearest(session, stored ? imported(engine, progress) : beside(engine, log, progress));
}

/** For whoever names a log by its path, and may expect those beside it to count, as they do for `replay`. */
export function unimportedWarnings(engine: Engine, { session, log }: OpenSession): string[] {
  const held = new Set(imported(engine).map(name));
  const lacking = nearest(session, beside(engine, log)).filter((other) => !held.has(name(other)));
  if (lacking.length === 0) return [];
  const them = count(lacking.length, 'other session on this project is', 'other sessions on this project are');
  return [
    `${them} not in the library, and gave no rules or evidence. To use them, import ${listSome(
      lacking.map((other) => other.log),
      2,
    )}.`,
  ];
}

function nearest(session: Session, known: Other[]): Other[] {
  const start = session.requests[0]?.time ?? 0;
  const distinct = new Map(known.filter(({ root }) => root === session.root).map((other) => [name(other), other]));
  distinct.delete(name(session));
  const distance = ({ lastTime }: Other): number => Math.max(start - lastTime, lastTime - session.lastTime, 0);
  return [...distinct.values()].sort((a, b) => distance(a) - distance(b)).slice(0, MAX_SESSIONS);
}

/** One that cannot be read is no reason to refuse this one, which gets a notice instead. */
export async function otherSessions(engine: Engine, open: OpenSession, progress?: Progress): Promise<Session[]> {
  const others: Session[] = [];
  for (const other of sessionsNear(engine, open, progress)) {
    try {
      others.push(await other.read());
    } catch (error) {
      if (!(error instanceof CutpointError) || error.code === 'cancelled') throw error;
      const message = `Replay does without another session on this project: ${error.message}`;
      open.session.notices.push({ kind: 'missing', message, count: 1, where: [] });
    }
  }
  return others;
}
