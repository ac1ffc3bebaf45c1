// The agents and models that a mining run may use.
import type { Model } from '../../../platform/llm/model';
import type { Engine } from '../../../rpc/engine';
import { prepareLaunch } from '../../agents/launch';
import { getSetup, validateSetup } from '../../agents/setup-store';
import type { Setup } from '../../agents/shared/setup';
import { openDrafter } from '../../authoring/draft-task';
import type { Panel } from '../../grading/context';
import { openPanel } from '../../models/open-model';

export interface MiningAgents {
  drafter?: Model;
  panel?: Panel;
  author?: Setup;
  solver?: Setup;
}

/** Throws for a setup that cannot start. The judge is opened only if an agent's work may need it. */
export async function chooseAgents(
  engine: Engine,
  input: { model?: boolean; author?: string; solver?: string; variables?: string[] },
): Promise<MiningAgents> {
  const open = async (name: string | undefined): Promise<Setup | undefined> => {
    const setup = name === undefined ? undefined : await validateSetup(getSetup(engine.library, name));
    if (setup) await prepareLaunch(setup, input.variables);
    return setup;
  };
  const author = await open(input.author);
  const solver = await open(input.solver);
  const panel = (author ?? solver) && input.model !== false ? openPanel(engine) : undefined;
  return { drafter: openDrafter(engine, input), panel, author, solver };
}
