import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { newApi, rubricOf } from '../support/api.js';
import { ClaudeLog } from '../support/claude-log.js';
import { folderWith, writeFiles } from '../support/files.js';
import { startModelServer } from '../support/model-server.js';
import { pass, quote, scriptedJudge } from '../support/scripted-judge.js';
import { runCommand, taskFolder, verdictsOf } from './support.js';

const git = (cwd, ...args) =>
  execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...args], { cwd, encoding: 'utf8' });

test('a suite keeps its version of a task, and repeats no rollout that it has', async () => {
  const { api } = await newApi();
  const [{ task }] = (await api.suites.create({ name: 'nightly', tasks: [{ task: taskFolder() }] })).tasks;
  await api.tasks.edit({ id: task, fields: { request: 'Something else.' } });
  await api.setups.save({ setup: { name: 'echo', agent: 'command', command: 'tail -n 1' } });
  const run = async (rounds) => (await api.rollouts.run({ suite: 'nightly', setups: ['echo'], rounds })).rollouts;
  const [first] = await run(1);
  const both = await run(2);
  expect(both).toMatchObject([first, { round: 2, version: 1 }]);
  expect((await api.rollouts.get({ id: both[1].id })).message).toBe('Write done.txt.');
  expect(await api.suites.get({ suite: 'nightly' })).toMatchObject({ running: false, tasks: [{ outdated: true }] });

  await expect(api.suites.edit({ suite: 'nightly', add: [{ task }] })).rejects.toThrow('has rollouts of version 1');
  await api.setups.save({ setup: { name: 'echo', agent: 'command', command: 'true' }, replace: true });
  await expect(run(3)).rejects.toThrow('with another `command`');
  await api.suites.remove({ suite: 'nightly' });
  expect([await api.suites.list(), await api.results.list(), await api.tasks.list()]).toMatchObject([[], [], [{}]]);
});

test('a regrade with a newer rubric runs no agent, and keeps only the decisions that still apply', async () => {
  const { api } = await newApi();
  const checks = { kept: { kind: 'person' }, mended: { kind: 'exists', path: 'typo.txt' } };
  const [before] = await runCommand(api, taskFolder({ checks }), 'touch done.txt');
  for (const item of ['kept', 'mended'])
    await api.results.decide({ id: before.result, item, verdict: 'fail', reason: 'No.' });

  const rubric = rubricOf({ ...checks, mended: { kind: 'command', run: 'test -f done.txt' } });
  await api.tasks.edit({ id: before.task, fields: { rubric } });
  const [after] = (await api.rollouts.regrade({ latest: true })).rollouts;
  expect(after).toMatchObject({ id: before.id, version: 2, started: before.started, state: 'done' });
  expect(verdictsOf(after)).toEqual({ kept: 'fail', mended: 'pass' });
  expect(await api.results.get({ id: before.result })).toMatchObject({ version: 1, score: { failed: 2 } });

  await api.tasks.edit({ id: before.task, fields: { request: 'Something else.' } });
  await expect(api.rollouts.regrade({ latest: true })).rejects.toThrow('changes the instruction');
});

test('a judged item waits for a judge, which then grades rollouts old and new', async () => {
  const { api } = await newApi();
  const task = taskFolder({ checks: { polite: { kind: 'judge' } } });
  const [before] = await runCommand(api, task, 'echo thank you kindly > done.txt');
  expect(verdictsOf(before)).toEqual({ polite: 'ungraded' });

  const server = await startModelServer(scriptedJudge(() => pass(quote('done.txt', 'thank you kindly'))));
  onTestFinished(() => server.close());
  await api.models.save(server.settings());
  const judges = ['scripted'];
  const [regraded] = (await api.rollouts.regrade({ judges })).rollouts;
  const [fresh] = await runCommand(api, task, 'echo thank you kindly > done.txt', { judges });
  expect([regraded.result, verdictsOf(regraded), verdictsOf(fresh)]).toEqual([
    before.result,
    { polite: 'pass' },
    { polite: 'pass' },
  ]);
});

test('a saved suite comes through git whole, with its history and empty folders', async () => {
  const { api } = await newApi();
  const task = taskFolder({ files: { 'workspace/.gitignore': '*.log\n', 'workspace/run.log': 'one\r\n' } });
  const workspace = path.join(task, 'workspace');
  fs.mkdirSync(path.join(workspace, 'empty'));
  git(workspace, 'init', '-q');
  git(workspace, 'commit', '-qm', 'First', '--allow-empty');
  await api.suites.create({ name: 'shared', tasks: [{ task }] });
  const { folder, warnings } = await api.suites.saveFolder({ suite: 'shared', out: folderWith() });
  expect(warnings).toEqual([expect.stringContaining('git add --force')]);

  const cloneAfter = (...add) => {
    const clone = folderWith();
    git(folder, 'init', '-q');
    git(folder, '-c', 'core.autocrlf=input', 'add', ...add);
    git(folder, 'commit', '-qm', 'Suite');
    git(folder, 'clone', '-q', '.', clone);
    return clone;
  };
  const other = (await newApi()).api;
  expect((await other.suites.open({ path: cloneAfter('.') })).warnings).toEqual([
    expect.stringMatching(/lost.*run\.log/),
  ]);
  const opened = await other.suites.open({ path: cloneAfter('--force', '.') });
  expect(opened).toMatchObject({ suite: { name: 'shared (2)' }, warnings: [] });
  const [{ output }] = await runCommand(
    other,
    opened.suite.tasks[0].task,
    'git log --format=%s; cat run.log; ls -d empty',
  );
  expect(output).toBe('First\none\r\nempty\n');
});

