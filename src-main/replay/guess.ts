// The best guess at one file, from what the two sides of a cut say.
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
   * `untouched`: today's file, by its time. `stale`: a tracked file that has changed unseen since this version.
   * `unknown`: it may have been there, but nothing is written for it.
   */
  outcome: 'untouched' | 'both' | 'earlier' | 'later' | 'stale' | 'unknown' | 'absent';
  chosen?: Belief;
  earlier?: Side;
  later?: Side;
  /** The later path whose bytes this file's are taken from. */
  renamed?: string;
}

/** What it takes to ask about a file at one moment. */
export interface Inquiry {
  line: Timeline;
  sweeps: Sweeps;
  moment: Moment;
  /** Absent if no commit was checked out. */
  git?: GitAtCut;
}

const levelOf = (side?: Side): number => side?.doubt?.level ?? SUSPICION.none;

/** The place of the first glimpse after the cut that the earlier side cannot explain. */
export function refutedAt({ sweeps, moment }: Inquiry, path: string, earlier: Belief): number | undefined {
  const steps = sweeps.tracks.stepsOf(path);
  for (let at = countBefore(steps, moment.seq), step = steps[at]; step && !changesContent(step); step = steps[++at]) {
    if (step.kind !== 'see') continue;
    if (isWhole(step.seen())) return undefined;
    if (!agrees(earlier, step.seen(), step)) return step.seq;
  }
  return undefined;
}

/** Only what came before the later version is known to have been in place can have made it. */
function laterSide(inquiry: Inquiry, path: string, earlier: Belief | undefined): Side | undefined {
  const { line, sweeps, moment } = inquiry;
  const belief = sweeps.backward(path, moment.seq);
  if (!belief) return undefined;
  const gone = belief.state === 'absent' && belief.origin === line.todayListing && line.timesHold;
  const made = line.keepers.during(path, moment.time, Infinity)
    ? undefined
    : gone
      ? line.today?.folderModified(path)
      : belief.made;
  if (made && made.end < moment.time) return { belief };

  const refuted = earlier && belief.state !== 'maybe' ? refutedAt(inquiry, path, earlier) : undefined;
  const inPlace = Math.min(belief.since, made ? line.seqAt(made.end) : Infinity);
  let doubt = stronger(belief.doubt, line.doubts.between(path, moment.seq - 0.5, inPlace));
  // Nothing worse than a pause lies ahead, so the change that the glimpse shows is likely the only one.
  if (refuted !== undefined && (doubt?.level ?? 0) <= SUSPICION.pause)
    doubt = line.doubts.between(path, moment.seq - 0.5, refuted);
  // A new file whose coarse time spans the cut goes to the side on which the log shows a program at work.
  const isNew = made && !hasContent(earlier) && moment.request !== 1 && !line.barriers.during(made.start, moment.time);
  const madeAfter = isNew && line.barriers.during(moment.time, made.end) ? -Infinity : moment.time;
  return { belief, doubt: stronger(doubt, laterChange(belief, madeAfter)) };
}

/** Lossy text takes the line endings and BOM of an exact version from the other side. */
function restyled(belief: Belief, other?: Belief): Belief {
  const model =
    belief.state === 'file' && !belief.exact && !belief.committed && other?.exact ? other.body?.text : undefined;
  const text = model === undefined ? undefined : belief.body?.text;
  if (text === undefined || text !== plainText(text) || model === plainText(model ?? '')) return belief;
  return { ...belief, body: Body.ofText(styledLike(text, model)) };
}

