import { z } from 'zod';
import { CutpointError } from '../../model/errors';
import { inTransaction, type Library } from '../../platform/library/library';
import { findTrashed, listTrash } from '../../platform/library/trash';
import { restoreFromTrash } from '../../platform/library/untrash';
import { indexRestored } from '../../sessions/search';
import type { Engine } from '../engine';
import { asJob, changing, procedure } from '../procedure';

/** The id that it had, or its entry's number. */
const Item = z.union([z.string().min(1), z.int()]);

/** A mistyped folder must not pass for a sound library, or make an empty backup. */
function requireLibrary({ existingLibrary, folder }: Engine): Library {
  if (existingLibrary) return existingLibrary;
  throw new CutpointError('not-found', `There is no library in ${folder}.`);
}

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
  show: procedure.handler(async ({ context }) => (await import('./usage')).usageOf(context.engine.folder)),

  backup: procedure.input(z.object({ out: z.string().min(1) })).handler((call) => {
    const library = requireLibrary(call.context.engine);
    return asJob(call, 'Backing up', async (progress) =>
      (await import('./backup')).backUp(library, call.input.out, progress),
    );
  }),

  /** Into this library, or the one in the folder `into`. It has to be new or empty. */
  restore: changing('library')
    .input(z.object({ file: z.string().min(1), into: z.string().min(1).optional() }))
    .handler((call) => {
      const { file, into = call.context.engine.folder } = call.input;
      return asJob(call, 'Restoring', async (progress) => (await import('./restore')).restore(file, into, progress));
    }),

  verify: procedure.handler((call) => {
    const library = requireLibrary(call.context.engine);
    return asJob(call, 'Verifying the library', async (progress) =>
      (await import('./verify')).verify(library, progress),
    );
  }),

  /** What is in the trash stays. */
  reclaim: changing('library').handler((call) => {
    const library = requireLibrary(call.context.engine);
    return asJob(call, 'Reclaiming space', async (progress) => {
      const { reclaim } = await import('./reclaim');
      return { freed: await reclaim(library, progress), inTrash: listTrash(library).length };
    });
  }),
};

export const upkeepRoutes = { trash, library };
