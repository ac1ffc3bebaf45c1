import { expect, test } from 'vitest';
import { newApi } from '../support/api.js';
import { folderWith } from '../support/files.js';
import { leakingTask, runCommand, taskFolder } from './support.js';

test('a task with a leak is refused before anything is run or kept', async () => {
  const { api } = await newApi();
  const tasks = [{ task: taskFolder() }, { task: leakingTask() }];
  await expect(runCommand(api, undefined, 'true', { tasks })).rejects.toThrow(/--allow-leaks[^]*“Leaky”.*old\.log/);
  expect([await api.suites.list(), await api.tasks.list()]).toEqual([[], []]);
});

test('once it is allowed, every report says so, after a retry and in another library too', async () => {
  const { api } = await newApi();
  const tasks = [{ task: taskFolder() }, { task: leakingTask() }];
  const command = 'test "$CUTPOINT_ROUND" = 1';
  const [{ suite }] = await runCommand(api, undefined, command, { tasks, rounds: 2, allowLeaks: true });
  expect((await api.rollouts.retry()).rollouts.map(({ leaked }) => leaked)).toEqual([undefined, true]);

  const warning = 'A leak may have raised the scores: 2 runs could read an answer, in Leaky.';
  const rendered = async (format) => (await api.reports.render({ format, hideItems: true })).text;
  for (const format of ['html', 'json']) expect(await rendered(format)).toContain(warning);
  expect(await rendered('csv')).toMatch(/,leaked_runs\r\n.*,1\r\n$/);
  const folder = folderWith({ 'verdicts.csv': await rendered('verdicts') });
  expect((await api.reports.get({ verdicts: `${folder}/verdicts.csv` })).setups).toMatchObject([{ leaked: 1 }]);

  const other = (await newApi()).api;
  await other.suites.open({ path: (await api.suites.pack({ suite, out: `${folder}/suite.cutpack` })).out });
  expect((await other.reports.get({})).warnings).toContain(warning);
});

test('a study of such a task is refused too, and says so once it is allowed', async () => {
  const { api } = await newApi();
  const suite = await api.suites.create({ name: 'leaky', tasks: [{ task: leakingTask() }] });
  const setup = { name: 'agent', agent: 'command', command: 'true' };
  const source = { kind: 'suite', suite: suite.id, setup, options: [{ name: 'a' }, { name: 'b' }] };
  const order = { study: (await api.studies.create({ source })).study.id, masks: ['00'], repeats: 1 };
  await expect(api.studies.run({ ...order, detach: true })).rejects.toThrow('--allow-leaks');
  await api.studies.run({ ...order, allowLeaks: true });
  expect((await api.studies.get(order)).warnings.join()).toContain('A leak may have raised the scores');
});
