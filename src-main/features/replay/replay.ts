// Rebuilds one work folder of a session as it was at any cut.
import { memoize } from '../../lib/memoize';
import { comparePaths, parentPath } from '../../lib/paths';
import { type Folder, toFolder } from '../../platform/folders/folder';
import type { NewCommit } from '../../platform/git/import-commits';
import { buildRepository } from '../../platform/git/pack';
import { GitError } from '../../platform/git/run';
import type { RecordedFolder } from '../recorder/cuts/recorded-cut';
import { requestAt, type Session } from '../sessions/shared/session';
import { buildTimeline, type ReplayEvidence } from './build-timeline';
import { FileEstimator } from './estimate/estimator';
import { GitAtCut } from './git/at-cut';
import { listBaseWarnings, summarizeBaseCommit } from './git/base-commit';
import { recreateCommits } from './git/lost-commits';
import { findLastWrite } from './resolve/metadata';
import { type PathToResolve, resolveWorkspace } from './resolve/resolve-workspace';
import type { ParsedCommand } from './shell/command-steps';
import { type Moment, momentAt, type Timeline } from './timeline';
import { type ReplayedFile, type ReplayedWorkspace, workspaceFiles } from './workspace';

/** How many workspaces, and how many of the recorder's snapshots, stay in memory. */
const MAX_CACHED = 6;

const toSortedItems = (paths: string[]): PathToResolve[] =>
  [...new Set(paths)].sort(comparePaths).map((path) => ({ path }));

export class Replay {
  readonly timeline: Timeline;
  readonly calls: ParsedCommand[];
  private readonly turnEnds: number[];
  private estimator: FileEstimator;
  private items: PathToResolve[];
  private readonly evidence: ReplayEvidence;

  constructor(
    readonly session: Session,
    evidence: ReplayEvidence,
  ) {
    const load = memoize(MAX_CACHED, (index: number) => evidence.recorded[index]?.load());
    this.evidence = {
      ...evidence,
      recorded: evidence.recorded.map((cut, index) => ({ ...cut, load: () => load(index) })),
    };
    ({ timeline: this.timeline, calls: this.calls, turnEnds: this.turnEnds } = buildTimeline(session, this.evidence));
    this.estimator = FileEstimator.create(this.timeline);
    this.items = toSortedItems(this.timeline.pathIndex.inProject());
  }

  /** The folder on this machine that today's files, or the repository, come from. */
  get project(): string | undefined {
    return this.evidence.source;
  }

  /** The recorded folder that is replayed. */
  get root(): string {
    return this.evidence.folder.root;
  }

  /** The workspace just before request `n` was sent. */
  readonly at = memoize(MAX_CACHED, (n: number): ReplayedWorkspace => {
    const moment = this.cutAt(n);
    const cut = this.evidence.recorded.find(({ request }) => request === n);
    const recorded = cut?.load();
    if (recorded) return this.recordedAt(moment, recorded);
    const replayed = this.atMoment(moment);
    const pruned = 'The recorder’s snapshot of this cut was pruned or is damaged, so the cut is replayed from the log.';
    return cut ? { ...replayed, warnings: [...replayed.warnings, pruned] } : replayed;
  });

  /** The workspace when the agent had finished request `n`, and any requests that were typed meanwhile. */
  readonly after = memoize(MAX_CACHED, (n: number): ReplayedWorkspace => this.atMoment(this.endOf(n)));

  endOf(n: number): Moment {
    const { requests } = this.session;
    let last = requestAt(this.session, n).n;
    while (requests[last]?.midTurn) last++;
    const time = this.turnEnds[last] ?? Infinity;
    return momentAt(time, this.timeline.seqAt(time));
  }

  isRecorded(n: number): boolean {
    return this.evidence.recorded.some((cut) => cut.request === n && cut.load() !== undefined);
  }

  cutAt(n: number): Moment {
    const { time, earliest } = requestAt(this.session, n);
    const nextPause = this.turnEnds[n] ?? time;
    return { request: n, time, earliest, seq: this.timeline.seqAt(time), nextPause, turnEnd: this.endOf(n).time };
  }

