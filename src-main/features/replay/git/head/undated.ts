// HEAD for a log that does not date its work. The session began on the last commit that holds none of that work.
// HEAD is left there, since nothing says on which side of a cut a later commit was made.
import type { Commit, GitObjectReader } from '../../../../platform/git/objects';
import type { Repository } from '../../../../platform/git/refs';
import { entryText } from '../../content/file-body';
import type { TodaysProject } from '../../evidence/todays-project';
import { INSTANT } from '../../timeline';
import { commitSubject, hasGitArg } from '../logged-calls';
import { CommitFiles } from '../trees';
import { CommitGraph, DAY } from './commit-graph';
import type { FileClues, WorkClue } from './file-clues';
import { type HeadHistory, SECOND, shortCommitId } from './head-history';
import type { LogClues } from './inferred';
import { containsWork, isRewrittenCommit } from './session-commits';

const MAX_SEARCHED = 3000;
/** How far behind the first commit of its work the session may have begun. */
const MAX_STEPS_BACK = 30;
const MAX_ALTERNATIVES = 5;
/** A shorter subject, such as "Fix tests", may be another commit's by chance. */
const MIN_TELLING_SUBJECT = 16;
/** A formatter or a later edit may have changed the other lines. */
const MIN_HELD_SHARE = 0.8;
/** Such a log dates a request to the minute, or else counts from 0. */
const MINUTE = 60 * SECOND;

interface Search {
  graph: CommitGraph;
  /** Oldest first. */
  commits: Commit[];
  files: CommitFiles;
  clues: FileClues;
}

/** A commit that holds what the session did at `time`. */
interface OwnCommit {
  commit: Commit;
  time: number;
  isSure: boolean;
}

/** The newest commit that the session can have begun on, and why. */
interface UpperBound {
  commit?: Commit;
  reason: string;
  /** When the work was committed or written, for a log that has no times. */
  workTime?: number;
}

/** The commit that brought in the most of a change's text. An original wins over its rewritten copies. */
function findHolder({ graph, files, clues }: Search, commits: Commit[], clue: WorkClue): Commit | undefined {
  // An older commit may have added the same lines, to a version that the session's first edit does not fit.
  const first = clues.versions.find(({ path }) => path === clue.path);
  const scored = commits.flatMap((commit) => {
    const parent = graph.parentOf(commit);
    const versions = [parent ? files.at(parent, clue.path) : null, files.at(commit, clue.path)];
    if (versions[0] === versions[1]) return [];
    const [before = '', after = ''] = versions.map(entryText);
    const added = clue.added(before);
    const isExact = after.includes(added) && !before.includes(added);
    const fits = first?.fits(versions[0] ?? null) ?? true;
    if (fits ? !containsWork(clue, before, after) : !isExact || first?.cause === clue.cause) return [];
    const lines = added.split('\n');
    const share = lines.filter((line) => after.includes(line.trim())).length / lines.length;
    return share < MIN_HELD_SHARE ? [] : { commit, score: share + Number(isExact) + Number(fits) };
  });
  scored.sort((a, b) => b.score - a.score || +isRewrittenCommit(a.commit) - +isRewrittenCommit(b.commit));
  return scored[0]?.commit;
}

const countMisfits = ({ files, clues }: Search, commit: Commit | undefined): number =>
  clues.versions.filter((clue) => !clue.fits((commit && files.at(commit, clue.path)) ?? null)).length;

