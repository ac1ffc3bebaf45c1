// Each check gets a new copy of the delivery, with new folders. A file that the last check left alone is moved there,
// since writing and removing it again would cost far more. Its inode and ctime prove that: no command can set those.
import fs from 'node:fs';
import path from 'node:path';
import { tryLstat } from '../../../lib/node/disk';
import { foldersAbove } from '../../../lib/paths';
import type { Folder } from '../../../platform/folders/folder';
import type { SandboxPolicy } from '../../../platform/sandbox/sandbox';

/** ext4, XFS and Btrfs, as `statfs` names them. On tmpfs, for one, a write through `mmap` can leave ctime as it was. */
const FILE_SYSTEMS_WITH_CTIME = new Set([0xef53, 0x58465342, 0x9123683e]);

type Stamp = Pick<fs.Stats, 'dev' | 'ino' | 'ctimeMs'>;

/** Only Linux's sandbox is sure to end every process of a command, which could otherwise go on writing. */
export const canSpareFiles = (copy: string, { off }: SandboxPolicy): boolean =>
  !off && process.platform === 'linux' && FILE_SYSTEMS_WITH_CTIME.has(fs.statfsSync(copy).type);

/** A command may have locked a folder above the file, or put a file or a loop of links in its place. */
function tryLstatWithin(root: string, name: string): fs.Stats | undefined {
  try {
    return tryLstat(`${root}/${name}`);
  } catch {
    return undefined;
  }
}

function tryRename(from: string, to: string): boolean {
  try {
    fs.renameSync(from, to);
    return true;
  } catch {
    return false;
  }
}

export class SpareFiles {
  private readonly stamps = new Map<string, Stamp>();
  private shelved?: string;

  /**
   * Call it before the command starts in `copy`. `shelf` is an empty folder on the same disk, which the command cannot
   * reach. At `setUpPaths` the copy may hold the environment's files in place of the delivery's.
   */
  constructor(
    readonly files: Folder,
    private readonly copy: string,
    readonly shelf: string,
    setUpPaths: string[],
  ) {
    const isSetUp = new Set(setUpPaths);
    for (const name of files.entries.keys()) {
      if (isSetUp.size > 0 && [name, ...foldersAbove(name)].some((at) => isSetUp.has(at))) continue;
      const stat = tryLstatWithin(copy, name);
      if (stat?.isFile()) this.stamps.set(name, { dev: stat.dev, ino: stat.ino, ctimeMs: stat.ctimeMs });
    }
    // The disk's clock moves in ticks, and a second write within one would not show.
    fs.chmodSync(shelf, 0o700);
    const now = fs.statSync(shelf).ctimeMs;
    for (const [name, { ctimeMs }] of this.stamps) if (ctimeMs >= now) this.stamps.delete(name);
  }

  /** Moves the copy away, once the command has ended. Until then no file can be taken. */
  shelve(): void {
    const shelved = path.join(this.shelf, 'copy');
    if (tryRename(this.copy, shelved)) this.shelved = shelved;
  }

  /** Moves a file to `target` if it is as it was before the command. Returns whether it did. */
  take(name: string, target: string): boolean {
    const was = this.stamps.get(name);
    const is = was && this.shelved && tryLstatWithin(this.shelved, name);
    if (!is || is.dev !== was.dev || is.ino !== was.ino || is.ctimeMs !== was.ctimeMs) return false;
    return tryRename(`${this.shelved}/${name}`, target);
  }
}
