// Keeps long synchronous work responsive.
import { setImmediate as pause } from 'node:timers/promises';
import type { Progress } from '../../lib/progress';

const PAUSE_EVERY_MS = 50;

/** Returns a function that reports progress and yields to the event loop, so that the page and a cancel get a turn. */
export function createPacer(progress: Progress): (detail: string, fraction?: number) => Promise<void> {
  let due = Date.now() + PAUSE_EVERY_MS;
  return async (detail, fraction) => {
    progress.report(detail, fraction);
    if (Date.now() < due) return;
    await pause();
    due = Date.now() + PAUSE_EVERY_MS;
  };
}
