// Estimates a file at any position on the timeline, by applying steps forward from the past or undoing them backward
// from the future. It starts at the nearest step that determines the file, so a cut is cheap however long the session.
import { getOrCompute } from '../../../lib/maps';
import { strongerDoubt } from '../evidence/lookups';
import { countBefore, type Doubt, DOUBT, type FileStep, type Sequenced } from '../evidence/steps';
import type { Timeline } from '../timeline';
import { stepBackward } from './backward';
import {
  entryEstimate,
  type FileEstimate,
  hasContent,
  isConclusive,
  isWholeFile,
  newEstimate,
  observe,
} from './estimate';
import { EstimateCache } from './estimate-cache';
import { stepForward } from './forward';
import { mtimeDoubt, MtimeEvidence } from './mtimes';
import { StepIndex } from './step-index';

const newCache = (): EstimateCache => new EstimateCache();

const isDecisive = (step: FileStep): boolean =>
  step.kind === 'see' ? isConclusive(step.seen()) : step.kind === 'delete' && !step.optional;

export class FileEstimator {
  private readonly after = new Map<string, EstimateCache>();
  private readonly before = new Map<string, EstimateCache>();
  /** What each step read of other files. Without it, two files that are made from each other take exponential time. */
  private readonly sources = new WeakMap<Sequenced, Map<string, FileEstimate | undefined>>();

  /**
   * Going forward, the source of a copy may be known only from later on, and going backward needs the past in turn.
   * To end that recursion, backward estimates go to `withoutLookahead`, whose forward estimates never look ahead.
   */
  private constructor(
    readonly index: StepIndex,
    readonly mtimes: MtimeEvidence,
    private readonly withoutLookahead?: FileEstimator,
  ) {}

  static create(timeline: Timeline): FileEstimator {
    const index = new StepIndex(timeline);
    const mtimes = new MtimeEvidence(index);
    return new FileEstimator(index, mtimes, new FileEstimator(index, mtimes));
  }

  /** The estimate from the steps before `seq`. */
  forward(path: string, seq: number): FileEstimate | undefined {
    const steps = this.index.stepsFor(path);
    const cache = getOrCompute(this.after, path, newCache);
    const last = countBefore(steps, seq) - 1;
    let at = last;
    while (at >= 0 && !cache.has(at) && !isDecisive(steps[at] as FileStep)) at--;
    let estimate = cache.get(at);
    let carried = 0;
    for (at = cache.has(at) ? at + 1 : Math.max(at, 0); at <= last; at++) {
      const step = steps[at] as FileStep;
      if (!isDecisive(step)) estimate = this.listingsForward(path, steps[at - 1]?.seq ?? -1, step.seq, estimate);
      estimate = stepForward(this, path, step, estimate);
      cache.offer(at, estimate, ++carried, last);
    }
    return this.listingsForward(path, steps[last]?.seq ?? -1, seq, estimate);
  }

  /** The estimate from the steps at and after `seq`. */
  backward(path: string, seq: number): FileEstimate | undefined {
    if (this.withoutLookahead) return this.withoutLookahead.backward(path, seq);
    const steps = this.index.stepsFor(path);
    const cache = getOrCompute(this.before, path, newCache);
    const first = countBefore(steps, seq);
    const ends = (step: FileStep): boolean => isDecisive(step) || step.kind === 'write';
    let at = first;
    while (at < steps.length && !cache.has(at) && !ends(steps[at] as FileStep)) at++;
    let estimate = cache.get(at);
    let carried = 0;
    for (at = cache.has(at) ? at - 1 : Math.min(at, steps.length - 1); at >= first; at--) {
      const step = steps[at] as FileStep;
      if (!ends(step)) estimate = this.listingsBackward(path, step.seq + 1, steps[at + 1]?.seq ?? Infinity, estimate);
      estimate = stepBackward(this, path, step, estimate);
      cache.offer(at, estimate, ++carried, first);
    }
    return this.listingsBackward(path, seq, steps[first]?.seq ?? Infinity, estimate);
  }

  /** The file just before a step. An estimate from later evidence is never exact, or a proof would be circular. */
  knownBefore(path: string, step: Sequenced): FileEstimate | undefined {
    const known = this.sources.get(step) ?? new Map<string, FileEstimate | undefined>();
    this.sources.set(step, known);
    if (!known.has(path)) known.set(path, this.estimateBefore(path, step));
    return known.get(path);
  }

  private estimateBefore(path: string, step: Sequenced): FileEstimate | undefined {
    const borrowed = (later: FileEstimate): FileEstimate => ({
      ...later,
      since: step.seq,
      doubt: undefined,
      exact: false,
    });
    const today = this.mtimes.untouchedSince(path, step.seq, step.cause.start);
    if (today) return borrowed(today);
    const earlier = this.forward(path, step.seq);
    const doubt = earlier && this.doubtSince(path, earlier, step.seq);
    if (!this.withoutLookahead || (earlier && earlier.state !== 'lost' && (doubt?.level ?? 0) <= DOUBT.pause))
      return earlier;
    const later = this.backward(path, step.seq + 1);
    if (!hasContent(later)) return earlier;
    const laterDoubt = strongerDoubt(this.doubtSince(path, later, step.seq), mtimeDoubt(later, step.cause.end));
    return (laterDoubt?.level ?? 0) <= DOUBT.pause ? borrowed(later) : earlier;
  }

  /** The strongest reason to think that the file changed between an estimate's origin and `seq`. */
  doubtSince(path: string, estimate: FileEstimate, seq: number): Doubt | undefined {
    return strongerDoubt(estimate.doubt, this.index.timeline.doubts.between(path, estimate.since, seq));
  }

  /** Updates an estimate with the folder listings between two positions, oldest first. */
  private listingsForward(path: string, from: number, to: number, estimate?: FileEstimate): FileEstimate | undefined {
    const found = this.index.listedBefore(path, to, from);
    if (!estimate && !found.some(({ seen }) => isWholeFile(seen))) estimate = this.fromCommit(path, to);
    return found.reduceRight((carried, { listing, seen }) => observe(carried, seen, listing), estimate);
  }

  private listingsBackward(path: string, from: number, to: number, estimate?: FileEstimate): FileEstimate | undefined {
    for (const { listing, seen } of this.index.listedAfter(path, from, to).toReversed())
      estimate = this.mtimes.withWriteTime(path, observe(estimate, seen, listing));
    return estimate;
  }

  /** The version in the commit that was checked out, for a file of which nothing else is known. */
  private fromCommit(path: string, seq: number): FileEstimate | undefined {
    const tracked = this.index.timeline.history?.trackedAt(path, seq);
    if (!tracked) return undefined;
    const { origin, entry, unfiltered } = tracked;
    const estimate = entry ? entryEstimate(origin, entry, false) : newEstimate(origin, 'observation', 'lost');
    const state = unfiltered ? 'lost' : estimate.state;
    return { ...estimate, state, committed: true, doubt: { ...origin, level: DOUBT.commitOnly } };
  }
}
