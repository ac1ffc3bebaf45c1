// Everything that replay knows, in one order. It is filled, then closed, and only read after that.
import type { History } from './git/history';
import type { Places } from './places';
import { Doubts, Spans, SpansByPath } from './reach';
import {
  type Action,
  type Cause,
  countBefore,
  countBelow,
  type Listing,
  type Placed,
  type Step,
  SUSPICION,
  type Target,
} from './steps';
import type { Today } from './today';

/** Less than any step between two logged moments. */
export const INSTANT = 2 ** -11;
/** After everything in the log, and before today. */
export const LOG_END = Number.MAX_VALUE;
export const EVERYWHERE: Target = { path: '' };

/** A point at which the folder is wanted. */
export interface Moment {
  /** The request that it is the cut of. 0 for any other moment, at which nothing is proved. */
  request: number;
  time: number;
  /** Before `time` where the log does not say exactly when the request was sent. */
  earliest: number;
  /** The place of the first step after it. */
  seq: number;
  /** When the agent's turn ended, after which a person may have edited. */
  nextPause: number;
  /** When its work ended, which is later if requests were typed meanwhile. */
  turnEnd: number;
}

/** A moment that is no cut. */
export function unprovedAt(time: number, seq: number): Moment {
  return { request: 0, time, earliest: time, seq, nextPause: time, turnEnd: time };
}

export class Timeline {
  /** The steps that name a path, in order. */
  readonly stepsAt = new Map<string, Step[]>();
  /** The steps that make a folder, or may leave one empty. */
  readonly folderSteps: Step[] = [];
  readonly listings: Listing[] = [];
  /** The listings that the agent saved for a request. */
  readonly snapshots = new Map<number, Listing>();
  readonly doubts = new Doubts();
  /** When something was under way whose effects cannot be read. */
  readonly barriers = new Spans<Cause>();
  /** When a file may have been put in place with an old time: at certain paths, and anywhere. */
  readonly keepers = new SpansByPath<Cause>();
  readonly blindKeepers = new Spans<Cause>();
  /** The pauses between the session's turns. */
  readonly pauses: Placed[] = [];
  readonly warnings: string[] = [];
  todayListing?: Listing;
  history?: History;
  /** Whether today's file times can be compared with the log's. */
  timesHold = true;
  /** The project is another checkout than the one in which the session worked, so its files say nothing of that one. */
  isOtherCheckout = false;
  /** When the agent's last turn ended. */
  sessionEnd = Infinity;

  /** The time of each place in the order. */
  private times: number[] = [];
  private items: { time: number; item: Placed; file?: (placed: never) => void }[] = [];
  private readonly fileStep = (step: Step): void => this.file(step);

  constructor(
    readonly places: Places,
    readonly today?: Today,
  ) {}

  /** Items with one time stay in the order in which they were placed. */
  place<Item extends { cause: Cause }>(
    time: number,
    item: Item,
    file?: (placed: Item & Placed) => void,
  ): Item & Placed {
    const placed = Object.assign(item, { seq: -1 });
    this.items.push({ time, item: placed, file });
    return placed;
  }

  step(time: number, cause: Cause, path: string, action: Action & { unsure?: boolean }): Step {
    return this.add(time, { cause, seq: -1, path, ...action });
  }

  add(time: number, step: Step): Step {
    this.items.push({ time, item: step, file: this.fileStep });
    return step;
  }

  listing(time: number, listing: Omit<Listing, 'seq'>): Listing {
    return this.place(time, listing, (placed) => {
      this.listings.push(placed);
      if (placed.snapshotFor !== undefined && !this.snapshots.has(placed.snapshotFor))
        this.snapshots.set(placed.snapshotFor, placed);
    });
  }

  doubt(time: number, cause: Cause, level: number, targets: Target[] = [EVERYWHERE]): void {
    this.place(time, { cause, level }, (doubt) => targets.forEach((target) => this.doubts.add(target, doubt)));
  }

  /** Something that may have changed any file. `times` are where it stands in the order. */
  barrier(times: number[], cause: Cause, level: number = SUSPICION.command): void {
    this.barriers.add(cause);
    for (const time of times) this.doubt(time, cause, level);
  }

  /** Without a target, it may have reached any file. */
  keeper(cause: Cause, target: Target | undefined): void {
    if (!target || ('path' in target && target.path === '')) this.blindKeepers.add(cause);
    else this.keepers.add(target, cause);
  }

  keeperDuring(path: string, from: number, to: number): Cause | undefined {
    return this.blindKeepers.during(from, to) ?? this.keepers.during(path, from, to);
  }

  close(): void {
    this.items.sort((a, b) => (a.time < b.time ? -1 : a.time > b.time ? 1 : 0));
    this.items.forEach(({ item }, seq) => (item.seq = seq));
    for (const { item, file } of this.items) file?.(item as never);
    this.times = this.items.map(({ time }) => time);
    this.items = [];
  }

  /** The place of the first item at or after a time. */
  seqAt(time: number): number {
    return countBelow(this.times, time);
  }

  /** Files a step that has its place, under each path that it names. */
  file(step: Step): void {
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
