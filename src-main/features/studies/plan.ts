// Executes a study's plan. Existing measurements are kept, so executing the same plan again resumes it.
import { badInput } from '../../lib/errors';
import type { Progress } from '../../lib/progress';
import { prepareMeasurements } from './estimation/prepare';
import { allCells, anchorCells, parseMask, requireBudget, toMask } from './shared/configurations';
import type { Measurement, Study, StudyPlan } from './shared/study';

export interface MeasurementSource {
  measurements(): Measurement[];
  /** Runs whichever repeats of these configurations have no value. */
  measure(masks: string[], progress: Progress): Promise<void>;
}

/** One invalid mask refuses the whole plan. */
export function validateStudyPlan({ options: { length: d } }: Study, { masks, budget }: StudyPlan): void {
  if (masks && budget !== undefined) throw badInput('Give masks or a budget, not both.');
  for (const mask of masks ?? []) parseMask(mask, d);
  if (budget !== undefined) requireBudget(budget, d);
}

export async function executeStudyPlan(
  study: Study,
  { masks, budget, method }: StudyPlan,
  source: MeasurementSource,
  progress: Progress,
): Promise<void> {
  const d = study.options.length;
  const toMasks = (cells: Iterable<number>): string[] => [...new Set(cells)].map((cell) => toMask(cell, d));
  if (budget === undefined)
    return source.measure(masks ? [...new Set(masks)] : toMasks([...anchorCells(d), ...allCells(d)]), progress);

  // A configuration that fails still counts against the budget, so a broken command cannot run the whole grid.
  const attempted = new Set([...anchorCells(d), ...source.measurements().map(({ mask }) => parseMask(mask, d))]);
  const measure = (cells: Iterable<number>): Promise<void> => {
    const report: Progress['report'] = (detail) =>
      progress.report(
        `${attempted.size - 2} of ${budget} bought · ${detail}`,
        Math.min(1, (attempted.size - 1) / (budget + 2)),
      );
    return source.measure(toMasks(cells), { signal: progress.signal, report });
  };
  const { Learner } = await import('./estimation/learner');
  await measure(attempted);
  while (attempted.size - 2 < budget) {
    const known = prepareMeasurements(study, source.measurements());
    // With no value at all, the command itself is broken, and other configurations would fail too.
    if (known.means.size === 0) return;
    const next = new Learner(method ?? known.method, known.setting).next(
      known.utilities,
      (cell) => !attempted.has(cell),
    );
    if (!next) return;
    attempted.add(next.cell);
    await measure([next.cell]);
  }
}
