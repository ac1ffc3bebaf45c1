// The whole application, as a host sees it: an engine, and the router's client.
import { createRouterClient } from '@orpc/server';
import { Engine, type EngineSetup } from '../rpc/engine';
import type { RouteContext } from '../rpc/procedure';
import { MIGRATIONS } from './migrations';
import { type Client, router } from './router';

export { type Client, router } from './router';

/** Opens nothing yet. `library` is the library's folder: by default `$CUTPOINT_LIBRARY`, else the system's data folder. */
export function createEngine({ library }: { library?: string } = {}): Engine {
  const erase: EngineSetup['erase'] = async (...given) =>
    (await import('../features/maintenance/erase')).eraseTrashed(...given);
  return new Engine({ migrations: MIGRATIONS, erase }, library);
}

/** For a host that keeps running: follows the agents' logs and other processes' writes until the engine closes. */
export function startFollowing(engine: Engine): void {
  engine.detach(
    async (signal) => (await import('../features/workspaces/import/follow-logs')).followLogs(engine, signal),
    'Following your logs',
  );
}

/** Calls the router in this process. `signal` cancels every call that has none of its own. */
export function connect(context: RouteContext, signal?: AbortSignal): Client {
  return createRouterClient(router, {
    context,
    interceptors: [
      (call) => {
        signal?.throwIfAborted();
        return call.next({ ...call, signal: call.signal ?? signal });
      },
    ],
  });
}
