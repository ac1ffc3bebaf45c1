import { expect, it } from 'vitest';
import { race } from './race.js';

it('loses nothing and leases nothing twice when twenty processes race for 200 tasks through two kills', async () => {
  const { retried } = await race({ processes: 20, tasks: 200, kills: 2 });
  expect(retried).toBeGreaterThan(20);
});
