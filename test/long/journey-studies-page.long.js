import fs from 'node:fs';
import { expect, it } from 'vitest';
import { newApi } from '../support/api.js';
import { csvOf, fileWith, PLANTED } from '../studies/support.js';
import { taskFolder } from '../rollouts/support.js';
import { newUser } from '../support/cli.js';
import { button, chooseFromMenu, eventually, field, openPage, region, tab, textIn } from '../support/page.js';
import { sampleLibrary } from '../support/sample.js';

const table = (page, name) => page.getByRole('table', { name, exact: true });
const header = (page) => page.locator('.screen-header');

it('opens the sample’s study, and buys one more measurement in the sandbox', async () => {
  const user = newUser({ library: await sampleLibrary() });
  const { api } = await newApi(user.library);
  const { study } = await api.sample.open();
  const { next } = await api.studies.get({ study });
  const { page } = await openPage({ user, route: '#/studies' });
  await region(page, 'Studies').getByRole('link', { name: 'Pegasos variants' }).click();
  await textIn(header(page)).toMatch(/recorded[^]*lower is better · 13 of 16/);
  await textIn(region(page, 'Next worth running')).toMatch(/≈0\.\d+/);
  await page.keyboard.press('j');
  await textIn(region(page, 'averaged iterates, in every background')).toMatch(/measured[^]*predicted/);

  await button(region(page, 'Next worth running'), 'Measure').click();
  await eventually(() => api.studies.get({ study })).toMatchObject({ measured: 14, running: false });
  await textIn(header(page)).toContain('14 of 16');
  const runs = (await api.studies.get({ study })).measurements.filter(({ mask }) => mask === next);
  expect(runs.map(({ repeat, sandboxed, origin }) => [repeat, sandboxed, origin])).toEqual(
    [1, 2, 3].map((repeat) => [repeat, true, undefined]),
  );
  await page.keyboard.press('c');
  const row = table(page, 'Configurations')
    .getByRole('row')
    .filter({ has: page.getByRole('img', { name: next }) });
  await textIn(row).toContain(runs.map(({ value }) => Number(value.toPrecision(4))).join(', '));
  expect(await row.innerText()).not.toMatch(/≈|recorded/);

  await page.keyboard.press('b');
  await page.getByRole('img', { name: 'Recovery against budget' }).waitFor();
  expect(await page.getByRole('img', { name: 'Predicted against measured' }).locator('circle').count()).toBe(10);
  await button(page, 'Export…').click();
  await field(page, 'CSV').check();
  const [download] = await Promise.all([page.waitForEvent('download'), button(page, 'Export').click()]);
  expect(fs.readFileSync(await download.path(), 'utf8').match(/,predicted,,,minimize/g)).toHaveLength(2);
});

it('makes a study from each source, runs it, and plays and reads an episode', async () => {
  const user = newUser();
  const { api } = await newApi(user.library);
  await api.suites.create({
    name: 'nightly',
    tasks: [{ task: taskFolder({ files: { 'instruction.md': '## Request\n\nWrite done.txt.\n' } }) }],
  });
  const commands = {
    player: 'cutpoint-study measure 1000 0011 && cutpoint-study submit ridge_pair',
    obedient: 'grep -q Please && touch done.txt; true',
  };
  for (const [name, command] of Object.entries(commands))
    await api.setups.save({ setup: { name, agent: 'command', command } });
  const { page } = await openPage({ user, route: '#/studies', expected: /status of 400/ });
  const dialog = page.getByRole('dialog');
  const begin = async (source, texts) => {
    await button(page, 'New study…').click();
    await button(dialog, source).click();
    for (const [name, text] of Object.entries(texts)) await field(dialog, name).fill(text);
  };
  const leave = () => header(page).getByRole('link', { name: 'Studies' }).click();

  await begin('A file of results', { 'Surface file': fileWith('bad.csv', 'A,B,value\n0,0,1\n1,maybe,2\n1,1,3') });
  await button(dialog, 'Create').click();
  await textIn(dialog.getByRole('alert')).toContain('Line 3: B is “maybe”');
  await field(dialog, 'Surface file').fill(
    fileWith('runs.csv', csvOf(PLANTED, 'warm-up,<b>decay</b>,scale,robust,accuracy')),
  );
  await button(dialog, 'Create').click();
  await textIn(table(page, 'Options')).toMatch(/<b>decay<\/b>\s+sign reverses\s+-0\.03125/);
  await page.getByRole('img', { name: /Pair interactions: AB -0\.1875/ }).waitFor();
  await chooseFromMenu(page, 'More actions', 'Name, direction and rules');
  await field(dialog, 'Rules').fill('C=1 disables D');
  await button(dialog, 'Save').click();
  await textIn(dialog.getByRole('alert')).toContain('0010 and 0011');
  await field(dialog, 'Rules').fill('C=0 disables D');
  await button(dialog, 'Save').click();
  await button(page, 'Play…').click();
  await field(dialog, 'player').check();
  await button(dialog, 'Play 1 episode').click();
  await textIn(table(page, 'Episodes')).toMatch(/player\s+valid\s+2 of 8/);
  await textIn(page.getByRole('article', { name: 'Episode' })).toMatch(
    /Projected on the rules[^]*Shared GP[^]*"closed":true/,
  );
  await leave();
  await tab(page, 'Agents, over all studies').click();
  await textIn(table(page, 'Agents')).toContain('1 of 1');

  const command = '[ $CUTPOINT_MASK != 01 ] && echo $((40 {flags}))';
  await begin('A command', {
    Command: command,
    'Name of A': 'more',
    'What A adds': '+ 2',
    'Name of B': 'less',
    'What B adds': '- 7',
  });
  await field(dialog, 'Task').selectOption({ label: 'Small' });
  await button(dialog, 'Create').click();
  await tab(page, 'Configurations').click();
  await button(page, 'Measure 01').click();
  await tab(page, 'Findings').click();
  await textIn(region(page, 'Why 01 gave no value')).toContain('It exited with 1.');
  await button(header(page), 'Run…').click();
  await button(dialog, 'Run').click();
  await textIn(page.locator('main')).toMatch(/3 of 4[^]*01 gave no value/);
  await textIn(region(page, 'Best measured')).toContain('42');
  await leave();

  await begin('A suite', { 'Name of A': 'manners', 'What A adds': 'Please.', 'Name of B': 'Background' });
  for (const [name, value] of Object.entries({
    Suite: 'nightly',
    Setup: 'obedient',
    'Kind of A': 'prompt',
    'Kind of B': 'background',
  })) {
    await field(dialog, name).selectOption(value);
  }
  await button(dialog, 'Create').click();
  await textIn(dialog).toContain('no Background to withhold');
  await page.keyboard.press('Escape');
  await button(header(page), 'Run…').click();
  await field(dialog, 'A budget').check();
  for (const name of ['Budget', 'Repeats']) await field(dialog, name).fill('1');
  await button(dialog, 'Run').click();
  await textIn(page.locator('main')).toMatch(/3 of 4[^]*no Background to withhold/);
  await textIn(region(page, 'Best measured')).toMatch(/\b1\b[^]*manners/);
});
