import { describe, expect, test } from 'vitest';
import { describeFraction, describePoints } from '../../src-main/features/reports/shared/report';
import { bootstrapInterval, chanceOfAll, sampleSd, seededRandom, signTest } from '../../src-main/lib/statistics';

const coins = (ones, zeros) => [...Array(ones).fill(1), ...Array(zeros).fill(0)];
const interval = (values, seed = 1) => bootstrapInterval(values, [0, 1], seed);

test('the SD is that of a sample, and needs two values', () => {
  expect(sampleSd([2, 4, 4, 4, 5, 5, 7, 9])).toBeCloseTo(Math.sqrt(32 / 7), 12);
  expect(sampleSd([3])).toBeNull();
});

describe('a bootstrap interval', () => {
  test('has the quantiles of the binomial distribution for yes-or-no values', () => {
    const [low, high] = interval(coins(40, 60));
    expect(Math.abs(low - 0.31)).toBeLessThan(0.011);
    expect(Math.abs(high - 0.5)).toBeLessThan(0.011);
  });

  test('follows from the seed, and not from the order', () => {
    const values = Array.from({ length: 30 }, seededRandom(5));
    expect(interval(values.toReversed())).toEqual(interval(values));
    expect(interval(values, 2)).not.toEqual(interval(values));
  });

  test('covers the true mean about 95 times in 100', () => {
    const random = seededRandom(9);
    const covered = Array.from({ length: 200 }, () => interval(Array.from({ length: 40 }, random))).filter(
      ([low, high]) => low <= 0.5 && 0.5 <= high,
    );
    expect(covered.length).toBeGreaterThan(180);
    expect(covered.length).toBeLessThan(199);
  });

  test('does not jump where resampling gives way to the formula', () => {
    const drawn = interval(coins(200, 299));
    const computed = interval(coins(200, 300));
    for (const end of [0, 1]) expect(Math.abs(drawn[end] - computed[end])).toBeLessThan(0.005);
  });

  test("is Clopper and Pearson's when every task passes or none does", () => {
    expect(interval(coins(10, 0))).toEqual([expect.closeTo(0.6915, 4), 1]);
    expect(interval(coins(0, 10))).toEqual([0, expect.closeTo(0.3085, 4)]);
  });

  test('is not given for four tasks', () => expect(interval(coins(2, 2))).toBeNull());
});

test('the sign test is exact, also for thousands of tasks', () => {
  expect(signTest(6, 0)).toBeCloseTo(2 / 64, 12);
  expect(signTest(2, 8)).toBeCloseTo(112 / 1024, 12);
  expect([signTest(0, 0), signTest(5, 5)]).toEqual([1, 1]);
  expect(signTest(1020, 980)).toBeCloseTo(0.383, 3);
});

test('runs are drawn without replacement', () => {
  expect(chanceOfAll(5, 3, 2)).toBeCloseTo(3 / 10, 12);
  expect(chanceOfAll(5, 1, 2)).toBe(0);
});

test('a figure is never rounded to all or nothing', () => {
  expect([0, 0.0001, 0.39556, 0.9999, 1].map(describeFraction)).toEqual(['0.0%', '0.1%', '39.6%', '99.9%', '100.0%']);
  expect([0.05, -0.05, -0.00001].map(describePoints)).toEqual(['+5.0', '−5.0', '0.0']);
});
