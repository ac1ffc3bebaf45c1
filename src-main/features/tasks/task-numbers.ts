// A task keeps the request numbers that it was cut with, since its versions never change. These lead to its session's.
import { listSome } from '../../lib/words';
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

/** Says so if a request that the task can cite has another number in the transcript. */
export function describeOldNumbers({ cut }: Pick<Provenance, 'cut'>, { renumbered = [] }: CutInSession): string[] {
  const moved = renumbered.slice(0, cut?.request).flatMap((n, before) => {
    if (n === before + 1) return [];
    return `${before + 1} is ${n === 0 ? 'a program’s message' : `now ${n}`}`;
  });
  if (moved.length === 0) return [];
  return [`This task cites requests by the numbers that its session had when it was cut: ${listSome(moved)}.`];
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
