// Writes a folder that is held in memory to disk.
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { badInput } from '../../lib/errors';
import { getOrCompute } from '../../lib/maps';
import { errorCode, isWithin, realPath, removeScratch, tryStat } from '../../lib/node/disk';
import { foldersAbove, parentPath } from '../../lib/paths';
import { type Folder, followLinks, validatePaths } from './folder';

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
    if (entry.content.locate && entry.content.size >= BATCH_BYTES) {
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

/** Windows would refuse such a name, drop its end, or hide the content in a stream of another file. */
const NOT_ON_WINDOWS = /[<>:"|?*\\]|[. ](\/|$)/;

const foldName = (name: string): string => name.normalize().toLowerCase();

/** Names the paths behind an EEXIST, if the disk takes them for one, as macOS and Windows do. */
function findNameClash({ entries, emptyFolders }: Folder): string | undefined {
  const seen = new Map<string, string>();
  for (const name of [...entries.keys(), ...emptyFolders].flatMap((at) => [at, ...foldersAbove(at)])) {
    const first = getOrCompute(seen, foldName(name), () => name);
    if (first !== name && (entries.has(first) || entries.has(name))) return `${first} and ${name}`;
  }
  return undefined;
}

/** Returns whether the link was made. Windows allows links only in Developer Mode. */
function tryMakeLink(target: string, file: string): boolean {
  try {
    fs.symlinkSync(target, file);
    return true;
  } catch (error) {
    if (process.platform === 'win32' && errorCode(error) === 'EPERM') return false;
    throw error;
  }
}

/** A warning for a link that `writeEntries` did not make. */
export function describeUnmadeLink(link: string, folder: string): string {
  return process.platform === 'win32'
    ? `The link ${link} was not made. Windows allows links only in Developer Mode, and none may lead out of ${folder}.`
    : `The link ${link} leads out of ${folder}, and was not made.`;
}

function writeValidEntries(folder: Folder, target: string): string[] {
  const folders = new Set(['', ...folder.emptyFolders, ...[...folder.entries.keys()].map(parentPath)]);
  for (const relative of folders) fs.mkdirSync(path.join(target, relative), { recursive: true });
  writeFiles(folder, path.resolve(target));
  if (folder.git) writeEntries(folder.git, path.join(target, '.git'));
  const unmade: string[] = [];
  for (const [relative, entry] of folder.entries) {
    if (entry.kind !== 'link') continue;
    const staysInside = followLinks(folder.entries, relative) !== undefined;
    if (!staysInside || !tryMakeLink(entry.target, path.join(target, relative))) unmade.push(relative);
  }
  return unmade;
}

/**
 * Writes a folder's entries under `target`. Links come last, so nothing is ever written through one.
 * Returns the links that were not made, because they lead out of the folder or Windows refused them.
 */
export function writeEntries(folder: Folder, target: string): string[] {
  validatePaths(folder);
  const refused = process.platform === 'win32' && [...folder.entries.keys()].find((name) => NOT_ON_WINDOWS.test(name));
  if (refused) throw badInput(`Windows cannot store a file named ${refused}. Use Cutpoint in WSL 2.`);
  try {
    return writeValidEntries(folder, target);
  } catch (error) {
    const clash = errorCode(error) === 'EEXIST' && findNameClash(folder);
    if (!clash) throw error;
    throw badInput(`This disk takes ${clash} for one name. Rename one of them, or work on Linux.`);
  }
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
