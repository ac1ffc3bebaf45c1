// Copies an environment's files, and rewrites the workspace's path in them.
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { removeScratch, systemEnv, tryLstat } from '../../lib/node/disk';
import { foldersAbove } from '../../lib/paths';

/** Follows no link, and keeps times. Shares blocks with the source where the file system can. */
export async function copyTree(from: string, to: string, signal?: AbortSignal): Promise<void> {
  signal?.throwIfAborted();
  fs.mkdirSync(path.dirname(to), { recursive: true });
  const stat = fs.lstatSync(from);
  if (stat.isSymbolicLink()) return fs.symlinkSync(fs.readlinkSync(from), to);
  if (stat.isFile()) {
    fs.copyFileSync(from, to, fs.constants.COPYFILE_FICLONE);
    return fs.utimesSync(to, stat.atime, stat.mtime);
  }
  const cp = (flags: string): Promise<unknown> =>
    promisify(execFile)('cp', [flags, from, to], { env: systemEnv(), signal });
  try {
    // Node cannot clone files on macOS, and `cp -c` fails on a volume that cannot.
    if (process.platform === 'darwin') await cp('-cRPp').catch(() => (removeScratch(to), cp('-RPp')));
    else await cp('-RPp');
  } finally {
    signal?.throwIfAborted();
  }
}

/** Whether every parent of `name` is a real folder or absent, so that writing to it follows no link. */
export function hasRealParents(root: string, name: string): boolean {
  return foldersAbove(name)
    .reverse()
    .every((above) => tryLstat(path.join(root, above))?.isDirectory() ?? true);
}

/** Writes a file or link to `target`, which may be its own place, with the path `from` replaced by `to`. */
export function writeRelocated(source: string, target: string, from: string, to: string): void {
  const stat = fs.lstatSync(source);
  const link = stat.isSymbolicLink() ? fs.readlinkSync(source) : undefined;
  const text = link === undefined ? fs.readFileSync(source, 'latin1') : '';
  const [old = '', moved = ''] = [from, to].map((name) => Buffer.from(name).toString('latin1'));
  // A binary file survives only a path of the same length, which scratch folders have.
  if (text.includes('\0') && old.length !== moved.length) return;
  fs.rmSync(target, { force: true });
  fs.mkdirSync(path.dirname(target), { recursive: true });
  if (link !== undefined)
    return fs.symlinkSync(
      link.replace(from, () => to),
      target,
    );
  fs.writeFileSync(target, text.split(old).join(moved), { encoding: 'latin1', mode: stat.mode });
  fs.utimesSync(target, stat.atime, stat.mtime);
}
