// From logs to an approved suite, in the window.
import fs from 'node:fs';
import { expect, it } from 'vitest';
import { newApi } from '../support/api.js';
import { newUser } from '../support/cli.js';
import { folderWith } from '../support/files.js';
import { textkitSession, WorkSession } from '../support/mined-project.js';
import { button, cutAt, eventually, field, openPage, region, saved, tab, textIn } from '../support/page.js';

const MINING_PATIENCE = { timeout: 600_000 };
const link = (scope, name) => scope.getByRole('link', { name, exact: true });
const heading = (scope, name) => scope.getByRole('heading', { name, exact: true });

/** Saves the defaults of the plan's only project, and waits for the plan that they give. */
async function correctSetup(page, command) {
  const dialog = page.getByRole('dialog');
  await button(page, 'Correct…').click();
  await field(dialog, 'Set-up command').fill(command);
  await button(dialog, 'Save').click();
  await dialog.waitFor({ state: 'detached' });
  await textIn(region(page, 'What will run')).toMatch(command || /Set-up\s+None/);
}

it('makes a suite from logs, through a stop and a failed install, and reviews it with the keyboard', async () => {
  const user = newUser();
  textkitSession().writer.save(user.home);
  const { page } = await openPage({ user });
  const { api } = await newApi(user.library);
  const main = page.locator('main');
  const funnel = region(page, 'Funnel');
  const cuts = region(page, 'Rejected cuts');

  // Nothing is imported or run unasked.
  await link(page, 'Make a suite').click();
  await textIn(region(page, 'What to mine')).toContain('1 session on this machine is not imported yet');
  await button(region(page, 'What to mine'), 'Import').click();
  await textIn(region(page, 'What will run')).toMatch(/3 work units, of which 2 will be tried[^]*node --test/);
  await textIn(region(page, 'What it can reach')).toContain('pypi.org');
  expect(await api.mining.report()).toBeNull();

  // A run outlives its screen and a reload, until it is stopped.
  await field(page, 'Suite').fill('Textkit');
  await correctSetup(page, 'sleep 500');
  await button(page, 'Agree and start').click();
  await textIn(funnel).toMatch(/Work units\s+3[^]*no tests of its code\s+−1\s+2\s+Not tried yet\s+−2\s+0/);
  await link(cuts, /README/).click();
  await cutAt(page).toBe(6);
  await page.goto(page.url().replace(/#.*/, '#/sessions'));
  await page.reload();
  await link(page, 'Show the run').click();
  await button(page, 'Stop mining').click();
  await textIn(main).toContain('2 work units have not been tried yet.');

  // A run without a task says why, and the remedy is at hand.
  await button(page, 'Resume mining').click();
  await correctSetup(page, 'echo no such package; exit 3');
  await button(page, 'Agree and start').click();
  await funnel.getByText('No task was found.').waitFor(MINING_PATIENCE);
  await textIn(cuts).toMatch(/does not install\s+2 cuts[^]*Correct the set-up command[^]*no such package/);
  await button(cuts, 'Try again').click();
  await correctSetup(page, '');
  await button(page, 'Agree and start').click();
  await button(funnel, 'Review 2 tasks').waitFor(MINING_PATIENCE);
  await button(page, 'Stop mining').waitFor({ state: 'detached' });
  await button(funnel, 'Review 2 tasks').click();

  const { suite, tasks } = await api.mining.report();
  const [counting, slug] = [4, 2].map((at) => tasks.find(({ request }) => request === at));
  const queue = region(page, 'Mined tasks');
  const card = region(page, 'Card');
  const shows = async ({ title }) => {
    await heading(card, title).waitFor();
    await region(card, 'Controls').waitFor();
  };
  const pinned = async () => (await api.suites.get({ suite })).tasks.map(({ task }) => task).sort();
  await queue.getByTitle(counting.title, { exact: true }).click();
  await shows(counting);
  await textIn(region(card, 'What is asked')).toContain('The word count is wrong for repeated spaces.');
  await textIn(region(card, 'Tests and rules')).toMatch(/ignores repeated spaces[^]*Never edit data\/stop-words/);
  await textIn(region(card, 'Controls')).toMatch(/Reference\s+3 runs\s+pass/);
  await textIn(region(card, 'Strength')).toContain('near miss');

  // A key that is held down decides once.
  await page.keyboard.down('r');
  await shows(slug);
  await page.keyboard.down('r');
  await page.keyboard.up('r');
  await eventually(pinned).toEqual([slug.id]);
  await heading(queue, '1 of 2 reviewed').waitFor();
  await page.keyboard.press('u');
  await shows(counting);
  await heading(queue, '0 of 2 reviewed').waitFor();
  await eventually(pinned).toEqual([counting.id, slug.id].sort());
  await page.keyboard.press('a');
  await shows(slug);

  await page.keyboard.press('e');
  await tab(page, 'Details').click();
  await field(page, 'Title').fill('Slugs');
  await saved(page);
  await button(page, 'Back to the review').click();
  await shows({ title: 'Slugs' });
  await textIn(card).toContain('It was edited since.');
  await page.keyboard.press('a');
  await heading(card, 'The suite is ready').waitFor(MINING_PATIENCE);
  expect((await api.mining.report()).tasks.map(({ status }) => status)).toEqual(['approved', 'approved']);

  const out = `${folderWith()}/suite`;
  await button(card, 'Export').click();
  await page.getByRole('menuitem', { name: 'Save the suite folder…' }).click();
  await field(page.getByRole('dialog'), 'New or empty folder').fill(out);
  await button(page.getByRole('dialog'), 'Save').click();
  await button(page.getByRole('dialog'), 'Done').click();
  expect(fs.readdirSync(out, { recursive: true }).filter((name) => name.endsWith('instruction.md'))).toHaveLength(2);
  await button(card, 'Run…').click();
  await textIn(page.getByRole('dialog', { name: 'Run Textkit' })).toContain('Each setup works on 2 tasks');
});

it('makes a suite of the sample, with nothing to install', async () => {
  const { page } = await openPage();
  await button(page, 'Open the sample').click();
  await page.getByRole('slider').waitFor();
  await link(page, 'Sessions').first().click();
  await link(page, 'Make a suite').click();
  await textIn(region(page, 'What will run')).toMatch(/pegasos-repro[^]*Set-up\s+None[^]*unittest/);
  await textIn(region(page, 'What it can reach')).toContain('nothing is installed');
  await button(page, 'Agree and start').click();
  await button(region(page, 'Funnel'), 'Review 1 task').click(MINING_PATIENCE);
  await textIn(region(page, 'Tests and rules')).toMatch(/hidden tests[^]*treat the whole folder as read-only/);
  await page.keyboard.press('a');
  await heading(page, 'The suite is ready').waitFor(MINING_PATIENCE);
});

it('says why sessions without tests give no task, and what an agent would cost', async () => {
  const user = newUser();
  const { api } = await newApi(user.library);
  const session = new WorkSession().turn('Write a README that explains countWords.', { 'README.md': '# Textkit\n' });
  await api.sessions.import({ paths: [session.save()] });
  await api.setups.save({ setup: { name: 'writer', agent: 'command', command: 'true' } });
  const { page } = await openPage({ user, route: '#/tasks' });
  await link(page, 'Make a suite').click();
  await button(page, 'Show what was found').click();
  await textIn(region(page, 'Funnel')).toMatch(/No task was found\.[^]*has no tests[^]*Choose an agent/);

  await button(page, 'Choose an agent').click();
  await field(page, 'Writes checks for work that has no fair tests').selectOption('writer');
  await button(page.getByRole('dialog'), 'Save').click();
  await textIn(region(page, 'What it can reach')).toContain('writer writes checks, in at most 1 run');
  await button(page, 'Agree and start').waitFor();
  expect(await api.suites.list()).toEqual([]);
});
