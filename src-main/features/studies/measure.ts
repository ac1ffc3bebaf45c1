// Runs a study's plan as a job, on its command or its suite.
import type { z } from 'zod';
import { badInput } from '../../lib/errors';
import type { Progress } from '../../lib/progress';
import { mapConcurrently } from '../../lib/worker-pool';
import { type JobProgress, runJob } from '../../platform/jobs';
import { inTransaction } from '../../platform/library/library';
import { probeSandbox } from '../../platform/sandbox/sandbox';
import type { Engine } from '../../rpc/engine';
import type { RouteCall } from '../../rpc/procedure';
import { refuseLeaks } from '../authoring/preflight';
import { buildTaskPolicy, environmentCache } from '../environments/task-policy';
import { openPanel } from '../models/open-model';
import { type RunInput, runPlanned } from '../rollouts/run-job';
import { listRunWarnings, planRun, readTasks, requireRunnable, type RunPlan } from '../rollouts/run-plan';
import { SuiteAccess } from '../rollouts/shared/suite';
import { getSuite } from '../rollouts/suite-store';
import { loadTask } from '../tasks/store';
import { withCurrentSetup } from './edit';
import { executeStudyPlan, type MeasurementSource, validateStudyPlan } from './plan';
import type { CommandSource, Study, StudyPlan, SuiteSource } from './shared/study';
import { createCommandMeasurer } from './sources/command';
import { buildMaskSetup, isBackgroundWithheld } from './sources/suite';
import { getStudy, listMeasurements, requireIdleStudy, saveStudy, setStudyRun } from './store';

type RunCall = RouteCall<z.infer<typeof RunInput>>;
type MeasureCall = RunCall & { input: { allowLeaks?: boolean } };

/** Runs `work` as a job. With `detach`, it returns as soon as the job has begun. */
export async function runStudyJob(
  { context: { engine, report }, signal, input }: RunCall,
  title: string,
  work: (progress: JobProgress) => Promise<void>,
): Promise<void> {
  const announce = (): void =>
    (['jobs', 'studies', 'sessions'] as const).forEach((changed) => engine.publish({ changed }));
  const run = (caller: Partial<Progress>): Promise<void> => {
    const running = runJob(engine.library, title, work, caller);
    announce();
    return running.finally(announce);
  };
  if (input.detach) engine.detach((closing) => run({ signal: closing }), title);
  else await run({ signal, report });
}

async function prepareCommandSource(
  { context: { engine }, input }: RunCall,
  study: Study,
  source: CommandSource,
  { since }: StudyPlan,
): Promise<MeasurementSource['measure']> {
  const { library } = engine;
  const { noSandbox, parallel = 1 } = input;
  const fresh = since !== undefined;
  const unset = source.access.variables.find((name) => process.env[name] === undefined);
  if (unset) throw badInput(`The command is to get the variable ${unset}, which is not set here.`);
  const status = noSandbox ? undefined : await probeSandbox();
  if (status?.available === false) throw badInput(`Nothing was run. ${status.reason} ${status.remedy}`);
  const task = await loadTask(library, source.task, source.version);
  environmentCache(engine).requireAllowedHosts(task);
  const policy = buildTaskPolicy(engine, task, { ...source.access, noSandbox });

  return async (masks, progress) => {
    const reusable = listMeasurements(library, study).filter(
      ({ value, ended = 0 }) => value !== undefined && ended >= (since ?? 0),
    );
    const done = new Set(reusable.map(({ mask, repeat }) => `${mask} ${repeat}`));
    const runs = masks
      .flatMap((mask) => Array.from({ length: study.repeats }, (_, index) => ({ mask, repeat: index + 1 })))
      .filter(({ mask, repeat }) => !done.has(`${mask} ${repeat}`));
    const measure = await createCommandMeasurer(library, { study, source, task, policy, fresh }, progress.signal);
    await mapConcurrently(runs, parallel, async ({ mask, repeat }, index) => {
      progress.report(`${mask}, run ${index + 1} of ${runs.length}`, index / runs.length);
      await measure(mask, repeat);
      engine.publish({ changed: 'studies' });
    });
  };
}

