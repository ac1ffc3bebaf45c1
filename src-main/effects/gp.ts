// A Gaussian process over Hamming distance, with its constant mean estimated.
import { Matrix } from 'ml-matrix';
import { onesIn } from '../model/effects';
import { mean, sum } from '../reports/statistics';
import { type Estimator, leastLoss, shifted, solve } from './estimator';
import { edgesOf } from './metrics';
import { at, type Observed, TINY } from './values';

const LENGTHSCALES = [0.25, 0.5, 1, 2, 4, 8];
const NUGGETS = [1e-6, 0.001, 0.03, 0.3];

interface Posterior {
  lengthscale: number;
  nugget: number;
  /** The inverse of the observations' covariance, its row sums, and their total. */
  inverse: Matrix;
  sums: number[];
  total: number;
  level: number;
  weights: number[];
  residuals: number[];
  loss: number;
}

function condition(kernel: Matrix, y: number[], lengthscale: number, nugget: number): Posterior {
  const n = y.length;
  const inverse = solve(Matrix.eye(n, n, nugget).add(kernel), Matrix.eye(n));
  const sums = inverse.sum('row');
  const total = sum(sums);
  const level = sum(sums.map((part, row) => part * at(y, row))) / total;
  const weights = inverse.mmul(Matrix.columnVector(y).sub(level)).getColumn(0);
  const residuals = weights.map((weight, row) => weight / (inverse.get(row, row) - at(sums, row) ** 2 / total));
  const loss = mean(residuals.map((residual) => residual ** 2));
  return { lengthscale, nugget, inverse, sums, total, level, weights, residuals, loss };
}

/** `lowest` gives the configuration that stands for each one. `target` is what a purchase is to make surer. */
export function gaussianProcess(d: number, lowest: number[], target: 'grid' | 'effect'): Estimator {
  const [cells, edges] = [[...lowest.keys()], edgesOf(d)];

  function kernelOf(rows: number[], columns: number[], lengthscale: number): Matrix {
    const decay = Array.from({ length: d + 1 }, (_, distance) => Math.exp(-distance / lengthscale));
    return new Matrix(rows.map((a) => columns.map((b) => at(decay, onesIn(at(lowest, a) ^ at(lowest, b))))));
  }

  function posteriorOf(observed: Observed): Posterior {
    const [held, { y }] = [[...observed.keys()], shifted(observed)];
    return leastLoss(
      LENGTHSCALES.flatMap((lengthscale) => {
        const kernel = kernelOf(held, held, lengthscale);
        return NUGGETS.map((nugget) => condition(kernel, y, lengthscale, nugget));
      }),
    );
  }

  return {
    fit(observed) {
      const { lengthscale, nugget, level, weights, residuals, loss } = posteriorOf(observed);
      const table = kernelOf(cells, [...observed.keys()], lengthscale).mmul(Matrix.columnVector(weights));
      return {
        table: table.add(level).add(shifted(observed).base).getColumn(0),
        leftOut: [...observed.values()].map((value, row) => value - at(residuals, row)),
        gp: { lengthscale, nugget, looMse: loss },
      };
    },

    gains(observed, candidates) {
      const { lengthscale, nugget, inverse, sums, total } = posteriorOf(observed);
      const toHeld = kernelOf(cells, [...observed.keys()], lengthscale);
      const unexplained = toHeld.mmul(Matrix.columnVector(sums)).neg().add(1);
      // A row for each candidate: its covariance with every configuration.
      const covariance = kernelOf(candidates, cells, lengthscale)
        .sub(toHeld.subMatrixRow(candidates).mmul(inverse).mmul(toHeld.transpose()))
        .add(unexplained.subMatrixRow(candidates).mmul(unexplained.transpose()).div(total));
      return candidates.map((candidate, index) => {
        const row = covariance.getRow(index);
        const moved = target === 'grid' ? row : edges.map(([off, on]) => at(row, on) - at(row, off));
        return sum(moved.map((value) => value ** 2)) / Math.max(at(row, candidate) + nugget, TINY);
      });
    },
  };
}
