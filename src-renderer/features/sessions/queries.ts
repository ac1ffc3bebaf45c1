import { api, type RouteInput, type RouteOutput } from '../../rpc/client';
import { defineQuery, routeQueries, withInput } from '../../rpc/queries';

const search = withInput(async (input: RouteInput<typeof api.sessions.search>, options) => ({
  hits: await api.sessions.search(input, options),
}));

export const sessionQueries = {
  ...routeQueries('sessions', 'sessions', ['list', 'found', 'get', 'requests', 'transcript', 'toolUse', 'images']),
  search: defineQuery('sessions', 'search', search),
};

export type SessionDetail = RouteOutput<typeof api.sessions.get>;
export type RequestRow = RouteOutput<typeof api.sessions.requests>['requests'][number];
export type TranscriptRow = RouteOutput<typeof api.sessions.transcript>[number];
