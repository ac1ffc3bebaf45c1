// Dialogs beside another editor and a restarted server.
import { expect, it } from 'vitest';
import { taskFolder } from '../rollouts/support.js';
import { newApi } from '../support/api.js';
import { seriousProblems } from '../support/axe.js';
import { button, chooseFromMenu, eventually, field, openPage, replaceCode, serve, textIn } from '../support/page.js';
import { openTask } from './project.js';

const SETUP = { name: 'mine', agent: 'command', command: 'echo old' };
const STALE = 'Another window or command has just changed this too, so nothing was saved.';

const press = (name) => (page) => page.getByRole('button', { name }).first().click();
const choose =
  (item, menu = 'More actions') =>
  (page) =>
    chooseFromMenu(page, menu, item);
const valueOf = (input) => input.evaluate(({ type, checked, value }) => (type === 'checkbox' ? checked : value));
const enter = (input, value) => (value === true ? input.check() : input.fill(value));

/** For each dialog that replaces a record: where it is, what I enter, and what another editor saves meanwhile. */
async function listDialogs({ setups, models, audits, ledger, studies, suites, environments, mining, sample }) {
  const { audit, suite, study, project } = await sample.open();
  const { id: objective } = await ledger.addObjective({ project, name: 'Faster', metric: 'time', direction: 'lower' });
  const source = { kind: 'command', task: taskFolder(), command: 'echo 1', options: [{ name: 'a' }, { name: 'b' }] };
  const { id: commanded } = (await studies.create({ source })).study;
  const [planned] = (await mining.plan({})).projects;
  const model = { name: 'big', provider: 'anthropic', model: 'one' };
  const results = { pattern: '(\\d+\\.\\d+)', better: 'lower' };
  await setups.save({ setup: SETUP });
  await models.save(model);
  await audits.setResults({ id: audit, results });
  const objectives = `ledger/${project}?tab=objectives&objective=${objective}`;
  return [
    {
      at: 'results?tab=setups',
      open: press('Edit mine'),
      route: 'setups/save',
      mine: ['Model', 'small'],
      theirs: ['Command', 'echo new', (command) => setups.save({ setup: { ...SETUP, command }, replace: true })],
    },
    {
      at: 'settings?tab=models',
      open: choose('Edit…', 'More actions for big'),
      route: 'models/save',
      mine: ['Model', 'two'],
      theirs: ['Calls at once', '3', () => models.save({ ...model, concurrency: 3 })],
    },
    {
      at: `suites/${suite}`,
      open: choose('Name and sandbox'),
      route: 'suites/edit',
      mine: ['Name', 'Mine'],
      theirs: ['Let them use the GPUs', true, (gpus) => suites.edit({ suite, access: { gpus } })],
    },
    {
      at: `audits/${audit}`,
      open: choose('Logged results'),
      route: 'audits/setResults',
      mine: ['Margin, if they are noisy', '0.5'],
      theirs: ['Better is', 'higher', (better) => audits.setResults({ id: audit, results: { better } })],
    },
    {
      at: `audits/${audit}`,
      open: choose('Model, task and budget'),
      route: 'audits/setLabels',
      mine: ['Cases in the whole evaluation', '40'],
      theirs: ['Task', 'theirs', (task) => audits.setLabels({ id: audit, labels: { task } })],
    },
    {
      at: `studies/${study}`,
      open: choose('Name, direction and rules'),
      route: 'studies/edit',
      mine: ['Name', 'Mine'],
      theirs: ['Family', 'theirs', (family) => studies.edit({ study, family })],
    },
    {
      at: `studies/${commanded}?tab=configurations`,
      open: press('Edit the command…'),
      route: 'studies/edit',
      mine: ['Command', 'echo 2'],
      theirs: ['Flag of A a', '--theirs', (A) => studies.edit({ study: commanded, flags: { A } })],
    },
    {
      at: `ledger/${project}`,
      open: press('Context and gates…'),
      route: 'ledger/editProject',
      mine: ['Name', 'Mine'],
      theirs: ['Context', 'Theirs.', (context) => ledger.editProject({ project, context })],
    },
    {
      at: `ledger/${project}`,
      open: press('Limits…'),
      route: 'ledger/editProject',
      mine: ['Leases at once, over all projects', '9'],
      theirs: ['Minutes of a lease', '7', () => ledger.editProject({ project, leaseMinutes: 7 })],
    },
    {
      at: objectives,
      open: (page) =>
        page
          .getByRole('button', { name: /baseline/i })
          .waitFor()
          .then(() => page.keyboard.press('e')),
      route: 'ledger/editObjective',
      mine: ['Name', 'Quicker'],
      theirs: ['Metric', 'latency', (metric) => ledger.editObjective({ objective, metric })],
    },
    {
      at: objectives,
      open: press(/baseline/i),
      route: 'ledger/setBaseline',
      mine: ['How it was measured', 'Three runs.'],
      theirs: ['Value', '97', () => ledger.setBaseline({ objective, value: 97 })],
    },
    {
      at: 'mining/new',
      open: press('Correct…'),
      route: 'environments/setDefaults',
      mine: ['Test command', 'make test'],
      theirs: ['Set-up command', 'make', (setup) => environments.setDefaults({ project: planned.project, setup })],
    },
  ];
}

