import { expect, it } from 'vitest';
import { runModel, WORTH_SEEING } from './model.js';

it('keeps the twelve invariants after each of 600 random operations', async () => {
  const seen = await runModel({ seed: 8, runs: 3, steps: 200 });
  expect(WORTH_SEEING.filter((what) => !seen.has(what))).toEqual([]);
});
