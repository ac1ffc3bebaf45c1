// Removing, for every feature: to the trash, or for good.
import type { Removal, Trashed } from '../../model/upkeep';
import { findTrashed, moveToTrash } from '../../platform/library/trash';
import { asJob } from '../procedure';

type Call = Parameters<typeof asJob>[0] & { input: { forever?: boolean } };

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
  const trashed = moveToTrash(engine.library, item, deleteRows);
  engine.sessions.forget();
  if (!call.input.forever) return { id: item.id, trashed };
  const { erase } = await import('./erase');
  const copies = findTrashed(engine.library, item.id).filter(({ kind }) => kind === item.kind);
  return { id: item.id, ...(await asJob(call, 'Erasing', (progress) => erase(engine.library, copies, progress))) };
}
