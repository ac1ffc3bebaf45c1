// Makes the best guess at one file, by weighing the estimate from before the cut against the one from after it.
import { normalizeText } from '../../../lib/node/text';
import { FileBody, withStyleFrom } from '../content/file-body';
import {
  entryEstimate,
  type FileEstimate,
  hasContent,
  isConsistent,
  isMoreFaithful,
  isSameVersion,
  isWholeFile,
} from '../estimate/estimate';
import type { FileEstimator } from '../estimate/estimator';
import { mtimeDoubt } from '../estimate/mtimes';
import { strongerDoubt } from '../evidence/lookups';
import { changesContent, countBefore, type Doubt, DOUBT } from '../evidence/steps';
import type { GitAtCut } from '../git/at-cut';
import type { Moment, Timeline } from '../timeline';

export interface CutSide {
  estimate: FileEstimate;
  /** The strongest reason to think that the file changed between this side's evidence and the cut. */
  doubt?: Doubt;
}

export interface FileGuess {
  /**
   * `untouched`: today's file, whose mtime predates the cut. `stale`: a tracked file with an unlogged change since
   * this version. `unknown`: it may have existed, but nothing is written for it.
   */
  outcome: 'untouched' | 'both' | 'earlier' | 'later' | 'stale' | 'unknown' | 'absent';
  chosen?: FileEstimate;
  earlier?: CutSide;
  later?: CutSide;
  /** The path that the file was later renamed to, which supplies its bytes. */
  renamed?: string;
}

/** All that is needed to resolve files at one moment. */
export interface CutContext {
  timeline: Timeline;
  estimator: FileEstimator;
  moment: Moment;
  /** Absent if no commit was checked out. */
  git?: GitAtCut;
}

const doubtLevel = (side?: CutSide): number => side?.doubt?.level ?? DOUBT.none;

/** The strongest doubt between the cut and position `seq`. The cut lies just before the step at `moment.seq`. */
export const doubtAfterCut = ({ timeline, moment }: CutContext, path: string, seq: number): Doubt | undefined =>
  timeline.doubts.between(path, moment.seq - 0.5, seq);

/** The position of the first partial observation after the cut that contradicts the earlier estimate. */
export function findContradiction(
  { estimator, moment }: CutContext,
  path: string,
  earlier: FileEstimate,
): number | undefined {
  const steps = estimator.index.stepsFor(path);
  for (let at = countBefore(steps, moment.seq), step = steps[at]; step && !changesContent(step); step = steps[++at]) {
    if (step.kind !== 'see') continue;
    if (isWholeFile(step.seen())) return undefined;
    if (!isConsistent(earlier, step.seen(), step)) return step.seq;
  }
  return undefined;
}

/** The estimate from after the cut. Doubts count only up to where that version is known to have been in place. */
function laterSide(context: CutContext, path: string, earlier: FileEstimate | undefined): CutSide | undefined {
  const { timeline, estimator, moment } = context;
  const estimate = estimator.backward(path, moment.seq);
  if (!estimate) return undefined;
  const gone = estimate.state === 'absent' && estimate.origin === timeline.todayListing && timeline.timesReliable;
  const written = gone ? timeline.today?.folderModified(path) : estimate.made;
  const made = timeline.backdating.during(path, moment.time, Infinity) ? undefined : written;
  if (made && made.end < moment.time) return { estimate };

  const refuted = earlier && estimate.state !== 'maybe' ? findContradiction(context, path, earlier) : undefined;
  const inPlace = Math.min(estimate.since, made ? timeline.seqAt(made.end) : Infinity);
  let doubt = strongerDoubt(estimate.doubt, doubtAfterCut(context, path, inPlace));
  // With no doubt stronger than a pause ahead, the change that the partial observation shows is likely the only one.
  if (refuted !== undefined && (doubt?.level ?? 0) <= DOUBT.pause) doubt = doubtAfterCut(context, path, refuted);
  // If a new file's coarse mtime spans the cut, it belongs to the side on which the log shows a program running.
  const isNew =
    made && !hasContent(earlier) && moment.request !== 1 && !timeline.barriers.during(made.start, moment.time);
  const madeAfter = isNew && timeline.barriers.during(moment.time, made.end) ? -Infinity : moment.time;
  return { estimate, doubt: strongerDoubt(doubt, mtimeDoubt(estimate, madeAfter)) };
}

