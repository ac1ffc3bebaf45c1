// A helper for lookup tables that are filled lazily.

/** The map's value for a key, which is computed and stored on first use. A stored `undefined` counts as a value. */
export function getOrCompute<Key, Value>(map: Map<Key, Value>, key: Key, compute: () => Value): Value {
  let value = map.get(key);
  if (value === undefined && !map.has(key)) map.set(key, (value = compute()));
  return value as Value;
}
