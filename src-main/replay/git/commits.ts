// A commit is a sighting of the files that it took in. Any other move of the head changes files.
import { ABSENT, type Cause, type Seen, SUSPICION } from '../steps';
import type { Timeline } from '../timeline';
import { type GitInProject, hasArg, TAKES_ALL } from './call';
import type { History } from './history';
import { type Move, shortId } from './trail';

function causeOf({ commit, time, verb }: Move, call?: GitInProject): Cause {
  const what = `${verb === 'commit' || verb === 'found' ? 'commit' : `git ${verb} to`} ${shortId(commit)}`;
  return { ...(call?.cause ?? { start: time, end: time, request: 0 }), what };
}

/** Which files a call took in, beyond those that the commit shows as changed. */
function scopeOf({ git, cwd }: GitInProject): 'all' | 'tracked' | undefined {
  if (git.verb === 'commit') return hasArg(git, TAKES_ALL) ? 'tracked' : undefined;
  const given = git.args.filter((arg) => arg !== '--').join(' ');
  if (/^(-A|--all)$/.test(given) || (cwd === '' && /^((-A|--all) )?\.$/.test(given))) return 'all';
  return /^(-u|--update)$/.test(given) ? 'tracked' : undefined;
}

/** `call` is the one that took the files in, if the log has it. */
export function addCommit(line: Timeline, history: History, move: Move, call?: GitInProject): void {
  const { trees, rules } = history;
  const index = history.moves.indexOf(move);
  const cause = causeOf(move, call);
  const time = call?.time ?? move.time;
  for (const [path, entry] of trees.changes[index] ?? []) {
    // A file that was only taken out of git's care is still there, and by then is ignored.
    if ((entry === null && !rules.covers(path)) || line.places.isFolder(path)) continue;
    line.step(time, cause, path, { kind: 'see', seen: () => (entry === null ? ABSENT : rules.seen(path, entry)) });
  }
  const scope = call && scopeOf(call);
  if (!scope) return;
  const seen = (path: string): Seen | undefined => {
    const entry = trees.at(path, index);
    if (entry !== null) return rules.seen(path, entry);
    return scope === 'all' && rules.covers(path) && !trees.hidesBelow(path, index) ? ABSENT : undefined;
  };
  line.listing(time, { cause, seen });
}

export function addMove(line: Timeline, history: History, move: Move, call?: GitInProject): void {
  const index = history.moves.indexOf(move);
  const cause = causeOf(move, call);
  const time = call?.time ?? move.time;
  history.placed[index] = line.place(time, { cause });
  // The first tree is held whole, which tells what changed only if it is the first commit of all.
  if (index === 0 && (move.verb !== 'commit' || move.commit.parents.length > 0)) return;
  if (move.verb === 'commit') return call ? undefined : addCommit(line, history, move);

  const changed = [...(history.trees.changes[index] ?? [])];
  if (move.verb === 'reset') {
    // A reset sets files only if it is hard, which the reflog does not say.
    const targets = changed.map(([path]) => ({ path }));
    if (!call) line.doubt(time, cause, SUSPICION.formatter, targets);
    return;
  }
  for (const [path, entry] of changed) {
    const seen = entry === null ? ABSENT : history.rules.seen(path, entry);
    line.step(time, cause, path, { kind: 'restore', seen: (file) => (file === path ? seen : undefined) });
  }
}