/** Lossy text takes the line endings and BOM of an exact version from the other side. */
function withExactStyle(estimate: FileEstimate, other?: FileEstimate): FileEstimate {
  const reference =
    estimate.state === 'file' && !estimate.exact && !estimate.committed && other?.exact ? other.body?.text : undefined;
  const text = reference === undefined ? undefined : estimate.body?.text;
  if (text === undefined || text !== normalizeText(text) || reference === normalizeText(reference ?? ''))
    return estimate;
  return { ...estimate, body: FileBody.ofText(withStyleFrom(text, reference)) };
}

/** Whether the file probably changed between the earlier estimate and the cut, in a way that the log does not show. */
export function hasUnloggedChange(earlier: CutSide | undefined): boolean {
  if (!earlier) return false;
  const { estimate } = earlier;
  // A formatter leaves alone what was committed, since that has been through it before.
  const isFresh = !estimate.committed || estimate.changeCount > 0;
  const isLost = estimate.state === 'lost' && (estimate.by === 'change' || estimate.body !== undefined);
  return isLost || doubtLevel(earlier) >= (isFresh ? DOUBT.formatter : DOUBT.writer);
}

/** Whether the log shows the file to be there, before the cut or right after it. */
function isKnownToExist(context: CutContext, path: string, earlier: CutSide | undefined): boolean {
  if (earlier) return true;
  const steps = context.estimator.index.stepsFor(path);
  const next = steps[countBefore(steps, context.moment.seq)];
  return next?.kind === 'see' && next.seen().form !== 'absent' && !doubtAfterCut(context, path, next.seq);
}

/**
 * Whether the later estimate may be used for the cut. That takes positive evidence: its mtime, that nothing could have
 * changed the file in between, or that something did change it before the cut and only a pause came after.
 * If git has no version of the file, the session's own later observation of it is enough.
 */
function isLaterUsable(context: CutContext, path: string, earlier: CutSide | undefined, later: CutSide): boolean {
  const { git, timeline, moment } = context;
  const doubt = doubtLevel(later);
  const { committed, changeCount, made, origin } = later.estimate;
  if (doubt > DOUBT.pause) return false;
  const isCommit = committed === true && !made;
  // A later commit holds the turn's solution. After an opaque command, the base commit's version is the safer one.
  const followsCommand = doubt === DOUBT.pause ? timeline.barriers.during(moment.time, origin.cause.start) : doubt > 0;
  if (hasUnloggedChange(earlier)) return !(isCommit && followsCommand && git?.tracks(path));
  // A commit also holds what its hooks changed, which undoing the logged edits does not remove.
  if (hasContent(earlier?.estimate) && (isCommit || git?.tracks(path)))
    return doubt === DOUBT.none && !(isCommit && changeCount > 0);
  if (doubt === DOUBT.none) return true;
  if (isCommit) return origin.cause.request > 0 && isKnownToExist(context, path, earlier);
  return doubt < DOUBT.pause || !git?.wouldTrack(path) || isKnownToExist(context, path, earlier);
}

/** Whether mtimes show the user changing files in a pause before the cut, and in none after it. */
function wasChangedByHand({ estimator, moment }: CutContext, earlier: FileEstimate, later: FileEstimate): boolean {
  const pauses = estimator.mtimes.pausesWithChanges();
  const isBetween = (from: number, to: number): boolean => pauses.some(({ seq }) => seq > from && seq < to);
  return isBetween(earlier.since, moment.seq) && !isBetween(moment.seq - 0.5, later.since);
}

/** Whether something in the log between the cut and position `seq` probably changed the file. */
export function isChangedAfterCut(context: CutContext, path: string, seq: number): boolean {
  const { timeline } = context;
  const doubt = doubtAfterCut(context, path, Math.min(seq, timeline.seqAt(timeline.sessionEnd)));
  return (doubt?.level ?? DOUBT.none) > DOUBT.pause;
}

/** Whether a file that git first has after the cut was also created after it, as far as the evidence shows. */
function isAddedLater(context: CutContext, path: string, { estimate }: CutSide): boolean {
  const { git, timeline } = context;
  if (!git?.wouldTrack(path)) return false;
  const isUntrackedToday = timeline.today?.copy.entries.has(path) && !git.history.later.isTrackedToday(path);
  if (!estimate.committed && estimate.origin.cause.start > timeline.sessionEnd) return !isUntrackedToday;
  return (
    estimate.committed === true &&
    (estimate.origin.seq > git.nextCommitSeq || isChangedAfterCut(context, path, estimate.origin.seq))
  );
}

