import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { parseHarborName } from '../../../src-main/features/rollouts/harbor/contract';
import { createSuite } from '../../../src-main/features/rollouts/suite-store';
import { newApi, rubricOf } from '../../support/api.js';
import { folderWith, writeFiles } from '../../support/files.js';
import { newTrialFolder, resultOf } from './containers.js';
import { exported, taskFolder, trajectory } from './support.js';

/** A library with one exported task, and a job to which `add` writes trials of it. */
async function newJob(options) {
  const { api, engine } = await newApi();
  const source = taskFolder();
  const { id } = await api.tasks.importFolder({ folder: source });
  const { name } = await exported(api, id, options);
  const job = path.join(folderWith(), 'first-run');
  const add = ({ verdict = 'pass', files = {}, said, into = job, task = name, ...about } = {}) => {
    const folder = newTrialFolder(into, name);
    const items = [{ id: 'prints', verdict, evidence: 'Seen there.' }];
    const all = {
      'result.json': JSON.stringify(resultOf(`cutpoint/${task}`, about)),
      'verifier/verdicts.json': JSON.stringify({
        format: 1,
        digest: parseHarborName(name).digest,
        items,
        ...said,
        restored: [],
        warnings: [],
      }),
      'artifacts/app/train.py': verdict === 'pass' ? 'print(2)\n' : 'print(1)\n',
      ...files,
    };
    writeFiles(folder, Object.fromEntries(Object.entries(all).filter(([, text]) => text !== undefined)));
    return folder;
  };
  const outcomes = async () =>
    (await api.reports.get()).grid[0].cells.map((runs) => runs.map(({ outcome }) => outcome));
  return { api, engine, id, source, job, add, outcomes };
}

test('trials become rollouts, whose cells lead to verdict, diff and transcript', async () => {
  const { api, job, add } = await newJob();
  const agent_result = { n_input_tokens: 900, n_cache_tokens: 400, n_output_tokens: 50, cost_usd: 0.25 };
  add({ model: 'big', agent_result, files: { 'agent/trajectory.json': trajectory('First.') } });
  add({ model: 'big', verdict: 'fail', files: { 'agent/trajectory.json': trajectory('Second.') } });
  const { suite, trials } = await api.harbor.import({ job });
  expect(suite.name).toBe('first-run');
  expect(trials[0].rollout).toMatchObject({ seconds: 30, cost: 0.25, tokens: { input: 900, output: 50, cached: 400 } });
  expect([trials[1].rollout.cost, trials[1].rollout.tokens]).toEqual([undefined, undefined]);

  const { setups, grid } = await api.reports.get({ suite: 'first-run' });
  expect(setups).toMatchObject([{ name: 'claude-code big', runs: 2, isr: 0.5, stages: [{ name: 'code' }] }]);
  const [first, second] = grid[0].cells[0];
  expect(await api.results.get({ id: first.result })).toMatchObject({
    items: [{ id: 'prints', source: 'norm', verdict: 'pass', evidence: 'Seen there.' }],
    changes: [{ path: 'train.py', change: 'changed' }],
  });
  expect((await api.sessions.list()).map(({ id }) => id).sort()).toEqual([first.session, second.session].sort());

  await api.results.decide({ id: second.result, item: 'prints', verdict: 'pass', reason: 'It does.' });
  expect((await api.reports.get()).setups[0].isr).toBe(1);
});

test('a half-finished job imports what is there and lists what is not, and later the rest', async () => {
  const { api, job, add, outcomes } = await newJob();
  const running = add({ verdict: 'fail' });
  const result = fs.readFileSync(path.join(running, 'result.json'));
  fs.rmSync(path.join(running, 'result.json'));
  add();
  add({ exception: 'ApiRateLimitError' });
  add({ files: { 'result.json': '{"id": "cut' } });
  add({ task: 'hello-world' });
  writeFiles(job, { 'result.json': JSON.stringify({ n_total_trials: 8 }) });

  const { skipped, notStarted } = await api.harbor.import({ job });
  expect(notStarted).toBe(3);
  expect(skipped.map(({ reason }) => reason).sort()).toEqual([
    expect.stringContaining('has not finished'),
    expect.stringContaining('result.json is cut off'),
    expect.stringContaining('was not exported by Cutpoint'),
  ]);
  expect(await outcomes()).toEqual([['pass', 'error']]);

  writeFiles(running, { 'result.json': result });
  expect((await api.harbor.import({ job })).trials.map(({ added }) => added)).toEqual([true, false, false]);
  expect(await outcomes()).toEqual([['pass', 'error', 'fail']]);
});

test("a retry in another job takes the error's round, and further trials are further rounds", async () => {
  const { api, job, add, outcomes } = await newJob();
  const retries = folderWith();
  add({ exception: 'EnvironmentStartTimeoutError' });
  add();
  for (const verdict of ['fail', 'pass']) add({ into: retries, verdict });
  for (const folder of [job, retries]) await api.harbor.import({ job: folder, suite: 'both' });
  expect(await outcomes()).toEqual([['fail', 'pass', 'pass']]);
});

