// The RPC client for the engine: over a MessagePort in the desktop window, and over HTTP in a browser.
import { type ClientLink, createORPCClient, ORPCError } from '@orpc/client';
import { RPCLink as HttpLink } from '@orpc/client/fetch';
import { RPCLink as PortLink } from '@orpc/client/message-port';
import type { Client } from '../../src-main/app/router';
import { CHANNELS, type DesktopBridge } from '../../src-main/rpc/shared/desktop';

type Link = ClientLink<Record<never, never>>;

/** Absent in a browser. */
export const desktop = (window as { cutpoint?: DesktopBridge }).cutpoint;

export const UNREACHABLE_MESSAGE = desktop
  ? 'Cutpoint’s engine has stopped. Reconnect to start it again.'
  : 'Cutpoint’s server does not answer. Check that `cutpoint serve` and any SSH tunnel still run.';
const RESTARTED =
  'Cutpoint’s server was restarted. In another tab, open the new address that `cutpoint serve` printed. That signs this tab in again too.';

/** It is read once, since Back can lead to an address with an earlier one. */
let token = new URLSearchParams(location.search).get('token') ?? '';

export const readToken = (): string => token;

export function replaceToken(next: string): void {
  token = next;
  history.replaceState(null, '', `?${new URLSearchParams({ token })}${location.hash}`);
}

function createHttpLink(): Link {
  return new HttpLink({
    url: `${location.origin}/rpc`,
    headers: () => ({ authorization: `Bearer ${token}` }),
    async fetch(request) {
      const response = await fetch(request);
      if (response.status === 401) throw new ORPCError('unauthorized', { message: RESTARTED });
      return response;
    },
  });
}

function createPortLink(bridge: DesktopBridge): Link {
  let current: Promise<Link> | undefined;
  const connect = (): Promise<Link> =>
    new Promise((resolve) => {
      addEventListener('message', function receive({ source, data, ports: [port] }) {
        if (source !== window || data !== CHANNELS.port || !port) return;
        removeEventListener('message', receive);
        // The engine has ended. The next call asks for a new port, which starts it again.
        port.addEventListener('close', () => (current = undefined));
        resolve(new PortLink({ port }));
        port.start();
      });
      bridge.requestPort();
    });
  return { call: async (...call) => (await (current ??= connect())).call(...call) };
}

const link = desktop ? createPortLink(desktop) : createHttpLink();

export const api: Client = createORPCClient({
  call: (path, input, options) =>
    link.call(path, input, options).catch((error: unknown) => {
      // The engine's own errors are ready to show. Anything else is the transport's, such as "Failed to fetch".
      throw error instanceof ORPCError || options.signal?.aborted
        ? error
        : new Error(UNREACHABLE_MESSAGE, { cause: error });
    }),
});

export type RouteOutput<Route extends (...input: never[]) => unknown> = Awaited<ReturnType<Route>>;
export type RouteInput<Route extends (...input: never[]) => unknown> = NonNullable<Parameters<Route>[0]>;
export type CallOptions = { signal: AbortSignal };
