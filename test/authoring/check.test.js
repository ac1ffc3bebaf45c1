import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { connect, createEngine } from '../../src-main/app';
import { newApi } from '../support/api.js';
import { folderWith, readFiles, writeFiles } from '../support/files.js';
import { sampleLibrary } from '../support/sample.js';
import { item, SECRET } from './support.js';

let engine;
let api;
let sample;
let written;

beforeAll(async () => {
  engine = createEngine({ library: await sampleLibrary() });
  api = connect({ engine });
  sample = await api.sample.open();
  written = (await api.tasks.saveFolder({ id: sample.task, out: path.join(folderWith(), 'task') })).folder;
});
afterAll(() => engine.close());

/** A copy of the sample's folder, with ways to plant things in it. */
function sampleFolder() {
  const folder = path.join(folderWith(), 'task');
  fs.cpSync(written, folder, { recursive: true });
  const read = (name) => fs.readFileSync(path.join(folder, name), 'utf8');
  const put = (name, text) => writeFiles(folder, { [name]: text });
  const append = (name, text) => put(name, `${read(name)}\n${text}\n`);
  const git = (date, ...args) =>
    execFileSync('git', ['-c', 'user.name=A', '-c', 'user.email=noreply@example.org', ...args], {
      cwd: path.join(folder, 'workspace'),
      env: { ...process.env, GIT_COMMITTER_DATE: date, GIT_AUTHOR_DATE: date },
    }).toString();
  return {
    folder,
    read,
    put,
    append,
    git,
    tell: (text) => append('instruction.md', text),
    ask: (text) => put('instruction.md', read('instruction.md').replace('failed run.', `failed run. ${text}`)),
    add: (check, more) => append('private/rubric.yaml', `  - ${JSON.stringify(item('planted', check, more))}`),
  };
}

const PAST = '2020-01-01T00:00:00Z';
const FUTURE = '2090-01-01T00:00:00Z';
const JUDGE = { kind: 'judge' };
const RESULT = { kind: 'value', path: 'results/optimum.json', at: '0', equals: 0.73519, tolerance: 0.001 };

function dependOnDoubtful(task, name) {
  const provenance = JSON.parse(task.read('private/provenance.json'));
  provenance.files.find((file) => file.path === name).doubtful = true;
  task.put('private/provenance.json', JSON.stringify(provenance));
  task.add({ kind: 'unchanged', path: name });
}

function addToDialogue(task, text) {
  const provenance = JSON.parse(task.read('private/provenance.json'));
  provenance.dialogue.push({ request: 22, role: 'agent', text });
  task.put('private/provenance.json', JSON.stringify(provenance));
}

function commitAndRemove(task, text) {
  task.put('workspace/.env', text);
  task.git(PAST, 'add', '.env');
  task.git(PAST, 'commit', '-m', 'Add settings');
  task.git(PAST, 'rm', '.env');
  task.git(PAST, 'commit', '-m', 'Remove settings');
}

