// The lists of tasks and sessions, the transcript, and the frame around every screen.
import fs from 'node:fs';
import path from 'node:path';
import { expect, it } from 'vitest';
import { taskFolder } from '../rollouts/support.js';
import { newApi, rubricOf } from '../support/api.js';
import { ClaudeLog } from '../support/claude-log.js';
import { newUser } from '../support/cli.js';
import { folderWith } from '../support/files.js';
import { textkitSession } from '../support/mined-project.js';
import { startModelServer } from '../support/model-server.js';
import { button, cutAt, eventually, field, openPage, region, textIn } from '../support/page.js';
import { fail, scriptedJudge } from '../support/scripted-judge.js';
import { fileWith } from '../studies/support.js';
import { openWorkbench } from './project.js';

/** A user, and the router in this process on their library, which is quicker than their command line. */
async function newUserWithApi() {
  const user = newUser();
  return { user, api: (await newApi(user.library)).api };
}

it('filters, sorts and groups tasks, and acts on those that are chosen and in view', async () => {
  const { user, api } = await newUserWithApi();
  const alpha = folderWith();
  const projects = { 'Fix the parser': '/one/alpha', 'Add a parser test': '/two/alpha', 'Write docs': '/one/beta' };
  for (const [title, cwd] of Object.entries(projects)) {
    const session = new ClaudeLog({ id: title.slice(0, 3), cwd }).request(title).write('a.txt', 'a\n').save();
    const { id } = await api.tasks.cut({ session, at: 1, project: cwd.endsWith('alpha') ? alpha : undefined });
    await api.tasks.edit({ id, fields: { title, rubric: rubricOf({ a: { kind: 'exists', path: 'a.txt' } }) } });
  }
  const { page } = await openPage({ user, route: '#/sessions' });
  const headings = (name) => eventually(async () => (await region(page, name).locator('h2').allInnerTexts()).sort());
  await headings('Sessions by project').toEqual(['alpha', 'beta']);
  await page.keyboard.press('2');
  await headings('Tasks').toEqual(['alpha', 'beta']);

  const titles = () => eventually(() => region(page, 'Tasks').locator('strong').allInnerTexts());
  await field(page, 'Group by project').click();
  await field(page, 'Sort by').selectOption('title');
  await titles().toEqual(['Add a parser test', 'Fix the parser', 'Write docs']);
  await field(page, 'Choose all in view').click();
  await field(page, 'Find a task').fill('parser');
  await titles().toEqual(['Add a parser test', 'Fix the parser']);

  await button(page, 'Add to a suite…').click();
  await field(page, 'Name').fill('parsers');
  await button(page, 'Add').click();
  await page.getByRole('heading', { name: 'parsers', exact: true }).waitFor();
  expect(await api.suites.list()).toMatchObject([{ name: 'parsers', tasks: 2 }]);

  await page.goBack();
  await titles().toEqual(['Add a parser test', 'Fix the parser']);
  await field(page, 'Choose Add a parser test').click();
  await button(page, 'Remove…').click();
  expect(await page.getByRole('dialog').innerText()).toContain('leave their suites');
  await button(page, 'Remove').click();
  await textIn(page.getByRole('dialog')).toContain('Removed 1 of 1 task');
  await button(page, 'Done').click();
  await titles().toEqual(['Add a parser test']);
  await field(page, 'Status').selectOption('approved');
  await button(page, 'Clear the filters').click();
  await titles().toEqual(['Add a parser test', 'Write docs']);
});

/** The list of `total` tasks that all have the same title. */
async function openTasks(total, options) {
  const { user, api } = await newUserWithApi();
  const folder = taskFolder();
  for (let n = 0; n < total; n++) await api.tasks.importFolder({ folder });
  return { api, ...(await openPage({ user, route: '#/tasks', ...options })) };
}

it('undoes the removal of several tasks at once', async () => {
  const { page, api } = await openTasks(3);
  const before = await api.tasks.list();
  await field(page, 'Choose all in view').click();
  await button(page, 'Remove…').click();
  await textIn(page.getByRole('dialog')).toContain('rollouts and studies');
  await button(page, 'Remove').click();
  await button(page, 'Done').click();
  await page.getByText('3 tasks are in the trash').waitFor();
  await page.keyboard.press('z');
  await button(page, 'Undo').waitFor({ state: 'detached' });
  expect(await api.tasks.list()).toEqual(expect.arrayContaining(before));
});

it('marks a mined task while it is rejected in review', async () => {
  const { user, api } = await newUserWithApi();
  const { tasks } = await api.mining.run({ paths: [textkitSession().save()] });
  const [{ id }] = tasks;
  await api.mining.decide({ id, decision: 'reject' });
  const { page } = await openPage({ user, route: '#/tasks' });
  const marked = region(page, 'Tasks').getByRole('link', { name: 'rejected in review' });
  expect(await marked.getAttribute('href')).toContain(id);
  await api.mining.decide({ id, decision: 'undecided' });
  await marked.waitFor({ state: 'detached' });
});

