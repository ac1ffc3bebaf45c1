// The window beside another editor, a restarted server and a hasty hand.
import { expect, it } from 'vitest';
import { taskFolder } from '../rollouts/support.js';
import { newApi, RUBRIC, rubricOf } from '../support/api.js';
import { ClaudeLog } from '../support/claude-log.js';
import { seriousProblems } from '../support/axe.js';
import {
  button,
  chooseFromMenu,
  eventually,
  field,
  openPage,
  region,
  saved,
  serve,
  tab,
  textIn,
} from '../support/page.js';
import { openTask, openWorkbench } from './project.js';

const toStatements = (...texts) => texts.map((text) => ({ text, requests: [] }));

/** A task in the window, and another editor on its library. */
async function openShared(options) {
  const opened = await openTask(options);
  const { api } = await newApi(opened.user.library);
  const { id } = opened;
  const read = async () => (await api.tasks.get({ id })).text;
  return { ...opened, api, read, edit: (fields) => api.tasks.edit({ id, fields }) };
}

it('shows both sides of a conflict, and “Keep mine” changes only that statement', async () => {
  const { page, edit, read } = await openShared({ expected: /400/ });
  await edit({ background: toStatements('Keep the seed.') });
  const statement = field(page, 'Text of statement 1');
  await eventually(() => statement.inputValue()).toBe('Keep the seed.');
  await page.route(
    '**/rpc/tasks/edit',
    async (route) => {
      await edit({ background: toStatements('Keep their seed.', 'Added elsewhere.') });
      await route.continue();
    },
    { times: 1 },
  );
  await statement.fill('Keep my seed.');
  await textIn(field(page, 'Conflict in the Background')).toMatch(/Keep my seed\.[^]*Keep their seed\./);
  expect(await seriousProblems(page)).toEqual([]);
  await button(page, 'Keep mine').click();
  await saved(page);
  expect((await read()).background).toEqual(toStatements('Keep my seed.', 'Added elsewhere.'));
});

it('keeps the caret with its text while another editor changes what is above it', async () => {
  const { page, edit, read } = await openShared();
  const { keyboard } = page;
  await edit({ background: toStatements('One.', 'Two.', 'Three', 'Four.'), requirements: 'a\nb\nc', rubric: RUBRIC });
  await field(page, 'Text of statement 4').waitFor();
  await field(page, 'Text of statement 3').press('End');
  await edit({ background: toStatements('Two.', 'Three', 'Four.') });
  await field(page, 'Text of statement 4').waitFor({ state: 'detached' });
  await keyboard.type('!');

  await field(page, 'Requirements').press('ControlOrMeta+Home');
  await keyboard.press('ArrowDown');
  await saved(page);
  await edit({ requirements: 'new\na\nb\nc' });
  await eventually(() => field(page, 'Requirements').inputValue()).toContain('new');
  await keyboard.type('!');
  await saved(page);
  expect(await read()).toMatchObject({
    background: toStatements('Two.', 'Three!', 'Four.'),
    requirements: 'new\na\n!b\nc',
  });

  await tab(page, 'Rubric').click();
  await page.getByRole('button', { name: /^The seed is still 42/ }).click();
  await field(page, 'Text').press('End');
  const shorter = RUBRIC.replace(/ {2}- id: prints-two[^]*?(?= {2}- id)/, '');
  await edit({ rubric: shorter });
  await page.getByRole('button', { name: /^It prints 2/ }).waitFor({ state: 'detached' });
  await keyboard.type('!');
  await saved(page);
  expect((await read()).rubric).toBe(shorter.replace('42.', '42.!'));

  await button(page, 'YAML').click();
  await region(page, 'Editor').getByText('inherited').click();
  await keyboard.press('End');
  await edit({ rubric: `# Elsewhere\n${shorter}` });
  await textIn(region(page, 'Editor')).toContain('# Elsewhere');
  await keyboard.type(' # here');
  await saved(page);
  expect((await read()).rubric).toBe(`# Elsewhere\n${shorter.replace('inherited', 'inherited # here')}`);
});

