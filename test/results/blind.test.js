import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { rubricOf, smallStudy } from '../support/api.js';
import { newUser } from '../support/cli.js';
import { folderWith } from '../support/files.js';
import { startModelServer } from '../support/model-server.js';
import { fail, scriptedJudge } from '../support/scripted-judge.js';

test('a decision is blind only if the judge’s verdict was not printed before it', async () => {
  const model = await startModelServer(scriptedJudge(() => fail('Nowhere to be seen.')));
  onTestFinished(model.close);
  const user = newUser();
  const { model: name, url } = model.settings();
  await user.json('model', 'add', 'scripted', 'compatible', name, '--url', url);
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