it('comes back from a task to the same filter, choice and row', async () => {
  const { page } = await openTasks(12, { viewport: { width: 1280, height: 400 } });
  const list = region(page, 'Tasks');
  await field(page, 'Status').selectOption('draft');
  await list.getByRole('checkbox').nth(1).click();
  for (let n = 0; n < 12; n++) await page.keyboard.press('j');
  const last = await list.locator('[data-active]').getAttribute('href');
  await list.locator('[data-active]').click();
  await page.getByRole('main').getByRole('link', { name: 'Tasks', exact: true }).click();

  expect(await field(page, 'Status').inputValue()).toBe('draft');
  await page.getByText('12 tasks, 1 chosen').waitFor();
  expect(await list.locator('[data-active]').getAttribute('href')).toBe(last);
  await eventually(() => list.evaluate(({ scrollTop }) => scrollTop)).toBeGreaterThan(0);
});

it('says how far work on several tasks is, and what was done when it is stopped', async () => {
  const { page, api } = await openTasks(4, { expected: /status of 4/ });
  const ids = (await api.tasks.list()).map(({ id }) => id);
  await field(page, 'Choose all in view').click();
  await button(page, 'Remove…').click();
  await api.tasks.remove({ id: ids[0] });
  await page.route('**/rpc/tasks/remove', (route) => route.request().postData().includes(ids[2]) || route.continue());
  await button(page, 'Remove').click();
  const dialog = page.getByRole('dialog');
  await textIn(dialog).toContain('Task 3 of 4');

  await page.keyboard.press('Escape');
  await textIn(dialog).toContain('Removed 1 of 4 tasks.');
  await textIn(dialog).toMatch(new RegExp(`${ids[2]}.*1 more was not tried[^]*${ids[0]}.: The library has no`));
  await button(page, 'Done').click();
  expect((await api.tasks.list()).map(({ id }) => id)).toEqual(ids.slice(2));
});

it('shows a search hit that lies deep in a reply or a command', async () => {
  const user = newUser();
  const filler = 'Some words.\n\n'.repeat(200);
  const log = new ClaudeLog().request('Go').bash(`echo '${filler}a walrus'`).reply(`${filler}An orca.`);
  await user.json('import', log.save(user.home));
  const { page } = await openPage({ user, route: '#/sessions' });
  for (const word of ['walrus', 'orca']) {
    await page.getByRole('searchbox').fill(word);
    await region(page, 'Matches').getByRole('link', { name: word }).click();
    await textIn(region(page, 'Transcript').locator('[aria-current]')).toMatch(new RegExp(`^[^]{0,400}${word}`));
    await page.goBack();
  }
});

it.each([
  ['"sea lion"', 'sea lion'],
  ['sea_lion', 'sea lion'],
  ['otter', 'otter'],
])('folds a request around what %s found, and not around a look-alike', async (query, found) => {
  const user = newUser();
  const text = `A lion, and a plotter. ${'Some words. '.repeat(400)}${'字'.repeat(60)} ${found}.`;
  await user.json('import', new ClaudeLog().request(text).reply('Found.').save(user.home));
  const route = `#/sessions?q=${encodeURIComponent(query)}`;
  const { page } = await openPage({ user, route, viewport: { width: 1000, height: 700 } });
  const mark = region(page, 'Matches').locator('mark');
  const edge = (locator) => locator.evaluate((element) => element.getBoundingClientRect().right);
  await region(page, 'Matches').getByRole('link').waitFor();
  expect(await mark.allInnerTexts()).toEqual([found]);
  expect(await edge(mark)).toBeLessThan(await edge(mark.locator('..')));
  await region(page, 'Matches').getByRole('link').click();
  await eventually(() => region(page, 'Transcript').locator('mark').allInnerTexts()).toEqual([found]);
});

