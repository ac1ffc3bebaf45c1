import { z } from 'zod';
import { job, procedure } from '../../rpc/procedure';
import { HOOK_AGENT_IDS } from './agents/agents';

const HookInput = z
  .object({ agents: z.array(z.enum(HOOK_AGENT_IDS)).optional(), dryRun: z.boolean().optional() })
  .default({});

const PruneInput = z.object({
  all: z.boolean().optional(),
  olderThan: z.number().nonnegative().optional(),
  project: z.string().min(1).optional(),
  session: z.string().min(1).optional(),
  dryRun: z.boolean().optional(),
});

/** None of these needs the library's database, or makes one. */
export const recorderRoutes = {
  install: procedure.input(HookInput).handler(async ({ context, input }) => {
    const { installHooks } = await import('./agents/install');
    return installHooks(context.engine.folder, input);
  }),

  uninstall: procedure.input(HookInput).handler(async ({ input }) => {
    const { uninstallHooks } = await import('./agents/install');
    return uninstallHooks(input);
  }),

  status: procedure.handler(async ({ context }) => {
    const { readRecorderStatus } = await import('./status');
    return readRecorderStatus(context.engine.folder);
  }),

  prune: procedure.input(PruneInput).handler(
    job('Pruning snapshots', async (engine, input, progress) => {
      const { pruneSnapshots } = await import('./prune');
      return pruneSnapshots(engine.folder, input, progress);
    }),
  ),
};
