import { createSerialQueue } from '../../lib/serial-queue';
import { api, type RouteInput } from '../../rpc/client';
import { defineQuery, type Fetcher, routeQueries, withInput } from '../../rpc/queries';

/** A session, and the request at which it is cut. */
export interface CutRef {
  session: string;
  at: number;
}

/** The engine cannot cancel a replay, so a held arrow key would otherwise queue one for every step. */
function latestOnly<Input, Output>(call: (input: Input) => Promise<Output>): Fetcher<Input, Output> {
  const queue = createSerialQueue();
  return (input, { signal }) => queue(signal, () => call(input));
}

const soundnessQueue = createSerialQueue();

export const workspaceQueries = {
  ...routeQueries('sessions', 'workspace', ['rerunPlan']),
  tree: defineQuery('sessions', 'tree', latestOnly(api.workspace.tree)),
  changes: defineQuery('sessions', 'changes', latestOnly(api.workspace.changes)),
  file: defineQuery('sessions', 'file', withInput(latestOnly(api.workspace.file))),
  draft: defineQuery('sessions', 'draft', latestOnly(api.workspace.draft)),
  soundness: defineQuery('sessions', 'soundness', (input: RouteInput<typeof api.workspace.soundness>, options) =>
    soundnessQueue(options.signal, () => api.workspace.soundness(input, options)),
  ),
};
