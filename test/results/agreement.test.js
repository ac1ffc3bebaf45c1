import { expect, test } from 'vitest';
import { computeAgreement } from '../../src-main/features/results/agreement';

const times = (length, first, second) => Array.from({ length }, () => ({ first, second }));

test.each([
  // Chance agreement is 0.5 × 0.6 + 0.5 × 0.4, so kappa is (0.7 - 0.5) / 0.5.
  [[20, 15, 5, 10], 0.7, 0.4],
  [[3, 2, 0, 0], 1, 1],
  [[0, 0, 2, 2], 0, -1],
  [[9, 0, 1, 0], 0.9, 0],
  [[0, 0, 4, 0], 0, 0],
  [[7, 0, 0, 0], 1, null],
  [[0, 0, 0, 0], null, null],
])(
  'the counts %j agree %s of the time, with kappa %s',
  ([bothPass, bothFail, onlyFirst, onlySecond], agreement, kappa) => {
    const pairs = [
      ...times(bothPass, true, true),
      ...times(bothFail, false, false),
      ...times(onlyFirst, true, false),
      ...times(onlySecond, false, true),
    ];
    expect(computeAgreement(pairs)).toEqual({
      items: pairs.length,
      bothPass,
      bothFail,
      onlyFirst,
      onlySecond,
      agreement,
      kappa,
    });
  },
);
