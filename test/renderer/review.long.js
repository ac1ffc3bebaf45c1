import path from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { taskFolder } from '../rollouts/support.js';
import { newApi } from '../support/api.js';
import { newUser } from '../support/cli.js';
import { folderWith } from '../support/files.js';
import { startModelServer } from '../support/model-server.js';
import { button, eventually, openPage, region, textIn } from '../support/page.js';
import { anyQuote, fail, pass, scriptedJudge } from '../support/scripted-judge.js';
import { smallSession } from './project.js';

const TEXTS = ['It prints.', 'It is short.', 'It has tests.', 'It has docs.'];
const items = TEXTS.map((text, n) => ({
  id: `item-${n}`,
  text,
  source: 'contract',
  dimension: 'correctness',
  check: { kind: 'judge' },
}));

it('takes blind decisions from the keyboard, and reports agreement and kappa', async () => {
  const model = await startModelServer(
    scriptedJudge(({ item, input }) => (item.includes('It has') ? fail('Nowhere to be seen.') : pass(anyQuote(input)))),
  );
  onTestFinished(model.close);
  const user = newUser();
  const settings = model.settings();
  await user.json('model', 'add', 'scripted', 'compatible', settings.model, '--url', settings.url);
  const { id } = await user.json('cut', smallSession().log.save(), '--at', 3);
  await user.json(
    'task',
    'edit',
    id,
    '--rubric',
    path.join(folderWith({ 'r.yaml': JSON.stringify({ items }) }), 'r.yaml'),
  );
  await user.json('grade', id, folderWith({ 'main.py': 'print("delivered")\n' }));
  const { page } = await openPage({ user, route: '#/review' });
  const shown = region(page, 'Item');

  async function decide(text, key) {
    await textIn(shown.getByRole('heading').first()).toBe(text);
    await eventually(() => button(shown, 'Pass').isEnabled()).toBe(true);
    expect(await page.getByRole('main').innerText()).not.toMatch(/Nowhere to be seen|scripted/);
    await page.keyboard.press(key);
  }
  for (const [n, key] of ['p', 'p', 'f', 'f'].entries()) await decide(TEXTS[n], key);
  await textIn(region(page, 'Queue')).toContain('0 waiting · 4 decided');
  await page.keyboard.press('k');
  await decide(TEXTS[3], 'p');
  await page.getByText('No graded item waits for you').waitFor();

  await page.keyboard.press('a');
  const all = page.getByRole('row', { name: /^All/ }).getByRole('cell');
  await eventually(() => all.allInnerTexts()).toEqual(['4', '2', '1', '0', '1', '75.0%', '0.50']);
});

it('takes the verdicts that a report names for seen', async () => {
  const model = await startModelServer(scriptedJudge(() => fail('Nowhere to be seen.')));
  onTestFinished(model.close);
  const user = newUser();
  const { api } = await newApi(user.library);
  const { model: name, url } = model.settings();
  await api.models.save({ name: 'scripted', provider: 'compatible', model: name, url });
  const folder = taskFolder({ checks: { a: { kind: 'judge' }, b: { kind: 'judge' }, c: { kind: 'judge' } } });
  const { id: task } = await api.tasks.importFolder({ folder });
  const setups = [{ name: 'agent', agent: 'command', command: 'touch done.txt' }];
  const { suite } = await api.rollouts.run({ tasks: [{ task }], setups, rounds: 1 });
  const listSeen = async () => (await api.review.queue()).entries.map(({ seen }) => Boolean(seen));
  expect(await listSeen()).toEqual([false, false, false]);
  await openPage({ user, route: `#/suites/${suite.id}?tab=grid&task=${task}` });
  await eventually(listSeen).toEqual([true, true, true]);
});
