// A delivery's file times are stored, since tools such as `make` need them when it is graded again.
import { z } from 'zod';
import { groupBy } from '../../lib/collections';
import type { Folder } from '../../platform/folders/folder';

/** Most files were never touched, and share the `usual` time. */
export const StoredTimes = z.object({ usual: z.number(), others: z.array(z.tuple([z.string(), z.number()])) });
export type StoredTimes = z.infer<typeof StoredTimes>;

type Dated = Folder & { times?: Map<string, { mtime: number }> };

export function toStoredTimes({ entries, times }: Dated): StoredTimes | undefined {
  const known = [...(times ?? [])].filter(([name]) => entries.has(name));
  const [usual] = [...groupBy(known, ([, { mtime }]) => mtime)].sort(([, a], [, b]) => b.length - a.length)[0] ?? [];
  if (usual === undefined) return undefined;
  return { usual, others: known.filter(([, { mtime }]) => mtime !== usual).map(([name, { mtime }]) => [name, mtime]) };
}

export function restoreTimes(folder: Folder, stored: StoredTimes | undefined): Dated {
  if (!stored) return folder;
  const others = new Map(stored.others);
  const times = [...folder.entries.keys()].map((name) => [name, { mtime: others.get(name) ?? stored.usual }] as const);
  return { ...folder, times: new Map(times) };
}
