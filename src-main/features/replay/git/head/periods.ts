// Divides a session into periods within which HEAD does not move, and assigns each piece of evidence to one.
import type { Commit } from '../../../../platform/git/objects';
import type { RefLogEntry } from '../../../../platform/git/refs';
import { describeCause, type StepCause } from '../../evidence/steps';
import { INSTANT } from '../../timeline';
import { hasGitArg, type LoggedGit } from '../logged-calls';
import type { CommitGraph } from './commit-graph';
import type { WorkClue } from './file-clues';
import type { HeadClue, HeadClueOf } from './head-clues';
import { type HeadHistory, type LostCommit, shortCommitId } from './head-history';
import { isRewrittenCommit } from './session-commits';

/** What it costs to contradict each kind of evidence. `costs.ts` has the costs of moves and of file mismatches. */
const WEIGHTS = { named: 20, ownCommit: 10, ancestor: 8, reflog: 8, ownWork: 2.5, rewrittenWork: 1 } as const;

/** Evidence that one commit was checked out. */
export interface HeadAnchor {
  /** Absent if the log names only commits that are gone. */
  commit?: Commit;
  weight: number;
  reason: string;
  /** Set if the log shows for certain that this was HEAD, at that point. */
  confirmedBy?: StepCause;
  /** Set if HEAD was another commit, which is gone. */
  goneId?: string;
}

export interface HeadPeriod {
  time: number;
  /**
   * What may have moved HEAD at its start: a `pause` in which the user could do anything, a `commit`, another logged
   * `command`, one that `failed`, or `nothing` that the log shows.
   */
  opening: 'pause' | 'commit' | 'command' | 'failed' | 'nothing';
  call?: LoggedGit;
  branch?: string;
  /** The branch changed, other than by creating one at the same commit. */
  switched?: boolean;
  anchors: HeadAnchor[];
  lost?: LostCommit;
}

export interface PeriodSources {
  graph: CommitGraph;
  start: number;
  /** When each pause ended: at the requests, and after the session. */
  pauses: number[];
  clues: HeadClue[];
  logged: Map<HeadClueOf<'commit'>, Commit>;
  workCommits: Map<Commit, WorkClue[]>;
  /** The entries of a reflog that covers only a part of the session. */
  reflog: RefLogEntry[];
}

/** Git's times are truncated to seconds, so an event happened up to this much later. */
const END_OF_SECOND_MS = 999;

/** When a commit was made at the earliest. Git truncates its time to seconds, so its last edit may be a later bound. */
export function earliestCommitTime({ time }: Commit, work: WorkClue[]): number {
  return Math.max(time, ...work.map(({ cause }) => cause.end + INSTANT));
}

export class HeadPeriods {
  readonly list: HeadPeriod[];
  readonly switches: HeadHistory['switches'] = [];
  private readonly graph: CommitGraph;

  constructor(private readonly sources: PeriodSources) {
    const { graph, start, pauses, clues, logged, workCommits, reflog } = sources;
    this.graph = graph;
    this.list = [{ time: start, opening: 'pause', anchors: [] }];
    const marks: { time: number; add: (time: number) => void }[] = [];
    for (const time of pauses) marks.push({ time: time - 2 * INSTANT, add: (at) => this.open(at, 'pause') });
    for (const clue of clues) marks.push({ time: this.clueTime(clue), add: (at) => this.addClue(at, clue) });
    for (const entry of reflog)
      marks.push({ time: entry.time + END_OF_SECOND_MS, add: (at) => this.addReflogEntry(at, entry) });
    const isLogged = new Set(logged.values());
    for (const [workCommit, work] of workCommits) {
      const first = Math.min(...work.map(({ cause }) => cause.start));
      marks.push({ time: first, add: (at) => this.addWork(at, workCommit) });
      if (!isRewrittenCommit(workCommit) && !isLogged.has(workCommit))
        marks.push({ time: earliestCommitTime(workCommit, work), add: (at) => this.addCommitByHand(at, workCommit) });
    }
    for (const { time, add } of marks.sort((a, b) => a.time - b.time)) add(time);
  }

  private get current(): HeadPeriod {
    return this.list.at(-1) as HeadPeriod;
  }

  /** What the agent logs in the same row as a request describes the time before that request. */
  private clueTime(clue: HeadClue): number {
    const isNote = clue.cause.start === clue.cause.end;
    const request = isNote ? this.sources.pauses.find((time) => Math.abs(time - clue.time) < 1) : undefined;
    return request === undefined ? clue.time : request - 2 * INSTANT;
  }

  private open(time: number, opening: HeadPeriod['opening'], call?: LoggedGit): void {
    this.list.push({ time, opening, call, branch: this.current.branch, anchors: [] });
  }

  /** HEAD may have moved unlogged since the period began, so an anchor gets a period of its own. */
  private addAnchor(time: number, anchor: HeadAnchor): void {
    const { current } = this;
    if (current.time !== time || current.anchors.length > 0) this.open(time, 'nothing');
    this.current.anchors.push(anchor);
  }

