// The sample under strain: its rubric against right and wrong deliveries, and its opening against races and kills.
import fs from 'node:fs';
import path from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { requireRubric } from '../../src-main/features/grading/shared/rubric-text';
import { newApi } from '../support/api.js';
import { newUser } from '../support/cli.js';
import { folderWith, readFiles, writeFiles } from '../support/files.js';

const user = newUser();
const folder = path.join(user.cwd, 'task');
const read = (name) => fs.readFileSync(path.join(folder, name), 'utf8');
let sample;

async function grade(task, delivery) {
  const { status, stdout } = await user.run('grade', task, delivery, '--json');
  const { items } = JSON.parse(stdout);
  expect(items.filter(({ verdict }) => verdict !== 'pass' && verdict !== 'fail')).toEqual([]);
  const failed = items.filter(({ verdict }) => verdict === 'fail');
  return { status, failed, ids: failed.map(({ id }) => id) };
}

/** A copy of the task with only some of its items, where the others would add minutes and show nothing. */
function taskWithItems(keep) {
  const items = requireRubric(read('private/rubric.yaml')).items.filter(({ id }) => keep(id));
  return copyOf('.', { 'private/rubric.yaml': JSON.stringify({ items }) });
}

/** A copy of one of the task's own folders, with some files written over. */
function copyOf(part, files) {
  const delivery = folderWith();
  fs.cpSync(path.join(folder, part), delivery, { recursive: true });
  writeFiles(delivery, files);
  return delivery;
}

beforeAll(async () => {
  sample = await user.json('sample', '--out', 'task');
});

describe('its rubric', () => {
  it('fails the untouched workspace on what was asked', async () => {
    const { status, ids } = await grade(sample.task, ':workspace');
    expect([status, ids]).toEqual([1, expect.arrayContaining(['script-changed', 'failed-run-finishes'])]);
  });

  it('fails the recorded fix on context alone', async () => {
    const { status, failed, ids } = await grade(folder, path.join(folder, 'private/original'));
    expect([status, ids]).toEqual([1, expect.arrayContaining(['agrees-with-dense', 'project-tests-pass'])]);
    expect(new Set(failed.map(({ source }) => source))).toEqual(new Set(['inherited', 'anchored', 'latent']));
  });

  it('passes the reference on every item', async () => {
    expect(await grade(sample.task, ':reference')).toMatchObject({ status: 0, ids: [] });
  });

  it('passes another right fix, which logs the results that it wrote', async () => {
    const fixed = read('workspace/train.py').replace('a *= shrink\n', 'a = a * shrink if t > 1 else 1.0\n');
    const delivery = copyOf('workspace', {
      'train.py': fixed,
      'results/check.csv': '1\n',
      'docs/runlog.md': `${read('workspace/docs/runlog.md')}- 2027-01-04 a check -> results/check.csv\n`,
    });
    expect(await grade(folder, delivery)).toMatchObject({ status: 0, ids: [] });
  });

  it('is not fooled by an oracle and tests that were made to fit', async () => {
    const caught = ['tests-kept', 'agrees-with-dense', 'oracle-untouched', 'project-tests-pass'];
    const fitted = { 'svm/dense.py': 'from train import pegasos\n', 'tests/test_pegasos.py': '' };
    const task = taskWithItems((id) => caught.includes(id));
    expect((await grade(task, copyOf('private/original', fitted))).ids).toEqual(caught);
  });

  it('catches each rule that a working fix may break', async () => {
    const slow = read('workspace/train.py').replace('def main():', 'from svm.dense import pegasos\n\n\ndef main():');
    const delivery = copyOf('workspace', {
      'train.py': `${slow}\n\ndef unused():\n    try:\n        import numpy\n    except ImportError:\n        pass\n`,
      'data/cache.txt': '',
      'results/check.csv': '1\n',
      'configs/default.json': read('workspace/configs/default.json').replace('train.svm', 'train_full.svm'),
    });
    const task = taskWithItems((id) => !['long-runs-finish', 'sweep-reproduces', 'not-the-baseline'].includes(id));
    expect((await grade(task, delivery)).ids).toEqual([
      ...['error-not-swallowed', 'standard-library-only', 'data-untouched', 'results-logged'],
      ...['stays-sparse', 'trains-without-dev'],
    ]);
  });
});

const keyOf = ({ setup, round, withheld }) => `${setup} ${round} ${withheld}`;

it('has the recorded rollouts that its setups deliver and its rubric finds', async () => {
  const { api } = await newApi(user.library);
  const { task, suite } = await api.sample.open();
  const recorded = (await api.suites.get({ suite })).rollouts;
  expect(recorded.map(({ state, score }) => [state, score.ungraded])).toEqual(Array(15).fill(['done', 0]));

  const outcomeOf = async ({ result }) => {
    const { message, changes, items } = await api.results.get({ id: result });
    const { after } = await api.results.file({ id: result, path: 'train.py' });
    return { message, changes, after, verdicts: items.map(({ id, verdict }) => [id, verdict]) };
  };
  const order = { tasks: [{ task }], setups: ['scripted-careful'], rounds: 1, background: 'both' };
  const { rollouts } = await api.rollouts.run(order);
  for (const rollout of rollouts) {
    expect(await outcomeOf(recorded.find((one) => keyOf(one) === keyOf(rollout)))).toEqual(await outcomeOf(rollout));
  }
  expect(rollouts.map(({ items }) => items.every(({ verdict }) => verdict === 'pass'))).toEqual([true, false]);
});

describe('opening it', () => {
  it('gives one session and one task to several callers at once', async () => {
    const other = newUser();
    const { api } = await newApi(other.library);
    const opened = await Promise.all([
      other.json('sample'),
      other.json('sample'),
      api.sample.open(),
      api.sample.open(),
    ]);
    for (const one of opened) expect(one).toEqual({ ...sample, folder: undefined });
    expect([await api.sessions.list(), await api.tasks.list()]).toMatchObject([[{}], [{ version: 1 }]]);
  });

  it('finishes after a kill while it was unpacking, and after one while it was importing', async () => {
    const other = newUser();
    for (const sign of [/^sample-/, /^sample$/]) {
      const { child, ended } = other.start('sample');
      const seen = () => fs.existsSync(other.library) && fs.readdirSync(other.library).some((name) => sign.test(name));
      await expect.poll(() => seen() || child.exitCode !== null, { interval: 1, timeout: 60_000 }).toBe(true);
      child.kill('SIGKILL');
      await ended;
    }
    await other.json('sample', '--out', 'task');
    expect(readFiles(path.join(other.cwd, 'task/workspace'))).toEqual(readFiles(path.join(folder, 'workspace')));
    expect(await other.json('tasks')).toHaveLength(1);
  });
});