it('keeps what is typed into Supply on a busy machine, through Escape and through another’s change', async () => {
  const { page, api, id } = await openShared({ query: '?side=files&file=main.py', expected: /400/ });
  const file = { id, part: 'workspace', path: 'main.py' };
  const supply = (text) => api.tasks.setFile({ ...file, choose: { choice: 'text', text } });
  await supply('one\ntwo\nthree\n');
  await textIn(region(page, 'File')).toContain('three');
  await button(page, 'Supply…').click();
  const dialog = page.getByRole('dialog');
  await page.getByRole('radio', { name: 'Text that I type' }).check();
  await dialog.locator('.view-lines').getByText('one').click();
  await page.keyboard.press('End');
  const words = ' the quick brown fox jumps over the lazy dog';
  // Sent without waiting, the keys queue up as they do when the page falls behind.
  await Promise.all([...words].map((key) => page.keyboard.insertText(key)));
  await page.keyboard.press('Escape');
  await page.mouse.click(5, 5);
  await supply('theirs\ntwo\nthree\nfour\n');
  await button(dialog, 'Supply').click();
  await textIn(field(dialog, 'Conflict in main.py')).toMatch(/lazy dog[^]*theirs/);
  await button(dialog, 'Keep mine').click();
  await dialog.waitFor({ state: 'detached' });
  expect((await api.tasks.file(file)).view.text).toBe(`one${words}\ntwo\nthree\nfour\n`);
});

it('comes back to the same place with the unsaved text after the server was restarted', async () => {
  const { page, user, server, read } = await openShared({ query: '?tab=details', expected: /net::ERR_|401/ });
  await saved(page);
  await server.stop();
  await field(page, 'Title').fill('Typed in the dark');
  await textIn(field(page, 'Save state')).toBe('Not saved');
  const { url } = await serve(user);
  page.on('dialog', (question) => question.accept());
  await page.reload();
  await page.getByRole('heading', { name: 'Sign in again' }).waitFor();

  const next = await page.context().newPage();
  await next.goto(url);
  await eventually(async () => (await read()).title).toBe('Typed in the dark');
  await eventually(() => field(next, 'Title').inputValue()).toBe('Typed in the dark');
});

