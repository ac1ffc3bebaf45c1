import { z } from 'zod';
import { AGENT_IDS } from '../../recorder/agents';
import { asJob, procedure } from '../procedure';

const settings = z
  .object({ agents: z.array(z.enum(AGENT_IDS)).optional(), dryRun: z.boolean().optional() })
  .default({});

/** None of these needs the library's database, or makes one. */
export const recorder = {
  install: procedure.input(settings).handler(async ({ context, input }) => {
    const { installHooks } = await import('../../recorder/install');
    return installHooks(context.engine.folder, input);
  }),

  uninstall: procedure.input(settings).handler(async ({ input }) => {
    const { uninstallHooks } = await import('../../recorder/install');
    return uninstallHooks(input);
  }),

  status: procedure.handler(async ({ context }) => {
    const { recorderStatus } = await import('../../recorder/status');
    return recorderStatus(context.engine.folder);
  }),

  prune: procedure
    .input(
      z.object({
        all: z.boolean().optional(),
        olderThan: z.number().nonnegative().optional(),
        project: z.string().min(1).optional(),
        session: z.string().min(1).optional(),
        dryRun: z.boolean().optional(),
      }),
    )
    .handler(async (call) => {
      const { pruneSnapshots } = await import('../../recorder/prune');
      return asJob(call, 'Pruning snapshots', (progress) =>
        pruneSnapshots(call.context.engine.folder, call.input, progress),
      );
    }),
};
