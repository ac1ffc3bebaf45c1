// Finding a task by the name that a user gave, and the session that it was cut from.
import { z } from 'zod';
import { badInput, notFound } from '../../lib/errors';
import { realPath, tryStat } from '../../lib/node/disk';
import type { Engine } from '../../rpc/engine';
import { withOldNumbers } from '../sessions/shared/renumbering';
import type { Renumbering, Session } from '../sessions/shared/session';
import { listSessions } from '../sessions/store/store';
import { rememberTaskFolder } from '../workspaces/hidden-folders';
import { openSession, type OpenSession } from '../workspaces/open-session';
import { readFullTaskFolder } from './full-task-folder';
import { loadTask } from './store';
import type { Task } from './task';
import { readTaskFolder } from './task-folder';
import { locateCut } from './task-numbers';

export const TaskInput = z.object({
  /** A library id or a task folder. */
  task: z.string().min(1),
  /** By default the draft. */
  version: z.int().positive().optional(),
});
export type TaskInput = z.infer<typeof TaskInput>;

export const isTaskId = (name: string): boolean => /^t-[\da-f]+$/.test(name) && !tryStat(name);

/** For checking a task: it accepts a rubric that is not valid, and notes which files of a folder were edited by hand. */
export async function findTask(engine: Engine, { task: name, version }: TaskInput): Promise<Task> {
  if (isTaskId(name)) return loadTask(engine.library, name, version);
  if (version !== undefined) throw badInput('A task folder has no versions.');
  const task = readTaskFolder(name, { audit: true, anyRubric: true });
  if (engine.existingLibrary) rememberTaskFolder(engine.library, realPath(task.id));
  return task;
}

/** For running a task: a folder is read whole, and has to be valid. */
export async function readTask(engine: Engine, { task, version }: TaskInput): Promise<Task> {
  if (isTaskId(task)) return loadTask(engine.library, task, version);
  if (version !== undefined) throw badInput('A task folder has no versions.');
  return readFullTaskFolder(task);
}

export interface TaskOrigin {
  open: OpenSession;
  /** The session's number for the task's request. */
  at: number;
  /** Set if the task numbers the requests otherwise. */
  renumbered?: Renumbering;
}

/** For code that looks the task's own request numbers up in its session. */
export const withTaskNumbers = ({ open, renumbered }: TaskOrigin): Session => withOldNumbers(open.session, renumbered);

/** Undefined if the library does not have it. The log may have been imported again, or elsewhere, under another id. */
export async function openTaskOrigin(engine: Engine, { provenance }: Task): Promise<TaskOrigin | undefined> {
  const { session, cut } = provenance;
  if (!session || !cut || !engine.existingLibrary) return undefined;
  const same = listSessions(engine.library).filter(
    ({ format, nativeId }) => format === session.format && nativeId === session.nativeId,
  );
  for (const { id } of same.sort((a, b) => Number(b.id === session.id) - Number(a.id === session.id))) {
    const open = await openSession(engine, { session: id });
    const { cutAt: at, renumbered } = locateCut(provenance, open.session.renumbered);
    if (at !== undefined && at <= open.session.requests.length) return { open, at, renumbered };
  }
  return undefined;
}

export async function requireTaskOrigin(engine: Engine, task: Task): Promise<TaskOrigin> {
  const origin = await openTaskOrigin(engine, task);
  if (origin) return origin;
  throw notFound(
    `The library does not have the session of ${task.id}, or that has no such request. Import its log again.`,
  );
}
