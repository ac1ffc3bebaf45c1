/** The smallest step between two moments. A power of two, so that epoch milliseconds can hold it exactly. */
export const TICK = 2 ** -9;
const TOLERATED_JUMP_MS = 5000;

/**
 * Gives strictly increasing times to the records of one thread of a log. Logged times repeat and step back, so the
 * order of the file decides.
 */
export class LogClock {
  now = 0;
  /** False once a request had no time, or one from well before the work that it follows. */
  isReliable = true;
  /** How many logged times it has been given. */
  readings = 0;
  private turnStart = 0;

  advance(logged: number | undefined): number {
    if (logged !== undefined) this.readings++;
    if (logged !== undefined && logged < this.turnStart - TOLERATED_JUMP_MS) this.isReliable = false;
    return (this.now = Math.max(logged ?? 0, this.now + TICK));
  }

  startTurn(logged: number | undefined): number {
    if (logged === undefined || logged < this.now - TOLERATED_JUMP_MS) this.isReliable = false;
    return (this.turnStart = this.advance(logged));
  }

  /** A moment of this turn that may lie before rows already read, such as the start of a call that is logged late. */
  inTurn(logged: number | undefined): number {
    return Math.max(Math.min(logged ?? this.now, this.now), this.turnStart + TICK);
  }
}
