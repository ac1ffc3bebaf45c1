// The short forms of test/long/maintenance.long.js.
import { expect, it } from 'vitest';
import { fillDisk } from './full-disk.js';
import { killAtRandom } from './kills.js';

it('holds all that was acknowledged after a kill in each kind of work', async () => {
  expect(await killAtRandom({ kills: 4, seed: 1 })).toMatchObject({ import: 1, edit: 1, grade: 1, rollout: 1 });
});

// Only Linux has mount namespaces.
it.runIf(process.platform === 'linux')('holds all that was acknowledged when its disk fills', async () => {
  const steps = [
    ['import', 2000],
    ['import', 120],
    ['rollout', 100],
    ['grade', 100],
    ['edit', 0],
  ];
  expect(await fillDisk(steps)).toEqual({ answered: 1, refused: 4 });
});
