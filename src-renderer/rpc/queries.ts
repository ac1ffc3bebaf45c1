// The query cache. Each query's key starts with a topic, and the engine's event for that topic invalidates it.
import { type DataTag, QueryClient, type QueryKey } from '@tanstack/react-query';
import { api, type CallOptions, type RouteOutput } from './client';

export const queryClient = new QueryClient({
  defaultOptions: {
    // The engine is on this machine, so whether the browser is online means nothing.
    queries: { staleTime: Infinity, gcTime: 30_000, retry: false, networkMode: 'always' },
    mutations: { networkMode: 'always' },
  },
});

type EngineEvent = RouteOutput<typeof api.events> extends AsyncIterable<infer Event> ? Event : never;
/** The engine never announces `system`: only the page invalidates it. */
type Topic = Exclude<Extract<EngineEvent, { changed: string }>['changed'], 'library'> | 'system';
export type Fetcher<Input, Output> = (input: Input, options: CallOptions) => Promise<Output>;

export interface QuerySpec<Output> {
  queryKey: DataTag<QueryKey, Output>;
  queryFn: (context: CallOptions) => Promise<Output>;
}

type RouteQuery<Route> = Route extends (...call: infer Call extends unknown[]) => Promise<infer Output>
  ? (...input: undefined extends Call[0] ? [input?: Call[0]] : [input: Call[0]]) => QuerySpec<Output>
  : never;

/** Returns a function from an input to the options for `useQuery`. */
export function defineQuery<Input, Output>(topic: Topic, name: string, fetch: Fetcher<Input, Output>) {
  return (input: Input): QuerySpec<Output> => ({
    queryKey: [topic, name, input] as QueryKey as DataTag<QueryKey, Output>,
    queryFn: ({ signal }) => fetch(input, { signal }),
  });
}

/** Defines a query for each named route of a group, keyed by the route's path. */
export function routeQueries<Group extends keyof typeof api, Name extends keyof (typeof api)[Group] & string>(
  topic: Topic,
  group: Group,
  names: Name[],
): { [Key in Name]: RouteQuery<(typeof api)[Group][Key]> } {
  const define = (name: Name): unknown =>
    defineQuery(topic, `${group}.${name}`, api[group][name] as Fetcher<unknown, unknown>);
  return Object.fromEntries(names.map((name) => [name, define(name)])) as never;
}

/** Adds the input to the output as `asked`, to identify data that stays on screen while the next loads. */
export function withInput<Input, Output>(fetch: Fetcher<Input, Output>): Fetcher<Input, Output & { asked: Input }> {
  return async (input, options) => ({ ...(await fetch(input, options)), asked: input });
}

export const systemQueries = routeQueries('system', 'system', ['info', 'browse', 'doctor']);
export const jobQueries = routeQueries('jobs', 'jobs', ['list']);

/** Retries all failed queries, since one cause tends to fail several. */
export const retryFailed = (): Promise<void> =>
  queryClient.refetchQueries({ type: 'active', predicate: ({ state }) => state.status === 'error' });

const pendingRefetches = new Set<string>();
let isPaused = false;

/** Ignores events during `work`, and fetches everything again after it. */
export async function withoutRefreshing(work: () => Promise<void>): Promise<void> {
  isPaused = true;
  try {
    await work();
  } finally {
    isPaused = false;
    refresh();
  }
}

/**
 * Fetches again what is on screen, and marks the rest as stale. A fetch that is under way may have read the old state,
 * so it is repeated, but only once it ends: cancelling it could starve a slow one under a steady stream of events.
 */
export function refresh(topic?: Topic): void {
  for (const query of queryClient.getQueryCache().findAll({ queryKey: topic ? [topic] : [] })) {
    const invalidate = (): void => {
      pendingRefetches.delete(query.queryHash);
      if (!isPaused) void queryClient.invalidateQueries({ predicate: (other) => other === query });
    };
    if (query.state.fetchStatus !== 'fetching' || !query.promise) invalidate();
    else if (!pendingRefetches.has(query.queryHash)) {
      pendingRefetches.add(query.queryHash);
      const later = (): void => void setTimeout(invalidate);
      query.promise.then(later, later);
    }
  }
}