it('shows a search hit in a folded request, and stays there while the log grows', async () => {
  const user = newUser();
  const log = new ClaudeLog().request(`${'Some words. '.repeat(400)}Find the narwhal.`).reply('Found.');
  for (let n = 2; n <= 20; n++) log.request(`Step ${n}`).reply('Done.');
  const [{ id }] = await user.json('import', log.save(user.home));
  const { page } = await openPage({ user, route: '#/sessions?q=narwhal' });
  await region(page, 'Matches').getByRole('link').click();
  await textIn(region(page, 'Transcript').locator('[aria-current]')).toMatch(/^[^]{0,400}narwhal/);

  await page.goto(page.url().replace(/#.*/, '#/tasks'));
  await page.getByRole('heading', { name: 'No tasks yet' }).waitFor();
  await page.goto(page.url().replace(/#.*/, `#/sessions/${id}`));
  await cutAt(page).toBe(20);
  log.request('One more').save(user.home);
  await eventually(() => page.getByRole('slider').getAttribute('aria-valuemax')).toBe('21');
  await cutAt(page).toBe(20);
});

it('names each log that can no longer be followed, and keeps one failure when another comes', async () => {
  const user = newUser();
  const logs = ['One', 'Two'].map((text) => new ClaudeLog({ id: text }).request(text).reply('Done.').save());
  await user.json('import', ...logs);
  const { page } = await openPage({ user, route: '#/sessions' });
  await page.getByRole('link', { name: /One/ }).waitFor();
  for (const log of logs) fs.writeFileSync(log, 'No log any more\n');
  for (const log of logs) await page.getByText(`Following ${path.basename(log)} went wrong`).waitFor();
});

it('credits the agent with none of the author’s repairs', async () => {
  const { page, user, id } = await openWorkbench();
  const { api } = await newApi(user.library);
  const choose = { choice: 'text', text: 'By the author\n' };
  await api.workspace.decide({ session: id, at: 3, path: 'main.py', choose });
  await page.goto(`${page.url()}&file=main.py&view=next`);
  await textIn(region(page, 'File')).toMatch(/second draft[^]*third draft/);
  expect(await region(page, 'File').innerText()).toContain('before your repair');
});

it('says why each check failed, and then takes no decision on a judged item for blind', async () => {
  const { user, api } = await newUserWithApi();
  const model = await startModelServer(scriptedJudge(() => fail('Nowhere to be seen.')));
  await model.addTo(api, 'anthropic');
  const checks = {
    first: { kind: 'command', run: 'seq 60; echo the first cause; false' },
    second: { kind: 'command', run: 'echo the second cause; false' },
    judged: { kind: 'judge' },
  };
  const { id: task } = await api.tasks.importFolder({ folder: taskFolder({ checks }) });
  const { id } = await api.results.grade({ task, delivery: 'workspace' }).finally(model.close);
  const { page } = await openPage({ user, route: `#/results/${id}` });
  const rows = field(page, 'Verdicts').locator('li > button');
  await textIn(rows.nth(0)).toContain('the first cause');
  await textIn(rows.nth(1)).toContain('the second cause');
  const hiddenBelow = (output) => output.scrollHeight - output.clientHeight - output.scrollTop;
  expect(await field(page, 'Verdicts').locator('pre').evaluate(hiddenBelow)).toBeLessThan(2);

  await eventually(() => api.review.queue()).toMatchObject({ entries: [{ item: 'judged', seen: true }] });
  await page.keyboard.press('4');
  await textIn(region(page, 'Item')).toContain('is not blind');
});

it('lets a study’s columns be chosen, and names the field and not a flag', async () => {
  const { page } = await openPage({ route: '#/studies', expected: /status of 400/ });
  await page.getByRole('button', { name: 'New study…' }).first().click();
  await field(page, 'Surface file').fill(fileWith('s.csv', 'x,y,acc,loss\n0,1,0.2,3\n1,1,0.5,2'));
  await button(page, 'Create').click();
  await textIn(page.getByRole('dialog').getByRole('alert')).toMatch(/Name it under “Column of the value”\.$/);
  await field(page, 'Column of the value').fill('acc');
  await field(page, 'Columns of the options').fill('y\nx');
  await button(page, 'Create').click();
  await textIn(region(page, 'Best measured')).toContain('y, x');
});

it('mends a study’s command', async () => {
  const { user, api } = await newUserWithApi();
  const source = { kind: 'command', task: taskFolder(), command: 'echo 1', options: [{ name: 'a' }, { name: 'b' }] };
  const { id: study } = (await api.studies.create({ source })).study;
  const { page } = await openPage({ user, route: `#/studies/${study}?tab=configurations` });
  await button(page, 'Edit the command…').click();
  await field(page, 'Command').fill('echo 2');
  await api.studies.edit({ study, flags: { A: '--elsewhere' }, discard: true });
  await eventually(() => field(page, 'Flag of A a').inputValue()).toBe('--elsewhere');
  await api.studies.run({ study, masks: ['00'] });
  await field(page, 'Drop the 1 value measured so far').click();
  await button(page, 'Save').click();
  await textIn(region(page, 'Source')).toContain('echo 2');
  expect((await api.studies.get({ study })).measured).toBe(0);
});

it('keeps jobs clear of the screen, and offers the commands of Settings everywhere', async () => {
  const { user, api } = await newUserWithApi();
  const setups = [{ name: 'slow', agent: 'command', command: 'sleep 600' }];
  await api.rollouts.run({ tasks: [{ task: taskFolder() }], setups, rounds: 1, detach: true });
  const { page } = await openPage({ user, route: '#/tasks' });
  await button(region(page, 'Jobs'), 'Cancel').waitFor();
  const [jobs, screen] = await Promise.all(
    [region(page, 'Jobs'), page.getByRole('main')].map((part) => part.boundingBox()),
  );
  expect(jobs.y).toBeGreaterThanOrEqual(screen.y + screen.height);

  await page.keyboard.press('ControlOrMeta+k');
  await page.getByPlaceholder('Type a command').fill('add a model');
  await page.getByRole('option', { name: 'Add a model…', exact: true }).click();
  await field(page.getByRole('dialog'), 'Provider').waitFor();
});