test('a packed suite opens elsewhere with the same rollouts, whose commands are not run there', async () => {
  const { api } = await newApi();
  const files = { 'workspace/log.jsonl': new ClaudeLog().request('Go').reply('Finished.').text() };
  const command = 'test $CUTPOINT_ROUND = 1 && echo hello | tee done.txt && cp log.jsonl ~';
  const [done] = await runCommand(api, taskFolder({ files }), command, { suite: 'packed', rounds: 2 });
  await api.results.decide({ id: done.result, item: 'done', verdict: 'fail', reason: 'Not enough.' });
  const { out } = await api.suites.pack({ suite: 'packed', out: path.join(folderWith(), 'suite.cutpoint') });

  const other = (await newApi()).api;
  await other.suites.open({ path: out });
  const view = async (client) => {
    const [one, two] = (await client.suites.get({ suite: 'packed' })).rollouts;
    const { id, suite, result, ...rollout } = await client.rollouts.get({ id: one.id });
    const { items, changes } = await client.results.get({ id: result });
    const requests = await client.sessions.requests({ session: one.session });
    return { rollout, items, changes, requests, error: two.error, ids: [id, suite].map((name) => name[0]) };
  };
  expect(await view(other)).toEqual(await view(api));
  expect(await view(other)).toMatchObject({ rollout: { output: 'hello\n' }, items: [{ grader: { verdict: 'pass' } }] });
  await expect(other.rollouts.retry()).rejects.toThrow('came from elsewhere');
  await other.suites.open({ path: out });
  expect(await other.tasks.list()).toHaveLength(1);

  const third = (await newApi()).api;
  fs.truncateSync(out, fs.statSync(out).size - 40);
  await expect(third.suites.open({ path: out })).rejects.toThrow('is damaged');
  expect([await third.suites.list(), await third.tasks.list()]).toEqual([[], []]);
});

describe('bad input is named, and adds nothing', () => {
  const agent = { name: 'a', agent: 'command', command: 'true' };
  test.each([
    ['no such setup', () => ({ setups: ['nobody'] }), 'no setup nobody'],
    ['no rounds', () => ({ rounds: 0 }), 'rounds'],
    ['a missing task', () => ({ tasks: [{ task: taskFolder() }, { task: 'nowhere' }] }), 'nowhere does not exist'],
    ['an empty rubric', () => ({ tasks: [{ task: taskFolder({ checks: {} }) }] }), 'no items'],
    ['a setup twice', () => ({ setups: ['nothing', 'nothing'] }), 'given twice'],
    ['an address for a host', () => ({ setups: [{ ...agent, hosts: ['https://a.test/'] }] }), 'Expected a host'],
    ['every loopback port', () => ({ setups: [{ ...agent, hosts: ['localhost'] }] }), 'Name the port'],
    ["a variable's value", () => ({ setups: [{ ...agent, variables: ['KEY=abc'] }] }), 'without a value'],
    ['a missing folder', () => ({ access: { allow: ['nowhere'] } }), 'nowhere does not exist'],
    ['a missing suite', () => ({ tasks: [], suite: 'nightly' }), 'no suite nightly'],
    ['a missing judge', () => ({ judges: ['nobody'] }), 'nobody'],
  ])('%s', async (_, order, message) => {
    const { api } = await newApi();
    await expect(api.rollouts.run({ tasks: [{ task: taskFolder() }], setups: [agent], ...order() })).rejects.toThrow(
      message,
    );
    expect([await api.suites.list(), await api.tasks.list()]).toEqual([[], []]);
  });

  test("a suite's folder that points outside itself", async () => {
    const { api } = await newApi();
    const folder = folderWith({ 'suite.yaml': 'name: far\ntasks: [linked]\n' });
    fs.symlinkSync(taskFolder(), path.join(folder, 'linked'));
    await expect(api.suites.open({ path: folder })).rejects.toThrow('leads out');
    writeFiles(folder, { 'suite.yaml': 'name: far\ntasks: [../other]\n' });
    await expect(api.suites.open({ path: folder })).rejects.toThrow('line 2');
  });
});
