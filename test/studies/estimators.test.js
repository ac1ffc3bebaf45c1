import fc from 'fast-check';
import { inverse, Matrix } from 'ml-matrix';
import { describe, expect, it } from 'vitest';
import { scoreExternalEpisode, runBaseline } from '../../src-main/features/studies/episodes/baseline';
import { Learner } from '../../src-main/features/studies/estimation/learner';
import { scoreTable } from '../../src-main/features/studies/estimation/metrics';
import { studentQuantile } from '../../src-main/features/studies/estimation/noise';
import { findRepresentatives } from '../../src-main/features/studies/estimation/rules';
import { buildGroundTruth } from '../../src-main/features/studies/estimation/values';
import { STUDY_METHODS } from '../../src-main/features/studies/shared/configurations';
import { masksOf, PLANTED, RULE, surfaceOf } from './support.js';

function reference(pairs, { rules = [], direction = 'maximize', range } = {}) {
  const measurements = pairs.map(([mask, value]) => ({ mask, value, repeat: 1 }));
  return buildGroundTruth({ options: [...pairs[0][0]], direction, range }, measurements, rules);
}
const near = (figures) =>
  Object.fromEntries(
    Object.entries(figures).map(([name, value]) => [
      name,
      typeof value === 'number' ? expect.closeTo(value, 8) : value,
    ]),
  );
const ROUGH = PLANTED.map(([mask, value], cell) => [mask, value + Math.sin(cell * cell) / 50]);

describe('metrics', () => {
  it('are those worked out by hand', () => {
    // True effects 0.4, 0.1, 0.2 and -0.1. The table's are 0.1, 0, 0.3 and 0.2.
    const truth = reference([
      ['00', 0.2],
      ['01', 0.4],
      ['10', 0.6],
      ['11', 0.5],
    ]);
    expect(scoreTable(truth, [0.2, 0.5, 0.3, 0.5])).toEqual(
      near({
        ...{ effectMae: 0.2, interactionMae: 0.2, gridMae: 0.1, effectRecovery: 0, regret: 0.2, selectedMask: '01' },
        ...{ exactChoice: false, nearOptimal: false, strict: false },
      }),
    );
    expect(scoreTable(truth, [0.2, 0.4, 0.57, 0.5])).toMatchObject(
      near({ effectRecovery: 0.925, exactChoice: true, strict: true }),
    );
  });

  it.each([0.3, 0, -70, 1e20])('give a surface that is always %s full marks, and choose no option', (value) => {
    for (const method of STUDY_METHODS) {
      const { metrics } = runBaseline(reference(surfaceOf(3, () => value)), { method, budget: 2 });
      expect(metrics).toMatchObject({ effectRecovery: 1, effectMae: 0, selectedMask: '000', strict: true });
    }
  });
});

