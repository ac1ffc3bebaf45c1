// What `retry` and `resume` take over from the run that they continue.
import { expect, test } from 'vitest';
import { newApi, rubricOf } from '../support/api.js';
import { get, serve, taskFolder } from './support.js';

const FLAKY = { name: 'flaky', agent: 'command', command: 'test "$CUTPOINT_ROUND" = 1 && touch done.txt' };
const states = ({ rollouts }) => rollouts.map(({ setup, state }) => `${setup} ${state}`);

test('a retry never runs the old command of a setup that was edited', async () => {
  const { api } = await newApi();
  const other = { ...FLAKY, name: 'other' };
  for (const setup of [FLAKY, other]) await api.setups.save({ setup });
  await api.rollouts.run({ tasks: [{ task: taskFolder() }], setups: ['flaky', 'other'], rounds: 2 });
  await api.setups.save({ setup: { ...FLAKY, command: 'touch done.txt' }, replace: true });

  const retried = await api.rollouts.retry();
  expect(states(retried)).toEqual(['other error']);
  expect(retried.warnings).toEqual([expect.stringMatching(/^1 rollout of flaky cannot be run.*`command`.*new name/)]);
  const { id } = (await api.suites.get({ suite: retried.suite.id })).rollouts[2];
  await expect(api.rollouts.retry({ target: id })).rejects.toThrow('flaky cannot be run');

  await api.setups.save({ setup: FLAKY, replace: true });
  expect(states(await api.rollouts.retry({ target: id }))).toEqual(['flaky error']);
});

test('nor does a resume', async () => {
  const { api } = await newApi();
  const setup = { ...FLAKY, command: `${FLAKY.command} || sleep 600` };
  await api.setups.save({ setup });
  const run = { tasks: [{ task: taskFolder() }], setups: ['flaky'], rounds: 2, parallel: 1, detach: true };
  const { suite } = await api.rollouts.run(run);
  const eventually = (read) => expect.poll(read, { timeout: 30_000 });
  await eventually(() => api.suites.get({ suite: suite.id }).then(states)).toEqual(['flaky done', 'flaky running']);
  await api.rollouts.cancel({ target: suite.id });
  await eventually(() => api.jobs.list()).toEqual([]);

  await api.setups.save({ setup: FLAKY, replace: true });
  await expect(api.rollouts.resume()).rejects.toThrow('flaky cannot be run');
});

test('a retry runs as many at once as its run did', async () => {
  const { api } = await newApi();
  // More than the default. No agent is answered until all have asked, so a smaller pool runs out of time.
  const parallel = 5;
  const waiting = [];
  let isUp = false;
  const meet = (go) => waiting.push(go) === parallel && waiting.forEach((one) => one('met'));
  const port = await serve(() => (isUp ? new Promise(meet) : 'down'));
  const command = `test "$(${get(port)})" = met && touch done.txt`;
  const setups = [{ ...FLAKY, command, ports: [port], minutes: 0.5 }];
  await api.rollouts.run({ tasks: [{ task: taskFolder() }], setups, rounds: parallel, parallel });
  isUp = true;
  const { rollouts } = await api.rollouts.retry();
  expect(rollouts.map(({ items }) => items[0]?.verdict)).toEqual(Array(parallel).fill('pass'));
});

const importTask = async (api) => (await api.tasks.importFolder({ folder: taskFolder() })).id;
const OTHER_RUBRIC = { rubric: rubricOf({ other: { kind: 'exists', path: 'other.txt' } }) };

test('running a suite again says which tasks run without their edits', async () => {
  const { api } = await newApi();
  const task = await importTask(api);
  const order = { suite: 'S', setups: [FLAKY], rounds: 2 };
  await api.rollouts.run({ ...order, tasks: [{ task }] });
  await api.tasks.edit({ id: task, fields: OTHER_RUBRIC });
  const warning = expect.stringContaining(`${task} has been edited`);
  expect((await api.rollouts.retry()).warnings).toEqual([warning]);
  expect((await api.rollouts.run(order)).warnings).toContainEqual(warning);
  await api.rollouts.regrade({ latest: true });
  expect((await api.rollouts.retry()).warnings).toEqual([]);
});

test.each([
  ['its task', (api, { task }) => api.tasks.remove({ id: task })],
  ['its place in the suite', (api, { task }) => api.suites.edit({ suite: 'S', remove: [task] })],
  ['its result', (api, { result }) => api.results.remove({ id: result })],
])('restoring %s does not pool a rollout with those of an edited setup', async (_, remove) => {
  const { api } = await newApi();
  const run = async (command) => {
    const tasks = [{ task: await importTask(api) }];
    return (await api.rollouts.run({ suite: 'S', tasks, setups: [{ ...FLAKY, command }], rounds: 1 })).rollouts[0];
  };
  const old = await run('echo old');
  await remove(api, old);
  await run('touch done.txt');
  await api.trash.restore();
  expect(states(await api.suites.get({ suite: 'S' })).sort()).toEqual(['flaky done', 'flaky error']);
  expect((await api.rollouts.get({ id: old.id })).error).toContain('Its setup changed');
  expect((await api.results.get({ id: old.result })).score.failed).toBe(1);
});

test.each([
  ['a regrade', (api) => api.rollouts.regrade({ latest: true })],
  ['pinning', (api, task) => api.suites.edit({ suite: 'S', add: [{ task }] })],
])('a restored result does not count for the version to which %s moved its suite', async (_, move) => {
  const { api } = await newApi();
  const task = await importTask(api);
  const { rollouts } = await api.rollouts.run({ suite: 'S', tasks: [{ task }], setups: [FLAKY], rounds: 1 });
  await api.results.remove({ id: rollouts[0].result });
  await api.tasks.edit({ id: task, fields: OTHER_RUBRIC });
  await move(api, task);
  await api.trash.restore();
  expect((await api.rollouts.get({ id: rollouts[0].id })).error).toContain('Its task changed');
  expect((await api.rollouts.retry()).rollouts).toMatchObject([{ state: 'done', items: [{ id: 'other' }] }]);
});
