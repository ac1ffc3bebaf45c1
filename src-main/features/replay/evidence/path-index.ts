// Every file and folder path that the project may have had during a session, each under one canonical spelling.
import { getOrCompute } from '../../../lib/maps';
import {
  baseName,
  foldersAbove,
  ignoresCase,
  isWindowsPath,
  isWorkspacePath,
  parentPath,
  relativeToRoot,
  resolveRecorded,
} from '../../../lib/paths';
import { isLeftOutName } from '../../../platform/folders/scan';
import type { WorkFolder } from '../work-folders';
import { globBase, globMatcher } from './lookups';

export class PathIndex {
  private readonly files = new Set<string>();
  private readonly tracked = new Set<string>();
  private readonly children = new Map<string, Set<string>>([['', new Set()]]);
  private readonly spellings?: Map<string, string>;
  private readonly names = new Map<string, string>();
  private readonly links = new Map<string, string>();

  readonly root: string;

  constructor(
    private readonly folder: WorkFolder,
    private readonly leftOut: ReadonlySet<string>,
  ) {
    this.root = folder.root;
    if (ignoresCase(folder.root)) this.spellings = new Map();
  }

  /** Replay's name for an absolute recorded path: relative if it is in the project, and otherwise absolute. */
  nameFor(recorded: string): string {
    return getOrCompute(this.names, recorded, () => {
      const { root, aliases, nested } = this.folder;
      const inside = [root, ...aliases]
        .map((name) => relativeToRoot(name, recorded))
        .find((path) => path !== undefined);
      const relative = nested.some((worktree) => relativeToRoot(worktree, recorded) !== undefined) ? undefined : inside;
      if (relative !== undefined) return this.canonicalCase(relative);
      return recorded.startsWith('/') ? recorded : `/${recorded}`;
    });
  }

  /** Resolves a path through every symbolic link that the project ever had. */
  resolveLinks(path: string): string {
    for (let hops = 0; this.links.size > 0 && hops < 8; hops++) {
      const link = [path, ...foldersAbove(path)].find((place) => this.links.has(place));
      if (link === undefined) break;
      const target = this.links.get(link);
      path = (target + path.slice(link.length)).replace(/^\/(?=.)/, target === '' ? '' : '/');
    }
    return path;
  }

  addLink(path: string, target: string): void {
    this.links.set(path, this.nameFor(resolveRecorded(resolveRecorded(this.root, parentPath(path)), target)));
  }

  /** `exact`: this spelling comes from the disk, so it is kept even if another differs from it only in case. */
  addFile(path: string, exact = false): void {
    if (exact) this.canonicalCase(path);
    if (path === '' || this.files.has(path)) return;
    this.files.add(path);
    this.addToParent(path);
  }

  /** A file that git has is part of the project wherever it lies. */
  addTracked(path: string): void {
    this.addFile(path, true);
    this.tracked.add(path);
  }

  addFolder(path: string): void {
    if (this.children.has(path)) return;
    this.children.set(path, new Set());
    this.addToParent(path);
  }

  isFile(path: string): boolean {
    return this.files.has(path);
  }

  isFolder(path: string): boolean {
    return this.children.has(path);
  }

  childrenOf(folder: string): string[] {
    return [...(this.children.get(folder) ?? [])].filter((path) => folder !== '' || !path.startsWith('/'));
  }

  /** Files and folders, at any depth. */
  below(folder: string): string[] {
    return this.childrenOf(folder).flatMap((child) => [child, ...this.below(child)]);
  }

  matching(glob: string): string[] {
    const base = globBase(glob);
    const deep = glob.includes('/', base === '' ? 0 : base.length + 1);
    const matches = globMatcher(glob);
    return (deep ? this.below(base) : this.childrenOf(base)).filter((path) => matches(path)).sort();
  }

  /** The files that a workspace may hold. */
  inProject(): string[] {
    return [...this.files].filter((path) => isWorkspacePath(path) && this.isStored(path));
  }

  /** False for dependency and cache folders, and all in them that git does not track. */
  isStored(path: string): boolean {
    if (this.tracked.has(path)) return true;
    return [path, ...foldersAbove(path)].every((place) => !this.leftOut.has(place) && !isLeftOutName(baseName(place)));
  }

  private addToParent(path: string): void {
    const parent = parentPath(path);
    this.addFolder(parent);
    this.children.get(parent)?.add(path);
  }

  private canonicalCase(path: string): string {
    if (!this.spellings || path === '' || this.files.has(path)) return path;
    // macOS also takes an accented letter for the letter followed by its accent.
    const normal = isWindowsPath(this.folder.root) ? path : path.normalize();
    return getOrCompute(this.spellings, normal.toLowerCase(), () => {
      const parent = this.canonicalCase(parentPath(path));
      return parent === '' ? path : `${parent}/${baseName(path)}`;
    });
  }
}
