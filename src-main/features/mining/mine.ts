// A mining run. Each unit's outcome is stored as soon as it is known, so a run that was stopped goes on where it was.
import os from 'node:os';
import { badInput, isSkippable } from '../../lib/errors';
import { baseName } from '../../lib/paths';
import type { Progress } from '../../lib/progress';
import { count, oneLine } from '../../lib/words';
import { mapConcurrently } from '../../lib/worker-pool';
import { sha256Hex } from '../../platform/folders/folder';
import { listRunningJobs } from '../../platform/jobs';
import { inTransaction, type Library } from '../../platform/library/library';
import { probeSandbox } from '../../platform/sandbox/sandbox';
import type { Engine } from '../../rpc/engine';
import { saveCalibration } from '../authoring/calibration/store';
import { mergeAccess } from '../rollouts/run-plan';
import { SuiteAccess } from '../rollouts/shared/suite';
import { createSuite, findSuite, getSuite, pinTask, setSuiteAccess } from '../rollouts/suite-store';
import { saveStatus } from '../tasks/status';
import { createTask, hashTask, listTasks, replaceDraft, sealTask } from '../tasks/store';
import { openSession } from '../workspaces/open-session';
import { type MinedTask, mineUnit } from './mine-unit';
import { buildReport } from './report';
import { isUntried, type MiningInput, type SelectedUnit, type Selection, selectUnits } from './select-units';
import { MINING_JOB, type MiningReport } from './shared/mining';
import { UnitRejected } from './shared/rejections';
import { addMinedSessions, listMinedSessions, saveUnitRow } from './store';

/** Test runners use several cores themselves, and a busy machine makes tests flaky. */
const MAX_PARALLEL_UNITS = 4;

function nameSuite({ units }: Selection): string {
  const [only, ...others] = new Set(units.map(({ project }) => baseName(project)));
  return only && others.length === 0 ? `Mined from ${oneLine(only)}` : 'Mined tasks';
}

/** Returns the suite's id. A run that has nothing to put in a suite makes none. */
function openSuite(library: Library, selection: Selection, input: MiningInput): string | undefined {
  const name = input.suite ?? nameSuite(selection);
  const mayGiveTask = selection.units.some((unit) => isUntried(unit) || unit.known?.task);
  return inTransaction(library, () => {
    const suite = findSuite(library, name) ?? (mayGiveTask ? createSuite(library, name, []) : undefined);
    if (!suite) return undefined;
    // A task that an earlier run put in this suite, and that is not in it now, was taken out on purpose.
    const seen = new Set(listMinedSessions(library, suite.id));
    const newcomers = selection.units.filter(({ session }) => !seen.has(session));
    for (const { id } of buildReport(library, newcomers, suite.id).tasks)
      if (!suite.tasks.some(({ task }) => task === id))
        pinTask(library, suite.id, { task: id, version: sealTask(library, id) });
    addMinedSessions(
      library,
      suite.id,
      selection.sessions.map(({ id }) => id),
    );
    setSuiteAccess(library, suite.id, mergeAccess(suite.access, SuiteAccess.parse(input)));
    return suite.id;
  });
}

async function storeTask(
  library: Library,
  { task, calibration }: MinedTask,
  suite: string,
  record: () => void,
): Promise<void> {
  const { id, ...content } = task;
  // A run that was killed may have stored the task, and nothing else of it.
  if (listTasks(library).some((known) => known.id === id)) await replaceDraft(library, id, content);
  else await createTask(library, content, id);
  inTransaction(library, () => {
    const stamped = { task: id, stamp: hashTask(library, id) };
    saveCalibration(library, stamped, { ...calibration, time: Date.now(), sandboxed: true });
    if (task.provenance.mined?.openProblems === 0) saveStatus(library, stamped, 'checked');
    pinTask(library, getSuite(library, suite).id, { task: id, version: sealTask(library, id) });
    record();
  });
}

/** Returns whether the unit gave a task. */
async function tryUnit(
  engine: Engine,
  unit: SelectedUnit,
  run: MiningInput & { suite: string },
  progress: Progress,
): Promise<boolean> {
  const { library } = engine;
  const { session, request, stamp, title, defaults } = unit;
  const row = { session, request, stamp, title };
  // The same unit has the same id in every run, so that a resumed run cannot make it twice.
  const id = `t-${sha256Hex([`mined ${session} ${request}`]).slice(0, 10)}`;
  try {
    const open = await openSession(engine, { session });
    const mined = await mineUnit(engine, { id, open, unit, defaults, access: run }, progress);
    await storeTask(library, mined, run.suite, () =>
      saveUnitRow(library, { ...row, task: id, rejection: null, detail: '' }),
    );
    return true;
  } catch (error) {
    progress.signal.throwIfAborted();
    if (!(error instanceof UnitRejected || isSkippable(error))) throw error;
    const rejection = error instanceof UnitRejected ? error.kind : 'workspace';
    saveUnitRow(library, { ...row, task: null, rejection, detail: error.message });
    return false;
  } finally {
    for (const changed of ['tasks', 'results'] as const) engine.publish({ changed });
  }
}

/** Without a limit every unit is tried anyway, and those of one session share its replay. */
function orderUnits(units: SelectedUnit[], limit: number | undefined): SelectedUnit[] {
  if (limit !== undefined) return units;
  const sessions = [...new Set(units.map(({ session }) => session))];
  return units.toSorted((a, b) => sessions.indexOf(a.session) - sessions.indexOf(b.session) || a.request - b.request);
}

/** `onStart` is told where the run stands before its first unit, by when it has its suite. */
export async function mine(
  engine: Engine,
  input: MiningInput,
  progress: Progress,
  onStart?: (report: MiningReport) => void,
): Promise<MiningReport> {
  const { library } = engine;
  const [first, second] = listRunningJobs(library).filter(({ title }) => title === MINING_JOB);
  if (first && second)
    throw badInput(`This library is being mined already, as job ${first.id}. Wait for it, or cancel it.`);
  const selection = await selectUnits(engine, input, progress);
  const queue = orderUnits(selection.units.filter(isUntried), input.count);
  const sandbox = await probeSandbox();
  if (!sandbox.available && queue.length > 0)
    throw badInput(
      `Mining runs the projects’ code, and only ever in the sandbox. ${sandbox.reason} See \`cutpoint doctor\`.`,
    );
  const suite = openSuite(library, selection, input);
  onStart?.({ ...buildReport(library, selection.units, suite), warnings: selection.warnings });

  let found = buildReport(library, selection.units, suite).tasks.length;
  let done = 0;
  const running = new Set<Promise<unknown>>();
  const limit = input.count ?? Infinity;
  await mapConcurrently(queue, Math.min(os.availableParallelism(), MAX_PARALLEL_UNITS), async (unit) => {
    // A unit starts only if it may still be needed, so the suite is always the best that validate.
    while (running.size > 0 && found + running.size >= limit) await Promise.race(running);
    if (found >= limit || suite === undefined) return;
    const report = (step: string): void =>
      progress.report(
        `${count(found, 'task')} so far. “${oneLine(unit.title, 40)}”: ${step}`,
        Math.max(done / queue.length, found / limit),
      );
    report('replaying');
    const trying = tryUnit(engine, unit, { ...input, suite }, { ...progress, report })
      .then((gave) => (found += Number(gave)))
      .finally(() => running.delete(trying));
    running.add(trying);
    await trying;
    done++;
  });
  const report = buildReport(library, selection.units, suite);
  return { ...report, suite: report.tasks.length > 0 ? report.suite : null, warnings: selection.warnings };
}
