// The routes of the trash, and of the library as a whole: its size, backups, verification and garbage collection.
import { z } from 'zod';
import { notFound } from '../../lib/errors';
import { inTransaction, type Library } from '../../platform/library/library';
import { restoreFromTrash } from '../../platform/library/restore-trash';
import { findTrashed, listTrash } from '../../platform/library/trash';
import type { Engine } from '../../rpc/engine';
import { job, mutation, procedure } from '../../rpc/procedure';
import { indexRestoredPassages } from '../sessions/store/search';
import { joinReimportedSession } from './reimported-session';

/** The id that it had, or its entry's number. */
const ItemInput = z.union([z.string().min(1), z.int()]);

/** A mistyped folder must not pass for a sound library, or make an empty backup. */
function requireLibrary({ existingLibrary, folder }: Engine): Library {
  if (existingLibrary) return existingLibrary;
  throw notFound(`There is no library in ${folder}.`);
}

export const trashRoutes = {
  /** Newest first. */
  list: procedure.handler(({ context }) => listTrash(context.engine.library)),

  /** By default what was removed last. */
  restore: mutation('library')
    .input(z.object({ item: ItemInput.optional() }).default({}))
    .handler(({ context: { engine }, input }) => {
      const { library } = engine;
      engine.invalidateCaches();
      return inTransaction(library, () => {
        const restored = restoreFromTrash(library, input.item, (trashed) => joinReimportedSession(library, trashed));
        indexRestoredPassages(library);
        return restored;
      });
    }),

  /** Erases those items for good, or all. */
  empty: mutation('library')
    .input(z.object({ items: z.array(ItemInput).min(1).optional() }).default({}))
    .handler(
      job('Erasing', ({ library, setup }, { items }, progress) => {
        const found = items?.flatMap((item) => findTrashed(library, item)) ?? listTrash(library);
        return setup.erase(library, [...new Map(found.map((item) => [item.entry, item])).values()], progress);
      }),
    ),
};

export const libraryRoutes = {
  show: procedure.handler(async ({ context }) =>
    (await import('./disk-usage')).measureDiskUsage(context.engine.folder),
  ),

  backup: procedure
    .input(z.object({ out: z.string().min(1) }))
    .handler(
      job('Backing up', async (engine, { out }, progress) =>
        (await import('./backup')).backUp(requireLibrary(engine), out, progress),
      ),
    ),

  /** Into this library, or the one in the folder `into`. It has to be new or empty. */
  restore: mutation('library')
    .input(z.object({ file: z.string().min(1), into: z.string().min(1).optional() }))
    .handler(
      job('Restoring', async (engine, input, progress) =>
        (await import('./restore')).restoreBackup(engine, input, progress),
      ),
    ),

  verify: procedure.handler(
    job('Verifying the library', async (engine, _, progress) =>
      (await import('./verify')).verifyLibrary(requireLibrary(engine), progress),
    ),
  ),

  /** Garbage collection. What is in the trash is kept. */
  reclaim: mutation('library').handler(
    job('Reclaiming space', async (engine, _, progress) => {
      const library = requireLibrary(engine);
      const { reclaimSpace } = await import('./garbage-collection');
      return { freed: await reclaimSpace(library, progress), inTrash: listTrash(library).length };
    }),
  ),
};
