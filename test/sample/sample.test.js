import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { requireRubric } from '../../src-main/features/grading/shared/rubric-text';
import { SOURCES } from '../../src-main/features/grading/shared/rubric';
import { newApi } from '../support/api.js';
import { newUser } from '../support/cli.js';
import { readFiles, ROOT, unpackRecording } from '../support/files.js';
import { sampleLibrary } from '../support/sample.js';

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
    const { items } = requireRubric(read('private/rubric.yaml'));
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

describe('opening it again', () => {
  it('keeps the user’s edits, and brings back whatever was removed', async () => {
    const { api } = await newApi(await sampleLibrary());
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
});