  atMoment(moment: Moment): ReplayedWorkspace {
    // A file that only the recorder saw belongs to the moments beside that snapshot.
    const { timeline, estimator } = this;
    const { recorded } = this.evidence;
    const next = recorded.findIndex(({ request }) => requestAt(this.session, request).time >= moment.time);
    const beside = next < 0 ? recorded.slice(-1) : recorded.slice(Math.max(0, next - 1), next + 1);
    const recordedPaths = beside.flatMap((cut) => [...(cut.load()?.entries.keys() ?? [])]);
    const more = recordedPaths.filter((path) => !timeline.pathIndex.isFile(path));
    for (const path of more) timeline.pathIndex.addFolder(parentPath(path));
    const items = recorded.length > 0 ? toSortedItems([...this.items.map(({ path }) => path), ...more]) : this.items;
    const resolved = resolveWorkspace({ timeline, estimator, moment, git: GitAtCut.of(timeline, moment) }, items);
    return { ...resolved, ...this.resolveBase(moment) };
  }

  /**
   * The `.git` at a moment, if the project was a repository then. Commits that the log makes after `since`, and that
   * the project no longer has, are recreated.
   */
  repositoryAt(moment: Moment, since = moment): { git?: Folder; warnings: string[] } {
    const { history } = this.timeline;
    try {
      const state = history?.stateAt(moment);
      if (!history || !state) return { warnings: [] };
      const newCommits = this.lostCommitsBetween(since, moment);
      return { git: buildRepository(history.reader.objects, { ...state, newCommits }), warnings: [] };
    } catch (error) {
      if (!(error instanceof GitError)) throw error;
      return { warnings: [`The project’s history cannot be copied (${error.message}), so the workspace has no .git.`] };
    }
  }

  /** A replay of the same evidence whose timeline may be added to, with `refresh` after each addition. */
  scratchCopy(): Replay {
    return new Replay(this.session, this.evidence);
  }

  refresh(): void {
    this.estimator = FileEstimator.create(this.timeline);
    this.items = toSortedItems(this.timeline.pathIndex.inProject());
  }

  private resolveBase(moment: Moment): Pick<ReplayedWorkspace, 'base' | 'warnings'> {
    const { history, warnings } = this.timeline;
    if (!history) return { warnings };
    const aboutBase = listBaseWarnings(history, moment, this.session.timesReliable);
    return { base: summarizeBaseCommit(history, moment, aboutBase), warnings: [...warnings, ...aboutBase] };
  }

  private lostCommitsBetween(from: Moment, to: Moment): NewCommit[] {
    const { timeline, calls } = this;
    const { history } = timeline;
    if (!history) return [];
    const branch = history.branchAt(to.time);
    const since = Math.max(from.time, history.moves[history.indexAt(to.seq)]?.time ?? 0);
    const lost = history.head.lostCommits.filter(
      ({ call: { cause } }) => cause.end > since && cause.end < to.time && history.branchAt(cause.end) === branch,
    );
    if (lost.length === 0) return [];
    const head = toFolder(
      history.trees.paths.flatMap((path) => {
        const entry = history.entryAt(path, to.seq)?.entry;
        return entry && history.submodules.findContaining(path) === undefined ? [[path, entry] as const] : [];
      }),
    );
    return recreateCommits(timeline, calls, lost, head, ({ call }) => {
      const after = calls.find(({ cause }) => cause === call.cause)?.bounds?.[1].seq ?? to.seq;
      return workspaceFiles(this.atMoment(momentAt(call.cause.end, after)));
    });
  }

  private recordedAt(moment: Moment, folder: RecordedFolder): ReplayedWorkspace {
    const fileAt = (path: string): ReplayedFile => {
      const entry = folder.entries.get(path);
      const evidence = entry
        ? 'The recorder saved these exact bytes just before the request.'
        : 'The recorder found this file, but could not keep its bytes.';
      return {
        path,
        entry,
        certainty: entry ? 'verified' : 'unknown',
        doubtful: !entry,
        proof: entry && 'snapshot',
        writtenIn: findLastWrite(this.estimator, path, moment.seq),
        evidence: () => evidence,
        candidates: () => [],
      };
    };
    return {
      files: [...folder.entries.keys(), ...folder.lost].sort(comparePaths).map(fileAt),
      emptyFolders: folder.emptyFolders,
      leftOut: folder.leftOut.filter((path) => path !== '.git'),
      ...this.resolveBase(moment),
    };
  }
}
