// File system helpers. Those for paths that a user named throw errors that say what is wrong with the path.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { badInput, CutpointError, errorMessage, notFound } from '../errors';
import { LIMITS } from '../limits';
import { formatBytes } from '../words';
import { decodeText } from './text';

export function errorCode(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

export const hasErrorCode = (error: unknown, ...codes: string[]): boolean => codes.includes(errorCode(error) ?? '');

export function isDiskFull(error: unknown): boolean {
  return hasErrorCode(error, 'ENOSPC', 'EDQUOT', 'SQLITE_FULL', 'SQLITE_IOERR_SHMSIZE');
}

export function readFreeSpace(folder: string): number {
  const { bavail, bsize } = fs.statfsSync(folder);
  return bavail * bsize;
}

/** The error's message, with the remedy if the disk is full. */
export function describeError(error: unknown): string {
  if (!isDiskFull(error)) return errorMessage(error);
  return `The disk is full (${errorMessage(error)}). All that was saved before is kept. Free some space, and try again.`;
}

/** Undefined if nothing is there. */
export function tryStat(file: string): fs.Stats | undefined {
  try {
    return fs.statSync(file, { throwIfNoEntry: false });
  } catch (error) {
    if (hasErrorCode(error, 'ENOENT', 'ENOTDIR', 'ENAMETOOLONG', 'ELOOP', 'ERR_INVALID_ARG_VALUE')) return undefined;
    throw error;
  }
}

/** Does not follow a link. Undefined if nothing is there. */
export const tryLstat = (file: string): fs.Stats | undefined => fs.lstatSync(file, { throwIfNoEntry: false });

/** `role` opens the error's sentence, as in "The project folder". */
export function requireFolder(folder: string, role: string): string {
  const stat = tryStat(folder);
  if (!stat) throw notFound(`${role} ${folder} does not exist.`);
  if (!stat.isDirectory()) throw badInput(`${role} ${folder} is a file, not a folder.`);
  return fs.realpathSync(folder);
}

export function requireFile(file: string, role: string): fs.Stats {
  const stat = tryStat(file);
  if (!stat) throw notFound(`${role} ${file} does not exist.`);
  if (!stat.isFile()) throw badInput(`${role} ${file} is not a file.`);
  return stat;
}

export function readTextFile(file: string, role: string): string {
  if (requireFile(file, role).size <= LIMITS.textFileBytes) return decodeText(fs.readFileSync(file));
  const limit = formatBytes(LIMITS.textFileBytes);
  throw new CutpointError('too-large', `${role} ${file} is larger than the limit of ${limit}.`);
}

export function readFileStart(file: string, length: number): Buffer {
  const descriptor = fs.openSync(file, 'r');
  try {
    const start = Buffer.alloc(length);
    return start.subarray(0, fs.readSync(descriptor, start));
  } finally {
    fs.closeSync(descriptor);
  }
}

/** The real path of something that may not exist yet. */
export function realPath(file: string): string {
  const absolute = path.resolve(file);
  if (tryStat(absolute)) return fs.realpathSync(absolute);
  const parent = path.dirname(absolute);
  return parent === absolute ? absolute : path.join(realPath(parent), path.basename(absolute));
}

export function isWithin(folder: string, file: string): boolean {
  const relative = path.relative(folder, file);
  return relative !== '..' && !relative.startsWith(`..${path.sep}`) && !path.isAbsolute(relative);
}

/** The environment for running a system tool, such as `rm` or `mkfifo`, whatever the user's PATH is. */
export const systemEnv = (): NodeJS.ProcessEnv => ({ PATH: `/usr/bin:/bin:${process.env.PATH}` });

/** Faster than `fs.rmSync`, which asks what each file is before it removes it. */
function removeTree(folder: string): void {
  for (const entry of fs.readdirSync(folder, { withFileTypes: true }))
    (entry.isDirectory() ? removeTree : fs.unlinkSync)(`${folder}/${entry.name}`);
  fs.rmdirSync(folder);
}

/** Removes a temporary folder, even if a command left parts of it read-only or deeper than a path can name. */
export function removeScratch(folder: string): void {
  try {
    if (process.platform !== 'win32' && tryLstat(folder)?.isDirectory()) removeTree(folder);
    else fs.rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  } catch (error) {
    if (process.platform === 'win32') throw error;
    const script = 'chmod -R u+rwx "$1"; rm -rf "$1"';
    execFileSync('/bin/sh', ['-c', script, 'sh', path.resolve(folder)], { env: systemEnv(), stdio: 'pipe' });
  }
}

/** Gives `work` an empty folder, which is removed afterwards. */
export async function withScratch<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'cutpoint-')));
  try {
    return await work(folder);
  } finally {
    removeScratch(folder);
  }
}
