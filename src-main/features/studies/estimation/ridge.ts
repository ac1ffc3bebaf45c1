// Ridge regression on options coded as ±1, with the penalty chosen by leave-one-out cross-validation.
import { CholeskyDecomposition, Matrix } from 'ml-matrix';
import { mean } from '../../../lib/statistics';
import { optionBits } from '../shared/configurations';
import { type Estimator, leastLoss, subtractBase } from './estimator';
import { pairsAmong } from './metrics';
import { valueAt } from './values';

const PENALTIES = [1e-5, 0.001, 0.1, 1, 10];
const DESIGN_PRIOR = { intercept: 1e-8, feature: 0.01 };

/** For a positive definite matrix. */
const solve = (matrix: Matrix, right: Matrix): Matrix => new CholeskyDecomposition(matrix).solve(right);

/** Centres the training rows once, and returns a function that predicts other rows under any penalty. */
function train(rows: Matrix, y: number[]): (others: Matrix, penalty: number) => number[] {
  const centre = rows.mean('column');
  const level = mean(y);
  const centred = rows.clone().subRowVector(centre);
  const transposed = centred.transpose();
  const gram = transposed.mmul(centred);
  const moments = transposed.mmul(Matrix.columnVector(y).sub(level));
  return (others, penalty) => {
    const weights = solve(Matrix.eye(gram.rows, gram.rows, penalty).add(gram), moments);
    return others.clone().subRowVector(centre).mmul(weights).add(level).getColumn(0);
  };
}

/** `representative` maps each cell to the one whose features stand for it. */
export function createRidge(d: number, representative: number[], terms: 'main' | 'pair'): Estimator {
  const features = new Matrix(
    representative.map((cell) => {
      const signs = optionBits(d).map((bit) => (cell & bit ? 1 : -1));
      return terms === 'main' ? signs : [...signs, ...pairsAmong(signs).map(([a, b]) => a * b)];
    }),
  );
  const featureRows = (cells: number[]): Matrix => features.subMatrixRow(cells);
  const designMatrix = (cells: number[]): Matrix => new Matrix(cells.map((cell) => [1, ...features.getRow(cell)]));

  return {
    fit(observed) {
      const cells = [...observed.keys()];
      const { base, y } = subtractBase(observed);
      const folds = cells.map((cell, out) => {
        const predict = train(featureRows(cells.toSpliced(out, 1)), y.toSpliced(out, 1));
        return PENALTIES.flatMap((penalty) => predict(featureRows([cell]), penalty));
      });
      const { penalty, leftOut } = leastLoss(
        PENALTIES.map((penalty, index) => {
          const leftOut = folds.map((fold) => valueAt(fold, index));
          return { penalty, leftOut, loss: mean(leftOut.map((guess, row) => (guess - valueAt(y, row)) ** 2)) };
        }),
      );
      const table = train(featureRows(cells), y)(features, penalty);
      return { table: table.map((value) => value + base), leftOut: leftOut.map((value) => value + base) };
    },

    gains(observed, candidates) {
      const held = designMatrix([...observed.keys()]);
      const prior = Matrix.eye(held.columns, held.columns, DESIGN_PRIOR.feature).set(0, 0, DESIGN_PRIOR.intercept);
      const columns = designMatrix(candidates).transpose();
      return solve(held.transpose().mmul(held).add(prior), columns).mul(columns).sum('column');
    },
  };
}
