import { expect, it } from 'vitest';
import { RUBRIC, smallStudy } from '../support/api.js';
import { newUser } from '../support/cli.js';
import { folderWith } from '../support/files.js';
import { button, field, openPage, region, tab, textIn } from '../support/page.js';

it('keeps a wrong delivery, and shows the calibration again after a reload', async () => {
  const user = newUser();
  const { id } = await user.json('cut', smallStudy().log, '--at', 2);
  await user.json('task', 'edit', id, '--rubric', `${folderWith({ 'r.yaml': RUBRIC })}/r.yaml`);
  const { page } = await openPage({ user, route: `#/tasks/${id}?side=check` });
  const panel = region(page, 'Calibration');

  await button(page, 'Keep a wrong delivery…').click();
  await field(page.getByRole('dialog'), 'Name').fill('commented');
  await field(page, 'Delivery folder').fill(folderWith({ 'train.py': '# print(2)', 'config.json': '{ "seed": 42 }' }));
  await button(page, 'Keep as a control').click();
  await button(page, 'Calibrate').click();
  await textIn(panel).toContain('The wrong delivery commented fails no item.');
  await page.reload();
  await textIn(panel).toContain('The wrong delivery commented fails no item.');

  await button(page, 'Remove commented').click();
  await textIn(panel).toContain('The task has changed since.');
  expect(await user.json('control', 'list', id)).toEqual([]);
});

it('shows each verdict in its item’s row when the controls were graded on different items, as in mining', async () => {
  const user = newUser();
  const { id } = await user.json('cut', smallStudy().log, '--at', 2);
  await user.json('task', 'edit', id, '--rubric', `${folderWith({ 'r.yaml': RUBRIC })}/r.yaml`);
  const { runs } = JSON.parse((await user.run('calibrate', id, '--json')).stdout);
  const { items } = runs[0];
  const { page } = await openPage({ user, route: `#/tasks/${id}` });
  await page.route('**/rpc/calibration/get', async (route) => {
    const body = await (await route.fetch()).json();
    body.json.runs[0].items = items.slice(-1);
    await route.fulfill({ json: body });
  });
  await tab(page, 'Check').click();

  const grid = region(page, 'Calibration').getByRole('table').first();
  await grid.waitFor();
  expect(await grid.getByRole('rowheader').allInnerTexts()).toEqual([...items.map(({ text }) => text), 'Outcome']);
  const row = (item) => grid.getByRole('row', { name: item.text });
  expect(await row(items[0]).getByRole('cell').first().innerText()).toBe('not run');
  await field(row(items.at(-1)), `Untouched: ${items.at(-1).verdict}`).waitFor();
});
