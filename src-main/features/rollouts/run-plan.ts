// Works out which rollouts a run is to do, and refuses one that cannot work before anything is spent on it.
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { badInput, CutpointError, errorMessage, notFound } from '../../lib/errors';
import { isWithin, requireFolder } from '../../lib/node/disk';
import { count } from '../../lib/words';
import { inTransaction } from '../../platform/library/library';
import { withGpus } from '../../platform/sandbox/gpus';
import { checkNetworkSupport } from '../../platform/sandbox/network';
import { probeSandbox } from '../../platform/sandbox/sandbox';
import { resolveHiddenPaths } from '../../platform/sandbox/view';
import type { Engine } from '../../rpc/engine';
import { prepareLaunch } from '../agents/launch';
import { findSetup, getSetup, validateSetup } from '../agents/setup-store';
import { isControl, Name, Setup } from '../agents/shared/setup';
import { listDraftWarnings, refuseLeaks } from '../authoring/preflight';
import { buildTaskPolicy, environmentCache } from '../environments/task-policy';
import { openPanel, type PanelInput } from '../models/open-model';
import { requireItems } from '../results/grade-delivery';
import { isTaskId, readTask, TaskInput } from '../tasks/find-task';
import { findSealedVersion, loadTask, sealTask } from '../tasks/store';
import type { Task } from '../tasks/task';
import { buildSandboxPolicy } from '../workspaces/sandbox-policy';
import { listDialogueWarnings, requireDialogues } from './arm-instruction';
import { listClaimedRollouts, markLeaked, planRollouts } from './queue-store';
import { BACKGROUND_CHOICES, listChosenArms, toArm } from './shared/arms';
import { DEFAULT_ROUNDS, type Rollout, type Suite, SuiteAccess, type TaskPin } from './shared/suite';
import { listRollouts } from './store';
import { pinTaskFolder } from './suite-folder';
import * as suites from './suite-store';

export const RunPlanInput = z.object({
  /** By default all of the suite's. */
  tasks: z.array(TaskInput).default([]),
  /** An id or a name. With `tasks`, it is made if need be. Without a suite, the run gets one of its own. */
  suite: Name.optional(),
  /** Names of the library's setups, or setups for this run alone. */
  setups: z.array(z.union([z.string(), Setup])).min(1),
  rounds: z
    .int()
    .min(1, 'Expected at least one round')
    .max(1000, 'Expected at most 1,000 rounds')
    .default(DEFAULT_ROUNDS),
  /** `history` gives the dialogue in place of the Background. `both` is shown and withheld, and `all` the three. */
  background: z.enum(BACKGROUND_CHOICES).default('shown'),
  /** Added to the suite's. */
  access: SuiteAccess.prefault({}),
  /** Run tasks with a leak too. Every report then says so. */
  allowLeaks: z.boolean().optional(),
});

export interface RunPlan {
  suite: Suite;
  rollouts: Rollout[];
  warnings: string[];
  /** The library's id for each of the tasks that were given. */
  tasks?: string[];
}

/** Every task is read before any is added, so that one bad folder adds nothing. */
export async function readTasks(engine: Engine, choices: TaskInput[]): Promise<Task[]> {
  const tasks: Task[] = [];
  for (const { task: name, version } of choices) {
    const task = await readTask(engine, { task: name, version });
    if (tasks.some(({ id }) => id === task.id)) throw badInput(`${name} is given twice.`);
    try {
      requireItems(task);
    } catch (error) {
      throw new CutpointError('bad-rubric', `${name}: ${errorMessage(error)}`);
    }
    tasks.push(task);
  }
  return tasks;
}

export async function pinTasks({ library }: Engine, tasks: Task[], warnings: string[] = []): Promise<TaskPin[]> {
  const pins: TaskPin[] = [];
  for (const task of tasks) {
    pins.push(
      isTaskId(task.id)
        ? { task: task.id, version: task.version ?? sealTask(library, task.id) }
        : await pinTaskFolder(library, task, warnings),
    );
  }
  return pins;
}

export function mergeAccess(access: SuiteAccess | undefined, more: SuiteAccess): SuiteAccess {
  const allow = more.allow.map((folder) => requireFolder(folder, 'The allowed folder'));
  return {
    allow: [...new Set([...(access?.allow ?? []), ...allow])],
    variables: [...new Set([...(access?.variables ?? []), ...more.variables])],
    gpus: more.gpus || access?.gpus === true,
  };
}

