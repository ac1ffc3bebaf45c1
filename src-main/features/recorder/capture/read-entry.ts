// Reads one file or link into the store. One that no longer matches its `stat` is listed as lost.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { LIMITS } from '../../../lib/limits';
import type { ListingRow } from '../store/listing';
import { type SnapshotStore, unlessSystemError } from '../store/snapshot-store';
import { formatStamp } from '../store/stamps';

/** A larger file would take the hook's whole time, so only its stamp identifies it. */
const MAX_HASHED_BYTES = 1024 ** 3;
/** The file may have been replaced by a link or a pipe since it was listed. */
const OPEN_FLAGS = fs.constants.O_RDONLY | fs.constants.O_NOFOLLOW | fs.constants.O_NONBLOCK;

export interface ProjectFile {
  name: string;
  file: string;
  stat: fs.Stats;
  /** Old enough that any further change would show in its stamp. */
  settled: boolean;
}

function readIfUnchanged<T>({ file, stat }: ProjectFile, read: (descriptor: number) => T): T | undefined {
  return unlessSystemError(() => {
    const descriptor = fs.openSync(file, OPEN_FLAGS);
    try {
      const isSame = (): boolean => formatStamp(fs.fstatSync(descriptor)) === formatStamp(stat);
      if (!isSame()) return undefined;
      const value = read(descriptor);
      return isSame() ? value : undefined;
    } finally {
      fs.closeSync(descriptor);
    }
  });
}

function hashInTime(descriptor: number, hasTime: () => boolean): string | null {
  const hash = createHash('sha256');
  const block = Buffer.allocUnsafe(1 << 20);
  while (hasTime()) {
    const length = fs.readSync(descriptor, block);
    if (length === 0) return hash.digest('hex');
    hash.update(block.subarray(0, length));
  }
  return null;
}

/** `hasTime` says whether there is time to spare for hashing a large file. */
export function captureEntry(store: SnapshotStore, found: ProjectFile, hasTime: () => boolean): ListingRow {
  const { name, file, stat, settled } = found;
  if (stat.isSymbolicLink()) {
    const target = unlessSystemError(() => fs.readlinkSync(file));
    const now = unlessSystemError(() => fs.lstatSync(file));
    const exact = target !== undefined && !target.includes('\ufffd') && now && formatStamp(now) === formatStamp(stat);
    return exact ? [name, 'link', target] : [name, 'lost'];
  }
  const executable = (stat.mode & 0o100) !== 0;
  if (stat.size > LIMITS.storedFileBytes) {
    const hash = readIfUnchanged(found, (descriptor) =>
      stat.size > MAX_HASHED_BYTES ? null : hashInTime(descriptor, hasTime),
    );
    if (hash === undefined || (hash === null && !settled)) return [name, 'lost'];
    return [name, 'large', hash, stat.size, executable, settled ? formatStamp(stat) : null];
  }
  const bytes = readIfUnchanged(found, (descriptor) => fs.readFileSync(descriptor));
  return bytes?.length === stat.size ? [name, 'file', store.put(bytes), stat.size, executable] : [name, 'lost'];
}