function chooseOutcome(
  context: CutContext,
  path: string,
  earlier: CutSide | undefined,
  later: CutSide | undefined,
): FileGuess['outcome'] {
  const before = earlier?.estimate;
  const after = later?.estimate;
  const doubtBefore = doubtLevel(earlier) === DOUBT.gap ? DOUBT.pause : doubtLevel(earlier);
  const doubtAfter = doubtLevel(later);
  const isLaterValid = later !== undefined && isLaterUsable(context, path, earlier, later);
  const laterIsSafe = hasContent(after) && isLaterValid;
  const isTracked = context.git?.tracks(path) === true;

  if (!before) {
    if (laterIsSafe) return 'later';
    return !later || later.estimate.state === 'absent' || isAddedLater(context, path, later) ? 'absent' : 'unknown';
  }
  if (before.state === 'absent') {
    const probablyMade = doubtBefore >= DOUBT.writer;
    if (!after || after.state === 'maybe') return probablyMade ? 'unknown' : 'absent';
    if (after.state === 'absent') return probablyMade && doubtAfter >= DOUBT.writer ? 'unknown' : 'absent';
    if (doubtAfter < doubtBefore && laterIsSafe) return 'later';
    return doubtAfter <= doubtBefore || probablyMade ? 'unknown' : 'absent';
  }
  // That a file may have been edited or formatted is no reason to think that it was gone.
  const doubtOfPresence = doubtBefore >= DOUBT.writer ? doubtBefore : Math.min(doubtBefore, DOUBT.pause);
  if (after?.state === 'absent' && doubtAfter < doubtOfPresence && (isLaterValid || !isTracked)) return 'absent';
  if (!hasContent(before)) {
    if (laterIsSafe) return 'later';
    return isTracked && (before.body ?? context.git?.entry(path)) ? 'stale' : 'unknown';
  }
  if (!hasContent(after)) return 'earlier';
  // Later work may have changed only the line endings, while git has the earlier ones.
  if (before.committed && doubtAfter > DOUBT.writer && !context.git?.converts(path)) return 'earlier';
  if (isSameVersion(before, after)) return 'both';
  // A rerun may get another clock or seed than the first run did, so a real observation outranks it.
  if (before.by === 'rerun' && laterIsSafe && doubtAfter < DOUBT.pause) return 'later';
  if (!laterIsSafe || doubtAfter > doubtBefore) return 'earlier';
  return doubtAfter < doubtBefore || wasChangedByHand(context, before, after) ? 'later' : 'earlier';
}

/** The stand-in for a tracked file whose content is lost. Such a file is never left out because of doubt. */
function nearestKnown({ git }: CutContext, path: string, lost: FileEstimate): FileEstimate {
  const entry = git?.entry(path);
  return lost.body || !entry ? { ...lost, state: 'file' } : entryEstimate(lost.origin, entry, false);
}

export function estimateSides(context: CutContext, path: string): Pick<FileGuess, 'earlier' | 'later'> {
  const { estimator, moment } = context;
  const estimate = estimator.forward(path, moment.seq);
  return {
    earlier: estimate && { estimate, doubt: estimator.doubtSince(path, estimate, moment.seq - 0.5) },
    later: laterSide(context, path, estimate),
  };
}

export function guessFile(context: CutContext, path: string): FileGuess {
  const { estimator, moment } = context;
  const untouched = estimator.mtimes.untouchedSince(path, moment.seq, moment.time);
  if (untouched) return { outcome: 'untouched', chosen: untouched };

  const { earlier, later } = estimateSides(context, path);
  const outcome = chooseOutcome(context, path, earlier, later);
  const before = earlier?.estimate;
  const after = later?.estimate;
  let chosen: FileEstimate | undefined;
  if (outcome === 'earlier' && before) chosen = withExactStyle(before, after);
  else if (outcome === 'stale' && before) chosen = nearestKnown(context, path, before);
  else if (outcome === 'later' && after) chosen = withExactStyle(after, before);
  else if (outcome === 'both' && before && after) chosen = isMoreFaithful(after, before) ? after : before;
  return { outcome, chosen, earlier, later };
}
