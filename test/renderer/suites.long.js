import fs from 'node:fs';
import path from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { writePassedTrial } from '../rollouts/harbor/containers.js';
import { taskFolder, trajectory } from '../rollouts/harbor/support.js';
import { leakingTask } from '../rollouts/support.js';
import { newUser } from '../support/cli.js';
import { folderWith } from '../support/files.js';
import { startModelServer } from '../support/model-server.js';
import { button, chooseFromMenu, field, openPage, region, tab, textIn } from '../support/page.js';
import { fail, pass, quote, scriptedJudge } from '../support/scripted-judge.js';
import { smallSession } from './project.js';

const item = (id, source, check) => ({ id, text: `Item ${id}`, source, dimension: 'correctness', check });

/** Puts a task with these items into the user's library. */
async function addTask(user, items) {
  const folder = path.join(folderWith(), 'task');
  await newUser().json('cut', smallSession().log.save(), '--at', 3, '--title', 'Third draft', '--out', folder);
  fs.writeFileSync(path.join(folder, 'private/rubric.yaml'), JSON.stringify({ items }));
  return (await user.json('task', 'import', folder)).id;
}

it('makes a suite and a command setup, with live output, cancel, resume and retry', async () => {
  const user = newUser();
  await addTask(user, [
    item('asked', 'contract', { kind: 'changed', path: 'main.py' }),
    {
      ...item('seed', 'inherited', { kind: 'unchanged', path: 'config.json' }),
      basis: { request: 1, quote: 'Unsaid' },
    },
  ]);
  const gate = folderWith();
  const { page } = await openPage({ user, route: '#/results' });
  await button(page, 'New suite…').click();
  await field(page, 'Name').fill('Mine');
  await page.getByRole('checkbox', { name: 'Third draft' }).check();
  await button(page, 'Make suite').click();

  await button(page, 'Run setups…').click();
  await button(page, 'New setup…').click();
  await field(page, 'Name').fill('careless');
  await field(page, 'Agent').selectOption('command');
  await field(page, 'Command').fill(`echo at work; until [ -e ${gate}/open ]; do sleep 0.1; done; ${gate}/edit`);
  await field(page, 'Folders that it may read').fill(gate);
  await field(page, 'Environment variables').fill('KEY=value');
  await button(page, 'Save setup').click();
  await page.getByText('without a value').waitFor();
  await field(page, 'Environment variables').fill('');
  await button(page, 'Save setup').click();
  await page.getByRole('checkbox', { name: 'careless' }).waitFor();
  await field(page, 'Rounds').fill('1');
  await button(page, 'Run 1 rollout').click();
  await textIn(page.getByRole('dialog', { name: 'The run has started' })).toContain('is a draft');
  await button(page, 'Done').click();

  await textIn(page.getByRole('log')).toContain('at work');
  await button(page, 'Cancel the run').click();
  await textIn(region(page, 'Rollouts')).toContain('Cancelled');
  fs.writeFileSync(path.join(gate, 'open'), '');
  await button(page, 'Resume…').click();
  await button(page, 'Resume').click();
  await textIn(region(page, 'Rollout').getByRole('alert')).toContain('not found');
  fs.writeFileSync(path.join(gate, 'edit'), '#!/bin/sh\necho 3 | tee main.py config.json\n', { mode: 0o755 });
  await button(page, 'Retry…').click();
  await button(page, 'Retry').click();
  await textIn(region(page, 'Rollout')).toMatch(/Not all pass[^]*1 of 2 passed/);
  await tab(page, 'Report').click();
  await page.getByRole('img', { name: 'careless: request 100.0%, context 0.0%' }).waitFor();

  await chooseFromMenu(page, 'More actions', 'Pack it');
  await field(page, 'Folder').fill(gate);
  await button(page, 'Pack').click();
  await button(page, 'Done').waitFor();
  const other = await openPage({ route: '#/results' });
  await chooseFromMenu(other.page, 'From elsewhere', 'Open a pack');
  await field(other.page, 'Pack').fill(path.join(gate, 'Mine.cutpack'));
  await button(other.page, 'Open').click();
  await other.page.getByRole('img', { name: 'careless: request 100.0%, context 0.0%' }).waitFor();
});

