// Answers questions about files from git, for one moment.
import type { FolderEntry } from '../../../platform/folders/folder';
import type { Commit, TreeChanges } from '../../../platform/git/objects';
import { countBefore, type FolderListing } from '../evidence/steps';
import type { Moment, Timeline } from '../timeline';
import { DAY } from './head/commit-graph';
import type { HeadChoice } from './head/head-history';
import type { GitHistory } from './history';
import type { LaterVersion } from './later-commits';

export class GitAtCut {
  /** The position just after the first commit that follows the cut, or -1. That commit may hold work from before it. */
  readonly nextCommitSeq: number;
  /** The first `git status` of the turn, if nothing opaque ran before it and HEAD is certain. */
  readonly status?: FolderListing;
  private readonly choice: HeadChoice;
  private ties?: [Commit, TreeChanges][];

  private constructor(
    private readonly timeline: Timeline,
    readonly history: GitHistory,
    private readonly moment: Moment,
    private readonly commit: Commit,
  ) {
    this.choice = history.head.choiceAt(moment.time);
    const next = history.moves[history.indexAt(moment.seq) + 1];
    const follows = next?.verb === 'commit' && next.time < timeline.sessionEnd + DAY;
    this.nextCommitSeq = follows ? timeline.seqAt(next.time + 1) : -1;
    this.status = this.findStatus();
  }

  static of(timeline: Timeline, moment: Moment): GitAtCut | undefined {
    const commit = timeline.history?.commitAt(moment.seq);
    return commit && timeline.history && new GitAtCut(timeline, timeline.history, moment, commit);
  }

  tracks(path: string): boolean {
    return this.history.trackedAt(path, this.moment.seq) !== undefined;
  }

  /** Whether a commit would have the file, had anyone added it. */
  wouldTrack(path: string): boolean {
    return this.history.rules.isTrackable(path) || this.history.later.isTrackedToday(path);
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
  tiedVersion(path: string): LaterVersion | undefined {
    const { later } = this.history;
    this.ties ??= this.choice.ties.map((tie) => [tie, later.differences(this.commit.tree, tie.tree)]);
    const [commit, changes] = this.ties.find(([, differences]) => differences.has(path)) ?? [];
    return commit && { commit, entry: changes?.get(path) };
  }

  /** The file in the last rewritten commit that changes it and may hold work from before the cut. */
  rewrittenVersion(path: string): LaterVersion | undefined {
    const { mayHoldEarlierWork = [] } = this.choice;
    if (mayHoldEarlierWork.length === 0) return undefined;
    return this.history.later.rewrittenVersions(path).findLast(({ commit }) => mayHoldEarlierWork.includes(commit));
  }

  private findStatus(): FolderListing | undefined {
    const { timeline, moment, history } = this;
    const status = timeline.listings
      .slice(countBefore(timeline.listings, moment.seq))
      .find((listing) => 'showsClean' in listing);
    if (!status || status.cause.end >= moment.nextPause || history.commitAt(status.seq) !== this.commit)
      return undefined;
    const confirmed = history.head.confirmedAt(status.cause.end);
    if (!confirmed || (confirmed.start < confirmed.end && timeline.barriers.during(confirmed.start, confirmed.end)))
      return undefined;
    return timeline.barriers.during(moment.earliest, status.cause.end) ? undefined : status;
  }
}
