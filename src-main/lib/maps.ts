// A helper for lookup tables that are filled lazily.

/** A `Map` or a `WeakMap`. */
type Lookup<Key, Value> = Pick<Map<Key, Value>, 'get' | 'has'> & { set(key: Key, value: Value): unknown };

/** The map's value for a key, which is computed and stored on first use. A stored `undefined` counts as a value. */
export function getOrCompute<Key, Value>(map: Lookup<Key, Value>, key: Key, compute: () => Value): Value {
  let value = map.get(key);
  if (value === undefined && !map.has(key)) map.set(key, (value = compute()));
  return value as Value;
}
