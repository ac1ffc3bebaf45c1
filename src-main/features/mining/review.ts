// The review of mined tasks: a card for each, and a person's decision on it.
import { z } from 'zod';
import { notFound } from '../../lib/errors';
import { NO_PROGRESS, type Progress } from '../../lib/progress';
import { inTransaction, type Library } from '../../platform/library/library';
import type { Engine } from '../../rpc/engine';
import { findCalibration, saveCalibration } from '../authoring/calibration/store';
import { findProblems, runCheck } from '../authoring/run-check';
import { parseRubric } from '../grading/shared/rubric-text';
import { removeSuiteTask } from '../rollouts/remove-suite-task';
import { getSuite, pinTask } from '../rollouts/suite-store';
import { listSessions } from '../sessions/store/store';
import { renderInstruction } from '../tasks/shared/instruction';
import { readLibraryTaskStatus, saveStatus, stampTask } from '../tasks/status';
import { changeTask, hashTask, loadTask, sealTask } from '../tasks/store';
import { taskPart } from '../tasks/task';
import { REVIEWABLE } from './checks/validate';
import { buildReport } from './report';
import { rankUnits } from './select-units';
import type { MiningReport, ReviewCard } from './shared/mining';
import { findUnitRow, listMinedSessions, listMinedSuites, saveUnitRow, type UnitRow } from './store';

export const DecisionInput = z.object({
  id: z.string().min(1),
  /** `undecided` takes an approval or a rejection back. */
  decision: z.enum(['approve', 'reject', 'undecided']),
});

function requireUnitRow(library: Library, id: string): UnitRow {
  const row = findUnitRow(library, id);
  if (row) return row;
  throw notFound(`${id} is not a mined task of this library, or its session was removed.`);
}

/** By default, of the suite that was mined last. Undefined if it was not mined, or its sessions were removed. */
export async function readMiningReport(
  engine: Engine,
  name?: string,
): Promise<(MiningReport & { sessions: string[] }) | undefined> {
  const { library } = engine;
  const suite = name === undefined ? listMinedSuites(library)[0] : getSuite(library, name).id;
  if (suite === undefined) return undefined;
  const ids = new Set(listMinedSessions(library, suite));
  if (ids.size === 0) return undefined;
  const sessions = listSessions(library).filter(({ id }) => ids.has(id));
  const { units, warnings } = await rankUnits(engine, sessions, {}, NO_PROGRESS);
  return { ...buildReport(library, units, suite), warnings, sessions: [...ids] };
}

export async function readReviewCard(library: Library, id: string): Promise<ReviewCard> {
  const { session, request } = requireUnitRow(library, id);
  const task = await loadTask(library, id);
  const { mined } = task.provenance;
  if (!mined) throw notFound(`${id} was replaced by a task that was not mined.`);
  return {
    id,
    session,
    request,
    title: task.text.title,
    status: readLibraryTaskStatus(library, id),
    instruction: renderInstruction(task.text),
    items: parseRubric(task.text.rubric).value?.items ?? [],
    tests: [...taskPart(task, 'checks').entries.keys()],
    mined,
    edited: findCalibration(library, stampTask(library, task))?.stale ?? true,
  };
}

/** The card showed these problems as concerns, so to approve it is to accept them. Its verdicts do not depend on that. */
async function acceptConcerns(engine: Engine, id: string, progress: Progress): Promise<void> {
  const { library } = engine;
  const task = await loadTask(library, id);
  if (!task.provenance.mined?.openProblems) return;
  const { problems } = await findProblems(engine, task, progress);
  const shown = problems.filter(
    ({ kind, message }) => REVIEWABLE.includes(kind) && task.provenance.mined?.concerns.includes(message),
  );
  if (shown.length === 0) return;
  const { stale, ...calibration } = findCalibration(library, stampTask(library, task)) ?? { stale: true };
  await changeTask(library, id, ({ provenance }) => {
    const accepted = shown.map(({ key }) => ({ key, reason: 'Accepted in the review of mined tasks.' }));
    provenance.dismissed = [...(provenance.dismissed ?? []), ...accepted];
  });
  if (!stale && 'runs' in calibration)
    saveCalibration(library, { task: id, stamp: hashTask(library, id) }, calibration);
}

/** An approved task is pinned at the version that was approved. A rejected one leaves its suites, and stays a task. */
export async function decideMinedTask(
  engine: Engine,
  { id, decision }: z.infer<typeof DecisionInput>,
  progress: Progress,
): Promise<{ warnings: string[] }> {
  const { library } = engine;
  const row = requireUnitRow(library, id);
  const warnings: string[] = [];
  if (decision === 'approve') {
    await acceptConcerns(engine, id, progress);
    warnings.push(...(await runCheck(engine, { task: id }, progress, 'approved')).unchecked);
  }
  inTransaction(library, () => {
    if (decision !== 'approve' && readLibraryTaskStatus(library, id) === 'approved')
      saveStatus(library, { task: id, stamp: hashTask(library, id) }, 'checked');
    saveUnitRow(library, { ...row, rejection: decision === 'reject' ? 'reviewed' : null });
    for (const suite of listMinedSuites(library, row.session).map((name) => getSuite(library, name))) {
      const isPinned = suite.tasks.some(({ task }) => task === id);
      if (decision !== 'reject') pinTask(library, suite.id, { task: id, version: sealTask(library, id) });
      else if (isPinned) removeSuiteTask(library, suite, id);
    }
  });
  return { warnings };
}
