// Opens the library's LLMs. Each call gives new objects, so that their `usage()` counts one job alone.
import { z } from 'zod';
import type { Panel } from '../../grading/context';
import { CutpointError } from '../../model/errors';
import { ModelName, type ModelSettings, type Role, Roles, totalUsage, type Usage } from '../../model/models';
import { openModel } from '../../platform/models/gateway';
import { type Model, ModelFailure } from '../../platform/models/model';
import { memoryOf, requireModel, rolesOf } from '../../platform/models/store';
import type { Engine } from '../engine';
import { asJob, type RouteCall } from '../procedure';

export function modelNamed(engine: Engine, name: string): Model {
  const settings = requireModel(engine.existingLibrary, name);
  return openModel(settings, memoryOf(engine.library, name));
}

/** Undefined while no model has the role. Of several judges, it is the first. */
export function modelFor(engine: Engine, role: Role): Model | undefined {
  const roles = engine.existingLibrary && rolesOf(engine.library);
  const name = role === 'judge' ? roles?.judge[0] : roles?.[role];
  return name === undefined ? undefined : modelNamed(engine, name);
}

/** Overrides the library's roles for one job. With an empty list of judges, no model is asked. */
export const PanelInput = z.object({
  judges: z.array(ModelName).max(9).optional(),
  votes: Roles.shape.votes.unwrap().optional(),
});
export type PanelInput = z.infer<typeof PanelInput>;

/** Opens the LLM judges that vote on a verdict. Undefined if there is none. */
export function panelFor(engine: Engine, { judges, votes }: PanelInput = {}): Panel | undefined {
  const roles = engine.existingLibrary && rolesOf(engine.library);
  const models = [...new Set(judges ?? roles?.judge)].map((name) => modelNamed(engine, name));
  if (models.length > 0) return { models, votes: votes ?? roles?.votes ?? 1 };
  if (votes === undefined) return undefined;
  throw new CutpointError('bad-input', 'Votes need a judge. Set one up with `cutpoint model add`.');
}

export function usageOf(panel: Panel | undefined): Usage | undefined {
  return panel && totalUsage(panel.models.map((model) => model.usage()));
}

export interface ModelTest {
  ok: boolean;
  failure?: Pick<ModelFailure, 'reason' | 'message'>;
  model: string;
  milliseconds: number;
  usage: Usage;
}

/** Asks one small question, of a saved model or of unsaved settings. A failure is part of the reply, not an error. */
export function testModel(call: RouteCall<{ model: string | ModelSettings }>): Promise<ModelTest> {
  const given = call.input.model;
  const model = typeof given === 'string' ? modelNamed(call.context.engine, given) : openModel(given);
  return asJob(call, `Testing ${model.name}`, async ({ signal }) => {
    const started = Date.now();
    const schema = z.object({ ready: z.boolean() });
    let failure: ModelTest['failure'];
    try {
      await model.ask({ prompt: 'connection.v1', input: 'Ready?', schema, fresh: true, signal });
    } catch (error) {
      if (!(error instanceof ModelFailure)) throw error;
      failure = { reason: error.reason, message: error.message };
    }
    return { ok: !failure, failure, model: model.id, milliseconds: Date.now() - started, usage: model.usage() };
  });
}
