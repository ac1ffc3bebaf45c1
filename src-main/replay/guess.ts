// Makes the best guess at one file, by weighing the estimate from before the cut against the one from after it.
import { agrees, alike, type Belief, beliefOfEntry, hasContent, isWhole, keepsMore } from './belief';
import { Body, plainText, styledLike } from './body';
import { laterChange } from './dating';
import type { GitAtCut } from './git/at-cut';
import { stronger } from './reach';
import { changesContent, countBefore, type Doubt, SUSPICION } from './steps';
import type { Sweeps } from './sweeps';
import type { Moment, Timeline } from './timeline';

export interface Side {
  estimate: Belief;
  /** The strongest reason to think that the file changed between this side's evidence and the cut. */
  doubt?: Doubt;
}

export interface Guess {
  /**
   * `untouched`: today's file, whose mtime predates the cut. `stale`: a tracked file with an unlogged change since
   * this version. `unknown`: it may have existed, but nothing is written for it.
   */
  outcome: 'untouched' | 'both' | 'earlier' | 'later' | 'stale' | 'unknown' | 'absent';
  chosen?: Belief;
  earlier?: Side;
  later?: Side;
  /** The path that the file was later renamed to, which supplies its bytes. */
  renamed?: string;
}

/** All that is needed to resolve files at one moment. */
export interface Inquiry {
  timeline: Timeline;
  estimator: Sweeps;
  moment: Moment;
  /** Absent if no commit was checked out. */
  git?: GitAtCut;
}

const doubtLevel = (side?: Side): number => side?.doubt?.level ?? SUSPICION.none;

/** The strongest doubt between the cut and position `seq`. The cut lies just before the step at `moment.seq`. */
export const doubtAfterCut = ({ timeline, moment }: Inquiry, path: string, seq: number): Doubt | undefined =>
  timeline.doubts.between(path, moment.seq - 0.5, seq);

/** The position of the first partial observation after the cut that contradicts the earlier estimate. */
export function refutedAt({ estimator, moment }: Inquiry, path: string, earlier: Belief): number | undefined {
  const steps = estimator.index.stepsOf(path);
  for (let at = countBefore(steps, moment.seq), step = steps[at]; step && !changesContent(step); step = steps[++at]) {
    if (step.kind !== 'see') continue;
    if (isWhole(step.seen())) return undefined;
    if (!agrees(earlier, step.seen(), step)) return step.seq;
  }
  return undefined;
}

/** The estimate from after the cut. Doubts count only up to where that version is known to have been in place. */
function laterSide(context: Inquiry, path: string, earlier: Belief | undefined): Side | undefined {
  const { timeline, estimator, moment } = context;
  const estimate = estimator.backward(path, moment.seq);
  if (!estimate) return undefined;
  const gone = estimate.state === 'absent' && estimate.origin === timeline.todayListing && timeline.timesHold;
  const written = gone ? timeline.today?.folderModified(path) : estimate.made;
  const made = timeline.backdating.during(path, moment.time, Infinity) ? undefined : written;
  if (made && made.end < moment.time) return { estimate };

  const refuted = earlier && estimate.state !== 'maybe' ? refutedAt(context, path, earlier) : undefined;
  const inPlace = Math.min(estimate.since, made ? timeline.seqAt(made.end) : Infinity);
  let doubt = stronger(estimate.doubt, doubtAfterCut(context, path, inPlace));
  // With no doubt stronger than a pause ahead, the change that the partial observation shows is likely the only one.
  if (refuted !== undefined && (doubt?.level ?? 0) <= SUSPICION.pause) doubt = doubtAfterCut(context, path, refuted);
  // If a new file's coarse mtime spans the cut, it belongs to the side on which the log shows a program running.
  const isNew =
    made && !hasContent(earlier) && moment.request !== 1 && !timeline.barriers.during(made.start, moment.time);
  const madeAfter = isNew && timeline.barriers.during(moment.time, made.end) ? -Infinity : moment.time;
  return { estimate, doubt: stronger(doubt, laterChange(estimate, madeAfter)) };
}

