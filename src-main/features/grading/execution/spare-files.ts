// Each check gets a new copy of the delivery. What the agent or the last check left alone is moved there, since writing
// and removing it again would cost far more. Its inode and ctime prove that: no command can set those.
import fs from 'node:fs';
import path from 'node:path';
import { tryLstat } from '../../../lib/node/disk';
import type { Folder, FolderEntry } from '../../../platform/folders/folder';
import type { TaskEnvironment } from '../../../platform/sandbox/environment';
import type { SandboxPolicy } from '../../../platform/sandbox/sandbox';

/** ext4, XFS and Btrfs, as `statfs` names them. On tmpfs, for one, a write through `mmap` can leave ctime as it was. */
const FILE_SYSTEMS_WITH_CTIME = new Set([0xef53, 0x58465342, 0x9123683e]);

type Stamp = Pick<fs.Stats, 'dev' | 'ino' | 'ctimeMs' | 'mtimeMs'>;

/** The files that reached a copy inside a moved folder, and so still have their stamps. */
export type MovedFiles = Map<string, Stamp>;

/** A file with the `entry` that was written there, or a folder with its `children`. Without a stamp it cannot be moved. */
interface Stamped {
  name: string;
  stamp?: Stamp;
  entry?: FolderEntry;
  children?: Stamped[];
}

/** Only Linux's sandbox is sure to end every process of a command, which could otherwise go on writing. */
export const canSpareFiles = (copy: string, { off }: SandboxPolicy): boolean =>
  !off && process.platform === 'linux' && FILE_SYSTEMS_WITH_CTIME.has(fs.statfsSync(copy).type);

/** A command may have locked a folder above the file, or put a file or a loop of links in its place. */
function readStamp(file: string): Stamp | undefined {
  try {
    const stat = tryLstat(file);
    return stat && { dev: stat.dev, ino: stat.ino, ctimeMs: stat.ctimeMs, mtimeMs: stat.mtimeMs };
  } catch {
    return undefined;
  }
}

function tryMove(from: string, to: string): boolean {
  try {
    fs.renameSync(from, to);
    return true;
  } catch {
    return false;
  }
}

/** Without reading either. */
const isKnownSame = (a?: FolderEntry, b?: FolderEntry): boolean =>
  a?.kind === 'file' &&
  b?.kind === 'file' &&
  a.executable === b.executable &&
  (a.content === b.content || (a.content.oid !== undefined && a.content.oid === b.content.oid));

function forEachFile(nodes: Stamped[], visit: (file: Stamped) => void): void {
  for (const node of nodes) {
    if (node.children) forEachFile(node.children, visit);
    else visit(node);
  }
}

export class SpareFiles {
  private readonly tree: Stamped[];
  private readonly stampedAt: number;
  /** Where the copy lies, once its command has ended. */
  private shelved?: string;

  /** Call it once a folder and its `environment` are written to `copy`, before a command starts there. */
  constructor(
    { entries, leftOut }: Folder,
    private readonly copy: string,
    environment: TaskEnvironment | undefined,
    moved?: MovedFiles,
  ) {
    const foreign = new Set([...(environment?.folders ?? []), ...(environment?.files ?? []), ...leftOut, '.git']);
    const stampChildren = (prefix: string): Stamped[] =>
      fs.readdirSync(`${copy}/${prefix}`, { withFileTypes: true }).map((child) => {
        const name = prefix + child.name;
        const entry = entries.get(name);
        if (foreign.has(name) || !(child.isDirectory() || (entry && child.isFile()))) return { name };
        const stamp = moved?.get(name) ?? readStamp(`${copy}/${name}`);
        return child.isFile() ? { name, stamp, entry } : { name, stamp, children: stampChildren(`${name}/`) };
      });
    this.tree = stampChildren('');
    fs.chmodSync(copy, fs.statSync(copy).mode);
    this.stampedAt = fs.statSync(copy).ctimeMs;
  }

  /** Moves the copy to a place on the same disk that no command can reach. Until then nothing counts as untouched. */
  tryShelve(place: string): boolean {
    if (tryMove(this.copy, place)) this.shelved = place;
    return this.shelved !== undefined;
  }

  /** The files that are as they were written. */
  listUntouched(): Map<string, FolderEntry> {
    const untouched = new Map<string, FolderEntry>();
    forEachFile(this.tree, (file) => file.entry && this.isUntouched(file) && untouched.set(file.name, file.entry));
    return untouched;
  }

  /** Moves the `wanted` files that are untouched into the empty folder `target`, and returns the names of those. */
  moveInto(target: string, wanted: ReadonlyMap<string, FolderEntry>): { names: Set<string>; moved: MovedFiles } {
    /** The node itself if it can be moved whole, and otherwise the largest parts of it that can. */
    const findMovable = (node: Stamped): Stamped[] => {
      const { name, entry, children } = node;
      if (!children) return isKnownSame(entry, wanted.get(name)) && this.isUntouched(node) ? [node] : [];
      const parts = children.flatMap(findMovable);
      const isWhole = children.length > 0 && children.every((child, at) => child === parts[at]);
      return isWhole && this.isUntouched(node) ? [node] : parts;
    };
    const names = new Set<string>();
    const moved: MovedFiles = new Map();
    let parent = target;
    for (const node of this.tree.flatMap(findMovable)) {
      const place = `${target}/${node.name}`;
      if (parent !== path.dirname(place)) fs.mkdirSync((parent = path.dirname(place)), { recursive: true });
      if (!tryMove(`${this.shelved}/${node.name}`, place)) continue;
      forEachFile([node], ({ name, stamp }) => {
        names.add(name);
        if (node.children && stamp) moved.set(name, stamp);
      });
    }
    return { names, moved };
  }

  private isUntouched({ name, stamp: was }: Stamped): boolean {
    // The disk's clock moves in ticks, and a second write within one would not show.
    if (!was || was.ctimeMs >= this.stampedAt || this.shelved === undefined) return false;
    const is = readStamp(`${this.shelved}/${name}`);
    return is?.dev === was.dev && is.ino === was.ino && is.ctimeMs === was.ctimeMs;
  }
}
