// Active learning: a method chooses which configuration to measure next, and predicts the rest of the grid.
import { allCells, anchorsOf, type Method, type Rule, usesRules } from '../model/effects';
import { DEFAULT_SEED, seededRandom } from '../reports/statistics';
import type { Estimator, Fit } from './estimator';
import { gaussianProcess } from './gp';
import { ridge } from './ridge';
import { project, representatives } from './rules';
import { at, type Observed } from './values';

/** Gains this close to the best are tied with it, and the first of them wins. */
const TIED = 1 - 1e-10;

interface Purchase {
  cell: number;
  gain?: number;
}

export interface Setting {
  d: number;
  rules: Rule[];
  /** Utilities cannot leave [0, 1]. */
  bounded: boolean;
  /** For the random control. */
  seed?: number;
}

export class Learner {
  private readonly representative: number[];
  private readonly estimator: Estimator;

  constructor(
    private readonly method: Method,
    private readonly setting: Setting,
  ) {
    const { d, rules } = setting;
    this.representative = representatives(usesRules(method) ? rules : [], d);
    this.estimator = method.startsWith('gp')
      ? gaussianProcess(d, this.representative, method === 'gp_grid' ? 'grid' : 'effect')
      : ridge(d, this.representative, method.endsWith('main') ? 'main' : 'pair');
  }

  /** Anchors come first. Undefined when every cell that can be bought is equivalent to an observed one. */
  next(observed: Observed, canBuy: (cell: number) => boolean = () => true): Purchase | undefined {
    const { d, seed = DEFAULT_SEED } = this.setting;
    const anchor = anchorsOf(d).find((cell) => !observed.has(cell) && canBuy(cell));
    if (anchor !== undefined) return { cell: anchor };
    const covered = new Set([...observed.keys()].map((cell) => at(this.representative, cell)));
    const candidates = allCells(d).filter((cell) => {
      const isNew = canBuy(cell) && !covered.has(at(this.representative, cell));
      if (isNew) covered.add(at(this.representative, cell));
      return isNew;
    });
    if (candidates.length === 0) return undefined;
    if (observed.size < 2) return { cell: at(candidates, 0) };
    if (this.method === 'random_pair') {
      // Each cell always gets the same draw, so a resumed run goes on as it would have.
      const draws = allCells(d).map(seededRandom(seed));
      return { cell: candidates.reduce((a, b) => (at(draws, b) > at(draws, a) ? b : a)) };
    }
    const gains = this.estimator.gains(observed, candidates);
    const best = Math.max(...gains);
    const index = gains.findIndex((gain) => gain >= TIED * best);
    return { cell: at(candidates, index), gain: gains[index] };
  }

  /** Buys from `known`, one cell at a time for as long as the caller iterates, and adds each to `observed`. */
  *buy(observed: Map<number, number>, known: Observed): Generator<Purchase> {
    for (let purchase; (purchase = this.next(observed, (cell) => known.has(cell)));) {
      observed.set(purchase.cell, known.get(purchase.cell) ?? NaN);
      yield purchase;
    }
  }

  /** Observed cells keep their utilities, and so do the cells that are equivalent to them. */
  fit(observed: Observed): Fit {
    const { table, leftOut, gp } = this.estimator.fit(observed);
    const clip = (utility: number): number => (this.setting.bounded ? Math.min(1, Math.max(0, utility)) : utility);
    return { table: project(table.map(clip), observed, this.representative), leftOut: leftOut.map(clip), gp };
  }
}
