import { it } from 'vitest';
import { taskFolder } from '../rollouts/support.js';
import { newUser } from '../support/cli.js';
import { button, field, openPage, region, tab, textIn } from '../support/page.js';

it('runs the three arms from the dialog, and shows them side by side', async () => {
  const user = newUser();
  const dialogue = [{ request: 1, role: 'user', text: 'Mind the magic word.' }];
  const task = taskFolder({ files: { 'private/provenance.json': JSON.stringify({ dialogue }) } });
  const { id } = await user.json('suite', 'create', 'Arms', task);
  await user.json('setup', 'add', 'listener', '--command', 'grep -q magic && touch done.txt; echo Done');
  const { page } = await openPage({ user, route: `#/suites/${id}` });
  await button(page, 'Run setups…').click();
  await page.getByRole('checkbox', { name: 'listener' }).check();
  await field(page, 'Rounds').fill('1');
  await field(page, 'Background').selectOption('all');
  await button(page, 'Run 3 rollouts').click();
  await textIn(region(page, 'Rollouts')).toContain('listener, round 1, history');
  await tab(page, 'Report').click();
  await textIn(page.getByRole('table', { name: 'Withheld, Background and history' })).toMatch(
    /ISR\s+1\s+0.0%\s+0.0%\s+100.0%/,
  );
});
