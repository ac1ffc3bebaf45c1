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
  belief: Belief;
  /** The strongest reason to think that the file changed between this side's evidence and the cut. */
  doubt?: Doubt;
}

export interface Guess {
  /**
   * `untouched`: today's file, as its mtime is older than the cut. `stale`: a tracked file with an unlogged change since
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
  line: Timeline;
  sweeps: Sweeps;
  moment: Moment;
  /** Absent if no commit was checked out. */
  git?: GitAtCut;
}

const doubtLevel = (side?: Side): number => side?.doubt?.level ?? SUSPICION.none;

/** The position of the first partial observation after the cut that contradicts the earlier estimate. */
export function refutedAt({ sweeps, moment }: Inquiry, path: string, earlier: Belief): number | undefined {
  const steps = sweeps.tracks.stepsOf(path);
  for (let at = countBefore(steps, moment.seq), step = steps[at]; step && !changesContent(step); step = steps[++at]) {
    if (step.kind !== 'see') continue;
    if (isWhole(step.seen())) return undefined;
    if (!agrees(earlier, step.seen(), step)) return step.seq;
  }
  return undefined;
}

/** The estimate from after the cut. Doubts count only up to where that version is known to have been in place. */
function laterSide(inquiry: Inquiry, path: string, earlier: Belief | undefined): Side | undefined {
  const { line, sweeps, moment } = inquiry;
  const belief = sweeps.backward(path, moment.seq);
  if (!belief) return undefined;
  const gone = belief.state === 'absent' && belief.origin === line.todayListing && line.timesHold;
  const written = gone ? line.today?.folderModified(path) : belief.made;
  const made = line.keepers.during(path, moment.time, Infinity) ? undefined : written;
  if (made && made.end < moment.time) return { belief };

  const refuted = earlier && belief.state !== 'maybe' ? refutedAt(inquiry, path, earlier) : undefined;
  const inPlace = Math.min(belief.since, made ? line.seqAt(made.end) : Infinity);
  let doubt = stronger(belief.doubt, line.doubts.between(path, moment.seq - 0.5, inPlace));
  // With no doubt stronger than a pause ahead, the change that the partial observation shows is likely the only one.
  if (refuted !== undefined && (doubt?.level ?? 0) <= SUSPICION.pause)
    doubt = line.doubts.between(path, moment.seq - 0.5, refuted);
  // If a new file's coarse mtime spans the cut, it belongs to the side on which the log shows a program running.
  const isNew = made && !hasContent(earlier) && moment.request !== 1 && !line.barriers.during(made.start, moment.time);
  const madeAfter = isNew && line.barriers.during(moment.time, made.end) ? -Infinity : moment.time;
  return { belief, doubt: stronger(doubt, laterChange(belief, madeAfter)) };
}

/** Lossy text takes the line endings and BOM of an exact version from the other side. */
function withExactStyle(belief: Belief, other?: Belief): Belief {
  const reference =
    belief.state === 'file' && !belief.exact && !belief.committed && other?.exact ? other.body?.text : undefined;
  const text = reference === undefined ? undefined : belief.body?.text;
  if (text === undefined || text !== plainText(text) || reference === plainText(reference ?? '')) return belief;
  return { ...belief, body: Body.ofText(styledLike(text, reference)) };
}

/** Whether the file probably changed between the earlier estimate and the cut, in a way that the log does not show. */
export function changedUnseen(earlier: Side | undefined): boolean {
  if (!earlier) return false;
  const { belief } = earlier;
  // A formatter leaves alone what was committed, since that has been through it before.
  const isFresh = !belief.committed || belief.carried > 0;
  const isLost = belief.state === 'lost' && (belief.by === 'change' || belief.body !== undefined);
  return isLost || doubtLevel(earlier) >= (isFresh ? SUSPICION.formatter : SUSPICION.writer);
}

/** Whether the log shows the file to be there, before the cut or right after it. */
function isKnownToExist({ line, sweeps, moment }: Inquiry, path: string, earlier: Side | undefined): boolean {
  if (earlier) return true;
  const steps = sweeps.tracks.stepsOf(path);
  const next = steps[countBefore(steps, moment.seq)];
  return (
    next?.kind === 'see' && next.seen().form !== 'absent' && !line.doubts.between(path, moment.seq - 0.5, next.seq)
  );
}

/**
 * Whether the later estimate may be used for the cut. That takes positive evidence: its mtime, that nothing could have
 * changed the file in between, or that something did change it before the cut and only a pause came after.
 * If git has no version of the file, the session's own later observation of it is enough.
 */
function isLaterUsable(inquiry: Inquiry, path: string, earlier: Side | undefined, later: Side): boolean {
  const { git, line, moment } = inquiry;
  const doubt = doubtLevel(later);
  const { committed, carried, made, origin } = later.belief;
  if (doubt > SUSPICION.pause) return false;
  const isCommit = committed === true && !made;
  // A later commit holds the turn's solution. After an opaque command, the base commit's version is the safer one.
  const followsCommand = doubt === SUSPICION.pause ? line.barriers.during(moment.time, origin.cause.start) : doubt > 0;
  if (changedUnseen(earlier)) return !(isCommit && followsCommand && git?.tracks(path));
  // A commit also holds what its hooks changed, which undoing the logged edits does not remove.
  if (hasContent(earlier?.belief) && (isCommit || git?.tracks(path)))
    return doubt === SUSPICION.none && !(isCommit && carried > 0);
  if (doubt === SUSPICION.none) return true;
  if (isCommit) return origin.cause.request > 0 && isKnownToExist(inquiry, path, earlier);
  return doubt < SUSPICION.pause || !git?.wouldTrack(path) || isKnownToExist(inquiry, path, earlier);
}

