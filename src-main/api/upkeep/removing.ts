// Removing, for every feature: to the trash, or for good.
import { CutpointError } from '../../model/errors';
import type { Removal, Trashed } from '../../model/upkeep';
import { runningJobs } from '../../platform/jobs';
import { inTransaction, type Library } from '../../platform/library/library';
import { tablesOf } from '../../platform/library/schema';
import { findTrashed, moveToTrash, trashedRows } from '../../platform/library/trash';
import { asJob } from '../procedure';

type Call = Parameters<typeof asJob>[0] & { input: { forever?: boolean } };

/** A job would go on, and spend, for rows that can no longer take its answers. */
function requireIdle(library: Library, { entry, kind, id }: Trashed): void {
  const jobs = runningJobs(library);
  const sources = [...tablesOf(library.db).values()].flatMap((one) => (one.columns.includes('job') ? one.name : []));
  for (const { was, became } of trashedRows(library, { entry, sources })) {
    const job = !became && jobs.find((one) => one.id === was.job);
    if (job)
      throw new CutpointError('bad-input', `The ${kind} ${id} is in use: ${job.title}. Wait for that, or cancel it.`);
  }
}

/**
 * The whole of a `remove` procedure, whose input has the fields of `Removing`. `deleteRows` deletes in the ordinary
 * way and touches no file. Whatever cascades from it goes to the trash too.
 */
export async function removeItem(
  call: Call,
  item: Pick<Trashed, 'kind' | 'id' | 'title'>,
  deleteRows: () => void,
): Promise<Removal> {
  const { engine } = call.context;
  const trashed = inTransaction(engine.library, () => {
    const moved = moveToTrash(engine.library, item, deleteRows);
    requireIdle(engine.library, moved);
    return moved;
  });
  engine.sessions.forget();
  if (!call.input.forever) return { id: item.id, trashed };
  const { erase } = await import('./erase');
  const copies = findTrashed(engine.library, item.id).filter(({ kind }) => kind === item.kind);
  return { id: item.id, ...(await asJob(call, 'Erasing', (progress) => erase(engine.library, copies, progress))) };
}