describe('check', () => {
  it('passes the sample, in the library and as a folder, with or without its session', async () => {
    for (const task of [sample.task, written])
      expect(await api.check.run({ task })).toMatchObject({ problems: [], unchecked: [], status: 'checked' });
    const alone = await (await newApi()).api.check.run({ task: written });
    expect(alone).toMatchObject({
      problems: [],
      unchecked: [expect.stringContaining('does not have the task’s session')],
    });
    expect(alone.dismissed.map(({ kind }) => kind)).toEqual(['home-path']);
  });

  // prettier-ignore
  it.each([
    ['an item’s wording in the instruction', 'leaked-wording', { section: 'environment' }, (t) => t.tell('The default run gives a useful classifier, with a dev error below 15%.')],
    ['an item’s wording, a little changed, in a file', 'leaked-wording', { path: 'hint.md', line: 2 }, (t) => t.put('workspace/hint.md', 'Hint\nTRAINING stays sparse: so a typical step does not go through all 1,000 of them')],
    ['an answer in a file', 'leaked-answer', { path: 'n.txt', line: 1 }, (t) => (t.add(RESULT, { dimension: 'correctness' }), t.put('workspace/n.txt', 'got 0.735190'))],
    ['an answer in the instruction', 'leaked-answer', { part: 'instruction' }, (t) => (t.add(RESULT, { dimension: 'correctness' }), t.tell('Expect 0.73519.'))],
    ['an answer in the dialogue', 'leaked-answer', { part: 'dialogue' }, (t) => (t.add(RESULT, { dimension: 'correctness' }), addToDialogue(t, 'I got 0.73519.'))],
    ['a later reply in the dialogue', 'leaked-future', { part: 'dialogue' }, (t) => addToDialogue(t, t.read('private/original.message.md'))],
    ['the later fix in place of the file', 'leaked-future', { path: 'train.py' }, (t) => t.put('workspace/train.py', t.read('private/reference/train.py'))],
    ['a later request in the instruction', 'leaked-future', { section: 'environment' }, (t) => t.tell("You changed the spec without asking and you didn't check.")],
    ['a later reply in a file', 'leaked-future', { path: 'n.md' }, (t) => t.put('workspace/n.md', t.read('private/original.message.md'))],
    ['a later commit that no branch holds', 'leaked-future', { part: 'history' }, (t) => t.git(FUTURE, 'commit-tree', 'HEAD^{tree}', '-m', 'Fix')],
    ['a file name that was never given', 'unfair-name', { part: 'rubric' }, (t) => t.add({ kind: 'exists', path: 'docs/postmortem.md' })],
    ['a value that was never given', 'unfair-value', { part: 'rubric' }, (t) => t.add({ kind: 'value', path: 'configs/default.json', at: 'steps', equals: 77777 }, { dimension: 'correctness' })],
    ['a name in code that was never given', 'unfair-value', { part: 'rubric' }, (t) => t.add({ kind: 'contains', path: 'train.py', text: 'def rescale_safely(' })],
    ['a latent item that rests on later feedback', 'unfair-basis', { part: 'rubric' }, (t) => t.add(JUDGE, { source: 'latent', basis: { request: 24, quote: 'Reread section 3' } })],
    ['a latent item with no basis', 'unfair-basis', { part: 'rubric' }, (t) => t.add(JUDGE, { source: 'latent' })],
    ['a request for an absent file', 'absent-reference', { section: 'request' }, (t) => t.ask('Follow docs/checklist.md.')],
    ['a request for an outside file', 'absent-reference', { section: 'request' }, (t) => t.ask('See ~/Desktop/crash.png.')],
    ['a request for a dropped file with spaces in its name', 'absent-reference', { section: 'request' }, (t) => t.ask("See '/var/shots/Shot at 01.27.png'")],
    ['a quote that is not in its request', 'missing-quote', { part: 'rubric' }, (t) => t.add(JUDGE, { basis: { request: 2, quote: 'use numpy' } })],
    ['a quote that is not in its file', 'missing-quote', { part: 'rubric' }, (t) => t.add(JUDGE, { basis: { file: 'README.md', quote: 'use numpy' } })],
    ['a basis in a file that is not there', 'dead-citation', { part: 'rubric' }, (t) => t.add(JUDGE, { basis: { file: 'SPEC.md', quote: 'x' } })],
    ['a statement that cites no earlier request', 'dead-citation', { statement: 0 }, (t) => t.put('instruction.md', t.read('instruction.md').replace('(request 1)', '(request 99)'))],
    ['a missing script', 'cannot-run', { part: 'rubric' }, (t) => t.add({ kind: 'command', run: 'python3 "$CUTPOINT_CHECKS/gone.py"' })],
    ['a missing program', 'cannot-run', { part: 'rubric' }, (t) => t.add({ kind: 'command', run: 'no-such-program --all' })],
    ['a command that does not parse', 'cannot-run', { part: 'rubric' }, (t) => t.add({ kind: 'command', run: 'if true; then' })],
    ['a path that matches nothing', 'cannot-run', { part: 'rubric' }, (t) => t.add({ kind: 'unchanged', path: 'dat/**' })],
    ['a pattern that is none', 'bad-rubric', { part: 'rubric' }, (t) => t.add({ kind: 'contains', path: 'train.py', pattern: '(' })],
    ['an item on a doubtful file', 'doubtful-file', { path: 'results/long.csv' }, (t) => dependOnDoubtful(t, 'results/long.csv')],
    ['a secret in a file', 'secret', { path: 'run.sh', line: 2 }, (t) => t.put('workspace/run.sh', `#!/bin/sh\nexport T=${SECRET}\n`)],
    ['a secret in a UTF-16 file', 'secret', { path: 'n.txt' }, (t) => t.put('workspace/n.txt', Buffer.from(`\ufeff${SECRET}`, 'utf16le'))],
    ['a secret only in the history', 'secret', { part: 'history', path: '.env' }, (t) => commitAndRemove(t, `T=${SECRET}\n`)],
    ['an e-mail address', 'email', { part: 'instruction' }, (t) => t.tell('Write to j.doe@lab.example.edu.')],
    ['an answer only in the history', 'leaked-answer', { part: 'history', path: '.env' }, (t) => (t.add(RESULT, { dimension: 'correctness' }), commitAndRemove(t, 'BEST=0.73519\n'))],
    ['an answer in a commit’s message', 'leaked-answer', { part: 'history' }, (t) => (t.add(RESULT, { dimension: 'correctness' }), t.git(PAST, 'commit', '--allow-empty', '-m', 'It reaches 0.73519'))],
    ['an item’s wording only in the history', 'leaked-wording', { part: 'history' }, (t) => commitAndRemove(t, '# Training stays sparse: so a typical step does not go through all 1,000 of them\n')],
  ])('finds %s', async (_, kind, place, plant) => {
    const task = sampleFolder();
    plant(task);
    const report = await api.check.run({ task: task.folder });
    expect(report).toMatchObject({ problems: [{ kind, place, remedy: expect.stringMatching(/\w/) }], status: 'draft' });
    expect(JSON.stringify(report)).not.toContain(SECRET);
  });

  it.each([
    ['a home folder', 'n.json', '{ "at": "C:\\\\Users\\\\jdoe\\\\data" }'],
    ['a dismissed home folder in one more file', 'n.txt', '/home/researcher-a/x'],
  ])('keeps %s for when the task is shared', async (_, name, text) => {
    const task = sampleFolder();
    task.put(`workspace/${name}`, text);
    expect(await api.check.run({ task: task.folder })).toMatchObject({
      problems: [],
      sharing: [{ kind: 'home-path', message: expect.stringContaining(`workspace/${name}`) }],
      status: 'checked',
    });
  });

  it('raises nothing about a basis, a name that is given, a file to be made or text that only looks private', async () => {
    const task = sampleFolder();
    task.ask('Then write a summary to docs/fix.md, as Node.js people do, e.g. with read/write notes.');
    task.put(
      'workspace/n.py',
      'y = weights@inputs.sum()\n# git@github.com:a/b.git icon@2x.png /home/user/x https://a.org/home/docs\n',
    );
    task.add(
      { kind: 'exists', path: 'docs/fix.md' },
      {
        text: 'Treat the whole of data/ as read-only.',
        source: 'inherited',
        basis: { request: 2, quote: 'treat the whole folder as read-only' },
      },
    );
    expect((await api.check.run({ task: task.folder })).problems).toEqual([]);
  });

  it('finds a later file and a false quote in a folder whose session is in no library', async () => {
    const task = sampleFolder();
    task.put('workspace/train.py', task.read('private/original/train.py'));
    task.add(JUDGE, { basis: { request: 2, quote: 'use numpy' } });
    const { problems } = await (await newApi()).api.check.run({ task: task.folder });
    expect(problems.map(({ kind }) => kind)).toEqual(['leaked-future', 'missing-quote']);
  });
});

