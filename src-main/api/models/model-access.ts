// The library's models, ready to ask. Each call gives new objects, so their `usage()` is that of one job.
import { z } from 'zod';
import type { Panel } from '../../grading/judge/judge';
import { CutpointError } from '../../model/errors';
import { ModelName, type Role, Roles, totalUsage, type Usage } from '../../model/models';
import { openModel } from '../../platform/models/gateway';
import type { Model } from '../../platform/models/model';
import { memoryOf, requireModel, rolesOf } from '../../platform/models/store';
import type { Engine } from '../engine';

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

/** Undefined if there is no judge. */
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
