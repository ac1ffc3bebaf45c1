// Infers HEAD's history when there is no usable reflog: the sequence of commits that best fits all the evidence.
import { count } from '../../../../lib/words';
import type { Commit, GitObjectReader } from '../../../../platform/git/objects';
import type { RefLogEntry, Repository } from '../../../../platform/git/refs';
import type { Span } from '../../../sessions/shared/events';
import { countBelow } from '../../evidence/steps';
import { INSTANT } from '../../timeline';
import { CommitFiles } from '../trees';
import { CommitGraph } from './commit-graph';
import { HeadCosts, type HeadState, type TestedClue, testVersions } from './costs';
import type { FileClues, WorkClue } from './file-clues';
import type { HeadClue, HeadClueOf } from './head-clues';
import { type HeadChoice, type HeadHistory, type HeadMove, type LostCommit, SECOND } from './head-history';
import { earliestCommitTime, type HeadPeriod, HeadPeriods } from './periods';
import { findWorkCommits, isRewrittenCommit, listCommitsAfter, matchLoggedCommits } from './session-commits';
import { type CheapestPath, findCheapestPath, type ViterbiStage } from './viterbi';

/** Two commits whose costs are this near fit equally. */
const TIE_MARGIN = 0.3;
const MAX_ALTERNATIVES = 5;
const MAX_REASONS = 3;
/** The commits that one rebase writes get their times within this of each other. */
const REBASE_MS = 5 * 60 * 1000;

export interface LogClues extends Span {
  /** When each request was sent. */
  requests: number[];
  timesReliable: boolean;
  /** The log has the order of its work, but not its times. */
  undated: boolean;
  heads: HeadClue[];
  files(): FileClues;
}

export class InferredHeadHistory implements HeadHistory {
  readonly moves: HeadMove[] = [];
  readonly lostCommits: LostCommit[];
  readonly rewritten: Commit[];
  readonly switches: HeadHistory['switches'];
  private readonly graph: CommitGraph;
  private readonly periods: HeadPeriod[];
  private readonly times: number[];
  /** Newest first, which settles a tie. */
  private readonly states: HeadState[];
  private readonly costs: HeadCosts;
  private readonly observations: TestedClue[][];
  private readonly stages: ViterbiStage[];
  private readonly path: CheapestPath;

  /** `reflog` holds the entries to weigh, where the reflog covers a part of the session. */
  constructor(repository: Repository, reader: GitObjectReader, log: LogClues, reflog: RefLogEntry[]) {
    const { heads, requests, timesReliable } = log;
    const named = heads.flatMap((clue) =>
      clue.kind === 'head' ? clue.ids : (clue.kind === 'commit' && clue.id) || [],
    );
    const graph = new CommitGraph(repository, reader, [...new Set(named)], log);
    const commitClues = heads.filter((clue) => clue.kind === 'commit');
    const logged = matchLoggedCommits(graph, commitClues, timesReliable);

    const clues = log.files();
    const later = timesReliable ? listCommitsAfter(graph, clues.work) : [];
    const branches = [...new Set(heads.flatMap((clue) => (clue.kind === 'branch' ? clue.name : [])))];
    const likely = [
      ...graph.candidates(branches),
      ...[...named, ...reflog.flatMap(({ from, to }) => [from, to])].flatMap((id) => graph.find(id) ?? []),
    ];
    const withParents = [...later, ...logged.values()].flatMap((commit) => [commit, graph.parentOf(commit) ?? commit]);
    const scope = { prefix: repository.prefix, paths: clues.paths };
    const files = new CommitFiles(reader, [...likely, ...withParents], scope);
    const workCommits = findWorkCommits(graph, files, later, clues.work);

    const start = log.start - 4 * INSTANT;
    const pauses = [...requests, log.end + 1000];
    const { list, switches } = new HeadPeriods({ graph, start, pauses, clues: heads, logged, workCommits, reflog });
    const anchored = list.flatMap(({ anchors }) => anchors.flatMap(({ commit }) => commit ?? []));
    this.graph = graph;
    this.periods = list;
    this.switches = switches;
    this.times = list.map(({ time }) => time);
    this.lostCommits = list.flatMap(({ lost }) => lost ?? []);
    this.rewritten = this.withRebasedBefore([...workCommits.keys()].filter((commit) => !anchored.includes(commit)));
    this.states = [...[...new Set([...likely, ...anchored])].sort((a, b) => b.time - a.time), undefined];
    this.costs = new HeadCosts(graph, this.states, this.earliestTimes(log, logged, workCommits));

    this.observations = list.map(() => []);
    for (const tested of testVersions(this.states, files, clues.versions))
      this.observations[this.indexAt(tested.clue.cause.end)]?.push(tested);
    let lastChance: number | undefined;
    this.stages = list.map((period, index) => {
      const stage = this.costs.stage(period, lastChance, this.observations[index] ?? []);
      if (period.opening === 'pause') lastChance = period.time;
      return stage;
    });
    this.path = findCheapestPath(this.stages);
    list.forEach((period, index) => this.addMove(period, index));
  }