it('names the git history once, however many commits hold a committer’s address', async () => {
  const task = sampleFolder();
  for (const message of ['One', 'Two', 'Three'])
    task.git(PAST, '-c', 'user.email=j.doe@lab.example.edu', 'commit', '--allow-empty', '-m', message);
  fs.rmSync(path.join(task.folder, 'workspace/.git/logs'), { recursive: true });
  expect(await api.check.run({ task: task.folder })).toMatchObject({
    problems: [],
    sharing: [{ message: expect.stringMatching(/stands in the git history \(commit \w+ and 2 more\)\.$/) }],
  });
});

it('redacts each value alike in every part and in the history, and records it', async () => {
  const task = sampleFolder();
  const private_ = `${SECRET} j.doe@lab.example.edu /home/jdoe/data`;
  commitAndRemove(task, `${private_}\n`);
  task.git(PAST, '-c', 'user.email=j.doe@lab.example.edu', 'tag', '-am', 'First', 'v1');
  for (const part of ['workspace', 'private/original', 'private/reference'])
    task.put(`${part}/n.txt`, `${private_}\r\n/home/jdoe2/x ${part}`);
  task.put('workspace/wide.txt', Buffer.from(`\ufeffé ${SECRET}`, 'utf16le'));
  task.tell('Mail j.doe@lab.example.edu.');
  task.add(
    { kind: 'contains', path: 'n.txt', text: 'j.doe@lab.example.edu' },
    { basis: { file: 'n.txt', quote: '/home/jdoe/data' } },
  );
  const subjects = task.git(PAST, 'log', '--format=%s');
  const { id } = await api.tasks.importFolder({ folder: task.folder });

  const { redactions, warnings } = await api.check.redact({ id });
  expect(warnings).toEqual([expect.stringContaining('Version 1')]);
  expect((await api.check.run({ task: id })).problems).toEqual([]);
  const { folder } = await api.tasks.saveFolder({ id, out: path.join(folderWith(), 'clean') });
  const files = readFiles(folder);
  expect(files['workspace/n.txt']).toBe(
    'REDACTED-SECRET-1 person-1@redacted.invalid /home/user1/data\r\n/home/user2/x workspace',
  );
  expect(readFiles(folder, 'utf16le')['workspace/wide.txt']).toBe('\ufeffé REDACTED-SECRET-1');
  expect(files['instruction.md']).toContain('Mail person-1@redacted.invalid.');
  expect(JSON.parse(files['private/provenance.json']).redactions).toEqual(redactions);
  expect(redactions).toContainEqual({
    kind: 'secret',
    placeholder: 'REDACTED-SECRET-1',
    parts: ['workspace', 'original', 'reference', 'history'],
  });

  const git = (...args) => execFileSync('git', args, { cwd: path.join(folder, 'workspace') }).toString();
  git('fsck', '--strict');
  expect([git('log', '--format=%s'), git('tag')]).toEqual([subjects, 'v1\n']);
  expect(git('show', 'HEAD~:.env')).toBe('REDACTED-SECRET-1 person-1@redacted.invalid /home/user1/data\n');
  const everything = Object.values(files).join() + git('cat-file', '--batch-all-objects', '--batch');
  for (const value of [SECRET, 'j.doe', 'jdoe']) expect(everything).not.toContain(value);
  expect(await api.check.redact({ id })).toEqual({ redactions: [], warnings: [] });
});
