// A sequence of git trees, stored as the first one and the changes from each to the next.
import { getOrCompute } from '../../../lib/maps';
import { baseName, foldersAbove } from '../../../lib/paths';
import type { FolderEntry } from '../../../platform/folders/folder';
import type { Commit, GitObjectReader, TreeChanges, TreeScope } from '../../../platform/git/objects';
import { GitError } from '../../../platform/git/run';
import { countBefore } from '../evidence/steps';

/** Null if the tree does not have the path, undefined if it does but the object is missing. */
export type TreeEntry = FolderEntry | undefined | null;

export class TreeSeries {
  /** For each tree, what differs from the one before. The first has everything. */
  readonly changes: TreeChanges[];
  private readonly versions = new Map<string, { seq: number; entry: TreeEntry }[]>();

  constructor(reader: GitObjectReader, trees: string[], scope: TreeScope) {
    this.changes = reader.series(trees, scope);
    this.changes.forEach((changes, seq) => {
      for (const [path, entry] of changes) getOrCompute(this.versions, path, () => []).push({ seq, entry });
    });
  }

  get paths(): string[] {
    return [...this.versions.keys()];
  }

  at(path: string, index: number): TreeEntry {
    const versions = this.versions.get(path) ?? [];
    const version = versions[countBefore(versions, index + 1) - 1];
    return version ? version.entry : null;
  }

  /** Whether every tree has one and the same version of the path. */
  isConstant(path: string): boolean {
    const versions = this.versions.get(path);
    return versions?.length === 1 && versions[0]?.seq === 0;
  }

  /** Whether a folder above the path is itself an entry (a link or a submodule), which git does not look into. */
  hidesBelow(path: string, index: number): boolean {
    return foldersAbove(path).some((folder) => this.at(folder, index) !== null);
  }

  /** Every version of the files that have this name. */
  named(name: string): [string, FolderEntry][] {
    return [...this.versions]
      .filter(([path]) => baseName(path) === name)
      .flatMap(([path, versions]) =>
        versions.flatMap(({ entry }): [string, FolderEntry][] => (entry ? [[path, entry]] : [])),
      );
  }
}

/** A few paths, as each of many commits has them. */
export class CommitFiles {
  private readonly indexes = new Map<string, number>();
  private readonly trees?: TreeSeries;

  constructor(reader: GitObjectReader, commits: Commit[], scope: TreeScope & { paths: string[] }) {
    // Neighbours in time differ least.
    let trees = [...new Set(commits.toSorted((a, b) => a.time - b.time).map(({ tree }) => tree))];
    if (scope.paths.length === 0 || trees.length < 2) return;
    try {
      this.trees = new TreeSeries(reader, trees, scope);
    } catch (error) {
      if (!(error instanceof GitError)) throw error;
      // A partial clone has commits without their trees.
      trees = [...reader.resolve(trees, 'tree').keys()];
      this.trees = new TreeSeries(reader, trees, scope);
    }
    trees.forEach((tree, index) => this.indexes.set(tree, index));
  }

  /** Null if the commit does not have the path, undefined if that or its content is not known. */
  at({ tree }: Commit, path: string): TreeEntry {
    const index = this.indexes.get(tree);
    return index === undefined ? undefined : this.trees?.at(path, index);
  }
}
