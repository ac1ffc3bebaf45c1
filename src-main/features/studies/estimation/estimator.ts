// The interface and helpers that ridge regression and the Gaussian process share.
import type { CellValues } from './values';

export interface EstimatorFit {
  /** A utility for each configuration, not yet clipped. */
  table: number[];
  /** The leave-one-out prediction of each observation, in order. */
  leftOut: number[];
  gp?: { lengthscale: number; nugget: number; looMse: number };
}

export interface Estimator {
  /** Needs at least two observations. */
  fit(observed: CellValues): EstimatorFit;
  /** How much information a measurement of each candidate would add. */
  gains(observed: CellValues, candidates: number[]): number[];
}

/** Losses are compared to 14 places, so that rounding noise decides nothing. A tie goes to the last. */
export function leastLoss<Trial extends { loss: number }>(trials: Trial[]): Trial {
  const rounded = ({ loss }: Trial): number => Number(loss.toFixed(14));
  return trials.reduce((best, trial) => (rounded(trial) <= rounded(best) ? trial : best));
}

/** Subtracts the first value. That changes neither estimator's fit, and equal values then give no rounding noise. */
export function subtractBase(observed: CellValues): { base: number; y: number[] } {
  const [base = 0] = observed.values();
  return { base, y: [...observed.values()].map((value) => value - base) };
}
