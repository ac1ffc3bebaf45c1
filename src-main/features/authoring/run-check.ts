// Runs `check` on a task, with what its session shows happened after the cut, and records the status that it earns.
import { badInput, isSkippable } from '../../lib/errors';
import type { Progress } from '../../lib/progress';
import { count } from '../../lib/words';
import { inTransaction } from '../../platform/library/library';
import type { Engine } from '../../rpc/engine';
import { workspaceFiles } from '../replay/workspace';
import { isTaskId, openTaskOrigin, type TaskInput, withTaskNumbers } from '../tasks/find-task';
import type { TaskStatus } from '../tasks/shared/task';
import { readTaskStatus, saveStatus } from '../tasks/status';
import { hashTask, sealTask } from '../tasks/store';
import { chosenBaseCommit, type Task } from '../tasks/task';
import { collectBeforeCut } from './background/before-cut';
import { checkTask } from './check/check-task';
import type { SourceSession } from './check/future-leaks';
import { listProjectDismissals } from './dismissal-store';
import { findStampedTask, requireCalibrated } from './run-calibration';
import type { CheckReport } from './shared/check';
import { readSurroundings } from './surroundings';

async function readSourceSession(engine: Engine, task: Task): Promise<SourceSession | undefined> {
  const origin = await openTaskOrigin(engine, task);
  if (!origin) return undefined;
  const { open, at } = origin;
  const { session } = open;
  const replay = await open.replay(at, { base: chosenBaseCommit(task) });
  const { memory, earlier } = collectBeforeCut(session, at, await readSurroundings(open, at));
  return {
    session: withTaskNumbers(origin),
    atCut: workspaceFiles(replay.at(at)),
    later: [replay.after(at), replay.after(session.requests.length)].map(workspaceFiles),
    carriedOver: [...memory, ...earlier].map(({ text }) => text),
  };
}

export async function findProblems(
  engine: Engine,
  task: Task,
  progress: Progress,
): Promise<Omit<CheckReport, 'status'>> {
  const unread: string[] = [];
  // A task stands on its own, so a session that can no longer be read must not stop it from being checked or run.
  const source = await readSourceSession(engine, task).catch((error: unknown) => {
    if (!isSkippable(error)) throw error;
    unread.push(`The task’s session cannot be read. ${error.message}`);
    return undefined;
  });
  const report = await checkTask(task, source, progress, listProjectDismissals(engine.existingLibrary, task));
  return { ...report, unchecked: [...unread, ...report.unchecked] };
}

/** `earns` is the status to record if the task has no problems. Without it, nothing is recorded. */
export async function runCheck(
  engine: Engine,
  input: TaskInput,
  progress: Progress,
  earns?: TaskStatus,
): Promise<CheckReport> {
  const library = earns === 'approved' ? engine.library : engine.existingLibrary;
  const { task, stamped } = await findStampedTask(engine, input);
  const report = await findProblems(engine, task, progress);
  const clean = report.problems.length === 0;
  if (earns === 'approved' && !clean) {
    const lines = report.problems.slice(0, 10).map(({ message }) => `\n  ${message}`);
    const remedy = `Mend or dismiss its ${count(report.problems.length, 'problem')} first`;
    throw badInput(`${input.task} cannot be approved. ${remedy}:${lines.join('')}`);
  }
  if (earns === 'approved')
    report.unchecked.push(...(await requireCalibrated(engine, { task, stamped }, input.task, progress)));
  if (!library || !stamped) return { ...report, status: earns && clean ? earns : 'draft' };

  return inTransaction(library, () => {
    const previous = readTaskStatus(library, stamped);
    const earned = clean ? earns : 'draft';
    const status = !earns || (clean && previous === 'approved') ? previous : (earned ?? previous);
    if (earns === 'approved' && isTaskId(input.task) && input.version === undefined) {
      if (hashTask(library, input.task) !== stamped.stamp)
        throw badInput(`${input.task} was edited while it was checked. Approve it again.`);
      sealTask(library, input.task);
    }
    if (library.db.readonly && earns !== 'approved') return { ...report, status: clean ? previous : 'draft' };
    if (status !== previous) saveStatus(library, stamped, status);
    return { ...report, status };
  });
}
