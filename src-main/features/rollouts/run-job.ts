// Runs planned rollouts as a job, with the library's judges and sandbox policy.
import os from 'node:os';
import { z } from 'zod';
import type { Progress } from '../../lib/progress';
import { count } from '../../lib/words';
import { runJob } from '../../platform/jobs';
import type { RouteCall } from '../../rpc/procedure';
import { buildTaskPolicy } from '../environments/task-policy';
import { openPanel, PanelInput } from '../models/open-model';
import { runGrading } from '../results/grade-delivery';
import { getResult } from '../results/store';
import { listClaimedRollouts, RolloutClaims } from './queue-store';
import type { RunPlan } from './run-plan';
import { RolloutRunner, type RunnerDeps } from './runner';
import type { GradedRollout, RolloutState, Suite } from './shared/suite';
import { listRollouts } from './store';
import { findSuiteParallel } from './suite-store';

export const RunInput = PanelInput.extend({
  /** How many rollouts at once. By default as in the suite's last run, or one for each processor and at most four. */
  parallel: z.int().min(1).max(64).optional(),
  noSandbox: z.boolean().optional(),
  /** Reply as soon as the rollouts are queued. The run then outlives its caller, which a page needs. */
  detach: z.boolean().optional(),
});

export interface RunReport {
  suite: Pick<Suite, 'id' | 'name' | 'tasks'>;
  /** The library's id for each of the tasks that were given. */
  tasks?: string[];
  /** Those that the run is about, as they stand now. */
  rollouts: (GradedRollout & { warnings: string[] })[];
  warnings: string[];
}

/** Runs those of the planned rollouts that are in one of the `states`. */
export async function runPlanned(
  { context: { engine, report }, signal, input }: RouteCall<z.infer<typeof RunInput>>,
  { suite, rollouts, warnings, tasks }: RunPlan,
  { states, allItems }: { states: RolloutState[]; allItems?: boolean },
): Promise<RunReport> {
  const { library } = engine;
  const { noSandbox, parallel = findSuiteParallel(library, suite.id) ?? Math.min(4, os.availableParallelism()) } =
    input;
  const panel = openPanel(engine, input);
  const deps: RunnerDeps = {
    policyFor: (task) => buildTaskPolicy(engine, task, { ...suite.access, noSandbox }),
    grade: (plan, sandbox, progress) => runGrading({ ...plan, panel }, sandbox, progress),
    changed: () => engine.publish({ changed: 'results' }),
  };
  const ids = new Set(rollouts.map(({ id }) => id));
  const elsewhere = [...listClaimedRollouts(library, suite.id)].filter((id) => ids.has(id)).length;
  if (elsewhere > 0)
    warnings.push(`Another run is at work on ${count(elsewhere, 'rollout')}, which this one leaves to it.`);

  const title = `Running ${suite.name}`;
  const run = async (caller: Partial<Progress>): Promise<void> => {
    try {
      await runJob(
        library,
        title,
        (progress) => {
          const claims = new RolloutClaims(library, progress.job);
          const taken = claims.claim([...ids], states);
          for (const changed of ['jobs', 'results'] as const) engine.publish({ changed });
          return new RolloutRunner(library, deps, { suite, claims, parallel, allItems }, progress).run(taken);
        },
        caller,
      );
    } finally {
      for (const changed of ['jobs', 'sessions'] as const) engine.publish({ changed });
    }
  };
  if (input.detach) engine.detach((closing) => run({ signal: closing }), title);
  else await run({ signal, report });

  const now = listRollouts(library, suite.id)
    .filter(({ id }) => ids.has(id))
    .map((rollout) => ({ ...rollout, warnings: rollout.result ? getResult(library, rollout.result).warnings : [] }));
  return { suite: { id: suite.id, name: suite.name, tasks: suite.tasks }, tasks, rollouts: now, warnings };
}
