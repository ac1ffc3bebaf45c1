import fs from 'node:fs';
import path from 'node:path';
import { expect, it } from 'vitest';
import { ClaudeLog } from '../support/claude-log.js';
import { newUser } from '../support/cli.js';
import { folderWith } from '../support/files.js';
import { button, chooseFromMenu, cutAt, eventually, field, openPage, region, textIn } from '../support/page.js';
import { openWorkbench, smallSession } from './project.js';

/** A real drag from outside the browser, so that folders arrive as they would from a file manager. */
async function drop(page, ...files) {
  const chrome = await page.context().newCDPSession(page);
  const data = { items: [], files, dragOperationsMask: 1 };
  for (const type of ['dragEnter', 'dragOver', 'drop'])
    await chrome.send('Input.dispatchDragEvent', { type, x: 600, y: 400, data });
}

it('offers the next step on every empty screen', async () => {
  const { page } = await openPage({ route: '#/results' });
  await page.getByRole('link', { name: 'Pick a task' }).click();
  await page.getByRole('link', { name: 'Pick a session' }).click();
  await page.getByRole('heading', { name: 'Turn a session into a task' }).waitFor();
  await page.goBack();
  await page.getByRole('heading', { name: 'No tasks yet' }).waitFor();
  await page.goForward();
  expect(await button(page, 'Open the sample').isEnabled()).toBe(true);
});

it('lists the logs in the agents’ folders by project, imports one, and follows it as it grows', async () => {
  const user = newUser();
  const log = new ClaudeLog({ cwd: '/recorded/alpha', id: 'a' }).request('Start alpha');
  log.save(user.home);
  new ClaudeLog({ cwd: '/recorded/beta', id: 'b' }).request('Start beta').save(user.home);
  const { page } = await openPage({ user });
  const list = region(page, 'Sessions by project');
  await eventually(async () => (await list.getByRole('heading').allInnerTexts()).sort()).toEqual(['alpha', 'beta']);

  await list.getByRole('button', { name: /Start alpha.*not imported/ }).click();
  await eventually(() => user.json('sessions').then((sessions) => sessions.length)).toBe(1);
  await page.goto(page.url().replace(/#.*/, `#/sessions/${(await user.json('sessions'))[0].id}`));
  await cutAt(page).toBe(1);
  log.reply('Started.').request('Go on with alpha').save(user.home);
  await textIn(region(page, 'Transcript')).toContain('Go on with alpha');
  expect(await page.getByRole('slider').getAttribute('aria-valuemax')).toBe('2');
});

it('jumps from a search hit to its row in the transcript, by keyboard alone', async () => {
  const { page } = await openWorkbench();
  await cutAt(page).toBe(3);
  await page.keyboard.press('1');
  await region(page, 'Sessions by project').waitFor();
  await page.keyboard.press('/');
  await page.keyboard.type('walr');
  await textIn(region(page, 'Matches').locator('mark')).toBe('walr');
  for (const key of ['Enter', 'j', 'Enter']) await page.keyboard.press(key);
  await cutAt(page).toBe(1);
  await textIn(region(page, 'Transcript').locator('[aria-current]')).toBe('The walrus is written.');

  await page.goBack();
  expect(await page.getByRole('searchbox').inputValue()).toBe('walr');
  await page.getByRole('searchbox').fill('"(* nowhere');
  await page.getByRole('heading', { name: 'Nothing matches' }).waitFor();
});

it('imports a dropped folder, and says what it skipped', async () => {
  const home = folderWith();
  new ClaudeLog({ id: 'a' }).request('First dropped').raw('{ not json').reply('Done.').save(home);
  new ClaudeLog({ id: 'b' }).request('Second dropped').save(home);
  const { page } = await openPage();
  await button(page, 'Open the sample').waitFor();
  await drop(page, path.join(home, '.claude'));
  await textIn(page.getByRole('status').filter({ hasText: 'Imported' })).toMatch(/Imported 2 sessions[^]*a\.jsonl:2/);

  await region(page, 'Sessions by project')
    .getByRole('link', { name: /First dropped.*notice/ })
    .click();
  await page.getByRole('button', { name: /notice/ }).click();
  await textIn(page.getByRole('dialog')).toContain('a.jsonl:2');
});

it('says why a dropped file is no session', async () => {
  const { page } = await openPage({ expected: /status of 400/ });
  await button(page, 'Open the sample').waitFor();
  await drop(page, path.join(folderWith({ 'notes.jsonl': '{"a":1}\n' }), 'notes.jsonl'));
  await textIn(page.getByRole('main').getByRole('alert')).toMatch(/^notes\.jsonl .*session/);
});

it('picks a log from the engine’s folders, and removes the session but not the log', async () => {
  const user = newUser();
  const log = path.join(user.home, 'logs', 'picked.jsonl');
  fs.mkdirSync(path.dirname(log));
  fs.writeFileSync(log, smallSession().log.text());
  // A replay that is under way when its session goes is refused, unseen.
  const { page } = await openPage({ user, expected: /status of 400/ });
  await button(page, 'Import a log…').click();
  await button(page, 'logs').click();
  await eventually(() => field(page, 'In folder').inputValue()).toBe(path.dirname(log));
  await button(page, 'picked.jsonl').click();
  await button(page, 'Choose').click();
  await cutAt(page).toBe(4);

  await chooseFromMenu(page, 'More actions', 'Remove this session');
  await button(page, 'Remove').click();
  await button(page, 'Open the sample').waitFor();
  expect([await user.json('sessions'), fs.existsSync(log)]).toEqual([[], true]);
});

it('runs commands and opens sessions from the palette, and remembers the theme', async () => {
  const { page } = await openWorkbench({ colorScheme: 'dark' });
  const scheme = () => eventually(() => page.evaluate(() => getComputedStyle(document.documentElement).colorScheme));
  async function run(text) {
    await page.keyboard.press('ControlOrMeta+k');
    await page.getByRole('combobox').fill(text);
    await textIn(page.getByRole('option', { selected: true })).toContain(text);
    await page.keyboard.press('Enter');
    await page.getByRole('dialog').waitFor({ state: 'detached' });
  }
  await cutAt(page).toBe(3);
  await scheme().toBe('dark');
  await run('first request');
  await cutAt(page).toBe(1);
  await run('light and dark');
  await scheme().toBe('light');
  await run('Go to Tasks');
  await page.getByRole('heading', { name: 'No tasks yet' }).waitFor();
  await page.reload();
  await page.getByRole('heading', { name: 'No tasks yet' }).waitFor();
  await scheme().toBe('light');
  await run('Write main.py');
  await cutAt(page).toBe(4);
});

it.each(['sessions/s-0', 'tasks/t-0', 'results/r-0'])('names what is missing at #/%s', async (route) => {
  const { page } = await openPage({ route: `#/${route}`, expected: /status of 400/ });
  await textIn(page.getByRole('main').getByRole('alert')).toContain(`The library has no ${route.replace('s/', ' ')}.`);
});
