// File locks that keep pruning from deleting an object which an unfinished snapshot needs. Each side writes a lock
// file and then looks for the other's, so at least one of them sees a conflict. Pruning always yields, and holds its
// lock only briefly, since a person is waiting for the hook. The lock of a dead process simply expires.
import fs from 'node:fs';
import { errorCode } from '../platform/disk';
import { bytesIn, namesIn, type Store, uniqueName } from './store';

const EXPIRY_MS = { writer: 30_000, pruner: 3000 };
type Role = keyof typeof EXPIRY_MS;

export interface Turn {
  /** Whether enough time is left before it expires to go on. */
  holds(): boolean;
  end(): void;
}

function isCurrent(name: string, role: Role): boolean {
  const [owner, since] = name.split('-');
  return owner === role && Math.abs(Date.now() - Number(since)) < EXPIRY_MS[role];
}

function tryLock(store: Store, role: Role, other: Role): Turn | undefined {
  const since = Date.now();
  const file = store.place('turns', `${role}-${since}-${uniqueName()}`);
  store.writeWhole(file, '');
  const end = (): void => {
    try {
      fs.unlinkSync(file);
    } catch (error) {
      if (errorCode(error) !== 'ENOENT') throw error;
    }
  };
  if (namesIn(store.place('turns')).some((name) => isCurrent(name, other))) return void end();
  return { holds: () => Date.now() - since < EXPIRY_MS[role] / 3, end };
}

/** A lock that any number of writers can share. Blocks while objects are being deleted. */
export function turnToWrite(store: Store): Turn {
  for (;;) {
    const lock = tryLock(store, 'writer', 'pruner');
    if (lock) return lock;
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
  }
}

/** Undefined while anything is being written. */
export function turnToPrune(store: Store): Turn | undefined {
  const lock = tryLock(store, 'pruner', 'writer');
  if (!lock) return undefined;
  store.writeWhole(store.place('epoch'), uniqueName());
  for (const name of namesIn(store.place('turns'))) {
    if (!isCurrent(name, 'writer') && !isCurrent(name, 'pruner'))
      fs.rmSync(store.place('turns', name), { force: true });
  }
  return lock;
}

/** Changes whenever objects may have been deleted. */
export function epochOf(store: Store): string {
  return bytesIn(store.place('epoch'))?.toString() ?? '';
}