export async function requireRunnable(
  engine: Engine,
  setups: Setup[],
  access: SuiteAccess,
  noSandbox = false,
): Promise<void> {
  const policy = buildSandboxPolicy(engine, { ...access, noSandbox }, []);
  const agents = setups.filter((setup) => !isControl(setup));
  for (const setup of agents) {
    const { network } = await prepareLaunch(setup, access.variables);
    for (const folder of setup.allow) requireFolder(folder, `For ${setup.name}, the allowed folder`);
    if (setup.gpus) withGpus(policy);
    const missing = network && !noSandbox && checkNetworkSupport();
    if (missing) throw notFound(missing);
  }
  const status = agents.length > 0 && !noSandbox ? await probeSandbox() : undefined;
  if (status?.available === false) throw badInput(`Nothing was run. ${status.reason} ${status.remedy}`);
}

/** Warns of allowed folders that the sandbox hides all the same. An agent without its data would seem to have failed. */
function listHiddenWarnings(engine: Engine, task: Task, allowed: string[]): string[] {
  const hidden = allowed.length > 0 ? resolveHiddenPaths(buildTaskPolicy(engine, task, {})) : [];
  return allowed.flatMap((folder) => {
    const holder = hidden.find((place) => isWithin(place, folder));
    return holder
      ? `${folder} stays hidden, because ${holder} may hold an answer. Copy it elsewhere, and allow the copy.`
      : [];
  });
}

export async function listRunWarnings(
  engine: Engine,
  tasks: Task[],
  allowed: string[],
  withholds: boolean,
): Promise<string[]> {
  const warnings: string[] = [];
  for (const task of tasks) {
    warnings.push(...(await listDraftWarnings(engine, task)), ...listHiddenWarnings(engine, task, allowed));
    if (withholds && task.text.background.length === 0) warnings.push(`${task.id} has no Background to withhold.`);
  }
  return warnings;
}

/** Whoever mends a task and runs its suite again expects the mend, and gets the pinned version. */
function listOutdatedWarnings({ library }: Engine, suite: Suite, rollouts: Rollout[]): string[] {
  const toRun = new Set(rollouts.flatMap(({ task, result }) => (result === undefined ? task : [])));
  return suite.tasks
    .filter(({ task, version }) => toRun.has(task) && findSealedVersion(library, task) !== version)
    .map(
      ({ task, version }) =>
        `${task} has been edited, and runs without those edits, as the suite's version ${version}. To use them, regrade the suite with --latest.`,
    );
}

/** The suite of an identical run that a crash cut short, so that repeating the command resumes it. */
function findCrashedRun({ library }: Engine, pins: TaskPin[], setups: Setup[], total: number): Suite | undefined {
  return suites
    .listSuites(library)
    .filter(
      ({ rollouts: { queued, running, grading, done, error } }) =>
        queued + running + grading > 0 && queued + running + grading + done + error === total,
    )
    .map(({ id }) => suites.getSuite(library, id))
    .find(
      (suite) =>
        JSON.stringify(suite.setups) === JSON.stringify(setups) &&
        isDeepStrictEqual(
          suite.tasks.map(({ task, version }) => ({ task, version })),
          pins,
        ) &&
        listClaimedRollouts(library, suite.id).size === 0,
    );
}

function datedName(): string {
  const now = new Date();
  return `Run ${new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 16).replace('T', ' ')}`;
}

export async function planRun(
  engine: Engine,
  input: z.infer<typeof RunPlanInput> & PanelInput & { noSandbox?: boolean; parallel?: number },
): Promise<RunPlan> {
  if (input.tasks.length === 0 && input.suite === undefined) throw badInput('A run needs tasks, or a suite.');
  openPanel(engine, input);
  const given = await readTasks(engine, input.tasks);
  const { library } = engine;
  const named =
    input.suite === undefined
      ? undefined
      : (given.length > 0 ? suites.findSuite : suites.getSuite)(library, input.suite);
  const tasks = given.length > 0 ? given : await readTasks(engine, named?.tasks ?? []);
  if (tasks.length === 0) throw badInput(`The suite ${input.suite} has no tasks. Add some first.`);
  const arms = listChosenArms(input.background);
  if (arms.includes('history')) requireDialogues(tasks);

  const setups: Setup[] = [];
  for (const choice of input.setups) {
    const setup = Setup.parse(typeof choice === 'string' ? getSetup(library, choice) : await validateSetup(choice));
    if (setups.some(({ name }) => name === setup.name)) throw badInput(`The setup ${setup.name} is given twice.`);
    setups.push(setup);
  }
  const access = mergeAccess(named?.access, input.access);
  await requireRunnable(engine, setups, access, input.noSandbox);

  const allowed = [...access.allow, ...setups.flatMap((setup) => setup.allow)];
  for (const task of tasks) environmentCache(engine).requireAllowedHosts(task);
  const { leaking, warnings } = await refuseLeaks(engine, tasks, input);
  warnings.push(...(await listRunWarnings(engine, tasks, allowed, arms.includes('withheld'))));
  if (arms.includes('history')) warnings.push(...tasks.flatMap(listDialogueWarnings));

  const pins = await pinTasks(engine, tasks, warnings);
  return inTransaction(library, () => {
    const total = pins.length * setups.length * input.rounds * arms.length;
    const crashed = input.suite === undefined ? findCrashedRun(engine, pins, setups, total) : undefined;
    const sameWay =
      crashed &&
      listRollouts(library, crashed.id).every((run) => arms.includes(toArm(run)) && run.round <= input.rounds);
    if (sameWay) warnings.push(`This run was cut short before, so it goes on in the suite ${crashed.name}.`);
    const { id } =
      named ??
      (sameWay
        ? crashed
        : suites.createSuite(library, input.suite ?? suites.findFreeSuiteName(library, datedName()), []));
    for (const pin of pins) suites.pinTask(library, id, pin);
    suites.setSuiteAccess(library, id, access);
    suites.setSuiteParallel(library, id, input.parallel);
    const ids = pins.map(({ task }) => task);
    const rollouts = planRollouts(library, suites.getSuite(library, id), {
      setups,
      rounds: input.rounds,
      arms,
      tasks: ids,
    });
    const leaked = tasks.flatMap((task, index) => (leaking.includes(task) ? (ids[index] ?? []) : []));
    markLeaked(library, rollouts, leaked);
    if (named && given.length === 0) warnings.push(...listOutdatedWarnings(engine, named, rollouts));
    return { suite: suites.getSuite(library, id), rollouts, warnings, tasks: ids };
  });
}

