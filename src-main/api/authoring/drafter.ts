import { z } from 'zod';
import { CutpointError } from '../../model/errors';
import type { Model } from '../../platform/models/model';
import type { Engine } from '../engine';
import { modelFor } from '../models/model-access';

/** By default the library's drafting model is used if there is one. True insists on it, and false does without. */
export const DrafterInput = z.object({ model: z.boolean().optional() });

export function drafterFor(engine: Engine, { model }: z.infer<typeof DrafterInput>): Model | undefined {
  const drafter = model === false ? undefined : modelFor(engine, 'draft');
  if (drafter || !model) return drafter;
  throw new CutpointError(
    'bad-input',
    'No model is set up to draft. Add one with `cutpoint model add`, or do without.',
  );
}
