// Every route, under its public name. The window, the command line and scripts all call this.
import type { RouterClient } from '@orpc/server';
import { auditRoutes } from './audit';
import { authoringRouter } from './authoring';
import { doctor } from './doctor';
import { studyRoutes } from './effects';
import { ledgerRoutes } from './ledger';
import { modelRoutes } from './models';
import { reportRoutes } from './results/reports';
import { evaluateJudge, resultRoutes } from './results/results';
import { reviewRoutes } from './results/review-queue';
import { rolloutRoutes } from './rollouts';
import { environmentRoutes } from './rollouts/environments';
import { harborRoutes } from './rollouts/harbor';
import { setupRoutes } from './rollouts/setups';
import { suiteRoutes } from './rollouts/suites';
import { sampleRoutes } from './sample';
import { sessionRoutes } from './sessions/library-routes';
import { recorderRoutes } from './sessions/recorder';
import { openSessionRoutes } from './sessions/sessions';
import { workspaceRoutes } from './sessions/workspace';
import { jobRoutes, streamEvents, systemRoutes } from './system';
import { cuttingRoutes, draftAtCut } from './tasks/cutting-routes';
import { hiddenTestRoutes } from './tasks/hidden-tests';
import { taskRoutes } from './tasks/tasks';
import { libraryRoutes, trashRoutes } from './upkeep';

export const router = {
  sessions: { ...sessionRoutes, ...openSessionRoutes },
  recorder: recorderRoutes,
  workspace: { ...workspaceRoutes, draft: draftAtCut },
  tasks: { ...taskRoutes, ...cuttingRoutes },
  hiddenTests: hiddenTestRoutes,
  models: { ...modelRoutes, evaluate: evaluateJudge },
  environments: environmentRoutes,
  results: resultRoutes,
  review: reviewRoutes,
  ...authoringRouter,
  setups: setupRoutes,
  suites: suiteRoutes,
  rollouts: rolloutRoutes,
  harbor: harborRoutes,
  reports: reportRoutes,
  ...auditRoutes,
  ...studyRoutes,
  ...ledgerRoutes,
  trash: trashRoutes,
  library: libraryRoutes,
  sample: sampleRoutes,
  jobs: jobRoutes,
  system: { ...systemRoutes, doctor },
  events: streamEvents,
};

export type Router = typeof router;
export type Client = RouterClient<Router>;
