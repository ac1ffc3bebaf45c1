import { expect, it } from 'vitest';
import { runModel, WORTH_SEEING } from '../ledger/model.js';
import { race } from '../ledger/race.js';

it('keeps the twelve invariants after each of 12,000 random operations', async () => {
  const seen = await runModel({ seed: 2030, runs: 40, steps: 300 });
  expect([...WORTH_SEEING, 'on-hold', 'wrong-role', 'not-integrator'].filter((what) => !seen.has(what))).toEqual([]);
});

it('loses nothing through twenty kills, some of them between a commit and its reply', async () => {
  const { repeated } = await race({ processes: 20, tasks: 1000, kills: 20 });
  expect(repeated).toBeGreaterThan(0);
});
