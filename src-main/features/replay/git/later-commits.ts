// Reads the history after a session. It explains today's files and raises doubts, but never supplies content.
import type { Commit, GitObjectReader, TreeChanges } from '../../../platform/git/objects';
import type { Repository } from '../../../platform/git/refs';
import { GitError } from '../../../platform/git/run';
import type { FileBody } from '../content/file-body';
import type { TreeEntry } from './trees';

/** How far today's branch is followed back to the time of the session. */
const MAX_FIRST_PARENTS = 20_000;

export interface LaterVersion {
  commit: Commit;
  entry: TreeEntry;
}

export class LaterCommits {
  private today?: Map<string, string>;
  private atSessionEnd?: Map<string, string>;
  private changes?: [Commit, TreeChanges][];

  /** `rewritten` are the rebased or squashed commits that hold the session's work, oldest first. */
  constructor(
    private readonly repository: Repository,
    private readonly reader: GitObjectReader,
    private readonly rewritten: Commit[],
    private readonly sessionEnd: number,
  ) {}

  isTrackedToday(path: string): boolean {
    return (this.today ??= this.readBlobIds(this.repository.head)).has(path);
  }

  /** Whether today's branch had these very bytes by the end of the session. */
  wasOnTodaysBranch(path: string, body: FileBody): boolean {
    const { head } = this.repository;
    if (!this.atSessionEnd) {
      const ancestors = head === undefined ? [] : this.reader.firstParents(head, MAX_FIRST_PARENTS);
      this.atSessionEnd = this.readBlobIds(ancestors.find(({ time }) => time <= this.sessionEnd)?.oid);
    }
    return this.atSessionEnd.get(path) === body.oid;
  }

  get rewrittenPaths(): string[] {
    return this.rewrittenChanges().flatMap(([, changes]) => [...changes.keys()]);
  }

  /** The file as each rewritten commit that changes it has it. */
  rewrittenVersions(path: string): LaterVersion[] {
    return this.rewrittenChanges().flatMap(([commit, changes]) =>
      changes.has(path) ? { commit, entry: changes.get(path) } : [],
    );
  }

  /** What differs from one commit to another. */
  differences(from: string, to: string): TreeChanges {
    const [changes] = this.unlessMissing(() => this.reader.changes([[from, to]], this.repository)) ?? [];
    return changes ?? (new Map() as TreeChanges);
  }

  private rewrittenChanges(): [Commit, TreeChanges][] {
    if (!this.changes) {
      const parentCommits = this.reader.commits(this.rewritten.flatMap(({ parents }) => parents));
      const parents = new Map(parentCommits.map(({ oid, tree }) => [oid, tree]));
      const commits = this.rewritten.filter((commit) => parents.has(commit.parents[0] ?? ''));
      const parentTree = (commit: Commit): string => parents.get(commit.parents[0] ?? '') ?? '';
      const pairs = commits.map((commit): [string, string] => [parentTree(commit), commit.tree]);
      const changes = this.unlessMissing(() => this.reader.changes(pairs, this.repository)) ?? [];
      this.changes = changes.map((changed, at) => [commits[at] as Commit, changed]);
    }
    return this.changes;
  }

  private readBlobIds(commit: string | undefined): Map<string, string> {
    const ids =
      commit === undefined ? undefined : this.unlessMissing(() => this.reader.ids(commit, this.repository.prefix));
    return ids ?? new Map<string, string>();
  }

  /** A partial clone may lack the trees of any commit. */
  private unlessMissing<T>(read: () => T): T | undefined {
    try {
      return read();
    } catch (error) {
      if (error instanceof GitError) return undefined;
      throw error;
    }
  }
}
