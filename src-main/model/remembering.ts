/** Every move of the cut asks again about the same messages. */
export const REMEMBERED_MESSAGES = 10_000;

/** Keeps the answers for the last `most` keys that were new. Callers share each answer, and must not change it. */
export function remembering<Key, Value>(most: number, make: (key: Key) => Value): (key: Key) => Value {
  const memory = new Map<Key, Value>();
  return (key) => {
    if (!memory.has(key)) memory.set(key, make(key));
    if (memory.size > most) memory.delete(memory.keys().next().value as Key);
    return memory.get(key) as Value;
  };
}
