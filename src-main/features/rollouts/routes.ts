// Changes to suites, setups and rollouts are all published as `results`.
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { badInput, notFound } from '../../lib/errors';
import type { Library } from '../../platform/library/library';
import { IdInput, mutation, procedure, type RouteCall } from '../../rpc/procedure';
import { getResult } from '../results/store';
import { cancelRollouts, readRolloutOutput, recoverRollouts } from './queue-store';
import { RunInput, runPlanned, type RunReport } from './run-job';
import { planExistingRollouts, planRun, RunPlanInput } from './run-plan';
import type { Rollout, RolloutState, Suite } from './shared/suite';
import { getRollout, listRollouts } from './store';
import { getSuite, listSuites, setSuiteParallel } from './suite-store';
import { upgradeSuite } from './upgrade-suite';

const WATCH_EVERY_MS = 250;
const UNFINISHED: RolloutState[] = ['queued', 'running', 'grading', 'cancelled'];
/** A suite's id or name, or one rollout's id. By default the newest suite that has such rollouts. */
const TargetInput = RunInput.extend({ target: z.string().min(1).optional() });

const isRolloutId = (name: string): boolean => /^o-[\da-f]{10}$/.test(name);

/** Recovers first, since the row of a rollout whose process died still says that it is running. */
function currentRollout(library: Library, id: string): Rollout {
  recoverRollouts(library);
  return getRollout(library, id);
}

function findTargetSuite(library: Library, target: string | undefined, states: RolloutState[]): Suite {
  recoverRollouts(library);
  if (target !== undefined) return getSuite(library, isRolloutId(target) ? getRollout(library, target).suite : target);
  const all = listSuites(library);
  const found = all.find(({ rollouts }) => states.some((state) => rollouts[state] > 0)) ?? all[0];
  if (found) return getSuite(library, found.id);
  throw notFound('The library has no suite. `cutpoint run` makes one.');
}

function listTargetRollouts(
  library: Library,
  suite: Suite,
  target: string | undefined,
  states: RolloutState[],
): Rollout[] {
  const isOne = target !== undefined && isRolloutId(target);
  return listRollouts(library, suite.id).filter(({ id, state }) => states.includes(state) && (!isOne || id === target));
}

async function runAgain(call: RouteCall<z.infer<typeof TargetInput>>, states: RolloutState[]): Promise<RunReport> {
  const { engine } = call.context;
  const { target, noSandbox, parallel } = call.input;
  const suite = findTargetSuite(engine.library, target, states);
  const wanted = listTargetRollouts(engine.library, suite, target, states);
  const plan = await planExistingRollouts(engine, suite, wanted, noSandbox);
  if (parallel !== undefined) setSuiteParallel(engine.library, suite.id, parallel);
  return runPlanned(call, plan, { states });
}

export const rolloutRoutes = {
  /** Tasks × setups × rounds. A rollout that the suite has finished already is not repeated. */
  run: mutation('results', 'tasks')
    .input(RunPlanInput.extend(RunInput.shape))
    .handler(async (call) =>
      runPlanned(call, await planRun(call.context.engine, call.input), { states: [...UNFINISHED, 'error'] }),
    ),

  /** Continues after a crash or a cancel. A delivery that was already stored is only graded. */
  resume: mutation('results')
    .input(TargetInput.default({}))
    .handler((call) => runAgain(call, UNFINISHED)),

  /** Runs the errors again. */
  retry: mutation('results')
    .input(TargetInput.default({}))
    .handler((call) => runAgain(call, ['error'])),

  /** Grades stored deliveries again: their ungraded items, or `all`. `latest` first moves to the tasks' newest versions. */
  regrade: mutation('results', 'tasks')
    .input(TargetInput.extend({ all: z.boolean().optional(), latest: z.boolean().optional() }).default({}))
    .handler(async (call) => {
      const { engine } = call.context;
      const { target, all, latest, noSandbox } = call.input;
      const { library } = engine;
      if (latest && target !== undefined && isRolloutId(target)) {
        throw badInput('A suite has one version of each task, so only a whole suite can move to the latest.');
      }
      const suite = findTargetSuite(library, target, ['done']);
      const references = suite.setups.filter(({ agent }) => agent === 'reference').map(({ name }) => name);
      if (latest) await upgradeSuite(library, suite);
      const states: RolloutState[] = ['done', 'grading', 'queued'];
      const wanted = listTargetRollouts(library, suite, target, states).filter(
        ({ result, setup }) => result !== undefined || (latest && references.includes(setup)),
      );
      return runPlanned(call, await planExistingRollouts(engine, suite, wanted, noSandbox), { states, allItems: all });
    }),

  /** Stops one rollout or a suite's, in whichever process they run. `resume` takes them up again. */
  cancel: mutation('results')
    .input(z.object({ target: z.string().min(1) }))
    .handler(({ context: { engine }, input: { target } }) => {
      const { id } = findTargetSuite(engine.library, target, []);
      const [column, value] = isRolloutId(target) ? (['id', target] as const) : (['suite', id] as const);
      return { cancelled: cancelRollouts(engine.library, column, value) };
    }),

  /** Its verdicts and diff are at `results.get({ id: result })`, and its transcript is the session's. */
  get: procedure.input(IdInput).handler(({ context: { engine }, input: { id } }) => {
    const rollout = currentRollout(engine.library, id);
    const result = rollout.result === undefined ? undefined : getResult(engine.library, rollout.result);
    const { message, warnings = [], sandboxed } = result ?? {};
    const score = rollout.state === 'done' ? result?.score : undefined;
    return { ...rollout, message, warnings, sandboxed, score, output: readRolloutOutput(engine.library, id) };
  }),

  /** The state and the whole output so far, whenever either changes, until the rollout has ended. */
  watch: procedure.input(IdInput).handler(async function* ({ context: { engine }, input: { id }, signal }) {
    for (let last; ; await sleep(WATCH_EVERY_MS, undefined, { signal })) {
      const now = { state: currentRollout(engine.library, id).state, output: readRolloutOutput(engine.library, id) };
      if (now.state !== last?.state || now.output !== last.output) yield (last = now);
      if (!['queued', 'running', 'grading'].includes(now.state)) return;
    }
  }),
};
