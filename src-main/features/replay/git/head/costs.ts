// The cost model for inferring HEAD: what it costs to assume that a commit was checked out in a period. The unit is
// arbitrary: only the relative size of these figures and of the weights in `periods.ts` matters.
import { getOrCompute } from '../../../../lib/maps';
import type { Commit } from '../../../../platform/git/objects';
import { countBelow } from '../../evidence/steps';
import type { CommitFiles, TreeEntry } from '../trees';
import type { CommitGraph } from './commit-graph';
import type { VersionClue } from './file-clues';
import type { HeadPeriod } from './periods';
import { isRewrittenCommit } from './session-commits';
import type { ViterbiStage } from './viterbi';

const COSTS = {
  /** For each file that the commit has in another version than the agent saw, and for all of them in one period. */
  wrongVersion: 3,
  wrongVersions: 15,
  offLoggedBranch: 4,
  offDefaultBranch: 2.5,
  /** At most, for lagging behind the branch. */
  stale: 2,
  /** For a move by a logged command, by hand in a pause, and while the agent was at work. */
  loggedMove: 0.25,
  moveByHand: 3,
  unseenMove: 6,
  /** For a move to a commit that was only just made, and for not moving on to the user's own new commit. */
  moveToNew: 0.5,
  ignoringOwnCommit: 1.5,
  /** For having no commit at all, although the branch had some. */
  noCommit: 50,
} as const;

/** A commit, or undefined for none. */
export type HeadState = Commit | undefined;

/** An observation of a file, with whether each state matches it. */
export interface TestedClue {
  clue: VersionClue;
  fitting: boolean[];
}

/** Tests each clue against each state, and leaves out the clues that distinguish no two commits. */
export function testVersions(states: HeadState[], files: CommitFiles, clues: VersionClue[]): TestedClue[] {
  const versionsAt = new Map<string, TreeEntry[]>();
  return clues.flatMap((clue) => {
    const { path } = clue;
    const versions = getOrCompute(versionsAt, path, () => states.map((commit) => commit && files.at(commit, path)));
    const distinct = [...new Set(versions)].filter((version) => version !== undefined);
    const fits = new Set<unknown>(distinct.length > 1 ? distinct.filter((version) => clue.fits(version)) : []);
    if (fits.size === 0 || fits.size === distinct.length) return [];
    // A version whose object is missing may be the matching one.
    const fitting = versions.map((version, at) => fits.has(version) || (version === undefined && !!states[at]));
    return { clue, fitting };
  });
}

export class HeadCosts {
  private readonly ranks = new Map<Commit[], { places: Map<Commit, number>; ages: number[] }>();
  private readonly children = new Map<Commit | undefined, Commit[]>();

  /** `since` gives the time from which each state can have been checked out. */
  constructor(
    private readonly graph: CommitGraph,
    private readonly states: HeadState[],
    private readonly since: number[],
  ) {
    for (const commit of states) if (commit) getOrCompute(this.children, graph.parentOf(commit), () => []).push(commit);
  }

  /** The commits of the logged branch, or else of the default branch, newest first. */
  branchCommitsAt({ branch, time }: HeadPeriod): { commits: Commit[]; isLogged: boolean } {
    const logged = branch === undefined ? [] : this.graph.branchCommits(branch);
    const isLogged = (logged.at(-1)?.time ?? Infinity) <= time;
    return { commits: isLogged ? logged : this.graph.branchCommits(), isLogged };
  }

  /** How many commits a branch had gained since this one. Undefined if it is not among the branch's `commits`. */
  lag(commit: Commit, commits: Commit[], time: number): number | undefined {
    const ranks = getOrCompute(this.ranks, commits, () => ({
      places: new Map(commits.map((member, place) => [member, place])),
      ages: commits.map((member) => -member.time),
    }));
    const place = ranks.places.get(commit);
    return place === undefined ? undefined : Math.max(0, place - countBelow(ranks.ages, -time));
  }

  /** The costs of one period. `lastChance` is when the user could last have moved HEAD, and undefined for the first. */
  stage(period: HeadPeriod, lastChance: number | undefined, observations: TestedClue[]): ViterbiStage {
    const possible = this.since.map((time) => time <= period.time);
    const relevant = observations.filter(({ fitting }) => fitting.some((fits, at) => fits && possible[at]));
    const stage: ViterbiStage = { stay: [], enter: [], mismatch: [] };
    const branch = this.branchCommitsAt(period);
    this.states.forEach((state, at) => {
      const anchors = period.anchors.filter(({ commit }) => commit && commit !== state);
      const wrong = relevant.filter(({ fitting }) => !fitting[at]).length;
      const mismatch =
        anchors.reduce((total, { weight }) => total + weight, 0) +
        Math.min(wrong * COSTS.wrongVersion, COSTS.wrongVersions);
      const prior = this.priorCost(state, period.time, branch);
      stage.mismatch.push(possible[at] ? mismatch : Infinity);
      stage.stay.push(this.stayCost(state, period, prior, lastChance ?? Infinity));
      const isNew = (this.since[at] ?? 0) > (lastChance ?? Infinity);
      if (lastChance === undefined) stage.enter.push(prior);
      else stage.enter.push(state ? this.enterCost(period, prior, isNew, branch.isLogged) : Infinity);
    });
    return stage;
  }

  /** With no other evidence, the newest commit of the branch is the likeliest. */
  private priorCost(
    state: HeadState,
    time: number,
    { commits, isLogged }: ReturnType<HeadCosts['branchCommitsAt']>,
  ): number {
    if (!state) return (commits.at(-1)?.time ?? Infinity) <= time ? COSTS.noCommit : COSTS.stale;
    const lag = this.lag(state, commits, time);
    if (lag !== undefined) return (COSTS.stale * lag) / (lag + 2);
    const superseded = this.children.get(state)?.some((child) => child.time <= time);
    return (isLogged ? COSTS.offLoggedBranch : COSTS.offDefaultBranch) + (superseded ? COSTS.moveToNew : 0);
  }

  private enterCost({ opening, switched }: HeadPeriod, prior: number, isNew: boolean, knowsBranch: boolean): number {
    if (opening === 'commit') return 0;
    if (opening === 'command' || (switched && knowsBranch)) return COSTS.loggedMove + prior;
    if (opening === 'nothing') return (isNew ? COSTS.moveByHand : COSTS.unseenMove) + prior;
    if (isNew) return COSTS.moveToNew + prior;
    return (switched ? COSTS.moveByHand / 2 : COSTS.moveByHand) + prior;
  }

  private stayCost(state: HeadState, period: HeadPeriod, prior: number, lastChance: number): number {
    const { opening, switched, time } = period;
    if (opening === 'nothing' || opening === 'commit' || opening === 'failed') return 0;
    if (!state || (switched && this.branchCommitsAt(period).isLogged)) return prior > COSTS.stale || state ? prior : 0;
    if (switched || opening === 'command') return Math.min(prior, COSTS.stale / 2);
    const isOwnNext = (child: Commit): boolean =>
      child.time > lastChance && child.time <= time && child.committer === state.committer && !isRewrittenCommit(child);
    return this.children.get(state)?.some(isOwnNext) ? COSTS.ignoringOwnCommit : 0;
  }
}
