import { it } from 'vitest';
import { newUser } from '../support/cli.js';
import { button, chooseFromMenu, cutAt, openPage, region, textIn } from '../support/page.js';
import { unpackRenumbered } from '../support/renumbered-log.js';

it('leads from a task with old request numbers to the same requests', async () => {
  const { library, id } = unpackRenumbered();
  const { page } = await openPage({ user: newUser({ library }), route: `#/tasks/${id}` });
  const sources = region(page, 'Transcript and files');
  await textIn(sources).toContain('Cut at request 4');
  await button(region(page, 'Background'), 'request 1').click();
  await textIn(sources.locator('[aria-current]')).toContain('Never change the seed');
  await chooseFromMenu(page, 'More actions', 'Open its cut in the workbench');
  await cutAt(page).toBe(4);
});