it('does a thing once for a double-click, and remembers the delivery to grade', async () => {
  const { page, user } = await openWorkbench();
  const { api } = await newApi(user.library);
  await page.getByRole('button', { name: 'Cut task' }).dblclick();
  const cut = button(page.getByRole('dialog'), 'Cut task');
  await eventually(() => cut.isEnabled()).toBe(true);
  await cut.evaluate((pressed) => [pressed.click(), pressed.click()]);
  await button(page, 'Add a statement').dblclick();
  await page.keyboard.type('Once.');
  await saved(page);
  const tasks = await api.tasks.list();
  expect(tasks).toHaveLength(1);
  const [{ id }] = tasks;
  expect((await api.tasks.get({ id })).text.background.slice(-2)).toMatchObject([{ requests: [1] }, { text: 'Once.' }]);

  await api.tasks.edit({ id, fields: { rubric: rubricOf({ main: { kind: 'exists', path: 'main.py' } }) } });
  await tab(page, 'Grade').click();
  await page.getByRole('radio', { name: 'A folder' }).check();
  await field(page, 'Closing message').fill('All done.');
  await tab(page, 'Details').click();
  await tab(page, 'Grade').click();
  expect(await field(page, 'Closing message').inputValue()).toBe('All done.');
  await page.reload();
  await eventually(() => field(page, 'Closing message').inputValue()).toBe('All done.');
  await page.getByRole('radio', { name: 'Untouched workspace' }).check();
  await eventually(() => button(page, 'Grade delivery').isEnabled()).toBe(true);
  await button(page, 'Grade delivery').evaluate((pressed) => [pressed.click(), pressed.click()]);
  await page.waitForURL(/#\/results\//);
  await eventually(() => api.jobs.list()).toEqual([]);
  expect(await api.results.list()).toHaveLength(1);
});

it('shows the time limit as it is saved, reads .001 as a number, and makes an item that Check accepts', async () => {
  const { page, api, id, edit, read } = await openShared({ query: '?tab=details' });
  const limit = field(page, 'Time limit in minutes');
  await limit.fill('15');
  await saved(page);
  await edit({ limits: { minutes: 30 } });
  await eventually(() => limit.inputValue()).toBe('30');
  await limit.clear();
  await limit.pressSequentially('2h');
  await textIn(region(page, 'Editor')).toContain('The limit stays 30 minutes.');
  await saved(page);
  expect([await limit.inputValue(), (await read()).limits.minutes]).toEqual(['2h', 30]);
  await limit.fill('45');
  await limit.blur();
  await limit.fill('1');
  await limit.pressSequentially('h');
  await textIn(region(page, 'Editor')).toContain('The limit stays 45 minutes.');

  await tab(page, 'Instruction').click();
  const rule = await field(page, 'Text of statement 1').inputValue();
  await button(page, 'Make an item from statement 1').click();
  expect(await field(page, 'Quote').inputValue()).toBe(rule);
  await tab(page, 'Instruction').click();
  await field(page, 'Text of statement 1').fill('The seed stays as it is.');
  await button(page, 'Make an item from statement 1').click();
  await field(page, 'Kind').selectOption('value');
  for (const [label, text] of Object.entries({ Path: 'config.json', At: 'rate', Equals: '.001' }))
    await field(page, label).pressSequentially(text);
  await saved(page);
  expect((await read()).rubric).toContain('equals: 0.001');
  expect((await api.check.problems({ task: id })).problems.map(({ kind }) => kind)).not.toContain('missing-quote');
});

it('lets only the title give way in a header', async () => {
  const { page, edit } = await openShared({ viewport: { width: 1000, height: 720 } });
  await edit({ title: 'A very long title. '.repeat(20) });
  await textIn(page.getByRole('heading', { level: 1 })).toContain('A very long');
  const overflowing = page.locator('.screen-header > :not(h1)');
  expect(
    await overflowing.evaluateAll((all) => all.filter((one) => one.scrollWidth > one.clientWidth + 1).length),
  ).toBe(0);
});

it('offers every file that the agent changed next', async () => {
  const log = new ClaudeLog().request('Write nine files.');
  for (let n = 1; n <= 9; n++) log.write(`file-${n}.txt`, `${n}\n`);
  const { page } = await openWorkbench({ at: 1, session: { log: log.reply('Written.') } });
  await button(page, 'Show all 9').click();
  await region(page, 'File').getByTitle('file-9.txt').click();
  await page.waitForURL(/file=file-9/);
});

it('keeps a new token on screen, and shows how the baseline was measured', async () => {
  const { page, user } = await openPage();
  const { ledger } = (await newApi(user.library)).api;
  const project = await ledger.addProject({ name: 'Lab' });
  const objective = await ledger.addObjective({
    project: project.id,
    name: 'Faster',
    metric: 'time',
    direction: 'lower',
  });
  await ledger.setBaseline({ objective: objective.id, value: 97, note: 'Three runs.' });
  await page.goto(`${page.url().split('#')[0]}#/ledger/${project.id}?tab=objectives`);
  await page.getByRole('button', { name: /baseline/i }).click();
  expect(await field(page, 'How it was measured').inputValue()).toBe('Three runs.');
  await button(page, 'Cancel').click();

  await page.keyboard.press('e');
  await field(page, 'Name').fill('Quicker');
  await ledger.editObjective({ objective: objective.id, metric: 'latency' });
  await eventually(() => field(page, 'Metric').inputValue()).toBe('latency');
  await button(page, 'Cancel').click();

  await tab(page, 'Agents').click();
  await page.getByRole('button', { name: 'New agent' }).first().click();
  await field(page, 'Name').fill('ada');
  await page.keyboard.press('Escape');
  await button(page, 'Add').dblclick();
  const token = await field(page, 'Token').inputValue();
  await page.mouse.click(5, 5);
  await page.keyboard.press('Escape');
  await page.getByText('It cannot be shown again.').waitFor();
  expect(await field(page, 'Token').inputValue()).toBe(token);
});

/** A result whose items a person has to decide, in the window. */
async function openUndecided() {
  const { page, user, server } = await openPage();
  const { api } = await newApi(user.library);
  const checks = { first: { kind: 'person' }, second: { kind: 'person' } };
  const { id: task } = await api.tasks.importFolder({ folder: taskFolder({ checks }) });
  const { id } = await api.results.grade({ task, delivery: 'workspace' });
  return { page, api, id, url: server.url };
}

it('keeps the reason for a verdict while another item is looked at', async () => {
  const { page, id, url } = await openUndecided();
  async function expectReasonKept() {
    await field(page, 'Reason').fill('Half a thought');
    await field(page, 'Reason').blur();
    await page.keyboard.press('j');
    await eventually(() => field(page, 'Reason').evaluateAll(([input]) => input?.value ?? '')).toBe('');
    await page.keyboard.press('k');
    await eventually(() => field(page, 'Reason').evaluateAll(([input]) => input?.value)).toBe('Half a thought');
  }
  await page.goto(`${url}#/review`);
  await expectReasonKept();
  await page.goto(`${url}#/results/${id}`);
  await button(page, 'Decide…').click();
  await expectReasonKept();
});

it('decides one item for a slow double-click in Review', async () => {
  const { page, api, url } = await openUndecided();
  await page.goto(`${url}#/review`);
  await button(page, 'Pass').click();
  await textIn(region(page, 'Queue')).toContain('1 waiting');
  await button(page, 'Pass').hover();
  await eventually(() => button(page, 'Pass').isEnabled()).toBe(true);
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await button(page, 'Fail').click();
  await textIn(region(page, 'Queue')).toContain('0 waiting');
  expect(await api.results.list()).toMatchObject([{ score: { passed: 1, failed: 1 } }]);
});

it('saves from a dialog without undoing what was changed elsewhere in another field', async () => {
  const { page, user } = await openPage({ route: '#/results?tab=setups' });
  const { api } = await newApi(user.library);
  const setup = { name: 'mine', agent: 'command', command: 'echo old' };
  await api.setups.save({ setup });
  await button(page, 'Edit mine').click();
  await field(page, 'Model').fill('small');
  await api.setups.save({ setup: { ...setup, command: 'echo new' }, replace: true });
  await eventually(() => field(page, 'Command').inputValue()).toBe('echo new');
  await button(page, 'Save setup').click();
  await eventually(() => api.setups.list()).toContainEqual(
    expect.objectContaining({ model: 'small', command: 'echo new' }),
  );
});

it('shows both values of a field that was changed elsewhere too, and saves only once one is kept', async () => {
  const { page, user } = await openPage({ route: '#/results?tab=setups' });
  const { api } = await newApi(user.library);
  const setup = { name: 'mine', agent: 'command', command: 'echo old' };
  const change = (fields) => api.setups.save({ setup: { ...setup, ...fields }, replace: true });
  await api.setups.save({ setup });
  await button(page, 'Edit mine').click();
  await field(page, 'Model').fill('small');
  await change({ model: 'large' });
  await textIn(field(page, 'Conflict in Model')).toMatch(/small[^]*large/);
  await field(page, 'Model').fill('smaller');
  expect(await button(page, 'Save setup').isDisabled()).toBe(true);
  expect(await seriousProblems(page)).toEqual([]);
  await button(page, 'Keep theirs').click();
  expect(await field(page, 'Model').inputValue()).toBe('large');

  await field(page, 'Command').fill('echo mine');
  await change({ model: 'huge', command: 'echo theirs' });
  await textIn(field(page, 'Conflict in Command')).toMatch(/echo mine[^]*echo theirs/);
  await button(page, 'Keep mine').click();
  await button(page, 'Save setup').click();
  await eventually(() => api.setups.list()).toContainEqual(
    expect.objectContaining({ model: 'huge', command: 'echo mine' }),
  );
});

it('follows outside changes in the dialogs of a baseline, an agent’s roles and a model', async () => {
  const { page, user, server } = await openPage();
  const { ledger, models } = (await newApi(user.library)).api;
  const { id: project } = await ledger.addProject({ name: 'Lab' });
  const { id: objective } = await ledger.addObjective({ project, name: 'Faster', metric: 'time', direction: 'lower' });
  await page.goto(`${server.url}#/ledger/${project}?tab=objectives`);
  await page.getByRole('button', { name: /baseline/i }).click();
  await field(page, 'How it was measured').fill('By hand.');
  await ledger.setBaseline({ objective, value: 97, note: 'Three runs.' });
  await textIn(field(page, 'Conflict in How it was measured')).toContain('Three runs.');
  await button(page, 'Keep mine').click();
  await button(page, 'Set').click();
  await eventually(() => ledger.progress({ objective })).toMatchObject({ baseline: 97, baselineNote: 'By hand.' });

  const { id: other } = await ledger.addProject({ name: 'Other' });
  const { agent } = await ledger.addAgent({ name: 'ada', project: other, roles: ['experimenter'] });
  await tab(page, 'Agents').click();
  await page.getByRole('button', { name: /^Authorize/ }).click();
  await page.getByRole('checkbox', { name: 'Experimenter' }).check();
  await ledger.authorize({ agent: agent.id, project, roles: ['integrator'] });
  await textIn(field(page, 'Conflict in Roles in this project')).toMatch(/Experimenter[^]*Integrator/);
  await button(page, 'Cancel').click();

  await models.save({ name: 'big', provider: 'anthropic', model: 'one' });
  await page.goto(`${server.url}#/settings?tab=models`);
  await chooseFromMenu(page, 'More actions for big', 'Edit…');
  await field(page, 'Model').fill('two');
  await models.save({ name: 'big', provider: 'openai', model: 'three' });
  await textIn(field(page, 'Conflict in Model')).toMatch(/two[^]*three/);
  expect(await field(page, 'Provider').inputValue()).toBe('openai');
});

it('keeps the tasks that were ticked for a suite through Escape', async () => {
  const { page, user } = await openPage({ route: '#/results?tab=suites' });
  await (await newApi(user.library)).api.tasks.importFolder({ folder: taskFolder() });
  await page.getByRole('button', { name: 'New suite…' }).first().click();
  await page.getByRole('dialog').getByRole('checkbox').last().check();
  await page.keyboard.press('Escape');
  await textIn(page.getByRole('dialog')).toContain('To discard what you entered, press Cancel.');
});