/** Lossy text takes the line endings and BOM of an exact version from the other side. */
function withExactStyle(estimate: Belief, other?: Belief): Belief {
  const reference =
    estimate.state === 'file' && !estimate.exact && !estimate.committed && other?.exact ? other.body?.text : undefined;
  const text = reference === undefined ? undefined : estimate.body?.text;
  if (text === undefined || text !== plainText(text) || reference === plainText(reference ?? '')) return estimate;
  return { ...estimate, body: Body.ofText(styledLike(text, reference)) };
}

/** Whether the file probably changed between the earlier estimate and the cut, in a way that the log does not show. */
export function changedUnseen(earlier: Side | undefined): boolean {
  if (!earlier) return false;
  const { estimate } = earlier;
  // A formatter leaves alone what was committed, since that has been through it before.
  const isFresh = !estimate.committed || estimate.changeCount > 0;
  const isLost = estimate.state === 'lost' && (estimate.by === 'change' || estimate.body !== undefined);
  return isLost || doubtLevel(earlier) >= (isFresh ? SUSPICION.formatter : SUSPICION.writer);
}

/** Whether the log shows the file to be there, before the cut or right after it. */
function isKnownToExist(context: Inquiry, path: string, earlier: Side | undefined): boolean {
  if (earlier) return true;
  const steps = context.estimator.index.stepsOf(path);
  const next = steps[countBefore(steps, context.moment.seq)];
  return next?.kind === 'see' && next.seen().form !== 'absent' && !doubtAfterCut(context, path, next.seq);
}

/**
 * Whether the later estimate may be used for the cut. That takes positive evidence: its mtime, that nothing could have
 * changed the file in between, or that something did change it before the cut and only a pause came after.
 * If git has no version of the file, the session's own later observation of it is enough.
 */
function isLaterUsable(context: Inquiry, path: string, earlier: Side | undefined, later: Side): boolean {
  const { git, timeline, moment } = context;
  const doubt = doubtLevel(later);
  const { committed, changeCount, made, origin } = later.estimate;
  if (doubt > SUSPICION.pause) return false;
  const isCommit = committed === true && !made;
  // A later commit holds the turn's solution. After an opaque command, the base commit's version is the safer one.
  const followsCommand =
    doubt === SUSPICION.pause ? timeline.barriers.during(moment.time, origin.cause.start) : doubt > 0;
  if (changedUnseen(earlier)) return !(isCommit && followsCommand && git?.tracks(path));
  // A commit also holds what its hooks changed, which undoing the logged edits does not remove.
  if (hasContent(earlier?.estimate) && (isCommit || git?.tracks(path)))
    return doubt === SUSPICION.none && !(isCommit && changeCount > 0);
  if (doubt === SUSPICION.none) return true;
  if (isCommit) return origin.cause.request > 0 && isKnownToExist(context, path, earlier);
  return doubt < SUSPICION.pause || !git?.wouldTrack(path) || isKnownToExist(context, path, earlier);
}

/** Whether mtimes show the user changing files in a pause before the cut, and in none after it. */
function wasChangedByHand({ estimator, moment }: Inquiry, earlier: Belief, later: Belief): boolean {
  const pauses = estimator.mtimes.pausesWithChanges();
  const isBetween = (from: number, to: number): boolean => pauses.some(({ seq }) => seq > from && seq < to);
  return isBetween(earlier.since, moment.seq) && !isBetween(moment.seq - 0.5, later.since);
}

/** Whether something in the log between the cut and position `seq` probably changed the file. */
export function isChangedAfterCut(context: Inquiry, path: string, seq: number): boolean {
  const { timeline } = context;
  const doubt = doubtAfterCut(context, path, Math.min(seq, timeline.seqAt(timeline.sessionEnd)));
  return (doubt?.level ?? SUSPICION.none) > SUSPICION.pause;
}

