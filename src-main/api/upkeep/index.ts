import { z } from 'zod';
import { inTransaction } from '../../platform/library/library';
import { findTrashed, listTrash } from '../../platform/library/trash';
import { restoreFromTrash } from '../../platform/library/untrash';
import { indexRestored } from '../../sessions/search';
import { asJob, changing, procedure } from '../procedure';

/** The id that it had, or its entry's number. */
const Item = z.union([z.string().min(1), z.int()]);

const trash = {
  /** Newest first. */
  list: procedure.handler(({ context }) => listTrash(context.engine.library)),

  /** By default what was removed last. */
  restore: changing('library')
    .input(z.object({ item: Item.optional() }).default({}))
    .handler(({ context: { engine }, input }) => {
      const { library } = engine;
      engine.sessions.forget();
      return inTransaction(library, () => {
        const restored = restoreFromTrash(library, input.item);
        indexRestored(library);
        return restored;
      });
    }),

  /** Erases those items for good, or all. */
  empty: changing('library')
    .input(z.object({ items: z.array(Item).min(1).optional() }).default({}))
    .handler((call) => {
      const { library } = call.context.engine;
      const found = call.input.items?.flatMap((item) => findTrashed(library, item)) ?? listTrash(library);
      const entries = [...new Map(found.map((one) => [one.entry, one])).values()];
      return asJob(call, 'Erasing', async (progress) => (await import('./erase')).erase(library, entries, progress));
    }),
};

const library = {
  /** What is in the trash stays. */
  reclaim: changing('library').handler((call) =>
    asJob(call, 'Reclaiming space', async (progress) => {
      const { library } = call.context.engine;
      const { reclaim } = await import('./reclaim');
      return { freed: await reclaim(library, progress), inTrash: listTrash(library).length };
    }),
  ),
};

export const upkeepRoutes = { trash, library };
