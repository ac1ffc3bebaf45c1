// Compares two versions of a list: which stretches differ, and which item became which.
import { diffArrays } from 'diff';

/** A longer search would hold up every other writer. */
const DIFF_TIMEOUT_MS = 1000;
/** In a stretch with more possible pairs than this, an item is compared only with the one in its place. */
const MAX_PAIRS = 10_000;

/** The items from `start` up to `end` of the old list are replaced by `put`. */
export interface Hunk<T> {
  start: number;
  end: number;
  put: T[];
}

/** How strongly an item looks like an edited version of another. At 0 it is not one. */
export type Resemblance<T> = (before: T, after: T) => number;

/** Whether a key is absent or undefined means nothing. */
export const isSameValue = (a: unknown, b: unknown): boolean =>
  a === b || (typeof a === 'object' && JSON.stringify(a) === JSON.stringify(b));

export function diffLists<T>(before: T[], after: T[]): Hunk<T>[] {
  // Without trimming, an item that is edited into a copy of its neighbour could be taken for that neighbour.
  const shorter = Math.min(before.length, after.length);
  let head = 0;
  let tail = 0;
  while (head < shorter && isSameValue(before[head], after[head])) head++;
  while (head + tail < shorter && isSameValue(before.at(-1 - tail), after.at(-1 - tail))) tail++;
  const trim = (list: T[]): T[] => list.slice(head, list.length - tail);
  const parts = diffArrays(trim(before), trim(after), { comparator: isSameValue, timeout: DIFF_TIMEOUT_MS });
  if (!parts) return [{ start: head, end: before.length - tail, put: trim(after) }];
  const hunks: Hunk<T>[] = [];
  let at = head;
  for (const { value, added, removed } of parts) {
    const end = added ? at : at + value.length;
    if (added || removed) {
      const open = hunks.at(-1)?.end === at ? hunks.pop() : undefined;
      hunks.push({ start: open?.start ?? at, end, put: [...(open?.put ?? []), ...(added ? value : [])] });
    }
    at = end;
  }
  return hunks;
}

/** The share of their words that two texts have in common, from 0 to 1. */
export function measureOverlap(a: string, b: string): number {
  const listWords = (text: string): string[] => text.toLowerCase().match(/\p{sc=Han}|[\p{L}\p{N}]+/gu) ?? [];
  const first = new Set(listWords(a));
  const second = new Set(listWords(b));
  return (2 * [...first].filter((word) => second.has(word)).length) / (first.size + second.size || 1);
}

/** Pairs the closest items first, and never two pairs that cross. Returns each pair's indexes. */
function pairItems<T>(removed: T[], added: T[], resemblance: Resemblance<T>): Map<number, number> {
  const isLong = removed.length * added.length > MAX_PAIRS;
  const candidates = removed.flatMap((item, from) =>
    (isLong ? [from] : [...added.keys()])
      .filter((to) => to < added.length)
      .map((to) => ({ from, to, score: resemblance(item, added[to] as T) })),
  );
  const pairs: [number, number][] = [];
  for (const { from, to, score } of candidates.sort((a, b) => b.score - a.score))
    if (score > 0 && pairs.every(([a, b]) => (from - a) * (to - b) > 0)) pairs.push([from, to]);
  return new Map(pairs);
}

/** For each item of `after`, the index that it had in `before`, edited or not. Undefined for a new one. */
export function alignLists<T>(before: T[], after: T[], resemblance: Resemblance<T>): (number | undefined)[] {
  const origins: (number | undefined)[] = [];
  let at = 0;
  for (const { start, end, put } of diffLists(before, after)) {
    while (at < start) origins.push(at++);
    const offset = origins.length;
    origins.push(...put.map(() => undefined));
    for (const [from, to] of pairItems(before.slice(start, end), put, resemblance)) origins[offset + to] = start + from;
    at = end;
  }
  while (at < before.length) origins.push(at++);
  return origins;
}
