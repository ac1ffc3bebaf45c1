// The route `studies.baseline`: scores a built-in method, or an episode played elsewhere, on a fully measured grid.
import { z } from 'zod';
import { omitUndefined } from '../../lib/collections';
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
import { ColumnsInput } from './creating';

const BaselineInput = ColumnsInput.extend({
  ...StudyFacts.pick({ direction: true, range: true }).shape,
  /** A surface file, or else a study of the library. */
  surface: z.string().min(1),
  /** `agent` scores an episode that was played elsewhere, from `bought` and `submitted`. */
  method: z.enum([...METHODS, 'agent']),
  budget: z.int(),
  /** The masks to buy, in place of the method's own choices. */
  bought: z.array(z.string()).optional(),
  /** A fit's name, or the path of a table. */
  submitted: z.string().min(1).optional(),
  equivalences: z.array(Rule).default([]),
  seed: z.int32().optional(),
});
type BaselineInput = z.infer<typeof BaselineInput>;
type BaselineReport = Baseline &
  Pick<BaselineInput, 'method' | 'budget'> &
  Pick<Surface, 'options' | 'utility' | 'direction' | 'warnings'>;

function loadSurface(engine: Engine, input: BaselineInput): Surface {
  const library = statOf(input.surface) ? undefined : engine.existingLibrary;
  const study = library && findStudy(library, input.surface);
  if (!study) return readSurface(input.surface, input);
  const { direction, range } = input;
  const measurements = measurementsOf(library, study);
  const checks = checkRules(study.equivalences, study.options.length, measurements);
  if (range) requireWithin(range, measurements);
  return {
    ...study,
    ...omitUndefined({ direction, range }),
    measurements,
    equivalences: standingRules(checks),
    warnings: checks.filter(({ state }) => state === 'contradicted').map(describeContradiction),
  };
}

async function scoreBaseline(engine: Engine, input: BaselineInput): Promise<BaselineReport> {
  const { method, budget, bought, submitted, seed } = input;
  const surface = loadSurface(engine, input);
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
}

export const baseline = procedure
  .input(BaselineInput)
  .handler(({ context, input }) => scoreBaseline(context.engine, input));
