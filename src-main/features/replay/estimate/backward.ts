// Undoes one step: from the estimate of a file after the step, derives the estimate before it.
import { strongerDoubt } from '../evidence/lookups';
import { type FileStep, joinSubpath, type StepOf, subpathUnder } from '../evidence/steps';
import { type FileEstimate, hasContent, isConsistent, newEstimate, observe } from './estimate';
import type { FileEstimator } from './estimator';
import { mtimeDoubt } from './mtimes';

/** The step overwrote or removed the file, so its earlier content is not known. */
const beforeOverwrite = (step: FileStep, state: FileEstimate['state'], after?: FileEstimate): FileEstimate =>
  newEstimate(step, 'change', state, after?.body);

function beforeEdit(
  estimator: FileEstimator,
  path: string,
  step: StepOf<'edit'>,
  after?: FileEstimate,
): FileEstimate | undefined {
  if (after?.state === 'link' || (step.optional && !hasContent(after))) return after;
  const version = hasContent(after) ? step.undo(after.body) : undefined;
  if (!version || !after) return beforeOverwrite(step, step.creates ? 'maybe' : 'lost', after);
  const doubt = strongerDoubt(after.doubt, mtimeDoubt(after, step.cause.end));
  if (step.creates && version.body.size === 0) return { ...newEstimate(step, 'change', 'absent'), doubt };
  // Two concurrent changes may have happened in either order.
  const alone = !estimator.index.changeDuring(path, step.cause.start, step.cause.end, step);
  const exact = after.exact && version.exact && !step.unsure && alone;
  // Whatever came after the file was last written cannot have changed it.
  const written = after.made && Math.max(step.seq + 1, estimator.index.timeline.seqAt(after.made.end));
  const since = Math.min(after.since, written ?? Infinity);
  return { ...after, body: version.body, exact, doubt, since, made: undefined, changeCount: after.changeCount + 1 };
}

function beforeTransfer(
  estimator: FileEstimator,
  path: string,
  step: StepOf<'transfer'>,
  after?: FileEstimate,
): FileEstimate | undefined {
  const arrived = subpathUnder(step.to, path);
  if (arrived !== undefined) {
    // A folder that is copied onto another leaves the files that it does not hold.
    const merged = (arrived !== '' && !step.move) || step.optional;
    if (merged && estimator.knownBefore(joinSubpath(step.path, arrived), step)?.state === 'absent') return after;
    return after?.state === 'absent' && arrived !== '' ? after : beforeOverwrite(step, step.move ? 'absent' : 'maybe');
  }
  if (!step.move && after && after.state !== 'lost' && after.state !== 'maybe') return after;
  const rest = subpathUnder(step.path, path) ?? '';
  const to = joinSubpath(step.to, rest);
  const there = estimator.backward(to, step.seq + 1);
  if (!hasContent(there)) {
    if (rest === '' && !step.optional) return beforeOverwrite(step, 'lost');
    return step.move ? there : after;
  }
  const doubt = strongerDoubt(estimator.doubtSince(to, there, step.seq), mtimeDoubt(there, step.cause.end));
  const exact = there.exact && step.move && !step.unsure && !step.optional;
  // A move keeps the file's mtime, unless a file tool did it by writing the file again.
  const made = step.move && !step.cause.tool ? there.made : undefined;
  return { ...there, since: step.seq, doubt, exact, made, changeCount: there.changeCount + 1 };
}

/** Whether a git command that restored many files, from a commit or a stash, may have changed this one. */
function mayHaveChanged(estimator: FileEstimator, path: string, step: FileStep): boolean {
  const source = step.kind === 'unstash' ? step.stash : step;
  const seen = source.kind === 'restore' && !source.rerun ? source.seen(path) : undefined;
  if (!seen) return false;
  const before = estimator.knownBefore(path, source);
  return source.path === path || !before || !isConsistent(before, seen, source);
}

export function stepBackward(
  estimator: FileEstimator,
  path: string,
  step: FileStep,
  after?: FileEstimate,
): FileEstimate | undefined {
  switch (step.kind) {
    case 'see':
      return estimator.mtimes.withWriteTime(path, observe(after, step.seen(), step));
    case 'write':
      return beforeOverwrite(step, step.probablyNew ? 'absent' : 'maybe');
    case 'edit':
      return beforeEdit(estimator, path, step, after);
    case 'link':
      return beforeOverwrite(step, 'absent');
    case 'delete':
      // Nothing says that a file below a removed folder, or one that a glob matches, was there at the time.
      return step.path === path && !step.optional ? beforeOverwrite(step, 'lost') : undefined;
    case 'transfer':
      return beforeTransfer(estimator, path, step, after);
    case 'mkdir':
      return step.wasAbsent ? newEstimate(step, 'observation', 'absent') : after;
    case 'restore':
    case 'unstash':
      return mayHaveChanged(estimator, path, step) ? undefined : after && { ...after, exact: false };
    case 'chmod':
      return after;
  }
}
