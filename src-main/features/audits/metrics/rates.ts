// Turns lists of opportunities into rates, and rates into a measure with its 95% interval.
import { DEFAULT_SEED, mean, seededRandom } from '../../../lib/statistics';
import type { Interval } from '../../reports/shared/report';
import type { Measure, Rate, RateCase } from '../shared/audit';
import { type Axis, MIN_OPPORTUNITIES, type RateName } from '../shared/measures';
import type { AuditNode } from '../shared/nodes';

const Z = 1.959964;
const DRAWS = 2000;

export const toCase = ({ id }: AuditNode, taken: boolean, note?: string): RateCase => ({ node: id, taken, note });

function wilsonInterval(taken: number, n: number): Interval {
  const centre = (taken + Z ** 2 / 2) / (n + Z ** 2);
  const half = (Z * Math.sqrt((taken * (n - taken)) / n + Z ** 2 / 4)) / (n + Z ** 2);
  return [taken === 0 ? 0 : centre - half, taken === n ? 1 : centre + half];
}

export function toRate(cases: RateCase[]): Rate {
  const taken = cases.filter((rateCase) => rateCase.taken).length;
  const opportunities = cases.length;
  if (opportunities === 0) return { taken, opportunities, value: null, interval: null, cases };
  return { taken, opportunities, value: taken / opportunities, interval: wilsonInterval(taken, opportunities), cases };
}

/** Marsaglia and Tsang's method, for a shape of at least 1. */
function drawGamma(shape: number, random: () => number): number {
  const d = shape - 1 / 3;
  for (;;) {
    const normal = Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
    const v = (1 + normal / Math.sqrt(9 * d)) ** 3;
    if (v > 0 && Math.log(1 - random()) < normal ** 2 / 2 + d - d * v + d * Math.log(v)) return d * v;
  }
}

/** The 95% interval of the rates' mean, by sampling each rate from its beta posterior. */
function intervalOfMean(rates: Rate[]): Interval {
  const random = seededRandom(DEFAULT_SEED);
  const drawBeta = ({ taken, opportunities }: Rate): number => {
    const hits = drawGamma(taken + 1, random);
    return hits / (hits + drawGamma(opportunities - taken + 1, random));
  };
  const means = Float64Array.from({ length: DRAWS }, () => mean(rates.map(drawBeta))).sort();
  return [means[DRAWS * 0.025] ?? 0, means[DRAWS * 0.975 - 1] ?? 1];
}

export function emptyMeasure(name: Axis, reason: string): Measure {
  return { name, value: null, interval: null, reason, rates: [], cases: [] };
}

/** The mean of those rates that have enough opportunities. */
export function buildMeasure(name: Axis, lists: Partial<Record<RateName, RateCase[]>>): Measure {
  const rates = Object.entries(lists).map(([rate, cases]) => ({
    name: rate as RateName,
    counted: cases.length >= MIN_OPPORTUNITIES,
    ...toRate(cases),
  }));
  const counted = rates.filter((rate) => rate.counted);
  if (counted.length === 0) return { ...emptyMeasure(name, `Fewer than ${MIN_OPPORTUNITIES} opportunities.`), rates };
  const value = mean(counted.map(({ taken, opportunities }) => taken / opportunities));
  // The samples never reach 0 or 1, which the value can.
  const [low, high] = intervalOfMean(counted);
  return { name, value, interval: [Math.min(low, value), Math.max(high, value)], rates, cases: [] };
}
