// What the time of today's file says about when its bytes were made.
import type { Span } from '../model/events';
import { agrees, type Belief, beliefOfEntry } from './belief';
import { changesContent, countBefore, type Doubt, type Placed, restBelow, type Step, SUSPICION } from './steps';
import { Spans } from './reach';
import type { Tracks } from './tracks';

interface Age {
  today: Belief;
  modified: Span;
  /** The place of the last step that speaks against today's file having been here, as it is. */
  stirred?: number;
  /** The listing that was last compared with it, by index, and whether the two agree. */
  compared?: [number, boolean];
}

function stirs(step: Step, path: string, today: Belief): boolean {
  switch (step.kind) {
    case 'see':
      return !agrees(today, step.seen(), step);
    case 'mkdir':
      return step.wasAbsent;
    case 'transfer':
      return step.move || restBelow(step.to, path) !== undefined;
    case 'restore': {
      // Git gives whatever it writes a new time, so an old time shows that it left a file like this one alone.
      const seen = step.rerun ? undefined : step.seen(path);
      return seen !== undefined && !agrees(today, seen, step);
    }
    default:
      return changesContent(step) && step.kind !== 'unstash';
  }
}

export class Dating {
  private readonly ages = new Map<string, Age | null>();
  private pauses?: Placed[];

  constructor(private readonly tracks: Tracks) {}

  /** Today's file, if its time and the log both say that it has not changed since that moment. */
  untouchedSince(path: string, seq: number, time: number): Belief | undefined {
    const { tracks } = this;
    const { keepers, listings } = tracks.line;
    const age = this.ageOf(path);
    if (!age || age.today.origin.seq < seq || age.modified.end >= time) return undefined;
    if (keepers.during(path, time, Infinity)) return undefined;
    age.stirred ??= tracks.stepsOf(path).findLast((step) => stirs(step, path, age.today))?.seq ?? -1;
    if (age.stirred >= seq) return undefined;
    const next = countBefore(listings, seq);
    if (age.compared?.[0] !== next) {
      age.compared = [
        next,
        tracks.listedAfter(path, seq, Infinity).every(({ seen, listing }) => agrees(age.today, seen, listing)),
      ];
    }
    return age.compared[1] ? age.today : undefined;
  }

  /** Marks a belief whose bytes are today's, and were made before they were seen. */
  dated(path: string, belief: Belief): Belief {
    const age = belief.state === 'file' && !belief.made ? this.ageOf(path) : null;
    if (!age?.today.body || age.modified.start > belief.origin.cause.end) return belief;
    if (!belief.body?.equals(age.today.body)) return belief;
    // Later work would have given the file a later time.
    const { line } = this.tracks;
    const since =
      age.modified.start <= line.sessionEnd ? Math.min(belief.since, line.seqAt(line.sessionEnd)) : belief.since;
    return { ...belief, made: age.modified, since };
  }

  /** The pauses in which the person was at work in the folder, by the time of a file that the log never changes. */
  pausesWithChanges(): Placed[] {
    const { line } = this.tracks;
    if (!this.pauses) {
      const written = new Spans<Span>();
      for (const path of line.timesHold ? (line.today?.copy.entries.keys() ?? []) : []) {
        const modified = line.today?.modified(path);
        if (modified && this.tracks.actionsOn(path).length === 0) written.add(modified);
      }
      this.pauses = line.pauses.filter(({ cause }) => written.during(cause.start, cause.end));
    }
    return this.pauses;
  }

  /**
   * Tools such as `git restore-mtime` give each file the time of its last commit. For a version that only another branch
   * than the session's had by then, such a time does not say that it was in the folder.
   */
  private isDatedByOtherBranch(path: string, modified: Span): boolean {
    const { history, today, sessionEnd } = this.tracks.line;
    const body = today?.body(path);
    if (!body || history?.moves[0]?.verb !== 'found' || modified.start % 1000 !== 0 || modified.start > sessionEnd)
      return false;
    const wasCheckedOut = history.moves.some(({ time }, index) => {
      const entry = history.trees.at(path, index);
      return time <= sessionEnd && entry?.kind === 'file' && entry.content.oid === body.oid;
    });
    return !wasCheckedOut && history.later.wasOnTodaysBranch(path, body);
  }

  private ageOf(path: string): Age | null {
    let age = this.ages.get(path);
    if (age === undefined) {
      const { today, todayListing, timesHold } = this.tracks.line;
      const entry = today?.copy.entries.get(path);
      const modified = today?.modified(path);
      const known = timesHold && entry && modified && todayListing && !this.isDatedByOtherBranch(path, modified);
      age = known ? { today: beliefOfEntry(todayListing, 'sighting', entry, true), modified } : null;
      this.ages.set(path, age);
    }
    return age;
  }
}

/** Set if the believed bytes were made after `time`. */
export function laterChange({ made, since }: Belief, time: number): Doubt | undefined {
  if (!made || made.start <= time) return undefined;
  return { level: SUSPICION.changed, seq: since, cause: { ...made, what: 'its modification time', request: 0 } };
}
