// The commits from around the time of a session, and the branches that they were on.
import { getOrCompute } from '../../../../lib/maps';
import { escapeRegExp } from '../../../../lib/words';
import type { Commit, GitObjectReader } from '../../../../platform/git/objects';
import type { Repository } from '../../../../platform/git/refs';
import type { Span } from '../../../sessions/shared/events';

export const DAY = 24 * 3600 * 1000;
/** How far a checkout may lag behind its branch and still be recognised without its id. */
const LOOK_BACK_MS = 30 * DAY;
const MAX_PER_BRANCH = 60;
const MAX_SIDE_TIPS = 40;
const MAX_DURING_SESSION = 200;

const newestFirst = (a: Commit, b: Commit): number => b.time - a.time;

export class CommitGraph {
  private readonly byId = new Map<string, Commit>();
  private readonly byPrefix = new Map<string, Commit[]>();
  private readonly byBranch = new Map<string | undefined, Commit[]>();

  /** `named` are the ids in the log, which may be abbreviated, unreachable or gone. */
  constructor(
    private readonly repository: Repository,
    reader: GitObjectReader,
    named: string[],
    private readonly session: Span,
  ) {
    const { head, headLog, refs } = repository;
    const branches = Object.entries(refs).flatMap(([name, ref]) => (name === 'refs/stash' ? [] : ref));
    const visited = [...headLog, ...branches.flatMap(({ log }) => log)].map(({ to }) => to);
    const tips = [...new Set([...(head ? [head] : []), ...branches.map(({ oid }) => oid), ...visited, ...named])];
    this.add(reader.commitsSince(tips, session.start - LOOK_BACK_MS));
    this.add(reader.commits(tips.filter((id) => !this.find(id))));
    const parents = named.flatMap((id) => this.find(id)?.parents ?? []);
    this.add(reader.commits(parents.filter((id) => !this.byId.has(id))));
  }

  get all(): Commit[] {
    return [...this.byId.values()];
  }

  /** By its id, whole or abbreviated. */
  find(id: string | undefined): Commit | undefined {
    return id === undefined ? undefined : this.byPrefix.get(id.slice(0, 7))?.find(({ oid }) => oid.startsWith(id));
  }

  parentOf({ parents }: Commit): Commit | undefined {
    return this.byId.get(parents[0] ?? '');
  }

  /** The commit and its first parents, as far back as they were read. */
  *firstParents(tip: Commit | undefined): Generator<Commit> {
    for (let commit = tip; commit; commit = this.parentOf(commit)) yield commit;
  }

  isAncestor(older: Commit, newer: Commit): boolean {
    const reached = new Set([newer.oid]);
    for (const oid of reached) for (const parent of this.byId.get(oid)?.parents ?? []) reached.add(parent);
    return reached.has(older.oid);
  }

  /**
   * The commits that a branch has pointed to, newest first. A branch that was deleted is still named by its merge.
   * Without a name, those of the default branch.
   */
  branchCommits(branch?: string): Commit[] {
    return getOrCompute(this.byBranch, branch, () => {
      const members = new Set<Commit>();
      for (const tip of branch === undefined ? this.defaultTips() : this.branchTips(branch)) {
        for (const commit of this.firstParents(this.find(tip))) {
          if (members.has(commit)) break;
          members.add(commit);
        }
      }
      return [...members].sort(newestFirst);
    });
  }

  /** The commits that may have been checked out during the session, given the branches that the log names. */
  candidates(branches: string[]): Commit[] {
    const { start, end } = this.session;
    const before = this.all.filter(({ time }) => time <= start).sort(newestFirst);
    const superseded = new Set(before.map(({ parents }) => parents[0]));
    const during = this.all.filter(({ time }) => time > start && time <= end).sort(newestFirst);
    const recentOn = (commits: Commit[]): Commit[] => [
      ...commits.filter(({ time }) => time > start && time <= end).slice(-MAX_DURING_SESSION),
      ...commits.filter(({ time }) => time <= start).slice(0, MAX_PER_BRANCH),
    ];
    return [
      ...[undefined, ...branches].flatMap((branch) => recentOn(this.branchCommits(branch))),
      ...during.slice(-MAX_DURING_SESSION),
      ...before.filter(({ oid }) => !superseded.has(oid)).slice(0, MAX_SIDE_TIPS),
    ];
  }

  private add(commits: Commit[]): void {
    for (const commit of commits.filter(({ oid }) => !this.byId.has(oid))) {
      this.byId.set(commit.oid, commit);
      getOrCompute(this.byPrefix, commit.oid.slice(0, 7), () => []).push(commit);
    }
  }

  private defaultTips(): string[] {
    const usual = ['main', 'master'].map((branch) => this.refTips(branch)).find((tips) => tips.length > 0);
    return usual ?? (this.repository.head ? [this.repository.head] : []);
  }

  private refTips(branch: string): string[] {
    const pattern = new RegExp(`^refs/(heads|remotes/[^/]+)/${escapeRegExp(branch)}$`);
    return Object.entries(this.repository.refs).flatMap(([name, { oid, log }]) =>
      pattern.test(name) ? [oid, ...log.map(({ to }) => to)] : [],
    );
  }

  private branchTips(branch: string): string[] {
    const name = escapeRegExp(branch);
    const merged = new RegExp(`^Merge (pull request #\\d+ from [^/]+/${name}$|branch '${name}'(?! of ))`);
    const merges = this.all.filter(({ parents, subject }) => parents.length > 1 && merged.test(subject));
    return [...this.refTips(branch), ...merges.flatMap(({ parents }) => parents[1] ?? [])];
  }
}
