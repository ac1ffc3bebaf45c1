import { expect, it } from 'vitest';
import { fillDisk } from '../maintenance/full-disk.js';
import { killAtRandom } from '../maintenance/kills.js';
import { KINDS } from '../maintenance/workload.js';

const seed = Number(process.env.CUTPOINT_TEST_SEED ?? 2);

it('holds all that was acknowledged through 200 kills', async ({ annotate }) => {
  const tally = await killAtRandom({ kills: 200, seed });
  await annotate(JSON.stringify(tally));
  expect(tally).toMatchObject({ import: 50, edit: 50, grade: 50, rollout: 50 });
});

// Only Linux has mount namespaces.
it.runIf(process.platform === 'linux')(
  'holds all that was acknowledged, wherever its disk fills',
  async ({ annotate }) => {
    const rooms = [2000, 0, 16, 32, 40, 48, 64, 80, 100, 130, 170, 220, 280, 350, 430, 520];
    const tally = await fillDisk(
      rooms.flatMap((room) => KINDS.map((kind) => [kind, room])),
      seed,
    );
    await annotate(JSON.stringify(tally));
    expect(Math.min(tally.answered, tally.refused)).toBeGreaterThan(8);
  },
);
