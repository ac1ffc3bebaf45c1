import { z } from 'zod';
import { count, formatBytes, listSome } from '../../../lib/words';

/** Something that was removed, and can be restored until the trash is emptied. */
export interface TrashEntry {
  /** Its number in the trash. One id can be there twice, if it was made again and removed again. */
  entry: number;
  /** The product's word for it: `session`, `task` and so on. */
  kind: string;
  id: string;
  title: string;
  removed: number;
  /** What was removed with it, counted by the `DEPENDENT_KINDS`. */
  along: { kind: string; count: number }[];
}

/** The dependent records that a user is told of when they are removed along with something else. */
export const DEPENDENT_KINDS = [
  { table: 'studies', kind: 'study', plural: 'studies' },
  { table: 'study_episodes', kind: 'episode' },
  { table: 'audits', kind: 'audit' },
  { table: 'rollouts', kind: 'rollout' },
  { table: 'results', kind: 'result' },
  { table: 'sessions', kind: 'session' },
];

/** As in `, with 1 study and 14 results`. Empty if nothing went with the entries. */
export function describeDependents(...entries: Pick<TrashEntry, 'along'>[]): string {
  const all = entries.flatMap(({ along }) => along);
  const parts = DEPENDENT_KINDS.flatMap(({ kind, plural }) => {
    const total = all.reduce((sum, one) => sum + (one.kind === kind ? one.count : 0), 0);
    return total > 0 ? count(total, kind, plural) : [];
  });
  return parts.length > 0 ? `, with ${new Intl.ListFormat('en-GB').format(parts)}` : '';
}

/** `forever` erases at once, without keeping the item in the trash. */
export const RemoveInput = z.object({ forever: z.boolean().optional() });

export interface Erasure {
  erased: TrashEntry[];
  /** By how many bytes the library's folder shrank. */
  freed: number;
  /** Cached model answers that went, since any of them may quote an erased session. */
  answers: number;
  /** What still holds text of what was erased, and why. Ready to show. */
  stays: string[];
}

/** The reply of every `remove` route: the trash entry, or what was erased. */
export type Removal = { id: string } & ({ trashed: TrashEntry } | Erasure);

/** Sums up everything but `stays`. */
export function describeErasure({ erased, freed, answers }: Erasure): string {
  if (erased.length === 0) return `The trash was empty. Freed ${formatBytes(freed)}.`;
  const cache = answers > 0 ? ` ${count(answers, 'cached model answer')} went too, since any may quote a session.` : '';
  const ids = listSome([...new Set(erased.map(({ id }) => id))]);
  return `Erased ${ids} for good${describeDependents(...erased)}. Freed ${formatBytes(freed)}.${cache} Earlier backups, packs and exports are not changed.`;
}