/** Pins the library's current setup of that name. Returns why its rollouts cannot be run, if they cannot. */
function refreshSetup({ library }: Engine, suite: Suite, pinned: Setup): string | undefined {
  const current = findSetup(library, pinned.name);
  const base = current ? undefined : suites.findStudySetup(library, suite.id);
  if (base && !isDeepStrictEqual(base, Setup.parse(findSetup(library, base.name) ?? base)))
    return `cannot be run from here, because the setup ${base.name} has been edited. Run the study that this suite belongs to.`;
  const changed = current && suites.findChangedField(pinned, current);
  const wouldMix = changed !== undefined && suites.hasRollouts(library, suite.id, 'setup', pinned.name);
  if (current && !wouldMix) suites.pinSetup(library, suite.id, current, { local: true });
  if (!suites.isLocalSetup(library, suite.id, pinned.name))
    return 'came from elsewhere, and can be run only once this library has that same setup.';
  if (!wouldMix) return undefined;
  return `cannot be run, because the setup now has another \`${changed}\` than the suite's results under that name. Undo the edit to go on, or give the edited setup a new name and run that.`;
}

/** For rollouts that were planned earlier or ran elsewhere, and so cannot be refused. Returns the warnings. */
export async function recordLeaks(engine: Engine, suite: string, rollouts: Rollout[]): Promise<string[]> {
  const { library } = engine;
  const tasks: Task[] = [];
  for (const { task, version } of suites.getSuite(library, suite).tasks) {
    if (rollouts.some((rollout) => rollout.task === task)) tasks.push(await loadTask(library, task, version));
  }
  const { leaking, warnings } = await refuseLeaks(engine, tasks, { allowLeaks: true });
  const leaked = leaking.map(({ id }) => id);
  inTransaction(library, () => markLeaked(library, rollouts, leaked));
  return warnings;
}

/** For rollouts that the suite has already. */
export async function planExistingRollouts(
  engine: Engine,
  suite: Suite,
  wanted: Rollout[],
  noSandbox?: boolean,
): Promise<RunPlan> {
  const toRun = wanted.filter(({ result }) => result === undefined);
  const runnable: string[] = [];
  const warnings: string[] = [];
  for (const pinned of suite.setups) {
    const waiting = toRun.filter(({ setup }) => setup === pinned.name).length;
    if (waiting === 0) continue;
    const obstacle = refreshSetup(engine, suite, pinned);
    if (obstacle) warnings.push(`${count(waiting, 'rollout')} of ${pinned.name} ${obstacle}`);
    else runnable.push(pinned.name);
  }
  const rollouts = wanted.filter(({ result, setup }) => result !== undefined || runnable.includes(setup));
  if (rollouts.length === 0 && warnings.length > 0) throw badInput(warnings.join('\n'));

  const current = suites.getSuite(engine.library, suite.id);
  const setups = current.setups.filter(({ name }) => runnable.includes(name));
  if (rollouts.length > 0) await requireRunnable(engine, setups, current.access, noSandbox);
  warnings.push(...listOutdatedWarnings(engine, current, rollouts), ...(await recordLeaks(engine, suite.id, rollouts)));
  return { suite: current, rollouts, warnings };
}
