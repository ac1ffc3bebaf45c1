// How much of the effects each method would have recovered at each budget, by replaying it on the measurements.
import { setImmediate as pause } from 'node:timers/promises';
import type { Progress } from '../../../lib/progress';
import { mean } from '../../../lib/statistics';
import { anchorCells, METHOD_NAMES, STUDY_METHODS, type StudyMethod, usesRules } from '../shared/configurations';
import type { RecoveryCurves } from '../shared/study';
import { Learner, type LearnerSettings } from './learner';
import { type EffectEdge, effectEdges, effectErrors } from './metrics';
import { type CellValues, valueAt } from './values';

const RANDOM_TRIALS = 20;
const BUDGETS = [0, 1, 2, 4, 6, 8, 10, 12, 14, 20, 26, 32, 48, 64];

async function replayMethod(
  learner: Learner,
  known: CellValues,
  d: number,
  budgets: number[],
  edges: EffectEdge[],
  signal: AbortSignal,
): Promise<number[]> {
  const truth = Array.from({ length: 2 ** d }, (_, cell) => known.get(cell) ?? NaN);
  const observed = new Map(anchorCells(d).map((cell) => [cell, valueAt(truth, cell)]));
  const purchases = learner.buy(observed, known);
  const found: number[] = [];
  for (const budget of budgets) {
    // With eight options this takes seconds, so yield to the event loop after each purchase.
    do await pause(undefined, { signal });
    while (observed.size - 2 < budget && !purchases.next().done);
    found.push(effectErrors(truth, learner.fit(observed).table, edges).recovery);
  }
  return found;
}

/** A method can buy only `known` cells, and is scored on the effects whose two cells are both known. */
export async function computeCurves(
  known: CellValues,
  setting: LearnerSettings,
  progress: Progress,
): Promise<RecoveryCurves> {
  const { d, rules } = setting;
  const all = effectEdges(d);
  const edges = all.filter((ends) => ends.every((cell) => known.has(cell)));
  const curves: RecoveryCurves = { scored: edges.length, effects: all.length, methods: [] };
  if (edges.length === 0 || !anchorCells(d).every((cell) => known.has(cell))) return curves;

  const largest = Math.min(known.size - 2, Math.max(...BUDGETS));
  const budgets = [...BUDGETS.filter((budget) => budget < largest), largest];
  const trialCount = (method: StudyMethod): number => (method === 'random_pair' ? RANDOM_TRIALS : 1);
  const methods = STUDY_METHODS.filter((method) => rules.length > 0 || !usesRules(method));
  for (const [done, method] of methods.entries()) {
    const trials: number[][] = [];
    for (let seed = 1; seed <= trialCount(method); seed++) {
      progress.report(METHOD_NAMES[method], (done + (seed - 1) / trialCount(method)) / methods.length);
      const learner = new Learner(method, { ...setting, seed });
      trials.push(await replayMethod(learner, known, d, budgets, edges, progress.signal));
    }
    const points = budgets.map((budget, index) => ({
      budget,
      recovery: mean(trials.map((trial) => valueAt(trial, index))),
    }));
    curves.methods.push({ method, points });
  }
  return curves;
}
