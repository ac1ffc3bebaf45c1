// Routes of the engine itself, which belong to no feature.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { z } from 'zod';
import { requireFolder, tryStat } from '../lib/node/disk';
import { cancelJob, listRunningJobs } from '../platform/jobs';
import type { EngineEvent } from './engine';
import { procedure } from './procedure';

export const jobRoutes = {
  list: procedure.handler(({ context }) => listRunningJobs(context.engine.library)),
  cancel: procedure
    .input(z.object({ id: z.int() }))
    .handler(({ context, input }) => cancelJob(context.engine.library, input.id)),
};

export const systemRoutes = {
  info: procedure.handler(({ context }) => ({
    library: context.engine.folder,
    home: os.homedir(),
    separator: path.sep,
  })),

  /** One folder of the engine's machine, for a page that has no native dialog. By default the home folder. */
  browse: procedure.input(z.object({ folder: z.string().optional() })).handler(({ input }) => {
    const folder = requireFolder(
      (input.folder || '~').replace(/^~(?=$|[\\/])/, () => os.homedir()),
      'The folder',
    );
    const entries = fs.readdirSync(folder, { withFileTypes: true }).map((entry) => {
      const full = path.join(folder, entry.name);
      const isFolder = entry.isDirectory() || (entry.isSymbolicLink() && tryStat(full)?.isDirectory() === true);
      return { name: entry.name, path: full, isFolder };
    });
    entries.sort((a, b) => Number(b.isFolder) - Number(a.isFolder) || a.name.localeCompare(b.name));
    return { folder, parent: path.dirname(folder) === folder ? undefined : path.dirname(folder), entries };
  }),
};

/** Says what to fetch again, for as long as the caller listens. */
export const streamEvents = procedure.handler(async function* ({ context, signal }): AsyncGenerator<EngineEvent> {
  yield* context.engine.events.subscribe('event', { signal });
});