/** Whether a file that git first has after the cut was also created after it, as far as the evidence shows. */
function isAddedLater(context: Inquiry, path: string, { estimate }: Side): boolean {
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
  context: Inquiry,
  path: string,
  earlier: Side | undefined,
  later: Side | undefined,
): Guess['outcome'] {
  const before = earlier?.estimate;
  const after = later?.estimate;
  const doubtBefore = doubtLevel(earlier) === SUSPICION.gap ? SUSPICION.pause : doubtLevel(earlier);
  const doubtAfter = doubtLevel(later);
  const laterHolds = later !== undefined && isLaterUsable(context, path, earlier, later);
  const laterIsSafe = hasContent(after) && laterHolds;
  const isTracked = context.git?.tracks(path) === true;

  if (!before) {
    if (laterIsSafe) return 'later';
    return !later || later.estimate.state === 'absent' || isAddedLater(context, path, later) ? 'absent' : 'unknown';
  }
  if (before.state === 'absent') {
    const probablyMade = doubtBefore >= SUSPICION.writer;
    if (!after || after.state === 'maybe') return probablyMade ? 'unknown' : 'absent';
    if (after.state === 'absent') return probablyMade && doubtAfter >= SUSPICION.writer ? 'unknown' : 'absent';
    if (doubtAfter < doubtBefore && laterIsSafe) return 'later';
    return doubtAfter <= doubtBefore || probablyMade ? 'unknown' : 'absent';
  }
  // That a file may have been edited or formatted is no reason to think that it was gone.
  const doubtOfPresence = doubtBefore >= SUSPICION.writer ? doubtBefore : Math.min(doubtBefore, SUSPICION.pause);
  if (after?.state === 'absent' && doubtAfter < doubtOfPresence && (laterHolds || !isTracked)) return 'absent';
  if (!hasContent(before)) {
    if (laterIsSafe) return 'later';
    return isTracked && (before.body ?? context.git?.entry(path)) ? 'stale' : 'unknown';
  }
  if (!hasContent(after)) return 'earlier';
  // Later work may have changed only the line endings, while git has the earlier ones.
  if (before.committed && doubtAfter > SUSPICION.writer && !context.git?.converts(path)) return 'earlier';
  if (alike(before, after)) return 'both';
  // A rerun may get another clock or seed than the first run did, so a real observation outranks it.
  if (before.by === 'rerun' && laterIsSafe && doubtAfter < SUSPICION.pause) return 'later';
  if (!laterIsSafe || doubtAfter > doubtBefore) return 'earlier';
  return doubtAfter < doubtBefore || wasChangedByHand(context, before, after) ? 'later' : 'earlier';
}

/** The stand-in for a tracked file whose content is lost. Such a file is never left out because of doubt. */
function nearestKnown({ git }: Inquiry, path: string, lost: Belief): Belief {
  const entry = git?.entry(path);
  return lost.body || !entry ? { ...lost, state: 'file' } : beliefOfEntry(lost.origin, entry, false);
}

export function sidesOf(context: Inquiry, path: string): Pick<Guess, 'earlier' | 'later'> {
  const { estimator, moment } = context;
  const estimate = estimator.forward(path, moment.seq);
  return {
    earlier: estimate && { estimate, doubt: estimator.doubtOf(path, estimate, moment.seq - 0.5) },
    later: laterSide(context, path, estimate),
  };
}

export function guess(context: Inquiry, path: string): Guess {
  const { estimator, moment } = context;
  const untouched = estimator.mtimes.untouchedSince(path, moment.seq, moment.time);
  if (untouched) return { outcome: 'untouched', chosen: untouched };

  const { earlier, later } = sidesOf(context, path);
  const outcome = chooseOutcome(context, path, earlier, later);
  const before = earlier?.estimate;
  const after = later?.estimate;
  let chosen: Belief | undefined;
  if (outcome === 'earlier' && before) chosen = withExactStyle(before, after);
  else if (outcome === 'stale' && before) chosen = nearestKnown(context, path, before);
  else if (outcome === 'later' && after) chosen = withExactStyle(after, before);
  else if (outcome === 'both' && before && after) chosen = keepsMore(after, before) ? after : before;
  return { outcome, chosen, earlier, later };
}
