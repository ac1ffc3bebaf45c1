import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { taskFolder } from '../rollouts/support.js';
import { newApi, rubricOf, smallStudy } from '../support/api.js';
import { newUser } from '../support/cli.js';
import { folderWith } from '../support/files.js';
import { startModelServer } from '../support/model-server.js';
import { fail, scriptedJudge } from '../support/scripted-judge.js';

async function newUserWithJudge() {
  const model = await startModelServer(scriptedJudge(() => fail('Nowhere to be seen.')));
  onTestFinished(model.close);
  const user = newUser();
  const { model: name, url } = model.settings();
  await user.json('model', 'add', 'scripted', 'compatible', name, '--url', url);
  return user;
}

test('a decision is blind only if the judge’s verdict was not printed before it', async () => {
  const user = await newUserWithJudge();
  const { id: task } = await user.json('cut', smallStudy().log, '--at', 2);
  const rubric = path.join(folderWith({ 'r.yaml': rubricOf({ a: { kind: 'judge' } }) }), 'r.yaml');
  await user.json('task', 'edit', task, '--rubric', rubric);
  const [, shown] = /Result (r-\w+)/.exec((await user.run('grade', task, ':original')).stdout);
  const { id: unseen } = await user.json('grade', task, ':workspace');
  const { entries } = await user.json('review', 'queue');
  expect(entries.filter(({ seen }) => seen).map(({ result }) => result)).toEqual([shown]);

  expect((await user.run('review', 'decide', shown, 'a', 'fail')).stderr).toContain('is not blind');
  await user.json('review', 'decide', unseen, 'a', 'pass');
  await user.run('result', 'show', unseen);
  await user.json('review', 'decide', unseen, 'a', 'fail');
  expect(await user.json('agreement')).toMatchObject([{ all: { items: 1, bothFail: 0, onlySecond: 1 } }]);
});

async function newJudgedTask() {
  const { api } = await newApi((await newUserWithJudge()).library);
  const folder = taskFolder({ checks: { a: { kind: 'judge' }, b: { kind: 'judge' } } });
  return { api, task: (await api.tasks.importFolder({ folder })).id };
}

test('grading a delivery again does not make its verdicts unseen', async () => {
  const { api, task } = await newJudgedTask();
  const grade = async () => (await api.results.grade({ task, delivery: 'workspace' })).id;
  await api.review.markSeen({ result: await grade() });
  const result = await grade();
  expect((await api.review.queue()).entries.map(({ seen }) => seen)).toEqual([true, true, true, true]);
  expect(await api.review.decide({ result, item: 'a', verdict: 'fail' })).toEqual({ blind: false });
});

test('a rollout is reviewed once, and counts once, when its suite moves to a newer version', async () => {
  const { api, task } = await newJudgedTask();
  const setups = [{ name: 'agent', agent: 'command', command: 'touch done.txt' }];
  const { rollouts } = await api.rollouts.run({ tasks: [{ task }], setups, rounds: 1 });
  await api.review.decide({ result: rollouts[0].result, item: 'a', verdict: 'fail' });
  await api.tasks.edit({ id: task, fields: { title: 'Renamed' } });
  const [{ result }] = (await api.rollouts.regrade({ latest: true })).rollouts;

  expect(await api.review.queue()).toMatchObject({ entries: [{ result, item: 'b' }], decided: 1 });
  await api.review.decide({ result, item: 'b', verdict: 'pass' });
  for (const withOverrides of [false, true])
    expect(await api.review.agreement({ withOverrides })).toMatchObject([{ all: { items: 2, bothFail: 1 } }]);
});

test('a printed report makes seen the runs whose failed items it lists', async () => {
  const user = await newUserWithJudge();
  const { api } = await newApi(user.library);
  const checks = { a: { kind: 'judge' }, b: { kind: 'exists', path: 'done.txt' } };
  const { id: task } = await api.tasks.importFolder({ folder: taskFolder({ checks }) });
  const setups = [{ name: 'agent', agent: 'command', command: 'touch done.txt' }];
  const [{ result }] = (await api.rollouts.run({ tasks: [{ task }], setups, rounds: 1 })).rollouts;
  const listSeen = async () => (await api.review.queue()).entries.flatMap((entry) => (entry.seen ? entry.result : []));
  await user.json('report');
  expect(await listSeen()).toEqual([]);
  expect((await user.run('report')).stdout).toContain(result);
  expect(await listSeen()).toEqual([result]);
});
