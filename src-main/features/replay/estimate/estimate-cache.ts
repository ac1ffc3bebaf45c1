// One path's estimates in one direction, by the index of the step. Caching all would hold each state of each file in
// memory, so it keeps a few from which the others are soon reached.
import type { FileEstimate } from './estimate';

const CHECKPOINT_EVERY = 32;
const MAX_NEARBY = 8;

export class EstimateCache extends Map<number, FileEstimate | undefined> {
  /** The steps near those that were last asked for. Unlike checkpoints, they are dropped again. */
  private readonly nearby: number[] = [];

  /**
   * Takes the estimate at a step on the way to `wanted`, after `carried` steps of that way. Those 1, 2, 4, 8 and 16 steps
   * short of it stay too. Without them, asking for step after step against the direction walks from a checkpoint each time.
   */
  offer(at: number, estimate: FileEstimate | undefined, carried: number, wanted: number): void {
    const left = Math.abs(wanted - at);
    if (carried % CHECKPOINT_EVERY === 0) this.set(at, estimate);
    else if (left < CHECKPOINT_EVERY && (left & (left - 1)) === 0) {
      this.set(at, estimate);
      this.nearby.push(at);
    }
    if (this.nearby.length > MAX_NEARBY) this.delete(this.nearby.shift() as number);
  }
}
