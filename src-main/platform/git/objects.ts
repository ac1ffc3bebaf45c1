// Reads commits, trees and files from a user's repository, in as few calls to git as it can.
import { CutpointError } from '../../lib/errors';
import type { FolderEntry } from '../folders/folder';
import { GitError, type GitObjectSource, readGitBatch, runGit } from './run';

/** Reading a blob prefetches others that were listed with it, up to this many bytes. */
const MAX_BATCH_BYTES = 8 * 1024 * 1024;
const SUBMODULE_MODE = '160000';
const EMPTY_TREES = {
  sha1: '4b825dc642cb6eb9a060e54bf8d69288fbee4904',
  sha256: '6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321',
};
/** A file up to this size is kept in memory once read. A larger one is read on its own, and kept until the next. */
const MAX_CACHED_BYTES = 256 * 1024;
const COMMIT_FORMAT = '--format=%H%x00%T%x00%P%x00%ct%x00%at%x00%ce%x00%s';

export interface Commit {
  oid: string;
  tree: string;
  parents: string[];
  /** When it was committed, in epoch milliseconds. */
  time: number;
  /** When its change was first committed. A rebase or an amend keeps this time. */
  authorTime: number;
  /** The committer's e-mail address. */
  committer: string;
  subject: string;
}

/** A path that is there, with no entry if its object is missing or it is a submodule. */
export type TreeFiles = Map<string, FolderEntry | undefined>;
/** Null for a path that was removed. */
export type TreeChanges = Map<string, FolderEntry | undefined | null>;

export type TreePair = [from: string, to: string];

export interface TreeScope {
  /** A folder of the tree, ending with a slash, to which all paths are relative. */
  prefix?: string;
  /** Only these paths. */
  paths?: string[];
  /** Called for each submodule, with the commit that the tree at that index of the list pins. */
  onSubmodule?: (path: string, commit: string, index: number) => void;
}

function parseCommit(line: string): Commit {
  const [oid = '', tree = '', parents = '', committed, authored, committer = '', subject = ''] = line.split('\0');
  return {
    oid,
    tree,
    parents: parents.split(' ').filter(Boolean),
    time: Number(committed) * 1000,
    authorTime: Number(authored) * 1000,
    committer,
    subject,
  };
}

export class GitObjectReader {
  private readonly sizes = new Map<string, number>();
  private readonly blobs = new Map<string, Buffer>();
  private lastLarge?: string;

  constructor(readonly objects: GitObjectSource) {}

  /** The full ids of those that are there and of that type, by the name that was given. */
  resolve(names: string[], type: 'commit' | 'tree'): Map<string, string> {
    const peeled = names.map((name) => `${name}^{${type}}`);
    const lines = this.lines(['cat-file', '--batch-check'], peeled);
    return new Map(
      names.flatMap((name, at) => (lines[at]?.split(' ')[1] === type ? [[name, lines[at].split(' ')[0] ?? '']] : [])),
    );
  }

  /** Those of the commits that are there, in the order given and each once. An id may be abbreviated. */
  commits(oids: string[]): Commit[] {
    return this.log(oids, ['--no-walk=unsorted']);
  }

  /** All that the tips reach back to a time, and the first commits beyond it. */
  commitsSince(tips: string[], time: number): Commit[] {
    return this.log(tips, [`--max-age=${Math.max(0, Math.floor(time / 1000))}`, '--boundary']);
  }

  /** A commit and its first parents, newest first. */
  firstParents(tip: string, maxCount: number): Commit[] {
    return this.log([tip], ['--first-parent', `--max-count=${maxCount}`]);
  }

  /** Those of the paths that any commit which the tips reach has had. */
  everTracked(tips: string[], scope: TreeScope & { paths: string[] }): string[] {
    const options = ['--ignore-missing', '--format=', '--name-only', '-z', '--no-renames', '--diff-filter=A'];
    const listed = runGit(this.objects, ['log', ...options, '--stdin', ...pathArguments(scope)], tips).toString();
    const added = new Set(listed.split(/\0\n*/));
    return scope.paths.filter((path) => added.has(`${scope.prefix ?? ''}${path}`));
  }

  /** The object id at each path of a tree, without a look at the objects. */
  ids(tree: string, prefix = ''): Map<string, string> {
    return new Map(this.list(tree, { prefix }).map(({ path, oid }) => [path, oid]));
  }

  files(tree: string, scope: TreeScope = {}): TreeFiles {
    return this.series([tree], scope)[0] as TreeFiles;
  }

  /** The files of many trees, in two calls to git. */
  trees(trees: string[]): TreeFiles[] {
    const empty = this.objects.sha256 ? EMPTY_TREES.sha256 : EMPTY_TREES.sha1;
    const pairs = trees.map((tree): TreePair => [empty, tree]);
    return this.changes(pairs, {}) as TreeFiles[];
  }

  /** For each tree of a list, what differs from the one before. The first has all its files. */
  series(trees: string[], scope: TreeScope = {}): TreeChanges[] {
    if (trees[0] === undefined) return [];
    const pairs = trees.slice(1).map((tree, at): TreePair => [trees[at] as string, tree]);
    return this.withEntries([this.list(trees[0], scope), ...this.diff(pairs, scope)], scope);
  }

