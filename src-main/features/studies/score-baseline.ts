// Scores a built-in method, or an episode played elsewhere, on a fully measured grid.
import { z } from 'zod';
import { omitUndefined } from '../../lib/collections';
import { badInput } from '../../lib/errors';
import { tryStat } from '../../lib/node/disk';
import type { Engine } from '../../rpc/engine';
import { ColumnsInput } from './create';
import type { BaselineResult } from './episodes/baseline';
import { parseSubmission } from './episodes/submission';
import { checkRules, describeAssumed, describeContradiction, requireRules, usableRules } from './estimation/rules';
import { buildGroundTruth, requireWithinRange } from './estimation/values';
import { EquivalenceRule, STUDY_METHODS, SUBMITTED_FITS, usesRules } from './shared/configurations';
import { StudySettings } from './shared/study';
import { readSmallFile, readSurface, type Surface } from './sources/surface-file';
import { findStudy, listMeasurements } from './store';

export const BaselineInput = ColumnsInput.extend({
  ...StudySettings.pick({ direction: true, range: true }).shape,
  /** A surface file, or else a study of the library. */
  surface: z.string().min(1),
  /** `agent` scores an episode that was played elsewhere, from `bought` and `submitted`. */
  method: z.enum([...STUDY_METHODS, 'agent']),
  budget: z.int(),
  /** The masks to buy, in place of the method's own choices. */
  bought: z.array(z.string()).optional(),
  /** A fit's name, or the path of a table. */
  submitted: z.string().min(1).optional(),
  equivalences: z.array(EquivalenceRule).default([]),
  seed: z.int32().optional(),
});
export type BaselineInput = z.infer<typeof BaselineInput>;
type BaselineReport = BaselineResult &
  Pick<BaselineInput, 'method' | 'budget'> &
  Pick<Surface, 'options' | 'utility' | 'direction' | 'warnings'>;

function loadSurface(engine: Engine, input: BaselineInput): Surface {
  const library = tryStat(input.surface) ? undefined : engine.existingLibrary;
  const study = library && findStudy(library, input.surface);
  if (!study) return readSurface(input.surface, input);
  const { direction, range } = input;
  const measurements = listMeasurements(library, study);
  const checks = checkRules(study.equivalences, study.options.length, measurements);
  if (range) requireWithinRange(range, measurements);
  return {
    ...study,
    ...omitUndefined({ direction, range }),
    measurements,
    equivalences: usableRules(checks),
    warnings: checks.filter(({ state }) => state === 'contradicted').map(describeContradiction),
  };
}

export async function scoreBaseline(engine: Engine, input: BaselineInput): Promise<BaselineReport> {
  const { method, budget, bought, submitted, seed } = input;
  const surface = loadSurface(engine, input);
  const { options, measurements, warnings, direction, utility } = surface;
  const rules = [...surface.equivalences, ...input.equivalences];
  const checks = requireRules(rules, options.length, measurements);
  const reference = buildGroundTruth(surface, measurements, rules);

  const { scoreExternalEpisode, runBaseline } = await import('./episodes/baseline');
  let result: BaselineResult;
  if (method !== 'agent') {
    if (submitted !== undefined) throw badInput('--submitted goes with --method agent.');
    result = runBaseline(reference, { method, budget, bought, seed });
  } else if (bought && submitted !== undefined) {
    const fit = SUBMITTED_FITS.find((name) => name === submitted);
    result = scoreExternalEpisode(reference, {
      budget,
      bought,
      submitted: fit ?? parseSubmission(readSmallFile(submitted, 'The table'), reference),
    });
  } else
    throw badInput(
      `An agent's episode needs --bought, and --submitted with a table or ${SUBMITTED_FITS.join(' or ')}.`,
    );

  if (method === 'agent' || usesRules(method)) {
    warnings.push(...describeAssumed(checks));
    if (method !== 'agent' && rules.length === 0)
      warnings.push(`The surface has no rules, so ${method} is its plain form.`);
  }
  if (measurements.length > reference.values.length) warnings.push('The repeats of a configuration are averaged.');
  return { method, budget, ...result, options, utility, direction, warnings };
}
