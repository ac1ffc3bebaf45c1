// HEAD for a log that does not date its work. The session began on the last commit that holds none of that work.
// HEAD is left there, since nothing says on which side of a cut a later commit was made.
import type { Commit, GitObjectReader } from '../../../../platform/git/objects';
import type { Repository } from '../../../../platform/git/refs';
import { entryText } from '../../content/file-body';
import type { TodaysProject } from '../../evidence/todays-project';
import { INSTANT } from '../../timeline';
import { commitSubject } from '../logged-calls';
import { CommitFiles } from '../trees';
import { CommitGraph, DAY } from './commit-graph';
import type { FileClues } from './file-clues';
import { type HeadHistory, SECOND, shortCommitId } from './head-history';
import type { LogClues } from './inferred';
import { containsWork, isRewrittenCommit } from './session-commits';

const MAX_SEARCHED = 3000;
/** How far behind the first commit of its work the session may have begun. */
const MAX_STEPS_BACK = 30;
const MAX_ALTERNATIVES = 5;
/** Such a log dates a request to the minute, or else counts from 0. */
const MINUTE = 60 * SECOND;

interface Search {
  graph: CommitGraph;
  /** Oldest first. */
  commits: Commit[];
  files: CommitFiles;
  clues: FileClues;
}

/** The newest commit that the session can have begun on, and why. */
interface UpperBound {
  commit?: Commit;
  reason: string;
}

/** The commits that hold the session's edits, or have the subject of a commit that it made. Oldest first. */
function findOwnCommits({ graph, commits, files, clues }: Search, { heads, start }: LogClues): Commit[] {
  const possible = commits.filter(({ time, parents }) => time >= start - SECOND && parents.length < 2);
  const own = new Set<Commit | undefined>();
  for (const clue of clues.work) {
    const before = (commit: Commit): ReturnType<CommitFiles['at']> => {
      const parent = graph.parentOf(commit);
      return parent ? files.at(parent, clue.path) : null;
    };
    const holding = possible.filter((commit) => {
      const [old, made] = [before(commit), files.at(commit, clue.path)];
      return old !== made && containsWork(clue, entryText(old) ?? '', entryText(made) ?? '');
    });
    // An older commit may have added the same lines, to a version that the session's edit does not fit.
    const first = clues.versions.find(({ path }) => path === clue.path);
    const fitting = holding.filter((commit) => first?.fits(before(commit) ?? null) ?? true);
    const likely = fitting.length > 0 || first?.cause === clue.cause ? fitting : holding;
    own.add(likely.find((commit) => !isRewrittenCommit(commit)) ?? likely[0]);
  }
  for (const clue of heads) {
    const subject = clue.kind === 'commit' ? commitSubject(clue.call.git) : undefined;
    const named = possible.filter((commit) => commit.subject === subject);
    if (new Set(named.map(({ authorTime }) => authorTime)).size === 1) own.add(named[0]);
  }
  return commits.filter((commit) => own.has(commit));
}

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
    return { commit: newestBy(graph.parentOf(first), limit), reason };
  }
  if (isDated) return { commit: newestBy(head, start), reason: 'It was the newest commit when the session began.' };
  const written = head ? findUncommittedTime(search, head, today) : Infinity;
  if (written < Infinity)
    return {
      commit: newestBy(head, written),
      reason: 'It was the newest commit when the session’s files were written.',
    };
  return { commit: head?.parents.length === 0 ? head : undefined, reason: 'It is the only commit.' };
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
  const own = findOwnCommits(search, log);
  const bound = findUpperBound(search, own, log.start, head, today);

  // Work that only removes lines or files is found in no commit, but it fits only the commits before its own.
  const candidates = [...graph.firstParents(bound.commit)]
    .slice(0, MAX_STEPS_BACK)
    .filter((commit) => read.has(commit));
  const fits = candidates.map(
    (commit) => clues.versions.filter((clue) => clue.fits(files.at(commit, clue.path) ?? null)).length,
  );
  const base = candidates[fits.indexOf(Math.max(...fits))] ?? bound.commit;

  const since = [...graph.firstParents(own.at(-1))];
  const rewritten = base && since.includes(base) ? since.slice(0, since.indexOf(base)).reverse() : own;
  const alternatives = [...rewritten, ...candidates].filter((commit) => commit !== base).slice(0, MAX_ALTERNATIVES);
  return {
    moves: base ? [{ commit: base, verb: 'found', time: Math.min(log.start - 4 * INSTANT, base.time) }] : [],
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
      ties: [],
      alternatives,
      mayHoldEarlierWork: time > (log.requests[0] ?? 0) ? rewritten : [],
    }),
  };
}
