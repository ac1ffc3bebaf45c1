// Everything that Cutpoint can do. The window, the browser and the command line all call this.
import type { RouterClient } from '@orpc/server';
import { auditRoutes } from './audit';
import { authoringRoutes } from './authoring';
import { effectsRoutes } from './effects';
import type { EngineEvent } from './engine';
import { ledgerRoutes } from './ledger';
import { modelsRoutes } from './models';
import { procedure } from './procedure';
import { recorder } from './sessions/recorder';
import { reportsRoutes } from './results/reports';
import { results } from './results/results';
import { rolloutsRoutes } from './rollouts';
import { sample } from './sample';
import { sessions } from './sessions/sessions';
import { jobs, system } from './system';
import { hiddenTests } from './tasks/hidden-tests';
import { tasks } from './tasks/tasks';
import { upkeepRoutes } from './upkeep';
import { workspace } from './sessions/workspace';

export const router = {
  sessions,
  workspace,
  tasks,
  hiddenTests,
  results,
  ...modelsRoutes,
  ...authoringRoutes,
  ...rolloutsRoutes,
  ...reportsRoutes,
  ...auditRoutes,
  ...effectsRoutes,
  ...ledgerRoutes,
  ...upkeepRoutes,
  recorder,
  sample,
  jobs,
  system,

  /** Says what to fetch again, for as long as the caller listens. */
  events: procedure.handler(async function* ({ context, signal }): AsyncGenerator<EngineEvent> {
    yield* context.engine.events.subscribe('event', { signal });
  }),
};

export type Router = typeof router;
export type Client = RouterClient<Router>;
