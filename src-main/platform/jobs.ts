// A job is a row with an owner and a heartbeat, so every process that shares a library can see and cancel it.
import fs from 'node:fs';
import { CutpointError, notFound } from '../lib/errors';
import { errorCode, isDiskFull } from '../lib/node/disk';
import type { Job, Progress } from '../lib/progress';
import type { Library } from './library/library';

const HEARTBEAT_MS = 250;
/** Catches a dead owner whose process id was reused. It is long, since a live one can be busy or asleep for minutes. */
const DEAD_AFTER_MS = 15 * 60_000;

/** This process's own jobs, by library and id. The process id is not enough: a restarted container reuses it. */
const own = new Set<string>();

export interface JobProgress extends Progress {
  /** Rows of work are claimed under this id, so that those of a dead process can be found and recovered. */
  job: number;
}

function isAlive(pid: number): boolean {
  if (pid <= 0) return false;
  try {
    process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === 'EPERM';
  }
  try {
    // A killed process stays a zombie until its parent reaps it, which in a container may be never.
    return !/\) Z [^)]*$/.test(fs.readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return true;
  }
}

/** On a full disk the row may stay. That does no harm, and must not turn finished work into an error. */
function deleteJob(db: Library['db'], id: number | bigint): void {
  try {
    db.prepare('DELETE FROM jobs WHERE id = ?').run(id);
  } catch (error) {
    if (!isDiskFull(error)) throw error;
  }
}

export async function runJob<T>(
  { db, folder }: Library,
  title: string,
  work: (progress: JobProgress) => Promise<T>,
  caller?: Partial<Progress>,
): Promise<T> {
  const now = Date.now();
  const silent = db.prepare<[number], { id: number; owner: number }>('SELECT id, owner FROM jobs WHERE heartbeat < ?');
  for (const { id, owner } of silent.all(now - DEAD_AFTER_MS)) {
    // A live owner may only have been asleep, and its next heartbeat needs the row.
    if (!isAlive(owner)) deleteJob(db, id);
  }
  const { lastInsertRowid: id } = db
    .prepare('INSERT INTO jobs (title, owner, started, heartbeat) VALUES (?, ?, ?, ?)')
    .run(title, process.pid, now, now);
  const update = db.prepare<[number, string, number | null, number | bigint], { cancelled: number }>(
    'UPDATE jobs SET heartbeat = ?, detail = ?, fraction = ? WHERE id = ? RETURNING cancelled',
  );

  const controller = new AbortController();
  const cancel = (): void => controller.abort(new CutpointError('cancelled', `Cancelled: ${title}`));
  let state: [string, number | null] = ['', null];
  const heartbeat = setInterval(() => {
    try {
      if (update.get(Date.now(), ...state, id)?.cancelled) cancel();
    } catch (error) {
      // The work may be writing to another disk, as a backup does. If not, it fails by itself.
      if (!isDiskFull(error)) controller.abort(error);
    }
  }, HEARTBEAT_MS);
  if (caller?.signal?.aborted) cancel();
  caller?.signal?.addEventListener('abort', cancel);
  own.add(`${folder} ${id}`);
  try {
    return await work({
      job: Number(id),
      signal: controller.signal,
      report(detail, fraction) {
        controller.signal.throwIfAborted();
        state = [detail, fraction ?? null];
        caller?.report?.(detail, fraction);
      },
    });
  } finally {
    own.delete(`${folder} ${id}`);
    clearInterval(heartbeat);
    caller?.signal?.removeEventListener('abort', cancel);
    deleteJob(db, id);
  }
}

export function listRunningJobs({ db, folder }: Library): Job[] {
  return db
    .prepare<[], Job & { owner: number; heartbeat: number }>(
      'SELECT id, title, detail, fraction, started, owner, heartbeat FROM jobs ORDER BY id',
    )
    .all()
    .flatMap(({ owner, heartbeat, ...job }) => {
      if (owner === process.pid) return own.has(`${folder} ${job.id}`) ? job : [];
      return heartbeat >= Date.now() - DEAD_AFTER_MS && isAlive(owner) ? job : [];
    });
}

export function cancelJob({ db }: Library, id: number): void {
  if (db.prepare('UPDATE jobs SET cancelled = 1 WHERE id = ?').run(id).changes === 0) {
    throw notFound(`Job ${id} is not running.`);
  }
}
