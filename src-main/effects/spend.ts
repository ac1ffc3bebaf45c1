// Carries out a study's plan. What is measured already stays, so the same plan also resumes it.
import { allCells, anchorsOf, cellOf, maskOf, requireBudget } from '../model/effects';
import { CutpointError } from '../model/errors';
import type { Progress } from '../model/job';
import type { Measurement, Study, StudyPlan } from '../model/study';
import { knowledgeOf } from './knowledge';

export interface Source {
  measurements(): Measurement[];
  /** Runs whichever repeats of these configurations have no value. */
  measure(masks: string[], progress: Progress): Promise<void>;
}

/** An illegal mask refuses the whole plan. */
export function checkPlan({ options: { length: d } }: Study, { masks, budget }: StudyPlan): void {
  if (masks && budget !== undefined) throw new CutpointError('bad-input', 'Give masks or a budget, not both.');
  for (const mask of masks ?? []) cellOf(mask, d);
  if (budget !== undefined) requireBudget(budget, d);
}

export async function carryOut(
  study: Study,
  { masks, budget, method }: StudyPlan,
  source: Source,
  progress: Progress,
): Promise<void> {
  const d = study.options.length;
  const masksOf = (cells: Iterable<number>): string[] => [...new Set(cells)].map((cell) => maskOf(cell, d));
  if (budget === undefined)
    return source.measure(masks ? [...new Set(masks)] : masksOf([...anchorsOf(d), ...allCells(d)]), progress);

  // A configuration that fails has still been paid for, so a broken command cannot run through the whole grid.
  const held = new Set([...anchorsOf(d), ...source.measurements().map(({ mask }) => cellOf(mask, d))]);
  const measure = (cells: Iterable<number>): Promise<void> => {
    const report: Progress['report'] = (detail) =>
      progress.report(`${held.size - 2} of ${budget} bought · ${detail}`, Math.min(1, (held.size - 1) / (budget + 2)));
    return source.measure(masksOf(cells), { signal: progress.signal, report });
  };
  const { Learner } = await import('./methods');
  await measure(held);
  while (held.size - 2 < budget) {
    const known = knowledgeOf(study, source.measurements());
    // With no value at all, the fault is in the command and not in a configuration.
    if (known.means.size === 0) return;
    const next = new Learner(method ?? known.method, known.setting).next(known.utilities, (cell) => !held.has(cell));
    if (!next) return;
    held.add(next.cell);
    await measure([next.cell]);
  }
}

/** Does the work with so many at once, and rejects only when all that began have ended. */
export async function inParallel<Item>(
  items: Item[],
  parallel: number,
  work: (item: Item, index: number) => Promise<void>,
): Promise<void> {
  const waiting = [...items.entries()].reverse();
  const worker = async (): Promise<void> => {
    try {
      for (let next; (next = waiting.pop());) await work(next[1], next[0]);
    } finally {
      waiting.length = 0;
    }
  };
  for (const ended of await Promise.allSettled(Array.from({ length: parallel }, worker))) {
    if (ended.status === 'rejected') throw ended.reason;
  }
}