it('never saves over a change that had not reached the page', { timeout: 300_000 }, async () => {
  const { page, user, server } = await openPage({ expected: /400/ });
  const dialog = page.getByRole('dialog');
  const save = () => dialog.locator('[type=submit]').click();
  for (const { at, open, route, mine, theirs } of await listDialogs((await newApi(user.library)).api)) {
    const [label, value, change] = theirs;
    await page.goto('about:blank');
    await page.goto(`${server.url}#/${at}`);
    await open(page);
    await enter(field(dialog, mine[0]), mine[1]);
    await page.route(`**/rpc/${route}`, (request) => change(value).then(() => request.continue()), { times: 1 });
    await save();
    await textIn(dialog.getByRole('alert')).toContain(STALE);
    await eventually(() => valueOf(field(dialog, label))).toBe(value);
    await save();
    await dialog.waitFor({ state: 'detached' });

    await page.reload();
    await open(page);
    for (const [name, expected] of [mine, theirs]) await eventually(() => valueOf(field(dialog, name))).toBe(expected);
  }
});

/** The list of setups with one of them in it, and another editor on its library. */
async function openSetups(options) {
  const opened = await openPage({ route: '#/results?tab=setups', ...options });
  const { api } = await newApi(opened.user.library);
  await api.setups.save({ setup: SETUP });
  return { ...opened, api };
}

const findLeftText = (page) => page.getByText(/^What you typed into/);

it('saves from a dialog that stayed open through a restart, once the new address is opened', async () => {
  const { page, api, user, server } = await openSetups({ expected: /net::ERR_|401/ });
  await button(page, 'Edit mine').click();
  await field(page, 'Model').fill('small');
  await field(page, 'Let it use the GPUs').check();
  await server.stop();
  const { url } = await serve(user);
  await button(page, 'Save setup').click();
  await textIn(page.getByRole('dialog')).toContain('was restarted');

  const next = await page.context().newPage();
  await next.goto(url);
  await page.waitForURL((address) => address.href.startsWith(url));
  await button(page, 'Save setup').click();
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  expect(await api.setups.get(SETUP)).toMatchObject({ model: 'small', gpus: true });
  for (const open of [page, next]) expect(await findLeftText(open).count()).toBe(0);
});

it('keeps what was typed into a dialog that went with its page or its subject, and never a key', async () => {
  const { page, api, user, server } = await openSetups({ expected: /net::ERR_|401/ });
  await button(page, 'Edit mine').click();
  await field(page, 'Command').fill('echo one\necho two');
  await server.stop();
  const { url } = await serve(user);
  await page.goto(url);
  await findLeftText(page).click();
  expect(await field(page, 'Command').inputValue()).toBe('echo one\necho two');
  expect(await seriousProblems(page)).toEqual([]);
  await button(page, 'Discard').click();

  await button(page, 'Edit mine').click();
  await field(page, 'Model').fill('cancelled');
  await button(page, 'Cancel').click();
  await button(page, 'Edit mine').click();
  await field(page, 'Model').fill('orphan');
  await api.setups.remove({ name: 'mine' });
  await findLeftText(page).click();
  expect(await field(page, 'Model').inputValue()).toBe('orphan');
  await button(page, 'Discard').click();

  await page.goto(`${url}#/settings?tab=models`);
  await press('Add a model…')(page);
  await field(page, 'Name').fill('typed-name');
  await field(page, 'The key is in').selectOption('keychain');
  await field(page, 'Key').fill('typed-key');
  const stored = await page.evaluate(() => JSON.stringify(localStorage));
  expect(stored.match(/typed-\w+|orphan|echo one/g)).toEqual(['typed-name']);
});

