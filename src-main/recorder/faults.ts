// The hook must print nothing, so its errors are logged here for `record status` to show.
import fs from 'node:fs';
import { bytesIn, type Store } from './store';

const MAX_LOG_BYTES = 256 * 1024;

export interface Fault {
  time: number;
  agent: string;
  root?: string;
  message: string;
}

export function logFault(store: Store, error: Fault): void {
  const log = store.place('faults.jsonl');
  store.makeFolder(store.folder);
  if ((fs.statSync(log, { throwIfNoEntry: false })?.size ?? 0) > MAX_LOG_BYTES) fs.renameSync(log, `${log}.old`);
  // The line break goes first, so that a line which a full disk cut short does not spoil the next.
  fs.appendFileSync(log, `\n${JSON.stringify(error)}`, { mode: 0o600 });
}

/** Newest first. */
export function recentFaults(store: Store, limit: number): Fault[] {
  const lines = ['faults.jsonl.old', 'faults.jsonl'].flatMap(
    (name) => bytesIn(store.place(name))?.toString().split('\n') ?? [],
  );
  const errors = lines.flatMap((line) => {
    try {
      const error = JSON.parse(line) as Fault;
      return Number.isFinite(error.time) && typeof error.message === 'string' ? [error] : [];
    } catch {
      return [];
    }
  });
  return errors.slice(-limit).reverse();
}