  /** For each pair of trees, what differs from the first to the second. */
  changes(pairs: TreePair[], { prefix }: TreeScope): TreeChanges[] {
    return this.withEntries(this.diff(pairs, { prefix }), {});
  }

  private withEntries(listings: TreeRow[][], { onSubmodule }: TreeScope): TreeChanges[] {
    const unread = new Set(listings.flat().flatMap(({ mode, oid }) => (/^1[02]/.test(mode) ? oid : [])));
    this.readSizes(unread);
    const entries = new Map<string, FolderEntry | undefined>();
    return listings.map((rows, index) => {
      const changes: TreeChanges = new Map();
      for (const { mode, oid, path } of rows) {
        if (mode === SUBMODULE_MODE) onSubmodule?.(path, oid, index);
        if (!entries.has(mode + oid)) entries.set(mode + oid, this.entry(mode, oid, unread));
        changes.set(path, mode === '000000' ? null : entries.get(mode + oid));
      }
      return changes;
    });
  }

  /** The blobs in `prefetch` are read in the same call, as far as they fit, and are taken out of that set. */
  private blob(oid: string, prefetch: Set<string>): Buffer {
    const isSmall = (this.sizes.get(oid) ?? 0) <= MAX_CACHED_BYTES;
    if (!this.blobs.has(oid)) {
      if (!isSmall) this.blobs.delete(this.lastLarge ?? '');
      this.readBatch(oid, isSmall ? prefetch : new Set());
    }
    if (!isSmall) this.lastLarge = oid;
    const blob = this.blobs.get(oid);
    if (blob) return blob;
    throw new CutpointError('damaged', `The project's git object ${oid} cannot be read. Check it with \`git fsck\`.`);
  }

  private lines(args: string[], input: string[]): string[] {
    return input.length === 0 ? [] : runGit(this.objects, args, input).toString().split('\n').slice(0, -1);
  }

  private log(tips: string[], options: string[]): Commit[] {
    return this.lines(['log', '--ignore-missing', COMMIT_FORMAT, ...options, '--stdin'], tips).map(parseCommit);
  }

  private list(tree: string, scope: TreeScope): TreeRow[] {
    const listed = runGit(this.objects, ['ls-tree', '-r', '-z', tree, ...pathArguments(scope)]).toString();
    return [...listed.matchAll(/(\d+) \w+ (\w+)\t([^\0]*)\0/g)].flatMap((match) => parseTreeRow(match, scope));
  }

  private diff(pairs: TreePair[], scope: TreeScope): TreeRow[][] {
    if (pairs.length === 0) return [];
    const args = ['diff-tree', '--stdin', '-r', '-z', '--no-renames', '--no-abbrev', ...pathArguments(scope)];
    const input = pairs.map((pair) => pair.join(' '));
    const listed = runGit(this.objects, args, input).toString();
    const diffs: TreeRow[][] = [];
    for (const match of listed.matchAll(/\w+ \w+\n|:\d+ (\d+) \w+ (\w+) \w\0([^\0]*)\0/gy)) {
      if (match[1] === undefined) diffs.push([]);
      else diffs.at(-1)?.push(...parseTreeRow(match, scope));
    }
    if (diffs.length !== pairs.length) throw new GitError('some of its trees are missing');
    return diffs;
  }

  private readSizes(oids: Set<string>): void {
    const fresh = [...oids].filter((oid) => !this.sizes.has(oid));
    for (const line of this.lines(['cat-file', '--batch-check'], fresh)) {
      const [oid = '', type, size] = line.split(' ');
      if (type === 'blob') this.sizes.set(oid, Number(size));
    }
  }

  private entry(mode: string, oid: string, prefetch: Set<string>): FolderEntry | undefined {
    const size = this.sizes.get(oid);
    if (size === undefined) return undefined;
    const read = (): Buffer => this.blob(oid, prefetch);
    if (mode === '120000') return { kind: 'link', target: read().toString() };
    const content = { size, read, oid: this.objects.sha256 ? undefined : oid };
    return { kind: 'file', content, executable: mode === '100755' };
  }

  private readBatch(oid: string, prefetch: Set<string>): void {
    const batch = new Set([oid]);
    let bytes = 0;
    for (const other of prefetch) {
      const size = this.blobs.has(other) ? undefined : this.sizes.get(other);
      if (size === undefined || size > MAX_CACHED_BYTES) prefetch.delete(other);
      else if ((bytes += size) > MAX_BATCH_BYTES) break;
      else batch.add(other);
    }
    for (const name of batch) prefetch.delete(name);
    try {
      for (const { oid: name, type, bytes: blob } of readGitBatch(this.objects, [...batch]))
        if (type === 'blob' && blob) this.blobs.set(name, blob);
    } catch (error) {
      if (!(error instanceof GitError)) throw error;
    }
  }
}

interface TreeRow {
  mode: string;
  oid: string;
  path: string;
}

function parseTreeRow([, mode = '', oid = '', name = '']: RegExpMatchArray, { prefix = '' }: TreeScope): TreeRow[] {
  return name.startsWith(prefix) ? [{ mode, oid, path: name.slice(prefix.length) }] : [];
}

function pathArguments({ prefix = '', paths }: TreeScope): string[] {
  return paths ? ['--', ...paths.map((path) => prefix + path)] : [];
}
