import { z } from 'zod';
import { IdInput, job, mutation, procedure } from '../../rpc/procedure';
import { mine } from './mine';
import { planMining } from './plan';
import { decideMinedTask, DecisionInput, readMiningReport, readReviewCard } from './review';
import { MiningInput } from './select-units';
import { MINING_JOB } from './shared/mining';
import { startMining } from './start';
import { listRejectedTasks } from './store';

export const miningRoutes = {
  /** Imports the paths, and says what a run would run and reach. */
  plan: mutation('sessions').input(MiningInput).handler(job('Planning a suite', planMining)),

  /** Calling it is the agreement to run the projects' code in the sandbox. With `detach` it answers once it has begun. */
  run: mutation('sessions', 'tasks', 'results')
    .input(MiningInput.extend({ detach: z.boolean().optional() }))
    .handler((call) =>
      call.input.detach ? startMining(call.context.engine, call.input) : job(MINING_JOB, mine)(call),
    ),

  /** Also while it runs. Null if that suite, or any, was not mined. */
  report: procedure
    .input(z.object({ suite: z.string().min(1).optional() }).default({}))
    .handler(async ({ context: { engine }, input }) => (await readMiningReport(engine, input.suite)) ?? null),

  card: procedure.input(IdInput).handler(({ context: { engine }, input }) => readReviewCard(engine.library, input.id)),

  /** The ids of the tasks that were rejected in review. */
  rejected: procedure.handler(({ context: { engine } }) => listRejectedTasks(engine.library)),

  decide: mutation('tasks', 'task-files', 'results')
    .input(DecisionInput)
    .handler(job('Reviewing a task', decideMinedTask)),
};
