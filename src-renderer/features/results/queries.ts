import { api, type RouteOutput } from '../../rpc/client';
import { defineQuery, routeQueries, withInput } from '../../rpc/queries';

export const resultQueries = {
  ...routeQueries('results', 'results', ['list', 'get', 'estimate']),
  file: defineQuery('results', 'file', withInput(api.results.file)),
};
export const reviewQueries = routeQueries('results', 'review', ['queue', 'agreement']);

export type ResultDetail = RouteOutput<typeof api.results.get>;
export type ResultSummary = RouteOutput<typeof api.results.list>[number];
