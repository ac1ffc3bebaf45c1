import { setImmediate as pause } from 'node:timers/promises';
import type { Progress } from '../model/job';

const PAUSE_EVERY_MS = 50;

type Pace = (detail: string, fraction?: number) => Promise<void>;

/** Reports progress, and lets the window and a cancel get a word in, as work that waits for nothing would not. */
export function pacer(progress: Progress): Pace {
  let due = Date.now() + PAUSE_EVERY_MS;
  return async (detail, fraction) => {
    progress.report(detail, fraction);
    if (Date.now() < due) return;
    await pause();
    due = Date.now() + PAUSE_EVERY_MS;
  };
}