describe('methods', () => {
  it('recover what their terms can hold', () => {
    const additive = reference(surfaceOf(4, (a, b, c, d) => 0.3 + 0.2 * a - 0.1 * b + 0.05 * c + 0.01 * d));
    const recovery = (truth, method, budget) => runBaseline(truth, { method, budget }).metrics.effectRecovery;
    expect(recovery(additive, 'ridge_main', 6)).toBeGreaterThan(0.9999);
    expect(recovery(reference(PLANTED), 'ridge_pair', 12)).toBeGreaterThan(0.9999);
    expect(recovery(reference(PLANTED), 'ridge_main', 12)).toBeLessThan(0.95);
  });

  it('agree with kriging, solved another way, on the GP’s table, its left-out predictions and its gains', () => {
    const observed = new Map([0, 15, 3, 12, 6, 9].map((cell) => [cell, ROUGH[cell][1]]));
    const learner = new Learner('gp_effect', { d: 4, rules: [], bounded: false });
    const { table, leftOut, gp } = learner.fit(observed);
    const k = (a, b) => Math.exp(-(a ^ b).toString(2).replaceAll('0', '').length / gp.lengthscale);
    const solver = (held) =>
      inverse(
        new Matrix([
          ...held.map((a) => [...held.map((b) => k(a, b) + (a === b) * gp.nugget), 1]),
          [...held.map(() => 1), 0],
        ]),
      );
    const against = (held, cell) => Matrix.columnVector([...held.map((other) => k(cell, other)), 1]);
    const predict = (held, cell) =>
      solver(held)
        .mmul(against(held, cell))
        .dot([...held.map((one) => observed.get(one)), 0]);
    const held = [...observed.keys()];
    expect(table[5]).toBeCloseTo(predict(held, 5), 9);
    expect(leftOut[2]).toBeCloseTo(predict(held.toSpliced(2, 1), 3), 9);

    const covariance = (a, b) => k(a, b) - solver(held).mmul(against(held, a)).dot(against(held, b));
    const edges = [1, 2, 4, 8].flatMap((bit) =>
      [...table.keys()].flatMap((off) => (off & bit ? [] : [[off, off | bit]])),
    );
    const gains = [...table.keys()].map((cell) => {
      const moved = edges.reduce((total, [off, on]) => total + (covariance(on, cell) - covariance(off, cell)) ** 2, 0);
      return observed.has(cell) ? 0 : moved / (covariance(cell, cell) + gp.nugget);
    });
    const best = Math.max(...gains);
    expect(learner.next(observed)).toEqual({
      cell: gains.findIndex((gain) => gain > best - 1e-9),
      gain: expect.closeTo(best, 9),
    });
  });

  it('break ties as the method says', () => {
    expect(runBaseline(reference(ROUGH), { method: 'gp_effect', budget: 0 })).toMatchObject({
      bought: [],
      gp: { lengthscale: 8, nugget: 0.3 },
    });
    expect(runBaseline(reference(ROUGH), { method: 'ridge_main', budget: 1 }).bought).toEqual(['0011']);
  });

  it('buy distinct masks within the budget, replay to the same score, and are exact on the whole grid', () => {
    const values = fc.array(fc.integer({ min: -500, max: 500 }), { minLength: 8, maxLength: 8 });
    fc.assert(
      fc.property(
        values,
        fc.constantFrom(...STUDY_METHODS),
        fc.nat(6),
        fc.constantFrom('maximize', 'minimize'),
        (list, method, budget, direction) => {
          const truth = reference(
            masksOf(3).map((mask, cell) => [mask, list[cell]]),
            { direction },
          );
          const { bought, metrics } = runBaseline(truth, { method, budget });
          expect(new Set([...bought, '000', '111']).size).toBe(budget + 2);
          expect(runBaseline(truth, { method, budget, bought }).metrics).toEqual(metrics);
          expect(Object.values(metrics)).not.toContain(NaN);
          if (budget === 6) expect(metrics).toMatchObject({ effectRecovery: 1, regret: 0, strict: true });
        },
      ),
    );
  });

  it('give the same answer in another unit or direction, with errors in that unit', () => {
    for (const method of STUDY_METHODS) {
      const { bought, metrics } = runBaseline(reference(ROUGH), { method, budget: 7 });
      const costs = ROUGH.map(([mask, value]) => [mask, 900 - 200 * value]);
      const scaled = runBaseline(reference(costs, { direction: 'minimize' }), { method, budget: 7 });
      expect(scaled.bought).toEqual(bought);
      const { effectRecovery, selectedMask, effectMae, regret } = metrics;
      expect(scaled.metrics).toMatchObject(
        near({ effectRecovery, selectedMask, effectMae: 200 * effectMae, regret: 200 * regret }),
      );
    }
  });

  it('do as well on values that are all close to zero', () => {
    for (const method of STUDY_METHODS) {
      const [large, small] = [1e3, 1e-13].map((unit) =>
        runBaseline(reference(ROUGH.map(([mask, value]) => [mask, unit * value])), { method, budget: 7 }),
      );
      expect(small.bought).toEqual(large.bought);
      expect(small.metrics.effectRecovery).toBeCloseTo(large.metrics.effectRecovery, 8);
    }
  });

  it('work with 2 options and with 8', () => {
    expect(
      runBaseline(reference(surfaceOf(2, (a, b) => (a + 2 * b) / 4)), { method: 'gp_effect', budget: 2 }).bought,
    ).toEqual(['01', '10']);
    const wide = reference(
      surfaceOf(8, (...bits) => bits.reduce((total, bit, index) => total + bit * (index - 3), 50)),
    );
    expect(runBaseline(wide, { method: 'ridge_main', budget: 12 }).metrics).toMatchObject({ strict: true, regret: 0 });
  });
});

describe('rules', () => {
  it('let a code-aware method stop once every class is known', () => {
    for (const method of STUDY_METHODS.filter((name) => name.includes('code'))) {
      const { bought, metrics } = runBaseline(reference(PLANTED, { rules: [RULE] }), { method, budget: 14 });
      expect([bought.length, bought.some((mask) => mask.endsWith('01')), metrics.effectMae]).toEqual([10, false, 0]);
    }
  });

  it('may chain, or guard each other', () => {
    const rule = (guard, guardValue, inactive) => ({ guard, guardValue, inactive });
    expect(findRepresentatives([rule('A', 0, 'B'), rule('B', 0, 'C')], 3)).toEqual(
      [0, 0, 0, 0, 4, 4, 6, 7].with(3, 0).with(2, 0),
    );
    expect(findRepresentatives([rule('A', 1, 'B'), rule('B', 1, 'A')], 2)).toEqual([0, 1, 1, 1]);
  });

  it('project a table, and count the pairs that it breaks', () => {
    const errors = { '0001': 0.1, '0100': 0.05, '0101': -0.05 };
    const submitted = PLANTED.map(([mask, value]) => value + (errors[mask] ?? 0));
    const { metrics, projected, violatedPairs } = scoreExternalEpisode(reference(PLANTED, { rules: [RULE] }), {
      budget: 0,
      bought: [],
      submitted,
    });
    expect([metrics.gridMae, projected.gridMae, violatedPairs]).toEqual([
      expect.closeTo(0.2 / 16, 12),
      expect.closeTo(0, 12),
      2,
    ]);
  });
});

it('has Student’s points as the tables give them', () => {
  const points = [
    [1, 12.706],
    [6, 2.447],
    [10, 2.228],
    [30, 2.042],
    [1000, 1.962],
  ];
  for (const [degrees, point] of points) expect(studentQuantile(degrees)).toBeCloseTo(point, 2);
});
