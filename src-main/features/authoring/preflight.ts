// The checks that a task goes through before it is run or exported: open problems warn, and answer leaks refuse.
import { badInput } from '../../lib/errors';
import { NO_PROGRESS, type Progress } from '../../lib/progress';
import { oneLine } from '../../lib/words';
import type { Engine } from '../../rpc/engine';
import { findTask } from '../tasks/find-task';
import { isFolderTask, readTaskStatus, stampTask } from '../tasks/status';
import type { Task } from '../tasks/task';
import { findProblems } from './run-check';
import { PROBLEM_KINDS, type TaskProblem } from './shared/check';

const MAX_LISTED_LEAKS = 10;

const problemCache = new WeakMap<Task, TaskProblem[]>();

async function loadOpenProblems(engine: Engine, task: Task, progress: Progress): Promise<TaskProblem[]> {
  const cached = problemCache.get(task);
  if (cached) return cached;
  // Only an audit of a folder tells which files were edited by hand.
  const audited = isFolderTask(task) ? await findTask(engine, { task: task.id }) : task;
  // What was really said before the cut matters only in the history arm, whose runs warn of it themselves.
  const problems = (await findProblems(engine, audited, progress)).problems.filter(
    ({ kind, place }) => place.part !== 'dialogue' || kind === 'leaked-future' || PROBLEM_KINDS[kind] !== 'leak',
  );
  problemCache.set(task, problems);
  return problems;
}

const formatTaskName = ({ id, text }: Task): string => (text.title ? `“${oneLine(text.title, 60)}”` : id);

/** A warning for each open problem of a task whose status is `draft`. */
export async function listDraftWarnings(
  engine: Engine,
  task: Task,
  progress: Progress = NO_PROGRESS,
): Promise<string[]> {
  const library = engine.existingLibrary;
  if (library && readTaskStatus(library, stampTask(library, task)) !== 'draft') return [];
  const problems = await loadOpenProblems(engine, task, progress);
  return problems.map(({ message }) => `Task ${formatTaskName(task)} is a draft. ${message}`);
}

/**
 * Refuses tasks with a leak that was not dismissed, unless leaks are allowed. Then it returns those tasks, with a
 * warning for each. A task's status is no excuse: `check` may have learnt to find more since it was approved.
 */
export async function refuseLeaks(
  engine: Engine,
  tasks: Task[],
  { allowLeaks }: { allowLeaks?: boolean },
  progress: Progress = NO_PROGRESS,
): Promise<{ leaking: Task[]; warnings: string[] }> {
  const leaks: { task: Task; message: string }[] = [];
  for (const task of tasks) {
    for (const { kind, message } of await loadOpenProblems(engine, task, progress)) {
      if (PROBLEM_KINDS[kind] === 'leak') leaks.push({ task, message });
    }
  }
  if (leaks.length > 0 && !allowLeaks) {
    const lines = leaks
      .slice(0, MAX_LISTED_LEAKS)
      .map(({ task, message }) => `\n  Task ${formatTaskName(task)}: ${message}`);
    throw badInput(
      `An agent could read an answer. Mend or dismiss each leak that \`cutpoint check\` lists, or pass --allow-leaks, and every report will say so:${lines.join('')}`,
    );
  }
  const leaking = [...new Set(leaks.map(({ task }) => task))];
  return {
    leaking,
    warnings: leaking.map((task) => `Task ${formatTaskName(task)} has a leak, and its reports will say so.`),
  };
}
