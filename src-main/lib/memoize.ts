/** A cache size for results about messages, which are asked for again whenever the cut moves. */
export const MAX_CACHED_MESSAGES = 10_000;

/** Caches the results for the last `maxSize` new keys. Callers share each result, and must not change it. */
export function memoize<Key, Value>(maxSize: number, compute: (key: Key) => Value): (key: Key) => Value {
  const cache = new Map<Key, Value>();
  return (key) => {
    if (!cache.has(key)) cache.set(key, compute(key));
    if (cache.size > maxSize) cache.delete(cache.keys().next().value as Key);
    return cache.get(key) as Value;
  };
}
