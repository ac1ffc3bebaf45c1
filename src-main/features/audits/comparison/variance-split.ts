// A two-way analysis of variance: how much of a habit's variance belongs to the model, and how much to the task.
import { EigenvalueDecomposition, Matrix } from 'ml-matrix';
import { groupBy } from '../../../lib/collections';
import { DEFAULT_SEED, mean, seededRandom, sum } from '../../../lib/statistics';
import { count } from '../../../lib/words';
import type { HabitSplit, VarianceSplit } from '../shared/comparison';

const MIN_RUNS = 10;
const SHUFFLES = 200;
/** Relative to the figures beside it, anything smaller is a rounding error. */
const NEGLIGIBLE = 1e-10;

export interface HabitTable {
  habits: string[];
  /** `values` has one for each habit. */
  runs: { model: string; task: string; values: (number | null)[] }[];
}

/** The model or the task of each run, as levels that are numbered from 0. */
interface Factor {
  of: number[];
  levels: number;
}

interface Fit {
  /** The residual sum of squares. */
  rss: number;
  /** How many independent effects it has, the intercept included. */
  rank: number;
}

function toFactor(labels: string[]): Factor {
  const numbers = new Map([...new Set(labels)].map((label, index) => [label, index]));
  return { of: labels.map((label) => numbers.get(label) ?? 0), levels: numbers.size };
}

const runsByLevel = ({ of }: Factor): number[][] => [...groupBy(of.keys(), (run) => of[run]).values()];

function residuals(values: number[], factor: Factor): number[] {
  const left = [...values];
  for (const runs of runsByLevel(factor)) {
    const centre = mean(runs.map((run) => values[run] ?? 0));
    for (const run of runs) left[run] = (values[run] ?? 0) - centre;
  }
  return left;
}

const sumOfSquares = (values: number[]): number => sum(values.map((value) => value ** 2));

/**
 * Least squares on both factors. The one with more levels is removed by subtracting its means, which leaves small
 * normal equations for the other. They are singular, the more so where the runs fall into unconnected sets, so they
 * are solved along their eigenvectors.
 */
function fitBoth(values: number[], a: Factor, b: Factor): Fit {
  const [small, large] = a.levels <= b.levels ? [a, b] : [b, a];
  const left = residuals(values, large);
  const normal = Matrix.zeros(small.levels, small.levels);
  const totals = Matrix.zeros(1, small.levels);
  small.of.forEach((level, run) => totals.set(0, level, totals.get(0, level) + (left[run] ?? 0)));
  for (const runs of runsByLevel(large)) {
    const cells = groupBy(runs, (run) => small.of[run] ?? 0);
    for (const [i, { length: m }] of cells) {
      for (const [j, { length: n }] of cells)
        normal.set(i, j, normal.get(i, j) + (i === j ? m : 0) - (m * n) / runs.length);
    }
  }
  const { realEigenvalues, eigenvectorMatrix } = new EigenvalueDecomposition(normal, { assumeSymmetric: true });
  const along = totals.mmul(eigenvectorMatrix);
  const explained = realEigenvalues.flatMap((eigenvalue, index) =>
    eigenvalue > NEGLIGIBLE * values.length ? along.get(0, index) ** 2 / eigenvalue : [],
  );
  return { rss: Math.max(0, sumOfSquares(left) - sum(explained)), rank: large.levels + explained.length };
}

function shuffle({ of, levels }: Factor, random: () => number): Factor {
  const shuffled = [...of];
  for (let at = shuffled.length - 1; at > 0; at--) {
    const other = Math.floor(random() * (at + 1));
    [shuffled[at], shuffled[other]] = [shuffled[other] ?? 0, shuffled[at] ?? 0];
  }
  return { of: shuffled, levels };
}

function splitHabit(name: string, runs: { model: string; task: string; value: number }[]): HabitSplit {
  const noShares = { modelShare: null, taskShare: null, restShare: null, modelChance: null, taskChance: null };
  const unfitted = { name, runs: runs.length, ...noShares };
  if (runs.length < MIN_RUNS) {
    const reason = `Too few runs: ${count(runs.length, 'run')} with a value, and a fit needs ${MIN_RUNS}.`;
    return { ...unfitted, reason };
  }
  const centre = mean(runs.map(({ value }) => value));
  const values = runs.map(({ value }) => value - centre);
  if (values.every((value) => Math.abs(value) <= NEGLIGIBLE * Math.abs(centre))) {
    return { ...unfitted, reason: 'No variance: every run has the same value.' };
  }
  const total = sumOfSquares(values);
  const models = toFactor(runs.map(({ model }) => model));
  const tasks = toFactor(runs.map(({ task }) => task));
  const both = fitBoth(values, models, tasks);

  /** The factor's share, and its mean share when shuffled. Nulls if the factor adds no effect that the other lacks. */
  const measureShare = (factor: Factor, other: Factor): [share: number | null, chance: number | null] => {
    if (both.rank === other.levels) return [null, null];
    const without = sumOfSquares(residuals(values, other));
    const random = seededRandom(DEFAULT_SEED);
    const share = ({ rss }: Fit): number => Math.max(0, without - rss) / total;
    const chances = Array.from({ length: SHUFFLES }, () => share(fitBoth(values, shuffle(factor, random), other)));
    return [share(both), mean(chances)];
  };
  const [modelShare, modelChance] = measureShare(models, tasks);
  const [taskShare, taskChance] = measureShare(tasks, models);
  const whyNot = (factor: Factor, own: string, other: string): string =>
    factor.levels === 1
      ? `There is only one ${own}, so it has no share.`
      : `No ${other} has runs of two ${own}s, so the ${own}'s share cannot be told from the ${other}'s.`;
  const sets = models.levels + tasks.levels - both.rank;
  const isFitted = modelShare !== null && taskShare !== null;
  const restShare = modelShare === null && taskShare === null ? null : 1 - (modelShare ?? 0) - (taskShare ?? 0);
  const remarks = [
    modelShare === null && whyNot(models, 'model', 'task'),
    taskShare === null && whyNot(tasks, 'task', 'model'),
    isFitted &&
      sets > 1 &&
      `The runs fall into ${sets} sets that share no model or task. What differs between sets is in the rest.`,
    restShare !== null &&
      both.rank === runs.length &&
      'No run is left over from the fit, so the shares mean no more than chance.',
    (restShare ?? 0) < -NEGLIGIBLE && 'The rest is negative, since uneven runs let model and task mask each other.',
  ].filter(Boolean);
  const reason = remarks.join(' ') || undefined;
  return { name, runs: runs.length, modelShare, taskShare, restShare, modelChance, taskChance, reason };
}

export function medianOrNull(values: (number | null)[]): number | null {
  const sorted = values.filter((value) => value !== null).sort((a, b) => a - b);
  return sorted.length === 0 ? null : mean(sorted.slice((sorted.length - 1) >> 1, (sorted.length >> 1) + 1));
}

export function splitHabits({ habits: names, runs }: HabitTable): VarianceSplit {
  const habits = names.map((name, index) => {
    const known = runs.flatMap(({ values: { [index]: value = null }, ...run }) =>
      value === null ? [] : { ...run, value },
    );
    return splitHabit(name, known);
  });
  const median = (share: keyof VarianceSplit['median']): number | null =>
    medianOrNull(habits.map((habit) => habit[share]));
  return { habits, median: { modelShare: median('modelShare'), taskShare: median('taskShare') } };
}
