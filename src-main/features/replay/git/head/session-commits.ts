// Finds the session's own work in the repository: the commits that the log makes, and later ones that hold its edits.
import { getOrCompute } from '../../../../lib/maps';
import type { Commit } from '../../../../platform/git/objects';
import { entryText } from '../../content/file-body';
import { matchesRedacted } from '../../content/redaction';
import { commitSubject } from '../logged-calls';
import type { CommitFiles, TreeEntry } from '../trees';
import { type CommitGraph, DAY } from './commit-graph';
import type { WorkClue } from './file-clues';
import type { HeadClueOf } from './head-clues';
import { SECOND } from './head-history';

/** A pull request may wait this long to be squashed. */
const LOOK_AHEAD_MS = 30 * DAY;
const MAX_LATER_COMMITS = 200;
/** An edit is looked for in this many of the commits that changed its file next. */
const MAX_TRIED = 4;

/** Whether it was made by a rebase, an amend or a merge button, and so not by `git commit` where the work was done. */
export function isRewrittenCommit({ time, authorTime, committer }: Commit): boolean {
  return time > authorTime + SECOND || committer === 'noreply@github.com';
}

/** For each logged `git commit`, the commit that it made, if the repository still has it. */
export function matchLoggedCommits(
  graph: CommitGraph,
  clues: HeadClueOf<'commit'>[],
  timesReliable: boolean,
): Map<HeadClueOf<'commit'>, Commit> {
  const matched = new Map<HeadClueOf<'commit'>, Commit>();
  const unclaimed = new Set(clues.length > 0 ? graph.all.reverse().sort((a, b) => a.time - b.time) : []);
  const identify = ({ id, call, cause, redated }: HeadClueOf<'commit'>): Commit | undefined => {
    if (id !== undefined || !timesReliable) return graph.find(id);
    const subject = commitSubject(call.git);
    const inTime = ({ time }: Commit): boolean => time + SECOND > cause.start && time <= cause.end;
    if (subject !== undefined)
      return [...unclaimed].find((commit) => (redated || inTime(commit)) && matchesRedacted(subject, commit.subject));
    // By its time alone, it could be anybody's.
    const meanwhile = [...unclaimed].filter(inTime);
    return meanwhile.length <= clues.filter((other) => other.cause === cause).length ? meanwhile[0] : undefined;
  };
  for (const clue of clues) {
    const commit = identify(clue);
    if (commit && unclaimed.delete(commit)) matched.set(clue, commit);
  }
  return matched;
}

/** The commits that may hold some of the work, in the order in which they were first made. */
export function listCommitsAfter(graph: CommitGraph, work: WorkClue[]): Commit[] {
  const times = work.map(({ cause }) => cause.start);
  const from = Math.min(...times) - SECOND;
  const to = Math.max(...times) + LOOK_AHEAD_MS;
  return graph.all
    .filter(({ authorTime, parents }) => authorTime > from && authorTime < to && parents.length < 2)
    .sort((a, b) => a.authorTime - b.authorTime || a.time - b.time)
    .slice(0, MAX_LATER_COMMITS);
}

const nonBlankLines = (text: string): string[] => text.split('\n').flatMap((line) => line.trim() || []);

/** Whether most of the lines that the logged change added are also lines that the commit added. */
export function containsWork(clue: WorkClue, before: string, after: string): boolean {
  const old = new Set(nonBlankLines(before));
  const fresh = nonBlankLines(after).filter((line) => !old.has(line));
  const freshText = fresh.join('\n');
  // The first and last line of a replacement may be parts of lines.
  const added = nonBlankLines(clue.added(before)).filter((line) => !old.has(line) && !before.includes(line));
  const freshLines = new Set(fresh);
  const committed = added.filter(
    (line, at) => freshLines.has(line) || (at % (added.length - 1 || 1) === 0 && freshText.includes(line)),
  );
  return committed.length > added.length / 2;
}

/** Each commit that contains the session's changes, with those changes. An original wins over its rewritten copies. */
export function findWorkCommits(
  graph: CommitGraph,
  files: CommitFiles,
  later: Commit[],
  work: WorkClue[],
): Map<Commit, WorkClue[]> {
  const workCommits = new Map<Commit, WorkClue[]>();
  const changing = new Map<string, Commit[]>();
  for (const clue of work) {
    const { path, cause } = clue;
    const versions = (commit: Commit): TreeEntry[] => {
      const parent = graph.parentOf(commit);
      return [parent ? files.at(parent, path) : null, files.at(commit, path)];
    };
    const commits = getOrCompute(changing, path, () => later.filter((commit) => new Set(versions(commit)).size > 1));
    const containing = commits
      .filter(({ time }) => time + SECOND > cause.start)
      .slice(0, MAX_TRIED)
      .filter((commit) => {
        const [before = '', after = ''] = versions(commit).map(entryText);
        return containsWork(clue, before, after);
      });
    const workCommit = containing.find((commit) => !isRewrittenCommit(commit)) ?? containing[0];
    if (workCommit) getOrCompute(workCommits, workCommit, () => []).push(clue);
  }
  return workCommits;
}
