// Keeps a running engine up to date: with logs that appear or grow, and with what other processes write.
import { once } from 'node:events';
import path from 'node:path';
import { tryStat } from '../../../lib/node/disk';
import type { Engine } from '../../../rpc/engine';
import { defaultLogFolders } from '../../sessions/discovery/session-finder';
import { type LogWatcher, watchLogs } from '../../sessions/discovery/watch';
import { readLogStamp } from '../../sessions/files/agent-database';
import { listSessions, readLogPaths } from '../../sessions/store/store';
import { importSession } from './import-session';
import { listImportStamps } from './store';

const POLL_MS = 1000;

/** Runs until `signal` aborts. */
export async function followLogs(engine: Engine, signal: AbortSignal): Promise<void> {
  if (signal.aborted) return;
  const failed = (error: unknown, title = 'Following your logs'): void => {
    if (!signal.aborted) engine.publishFailure(title, error);
  };

  const catchUp = async (): Promise<void> => {
    const { library } = engine;
    const stamps = listImportStamps(library);
    for (const { id, log, nativeId } of listSessions(library)) {
      if (signal.aborted) return;
      if (!tryStat(log) || stamps.get(id) === readLogStamp(log)) continue;
      const title = `Following ${path.basename(log)}`;
      await engine
        .job(title, { signal }, (progress) => importSession(engine, log, { nativeId, following: id }, progress))
        .catch((error: unknown) => failed(error, title));
    }
    engine.publish({ changed: 'sessions' });
  };

  // Imports run one at a time, and a burst of changes meanwhile queues only one more.
  let queue = Promise.resolve();
  let waiting = false;
  const changed = (): void => {
    if (waiting) return;
    waiting = true;
    queue = queue
      .then(() => {
        waiting = false;
        return catchUp();
      })
      .catch(failed);
  };

  // Watching thousands of logs takes a while to begin, and the first screen should not wait for that.
  let watcher: LogWatcher | undefined;
  let version: unknown;
  const watched = new Set<string>();
  const poll = (): void => {
    try {
      const { library } = engine;
      const now = library.db.pragma('data_version', { simple: true });
      const isFirst = version === undefined;
      const isChanged = now !== version;
      version = now;
      if (isFirst) return;
      if (isChanged) {
        // Another process may have removed a session that an open one took as evidence.
        engine.invalidateCaches();
        engine.publish({ changed: 'library' });
      }
      if (library.db.readonly) return;
      watcher ??= watchLogs(defaultLogFolders(), changed, failed);
      for (const log of readLogPaths(library).values()) {
        // An uploaded or unpacked session has no log on this disk, and watching its path would watch its parents.
        if (watched.has(log) || !tryStat(log)) continue;
        watcher.add(log);
        watched.add(log);
      }
    } catch (error) {
      clearInterval(timer);
      failed(error);
    }
  };
  const timer = setInterval(poll, POLL_MS);
  poll();

  await once(signal, 'abort');
  clearInterval(timer);
  await watcher?.close();
  await queue;
}
