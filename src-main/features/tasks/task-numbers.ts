// A task keeps the request numbers that it was cut with, since its versions never change. These lead to its session's.
import type { Library } from '../../platform/library/library';
import { toNewNumber } from '../sessions/shared/renumbering';
import type { Renumbering } from '../sessions/shared/session';
import { findRenumbering } from '../sessions/store/upgrade';
import type { Provenance, TaskSummary } from './shared/task';
import { listTasks } from './store';

export interface CutInSession {
  /** The session's number for the task's request. Absent if it was cut at a program's message, which is none. */
  cutAt?: number;
  /** The session's number for each request of the task. Absent if they are the same. */
  renumbered?: Renumbering;
}

/** Everything that goes from a task to a session's requests goes through this. */
export function locateCut(
  { cut, numbering }: Pick<Provenance, 'cut' | 'numbering'>,
  numbers?: Renumbering,
): CutInSession {
  const renumbered = numbering === undefined ? numbers : undefined;
  return { cutAt: (cut && toNewNumber(renumbered, cut.request)) || undefined, renumbered };
}

/** The library's tasks, each with its session's number for its request. */
export async function listTasksAtCuts(library: Library): Promise<TaskSummary[]> {
  const select = library.db
    .prepare<[string], string>(`SELECT material -> 'provenance' FROM tasks WHERE id = ?`)
    .pluck();
  const tasks = listTasks(library);
  for (const task of tasks) {
    const numbers = await findRenumbering(library, task.session ?? '');
    if (numbers) task.request = locateCut(JSON.parse(select.get(task.id) ?? '{}') as Provenance, numbers).cutAt;
  }
  return tasks;
}
