// Finds the files that a check's `path` matches, and the unreadable places that might have held more matches.
import fs from 'node:fs';
import path from 'node:path';
import { getOrCompute } from '../../lib/maps';
import { withTimeLimit } from '../../lib/node/time-limit';
import { baseName, comparePaths, foldersAbove } from '../../lib/paths';
import { type Content, type Folder, type FolderEntry, followLinks } from '../../platform/folders/folder';
import { isJunkName, isLeftOutName, scanFolder } from '../../platform/folders/scan';
import { relativizeLink } from './links';
import { isUnder, parsePathPattern, type PathPattern } from './path-pattern';

export interface PathMatch {
  path: string;
  /** Absent for a link that leads to no file of the folder. */
  content?: Content;
  link?: { target: string; leads: 'inside' | 'outside' | 'nowhere' };
}

export interface PathSelection {
  files: PathMatch[];
  folders: string[];
  /** Places that could hold a match, but cannot be read or were not kept. */
  unseen: string[];
  /** Dependency and cache folders that could hold a match, and that the path does not name. */
  skipped: string[];
}

/** The paths in a folder. A left-out folder, such as `node_modules`, is scanned only when a pattern names it. */
class Listing {
  private readonly entries = new Map<string, FolderEntry>();
  private readonly folders = new Set<string>(['']);
  private readonly unreadable = new Set<string>();
  private readonly entered = new Set<string>();
  private readonly leftOut: Set<string>;

  constructor(private readonly folder: Folder) {
    this.leftOut = new Set(folder.leftOut);
    this.add('', folder);
  }

  private add(prefix: string, { entries, emptyFolders, leftOut, unreadable = [] }: Folder): void {
    const placed = (name: string): string => {
      const whole = prefix && name ? `${prefix}/${name}` : prefix + name;
      for (const above of foldersAbove(whole)) this.folders.add(above);
      return whole;
    };
    for (const [name, entry] of entries) {
      const whole = placed(name);
      this.entries.set(whole, relativizeLink(this.folder.root, whole, entry));
    }
    for (const name of [...emptyFolders, ...leftOut]) this.folders.add(placed(name));
    for (const name of unreadable) this.unreadable.add(placed(name));
  }

  /** A left-out name can also be a file or a link, as the `.git` of a worktree is. */
  private enter(name: string): void {
    if (this.folder.root === undefined || this.entered.has(name)) return;
    try {
      this.add(name, scanFolder(path.join(this.folder.root, name), { everything: true }));
      if (this.entries.has(name)) this.folders.delete(name);
    } catch {
      this.unreadable.add(name);
    }
    this.entered.add(name);
  }

  private resolve(name: string): string | undefined {
    for (;;) {
      const reached = followLinks(this.entries, name);
      if (reached === undefined || this.folder.root === undefined) return reached;
      const closed = foldersAbove(reached).find((above) => this.leftOut.has(above) && !this.entered.has(above));
      if (closed === undefined) return reached;
      this.enter(closed);
    }
  }

  has(name: string): boolean {
    return this.entries.has(name) || this.folders.has(name);
  }

  private toMatch(shown: string, name: string, entry: FolderEntry): PathMatch {
    if (entry.kind === 'file') return { path: shown, content: entry.content };
    const { target } = entry;
    const reached = this.resolve(name);
    if (reached === undefined) return { path: shown, link: { target, leads: 'outside' } };
    const end = this.entries.get(reached);
    const content = end?.kind === 'file' ? end.content : undefined;
    return { path: shown, link: { target, leads: this.has(reached) ? 'inside' : 'nowhere' }, content };
  }

  private isFile(name: string): boolean {
    try {
      return fs.lstatSync(path.join(this.folder.root ?? '', name)).isFile();
    } catch {
      return false;
    }
  }

  select({ literal, glob, names, matchesExplicitly }: PathPattern): PathSelection {
    const base = glob?.base ?? literal;
    const real = this.resolve(base) ?? base;
    // What lies behind a link to a folder is shown under the name by which the check asked for it.
    const redirected = real !== base && (this.folders.has(real) || !this.entries.has(base));
    const shown = (name: string): string =>
      redirected && isUnder(real, name) ? path.posix.join(base, name.slice(real.length)) : name;
    const named = (name: string): boolean => names.has(baseName(name).normalize()) || isUnder(name, real);
    const isDependency = (name: string): boolean => this.leftOut.has(name) || isLeftOutName(baseName(name));
    const isSkipped = (name: string): boolean =>
      isDependency(name)
        ? !named(name)
        : isJunkName(baseName(name)) && !named(name) && !matchesExplicitly(baseName(name));
    const inSkipped = (name: string): boolean => [name, ...foldersAbove(name)].some((at) => at !== '' && isSkipped(at));

    const covered = new Map<string, boolean>();
    const matches = (name: string): boolean => {
      if (!covered.has(name)) {
        const seen = shown(name).normalize();
        const [above] = foldersAbove(name);
        const itself = seen === literal || (glob?.matches(seen) ?? false);
        covered.set(name, itself || (above !== undefined && matches(above)));
      }
      return covered.get(name) === true;
    };
    const mayHold = (name: string): boolean =>
      isUnder(name, real) || matches(name) || (glob?.deep === true && isUnder(real, name));

    const reachable = [...this.leftOut].filter(mayHold);
    for (const name of reachable.filter(named)) this.enter(name);
    const matching = (all: Iterable<string>): string[] =>
      withTimeLimit('The glob', () => [...all].filter((name) => matches(name) && !inSkipped(name)));
    const files = matching(this.entries.keys()).flatMap((name) => {
      const entry = this.entries.get(name);
      return entry && !(redirected && name === base) ? [this.toMatch(shown(name), name, entry)] : [];
    });
    const folders = matching(this.folders).map(shown);

    const lost = [...this.leftOut].filter((name) => !this.entered.has(name));
    const behind = files.flatMap(({ path: name, link }) => {
      const reached = link && this.resolve(name);
      const isUnreadable = reached !== undefined && [...this.unreadable, ...lost].some((at) => isUnder(at, reached));
      return isUnreadable ? [name] : [];
    });
    const unreadable = [...this.unreadable].filter(
      (name) => !inSkipped(name) && (matches(name) || (mayHold(name) && !this.isFile(name))),
    );
    return {
      files: files.sort((a, b) => comparePaths(a.path, b.path)),
      folders: folders.sort(comparePaths),
      unseen: [...unreadable, ...behind, ...reachable.filter((name) => named(name) && !this.entered.has(name))],
      skipped: reachable.filter((name) => !named(name)),
    };
  }
}

export class PathSelector {
  private readonly listings = new Map<Folder, Listing>();

  constructor(
    private readonly workspace: Folder,
    private readonly delivery: Folder,
  ) {}

  inWorkspace(given: string): PathSelection {
    return this.getListing(this.workspace).select(this.parsePattern(given));
  }

  inDelivery(given: string): PathSelection {
    return this.getListing(this.delivery).select(this.parsePattern(given));
  }

  isUndecided(name: string): boolean {
    return this.delivery.undecided?.includes(name) ?? false;
  }

  /** Only the workspace can turn a glob into a plain name. Otherwise a delivery could, with a file named `*.py`. */
  private parsePattern(given: string): PathPattern {
    const pattern = parsePathPattern(given);
    const plain = pattern.glob && this.getListing(this.workspace).has(pattern.literal);
    return plain ? { ...pattern, glob: undefined } : pattern;
  }

  private getListing(folder: Folder): Listing {
    return getOrCompute(this.listings, folder, () => new Listing(folder));
  }
}
