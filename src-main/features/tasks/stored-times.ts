// A delivery's file times are stored, since tools such as `make` need them when it is graded again.
import { z } from 'zod';
import type { Folder } from '../../platform/folders/folder';

/** Most files were never touched, and share the `usual` time. */
export const StoredTimes = z.object({ usual: z.number(), others: z.array(z.tuple([z.string(), z.number()])) });
export type StoredTimes = z.infer<typeof StoredTimes>;

type Dated = Folder & { times?: Map<string, { mtime: number }> };

export function toStoredTimes({ entries, times }: Dated): StoredTimes | undefined {
  const known = [...(times ?? [])].filter(([name]) => entries.has(name));
  const totals = new Map<number, number>();
  for (const [, { mtime }] of known) totals.set(mtime, (totals.get(mtime) ?? 0) + 1);
  const [usual] = [...totals].sort(([, a], [, b]) => b - a)[0] ?? [];
  if (usual === undefined) return undefined;
  return { usual, others: known.filter(([, { mtime }]) => mtime !== usual).map(([name, { mtime }]) => [name, mtime]) };
}

export function restoreTimes(folder: Folder, kept: StoredTimes | undefined): Dated {
  if (!kept) return folder;
  const others = new Map(kept.others);
  const times = [...folder.entries.keys()].map((name) => [name, { mtime: others.get(name) ?? kept.usual }] as const);
  return { ...folder, times: new Map(times) };
}
