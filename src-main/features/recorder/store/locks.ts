// File locks that keep pruning from deleting an object which an unfinished snapshot needs. Each side writes a lock
// file and then looks for the other's, so at least one of them sees a conflict. Pruning always yields, and holds its
// lock only briefly, since a person is waiting for the hook. The lock of a dead process simply expires.
import fs from 'node:fs';
import { errorCode } from '../../../lib/node/disk';
import { listIfExists, randomFileName, readIfExists, type SnapshotStore } from './snapshot-store';

const EXPIRY_MS = { writer: 30_000, pruner: 3000 };
type Role = keyof typeof EXPIRY_MS;

export interface StoreLock {
  /** Whether enough time is left before it expires to go on. */
  isValid(): boolean;
  release(): void;
}

function isCurrent(name: string, role: Role): boolean {
  const [owner, since] = name.split('-');
  return owner === role && Math.abs(Date.now() - Number(since)) < EXPIRY_MS[role];
}

function tryLock(store: SnapshotStore, role: Role, other: Role): StoreLock | undefined {
  const since = Date.now();
  const file = store.resolve('turns', `${role}-${since}-${randomFileName()}`);
  store.writeAtomic(file, '');
  const release = (): void => {
    try {
      fs.unlinkSync(file);
    } catch (error) {
      if (errorCode(error) !== 'ENOENT') throw error;
    }
  };
  if (listIfExists(store.resolve('turns')).some((name) => isCurrent(name, other))) return void release();
  return { isValid: () => Date.now() - since < EXPIRY_MS[role] / 3, release };
}

/** A lock that any number of writers can share. Blocks while objects are being deleted. */
export function acquireWriteLock(store: SnapshotStore): StoreLock {
  for (;;) {
    const lock = tryLock(store, 'writer', 'pruner');
    if (lock) return lock;
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
  }
}

/** Undefined while anything is being written. */
export function tryPruneLock(store: SnapshotStore): StoreLock | undefined {
  const lock = tryLock(store, 'pruner', 'writer');
  if (!lock) return undefined;
  store.writeAtomic(store.resolve('epoch'), randomFileName());
  for (const name of listIfExists(store.resolve('turns'))) {
    if (!isCurrent(name, 'writer') && !isCurrent(name, 'pruner'))
      fs.rmSync(store.resolve('turns', name), { force: true });
  }
  return lock;
}

/** Changes whenever objects may have been deleted. */
export function readPruneEpoch(store: SnapshotStore): string {
  return readIfExists(store.resolve('epoch'))?.toString() ?? '';
}
