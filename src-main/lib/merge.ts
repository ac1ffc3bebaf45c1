// The three-way merge behind every concurrent edit. The engine saves with it, and the page settles conflicts with it.
import { alignLists, diffLists, type Hunk, isSameValue, type Resemblance } from './align';
import { CutpointError } from './errors';

export const MERGE_SIDES = ['mine', 'theirs'] as const;
export type MergeSide = (typeof MERGE_SIDES)[number];

/** `base` is what my edit began from, and `theirs` is what has been saved since. */
export type Versions<T> = Record<'base' | MergeSide, T>;

/** One place that both sides changed, with what each made of it. Null means that it was removed. */
export type Conflict = { place: string } & Record<MergeSide, string | null>;

export interface ConflictReport<T = unknown> {
  conflicts: Conflict[];
  /** The whole value as it is saved, against which the editor can settle the conflicts. */
  theirs: T;
}

export class ConflictError extends CutpointError {
  constructor(readonly report: ConflictReport) {
    const places = [...new Set(report.conflicts.map(({ place }) => place))].join(', ');
    super('conflict', `Another window or command has just changed the same part of ${places}.`);
  }
}

/** Is told of each conflict, and says which side stays in that one place. */
export type Settle = (conflict: Conflict) => MergeSide;
export type Merge<T> = (versions: Versions<T>, settle: Settle) => T;

/** Throws a `ConflictError` that lists every conflict, unless `keep` says which side wins them. */
export function runMerge<T>(merge: Merge<T>, versions: Versions<T>, keep?: MergeSide): T {
  const conflicts: Conflict[] = [];
  const merged = merge(versions, (conflict) => {
    conflicts.push(conflict);
    return keep ?? 'mine';
  });
  if (conflicts.length > 0 && !keep) throw new ConflictError({ conflicts, theirs: versions.theirs });
  return merged;
}

export const mapVersions = <From, To>(
  { base, mine, theirs }: Versions<From>,
  map: (value: From) => To,
): Versions<To> => ({
  base: map(base),
  mine: map(mine),
  theirs: map(theirs),
});

/** The side to take whole, unless both changed the value in different ways. */
export function findChangedSide({ base, mine, theirs }: Versions<unknown>): MergeSide | undefined {
  if (isSameValue(theirs, base) || isSameValue(theirs, mine)) return 'mine';
  return isSameValue(mine, base) ? 'theirs' : undefined;
}

/** For a value that has no parts. */
export function mergeWhole<T>(
  place: string,
  versions: Versions<T>,
  settle: Settle,
  show: (value: T) => string | null,
): T {
  return versions[
    findChangedSide(versions) ?? settle({ place, mine: show(versions.mine), theirs: show(versions.theirs) })
  ];
}

type Region = Omit<Hunk<string>, 'put'> & Record<MergeSide, Hunk<string>[]>;

/** Groups the hunks of both sides that overlap, or that start at one line and so have no order. */
function findRegions(lines: Versions<string[]>): Region[] {
  const hunks = MERGE_SIDES.flatMap((side) => diffLists(lines.base, lines[side]).map((hunk) => ({ ...hunk, side })));
  const regions: Region[] = [];
  for (const hunk of hunks.sort((a, b) => a.start - b.start || a.end - b.end)) {
    const { start, end, side } = hunk;
    let region = regions.at(-1);
    if (!region || (start >= region.end && start > region.start))
      regions.push((region = { start, end, mine: [], theirs: [] }));
    region.end = Math.max(region.end, end);
    region[side].push(hunk);
  }
  return regions;
}

/** Merges by lines. */
export function mergeText(place: string, versions: Versions<string>, settle: Settle): string {
  const changed = findChangedSide(versions);
  if (changed) return versions[changed];
  const lines = mapVersions(versions, (text) => text.split('\n'));
  const apply = (hunks: Hunk<string>[], start: number, end: number): string[] => [
    ...hunks.flatMap((hunk, index) => [...lines.base.slice(hunks[index - 1]?.end ?? start, hunk.start), ...hunk.put]),
    ...lines.base.slice(hunks.at(-1)?.end ?? start, end),
  ];
  const show = (part: string[]): string | null => (part.length > 0 ? part.join('\n') : null);
  const merged = findRegions(lines).map(({ start, end, ...hunks }) => {
    const parts = mapVersions({ ...hunks, base: [] }, (own) => apply(own, start, end));
    return { start, end, put: mergeWhole(place, parts, settle, show) };
  });
  return apply(merged, 0, lines.base.length).join('\n');
}

/** Merges the text of a file. Null stands for a file that is missing or holds no text. */
export function createFileMerge(path: string): Merge<string | null> {
  return ({ base, mine, theirs }, settle) =>
    base === null || mine === null || theirs === null
      ? mergeWhole(path, { base, mine, theirs }, settle, (text) => text)
      : mergeText(path, { base, mine, theirs }, settle);
}

/** Merges item by item, and keeps what either side added. `mergeItem` gets undefined for a side that removed it. */
export function mergeList<T>(
  versions: Versions<T[]>,
  resemblance: Resemblance<T>,
  mergeItem: (item: Versions<T | undefined>) => T | undefined,
): T[] {
  const { base } = versions;
  const readChanges = (list: T[]): { kept: Map<number, T>; added: T[][] } => {
    const kept = new Map<number, T>();
    const added = Array.from({ length: base.length + 1 }, (): T[] => []);
    let gap = 0;
    for (const [index, origin] of alignLists(base, list, resemblance).entries()) {
      if (origin === undefined) added[gap]?.push(list[index] as T);
      else kept.set((gap = origin + 1) - 1, list[index] as T);
    }
    return { kept, added };
  };
  const mine = readChanges(versions.mine);
  const theirs = readChanges(versions.theirs);
  // A save whose answer was lost is sent again, and must not add its items twice.
  const theirAdditions = theirs.added.flat();
  const isNew = (item: T): boolean => !theirAdditions.some((other) => isSameValue(other, item));
  return theirs.added.flatMap((added, at) => {
    const item =
      at < base.length && mergeItem({ base: base[at], mine: mine.kept.get(at), theirs: theirs.kept.get(at) });
    return [...added, ...(mine.added[at] ?? []).filter(isNew), ...(item === false || item === undefined ? [] : [item])];
  });
}
