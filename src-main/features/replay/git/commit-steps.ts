// Adds steps for moves of HEAD. A commit is an observation of the files in it, and any other move changes files.
import { ABSENT, DOUBT, type ObservedFile, type StepCause } from '../evidence/steps';
import type { Timeline } from '../timeline';
import { type HeadMove, shortCommitId } from './head/head-history';
import type { GitHistory } from './history';
import { COMMIT_ALL_OPTION, type GitInProject, hasGitArg } from './logged-calls';

function toCause({ commit, time, verb }: HeadMove, call?: GitInProject): StepCause {
  const what = `${verb === 'commit' || verb === 'found' ? 'commit' : `git ${verb} to`} ${shortCommitId(commit)}`;
  return { ...(call?.cause ?? { start: time, end: time, request: 0 }), what };
}

/** Which files a call staged, beyond those that the commit shows as changed. */
function stagingScope({ git, cwd }: GitInProject): 'all' | 'tracked' | undefined {
  if (git.verb === 'commit') return hasGitArg(git, COMMIT_ALL_OPTION) ? 'tracked' : undefined;
  const given = git.args.filter((arg) => arg !== '--').join(' ');
  if (/^(-A|--all)$/.test(given) || (cwd === '' && /^((-A|--all) )?\.$/.test(given))) return 'all';
  return /^(-u|--update)$/.test(given) ? 'tracked' : undefined;
}

/** `call` is the one that staged the files, if the log has it. */
export function addCommitSteps(timeline: Timeline, history: GitHistory, move: HeadMove, call?: GitInProject): void {
  const { trees, rules } = history;
  const index = history.moves.indexOf(move);
  const cause = toCause(move, call);
  const time = call?.time ?? move.time;
  for (const [path, entry] of trees.changes[index] ?? []) {
    // A file that was only untracked (`git rm --cached`) is still there, and by then is ignored.
    if ((entry === null && !rules.isTrackable(path)) || timeline.pathIndex.isFolder(path)) continue;
    timeline.addStep(time, cause, path, { kind: 'see', seen: () => rules.seen(path, entry) });
  }
  const scope = call && stagingScope(call);
  if (!scope) return;
  const seen = (path: string): ObservedFile | undefined => {
    const entry = trees.at(path, index);
    if (entry !== null) return rules.seen(path, entry);
    return scope === 'all' && rules.isTrackable(path) && !trees.hidesBelow(path, index) ? ABSENT : undefined;
  };
  timeline.addListing(time, { cause, seen });
}

export function addHeadMoveSteps(timeline: Timeline, history: GitHistory, move: HeadMove, call?: GitInProject): void {
  const index = history.moves.indexOf(move);
  const cause = toCause(move, call);
  const time = call?.time ?? move.time;
  history.positions[index] = timeline.insert(time, { cause });
  // The first tree lists all its files as changes, which is true only if it is the root commit.
  if (index === 0 && (move.verb !== 'commit' || move.commit.parents.length > 0)) return;
  if (move.verb === 'commit') return call ? undefined : addCommitSteps(timeline, history, move);

  const changed = [...(history.trees.changes[index] ?? [])];
  if (move.verb === 'reset') {
    // A reset changes files only if it is hard, which the reflog does not say.
    const targets = changed.map(([path]) => ({ path }));
    if (!call) timeline.addDoubt(time, cause, DOUBT.formatter, targets);
    return;
  }
  for (const [path, entry] of changed) {
    const seen = history.rules.seen(path, entry);
    timeline.addStep(time, cause, path, { kind: 'restore', seen: (file) => (file === path ? seen : undefined) });
  }
}
