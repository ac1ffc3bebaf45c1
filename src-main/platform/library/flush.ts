// Atomic, durable writes. A row must never refer to a file that a power cut can still lose. So a file is written under
// a temporary name, flushed (fsync) and renamed, and then its folder is flushed.
import fs from 'node:fs';
import path from 'node:path';
import { hasErrorCode } from '../../lib/node/disk';

/** Concurrent flushes are merged by the disk, which is faster. */
const FLUSHES_AT_ONCE = 32;
/** Windows flushes only what is open for writing, which a folder cannot be. */
const FLAGS = process.platform === 'win32' ? 'r+' : 'r';

/** Maps the final path of each file to its temporary path. */
export type WriteBatch = Map<string, string>;

/** Some file systems cannot flush a folder. Any other error means that bytes may be lost. */
function ignoreUnsupported(error: unknown): void {
  if (!hasErrorCode(error, 'EINVAL', 'ENOTSUP', 'EISDIR', 'EPERM')) throw error;
}

export function flushSync(place: string): void {
  let descriptor: number | undefined;
  try {
    fs.fsyncSync((descriptor = fs.openSync(place, FLAGS)));
  } catch (error) {
    ignoreUnsupported(error);
  } finally {
    if (descriptor !== undefined) fs.closeSync(descriptor);
  }
}

async function flush(place: string): Promise<void> {
  const handle = await fs.promises.open(place, FLAGS);
  await handle.sync().finally(() => handle.close());
}

async function flushAll(places: string[]): Promise<void> {
  for (let at = 0; at < places.length; at += FLUSHES_AT_ONCE)
    await Promise.all(places.slice(at, at + FLUSHES_AT_ONCE).map((place) => flush(place).catch(ignoreUnsupported)));
}

/** Returns the folders that have a new entry, and so have to be flushed. */
function renameAll(staged: WriteBatch): string[] {
  const changed = new Set<string>();
  for (const [target, temporary] of staged) {
    let folder = path.resolve(target, '..');
    const made = changed.has(folder) ? undefined : fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
    changed.add(folder);
    while (made !== undefined && folder.length >= made.length) changed.add((folder = path.dirname(folder)));
    fs.renameSync(temporary, target);
  }
  return [...changed];
}

export async function commitFiles(staged: WriteBatch): Promise<void> {
  await flushAll([...staged.values()]);
  await flushAll(renameAll(staged));
}

export function commitFileSync(temporary: string, target: string): void {
  flushSync(temporary);
  renameAll(new Map([[target, temporary]])).forEach(flushSync);
}
