// HEAD's history according to the reflog, matched to the git commands in the log. Git keeps whole seconds, which is too
// coarse to tell on which side of a cut a commit fell, so the time of the matching command is used.
import type { GitObjectReader } from '../../../../platform/git/objects';
import { isOid, type RefLogEntry, type Repository } from '../../../../platform/git/refs';
import type { Span } from '../../../sessions/shared/events';
import { matchesRedacted } from '../../content/redaction';
import { INSTANT } from '../../timeline';
import { commitSubject, type LoggedGit } from '../logged-calls';
import type { HeadClue } from './head-clues';
import { type HeadChoice, type HeadHistory, type HeadMove, SECOND } from './head-history';

const MAX_ALTERNATIVES = 5;

interface ReflogMove extends HeadMove {
  /** The branch that it left, or a commit if the head was detached. */
  left?: string;
}

/** For a verb in the reflog, the other git commands that write it. */
const CAUSED_BY: Record<string, string[]> = {
  checkout: ['switch'],
  merge: ['pull'],
  rebase: ['pull'],
  commit: ['merge', 'cherry-pick', 'revert'],
};

/** Gives each move the logged command that made it, if there is one, and that command's time. */
function matchCalls(moves: ReflogMove[], calls: LoggedGit[]): void {
  const candidates = calls.filter(({ git }) =>
    /^(commit|checkout|switch|reset|merge|pull|rebase|cherry-pick|revert|am|branch)$/.test(git.verb),
  );
  let next = 0;
  for (const move of moves) {
    const verb = move.verb.replace('cherry', 'cherry-pick').toLowerCase();
    for (let at = next; at < candidates.length; at++) {
      const call = candidates[at] as LoggedGit;
      if (call.cause.start >= move.time + SECOND) break;
      const subject = call.git.verb === 'commit' ? commitSubject(call.git) : undefined;
      const fits = call.git.verb === verb || CAUSED_BY[verb]?.includes(call.git.verb);
      if (!fits || call.cause.end < move.time) continue;
      if (subject !== undefined && !matchesRedacted(subject, move.commit.subject)) continue;
      Object.assign(move, { call, time: call.cause.end });
      next = /^(rebase|pull|cherry-pick|am)$/.test(call.git.verb) ? at : at + 1;
      break;
    }
  }
}

/** A commit can be given any date, so a logged one that matches no entry by time is matched by its subject. */
function matchRedated(moves: ReflogMove[], calls: LoggedGit[]): void {
  const claimed = new Set(moves.map(({ call }) => call));
  for (const call of calls.filter(({ git }) => git.verb === 'commit' && git.likelihood === 'certain')) {
    const subject = claimed.has(call) ? undefined : commitSubject(call.git);
    const at = moves.findLastIndex((move) => !move.call && move.verb === 'commit' && move.commit.subject === subject);
    const inOrder = moves.every((move, index) => !move.call || index < at === move.time < call.cause.end);
    if (at >= 0 && inOrder) Object.assign(moves[at] as ReflogMove, { call, time: call.cause.end });
  }
}

export interface SessionClock {
  /** When each request was sent. */
  requests: number[];
  /** Whether an opaque program, which may have run git, was running between two times. */
  isBusy(from: number, to: number): boolean;
}

/** Gives each move that no command explains a time within its second. */
function assignTimes(moves: ReflogMove[], clock: SessionClock): void {
  for (const move of moves.filter(({ call }) => !call)) {
    const end = move.time + SECOND - 1;
    const request = clock.requests.find((time) => time > move.time && time <= end);
    // With nothing running after the request, it was made by hand before it.
    const before = request !== undefined && (request === clock.requests[0] || !clock.isBusy(request, end));
    move.time = before ? request - 2 * INSTANT : end;
  }
  // The reflog's order holds even where its times do not.
  let floor = -Infinity;
  for (const move of moves) floor = move.time = move.call ? move.time : Math.max(move.time, floor + INSTANT);
  let limit = Infinity;
  for (const move of moves.toReversed()) {
    if (!move.call) move.time = Math.min(move.time, limit);
    limit = move.call ? move.call.cause.start : move.time;
  }
}

const isClone = ({ from, message }: RefLogEntry): boolean => from === undefined && message.startsWith('clone:');

