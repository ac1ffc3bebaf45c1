// Applies one step: from the estimate of a file before the step, derives the estimate after it.
import { isRedacted } from '../sessions/exactness';
import { type Belief, beliefFrom, hasContent, sight } from './belief';
import { Body } from './body';
import { stronger } from './reach';
import { unredact } from './redaction';
import { joinRest, type Read, restBelow, type Step, type StepOf, SUSPICION, type Version } from './steps';
import type { Sweeps } from './sweeps';

const EMPTY = Body.ofText('');

/** Restores lines that the log's publisher redacted, from the version that the change replaced. */
function unredactVersion(version: Version | undefined, before?: Belief): Version | undefined {
  const text = version?.body.text;
  if (text === undefined || !isRedacted(text)) return version;
  return { body: Body.ofText(unredact(text, before?.body?.text)), exact: false };
}

function afterWrite(step: Step, given: Version | undefined, before?: Belief): Belief {
  const version = unredactVersion(given, before);
  if (!version) return beliefFrom(step, 'change', 'lost', before?.body);
  return beliefFrom(step, 'change', 'file', version.body, version.exact);
}

function afterEdit(
  estimator: Sweeps,
  path: string,
  step: StepOf<'edit'>,
  read: Read,
  before?: Belief,
): Belief | undefined {
  if (before?.state === 'link' || (step.optional && (!before || before.state === 'absent'))) return before;
  const { history } = estimator.index.timeline;
  // A file that was never observed, and that git neither has nor ignores, was most likely created by this append.
  if (!before && step.creates && history && history.indexAt(step.seq) >= 0 && history.rules.covers(path)) {
    const guessed = afterWrite(step, step.apply(EMPTY, read));
    const doubt = { cause: step.cause, seq: step.seq, level: SUSPICION.commitOnly };
    return { ...guessed, exact: false, exactSource: undefined, doubt };
  }
  const isNew = step.creates && before?.state === 'absent';
  const body = isNew ? EMPTY : before?.body;
  const version = unredactVersion(body && step.apply(body, read), before);
  // The edit is also applied to the nearest known version of a lost file, to keep that up to date.
  if (version && before?.state === 'lost')
    return { ...beliefFrom(step, 'change', 'lost', version.body), contradiction: before.contradiction };
  if (version && before) {
    const exact = version.exact && (before.exact || isNew === true);
    return { ...before, state: 'file', body: version.body, exact, changeCount: before.changeCount + 1 };
  }
  const unexplained = hasContent(before) && step.cause.tool && !estimator.doubtOf(path, before, step.seq);
  const contradiction = unexplained
    ? `an edit in request ${step.cause.request} does not fit the file as the log had just shown it`
    : before?.contradiction;
  return { ...afterWrite(step, undefined, before), contradiction };
}

function afterTransfer(estimator: Sweeps, path: string, step: StepOf<'transfer'>, before?: Belief): Belief | undefined {
  const rest = restBelow(step.to, path);
  if (rest === undefined) return step.move ? beliefFrom(step, 'change', 'absent') : before;
  const from = joinRest(step.path, rest);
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
    doubt: estimator.doubtOf(from, source, step.seq),
    changeCount: source.changeCount + 1,
  };
}

function afterUnstash(estimator: Sweeps, path: string, step: StepOf<'unstash'>, before?: Belief): Belief | undefined {
  const { stash } = step;
  const put = stash.kind === 'restore' ? stash.seen(path) : undefined;
  const kept = put && estimator.knownBefore(path, stash);
  if (!put || !kept) return before;
  const clean = sight(undefined, put, stash);
  if (kept.state === clean.state && (!hasContent(kept) || clean.body?.equals(kept.body))) return before;
  return { ...kept, exact: false, since: step.seq, doubt: estimator.doubtOf(path, kept, stash.seq) };
}

export function stepForward(estimator: Sweeps, path: string, step: Step, before?: Belief): Belief | undefined {
  const read: Read = (other) => {
    const source = estimator.knownBefore(other, step);
    if (source?.state !== 'file' || !source.body) return undefined;
    const doubt = stronger(source.doubt, estimator.doubtOf(other, source, step.seq));
    return (doubt?.level ?? 0) < SUSPICION.writer ? { body: source.body, exact: source.exact } : undefined;
  };
  switch (step.kind) {
    case 'see':
      return sight(before, step.seen(), step);
    case 'write':
      return afterWrite(step, step.make(read), before);
    case 'edit':
      return afterEdit(estimator, path, step, read, before);
    case 'link':
      return beliefFrom(step, 'change', 'link', Body.ofText(step.target));
    case 'delete':
      return beliefFrom(step, 'change', 'absent');
    case 'transfer':
      return afterTransfer(estimator, path, step, before);
    case 'mkdir':
      return step.wasAbsent ? beliefFrom(step, 'observation', 'absent') : before;
    case 'restore': {
      const seen = step.seen(path);
      return seen ? { ...sight(undefined, seen, step), by: step.rerun ? 'rerun' : 'change' } : before;
    }
    case 'unstash':
      return afterUnstash(estimator, path, step, before);
    case 'chmod':
      return before;
  }
}
