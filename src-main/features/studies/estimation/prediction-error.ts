// Estimates how far a predicted figure may be off, from how far the estimator misses measurements that it is not shown.
import { mean, sum } from '../../../lib/statistics';
import { studentQuantile } from './noise';
import { valueAt } from './values';

/** A figure as a weighted sum of cells. */
export type CellWeights = [cell: number, weight: number][];

export interface PredictionRecord {
  /** The leave-one-out errors, in the values' own unit. */
  misses: number[];
  /** Maps each cell to the one that stands for it under the rules that the estimator uses. */
  representative: number[];
  measured: number[];
}

/** The 95% margin that predicted cells add to a figure. Null if no miss shows how large it is. */
export function predictionMargin(
  { misses, representative, measured }: PredictionRecord,
  weights: CellWeights,
): number | null {
  const unknown = new Map<number, number>();
  for (const [cell, weight] of weights) {
    const standIn = valueAt(representative, cell);
    unknown.set(standIn, (unknown.get(standIn) ?? 0) + weight);
  }
  for (const cell of measured) unknown.delete(valueAt(representative, cell));
  const total = sum([...unknown.values()].map(Math.abs));
  if (total === 0) return 0;
  if (!misses.some((miss) => miss !== 0)) return null;
  const typical = Math.sqrt(mean(misses.map((miss) => miss ** 2)));
  // One fit makes all the predictions, so their errors do not cancel as those of independent runs would.
  return studentQuantile(misses.length - 1) * typical * total;
}
