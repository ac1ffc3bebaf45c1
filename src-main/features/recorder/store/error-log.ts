// The hook must print nothing, so its errors are logged here for `record status` to show.
import fs from 'node:fs';
import { readIfExists, type SnapshotStore } from './snapshot-store';

const MAX_LOG_BYTES = 256 * 1024;

export interface HookError {
  time: number;
  agent: string;
  root?: string;
  message: string;
}

export function logHookError(store: SnapshotStore, error: HookError): void {
  const log = store.resolve('faults.jsonl');
  store.makeFolder(store.folder);
  if ((fs.statSync(log, { throwIfNoEntry: false })?.size ?? 0) > MAX_LOG_BYTES) fs.renameSync(log, `${log}.old`);
  // The line break goes first, so that a line which a full disk cut short does not spoil the next.
  fs.appendFileSync(log, `\n${JSON.stringify(error)}`, { mode: 0o600 });
}

/** Newest first. */
export function readHookErrors(store: SnapshotStore, limit: number): HookError[] {
  const lines = ['faults.jsonl.old', 'faults.jsonl'].flatMap(
    (name) => readIfExists(store.resolve(name))?.toString().split('\n') ?? [],
  );
  const errors = lines.flatMap((line) => {
    try {
      const error = JSON.parse(line) as HookError;
      return Number.isFinite(error.time) && typeof error.message === 'string' ? [error] : [];
    } catch {
      return [];
    }
  });
  return errors.slice(-limit).reverse();
}
