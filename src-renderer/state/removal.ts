// The offer to undo the last removal.
import { flushSync } from 'react-dom';
import { create } from 'zustand';
import type { Removal, TrashEntry } from '../../src-main/platform/library/shared/trash';
import { queryClient, withoutRefreshing } from '../rpc/queries';
import { href, navigate, useRoute } from './route';

/** What went to the trash last, for as long as the window offers to undo that. `link` is where it was shown. */
export const useRemoved = create<{ trashed?: TrashEntry; link?: string }>(() => ({}));

/** Offers to undo a removal, given the output of a `remove` route. */
export function offerUndo(removal: unknown, link?: string): void {
  const trashed = (removal as Partial<Extract<Removal, { trashed: TrashEntry }>> | undefined)?.trashed;
  useRemoved.setState({ trashed, link });
}

/** Ends the offer, if it is for one of these entries, which have left the trash. */
export function forgetRemoved(gone: TrashEntry[]): void {
  if (gone.some(({ entry }) => entry === useRemoved.getState().trashed?.entry)) offerUndo(undefined);
}

/** Removes the thing on screen and leaves for `link`, without asking the engine about it once it has gone. */
export function removeAndLeave(remove: () => Promise<unknown>, link: string): Promise<void> {
  return withoutRefreshing(async () => {
    await queryClient.cancelQueries();
    const { path, params } = useRoute.getState();
    offerUndo(await remove(), href(path, params));
    flushSync(() => navigate(link));
    queryClient.removeQueries({ type: 'inactive' });
  });
}
