import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { readRubric } from '../../src-main/model/rubric-text';
import { SOURCES } from '../../src-main/model/rubric';
import { newApi } from '../api/support.js';
import { newUser } from '../support/cli.js';
import { folderWith, readFiles, ROOT, unpackRecording, writeFiles } from '../support/files.js';

const user = newUser();
const recording = unpackRecording('claude-code-study');
const folder = path.join(user.cwd, 'task');
const read = (name) => fs.readFileSync(path.join(folder, name), 'utf8');
let sample;

const hashesIn = (part) =>
  Object.fromEntries(
    Object.entries(readFiles(path.join(folder, part), null)).map(([name, bytes]) => [
      name,
      createHash('sha256').update(bytes).digest('hex'),
    ]),
  );

async function grade(task, delivery) {
  const { status, stdout } = await user.run('grade', task, delivery, '--json');
  const { items } = JSON.parse(stdout);
  expect(items.filter(({ verdict }) => verdict !== 'pass' && verdict !== 'fail')).toEqual([]);
  const failed = items.filter(({ verdict }) => verdict === 'fail');
  return { status, failed, ids: failed.map(({ id }) => id) };
}

/** A copy of the task with only some of its items, where the others would add minutes and show nothing. */
function taskWithItems(keep) {
  const items = readRubric(read('private/rubric.yaml')).items.filter(({ id }) => keep(id));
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

describe('the sample', () => {
  it('is labelled as scripted, and cut at the repair', async () => {
    expect(await user.json('sessions')).toMatchObject([{ id: sample.session, scripted: true, requests: 36 }]);
    expect(sample.request).toBe(23);
    expect(await user.json('tasks')).toMatchObject([{ id: sample.task, status: 'checked' }]);
    expect(read('instruction.md')).toContain('## Request\n\nFix the training script after the failed run.\n');
  });

  it('names each of its parts', async () => {
    const { stdout } = await user.run('sample');
    for (const part of ['session', 'task', 'suite', 'audit', 'study', 'project'])
      expect(stdout).toContain(sample[part]);
  });

  it.each([
    ['workspace', 23],
    ['private/original', 24],
    ['private/reference', 25],
  ])('has as its %s the real folder before request %i', (part, n) => {
    expect(hashesIn(part)).toEqual(recording.truth.requests[n - 1].files);
  });

  it('needs no supplied file, and its history ends before the fix', () => {
    expect(JSON.parse(read('private/provenance.json')).decisions).toEqual([]);
    const git = (...args) => execFileSync('git', ['-C', path.join(folder, 'workspace'), ...args], { encoding: 'utf8' });
    expect(git('rev-parse', '--show-toplevel').trim()).toBe(path.join(folder, 'workspace'));
    expect(git('log', '--all', '--oneline')).not.toContain('fold the scale');
    expect(git('status', '--short')).toContain(' M train.py');
  });

  it('has in its Background every rule in force, and nothing of the answer', async () => {
    const { text } = await user.json('task', 'show', sample.task);
    const cited = text.background.flatMap(({ requests }) => requests);
    const rules = recording.truth.labels.rules.filter(({ set_in }) => set_in < 23);
    for (const { set_in, ended_in } of rules) expect(cited.includes(set_in)).toBe(ended_in === null || ended_in > 23);
    expect(Math.max(...cited)).toBeLessThan(23);
    expect(read('instruction.md')).not.toMatch(/\b(cap|fold|scale|step size|division)\b/i);
  });

  it('has a dozen items or more from all five sources, each with a quote that is really there', () => {
    const { items } = readRubric(read('private/rubric.yaml'));
    expect(items.length).toBeGreaterThanOrEqual(12);
    expect(new Set(items.map(({ source }) => source))).toEqual(new Set(SOURCES));
    for (const { basis } of items) {
      const quoted = basis.file ? read(`workspace/${basis.file}`) : recording.truth.requests[basis.request - 1].text;
      expect(quoted).toContain(basis.quote);
      expect(basis.request ?? 0).toBeLessThanOrEqual(23);
    }
  });

  it('ships the recording without its answer key', () => {
    const names = execFileSync('tar', ['-tzf', path.join(ROOT, 'resources/sample/recording.tar.gz')], {
      encoding: 'utf8',
    });
    expect(
      new Set(
        names
          .trim()
          .split('\n')
          .map((name) => name.split('/')[0]),
      ),
    ).toEqual(new Set(['home', 'final']));
  });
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

describe('opening it again', () => {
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

  it('keeps the user’s edits, and brings back whatever was removed', async () => {
    const { api } = await newApi();
    const { session, task: id } = await api.sample.open();
    const fresh = await api.tasks.get({ id });
    await api.tasks.edit({ id, fields: { title: 'Mine' } });
    await api.sessions.remove({ id: session });
    await api.sample.open();
    expect(await api.tasks.get({ id })).toMatchObject({ text: { title: 'Mine' }, hasSession: true });

    await api.workspace.decide({ session, at: 23, path: 'train.py', choose: { choice: 'drop' } });
    await api.tasks.remove({ id });
    await api.sample.open();
    expect(await api.tasks.get({ id })).toMatchObject({ text: fresh.text, files: fresh.files, changes: fresh.changes });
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