/** Whether the reflog goes back to the start of the session, or to the repository's creation, with no entry expired. */
function coversSession({ headLog }: Repository, { start, end }: Span, calls: LoggedGit[]): boolean {
  const [first] = headLog;
  if (!first) return false;
  const isCreation =
    first.message.startsWith('commit (initial)') || (isClone(first) && calls.some(({ git }) => git.verb === 'clone'));
  const followsGap = ({ from, time }: RefLogEntry, at: number): boolean => {
    const before = headLog[at - 1];
    return !!before && from !== undefined && from !== before.to && before.time <= end && time > start;
  };
  return (first.time <= start || isCreation) && !headLog.some(followsGap);
}

/** The relevant entries of a reflog that does not cover the session: those during it, and the first after it. */
export function reflogEntriesDuring({ headLog }: Repository, { start, end }: Span): RefLogEntry[] {
  const next = headLog.find(({ time }) => time > end);
  const during = headLog.filter((entry) => entry.time > start && entry.time <= end && !isClone(entry));
  return next?.from === undefined ? during : [...during, next];
}

export class ReflogHeadHistory implements HeadHistory {
  readonly lostCommits = [];
  readonly rewritten = [];
  readonly switches = [];

  private constructor(
    private readonly repository: Repository,
    readonly moves: ReflogMove[],
  ) {}

  /** Undefined unless the reflog covers the session, and the commits that it names for that time are still there. */
  static read(
    repository: Repository,
    reader: GitObjectReader,
    session: Span,
    calls: LoggedGit[],
    clock: SessionClock,
  ): ReflogHeadHistory | undefined {
    if (!coversSession(repository, session, calls)) return undefined;
    const log = repository.headLog.filter(
      ({ from, to, message }) => from !== to || /^(checkout|Branch): /.test(message),
    );
    const commits = new Map(
      reader.commits([...new Set(log.map(({ to }) => to))]).map((commit) => [commit.oid, commit]),
    );
    const isPruned = ({ to, time }: RefLogEntry, at: number): boolean =>
      !commits.has(to) && time <= session.end && (log[at + 1]?.time ?? Infinity) > session.start;
    if (log.length === 0 || log.some(isPruned)) return undefined;

    const moves = log.flatMap(({ to, time, message }): ReflogMove[] => {
      const commit = commits.get(to);
      const left = /^(?:checkout: moving from |Branch: renamed refs\/heads\/)(\S+)/.exec(message)?.[1];
      return commit ? [{ commit, verb: /^\w+/.exec(message)?.[0] ?? 'checkout', time, left }] : [];
    });
    matchCalls(moves, calls);
    matchRedated(moves, calls);
    assignTimes(moves, clock);
    return new ReflogHeadHistory(repository, moves);
  }

  headAt(time: number): string | undefined {
    return this.moves.findLast((move) => move.time <= time)?.commit.oid;
  }

  branchAt(time: number): string | undefined {
    const name =
      this.moves.find((move) => move.time >= time && move.left !== undefined)?.left ?? this.repository.branch;
    return name === undefined || isOid(name) ? undefined : name;
  }

  confirmedAt(time: number): Span {
    return { start: time, end: time };
  }

  choiceAt(time: number): HeadChoice {
    const earlier = this.moves.filter((move) => move.time < time);
    const visited = new Set(earlier.map(({ commit }) => commit).reverse());
    const alternatives = [...visited].slice(1, 1 + MAX_ALTERNATIVES);
    return { chosenBy: 'reflog', evidence: ['The reflog has it as HEAD at that time.'], ties: [], alternatives };
  }

  /** Whether the log names commits or branches that this checkout never had at the time, so that it is another one. */
  contradicts(clues: HeadClue[], { start, end }: Span): boolean {
    const within = (from: number, to: number): ReflogMove[] =>
      this.moves.filter(
        ({ time }, at) => time <= to + SECOND && (this.moves[at + 1]?.time ?? Infinity) >= from - SECOND,
      );
    const fits = clues.flatMap((clue) => {
      if (clue.kind !== 'head' && clue.kind !== 'commit') return [];
      const id = clue.kind === 'head' ? clue.ids[0] : clue.id;
      if (id === undefined) return [];
      return within(clue.cause.start, clue.cause.end).some(({ commit }) => commit.oid.startsWith(id));
    });
    const logged = clues.flatMap((clue) => (clue.kind === 'branch' ? clue.name : []));
    const visited = [start, ...within(start, end).map(({ time }) => time + INSTANT)].map((time) => this.branchAt(time));
    const isOtherBranch = logged.length > 0 && !logged.some((name) => visited.includes(name));
    return isOtherBranch || fits.filter(Boolean).length < fits.length / 2;
  }
}
