// The offer to undo the last removal.
import { flushSync } from 'react-dom';
import { create } from 'zustand';
import type { Removal, TrashEntry } from '../../src-main/platform/library/shared/trash';
import { queryClient, withoutRefreshing } from '../rpc/queries';
import { href, navigate, useRoute } from './route';

/** What went to the trash last, for as long as the window offers to undo that. `link` is where it was shown. */
export const useRemoved = create<{ trashed: TrashEntry[]; link?: string }>(() => ({ trashed: [] }));

/** Offers to undo a removal, given the output of a `remove` route or a list of them. */
export function offerUndo(removals: unknown, link?: string): void {
  const trashed = [removals]
    .flat()
    .flatMap((one) => (one as Partial<Extract<Removal, { trashed: TrashEntry }>> | undefined)?.trashed ?? []);
  useRemoved.setState({ trashed, link });
}

/** Takes entries that have left the trash out of the offer. */
export function forgetRemoved(gone: TrashEntry[]): void {
  useRemoved.setState(({ trashed }) => ({
    trashed: trashed.filter(({ entry }) => !gone.some((one) => one.entry === entry)),
  }));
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
