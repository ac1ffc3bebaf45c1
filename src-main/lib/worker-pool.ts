/**
 * Maps the items through `work`, at most `concurrency` at a time, and keeps their order. After a failure nothing more
 * is started, and it rejects only once all running work has ended: that may have been paid for, or own a process.
 */
export async function mapConcurrently<T, R>(
  items: readonly T[],
  concurrency: number,
  work: (item: T, index: number, hasFailed: () => boolean) => Promise<R>,
): Promise<R[]> {
  const results: R[] = [];
  const failures: unknown[] = [];
  const queue = items.entries();
  const hasFailed = (): boolean => failures.length > 0;
  const worker = async (): Promise<void> => {
    try {
      for (const [index, item] of queue) {
        if (hasFailed()) return;
        results[index] = await work(item, index, hasFailed);
      }
    } catch (error) {
      failures.push(error);
    }
  };
  await Promise.all(Array.from({ length: concurrency }, worker));
  if (hasFailed()) throw failures[0];
  return results;
}