/** The warnings that planning any of the study's rollouts would give. */
export async function findSuiteStudyWarnings(
  engine: Engine,
  { options }: Study,
  source: SuiteSource,
): Promise<string[]> {
  const { tasks, access } = getSuite(engine.library, source.suite);
  const withholds = options.some(({ background }) => background);
  return listRunWarnings(engine, await readTasks(engine, tasks), [...access.allow, ...source.setup.allow], withholds);
}

async function prepareSuiteSource(
  { context: { engine }, input }: MeasureCall,
  study: Study,
  source: SuiteSource,
  warnings: string[],
): Promise<MeasurementSource['measure']> {
  const { options, repeats } = study;
  openPanel(engine, input);
  const { tasks, access } = getSuite(engine.library, source.suite);
  await requireRunnable(engine, [source.setup], access, input.noSandbox);
  // Checked now, since a detached caller gets its response before the first rollout is planned.
  await refuseLeaks(engine, await readTasks(engine, tasks), input);
  warnings.push(...(await findSuiteStudyWarnings(engine, study, source)));

  const common = { ...input, tasks: [], suite: source.suite, rounds: repeats, access: SuiteAccess.parse({}) };
  return async (masks, progress) => {
    const plans: RunPlan[] = [];
    for (const background of ['shown', 'withheld'] as const) {
      const own = masks.filter((mask) => isBackgroundWithheld(options, mask) === (background === 'withheld'));
      const setups = own.map((mask) => buildMaskSetup(source.setup, options, mask));
      if (own.length > 0) plans.push(await planRun(engine, { ...common, setups, background }));
    }
    const last = plans.at(-1);
    if (!last) return;
    // Sorted by round, so that a run which is stopped early has measured all configurations equally often.
    const rollouts = plans.flatMap((plan) => plan.rollouts).sort((a, b) => a.round - b.round);
    const report: Progress['report'] = (detail, fraction) => {
      progress.report(detail, fraction);
      engine.publish({ changed: 'studies' });
    };
    const ran = await runPlanned(
      { context: { engine, report }, signal: progress.signal, input: { ...input, detach: false } },
      { suite: last.suite, rollouts, warnings: plans.flatMap((plan) => plan.warnings) },
      { states: ['queued', 'running', 'grading', 'cancelled', 'error'] },
    );
    warnings.push(...ran.warnings);
  };
}

/** Returns warnings. The plan stays stored until it is finished, so that a stopped run can be resumed. */
export async function measureStudy(asked: MeasureCall, stored: Study, given: StudyPlan): Promise<string[]> {
  const { library } = asked.context.engine;
  const parallel = asked.input.parallel ?? given.parallel;
  const call = { ...asked, input: { ...asked.input, parallel } };
  const plan = { ...given, parallel };
  const study = withCurrentSetup(library, stored);
  const { source } = study;
  const warnings: string[] = [];
  if (source.kind === 'surface') {
    throw badInput(
      `The measurements of ${study.name} come from ${source.file}. Add rows there, and run \`cutpoint effects reload ${study.id}\`.`,
    );
  }
  if (source.kind === 'suite' && plan.since !== undefined)
    throw badInput('Rollouts are kept, and are not run afresh. Ask for more repeats instead.');
  validateStudyPlan(study, plan);
  const measure =
    source.kind === 'command'
      ? await prepareCommandSource(call, study, source, plan)
      : await prepareSuiteSource(call, study, source, warnings);
  requireIdleStudy(library, study);
  await runStudyJob(call, `Measuring ${study.name}`, async (progress) => {
    inTransaction(library, () => {
      requireIdleStudy(library, study);
      saveStudy(library, { ...getStudy(library, study.id), repeats: study.repeats, source });
      setStudyRun(library, study.id, { plan, job: progress.job });
    });
    let unfinished: StudyPlan | undefined = plan;
    try {
      await executeStudyPlan(study, plan, { measurements: () => listMeasurements(library, study), measure }, progress);
      unfinished = undefined;
    } finally {
      setStudyRun(library, study.id, { plan: unfinished });
    }
  });
  return warnings;
}
