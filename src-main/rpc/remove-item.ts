// What every feature's `remove` route does: move rows to the trash, and with `forever` erase them too.
import { badInput } from '../lib/errors';
import { listRunningJobs } from '../platform/jobs';
import { inTransaction, type Library } from '../platform/library/library';
import { readTables } from '../platform/library/schema';
import type { Removal, TrashEntry } from '../platform/library/shared/trash';
import { findTrashed, moveToTrash, readTrashedRows } from '../platform/library/trash';
import { type RouteCall, runAsJob } from './procedure';

/** A running job would go on, and spend money, for rows that can no longer take its results. */
function requireIdle(library: Library, { entry, kind, id }: TrashEntry): void {
  const jobs = listRunningJobs(library);
  const sources = [...readTables(library.db).values()].flatMap((one) => (one.columns.includes('job') ? one.name : []));
  for (const { was, became } of readTrashedRows(library, { entry, sources })) {
    const job = !became && jobs.find((one) => one.id === was.job);
    if (job) throw badInput(`The ${kind} ${id} is in use: ${job.title}. Wait for that, or cancel it.`);
  }
}

/** `deleteRows` deletes in the ordinary way and touches no file. Whatever cascades from it goes to the trash too. */
export async function removeItem(
  call: RouteCall<{ forever?: boolean }>,
  item: Pick<TrashEntry, 'kind' | 'id' | 'title'>,
  deleteRows: () => void,
): Promise<Removal> {
  const { engine } = call.context;
  const trashed = inTransaction(engine.library, () => {
    const moved = moveToTrash(engine.library, item, deleteRows);
    requireIdle(engine.library, moved);
    return moved;
  });
  engine.invalidateCaches();
  if (!call.input.forever) return { id: item.id, trashed };
  const copies = findTrashed(engine.library, item.id).filter(({ kind }) => kind === item.kind);
  const erasure = await runAsJob(call, 'Erasing', (progress) => engine.setup.erase(engine.library, copies, progress));
  return { id: item.id, ...erasure };
}