  branchAt(time: number): string | undefined {
    return this.periods[this.indexAt(time)]?.branch;
  }

  confirmedAt(time: number): Span | undefined {
    const index = this.indexAt(time);
    const undisturbed = this.sameCommitPeriods(index, ({ opening, lost }) => opening === 'nothing' && !lost);
    const confirming = this.anchorsIn(undisturbed).filter(({ commit }) => commit === this.stateAt(index));
    const causes = confirming.flatMap(({ confirmedBy }) => confirmedBy ?? []);
    const distance = ({ start, end }: Span): number => Math.max(start - time, time - end);
    const [nearest] = causes.sort((a, b) => distance(a) - distance(b));
    return nearest && { start: Math.min(time, nearest.end), end: Math.max(time, nearest.start) };
  }

  choiceAt(time: number): HeadChoice {
    const index = this.indexAt(time);
    const commit = this.stateAt(index);
    const others = this.path
      .extraCosts(index)
      .flatMap((extraCost, at) => {
        const other = this.states[at];
        return other && other !== commit && extraCost < Infinity ? { other, extraCost } : [];
      })
      .sort((a, b) => a.extraCost - b.extraCost)
      .slice(0, MAX_ALTERNATIVES);
    const isDiverged = (other: Commit): boolean =>
      !!commit &&
      other.tree !== commit.tree &&
      !this.graph.isAncestor(other, commit) &&
      !this.graph.isAncestor(commit, other);
    const gone = this.findMissingHead(index, time);
    const anchors = this.anchorsIn(this.sameCommitPeriods(index));
    const isNamed = anchors.some(({ confirmedBy }) => confirmedBy);
    // A squash does not say when each of its parts was made.
    const mayBeEarlier = (copy: Commit): boolean =>
      copy.time > time && (copy.authorTime < time || copy.authorTime === copy.time);
    return {
      chosenBy: 'evidence',
      evidence: commit ? this.explain(commit, index) : [],
      ties: others.flatMap(({ other, extraCost }) => (extraCost < TIE_MARGIN && isDiverged(other) ? other : [])),
      alternatives: others.map(({ other }) => other),
      gone,
      mayHoldEarlierWork: gone || !isNamed ? this.rewritten.filter(mayBeEarlier) : [],
    };
  }

  /** How much better the evidence fits this history of HEAD than another, given by `headAt`. */
  advantageOver(headAt: (time: number) => string | undefined): number {
    return this.periods.reduce((advantage, { time }, index) => {
      const mismatch = this.stages[index]?.mismatch ?? [];
      const heads = [time - SECOND, time, time + SECOND].map((near) => this.graph.find(headAt(near)));
      const other = Math.min(...heads.map((head) => mismatch[this.states.indexOf(head)] ?? Infinity));
      const own = mismatch[this.path.states[index] ?? 0] ?? 0;
      // Several periods can lie within one command, and the other history does not tell them apart.
      const comparable = other < Infinity && this.times[index + 1] !== time;
      return comparable ? advantage + other - own : advantage;
    }, 0);
  }

  private indexAt(time: number): number {
    return Math.max(0, countBelow(this.times, time) - 1);
  }

  private stateAt(index: number): HeadState {
    return this.states[this.path.states[index] ?? -1];
  }

  private anchorsIn(indexes: number[]): HeadPeriod['anchors'] {
    return indexes.flatMap((at) => this.periods[at]?.anchors ?? []);
  }

  /** The run of periods around one that have its commit, as far as each `continues` the one before. */
  private sameCommitPeriods(index: number, continues: (period: HeadPeriod) => boolean = () => true): number[] {
    const joins = (at: number): boolean => {
      const period = this.periods[at];
      return at > 0 && !!period && continues(period) && this.stateAt(at) === this.stateAt(at - 1);
    };
    let first = index;
    while (joins(first)) first--;
    const indexes = [first];
    while (joins(first + indexes.length)) indexes.push(first + indexes.length);
    return indexes;
  }

