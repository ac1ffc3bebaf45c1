// A Gaussian process over Hamming distance, with its constant mean estimated.
import { CholeskyDecomposition, Matrix } from 'ml-matrix';
import { mean, sum } from '../../../lib/statistics';
import { countOnes } from '../shared/configurations';
import { type Estimator, leastLoss, subtractBase } from './estimator';
import { effectEdges } from './metrics';
import { type CellValues, UTILITY_EPSILON, valueAt } from './values';

const LENGTHSCALES = [0.25, 0.5, 1, 2, 4, 8];
const NUGGETS = [1e-6, 0.001, 0.03, 0.3];

interface Posterior {
  lengthscale: number;
  nugget: number;
  /** The observations' covariance, the row sums of its inverse, and their total. */
  factor: CholeskyDecomposition;
  sums: number[];
  total: number;
  level: number;
  weights: number[];
  residuals: number[];
  loss: number;
}

/** Leave-one-out residuals need only the diagonal of the inverse, which costs a tenth of the whole. */
function inverseDiagonal(factor: CholeskyDecomposition): number[] {
  const lower = factor.lowerTriangularMatrix.to2DArray();
  const solved = new Float64Array(lower.length);
  return lower.map((_, column) => {
    let squares = 0;
    for (let row = column; row < lower.length; row++) {
      const entries = lower[row] ?? [];
      let rest = Number(row === column);
      for (let k = column; k < row; k++) rest -= (entries[k] ?? NaN) * (solved[k] ?? NaN);
      squares += (solved[row] = rest / valueAt(entries, row)) ** 2;
    }
    return squares;
  });
}

function computePosterior(kernel: Matrix, y: number[], lengthscale: number, nugget: number): Posterior {
  const n = y.length;
  const factor = new CholeskyDecomposition(Matrix.eye(n, n, nugget).add(kernel));
  const sums = factor.solve(Matrix.ones(n, 1)).getColumn(0);
  const total = sum(sums);
  const level = sum(sums.map((part, row) => part * valueAt(y, row))) / total;
  const weights = factor.solve(Matrix.columnVector(y).sub(level)).getColumn(0);
  const residuals = inverseDiagonal(factor).map(
    (own, row) => valueAt(weights, row) / (own - valueAt(sums, row) ** 2 / total),
  );
  const loss = mean(residuals.map((residual) => residual ** 2));
  return { lengthscale, nugget, factor, sums, total, level, weights, residuals, loss };
}

/** `representative` maps each cell to the one that stands for it. Purchases reduce the variance of `target`. */
export function createGaussianProcess(d: number, representative: number[], target: 'grid' | 'effect'): Estimator {
  const cells = [...representative.keys()];
  const edges = effectEdges(d);

  function buildKernel(rows: number[], columns: number[], lengthscale: number): Matrix {
    const decay = Array.from({ length: d + 1 }, (_, distance) => Math.exp(-distance / lengthscale));
    return new Matrix(
      rows.map((a) =>
        columns.map((b) => valueAt(decay, countOnes(valueAt(representative, a) ^ valueAt(representative, b)))),
      ),
    );
  }

  // Cached, since a fit and the next purchase usually have the same observations.
  let last: { key: string; posterior: Posterior } | undefined;

  function fitPosterior(observed: CellValues): Posterior {
    const key = [...observed].join();
    const held = [...observed.keys()];
    const { y } = subtractBase(observed);
    if (last?.key === key) return last.posterior;
    const posterior = leastLoss(
      LENGTHSCALES.flatMap((lengthscale) => {
        const kernel = buildKernel(held, held, lengthscale);
        return NUGGETS.map((nugget) => computePosterior(kernel, y, lengthscale, nugget));
      }),
    );
    last = { key, posterior };
    return posterior;
  }

  return {
    fit(observed) {
      const { lengthscale, nugget, level, weights, residuals, loss } = fitPosterior(observed);
      const table = buildKernel(cells, [...observed.keys()], lengthscale).mmul(Matrix.columnVector(weights));
      return {
        table: table.add(level).add(subtractBase(observed).base).getColumn(0),
        leftOut: [...observed.values()].map((value, row) => value - valueAt(residuals, row)),
        gp: { lengthscale, nugget, looMse: loss },
      };
    },

    gains(observed, candidates) {
      const { lengthscale, nugget, factor, sums, total } = fitPosterior(observed);
      const inverse = factor.solve(Matrix.eye(observed.size));
      const toHeld = buildKernel(cells, [...observed.keys()], lengthscale);
      const unexplained = toHeld.mmul(Matrix.columnVector(sums)).neg().add(1);
      // A row for each candidate: its covariance with every configuration.
      const covariance = buildKernel(candidates, cells, lengthscale)
        .sub(toHeld.subMatrixRow(candidates).mmul(inverse).mmul(toHeld.transpose()))
        .add(unexplained.subMatrixRow(candidates).mmul(unexplained.transpose()).div(total));
      return candidates.map((candidate, index) => {
        const row = covariance.getRow(index);
        const moved = target === 'grid' ? row : edges.map(([off, on]) => valueAt(row, on) - valueAt(row, off));
        return sum(moved.map((value) => value ** 2)) / Math.max(valueAt(row, candidate) + nugget, UTILITY_EPSILON);
      });
    },
  };
}
