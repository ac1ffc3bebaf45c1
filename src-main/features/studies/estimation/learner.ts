// Active learning: a method chooses which configuration to measure next, and predicts the rest of the grid.
import { DEFAULT_SEED, seededRandom } from '../../../lib/statistics';
import { allCells, anchorCells, type EquivalenceRule, type StudyMethod, usesRules } from '../shared/configurations';
import type { Estimator, EstimatorFit } from './estimator';
import { createGaussianProcess } from './gaussian-process';
import { createRidge } from './ridge';
import { findRepresentatives, projectOnRules } from './rules';
import { type CellValues, valueAt } from './values';

/** Gains this close to the best are tied with it, and the first of them wins. */
const TIED = 1 - 1e-10;

interface Purchase {
  cell: number;
  gain?: number;
}

export interface LearnerSettings {
  d: number;
  rules: EquivalenceRule[];
  /** Utilities cannot leave [0, 1]. */
  bounded: boolean;
  /** For the random control. */
  seed?: number;
}

export class Learner {
  private readonly representative: number[];
  private readonly estimator: Estimator;

  constructor(
    private readonly method: StudyMethod,
    private readonly setting: LearnerSettings,
  ) {
    const { d, rules } = setting;
    this.representative = findRepresentatives(usesRules(method) ? rules : [], d);
    this.estimator = method.startsWith('gp')
      ? createGaussianProcess(d, this.representative, method === 'gp_grid' ? 'grid' : 'effect')
      : createRidge(d, this.representative, method.endsWith('main') ? 'main' : 'pair');
  }

  /** Anchors come first. Undefined when every cell that can be bought is equivalent to an observed one. */
  next(observed: CellValues, canBuy: (cell: number) => boolean = () => true): Purchase | undefined {
    const { d, seed = DEFAULT_SEED } = this.setting;
    const anchor = anchorCells(d).find((cell) => !observed.has(cell) && canBuy(cell));
    if (anchor !== undefined) return { cell: anchor };
    const covered = new Set([...observed.keys()].map((cell) => valueAt(this.representative, cell)));
    const candidates = allCells(d).filter((cell) => {
      const isNew = canBuy(cell) && !covered.has(valueAt(this.representative, cell));
      if (isNew) covered.add(valueAt(this.representative, cell));
      return isNew;
    });
    if (candidates.length === 0) return undefined;
    if (observed.size < 2) return { cell: valueAt(candidates, 0) };
    if (this.method === 'random_pair') {
      // Each cell always gets the same draw, so a resumed run goes on as it would have.
      const draws = allCells(d).map(seededRandom(seed));
      return { cell: candidates.reduce((a, b) => (valueAt(draws, b) > valueAt(draws, a) ? b : a)) };
    }
    const gains = this.estimator.gains(observed, candidates);
    const best = Math.max(...gains);
    const index = gains.findIndex((gain) => gain >= TIED * best);
    return { cell: valueAt(candidates, index), gain: gains[index] };
  }

  /** Buys from `known`, one cell at a time for as long as the caller iterates, and adds each to `observed`. */
  *buy(observed: Map<number, number>, known: CellValues): Generator<Purchase> {
    for (let purchase; (purchase = this.next(observed, (cell) => known.has(cell)));) {
      observed.set(purchase.cell, known.get(purchase.cell) ?? NaN);
      yield purchase;
    }
  }

  /** Observed cells keep their utilities, and so do the cells that are equivalent to them. */
  fit(observed: CellValues): EstimatorFit {
    const { table, leftOut, gp } = this.estimator.fit(observed);
    const clip = (utility: number): number => (this.setting.bounded ? Math.min(1, Math.max(0, utility)) : utility);
    return { table: projectOnRules(table.map(clip), observed, this.representative), leftOut: leftOut.map(clip), gp };
  }
}
