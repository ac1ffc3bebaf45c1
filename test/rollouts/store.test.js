import { beforeEach, expect, test } from 'vitest';
import { MIGRATIONS } from '../../src-main/app/migrations';
import { Setup } from '../../src-main/features/agents/shared/setup';
import { decideItem, deleteResult, getResult, listResults } from '../../src-main/features/results/store';
import { planRollouts, RolloutClaims } from '../../src-main/features/rollouts/queue-store';
import { listRollouts, recordRollout } from '../../src-main/features/rollouts/store';
import { createSuite, getSuite, listSuites } from '../../src-main/features/rollouts/suite-store';
import { Provenance } from '../../src-main/features/tasks/shared/task';
import { createTask, deleteTask } from '../../src-main/features/tasks/store';
import { toFileEntry, toFolder } from '../../src-main/platform/folders/folder';
import { runJob } from '../../src-main/platform/jobs';
import { openLibrary } from '../../src-main/platform/library/library';
import { ClaudeLog } from '../support/claude-log.js';
import { folderWith } from '../support/files.js';

let library;
let task;

beforeEach(async () => {
  library = openLibrary(folderWith(), MIGRATIONS);
  const sections = { background: [], inReplyTo: '', request: 'Do it', requirements: '', environment: '' };
  const text = { ...sections, title: 'One', stages: [], limits: {}, rubric: 'items: []\n' };
  task = await createTask(library, { text, provenance: Provenance.parse({}), parts: {} });
  createSuite(library, 'small', [{ task, version: 1 }]);
  return () => library.db.close();
});

const record = (fields) =>
  recordRollout(library, {
    suite: 'small',
    task,
    setup: Setup.parse({ name: 'far', agent: 'external', model: 'm' }),
    round: 1,
    outcome: {
      delivery: { label: 'far', files: toFolder([['a', toFileEntry('a')]]), message: 'Done.', warnings: [] },
      items: [{ id: 'a', text: 'A', source: 'contract', dimension: 'correctness', verdict: 'fail', evidence: 'No.' }],
      sandboxed: true,
    },
    ...fields,
  });

test('a rollout from elsewhere is kept once, with its log, and follows a person’s decision', async () => {
  const log = new ClaudeLog().request('Do it').reply('Done.').save();
  const { rollout } = await record({ log, seconds: 4, tokens: { input: 10, output: 2 } });
  expect((await record()).added).toBe(false);
  expect(listResults(library)).toHaveLength(1);
  decideItem(library, rollout.result, 'a', { verdict: 'pass', reason: 'It is fine.' });
  expect(listRollouts(library, 'small')).toMatchObject([
    { state: 'done', seconds: 4, session: expect.stringMatching(/^s-/), items: [{ verdict: 'pass' }] },
  ]);
  expect(listSuites(library)).toMatchObject([{ tasks: 1, setups: ['far'], rollouts: { done: 1, error: 0 } }]);
});

test('a log that cannot be read is a warning, and a later delivery replaces an error', async () => {
  await record({ outcome: { error: 'No container.' } });
  expect(listRollouts(library, 'small')).toMatchObject([{ state: 'error', error: 'No container.', items: [] }]);
  const { rollout } = await record({ log: `${folderWith({ 'log.jsonl': 'x' })}/log.jsonl` });
  expect(rollout).toMatchObject({ state: 'done', error: undefined });
  expect(getResult(library, rollout.result).warnings).toEqual([expect.stringContaining('log was not kept')]);
});

test('two setups are never pooled under one name', async () => {
  await record();
  const setup = Setup.parse({ name: 'far', agent: 'external', model: 'other' });
  await expect(record({ setup, round: 2 })).rejects.toThrow(/another `model`/);
});

test('a removed result leaves an error, and a removed task takes its rollouts along', async () => {
  deleteResult(library, (await record()).rollout.result);
  expect(listRollouts(library, 'small')).toMatchObject([{ state: 'error', result: undefined }]);
  await record();
  deleteTask(library, task);
  expect(listRollouts(library, 'small')).toEqual([]);
});

test('a job keeps its rollouts while its owner lives, however long it was silent, and no longer', async () => {
  const setups = [Setup.parse({ name: 'nothing', agent: 'nothing' })];
  const [{ id }] = planRollouts(library, getSuite(library, 'small'), { setups, rounds: 1, arms: ['shown'] });
  const take = ({ job }) => new RolloutClaims(library, job).claim([id], ['queued']).length;
  await runJob(library, 'First', async (first) => {
    expect(take(first)).toBe(1);
    library.db.exec('UPDATE jobs SET heartbeat = 0');
    expect(await runJob(library, 'Second', async (second) => take(second))).toBe(0);
  });
  // As a restarted container leaves it: a fresh row, under this very process id.
  library.db
    .prepare("INSERT INTO jobs (id, title, owner, started, heartbeat) VALUES (1, 'First', ?, 0, ?)")
    .run(process.pid, Date.now());
  expect(await runJob(library, 'Third', async (third) => take(third))).toBe(1);
});
