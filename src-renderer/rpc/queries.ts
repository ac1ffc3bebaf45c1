// Everything that the page reads, each under the topic whose event makes it stale.
import { runsCommand } from '../../src-main/model/rubric';
import { type DataTag, QueryClient, type QueryKey } from '@tanstack/react-query';
import { type Answer, api, type Order } from './client';
import { newLane } from '../lib/serial-queue';

export const queryClient = new QueryClient({
  defaultOptions: {
    // The engine is on this machine, so whether the browser is online means nothing.
    queries: { staleTime: Infinity, gcTime: 30_000, retry: false, networkMode: 'always' },
    mutations: { networkMode: 'always' },
  },
});

export type Topic =
  'sessions' | 'tasks' | 'task-files' | 'results' | 'audits' | 'studies' | 'ledger' | 'jobs' | 'system';
type Call<Input, Output> = (input: Input, options: { signal: AbortSignal }) => Promise<Output>;

interface Reading<Output> {
  queryKey: DataTag<QueryKey, Output>;
  queryFn: (context: { signal: AbortSignal }) => Promise<Output>;
}

export function reading<Input, Output>(topic: Topic, name: string, call: Call<Input, Output>) {
  return (input: Input): Reading<Output> => ({
    queryKey: [topic, name, input] as QueryKey as DataTag<QueryKey, Output>,
    queryFn: ({ signal }) => call(input, { signal }),
  });
}

/** An answer that is held on screen while the next loads has to say which question it answers. */
export function withQuestion<Input, Output>(call: Call<Input, Output>): Call<Input, Output & { asked: Input }> {
  return async (input, options) => ({ ...(await call(input, options)), asked: input });
}

/** The engine cannot drop a replay once it is asked for, so a held arrow key would queue up one for every step. */
function latestOnly<Input, Output>(call: (input: Input) => Promise<Output>): Call<Input, Output> {
  const lane = newLane();
  return (input, { signal }) => lane(signal, () => call(input));
}

const soundnessLane = newLane();
const commandLane = newLane();
const checkLane = newLane();

export const read = {
  sessions: reading('sessions', 'list', (_: void, options) => api.sessions.list(undefined, options)),
  found: reading('sessions', 'found', (_: void, options) => api.sessions.found(undefined, options)),
  search: reading(
    'sessions',
    'search',
    withQuestion(async (input: Order<typeof api.sessions.search>, options) => ({
      hits: await api.sessions.search(input, options),
    })),
  ),
  session: reading('sessions', 'get', api.sessions.get),
  requests: reading('sessions', 'requests', api.sessions.requests),
  transcript: reading('sessions', 'transcript', api.sessions.transcript),
  toolUse: reading('sessions', 'toolUse', api.sessions.toolUse),
  images: reading('sessions', 'images', api.sessions.images),

  tree: reading('sessions', 'tree', latestOnly(api.workspace.tree)),
  changes: reading('sessions', 'changes', latestOnly(api.workspace.changes)),
  file: reading('sessions', 'file', withQuestion(latestOnly(api.workspace.file))),
  draft: reading('sessions', 'draft', latestOnly(api.workspace.draft)),
  rerunPlan: reading('sessions', 'rerunPlan', api.workspace.rerunPlan),
  soundness: reading('sessions', 'soundness', (input: Order<typeof api.workspace.soundness>, options) =>
    soundnessLane(options.signal, () => api.workspace.soundness(input, options)),
  ),

  tasks: reading('tasks', 'list', (_: void, options) => api.tasks.list(undefined, options)),
  task: reading('tasks', 'get', api.tasks.get),
  taskFile: reading('task-files', 'file', withQuestion(api.tasks.file)),
  trial: reading('task-files', 'trial', (input: Order<typeof api.tasks.tryItem>, options) => {
    const slow = [input.item.check, input.item.when].some(runsCommand);
    return (slow ? commandLane : checkLane)(options.signal, () => api.tasks.tryItem(input, options));
  }),
  /** The same answer as `trial`, for the item being edited, which does not wait behind the others. */
  trialNow: reading('task-files', 'trial', api.tasks.tryItem),

  results: reading('results', 'list', api.results.list),
  result: reading('results', 'get', api.results.get),
  resultFile: reading('results', 'file', withQuestion(api.results.file)),
  regradeEstimate: reading('results', 'estimate', api.results.estimate),

  suites: reading('results', 'suites', (_: void, options) => api.suites.list(undefined, options)),
  suite: reading('results', 'suite', api.suites.get),
  setups: reading('results', 'setups', (_: void, options) => api.setups.list(undefined, options)),
  presets: reading('system', 'presets', (_: void, options) => api.setups.presets(undefined, options)),
  rollout: reading('results', 'rollout', api.rollouts.get),
  report: reading('results', 'report', api.reports.get),
  roles: reading('system', 'roles', async (_: void, options) => (await api.models.list(undefined, options)).roles),

  jobs: reading('jobs', 'list', (_: void, options) => api.jobs.list(undefined, options)),
  system: reading('system', 'info', (_: void, options) => api.system.info(undefined, options)),
  browse: reading('system', 'browse', api.system.browse),
};

export type SessionDetail = Answer<typeof api.sessions.get>;
export type RequestRow = Answer<typeof api.sessions.requests>['requests'][number];
export type TranscriptRow = Answer<typeof api.sessions.transcript>[number];
export type TaskDetail = Answer<typeof api.tasks.get>;
export type ResultSummary = Answer<typeof api.results.list>[number];
export type ResultDetail = Answer<typeof api.results.get>;
export type SuiteDetail = Answer<typeof api.suites.get>;
export type SetupDetail = Answer<typeof api.setups.get>;
export type RolloutDetail = Answer<typeof api.rollouts.get>;

/** One cause tends to fail several reads, and they should not need a press each. */
export const retryFailed = (): Promise<void> =>
  queryClient.refetchQueries({ type: 'active', predicate: ({ state }) => state.status === 'error' });

const awaited = new Set<string>();
let held = false;

/** Ignores events during `work`, and fetches everything again after it. */
export async function withoutRefreshing(work: () => Promise<void>): Promise<void> {
  held = true;
  try {
    await work();
  } finally {
    held = false;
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
      awaited.delete(query.queryHash);
      if (!held) void queryClient.invalidateQueries({ predicate: (other) => other === query });
    };
    if (query.state.fetchStatus !== 'fetching' || !query.promise) invalidate();
    else if (!awaited.has(query.queryHash)) {
      awaited.add(query.queryHash);
      const later = (): void => void setTimeout(invalidate);
      query.promise.then(later, later);
    }
  }
}
