export type SerialQueue = <Result>(signal: AbortSignal, work: () => Promise<Result>) => Promise<Result>;

/**
 * Runs background calls one after another, skipping those that nobody waits for any more. A browser has six
 * connections to a server, and a save or a move of the cut must always find one free.
 */
export function createSerialQueue(): SerialQueue {
  let last: Promise<unknown> = Promise.resolve();
  return (signal, work) => {
    const result = last.then(() => {
      signal.throwIfAborted();
      return work();
    });
    last = result.catch(() => undefined);
    return result;
  };
}
