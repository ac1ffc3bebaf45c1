// Subscribes to the engine's events, which say which queries are stale, and reconnects when the stream ends.
import { ORPCError } from '@orpc/client';
import { create } from 'zustand';
import { api, desktop, UNREACHABLE_MESSAGE } from './client';
import { refresh } from './queries';
import { retrySaves } from './saves';

const RETRY_MS = 3000;

interface Connection {
  /** Why the engine cannot be reached. */
  lost?: string;
  /** Work in the background, such as following a log, that went wrong. Each stays until it is dismissed. */
  failures: string[];
}

export const useConnection = create<Connection>(() => ({ failures: [] }));

let listening: AbortController | undefined;

async function listen(signal: AbortSignal): Promise<void> {
  const events = await api.events(undefined, { signal });
  useConnection.setState({ lost: undefined });
  // Anything may have changed while nobody listened.
  refresh();
  retrySaves();
  for await (const event of events) {
    if ('failed' in event)
      useConnection.setState(({ failures }) => ({ failures: [...new Set([...failures, event.failed])] }));
    else refresh(event.changed === 'library' ? undefined : event.changed);
  }
}

export function reconnect(): void {
  listening?.abort();
  const { signal } = (listening = new AbortController());
  const ended = (error?: unknown): void => {
    if (signal.aborted) return;
    const refused = error instanceof ORPCError;
    useConnection.setState({ lost: refused ? error.message : UNREACHABLE_MESSAGE });
    // A tunnel may come back. An engine that crashed is not restarted unasked, since it may crash again.
    if (!desktop && !refused) setTimeout(() => signal.aborted || reconnect(), RETRY_MS);
  };
  listen(signal).then(ended, ended);
}

export function followEngine(): void {
  reconnect();
  if (desktop) return;
  // Each tab's stream holds one of the browser's six connections, so a seventh tab would hang.
  document.addEventListener('visibilitychange', () => (document.hidden ? listening?.abort() : reconnect()));
}