it('keeps what was typed when Back follows a button that did not close the dialog', async () => {
  const { page } = await openPage({ route: '#/tasks' });
  const dialog = page.getByRole('dialog');
  for (const name of ['Test connection', 'Save']) {
    await page.getByRole('link', { name: 'Settings' }).click();
    await press('Add a model…')(page);
    await field(dialog, 'Model').fill('nameless');
    await button(dialog, name).click();
    await textIn(dialog).toContain('needs a name');
    await page.goBack();
    await findLeftText(page).click({ timeout: 10_000 });
    expect(await field(page, 'Model').inputValue()).toBe('nameless');
    await button(page, 'Discard').click();
  }
});

it('keeps what was typed when Back cuts a save short', async () => {
  const { page, server } = await openSetups({ route: '#/tasks' });
  await page.goto(`${server.url}#/results?tab=setups`);
  await button(page, 'Edit mine').click();
  await field(page, 'Model').fill('small');
  await page.route('**/rpc/setups/save', () => undefined);
  await Promise.all([page.waitForRequest('**/rpc/setups/save'), button(page, 'Save setup').click()]);
  await page.goBack();
  await findLeftText(page).click({ timeout: 10_000 });
  expect(await field(page, 'Model').inputValue()).toBe('small');
});

it('keeps the text in Supply’s editor through a reload, and only until it is supplied', async () => {
  const { page } = await openTask({ query: '?side=files&file=main.py' });
  const dialog = page.getByRole('dialog');
  await button(page, 'Supply…').click();
  await page.getByRole('radio', { name: 'Text that I type' }).check();
  await replaceCode(dialog, 'typed');
  await page.reload();
  await findLeftText(page).click({ timeout: 10_000 });
  expect(await page.locator('.left-text').getByLabel('main.py').inputValue()).toBe('typed');
  await button(page, 'Discard').click();

  await button(page, 'Supply…').click();
  await textIn(dialog).toContain('typed');
  await button(dialog, 'Supply').click();
  await dialog.waitFor({ state: 'detached' });
  expect(await findLeftText(page).count()).toBe(0);
});

it('keeps what was typed into a page that crashed', async () => {
  const { page, server } = await openSetups();
  await button(page, 'Edit mine').click();
  await field(page, 'Model').fill('small');
  const next = await page.context().newPage();
  await next.goto(server.url);
  await eventually(() => next.evaluate(() => JSON.stringify(localStorage))).toContain('small');
  expect(await findLeftText(next).count()).toBe(0);
  const session = await page.context().newCDPSession(page);
  session.send('Page.crash').catch(() => undefined);
  await page.waitForEvent('crash');
  await next.reload();
  await findLeftText(next).click({ timeout: 10_000 });
  expect(await field(next, 'Model').inputValue()).toBe('small');
});

it('changes the only judge for another before the first change has come back', async () => {
  const { page, user } = await openPage({ route: '#/settings?tab=models' });
  const { models } = (await newApi(user.library)).api;
  for (const name of ['one', 'two']) await models.save({ name, provider: 'anthropic', model: name });
  await models.assign({ judge: ['one'], votes: 3 });
  await eventually(() => field(page, 'Votes from each judge').inputValue()).toBe('3');
  let release;
  const held = new Promise((resolve) => (release = resolve));
  await page.route('**/rpc/models/assign', (request) => held.then(() => request.continue()));
  for (const name of ['one', 'two']) await button(field(page, 'Judges'), name).click();
  release();
  await expect.poll(async () => (await models.list()).roles.judge, { timeout: 10_000 }).toEqual(['two']);
});

it('copies a setup as it was when the dialog opened', async () => {
  const { page, api } = await openSetups();
  await button(page, 'Copy mine').click();
  await api.setups.save({ setup: { ...SETUP, command: 'echo new' }, replace: true });
  await page.getByText('echo new').waitFor();
  await button(page, 'Save setup').click();
  await eventually(() => api.setups.list()).toMatchObject([
    { name: 'mine', command: 'echo new' },
    { name: 'mine copy', command: 'echo old' },
    {},
    {},
  ]);
});