it('refuses to run a task with a leak until that is allowed, and the report then says so', async () => {
  const user = newUser();
  const { id } = await user.json('suite', 'create', 'Open', leakingTask());
  await user.json('setup', 'add', 'idle', '--command', 'true');
  const { page } = await openPage({ user, route: `#/suites/${id}`, expected: /status of 400/ });
  await button(page, 'Run setups…').click();
  await page.getByRole('checkbox', { name: 'idle' }).check();
  await field(page, 'Rounds').fill('1');
  await button(page, 'Run 1 rollout').click();
  await textIn(page.getByRole('dialog')).toContain('old.log');
  await page.getByRole('checkbox', { name: 'Allow the leaks' }).check();
  await button(page, 'Run 1 rollout').click();
  await button(page, 'Done').click();
  await textIn(region(page, 'Rollout')).toContain('0 of 1 passed');
  await tab(page, 'Report').click();
  await page.getByText('A leak may have raised the scores').waitFor();
});

it('exports to Harbor, and imports a half-finished job down to its transcript', async () => {
  const user = newUser();
  const { id: task } = await user.json('task', 'import', taskFolder());
  const { id } = await user.json('suite', 'create', 'Far', task);
  const dataset = folderWith();
  const job = folderWith({ 'result.json': '{"n_total_trials": 3}' });
  const { page } = await openPage({ user, route: `#/suites/${id}` });
  await chooseFromMenu(page, 'More actions', 'Export to Harbor');
  await field(page, 'New or empty folder').fill(dataset);
  await button(page, 'Export').click();
  await button(page, 'Done').click();

  const name = fs.readdirSync(dataset).find((one) => fs.existsSync(path.join(dataset, one, 'task.toml')));
  writePassedTrial(job, name, 'prints', {
    'artifacts/app/train.py': 'print(2)\n',
    'agent/trajectory.json': trajectory('It prints two now.'),
  });
  await chooseFromMenu(page, 'More actions', 'Import a Harbor job');
  await field(page, 'Job folder').fill(job);
  await button(page, 'Import').click();
  await textIn(page.getByRole('dialog')).toMatch(/1 trial went into the suite Far[^]*never started 2 trials/);
  await button(page, 'Done').click();
  await tab(page, 'Grid').click();
  await page.getByRole('button', { name: / on Print/ }).click();
  await page.getByRole('link', { name: 'Transcript' }).click();
  await page.getByText('It prints two now.').waitFor();
});

it('regrades with a judge, and shows its quotes, votes and disagreement', async () => {
  const found = quote('main.py', 'print("third draft")');
  const verdicts = [pass(found), fail(found), pass(found)];
  const server = await startModelServer(scriptedJudge(() => verdicts.shift()));
  onTestFinished(server.close);
  const user = newUser();
  const task = await addTask(user, [item('tidy', 'norm', { kind: 'judge' })]);
  const { id } = await user.json('grade', task, ':original');
  const { model, url } = server.settings();
  await user.json('model', 'add', 'strict', 'compatible', model, '--url', url);
  await user.json('model', 'use', 'judge', 'strict', '--votes', 3);

  const { page } = await openPage({ user, route: `#/results/${id}` });
  await textIn(region(page, 'Score')).toContain('Undecided');
  await button(page, 'Regrade…').click();
  await textIn(page.getByRole('dialog')).toContain('Judging 1 item takes 3 calls');
  await button(page, 'Regrade').click();
  await textIn(page.getByRole('dialog')).toContain('1 verdict changed');
  await button(page, 'Done').click();
  await textIn(region(page, 'Items')).toContain('judges disagree: 2 pass, 1 fail');
  await textIn(page.getByRole('figure')).toMatch(/^print\("third draft"\)\s+main\.py:1/);
  expect(await page.getByRole('list', { name: '3 votes' }).getByRole('img', { name: 'fail' }).count()).toBe(1);
});
