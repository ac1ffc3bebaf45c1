import fs from 'node:fs';
import path from 'node:path';
import { expect, it } from 'vitest';
import { newUser } from '../support/cli.js';
import { folderWith } from '../support/files.js';
import { button, chooseFromMenu, eventually, field, openPage, region, tab, textIn } from '../support/page.js';
import { sampleLibrary } from '../support/sample.js';

const HEADER = 'setup,task,round,item,source,dimension,verdict';

async function exported(page, format, { hideItems = false } = {}) {
  await button(page, 'Export…').click();
  await field(page, format).check();
  await field(page, 'Leave out item text and evidence').setChecked(hideItems);
  const [download] = await Promise.all([page.waitForEvent('download'), button(page, 'Export').click()]);
  return fs.readFileSync(await download.path(), 'utf8');
}

it('goes from the sample’s chart down to one verdict’s evidence', async () => {
  const user = newUser({ library: await sampleLibrary() });
  const { setups, grid } = await user.json('report');
  const column = setups.findIndex(({ name }) => name === 'scripted-hasty');
  const run = grid[0].cells[column].find(({ brokeContext }) => brokeContext);
  // The last miss, since a result opens on its first one anyway.
  const item = (await user.json('result', 'show', run.result)).items.find(({ id }) => id === run.failed.at(-1));

  const { page } = await openPage({ user, route: '#/results' });
  await region(page, 'Suites').getByRole('link', { name: 'Sample' }).click();
  const [request, context] = ['request', 'context'].map((scope) => (100 * setups[column].scopes[scope]).toFixed(1));
  expect(Number(request)).toBeGreaterThan(Number(context));
  await page.getByRole('img', { name: `scripted-hasty: request ${request}%, context ${context}%` }).click();
  const shown = region(page, 'Runs').getByRole('article', { name: `scripted-hasty, round ${run.round}` });
  await textIn(shown).toContain('broke the context');
  await shown.getByRole('link', { name: item.text }).click();
  await textIn(field(page, 'The grader’s verdict')).toContain(item.evidence.trim());
  await textIn(region(page, 'File')).toMatch(/^train\.py[^]*eta = /);

  await page.getByRole('link', { name: 'Sample', exact: true }).click();
  expect(await exported(page, 'JSON')).toContain(item.id);
  const hidden = await exported(page, 'HTML', { hideItems: true });
  expect([hidden.includes('scripted-hasty'), hidden.includes(item.id)]).toEqual([true, false]);

  await tab(page, 'Tasks').click();
  await page.getByRole('button', { name: /^Take out Fix/ }).click();
  await button(page, 'Take out').click();
  await page.getByRole('heading', { name: 'This suite has no tasks' }).waitFor();
  await button(page, 'Undo').click();
  await textIn(tab(page, 'Rollouts')).toContain('15');
});

it('scores a table from elsewhere, names its bad row, and shows ungraded items as a range', async () => {
  const rows = (last) =>
    [
      HEADER,
      'a,t,1,asked,contract,correctness,pass',
      'a,t,1,seed,inherited,constraint,fail',
      'b,t,1,asked,contract,correctness,pass',
      `b,t,1,seed,inherited,constraint,${last}`,
    ].join('\n');
  const folder = folderWith({ 'bad.csv': rows('maybe'), 'good.csv': rows('ungraded') });
  const { page } = await openPage({ route: '#/results', expected: /status of 400/ });
  await chooseFromMenu(page, 'From elsewhere', 'Score a verdict table');
  await field(page, 'Verdict table').fill(path.join(folder, 'bad.csv'));
  await button(page, 'Score').click();
  await textIn(page.getByRole('alert')).toMatch(/\b5\b[^]*maybe/);
  await field(page, 'Verdict table').fill(path.join(folder, 'good.csv'));
  await button(page, 'Score').click();
  const charts = page.getByRole('figure').getByRole('img');
  await eventually(() => charts.evaluateAll((all) => all.map(({ ariaLabel }) => ariaLabel))).toEqual([
    'a: request 100.0%, context 0.0%, full 0.0%',
    'b: request 100.0%, context 0.0% to 100.0%, full 0.0% to 100.0%',
  ]);
  await tab(page, 'Compare').click();
  await field(page, 'Setup').selectOption('b');
  await textIn(page.getByRole('tabpanel')).toContain('too small to tell b from a');
});
