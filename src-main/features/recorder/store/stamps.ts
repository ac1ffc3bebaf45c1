// A stamp is a file's inode, size, mtime and ctime. The hook rereads a file only when its stamp has changed.
import fs from 'node:fs';
import { unlessSystemError } from './snapshot-store';

/** A program can set a file's size and mtime back, but neither its ctime nor its inode. */
export const formatStamp = (stat: fs.Stats): string => `${stat.ino} ${stat.size} ${stat.mtimeMs} ${stat.ctimeMs}`;

/** A folder's stamps are packed into one array, four numbers each. All zeros stand for no stamp. */
export const STAMP_LENGTH = 4;
export const ctimeAt = (stamps: Float64Array, index: number): number => stamps[index * STAMP_LENGTH + 3] ?? 0;

export function setStamp(stamps: Float64Array, index: number, stat?: fs.Stats): void {
  stamps.set(stat ? [stat.ino, stat.size, stat.mtimeMs, stat.ctimeMs] : [0, 0, 0, 0], index * STAMP_LENGTH);
}

/**
 * Whether every stamped name still has its stamp. This is the hook's hot loop, so it makes `folder` the working
 * directory: the system then looks up one name for each file, not a whole path.
 */
export function areStampsCurrent(folder: string, names: string[], stamps: Float64Array): boolean {
  const isCurrent = (name: string, index: number): boolean => {
    const at = index * STAMP_LENGTH;
    if (stamps[at + 3] === 0) return true;
    const { ino, size, mtimeMs, ctimeMs } = fs.lstatSync(name);
    return ino === stamps[at] && size === stamps[at + 1] && mtimeMs === stamps[at + 2] && ctimeMs === stamps[at + 3];
  };
  const areCurrent = unlessSystemError(() => {
    process.chdir(folder);
    return names.every(isCurrent);
  });
  return areCurrent ?? false;
}
