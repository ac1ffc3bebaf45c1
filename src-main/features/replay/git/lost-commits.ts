// Commits that the log shows being made, and that a rebase or a squash merge has since removed from the repository.
import { foldersAbove, resolveRecorded } from '../../../lib/paths';
import { diffFolders, type Folder, toFolder } from '../../../platform/folders/folder';
import type { NewCommit } from '../../../platform/git/import-commits';
import { globMatcher } from '../evidence/lookups';
import { ABSENT, changesContent, type FileStep, type ObservedFile } from '../evidence/steps';
import type { ParsedCommand } from '../shell/command-steps';
import { type GitCall, hasHole } from '../shell/effects';
import { toPathTarget, touchedPaths } from '../shell/targets';
import type { Timeline } from '../timeline';
import type { LostCommit } from './head/head-history';
import type { GitHistory } from './history';
import { COMMIT_ALL_OPTION, commitMessage, hasGitArg, parseGitOperands } from './logged-calls';

/**
 * The work in a lost commit is replayed as uncommitted changes. Unlike real ones, they have to stay behind when the
 * session leaves their branch, and to come back with it, as if they were stashed.
 */
export function stashLostWorkOnSwitch(timeline: Timeline, history: GitHistory): void {
  const { lostCommits, switches } = history.head;
  const stashed = new Map<string | undefined, FileStep>();
  let since = -Infinity;
  for (const { time, from, to, created, call } of lostCommits.length > 0 ? switches : []) {
    if (created) continue;
    const cause = call?.cause ?? { start: time, end: time, request: 0, what: `the change to the branch ${to}` };
    const last = lostCommits.findLast((lost) => lost.call.cause.end <= time);
    if (last && (last.call.cause.end > since || stashed.has(from))) {
      const wasCommitted = (step: FileStep): boolean => changesContent(step) && step.cause.end <= last.call.cause.end;
      const seen = (path: string): ObservedFile | undefined => {
        if (!timeline.stepsAt.get(path)?.some(wasCommitted)) return undefined;
        const entry = history.trees.at(path, history.indexAt(step.seq));
        if (entry !== null) return history.rules.seen(path, entry);
        return history.rules.isTrackable(path) ? ABSENT : undefined;
      };
      // It comes before the move of HEAD, which then sets the files that differ between the two commits.
      const step: FileStep = timeline.addStep(time - 2 ** -12, cause, '', { kind: 'restore', seen, unsure: true });
      stashed.set(from, step);
    }
    const stash = stashed.get(to);
    if (stash) timeline.addStep(time, cause, '', { kind: 'unstash', stash, unsure: true });
    since = time;
  }
}

type PathTest = (path: string, tracked: boolean) => boolean;

/** Tests whether the commit included a file, going by its own arguments and the staging commands before it. */
function stagedFilter({ pathIndex }: Timeline, commands: ParsedCommand[], { call }: LostCommit): PathTest {
  const tests: PathTest[] = [];
  const addPath = (recorded: string, onlyTracked: boolean): void => {
    const target = hasHole(recorded) ? { path: '' } : toPathTarget(pathIndex, recorded);
    const matches =
      target && ('path' in target ? (name: string): boolean => name === target.path : globMatcher(target.glob));
    if (matches)
      tests.push((path, tracked) => (tracked || !onlyTracked) && [path, ...foldersAbove(path)].some(matches));
  };
  const addWords = (git: GitCall, onlyTracked: boolean, whole: boolean): void => {
    const { words, paths = [] } = parseGitOperands(git);
    const named = [...words, ...paths].map((word) => resolveRecorded(git.cwd, word));
    for (const recorded of named.length === 0 && whole ? [pathIndex.root] : named) addPath(recorded, onlyTracked);
  };

  const effects = commands.flatMap((command) => (command.cause.end <= call.cause.end ? command.effects : []));
  const before = effects.slice(0, effects.indexOf(call.git)).filter(({ likelihood }) => likelihood !== 'unlikely');
  const lastCommit = before.findLastIndex(
    (git) => git.kind === 'git' && git.verb === 'commit' && git.likelihood !== 'maybe',
  );
  for (const effect of before.slice(lastCommit + 1)) {
    if (effect.kind === 'git' && effect.verb === 'add')
      addWords(effect, hasGitArg(effect, /^(-u|--update)$/), hasGitArg(effect, /^(-[Au]|--all|--update)$/));
    else if ('staged' in effect && effect.staged) for (const path of touchedPaths(effect).changed) addPath(path, false);
  }
  addWords(call.git, true, hasGitArg(call.git, COMMIT_ALL_OPTION));
  return (path, tracked) => tests.some((test) => test(path, tracked));
}

/**
 * The commits that the logged commands would make in a workspace whose HEAD has the files of `head`. `filesAt` gives
 * the folder as it was when a command committed.
 */
export function recreateCommits(
  timeline: Timeline,
  commands: ParsedCommand[],
  lost: LostCommit[],
  head: Folder,
  filesAt: (commit: LostCommit) => Folder,
): NewCommit[] {
  const committed = toFolder(head.entries);
  const commits: NewCommit[] = [];
  for (const commit of lost) {
    const { git, cause } = commit.call;
    const files = filesAt(commit);
    const isStaged = stagedFilter(timeline, commands, commit);
    const amended = hasGitArg(git, /^--amend$/) ? commits.pop() : undefined;
    const changes = new Map(amended?.changes);
    for (const { path } of diffFolders(committed, files)) {
      const tracked = committed.entries.has(path);
      if (!isStaged(path, tracked) || !(tracked || timeline.history?.rules.isTrackable(path))) continue;
      const entry = files.entries.get(path);
      changes.set(path, entry);
      if (entry) committed.entries.set(path, entry);
      else committed.entries.delete(path);
    }
    const message = commitMessage(git) ?? amended?.message ?? 'A commit whose message is not in the log';
    commits.push({ message, time: cause.end, changes });
  }
  return commits;
}
