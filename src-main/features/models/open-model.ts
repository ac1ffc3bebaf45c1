// Opens the library's LLMs. Each call gives new objects, so that their `usage()` counts one job alone.
import { z } from 'zod';
import { badInput } from '../../lib/errors';
import { openModel } from '../../platform/llm/gateway';
import { LlmError, type Model } from '../../platform/llm/model';
import {
  type LlmUsage,
  ModelName,
  type ModelRole,
  ModelRoles,
  type ModelSettings,
  totalUsage,
} from '../../platform/llm/shared/settings';
import type { Engine } from '../../rpc/engine';
import { type RouteCall, runAsJob } from '../../rpc/procedure';
import type { Panel } from '../grading/context';
import { openResponseCache, readModelRoles, requireModel } from './store';

export function openNamedModel(engine: Engine, name: string): Model {
  const settings = requireModel(engine.existingLibrary, name);
  return openModel(settings, openResponseCache(engine.library, name));
}

/** Undefined while no model has the role. Of several judges, it is the first. */
export function openModelForRole(engine: Engine, role: ModelRole): Model | undefined {
  const roles = engine.existingLibrary && readModelRoles(engine.library);
  const name = role === 'judge' ? roles?.judge[0] : roles?.[role];
  return name === undefined ? undefined : openNamedModel(engine, name);
}

/** Overrides the library's roles for one job. With an empty list of judges, no model is asked. */
export const PanelInput = z.object({
  judges: z.array(ModelName).max(9).optional(),
  votes: ModelRoles.shape.votes.unwrap().optional(),
});
export type PanelInput = z.infer<typeof PanelInput>;

/** Opens the LLM judges that vote on a verdict. Undefined if there is none. */
export function openPanel(engine: Engine, { judges, votes }: PanelInput = {}): Panel | undefined {
  const roles = engine.existingLibrary && readModelRoles(engine.library);
  const models = [...new Set(judges ?? roles?.judge)].map((name) => openNamedModel(engine, name));
  if (models.length > 0) return { models, votes: votes ?? roles?.votes ?? 1 };
  if (votes === undefined) return undefined;
  throw badInput('Votes need a judge. Set one up with `cutpoint model add`.');
}

export function panelUsage(panel: Panel | undefined): LlmUsage | undefined {
  return panel && totalUsage(panel.models.map((model) => model.usage()));
}

export interface ModelTest {
  ok: boolean;
  failure: Pick<LlmError, 'reason' | 'message'> | undefined;
  model: string;
  milliseconds: number;
  usage: LlmUsage;
}

/** Asks one small question, of a saved model or of unsaved settings. A failure is part of the reply, not an error. */
export function testModel(call: RouteCall<{ model: string | ModelSettings }>): Promise<ModelTest> {
  const given = call.input.model;
  const model = typeof given === 'string' ? openNamedModel(call.context.engine, given) : openModel(given);
  return runAsJob(call, `Testing ${model.name}`, async ({ signal }) => {
    const started = Date.now();
    const schema = z.object({ ready: z.boolean() });
    let failure: ModelTest['failure'];
    try {
      await model.ask({ prompt: 'connection.v1', input: 'Ready?', schema, fresh: true, signal });
    } catch (error) {
      if (!(error instanceof LlmError)) throw error;
      failure = { reason: error.reason, message: error.message };
    }
    return { ok: !failure, failure, model: model.id, milliseconds: Date.now() - started, usage: model.usage() };
  });
}
