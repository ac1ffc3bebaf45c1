// File access for log readers, so that they work the same on the disk and on the library's copy.
import fs from 'node:fs';
import path from 'node:path';
import { tryStat } from '../../../lib/node/disk';

/** The files that a reader may look at: the disk, or the library's copy of it. */
export interface LogFiles {
  /** The plain files in a folder, and in the folders up to `depth` below it. Links are not followed. */
  list(folder: string, depth?: number): string[];
  size(file: string): number;
  blocks(file: string): Iterable<Buffer>;
  /** Where the git repository that was at `gitdir` is on this machine, if anywhere. */
  repository(gitdir: string): string | undefined;
}

const BLOCK_BYTES = 1 << 20;

/**
 * Reads only as far as the file went when it was opened, since a log may be growing. Blocks are no larger than the
 * file: a megabyte for each of thousands of small backups keeps the garbage collector busy.
 */
function* readSizedBlocks(file: string): Generator<Buffer> {
  const descriptor = fs.openSync(file, 'r');
  try {
    for (let left = fs.fstatSync(descriptor).size; left > 0;) {
      const block = Buffer.allocUnsafe(Math.min(left, BLOCK_BYTES));
      const length = fs.readSync(descriptor, block, 0, block.length, null);
      if (length === 0) return;
      left -= length;
      yield block.subarray(0, length);
    }
  } finally {
    fs.closeSync(descriptor);
  }
}

export const DISK_FILES: LogFiles = {
  list(folder, depth = 0) {
    if (!tryStat(folder)?.isDirectory()) return [];
    return fs
      .readdirSync(folder, { withFileTypes: true })
      .flatMap((entry) => {
        const file = path.join(folder, entry.name);
        if (entry.isFile()) return [file];
        return entry.isDirectory() && depth > 0 ? DISK_FILES.list(file, depth - 1) : [];
      })
      .sort();
  },
  size: (file) => fs.statSync(file).size,
  blocks: readSizedBlocks,
  repository: (gitdir) => (tryStat(path.join(gitdir, 'HEAD'))?.isFile() ? gitdir : undefined),
};

/** A file's name relative to the log's folder, so that a log which moved is still the same log. */
export function relativeToLog(log: string, file: string): string {
  return path.relative(path.dirname(log), file).replaceAll(path.sep, '/');
}

export const hasLogFile = (files: LogFiles, file: string): boolean => files.list(path.dirname(file)).includes(file);

export function readWholeFile(files: LogFiles, file: string): Buffer {
  const blocks = [...files.blocks(file)];
  return blocks.length === 1 && blocks[0] ? blocks[0] : Buffer.concat(blocks);
}

/** Records the length of each file that is read to its end, so that import can copy exactly what was read. */
export function trackLengths(files: LogFiles, lengths: Map<string, number>): LogFiles {
  return {
    ...files,
    *blocks(file) {
      let length = 0;
      for (const block of files.blocks(file)) {
        length += block.length;
        yield block;
      }
      lengths.set(file, length);
    },
  };
}
