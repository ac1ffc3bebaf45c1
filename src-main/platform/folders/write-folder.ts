// Writes a folder that is held in memory to disk.
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { badInput } from '../../lib/errors';
import { errorCode, isWithin, realPath, removeScratch, tryStat } from '../../lib/node/disk';
import { parentPath } from '../../lib/paths';
import { type Folder, followLinks, isLarge, validatePaths } from './folder';

/** Reading many files and then writing them is faster than taking turns. */
const BATCH_BYTES = 1 << 20;

function writeFiles({ entries }: Folder, target: string): void {
  const batch: { file: string; bytes: Buffer; mode: number }[] = [];
  let batchBytes = 0;
  const flush = (): void => {
    for (const { file, bytes, mode } of batch.splice(0)) fs.writeFileSync(file, bytes, { mode, flag: 'wx' });
    batchBytes = 0;
  };
  for (const [relative, entry] of entries) {
    if (entry.kind !== 'file') continue;
    const file = `${target}${path.sep}${relative}`;
    const mode = entry.executable ? 0o755 : 0o644;
    if (entry.content.locate && isLarge(entry.content)) {
      fs.copyFileSync(entry.content.locate(), file, fs.constants.COPYFILE_EXCL | fs.constants.COPYFILE_FICLONE);
      fs.chmodSync(file, mode);
      continue;
    }
    const bytes = entry.content.read();
    batch.push({ file, bytes, mode });
    batchBytes += bytes.length;
    if (batchBytes >= BATCH_BYTES) flush();
  }
  flush();
}

/**
 * Writes a folder's entries under `target`. Links come last, so nothing is ever written through one.
 * Returns the links that were not made because they lead out of the folder.
 */
export function writeEntries(folder: Folder, target: string): string[] {
  const made = new Set<string>();
  const makeFolder = (relative: string): void => {
    if (!made.has(relative)) fs.mkdirSync(path.join(target, relative), { recursive: true });
    made.add(relative);
  };
  validatePaths(folder);

  for (const relative of ['', ...folder.emptyFolders, ...[...folder.entries.keys()].map(parentPath)])
    makeFolder(relative);
  writeFiles(folder, path.resolve(target));
  if (folder.git) writeEntries(folder.git, path.join(target, '.git'));
  const escaping: string[] = [];
  for (const [relative, entry] of folder.entries) {
    if (entry.kind !== 'link') continue;
    if (followLinks(folder.entries, relative) === undefined) escaping.push(relative);
    else fs.symlinkSync(entry.target, path.join(target, relative));
  }
  return escaping;
}

/** Refuses an output folder that holds anything, or that lies in a folder which is only to be read. */
export function requireOutputFolder(out: string, readOnly: (string | undefined)[] = []): string {
  const target = realPath(out);
  const stat = tryStat(target);
  if (stat && (!stat.isDirectory() || fs.readdirSync(target).length > 0)) {
    throw badInput(`${out} is not an empty folder. Choose a new or empty one.`);
  }
  const owner = readOnly.find((folder) => folder !== undefined && isWithin(realPath(folder), target));
  if (!owner) return target;
  throw badInput(`${out} lies inside ${owner}, which Cutpoint only reads. Choose another place.`);
}

/** Fills a new or empty folder through a staging folder, so that a failure leaves nothing behind. */
export function writeOutputFolder<T>(out: string, fill: (folder: string) => T): T {
  const target = requireOutputFolder(out);
  // A folder that exists may be a mount point or someone's working folder, so it is filled rather than replaced.
  const exists = tryStat(target) !== undefined;
  const staging = path.join(exists ? target : path.dirname(target), `.cutpoint-${randomUUID()}`);
  try {
    fs.mkdirSync(staging, { recursive: true });
  } catch (error) {
    throw badInput(`The folder ${out} cannot be made (${errorCode(error)}).`);
  }
  try {
    const result = fill(staging);
    if (!exists) fs.renameSync(staging, target);
    else for (const name of fs.readdirSync(staging)) fs.renameSync(path.join(staging, name), path.join(target, name));
    return result;
  } finally {
    removeScratch(staging);
  }
}