/** Whether mtimes show the user changing files in a pause before the cut, and in none after it. */
function wasChangedByHand({ sweeps, moment }: Inquiry, earlier: Belief, later: Belief): boolean {
  const pauses = sweeps.dating.pausesWithChanges();
  const isBetween = (from: number, to: number): boolean => pauses.some(({ seq }) => seq > from && seq < to);
  return isBetween(earlier.since, moment.seq) && !isBetween(moment.seq - 0.5, later.since);
}

/** Whether something in the log between the cut and position `seq` probably changed the file. */
export function isChangedAfterCut({ line, moment }: Inquiry, path: string, seq: number): boolean {
  const doubt = line.doubts.between(path, moment.seq - 0.5, Math.min(seq, line.seqAt(line.sessionEnd)));
  return (doubt?.level ?? SUSPICION.none) > SUSPICION.pause;
}

/** Whether a file that git first has after the cut was also created after it, as far as the evidence shows. */
function isAddedLater(inquiry: Inquiry, path: string, { belief }: Side): boolean {
  const { git, line } = inquiry;
  if (!git?.wouldTrack(path)) return false;
  const isUntrackedToday = line.today?.copy.entries.has(path) && !git.history.later.isTrackedToday(path);
  if (!belief.committed && belief.origin.cause.start > line.sessionEnd) return !isUntrackedToday;
  return (
    belief.committed === true &&
    (belief.origin.seq > git.nextCommitSeq || isChangedAfterCut(inquiry, path, belief.origin.seq))
  );
}

function chooseOutcome(
  inquiry: Inquiry,
  path: string,
  earlier: Side | undefined,
  later: Side | undefined,
): Guess['outcome'] {
  const before = earlier?.belief;
  const after = later?.belief;
  const doubtBefore = doubtLevel(earlier) === SUSPICION.gap ? SUSPICION.pause : doubtLevel(earlier);
  const doubtAfter = doubtLevel(later);
  const laterHolds = later !== undefined && isLaterUsable(inquiry, path, earlier, later);
  const laterIsSafe = hasContent(after) && laterHolds;
  const isTracked = inquiry.git?.tracks(path) === true;

  if (!before) {
    if (laterIsSafe) return 'later';
    return !later || later.belief.state === 'absent' || isAddedLater(inquiry, path, later) ? 'absent' : 'unknown';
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
    return isTracked && (before.body ?? inquiry.git?.entry(path)) ? 'stale' : 'unknown';
  }
  if (!hasContent(after)) return 'earlier';
  // Later work may have changed only the line endings, while git has the earlier ones.
  if (before.committed && doubtAfter > SUSPICION.writer && !inquiry.git?.converts(path)) return 'earlier';
  if (alike(before, after)) return 'both';
  // A rerun may get another clock or seed than the first run did, so a real observation outranks it.
  if (before.by === 'rerun' && laterIsSafe && doubtAfter < SUSPICION.pause) return 'later';
  if (!laterIsSafe || doubtAfter > doubtBefore) return 'earlier';
  return doubtAfter < doubtBefore || wasChangedByHand(inquiry, before, after) ? 'later' : 'earlier';
}

/** The stand-in for a tracked file whose content is lost. Such a file is never left out because of doubt. */
function nearestKnown({ git }: Inquiry, path: string, lost: Belief): Belief {
  const entry = git?.entry(path);
  return lost.body || !entry ? { ...lost, state: 'file' } : beliefOfEntry(lost.origin, 'sighting', entry, false);
}

export function sidesOf(inquiry: Inquiry, path: string): Pick<Guess, 'earlier' | 'later'> {
  const { sweeps, moment } = inquiry;
  const belief = sweeps.forward(path, moment.seq);
  return {
    earlier: belief && { belief, doubt: sweeps.doubtOf(path, belief, moment.seq - 0.5) },
    later: laterSide(inquiry, path, belief),
  };
}

export function guess(inquiry: Inquiry, path: string): Guess {
  const { sweeps, moment } = inquiry;
  const untouched = sweeps.dating.untouchedSince(path, moment.seq, moment.time);
  if (untouched) return { outcome: 'untouched', chosen: untouched };

  const { earlier, later } = sidesOf(inquiry, path);
  const outcome = chooseOutcome(inquiry, path, earlier, later);
  const before = earlier?.belief;
  const after = later?.belief;
  let chosen: Belief | undefined;
  if (outcome === 'earlier' && before) chosen = withExactStyle(before, after);
  else if (outcome === 'stale' && before) chosen = nearestKnown(inquiry, path, before);
  else if (outcome === 'later' && after) chosen = withExactStyle(after, before);
  else if (outcome === 'both' && before && after) chosen = keepsMore(after, before) ? after : before;
  return { outcome, chosen, earlier, later };
}
