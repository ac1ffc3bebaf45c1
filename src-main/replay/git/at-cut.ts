// Answers questions about files from git, for one moment.
import type { FolderEntry } from '../../platform/folder';
import type { Commit, TreeChanges } from '../../platform/git/objects';
import { countBefore, type Listing } from '../steps';
import type { Moment, Timeline } from '../timeline';
import { DAY } from './graph';
import type { History } from './history';
import type { LaterVersion } from './later-commits';
import type { Grounds } from './trail';

export class GitAtCut {
  /** The position just after the first commit that follows the cut, or -1. That commit may hold work from before it. */
  readonly nextCommitSeq: number;
  /** The first `git status` of the turn, if nothing opaque ran before it and HEAD is certain. */
  readonly status?: Listing;
  private readonly grounds: Grounds;
  private rivals?: [Commit, TreeChanges][];

  private constructor(
    private readonly line: Timeline,
    readonly history: History,
    private readonly moment: Moment,
    private readonly commit: Commit,
  ) {
    this.grounds = history.trail.groundsAt(moment.time);
    const next = history.moves[history.indexAt(moment.seq) + 1];
    const follows = next?.verb === 'commit' && next.time < line.sessionEnd + DAY;
    this.nextCommitSeq = follows ? line.seqAt(next.time + 1) : -1;
    this.status = this.findStatus();
  }

  static of(line: Timeline, moment: Moment): GitAtCut | undefined {
    const commit = line.history?.commitAt(moment.seq);
    return commit && line.history && new GitAtCut(line, line.history, moment, commit);
  }

  tracks(path: string): boolean {
    return this.history.trackedAt(path, this.moment.seq) !== undefined;
  }

  /** Whether a commit would have the file, had anyone added it. */
  wouldTrack(path: string): boolean {
    return this.history.rules.covers(path) || this.history.later.isTrackedToday(path);
  }

  /** Whether git may convert the file's line endings or keywords. */
  converts(path: string): boolean {
    return this.history.repository.autocrlf !== undefined || this.history.rules.converted.matches(path);
  }

  entry(path: string): FolderEntry | undefined {
    return this.history.trackedAt(path, this.moment.seq)?.entry;
  }

  /** The file as the commits after this one have it, nearest first. */
  nextVersions(path: string): FolderEntry[] {
    const { trees, moves, later } = this.history;
    const next = moves
      .map((_, index) => trees.changes[index]?.get(path))
      .slice(this.history.indexAt(this.moment.seq) + 1);
    const versions = [...next, ...later.rewrittenVersions(path).map(({ entry }) => entry)];
    return versions.flatMap((entry) => entry ?? []);
  }

  /** A commit that fits the evidence as well as this one, and has another version of the file. */
  rivalVersion(path: string): LaterVersion | undefined {
    const { later } = this.history;
    this.rivals ??= this.grounds.rivals.map((rival) => [rival, later.differences(this.commit.tree, rival.tree)]);
    const [commit, changes] = this.rivals.find(([, differences]) => differences.has(path)) ?? [];
    return commit && { commit, entry: changes?.get(path) };
  }

  /** The file in the last rewritten commit that changes it and may hold work from before the cut. */
  rewrittenVersion(path: string): LaterVersion | undefined {
    const { mayHoldEarlierWork = [] } = this.grounds;
    if (mayHoldEarlierWork.length === 0) return undefined;
    return this.history.later.rewrittenVersions(path).findLast(({ commit }) => mayHoldEarlierWork.includes(commit));
  }

  private findStatus(): Listing | undefined {
    const { line, moment, history } = this;
    const status = line.listings
      .slice(countBefore(line.listings, moment.seq))
      .find((listing) => 'showsClean' in listing);
    if (!status || status.cause.end >= moment.nextPause || history.commitAt(status.seq) !== this.commit)
      return undefined;
    const confirmed = history.trail.confirmedAt(status.cause.end);
    if (!confirmed || (confirmed.start < confirmed.end && line.barriers.during(confirmed.start, confirmed.end)))
      return undefined;
    return line.barriers.during(moment.earliest, status.cause.end) ? undefined : status;
  }
}
