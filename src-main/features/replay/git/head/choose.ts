// Chooses the source of HEAD's history: the reflog if it covers the session and is this checkout's, or else inference.
import type { Commit, GitObjectReader } from '../../../../platform/git/objects';
import type { Repository } from '../../../../platform/git/refs';
import type { TodaysProject } from '../../evidence/todays-project';
import { INSTANT } from '../../timeline';
import type { LoggedGit } from '../logged-calls';
import type { HeadHistory, HeadMove } from './head-history';
import { InferredHeadHistory, type LogClues } from './inferred';
import { reflogEntriesDuring, ReflogHeadHistory, type SessionClock } from './reflog';
import { inferUndatedHead } from './undated';

/** The margin by which other evidence overrides a copy's reflog: two files, or one commit of the session's work. */
const OUTWEIGHS_REFLOG = 6;

export interface HeadSources {
  repository: Repository;
  reader: GitObjectReader;
  log: LogClues;
  calls: LoggedGit[];
  clock: SessionClock;
  today?: TodaysProject;
}

/** `isOtherCheckout`: the project was there at the time, and is not the folder in which the session worked. */
export function chooseHeadHistory(sources: HeadSources): { head: HeadHistory; isOtherCheckout: boolean } {
  const { repository, reader, log, calls, clock, today } = sources;
  if (log.undated) return { head: inferUndatedHead(repository, reader, log, today), isOtherCheckout: false };
  const reflog = log.timesReliable ? ReflogHeadHistory.read(repository, reader, log, calls, clock) : undefined;
  if (!reflog) {
    const entries = log.timesReliable ? reflogEntriesDuring(repository, log) : [];
    return { head: new InferredHeadHistory(repository, reader, log, entries), isOtherCheckout: false };
  }
  const contradicted = reflog.contradicts(log.heads, log);
  if (today?.copy.original && !contradicted) return { head: reflog, isOtherCheckout: false };
  const inferred = new InferredHeadHistory(repository, reader, log, []);
  const isOtherCheckout = contradicted || inferred.advantageOver((time) => reflog.headAt(time)) >= OUTWEIGHS_REFLOG;
  return { head: isOtherCheckout ? inferred : reflog, isOtherCheckout };
}

/** HEAD's history with the author's choice of commit at one time. The session's later commits are recreated on top. */
export function overrideHead(head: HeadHistory, commit: Commit, time: number): HeadHistory {
  const earlier = head.moves.filter((move) => move.time < time);
  const found = earlier.at(-1);
  const evidence = ['The author chose it.'];
  const choiceAt: HeadHistory['choiceAt'] = (at) => {
    const { alternatives } = head.choiceAt(at);
    const others = [...(found ? [found.commit] : []), ...alternatives].filter(({ oid }) => oid !== commit.oid);
    return { chosenBy: 'author', evidence, ties: [], alternatives: others };
  };
  const { switches } = head;
  const branchAt: HeadHistory['branchAt'] = (at) => head.branchAt(at);
  if (found?.commit.oid === commit.oid) {
    const { moves, lostCommits, rewritten } = head;
    return { moves, lostCommits, rewritten, switches, branchAt, choiceAt, confirmedAt: (at) => head.confirmedAt(at) };
  }

  // A commit that was made during the session holds the logged changes before it, which must not be applied twice.
  const since = Math.min(Math.max(commit.authorTime, found?.time ?? -Infinity), time - 2 * INSTANT);
  const moves: HeadMove[] = earlier.filter(
    (move) => move.time < since && (move !== found || commit.authorTime > move.time),
  );
  moves.push({ commit, verb: moves.length === 0 ? 'found' : 'checkout', time: since });
  const lostCommits = [...head.lostCommits];
  for (const move of head.moves.slice(earlier.length)) {
    if (move.commit.parents[0] === moves.at(-1)?.commit.oid) moves.push(move);
    else if (move.call?.git.verb === 'commit') lostCommits.push({ call: move.call });
  }
  lostCommits.sort((a, b) => a.call.cause.end - b.call.cause.end);
  return { moves, lostCommits, rewritten: [], switches, branchAt, choiceAt, confirmedAt: () => undefined };
}
