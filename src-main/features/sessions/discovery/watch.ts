// Watches log files and folders for changes.
import fs from 'node:fs';
import path from 'node:path';
import { watch } from 'chokidar';
import { isWithin } from '../../../lib/node/disk';
import { isDatabaseName, isLogName, isSkippedLogFolder } from './log-names';

const THROTTLE_MS = 700;
const POLL_MS = 2000;

/** New rows of a database go to its write-ahead log, and the file itself may not change for hours. */
const stripWalSuffix = (file: string): string => file.replace(/-wal$/, '');

export interface LogWatcher {
  add(place: string): void;
  close(): Promise<void>;
}

/** Calls `changed`, throttled, with the logs that appeared, grew or were deleted. The paths need not exist yet. */
export function watchLogs(
  places: string[],
  changed: (logs: string[]) => void,
  failed: (error: unknown) => void,
): LogWatcher {
  const pending = new Set<string>();
  const awaited = new Set<string>();
  const watched: string[] = [];
  let timer: NodeJS.Timeout | undefined;
  const note = (file: string): void => {
    pending.add(path.resolve(stripWalSuffix(file)));
    timer ??= setTimeout(() => {
      const logs = [...pending];
      pending.clear();
      timer = undefined;
      changed(logs);
    }, THROTTLE_MS);
  };

  // Files are reported as they are first seen too, so that one which grows while the watcher starts is not missed.
  const watcher = watch([], {
    followSymlinks: false,
    ignored: (file, stat) =>
      !watched.includes(file) && (stat?.isFile() ? !isLogName(stripWalSuffix(file)) : isSkippedLogFolder(file)),
  })
    .on('add', note)
    .on('change', note)
    .on('unlink', note)
    .on('error', failed);

  const isWatched = (place: string): boolean => watched.some((folder) => isWithin(folder, place));
  const add = (place: string): void => {
    if (isWatched(place)) return void awaited.delete(place);
    if (!fs.existsSync(place)) return void awaited.add(place);
    awaited.delete(place);
    const real = fs.realpathSync(place);
    if (isWatched(real)) return;
    watched.push(real);
    watcher.add(real);
    if (isDatabaseName(real)) add(`${real}-wal`);
  };
  places.forEach(add);
  const poll = setInterval(() => [...awaited].forEach(add), POLL_MS).unref();

  return {
    add,
    close() {
      clearInterval(poll);
      clearTimeout(timer);
      return watcher.close();
    },
  };
}
