// Keeps a running engine up to date: with logs that appear or grow, and with what other processes write.
import path from 'node:path';
import { messageOf } from '../model/errors';
import { errorCode, statOf } from '../platform/disk';
import { defaultLogFolders } from '../sessions/discovery';
import { stampOf } from '../sessions/open-database';
import { listSessions } from '../sessions/store';
import { type LogWatcher, watchLogs } from '../sessions/watch';
import type { Engine } from './engine';
import { importSession } from './sessions/importing';

const POLL_MS = 1000;

/** Returns the way to stop. */
export function follow(engine: Engine): () => Promise<void> {
  const stopping = new AbortController();
  const failed = (error: unknown): void => {
    if (!stopping.signal.aborted && errorCode(error) !== 'cancelled') engine.publish({ failed: messageOf(error) });
  };

  const catchUp = async (): Promise<void> => {
    const { library } = engine;
    const lastStamp = library.db.prepare<[string], string>('SELECT stamp FROM followed_logs WHERE session = ?').pluck();
    for (const { id, log, nativeId } of listSessions(library)) {
      if (stopping.signal.aborted) return;
      if (!statOf(log) || lastStamp.get(id) === stampOf(log)) continue;
      await engine
        .job(`Following ${path.basename(log)}`, stopping, (progress) =>
          importSession(engine, log, { nativeId, following: id }, progress),
        )
        .catch(failed);
    }
    engine.publish({ changed: 'sessions' });
  };

  // One at a time, and a burst of changes while one runs makes only one more.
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
        engine.sessions.forget();
        engine.publish({ changed: 'library' });
      }
      if (library.db.readonly) return;
      watcher ??= watchLogs(defaultLogFolders(), changed, failed);
      for (const log of library.db.prepare<[], string>('SELECT log FROM sessions').pluck().all()) {
        // A dropped or packed session has no log here. To wait for one would watch the folders above it.
        if (watched.has(log) || !statOf(log)) continue;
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

  return async () => {
    stopping.abort();
    clearInterval(timer);
    await watcher?.close();
    await queue;
  };
}
