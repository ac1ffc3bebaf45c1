// Applies one step: from the estimate of a file before the step, derives the estimate after it.
import { isRedacted } from '../../sessions/reading/exactness';
import { FileBody } from '../content/file-body';
import { unredact } from '../content/redaction';
import { strongerDoubt } from '../evidence/lookups';
import {
  DOUBT,
  type FileStep,
  type FileVersion,
  joinSubpath,
  type ReadVersion,
  type StepOf,
  subpathUnder,
} from '../evidence/steps';
import { type FileEstimate, hasContent, newEstimate, observe } from './estimate';
import type { FileEstimator } from './estimator';

const EMPTY = FileBody.ofText('');

/** Restores lines that the log's publisher redacted, from the version that the change replaced. */
function unredactVersion(version: FileVersion | undefined, before?: FileEstimate): FileVersion | undefined {
  const text = version?.body.text;
  if (text === undefined || !isRedacted(text)) return version;
  return { body: FileBody.ofText(unredact(text, before?.body?.text)), exact: false };
}

function afterWrite(step: FileStep, given: FileVersion | undefined, before?: FileEstimate): FileEstimate {
  const version = unredactVersion(given, before);
  if (!version) return newEstimate(step, 'change', 'lost', before?.body);
  return newEstimate(step, 'change', 'file', version.body, version.exact);
}

function afterEdit(
  estimator: FileEstimator,
  path: string,
  step: StepOf<'edit'>,
  read: ReadVersion,
  before?: FileEstimate,
): FileEstimate | undefined {
  if (before?.state === 'link' || (step.optional && (!before || before.state === 'absent'))) return before;
  const { history } = estimator.index.timeline;
  // A file that was never observed, and that git neither has nor ignores, was most likely created by this append.
  if (!before && step.creates && history && history.indexAt(step.seq) >= 0 && history.rules.isTrackable(path)) {
    const guessed = afterWrite(step, step.apply(EMPTY, read));
    const doubt = { cause: step.cause, seq: step.seq, level: DOUBT.commitOnly };
    return { ...guessed, exact: false, exactSource: undefined, doubt };
  }
  const isNew = step.creates && before?.state === 'absent';
  const body = isNew ? EMPTY : before?.body;
  const version = unredactVersion(body && step.apply(body, read), before);
  // The edit is also applied to the nearest known version of a lost file, to keep that up to date.
  if (version && before?.state === 'lost')
    return { ...newEstimate(step, 'change', 'lost', version.body), contradiction: before.contradiction };
  if (version && before) {
    const exact = version.exact && (before.exact || isNew === true);
    return { ...before, state: 'file', body: version.body, exact, changeCount: before.changeCount + 1 };
  }
  const unexplained = hasContent(before) && step.cause.tool && !estimator.doubtSince(path, before, step.seq);
  const contradiction = unexplained
    ? `an edit in request ${step.cause.request} does not fit the file as the log had just shown it`
    : before?.contradiction;
  return { ...afterWrite(step, undefined, before), contradiction };
}

function afterTransfer(
  estimator: FileEstimator,
  path: string,
  step: StepOf<'transfer'>,
  before?: FileEstimate,
): FileEstimate | undefined {
  const rest = subpathUnder(step.to, path);
  if (rest === undefined) return step.move ? newEstimate(step, 'change', 'absent') : before;
  const from = joinSubpath(step.path, rest);
  const source = estimator.knownBefore(from, step);
  const certain = rest === '' && !step.optional;
  if (!source || source.state === 'absent' || source.state === 'maybe') {
    if (certain) return afterWrite(step, undefined);
    return source && before;
  }
  // A copy reads through a link, and what it found there is not known.
  if (source.state === 'link' && !step.move && rest === '') return afterWrite(step, undefined);
  return {
    ...source,
    since: step.seq,
    doubt: estimator.doubtSince(from, source, step.seq),
    changeCount: source.changeCount + 1,
  };
}

function afterUnstash(
  estimator: FileEstimator,
  path: string,
  step: StepOf<'unstash'>,
  before?: FileEstimate,
): FileEstimate | undefined {
  const { stash } = step;
  const put = stash.kind === 'restore' ? stash.seen(path) : undefined;
  const stashed = put && estimator.knownBefore(path, stash);
  if (!put || !stashed) return before;
  const clean = observe(undefined, put, stash);
  if (stashed.state === clean.state && (!hasContent(stashed) || clean.body?.equals(stashed.body))) return before;
  return { ...stashed, exact: false, since: step.seq, doubt: estimator.doubtSince(path, stashed, stash.seq) };
}

export function stepForward(
  estimator: FileEstimator,
  path: string,
  step: FileStep,
  before?: FileEstimate,
): FileEstimate | undefined {
  const read: ReadVersion = (other) => {
    const source = estimator.knownBefore(other, step);
    if (source?.state !== 'file' || !source.body) return undefined;
    const doubt = strongerDoubt(source.doubt, estimator.doubtSince(other, source, step.seq));
    return (doubt?.level ?? 0) < DOUBT.writer ? { body: source.body, exact: source.exact } : undefined;
  };
  switch (step.kind) {
    case 'see':
      return observe(before, step.seen(), step);
    case 'write':
      return afterWrite(step, step.make(read), before);
    case 'edit':
      return afterEdit(estimator, path, step, read, before);
    case 'link':
      return newEstimate(step, 'change', 'link', FileBody.ofText(step.target));
    case 'delete':
      return newEstimate(step, 'change', 'absent');
    case 'transfer':
      return afterTransfer(estimator, path, step, before);
    case 'mkdir':
      return step.wasAbsent ? newEstimate(step, 'observation', 'absent') : before;
    case 'restore': {
      const seen = step.seen(path);
      return seen ? { ...observe(undefined, seen, step), by: step.rerun ? 'rerun' : 'change' } : before;
    }
    case 'unstash':
      return afterUnstash(estimator, path, step, before);
    case 'chmod':
      return before;
  }
}