/** The commits that hold the session's edits, or have the subject of a commit that it made. Oldest first. */
function findOwnCommits(search: Search, { heads, start }: LogClues): OwnCommit[] {
  const { graph, commits, clues } = search;
  const possible = commits.filter(({ time, parents }) => time >= start - SECOND && parents.length < 2);
  const own = clues.work.flatMap((clue): OwnCommit[] => {
    const commit = findHolder(search, possible, clue);
    return commit ? [{ commit, time: clue.cause.start, isSure: false }] : [];
  });
  for (const clue of heads) {
    const subject = clue.kind === 'commit' ? commitSubject(clue.call.git) : undefined;
    const [commit, ...copies] = possible.filter((other) => other.subject === subject);
    if (commit && copies.every(({ authorTime }) => authorTime === commit.authorTime))
      own.push({ commit, time: clue.time, isSure: commit.subject.length >= MIN_TELLING_SUBJECT });
  }
  own.sort((a, b) => commits.indexOf(a.commit) - commits.indexOf(b.commit));
  // A match by chance is older than the rest, and the session's other edits do not fit its parent.
  const mayBeFirst = own.slice(0, own.findIndex(({ isSure }) => isSure) + 1 || undefined);
  const costs = mayBeFirst.map(({ commit }, at) =>
    commit === own[at - 1]?.commit ? Infinity : countMisfits(search, graph.parentOf(commit)) + at,
  );
  return own.slice(costs.indexOf(Math.min(...costs)));
}

/** When the log shows HEAD being moved to other commits. */
const listMoveTimes = ({ heads }: LogClues): number[] =>
  heads.flatMap((clue) => {
    const git = clue.kind === 'move' || clue.kind === 'branch' ? clue.call?.git : undefined;
    const isMove = clue.kind === 'move' || (clue.kind === 'branch' && clue.how === 'switched');
    return isMove && git && !hasGitArg(git, /^-[bc]$/) ? clue.time : [];
  });

/** When the first of the files that hold the session's uncommitted work was last written. */
function findUncommittedTime({ files, clues }: Search, head: Commit, today: TodaysProject | undefined): number {
  const times = clues.work.flatMap((clue) => {
    const [committed = '', now = ''] = [files.at(head, clue.path), today?.copy.entries.get(clue.path)].map(entryText);
    return containsWork(clue, committed, now) ? (today?.modified(clue.path)?.end ?? []) : [];
  });
  return Math.min(...times);
}

function findUpperBound(
  search: Search,
  own: Commit[],
  start: number,
  head?: Commit,
  today?: TodaysProject,
): UpperBound {
  const { graph } = search;
  const newestBy = (tip: Commit | undefined, limit: number): Commit | undefined =>
    [...graph.firstParents(tip)].find(({ time }) => time <= limit);
  const isDated = start > DAY;
  const first = own.find((commit) => !own.some((other) => other !== commit && graph.isAncestor(other, commit)));
  if (first) {
    // A rebase or a squash puts the work on top of commits that were made after it.
    const limit = Math.min(isDated ? start + MINUTE : Infinity, first.authorTime);
    const reason = `It comes before ${shortCommitId(first)}, the first commit that holds the session’s work.`;
    return { commit: newestBy(graph.parentOf(first), limit), reason, workTime: isDated ? undefined : first.authorTime };
  }
  if (isDated) return { commit: newestBy(head, start), reason: 'It was the newest commit when the session began.' };
  const written = head ? findUncommittedTime(search, head, today) : Infinity;
  if (written < Infinity)
    return {
      commit: newestBy(head, written),
      reason: 'It was the newest commit when the session’s files were written.',
      workTime: written,
    };
  return { commit: head?.parents.length === 0 ? head : undefined, reason: 'It is the only commit.' };
}

/** From when on the session's edits show that `commit` was there. Before that, its parent fits them too. */
function findShownTime({ graph, files, clues }: Search, commit: Commit, log: LogClues, unseen: number[]): number {
  const parent = graph.parentOf(commit);
  const telling = clues.versions.filter(
    (clue) =>
      clue.fits(files.at(commit, clue.path) ?? null) && !clue.fits((parent && files.at(parent, clue.path)) ?? null),
  );
  const shown = Math.min(...telling.map(({ cause }) => cause.start));
  if (shown === Infinity) return Infinity;
  const turn = log.requests.findLast((time) => time <= shown) ?? log.start;
  return Math.max(turn - 4 * INSTANT, ...unseen.filter((time) => time < shown));
}

