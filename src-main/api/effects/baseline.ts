import { z } from 'zod';
import type { Baseline } from '../../effects/baseline';
import { readSubmission } from '../../effects/episodes/submission';
import { checkRules, describeAssumed, describeContradiction, requireRules, standingRules } from '../../effects/rules';
import { findStudy, measurementsOf } from '../../effects/store';
import { readSmallFile, readSurface, type Surface } from '../../effects/surface-file';
import { referenceOf, requireWithin } from '../../effects/values';
import { METHODS, Rule, SUBMITTED_FITS, usesRules } from '../../model/effects';
import { CutpointError } from '../../model/errors';
import { StudyFacts } from '../../model/study';
import { statOf } from '../../platform/disk';
import type { Engine } from '../engine';
import { procedure } from '../procedure';
import { ColumnsInput, given } from './creating';

const BaselineOrder = ColumnsInput.extend({
  ...StudyFacts.pick({ direction: true, range: true }).shape,
  /** A surface file, or else a study of the library. */
  surface: z.string().min(1),
  /** `agent` scores an episode that was played elsewhere, from `bought` and `submitted`. */
  method: z.enum([...METHODS, 'agent']),
  budget: z.int(),
  /** In place of the method's own purchases. */
  bought: z.array(z.string()).optional(),
  /** A fit's name, or the path of a table. */
  submitted: z.string().min(1).optional(),
  equivalences: z.array(Rule).default([]),
  seed: z.int32().optional(),
});
type BaselineOrder = z.infer<typeof BaselineOrder>;

function surfaceOf(engine: Engine, order: BaselineOrder): Surface {
  const library = statOf(order.surface) ? undefined : engine.existingLibrary;
  const study = library && findStudy(library, order.surface);
  if (!study) return readSurface(order.surface, order);
  const { direction, range } = order;
  const measurements = measurementsOf(library, study);
  const checks = checkRules(study.equivalences, study.options.length, measurements);
  if (range) requireWithin(range, measurements);
  return {
    ...study,
    ...given({ direction, range }),
    measurements,
    equivalences: standingRules(checks),
    warnings: checks.filter(({ state }) => state === 'contradicted').map(describeContradiction),
  };
}

export const baseline = procedure.input(BaselineOrder).handler(async ({ context, input }) => {
  const { method, budget, bought, submitted, seed } = input;
  const surface = surfaceOf(context.engine, input);
  const { options, measurements, warnings, direction, utility } = surface;
  const rules = [...surface.equivalences, ...input.equivalences];
  const checks = requireRules(rules, options.length, measurements);
  const reference = referenceOf(surface, measurements, rules);

  const { replayAgent, runBaseline } = await import('../../effects/baseline');
  let result: Baseline;
  if (method !== 'agent') {
    if (submitted !== undefined) throw new CutpointError('bad-input', '--submitted goes with --method agent.');
    result = runBaseline(reference, { method, budget, bought, seed });
  } else if (bought && submitted !== undefined) {
    const fit = SUBMITTED_FITS.find((name) => name === submitted);
    result = replayAgent(reference, {
      budget,
      bought,
      submitted: fit ?? readSubmission(readSmallFile(submitted, 'The table'), reference),
    });
  } else
    throw new CutpointError(
      'bad-input',
      `An agent's episode needs --bought, and --submitted with a table or ${SUBMITTED_FITS.join(' or ')}.`,
    );

  if (method === 'agent' || usesRules(method)) {
    warnings.push(...describeAssumed(checks));
    if (method !== 'agent' && rules.length === 0)
      warnings.push(`The surface has no rules, so ${method} is its plain form.`);
  }
  if (measurements.length > reference.values.length) warnings.push('The repeats of a configuration are averaged.');
  return { method, budget, ...result, options, utility, direction, warnings };
});
