import { api, type RouteOutput } from '../../rpc/client';
import { routeQueries } from '../../rpc/queries';

export const suiteQueries = routeQueries('results', 'suites', ['list', 'get']);
export const rolloutQueries = routeQueries('results', 'rollouts', ['get']);

export type SuiteDetail = RouteOutput<typeof api.suites.get>;
export type RolloutDetail = RouteOutput<typeof api.rollouts.get>;
