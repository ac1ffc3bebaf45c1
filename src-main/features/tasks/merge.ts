// A three-way merge, for when two editors, such as the window and a command, change the same task at once.
import { isDeepStrictEqual } from 'node:util';
import { diffArrays } from 'diff';
import { CutpointError } from '../../lib/errors';
import type { TaskText } from './shared/task';

export const MERGE_SIDES = ['mine', 'theirs'] as const;
export type MergeSide = (typeof MERGE_SIDES)[number];

export interface MergeOptions {
  /** The fields as the editor had them before its change. */
  base?: Partial<TaskText>;
  keep?: MergeSide;
}

/** A longer search would hold up every other writer. */
const DIFF_TIMEOUT_MS = 1000;

/** The items from `start` up to `end` of the base are replaced by `put`. */
interface Change<T> {
  start: number;
  end: number;
  put: T[];
}

function diffLists<T>(base: T[], edited: T[]): Change<T>[] {
  const parts = diffArrays(base, edited, { comparator: isDeepStrictEqual, timeout: DIFF_TIMEOUT_MS });
  if (!parts) return [{ start: 0, end: base.length, put: edited }];
  const changes: Change<T>[] = [];
  let at = 0;
  for (const { value, added, removed } of parts) {
    const end = added ? at : at + value.length;
    if (added || removed) {
      const open = changes.at(-1)?.end === at ? changes.pop() : undefined;
      changes.push({ start: open?.start ?? at, end, put: [...(open?.put ?? []), ...(added ? value : [])] });
    }
    at = end;
  }
  return changes;
}

/** Undefined if both changed the same items. Additions at one place are both kept only if `independent`. */
function mergeLists<T>(base: T[], mine: T[], theirs: T[], independent: boolean): T[] | undefined {
  const changes = [...diffLists(base, theirs), ...diffLists(base, mine)].sort(
    (a, b) => a.start - b.start || a.end - b.end,
  );
  let merged: T[] = [];
  let last: Change<T> | undefined;
  for (const change of changes) {
    if (isDeepStrictEqual(change, last)) continue;
    const at = last?.end ?? 0;
    if (change.start < at || (!independent && change.start === last?.start)) return undefined;
    merged = merged.concat(base.slice(at, change.start), change.put);
    last = change;
  }
  return merged.concat(base.slice(last?.end ?? 0));
}

/** Merges a text by lines, and a list by items. On a conflict it throws, unless `keep` says which side wins. */
export function mergeValue<T>(
  what: string,
  { base, mine, theirs }: Record<'base' | MergeSide, T>,
  keep?: MergeSide,
): T {
  // Whether a key is absent or undefined means nothing.
  const same = (a: T, b: T): boolean => a === b || JSON.stringify(a) === JSON.stringify(b);
  if (same(theirs, base) || same(theirs, mine)) return mine;
  if (same(mine, base)) return theirs;
  let merged: unknown;
  if (typeof base === 'string' && typeof mine === 'string' && typeof theirs === 'string')
    merged = mergeLists(base.split('\n'), mine.split('\n'), theirs.split('\n'), false)?.join('\n');
  else if (Array.isArray(base) && Array.isArray(mine) && Array.isArray(theirs))
    merged = mergeLists(base, mine, theirs, true);
  if (merged !== undefined) return merged as T;
  if (keep) return { mine, theirs }[keep];
  throw new CutpointError('conflict', `Another window or command has just changed the same part of ${what}.`);
}

/** A field that is not in `base` simply replaces what is there. */
export function mergeFields(
  current: TaskText,
  fields: Partial<TaskText>,
  { base = {}, keep }: MergeOptions,
): Partial<TaskText> {
  const names = (Object.keys(fields) as (keyof TaskText)[]).filter((name) => fields[name] !== undefined);
  const mergeField = (name: keyof TaskText): unknown =>
    base[name] === undefined
      ? fields[name]
      : mergeValue(`the task's ${name}`, { base: base[name], mine: fields[name], theirs: current[name] }, keep);
  return Object.fromEntries(names.map((name) => [name, mergeField(name)]));
}