  /** For each state, the time from which it can have been checked out. Nothing that comes later may be chosen. */
  private earliestTimes(
    log: LogClues,
    logged: Map<HeadClueOf<'commit'>, Commit>,
    workCommits: Map<Commit, WorkClue[]>,
  ): number[] {
    const made = new Map([...workCommits].map(([commit, work]) => [commit, earliestCommitTime(commit, work)]));
    for (const [{ time }, commit] of logged) made.set(commit, time);
    const shown = new Map<Commit | undefined, number>();
    for (const { time, anchors } of this.periods.toReversed())
      for (const { commit, confirmedBy } of anchors) if (confirmedBy) shown.set(commit, time);

    return this.states.map((commit) => {
      if (!commit) return -Infinity;
      const shownAt = shown.get(commit) ?? Infinity;
      // Times that jump back say nothing of a commit, unless it is older than all of them.
      if (!log.timesReliable) return shownAt < Infinity && commit.time <= log.start ? -Infinity : shownAt;
      const afterOwn = [...this.graph.firstParents(commit)].flatMap((ancestor) => made.get(ancestor) ?? []);
      return Math.min(shownAt, Math.max(commit.time, ...afterOwn));
    });
  }

  private addMove({ time, opening, call }: HeadPeriod, index: number): void {
    const commit = this.stateAt(index);
    const last = this.moves.at(-1)?.commit;
    if (!commit || commit === last) return;
    if (index === 0) return void this.moves.push({ commit, verb: 'found', time: Math.min(time, commit.time) });
    const isCommit = opening === 'commit' || (opening !== 'command' && !call && commit.parents[0] === last?.oid);
    let verb = call?.git.verb === 'reset' ? 'reset' : 'checkout';
    if (isCommit) verb = 'commit';
    this.moves.push({ commit, verb, time, call });
  }

  /** A rebase also rewrites the commits that the branch had before the session's. */
  private withRebasedBefore(workCommits: Commit[]): Commit[] {
    const rewritten = new Set<Commit>();
    for (const tip of workCommits) {
      for (const commit of this.graph.firstParents(tip)) {
        const isRebased = isRewrittenCommit(commit) && commit.time !== commit.authorTime;
        if (commit !== tip && (!isRebased || tip.time - commit.time > REBASE_MS)) break;
        rewritten.add(commit);
      }
    }
    return [...rewritten].sort((a, b) => a.authorTime - b.authorTime);
  }

  /** Set if the real HEAD is gone. The nearest report of HEAD on this branch decides, preferring an earlier one. */
  private findMissingHead(index: number, time: number): HeadChoice['gone'] {
    const { branch } = this.periods[index] as HeadPeriod;
    const onBranch = new Set(this.sameCommitPeriods(index, ({ switched }) => !switched));
    const reports = this.sameCommitPeriods(index).flatMap((at) => {
      const period = this.periods[at] as HeadPeriod;
      const namesHead = period.lost ?? period.anchors.some(({ confirmedBy, goneId }) => confirmedBy ?? goneId);
      return namesHead && (onBranch.has(at) || period.branch === branch) ? period : [];
    });
    const last = reports.findLast((period) => period.time < time);
    const next = reports.find((period) => period.time >= time);
    const report = last ?? (next?.lost ? undefined : next);
    const rebased = this.rewritten.findLast((copy) => copy.authorTime < time && time < copy.time);
    const id = report?.lost?.id ?? report?.anchors.find(({ goneId }) => goneId)?.goneId;
    if (report?.lost || id) return { id, rebased };
    // A commit that was made by hand since that report, and rebased later, leaves no other trace.
    const isNewer = rebased && (last ? rebased.authorTime > last.time : !report);
    return isNewer ? { rebased } : undefined;
  }

  private explain(commit: Commit, index: number): string[] {
    const indexes = this.sameCommitPeriods(index).sort((a, b) => Math.abs(a - index) - Math.abs(b - index));
    const anchors = this.anchorsIn(indexes).filter((anchor) => anchor.commit === commit);
    const strongestFirst = anchors.sort((a, b) => b.weight - a.weight).map(({ reason }) => reason);
    const reasons = [...new Set(strongestFirst)].slice(0, MAX_REASONS);

    const state = this.states.indexOf(commit);
    const seen = indexes.flatMap((at) => this.observations[at] ?? []);
    const fitting = new Set(seen.flatMap((tested) => (tested.fitting[state] ? tested.clue.path : []))).size;
    const them = fitting === 1 ? 'it' : 'them';
    if (fitting > 0)
      reasons.push(`It has ${count(fitting, 'file')} as the agent saw ${them}, where other commits differ.`);

    const period = this.periods[index] as HeadPeriod;
    const { commits, isLogged } = this.costs.branchCommitsAt(period);
    const lag = this.costs.lag(commit, commits, period.time);
    const branch = isLogged ? `the logged branch, ${period.branch}` : 'the default branch';
    if (lag !== undefined)
      reasons.push(lag === 0 ? `It was then the newest commit of ${branch}.` : `It is on ${branch}.`);
    if (!isLogged && period.branch !== undefined)
      reasons.push(`The repository no longer has the logged branch, ${period.branch}.`);
    return reasons.length > 0 ? reasons : ['It is the newest commit that is older than the cut.'];
  }
}
