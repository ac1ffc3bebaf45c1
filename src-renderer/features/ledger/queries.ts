import { api, type RouteOutput } from '../../rpc/client';
import { routeQueries } from '../../rpc/queries';

export const ledgerQueries = {
  ...routeQueries('ledger', 'ledger', ['projects', 'project', 'progress', 'queue', 'thread', 'packages', 'package']),
  ...routeQueries('ledger', 'ledger', ['contributions', 'integrations', 'events', 'changes', 'agents', 'why']),
};

export type ProjectOverview = RouteOutput<typeof api.ledger.project>;
export type Objective = ProjectOverview['objectives'][number];
export type ObjectiveProgress = RouteOutput<typeof api.ledger.progress>;
export type IdeaThread = RouteOutput<typeof api.ledger.thread>;
export type LedgerAgent = RouteOutput<typeof api.ledger.agents>[number];
export type AttachedSession = RouteOutput<typeof api.ledger.package>['session'];
