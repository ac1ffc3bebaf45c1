// Every route, under its public name. The window, the command line and scripts all call this.
import type { RouterClient } from '@orpc/server';
import { setupRoutes } from '../features/agents/routes';
import { auditRoutes } from '../features/audits/routes';
import { authoringRouter } from '../features/authoring/routes';
import { cuttingRoutes, draftAtCut } from '../features/cutting/routes';
import { doctor } from '../features/doctor/routes';
import { environmentRoutes } from '../features/environments/routes';
import { ledgerRoutes } from '../features/ledger/routes';
import { libraryRoutes, trashRoutes } from '../features/maintenance/routes';
import { miningRoutes } from '../features/mining/routes';
import { modelRoutes } from '../features/models/routes';
import { recorderRoutes } from '../features/recorder/routes';
import { reportRoutes } from '../features/reports/routes';
import { reviewRoutes } from '../features/results/review-routes';
import { evaluateJudge, resultRoutes } from '../features/results/routes';
import { harborRoutes } from '../features/rollouts/harbor/routes';
import { rolloutRoutes } from '../features/rollouts/routes';
import { suiteRoutes } from '../features/rollouts/suite-routes';
import { sampleRoutes } from '../features/sample/routes';
import { sessionRoutes } from '../features/sessions/routes';
import { episodeRoutes, studyRoutes } from '../features/studies/routes';
import { hiddenTestRoutes } from '../features/tasks/hidden-test-routes';
import { taskRoutes } from '../features/tasks/routes';
import { workspaceRoutes } from '../features/workspaces/routes';
import { openSessionRoutes } from '../features/workspaces/session-routes';
import { jobRoutes, streamEvents, systemRoutes } from '../rpc/routes';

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
  mining: miningRoutes,
  harbor: harborRoutes,
  reports: reportRoutes,
  audits: auditRoutes,
  studies: studyRoutes,
  episodes: episodeRoutes,
  ledger: ledgerRoutes,
  trash: trashRoutes,
  library: libraryRoutes,
  sample: sampleRoutes,
  jobs: jobRoutes,
  system: { ...systemRoutes, doctor },
  events: streamEvents,
};

export type Router = typeof router;
export type Client = RouterClient<Router>;
