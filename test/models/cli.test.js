import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { rubricOf, smallStudy } from '../support/api.js';
import { newUser } from '../support/cli.js';
import { folderWith, ROOT } from '../support/files.js';
import { fault, KEY_VARIABLE, startModelServer } from '../support/model-server.js';
import { fail, pass, quote, scriptedJudge } from '../support/scripted-judge.js';
import { pdfOf } from '../grading/judge-support.js';

const RESULT = quote('paper.pdf', 'Accuracy rose to 0.91.');

async function setUp() {
  const server = await startModelServer(scriptedJudge(({ provider }) => (provider === 'google' ? fail : pass)(RESULT)));
  onTestFinished(server.close);
  const user = newUser({ env: server.env });
  const add = (name, provider) => {
    const { model, url } = server.settings(provider);
    return user.json('model', 'add', name, provider, model, '--url', url, '--key-env', KEY_VARIABLE);
  };
  await add('first', 'anthropic');
  return { server, user, add, delivery: folderWith({ 'paper.pdf': pdfOf(RESULT.text) }) };
}

test('sets a model up, tests it, and judges a task folder with an estimate before and the usage after', async () => {
  const { server, user, add, delivery } = await setUp();
  server.next.push({ ready: true }, fault.wrongKey());
  expect(await user.run('model', 'test', 'first')).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('answered in'),
  });
  expect(await user.run('model', 'test', 'first')).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('refused the key'),
  });

  const rubric = rubricOf({ a: { kind: 'judge' } });
  const task = folderWith({ 'task.yaml': '', 'instruction.md': 'Write it up.', 'private/rubric.yaml': rubric });
  expect(await user.json('grade', task, delivery, '--estimate')).toMatchObject({ items: 1, calls: 1 });
  expect((await user.run('grade', task, delivery, '--no-judge')).status).toBe(3);
  expect(server.heard).toHaveLength(2);

  const graded = await user.run('grade', task, delivery, '--json');
  expect([graded.status, JSON.parse(graded.stdout).items[0].file]).toEqual([0, 'paper.pdf']);
  expect(graded.stderr).toMatch(/^note: Judging 1 item takes 1 call.*\nnote: The judge used 1 call/);

  await add('second', 'google');
  await user.json('model', 'use', 'judge', 'first', 'second');
  const split = await user.run('grade', task, delivery);
  expect(split).toMatchObject({ status: 3, stdout: expect.stringMatching(/No majority.*first: pass.*second: fail/s) });
});

test('reviews a result, and reports agreement', async () => {
  const { user, delivery } = await setUp();
  const out = path.join(folderWith(), 'task');
  const { id: task } = await user.json('cut', smallStudy().log, '--at', 2, '--out', out);
  const rubric = path.join(folderWith({ 'rubric.yaml': rubricOf({ a: { kind: 'judge' } }) }), 'rubric.yaml');
  await user.json('task', 'edit', task, '--rubric', rubric);
  const { id } = await user.json('grade', task, delivery, '--no-judge');
  expect((await user.json('result', 'regrade', id)).items[0].verdict).toBe('pass');

  expect((await user.run('review', 'queue')).stdout).toBe(`${id}  a  Item a.\n`);
  expect((await user.run('review', 'show', id, 'a')).stdout).toMatch(/added +paper\.pdf.*Item a\./s);
  expect((await user.run('review', 'decide', id, 'a', 'fail')).stdout).toBe('No item is waiting.\n');
  expect((await user.run('agreement')).stdout).toMatch(
    /^first \(.*\) against a person\n.*\n +all +1 +0\.0% +0\.00 +0 +0 +1 +0\n/,
  );
});

test('scores the judge on a case', async () => {
  const { server, user } = await setUp();
  server.script = scriptedJudge(() => fail('all of it'));
  const { status, stdout } = await user.run('model', 'eval', path.join(ROOT, 'fixtures/judge/sweep.yaml'));
  expect([status, stdout]).toEqual([0, expect.stringMatching(/Right +4 of 8\n.*False fails +4 of 4\n/s)]);
});
