// What the ridge and the Gaussian process have in common.
import { CholeskyDecomposition, type Matrix } from 'ml-matrix';
import type { Observed } from './values';

export interface Fit {
  /** A utility for each configuration, not yet clipped. */
  table: number[];
  /** For each observation in order, its prediction from the others. */
  leftOut: number[];
  gp?: { lengthscale: number; nugget: number; looMse: number };
}

export interface Estimator {
  /** Needs two observations. */
  fit(observed: Observed): Fit;
  /** How much a measurement of each candidate would tell. */
  gains(observed: Observed, candidates: number[]): number[];
}

/** For a positive definite matrix. */
export const solve = (matrix: Matrix, right: Matrix): Matrix => new CholeskyDecomposition(matrix).solve(right);

/** Losses are compared to 14 places, so that rounding noise decides nothing. A tie goes to the last. */
export function leastLoss<Trial extends { loss: number }>(trials: Trial[]): Trial {
  const rounded = ({ loss }: Trial): number => Number(loss.toFixed(14));
  return trials.reduce((best, trial) => (rounded(trial) <= rounded(best) ? trial : best));
}

/** Both estimators follow a shift exactly, and equal values then give a table with no rounding noise in it. */
export function shifted(observed: Observed): { base: number; y: number[] } {
  const [base = 0] = observed.values();
  return { base, y: [...observed.values()].map((value) => value - base) };
}