test("only what is the agent's own doing counts as its failure", async () => {
  const { api, job, add } = await newJob();
  const manifest = JSON.stringify([{ source: '/app', status: 'failed' }]);
  const foreign = JSON.stringify({ format: 1, digest: 'other', items: [], restored: [], warnings: [] });
  const cases = [
    [{ exception: 'AgentTimeoutError' }, undefined],
    [{ exception: 'ContextWindowExceededError', said: { message: 'API Error: prompt is too long' } }, undefined],
    [{ exception: 'NonZeroAgentExitCodeError', agent_result: { n_output_tokens: 9 } }, 'NonZeroAgentExitCodeError'],
    [{ exception: 'RewardFileNotFoundError', agent_result: { n_output_tokens: 9 } }, 'RewardFileNotFoundError'],
    [{ exception: 'AgentTimeoutError', agent_result: { n_output_tokens: 0 } }, 'never got an answer'],
    [{ exception: 'AgentTimeoutError', said: { commands: [] } }, 'never got an answer'],
    [{ said: { message: 'API Error: 529 Overloaded', commands: ['ls'] } }, 'cut off. API Error: 529'],
    [{ exception: 'AgentAuthenticationError' }, 'AgentAuthenticationError: It went wrong.'],
    [{ files: { 'verifier/verdicts.json': undefined } }, 'wrote no verdicts'],
    [{ files: { 'verifier/verdicts.json': '{' } }, 'verdicts.json is cut off'],
    [{ files: { 'verifier/verdicts.json': foreign } }, "not those of this task's rubric"],
    [{ files: { 'artifacts/manifest.json': manifest } }, 'could not collect the workspace'],
    [{ verifier_result: { rewards: { reward: 1 } } }, 'contradicts its verdicts'],
  ];
  for (const [about] of cases) add({ verdict: 'fail', ...about });
  const { trials } = await api.harbor.import({ job });
  expect(trials.map(({ rollout }) => rollout.error)).toEqual(
    cases.map(([, why]) => why && expect.stringContaining(why)),
  );
  expect(trials[0].rollout.timedOut).toBe(true);
  expect((await api.reports.get()).setups).toMatchObject([{ runs: 2, unscored: { errors: 11 } }]);
});

test('missing files or a broken log lose no verdict, and no link is followed out of a trial', async () => {
  const { api, job, add } = await newJob();
  const without = { 'artifacts/app/train.py': undefined };
  add({ files: without });
  add({ files: { 'agent/trajectory.json': '{"steps": [' } });
  fs.symlinkSync(folderWith({ 'secret.txt': 'mine' }), path.join(add({ files: without }), 'artifacts/app'));
  expect((await api.harbor.import({ job })).trials).toMatchObject([
    { rollout: { state: 'done' }, warnings: [expect.stringContaining('lacks the delivered files')] },
    { rollout: { state: 'done' }, warnings: [expect.stringContaining('log was not kept')] },
    { rollout: { state: 'error', error: expect.stringContaining('leads out of the trial') } },
  ]);
});

test('agents with other options are other setups, and no key is kept', async () => {
  const { api, job, add } = await newJob({ withheld: true });
  add({ agent: 'oracle' });
  add({ kwargs: { reasoning_effort: 'high' } });
  add({ kwargs: { api_key: 'hunter2' } });
  await api.harbor.import({ job });
  expect((await api.reports.get()).setups).toMatchObject([
    { setup: 'claude-code reasoning_effort=high', withheld: true },
    { setup: expect.stringMatching(/^claude-code api_key=#[\da-f]{6}$/) },
    { setup: 'oracle', control: true },
  ]);
});

test('a job finds its task by content, in any library and at the version that ran', async () => {
  const { api, engine, id, source, job, add } = await newJob();
  add();
  const { api: other } = await newApi();
  await expect(other.harbor.import({ job })).rejects.toThrow(
    /Nothing was imported from 1 trial:\s+The library lacks its task/,
  );
  const copy = await other.tasks.importFolder({ folder: source });
  expect((await other.harbor.import({ job })).trials).toMatchObject([{ rollout: { task: copy.id } }]);

  await api.tasks.edit({ id, fields: { rubric: rubricOf({ prints: { kind: 'exists', path: 'x' } }) } });
  createSuite(engine.library, 'newer', [{ task: id, ...(await api.tasks.seal({ id })) }]);
  expect((await api.harbor.import({ job })).trials).toMatchObject([{ rollout: { version: 1 } }]);
  expect(await api.harbor.import({ job, suite: 'newer' })).toMatchObject({
    trials: [],
    skipped: [{ reason: expect.stringContaining('the suite holds version 2') }],
  });
});

test('a folder that is no job says what to give instead', async () => {
  const { api, job, add } = await newJob();
  const trial = add();
  await expect(api.harbor.import({ job: trial })).rejects.toThrow('It is one trial');
  await expect(api.harbor.import({ job: path.dirname(job) })).rejects.toThrow('one of the jobs in it: first-run');
  await expect(api.harbor.import({ job: folderWith() })).rejects.toThrow('holds no Harbor trials');
});

test('files that the job lacked are not graded as deleted', async () => {
  const { api, id, job, add } = await newJob();
  add({ files: { 'artifacts/app/train.py': undefined } });
  const { suite } = await api.harbor.import({ job });
  const checks = {
    old: { kind: 'unchanged', path: 'train.py' },
    made: { kind: 'exists', path: 'out/*.txt' },
    none: { kind: 'absent', path: 'junk' },
    says: { kind: 'contains', path: 'notes.md', text: 'x' },
    runs: { kind: 'command', run: 'test -f train.py' },
  };
  await api.tasks.edit({ id, fields: { rubric: rubricOf(checks) } });
  await api.rollouts.regrade({ target: suite.id, latest: true });
  expect((await api.reports.get()).grid[0].cells[0]).toMatchObject([{ ungraded: Object.keys(checks) }]);
});