/** Whether the log gives a reason to think that the file changed unseen between the earlier side and the cut. */
export function changedUnseen(earlier: Side | undefined): boolean {
  if (!earlier) return false;
  const { belief } = earlier;
  // A formatter leaves alone what was committed, since that has been through it before.
  const isFresh = !belief.committed || belief.carried > 0;
  const isLost = belief.state === 'lost' && (belief.by === 'change' || belief.body !== undefined);
  return isLost || levelOf(earlier) >= (isFresh ? SUSPICION.formatter : SUSPICION.writer);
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
 * Whether the later side may speak for the time of the cut. That takes positive evidence: its file time, that nothing
 * could have changed the file in between, or that something did change it before the cut and only a pause came after.
 * Where git has no version to offer, the session's own later look at a file will also do.
 */
function reachesBack(inquiry: Inquiry, path: string, earlier: Side | undefined, later: Side): boolean {
  const { git, line, moment } = inquiry;
  const doubt = levelOf(later);
  const { committed, carried, made, origin } = later.belief;
  if (doubt > SUSPICION.pause) return false;
  const isCommit = committed === true && !made;
  // A commit holds the turn’s own answer. After a command that cannot be read, the base’s version is the safer one.
  const followsCommand = doubt === SUSPICION.pause ? line.barriers.during(moment.time, origin.cause.start) : doubt > 0;
  if (changedUnseen(earlier)) return !(isCommit && followsCommand && git?.tracks(path));
  // A commit also holds what its hooks made of the logged changes, and undoing those does not undo that.
  if (hasContent(earlier?.belief) && (isCommit || git?.tracks(path)))
    return doubt === SUSPICION.none && !(isCommit && carried > 0);
  if (doubt === SUSPICION.none) return true;
  if (isCommit) return origin.cause.request > 0 && isKnownToExist(inquiry, path, earlier);
  return doubt < SUSPICION.pause || !git?.wouldTrack(path) || isKnownToExist(inquiry, path, earlier);
}

/** Between two pauses, a change by hand more likely lies in one in which today's file times show the person at work. */
function wasChangedByHand({ sweeps, moment }: Inquiry, earlier: Belief, later: Belief): boolean {
  const pauses = sweeps.dating.pausesWithChanges();
  const isBetween = (from: number, to: number): boolean => pauses.some(({ seq }) => seq > from && seq < to);
  return isBetween(earlier.since, moment.seq) && !isBetween(moment.seq - 0.5, later.since);
}

/** Whether something that the log shows between the cut and a later place probably changed the file. */
export function isChangedAfterCut({ line, moment }: Inquiry, path: string, seq: number): boolean {
  const doubt = line.doubts.between(path, moment.seq - 0.5, Math.min(seq, line.seqAt(line.sessionEnd)));
  return (doubt?.level ?? SUSPICION.none) > SUSPICION.pause;
}

/** Whether a file that git first has after the cut was also first made then, as far as anything shows. */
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

function choose(inquiry: Inquiry, path: string, earlier: Side | undefined, later: Side | undefined): Guess['outcome'] {
  const before = earlier?.belief;
  const after = later?.belief;
  const doubtBefore = levelOf(earlier) === SUSPICION.gap ? SUSPICION.pause : levelOf(earlier);
  const doubtAfter = levelOf(later);
  const laterHolds = later !== undefined && reachesBack(inquiry, path, earlier, later);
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
  // Later work may have changed just the line endings, and git kept the earlier ones.
  if (before.committed && doubtAfter > SUSPICION.writer && !inquiry.git?.converts(path)) return 'earlier';
  if (alike(before, after)) return 'both';
  // A rerun may meet another clock or seed than the first run did, so a real sighting outranks it.
  if (before.by === 'rerun' && laterIsSafe && doubtAfter < SUSPICION.pause) return 'later';
  if (!laterIsSafe || doubtAfter > doubtBefore) return 'earlier';
  return doubtAfter < doubtBefore || wasChangedByHand(inquiry, before, after) ? 'later' : 'earlier';
}

/** A tracked file is never left out for doubt. */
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
  const outcome = choose(inquiry, path, earlier, later);
  const before = earlier?.belief;
  const after = later?.belief;
  let chosen: Belief | undefined;
  if (outcome === 'earlier' && before) chosen = restyled(before, after);
  else if (outcome === 'stale' && before) chosen = nearestKnown(inquiry, path, before);
  else if (outcome === 'later' && after) chosen = restyled(after, before);
  else if (outcome === 'both' && before && after) chosen = keepsMore(after, before) ? after : before;
  return { outcome, chosen, earlier, later };
}