export function inferUndatedHead(
  repository: Repository,
  reader: GitObjectReader,
  log: LogClues,
  today: TodaysProject | undefined,
): HeadHistory {
  const graph = new CommitGraph(repository, reader, [], { start: 0, end: log.end });
  const all = graph.all.reverse().sort((a, b) => a.time - b.time);
  const firstAfter = all.findIndex(({ time }) => time >= log.start);
  const from = log.start > DAY && firstAfter >= 0 ? firstAfter - MAX_SEARCHED / 2 : all.length - MAX_SEARCHED;
  const commits = all.slice(Math.max(0, from)).slice(0, MAX_SEARCHED);
  const clues = log.files();
  const head = graph.find(repository.head);
  const read = new Set(
    [...commits, ...(head ? [head] : [])].flatMap((commit) => [commit, graph.parentOf(commit) ?? commit]),
  );
  const files = new CommitFiles(reader, [...read], { prefix: repository.prefix, paths: clues.paths });
  const search = { graph, commits, files, clues };
  const held = findOwnCommits(search, log);
  const own = [...new Set(held.map(({ commit }) => commit))];
  const bound = findUpperBound(search, own, log.start, head, today);

  // Work that only removes lines or files is found in no commit, but it fits only the commits before its own.
  const candidates = [...graph.firstParents(bound.commit)]
    .slice(0, MAX_STEPS_BACK)
    .filter((commit) => read.has(commit));
  const misfits = candidates.map((commit) => countMisfits(search, commit));
  const fitting = candidates.filter((_, at) => misfits[at] === Math.min(...misfits));
  // Without a date, a commit from the day before the work may have been made in mid-session, after the cut. An older
  // one that fits as well lacks some work at worst, and the files in which they differ are doubtful.
  const mayBeLater = (commit: Commit): boolean =>
    commit.parents.length > 0 && commit.time > (bound.workTime ?? Infinity) - DAY;
  const chosen = fitting.find((commit) => !mayBeLater(commit)) ?? fitting.at(-1) ?? bound.commit;
  const ties = chosen ? fitting.slice(0, Math.max(0, fitting.indexOf(chosen))) : [];

  // Without a date, the work shows only where HEAD was after the moves that came before it. That includes
  // commits that were not found, and gaps, which may hide some.
  const moveTimes = listMoveTimes(log);
  const firstWork = Math.min(
    ...(held.length > 0 ? held.map(({ time }) => time) : clues.work.map(({ cause }) => cause.start)),
  );
  const commitTimes = log.heads.flatMap(({ kind, time }) => (kind === 'commit' ? time : []));
  const unseen = [...commitTimes, ...moveTimes, ...(held.length > 0 ? clues.gaps : [])].sort((a, b) => a - b);
  const arrival = log.start > DAY ? undefined : unseen.findLast((time) => time < firstWork);
  const shown = chosen && mayBeLater(chosen) ? findShownTime(search, chosen, log, unseen) : -Infinity;
  const base = shown === Infinity ? undefined : chosen;
  const found = Math.max(shown, arrival ?? Math.min(log.start - 4 * INSTANT, base?.time ?? 0));
  const warnAt = (time: number): string | undefined => {
    if (moveTimes.some((moved) => moved > found && moved < time))
      return 'The session moved HEAD before this cut, and the log does not say where to. Name the base with --base.';
    return log.start > DAY
      ? undefined
      : 'The log has no times, so the base commit rests on its edits alone. Check that it was made before the request.';
  };

  const since = [...graph.firstParents(own.at(-1))];
  const rewritten = base && since.includes(base) ? since.slice(0, since.indexOf(base)).reverse() : own;
  const alternatives = [...new Set([...ties, ...rewritten, ...candidates])]
    .filter((commit) => commit !== base)
    .slice(0, MAX_ALTERNATIVES);
  return {
    moves: base ? [{ commit: base, verb: 'found', time: found }] : [],
    lostCommits: [],
    rewritten,
    switches: [],
    branchAt: () => undefined,
    confirmedAt: () => undefined,
    choiceAt: (time) => ({
      chosenBy: 'evidence',
      evidence: base
        ? [bound.reason, 'The log does not date its work, so later cuts add its changes to this commit.']
        : [],
      warning: warnAt(time),
      ties,
      alternatives,
      mayHoldEarlierWork: time > (log.requests[0] ?? 0) ? rewritten : [],
    }),
  };
}