  private addClue(time: number, clue: HeadClue): void {
    switch (clue.kind) {
      case 'head':
        return this.addHead(time, clue);
      case 'branch':
        return this.addBranch(time, clue);
      case 'commit':
        return this.addLoggedCommit(time, clue);
      case 'move':
        // A change of branch has already opened the period of its command.
        if (!clue.call || this.current.call !== clue.call) this.open(time, clue.sure ? 'command' : 'failed', clue.call);
    }
  }

  private addHead(time: number, { ids, cause }: HeadClueOf<'head'>): void {
    const [id = ''] = ids;
    const head = this.graph.find(id);
    const source = cause.start === cause.end ? 'the log’s header' : describeCause(cause);
    if (head) {
      const reason = `It is HEAD according to ${source}.`;
      return this.addAnchor(time, { commit: head, weight: WEIGHTS.named, reason, confirmedBy: cause });
    }
    // A string of digits alone may not be a commit id.
    if (!/[a-f]/.test(id)) return;
    const commit = ids.map((listed) => this.graph.find(listed)).find(Boolean);
    const reason = `It is the newest surviving commit of those listed by ${source}.`;
    this.addAnchor(time, { commit, weight: WEIGHTS.ancestor, reason, goneId: id.slice(0, 7) });
  }

  private addBranch(time: number, { name, how, call }: HeadClueOf<'branch'>): void {
    const from = this.current.branch;
    if (name === from) return;
    if (how === 'switched') this.open(time, 'command', call);
    else if (how === 'created') this.open(time, 'nothing');
    else if (how === 'noted' && from !== undefined && this.current.time !== time) this.open(time, 'pause');

    // Git prints the branch only when asked, so the change is dated to the last point at which it was possible.
    const lastPossibleSwitch = this.list.findLastIndex(({ opening }) => opening === 'pause' || opening === 'command');
    const isFirstBranch = from === undefined && this.list.every(({ opening }) => opening !== 'command');
    const byCommand = how === 'switched' || how === 'created';
    const earliest = isFirstBranch ? 0 : lastPossibleSwitch;
    const periods = this.list.slice(byCommand ? -1 : earliest);
    for (const period of periods) period.branch = name;
    const [first] = periods;
    if (!first || (isFirstBranch && !byCommand)) return;
    first.switched = how !== 'created';
    this.switches.push({ time: first.time, from, to: name, created: how === 'created', call: first.call });
  }

  private addLoggedCommit(time: number, clue: HeadClueOf<'commit'>): void {
    const { call, cause, id } = clue;
    const commit = this.sources.logged.get(clue);
    if (!commit) {
      if (id === undefined && call.git.likelihood !== 'certain') return;
      this.open(time, 'nothing');
      this.current.lost = { call, id };
      return;
    }
    const made = `made by ${describeCause(cause)}`;
    const parent = this.graph.parentOf(commit);
    const named = { weight: WEIGHTS.named, confirmedBy: cause };
    const strength = hasGitArg(call.git, /^--amend$/) ? { weight: WEIGHTS.ancestor } : named;
    const reason = `It is the parent of ${shortCommitId(commit)}, which was ${made}.`;
    if (parent) this.addAnchor(time, { commit: parent, reason, ...strength });
    this.open(time, 'commit', call);
    this.addAnchor(time, { commit, reason: `It was ${made}.`, ...named });
  }

  private addCommitByHand(time: number, commit: Commit): void {
    const parent = this.graph.parentOf(commit);
    this.open(time, 'pause');
    const reason = `It is the parent of ${shortCommitId(commit)}, which holds the session’s own work.`;
    if (parent) this.addAnchor(time, { commit: parent, weight: WEIGHTS.ownCommit, reason });
    this.open(time, 'commit');
    this.addAnchor(time, { commit, weight: WEIGHTS.ownCommit, reason: 'It holds the session’s earlier work.' });
  }

  /** The work was done on the commit's newest ancestor that existed then, unless the commit was rebased since. */
  private addWork(time: number, workCommit: Commit): void {
    const ancestors = [...this.graph.firstParents(this.graph.parentOf(workCommit))];
    const commit = ancestors.find((ancestor) => ancestor.time <= time);
    const weight = isRewrittenCommit(workCommit) ? WEIGHTS.rewrittenWork : WEIGHTS.ownWork;
    const reason = `It was then the newest ancestor of ${shortCommitId(workCommit)}, which holds the session’s own work.`;
    if (commit) this.current.anchors.push({ commit, weight, reason });
  }

  private addReflogEntry(time: number, { from, to }: RefLogEntry): void {
    const anchorAt = (id: string | undefined): void => {
      const commit = this.graph.find(id);
      if (commit) this.addAnchor(time, { commit, weight: WEIGHTS.reflog, reason: 'The reflog has it as HEAD.' });
    };
    // An entry with no previous commit is the creation of a worktree, which starts at the commit that was checked out.
    if (from !== undefined) {
      this.open(time, 'pause');
      anchorAt(from);
      this.open(time, 'command');
    }
    anchorAt(to);
  }
}
