// Carries what is known of a file forward from the past and backward from the future, to any place in the order.
// It starts from the nearest step that settles the file, so a cut costs little however long the session is.
import { stepBackward } from './backward';
import { type Belief, beliefFrom, beliefOfEntry, hasContent, isConclusive, isWhole, sight } from './belief';
import { Dating, laterChange } from './dating';
import { stepForward } from './forward';
import { stronger } from './reach';
import { countBefore, type Doubt, type Placed, type Step, SUSPICION } from './steps';
import type { Timeline } from './timeline';
import { Tracks } from './tracks';

/** Every so many versions are remembered. To keep them all would hold each state of each file in memory. */
const REMEMBER_EVERY = 32;

type Beliefs = Map<number, Belief | undefined> & { newest?: number };

/** For each path, the beliefs beside its steps, by their index. */
class Memory {
  private readonly paths = new Map<string, Beliefs>();

  of(path: string): Beliefs {
    const beliefs = this.paths.get(path) ?? new Map<number, Belief | undefined>();
    this.paths.set(path, beliefs);
    return beliefs;
  }
}

/** Keeps the newest belief, and one in so many of a long run that nothing settles. */
function remember(memory: Beliefs, at: number, belief: Belief | undefined, carried: number): void {
  if (memory.newest !== undefined) memory.delete(memory.newest);
  memory.set(at, belief);
  memory.newest = carried % REMEMBER_EVERY === 0 ? undefined : at;
}

const settles = (step: Step): boolean =>
  step.kind === 'see' ? isConclusive(step.seen()) : step.kind === 'delete' && !step.optional;

export class Sweeps {
  private readonly after = new Memory();
  private readonly before = new Memory();

  /**
   * Going forward, the source of a copy may be known only from later on, and going backward needs the past in turn.
   * So that this ends, it is `plain` that goes backward, and its own forward sweep never looks ahead.
   */
  private constructor(
    readonly tracks: Tracks,
    readonly dating: Dating,
    private readonly plain?: Sweeps,
  ) {}

  static over(line: Timeline): Sweeps {
    const tracks = new Tracks(line);
    const dating = new Dating(tracks);
    return new Sweeps(tracks, dating, new Sweeps(tracks, dating));
  }

  /** From the steps before `seq`. */
  forward(path: string, seq: number): Belief | undefined {
    const steps = this.tracks.stepsOf(path);
    const memory = this.after.of(path);
    const last = countBefore(steps, seq) - 1;
    let at = last;
    while (at >= 0 && !memory.has(at) && !settles(steps[at] as Step)) at--;
    let belief = memory.get(at);
    let carried = 0;
    for (at = memory.has(at) ? at + 1 : Math.max(at, 0); at <= last; at++) {
      const step = steps[at] as Step;
      if (!settles(step)) belief = this.carryForward(path, belief, steps[at - 1]?.seq ?? -1, step.seq);
      belief = stepForward(this, path, step, belief);
      remember(memory, at, belief, ++carried);
    }
    return this.carryForward(path, belief, steps[last]?.seq ?? -1, seq);
  }

  /** From the steps at and after `seq`. */
  backward(path: string, seq: number): Belief | undefined {
    if (this.plain) return this.plain.backward(path, seq);
    const steps = this.tracks.stepsOf(path);
    const memory = this.before.of(path);
    const first = countBefore(steps, seq);
    const ends = (step: Step): boolean => settles(step) || step.kind === 'write';
    let at = first;
    while (at < steps.length && !memory.has(at) && !ends(steps[at] as Step)) at++;
    let belief = memory.get(at);
    let carried = 0;
    for (at = memory.has(at) ? at - 1 : Math.min(at, steps.length - 1); at >= first; at--) {
      const step = steps[at] as Step;
      if (!ends(step)) belief = this.carryBack(path, belief, step.seq + 1, steps[at + 1]?.seq ?? Infinity);
      belief = stepBackward(this, path, step, belief);
      remember(memory, at, belief, ++carried);
    }
    return this.carryBack(path, belief, seq, steps[first]?.seq ?? Infinity);
  }

  /** The file as a step found it. What comes from later on is never exact, or a proof would rest on itself. */
  knownBefore(path: string, step: Placed): Belief | undefined {
    const borrowed = (later: Belief): Belief => ({ ...later, since: step.seq, doubt: undefined, exact: false });
    const today = this.dating.untouchedSince(path, step.seq, step.cause.start);
    if (today) return borrowed(today);
    const earlier = this.forward(path, step.seq);
    const doubt = earlier && this.doubtOf(path, earlier, step.seq);
    if (!this.plain || (earlier && earlier.state !== 'lost' && (doubt?.level ?? 0) <= SUSPICION.pause)) return earlier;
    const later = this.backward(path, step.seq + 1);
    if (!hasContent(later)) return earlier;
    const laterDoubt = stronger(this.doubtOf(path, later, step.seq), laterChange(later, step.cause.end));
    return (laterDoubt?.level ?? 0) <= SUSPICION.pause ? borrowed(later) : earlier;
  }

  /** The strongest reason to think that the file changed between a belief's origin and `seq`. */
  doubtOf(path: string, belief: Belief, seq: number): Doubt | undefined {
    return stronger(belief.doubt, this.tracks.line.doubts.between(path, belief.since, seq));
  }

  private carryForward(path: string, belief: Belief | undefined, from: number, to: number): Belief | undefined {
    const found = this.tracks.listedBefore(path, to, from);
    if (!belief && !found.some(({ seen }) => isWhole(seen))) belief = this.committed(path, to);
    return found.reduceRight((carried, { listing, seen }) => sight(carried, seen, listing), belief);
  }

  private carryBack(path: string, belief: Belief | undefined, from: number, to: number): Belief | undefined {
    const found = this.tracks.listedAfter(path, from, to);
    return found.reduceRight(
      (carried, { listing, seen }) => this.dating.dated(path, sight(carried, seen, listing)),
      belief,
    );
  }

  /** The version in the commit that was checked out, for a file of which nothing else is known. */
  private committed(path: string, seq: number): Belief | undefined {
    const tracked = this.tracks.line.history?.trackedAt(path, seq);
    if (!tracked) return undefined;
    const { origin, entry, unfiltered } = tracked;
    const belief = entry ? beliefOfEntry(origin, 'sighting', entry, false) : beliefFrom(origin, 'sighting', 'lost');
    const state = unfiltered ? 'lost' : belief.state;
    return { ...belief, state, committed: true, doubt: { ...origin, level: SUSPICION.commitOnly } };
  }
}
