// Limits how many calls to one LLM this process makes at once, and pauses them all when one is rate-limited.
import { setTimeout as sleep } from 'node:timers/promises';
import { getOrCompute } from '../../lib/maps';

export class ConcurrencyLimiter {
  concurrency = 1;
  private running = 0;
  private readonly waiting = new Set<() => void>();
  private pausedUntil = 0;

  /** No call starts before this has passed. */
  pause(milliseconds: number): void {
    this.pausedUntil = Math.max(this.pausedUntil, Date.now() + milliseconds);
  }

  async run<T>(signal: AbortSignal, work: () => Promise<T>): Promise<T> {
    await this.acquire(signal);
    try {
      while (Date.now() < this.pausedUntil) await sleep(this.pausedUntil - Date.now(), undefined, { signal });
      signal.throwIfAborted();
      return await work();
    } finally {
      this.running--;
      this.startWaiting();
    }
  }

  private acquire(signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    return new Promise((resolve, reject) => {
      const cancel = (): void => {
        this.waiting.delete(start);
        reject(signal.reason as Error);
      };
      const start = (): void => {
        signal.removeEventListener('abort', cancel);
        resolve();
      };
      signal.addEventListener('abort', cancel, { once: true });
      this.waiting.add(start);
      this.startWaiting();
    });
  }

  private startWaiting(): void {
    for (const start of this.waiting) {
      if (this.running >= this.concurrency) return;
      this.waiting.delete(start);
      this.running++;
      start();
    }
  }
}

const limiters = new Map<string, ConcurrencyLimiter>();

/** The limiter that all users of one model share. */
export function getLimiter(key: string, concurrency: number): ConcurrencyLimiter {
  const limiter = getOrCompute(limiters, key, () => new ConcurrencyLimiter());
  limiter.concurrency = concurrency;
  return limiter;
}
