// What a host needs.
import { createRouterClient } from '@orpc/server';
import type { Context } from './procedure';
import { type Client, router } from './router';

export { packageFile } from '../platform/locations';
export { Engine } from './engine';
export { type Client, router } from './router';

/** Calls the router in this process. `signal` cancels every call that has none of its own. */
export function connect(context: Context, signal?: AbortSignal): Client {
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
