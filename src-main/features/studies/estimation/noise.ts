// Estimates noise from how much repeats of one configuration differ, and so how large a difference chance could make.
import { NORMAL_QUANTILE, sampleSd, sum } from '../../../lib/statistics';
import type { StudyAnalysis } from '../shared/study';

/** Two-sided 95% quantiles of Student's t for 1 to 5 degrees of freedom, where the series below is too rough. */
const FIRST_QUANTILES = [12.706205, 4.302653, 3.182446, 2.776445, 2.570582];

/** The two-sided 95% quantile of Student's t, by the Cornish-Fisher series. */
export function studentQuantile(degrees: number): number {
  const z = NORMAL_QUANTILE;
  const terms = [
    z,
    (z ** 3 + z) / 4,
    (5 * z ** 5 + 16 * z ** 3 + 3 * z) / 96,
    (3 * z ** 7 + 19 * z ** 5 + 17 * z ** 3 - 15 * z) / 384,
  ];
  return FIRST_QUANTILES[degrees - 1] ?? sum(terms.map((term, power) => term / degrees ** power));
}

/** The standard deviation, pooled over the configurations that have repeats. */
export function estimateNoise(repeats: number[][]): StudyAnalysis['noise'] {
  const degrees = sum(repeats.map(({ length }) => length - 1));
  const varying = repeats.filter((values) => new Set(values).size > 1);
  const squares = sum(varying.map((values) => (values.length - 1) * (sampleSd(values) ?? 0) ** 2));
  return degrees > 0 ? { sd: Math.sqrt(squares / degrees), degrees } : null;
}

/** The 95% margin of error of a sum of means with these numbers of repeats, each weighted by ±`weight`. */
export function marginOfError(noise: StudyAnalysis['noise'], repeats: number[], weight: number): number | null {
  return noise && studentQuantile(noise.degrees) * noise.sd * weight * Math.sqrt(sum(repeats.map((n) => 1 / n)));
}
