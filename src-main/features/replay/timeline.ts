// All the evidence about one folder, in time order. `close` gives each item its position (`seq`) once all are added.
import { DoubtIndex, SpanIndex, SpansByPath } from './evidence/lookups';
import type { PathIndex } from './evidence/path-index';
import {
  countBefore,
  countBelow,
  DOUBT,
  type FileStep,
  type FolderListing,
  type PathTarget,
  type Sequenced,
  type StepAction,
  type StepCause,
} from './evidence/steps';
import type { TodaysProject } from './evidence/todays-project';
import type { GitHistory } from './git/history';

/** Shorter than the time between any two logged moments, in milliseconds. */
export const INSTANT = 2 ** -11;
/** After everything in the log, and before today. */
export const LOG_END = Number.MAX_VALUE;
export const EVERYWHERE: PathTarget = { path: '' };

/** A point at which the folder is wanted. */
export interface Moment {
  /** The request that it is the cut of. 0 for any other moment, at which nothing is proved. */
  request: number;
  time: number;
  /** Before `time` where the log does not say exactly when the request was sent. */
  earliest: number;
  /** The position of the first step after it. */
  seq: number;
  /** When the agent's turn ended, after which a person may have edited. */
  nextPause: number;
  /** When its work ended, which is later if requests were typed meanwhile. */
  turnEnd: number;
}

/** A moment that is not a cut, so that no file is verified at it. */
export function momentAt(time: number, seq: number): Moment {
  return { request: 0, time, earliest: time, seq, nextPause: time, turnEnd: time };
}

export class Timeline {
  /** The steps that name a path, in order. */
  readonly stepsAt = new Map<string, FileStep[]>();
  /** The steps that make a folder, or may leave one empty. */
  readonly folderSteps: FileStep[] = [];
  readonly listings: FolderListing[] = [];
  /** The listings that the agent saved for a request. */
  readonly snapshots = new Map<number, FolderListing>();
  readonly doubts = new DoubtIndex();
  /** When something opaque was running: a program or tool whose effects on files cannot be parsed. */
  readonly barriers = new SpanIndex<StepCause>();
  /** When a file may have been put in place with an old mtime, as by `mv` or `tar`: at known paths, and anywhere. */
  readonly backdating = new SpansByPath<StepCause>();
  readonly backdatingAnywhere = new SpanIndex<StepCause>();
  /** The pauses between the session's turns. */
  readonly pauses: Sequenced[] = [];
  readonly warnings: string[] = [];
  todayListing?: FolderListing;
  history?: GitHistory;
  /** Whether today's mtimes can be compared with the log's times. */
  timesReliable = true;
  /** The project is another checkout than the one in which the session worked, so its files say nothing of that one. */
  isOtherCheckout = false;
  /** When the agent's last turn ended. */
  sessionEnd = Infinity;

  /** The time of each position. */
  private times: number[] = [];
  private items: { time: number; item: Sequenced; onOrdered?: (placed: never) => void }[] = [];
  private readonly onStepOrdered = (step: FileStep): void => this.indexStep(step);

  constructor(
    readonly pathIndex: PathIndex,
    readonly today?: TodaysProject,
  ) {}

  /** Items with the same time keep the order in which they were added. `onOrdered` is called by `close`. */
  insert<Item extends { cause: StepCause }>(
    time: number,
    item: Item,
    onOrdered?: (placed: Item & Sequenced) => void,
  ): Item & Sequenced {
    const placed = Object.assign(item, { seq: -1 });
    this.items.push({ time, item: placed, onOrdered });
    return placed;
  }

  addStep(time: number, cause: StepCause, path: string, action: StepAction & { unsure?: boolean }): FileStep {
    return this.add(time, { cause, seq: -1, path, ...action });
  }

  add(time: number, step: FileStep): FileStep {
    this.items.push({ time, item: step, onOrdered: this.onStepOrdered });
    return step;
  }

  addListing(time: number, listing: Omit<FolderListing, 'seq'>): FolderListing {
    return this.insert(time, listing, (placed) => {
      this.listings.push(placed);
      if (placed.snapshotFor !== undefined && !this.snapshots.has(placed.snapshotFor))
        this.snapshots.set(placed.snapshotFor, placed);
    });
  }

  addDoubt(time: number, cause: StepCause, level: number, targets: PathTarget[] = [EVERYWHERE]): void {
    this.insert(time, { cause, level }, (doubt) => targets.forEach((target) => this.doubts.add(target, doubt)));
  }

  /** Adds something that may have changed any file, with a doubt at each of `times`. */
  addBarrier(times: number[], cause: StepCause, level: number = DOUBT.command): void {
    this.barriers.add(cause);
    for (const time of times) this.addDoubt(time, cause, level);
  }

  /** Without a target, it may have affected any file. */
  addBackdating(cause: StepCause, target: PathTarget | undefined): void {
    if (!target || ('path' in target && target.path === '')) this.backdatingAnywhere.add(cause);
    else this.backdating.add(target, cause);
  }

  backdatingDuring(path: string, from: number, to: number): StepCause | undefined {
    return this.backdatingAnywhere.during(from, to) ?? this.backdating.during(path, from, to);
  }

  close(): void {
    // Two infinite times differ by NaN, which `sort` takes as equal.
    this.items.sort((a, b) => a.time - b.time);
    this.items.forEach(({ item }, seq) => (item.seq = seq));
    for (const { item, onOrdered } of this.items) onOrdered?.(item as never);
    this.times = this.items.map(({ time }) => time);
    this.items = [];
  }

  /** The position of the first item at or after a time. */
  seqAt(time: number): number {
    return countBelow(this.times, time);
  }

  /** Indexes a step that already has its position, under each path that it names. */
  indexStep(step: FileStep): void {
    if (step.kind === 'mkdir' || step.kind === 'delete' || (step.kind === 'transfer' && step.move))
      this.folderSteps.push(step);
    for (const path of step.kind === 'transfer' ? [step.path, step.to] : [step.path]) {
      const steps = this.stepsAt.get(path);
      if (!steps) this.stepsAt.set(path, [step]);
      else if ((steps.at(-1)?.seq ?? 0) < step.seq) steps.push(step);
      else steps.splice(countBefore(steps, step.seq), 0, step);
    }
  }
}
