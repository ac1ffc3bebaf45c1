// Every screen, tab and dialog, in light and dark at two sizes: axe finds nothing serious, and nothing is cut off.
// CUTPOINT_TEST_SHOTS names a folder for a picture of each.
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { rubricOf } from '../support/api.js';
import { smallSession } from '../renderer/project.js';
import { atRest, screensOf, walk } from '../renderer/walk.js';
import { seriousProblems } from '../support/axe.js';
import { newUser } from '../support/cli.js';
import { folderWith } from '../support/files.js';
import { textkitSession } from '../support/mined-project.js';
import { button, newPage } from '../support/page.js';

const SCREENS = Object.keys(screensOf({}));
const LISTS = SCREENS.filter((name) => !screensOf({})[name].includes('undefined'));

const servers = {};
let addresses;

async function startServer(user) {
  const { child, ended, firstLine } = user.start('serve', '--json');
  return { url: JSON.parse(await firstLine).url, stop: () => (child.kill(), ended) };
}

beforeAll(async () => {
  const user = newUser();
  const sample = await user.json('sample');
  const { grid } = await user.json('report');
  addresses = screensOf(sample, grid[0].cells.flat().find(({ brokeContext }) => brokeContext).result);
  // The sample has nothing to review.
  const { id } = await user.json('cut', smallSession().log.save(), '--at', 3);
  const rubric = path.join(folderWith({ 'r.yaml': rubricOf({ tidy: { kind: 'judge' } }) }), 'r.yaml');
  await user.json('task', 'edit', id, '--rubric', rubric);
  await user.json('grade', id, ':original');
  [servers.full, servers.empty] = await Promise.all([user, newUser()].map(startServer));
});
afterAll(() => Promise.all(Object.values(servers).map(({ stop }) => stop())));

/** Whatever reaches past the window's right edge, other than inside something that scrolls. */
const cutOff = (page) =>
  page.evaluate(() => {
    const scrolls = (one) => one && (/auto|scroll/.test(getComputedStyle(one).overflowX) || scrolls(one.parentElement));
    return [...document.querySelectorAll('button, a, input, select')]
      .filter((one) => one.getBoundingClientRect().right > innerWidth + 1 && !scrolls(one))
      .map((one) => `cut off: ${one.ariaLabel ?? one.innerText}`);
  });

/** axe is slow. What it finds depends on the theme or on the size, so it sees each of them once. */
const LOOKS = [
  { colorScheme: 'dark', width: 1280, height: 720 },
  { colorScheme: 'dark', width: 1920, height: 1080, axe: true },
  { colorScheme: 'light', width: 1920, height: 1080 },
  { colorScheme: 'light', width: 1280, height: 720, axe: true },
];

async function inspect(page, name) {
  for (const { colorScheme, width, height, axe } of LOOKS) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height });
    await page.locator(`html[data-theme=${colorScheme}]`).waitFor();
    if (!name.startsWith('loading')) await atRest(page);
    const folder = process.env.CUTPOINT_TEST_SHOTS;
    const look = `${colorScheme}-${width}`;
    if (folder) await page.screenshot({ path: path.join(folder, `${name.trim().replace(/\W+/g, '-')}.${look}.png`) });
    expect.soft([...(axe ? await seriousProblems(page) : []), ...(await cutOff(page))], `${name}, ${look}`).toEqual([]);
  }
}

describe.each([
  ['full', SCREENS],
  ['empty', LISTS],
])('%s', (state, screens) => {
  it.each(screens)('%s', async (screen) => {
    const page = await newPage();
    await page.goto(servers[state].url);
    const dialogs = state === 'full';
    await walk(page, addresses[screen], (part) => inspect(page, `${state} ${screen} ${part}`), { dialogs });
  });
});

/** What no tab or command leads to: a screen, more of its address, and what to do there. */
const CORNERS = {
  diff: ['workbench', '&view=next'],
  'suggested cuts': ['workbench', '', (page) => page.keyboard.press('s')],
  palette: ['workbench', '', (page) => page.keyboard.press('ControlOrMeta+k')],
  menu: ['result', '', (page) => button(page, 'More actions').click()],
  'item and file': ['task', '?tab=rubric&item=0&side=files&file=results/sweep.csv'],
  'YAML and script': ['task', '?tab=rubric&yaml=1&side=files&part=checks'],
  override: ['result', '', (page) => page.keyboard.press('o')],
  runs: ['suite', '?tab=grid&setup=scripted-hasty'],
  'file picker': [
    'tasks',
    '',
    (page) =>
      button(page, 'Import a task folder…')
        .click()
        .then(() => button(page, 'Browse…').click()),
  ],
  'unknown id': ['tasks', '/t-0000000000'],
};

it.each(Object.keys(CORNERS))('corner: %s', async (name) => {
  const [screen, more, act] = CORNERS[name];
  const page = await newPage({ expected: /status of 40\d/ });
  await page.goto(servers.full.url + addresses[screen] + more);
  await atRest(page);
  await act?.(page);
  await inspect(page, `corner ${name}`);
});

it('mining: the plan, the funnel, a card and the finished suite', async () => {
  const user = newUser();
  const { suite } = await user.json('mine', textkitSession().save(), '--count', 1, '--yes');
  servers.mined = await startServer(user);
  const page = await newPage();
  const look = (name) => atRest(page).then(() => inspect(page, `mining ${name}`));
  await page.goto(servers.mined.url);
  await look('offer');
  await page.goto(`${servers.mined.url}#/mining/new`);
  await look('plan');
  for (const name of ['Choose…', 'Correct…', 'Change…']) {
    await button(page, name).click();
    await look(name);
    await button(page, 'Cancel').click();
  }
  await walk(page, `#/mining/${suite}`, look, { dialogs: false });
  await page.keyboard.press('t');
  await button(page, 'Approve').click();
  await page.getByRole('heading', { name: 'The suite is ready' }).waitFor();
  await look('ready');
});

/** Each call of the engine but the stream of events. */
const CALLS = /\/rpc\/(?!events)/;

describe('loading', () => {
  it.each(SCREENS)('%s says so', async (screen) => {
    const page = await newPage();
    await page.route(CALLS, () => undefined);
    await page.goto(servers.full.url + addresses[screen]);
    await page.locator('main .loading').first().waitFor();
    await page.waitForFunction(() => getComputedStyle(document.querySelector('main .loading')).opacity === '1');
    await inspect(page, `loading ${screen}`);
  });
});

describe('failed', () => {
  it.each(SCREENS)('%s names the cause, and comes back when tried again', async (screen) => {
    const page = await newPage({ expected: /net::ERR_FAILED/ });
    await page.route(CALLS, (call) => call.abort());
    await page.goto(servers.full.url + addresses[screen]);
    const alerts = page.getByRole('alert').filter({ hasText: 'server does not answer' });
    await alerts.first().waitFor();
    await inspect(page, `failed ${screen}`);
    await page.unroute(CALLS);
    await alerts.getByRole('button', { name: 'Try again' }).first().click();
    await atRest(page);
    await expect.poll(() => alerts.count(), { timeout: 20_000 }).toBe(0);
  });
});
