// Routes for setups: the agents, with their models and limits, that can be run on tasks.
import { z } from 'zod';
import { CutpointError } from '../../lib/errors';
import { Base } from '../../lib/precondition';
import { RemoveInput } from '../../platform/library/shared/trash';
import { findProgram } from '../../platform/sandbox/toolchains';
import { mutation, procedure } from '../../rpc/procedure';
import { removeItem } from '../../rpc/remove-item';
import { prepareLaunch } from './launch';
import { AGENT_PRESETS } from './presets';
import { deleteSetup, getSetup, listSetups, saveSetup } from './setup-store';
import { isControl, PRESETS, Setup } from './shared/setup';

const NameInput = z.object({ name: z.string() });

/** `problem` says why it could not start here. `opens` is all that its sandbox lets in, the preset's own included. */
type SetupDetails = Setup & {
  problem?: string;
  opens?: { command: string; hosts: string[]; ports: number[]; variables: string[]; folders: string[]; login: boolean };
};

async function loadSetupDetails(setup: Setup): Promise<SetupDetails> {
  if (isControl(setup)) return setup;
  try {
    const { command, network, variables, allowed, login } = await prepareLaunch(setup);
    const { hosts = [], ports = [] } = network ?? {};
    return { ...setup, opens: { command, hosts, ports, variables, folders: allowed, login: login !== undefined } };
  } catch (error) {
    if (error instanceof CutpointError) return { ...setup, problem: error.message };
    throw error;
  }
}

export const setupRoutes = {
  /** The user's own, and then the two controls. */
  list: procedure.handler(({ context }) => Promise.all(listSetups(context.engine.library).map(loadSetupDetails))),

  get: procedure
    .input(NameInput)
    .handler(({ context, input }) => loadSetupDetails(getSetup(context.engine.library, input.name))),

  presets: procedure.handler(() =>
    PRESETS.map((agent) => {
      const { title, program, package: npm } = AGENT_PRESETS[agent];
      return { agent, title, program, install: `npm install -g ${npm}`, installed: findProgram(program) !== undefined };
    }),
  ),

  save: mutation('results')
    .input(z.object({ setup: Setup, replace: z.boolean().optional(), base: Base }))
    .handler(async ({ context, input: { setup, ...options } }) =>
      loadSetupDetails(await saveSetup(context.engine.library, setup, options)),
    ),

  remove: mutation('results')
    .input(NameInput.extend(RemoveInput.shape))
    .handler((call) => {
      const { library } = call.context.engine;
      const { name } = call.input;
      return removeItem(call, { kind: 'setup', id: name, title: name }, () => deleteSetup(library, name));
    }),
};
