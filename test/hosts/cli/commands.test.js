import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { CERTAINTY_LIMITS } from '../../../src-main/features/replay/shared/workspace';
import { AT_CUT, RUBRIC, rubricOf, smallStudy } from '../../support/api.js';
import { newUser } from '../../support/cli.js';
import { folderWith, readFiles, writeFiles } from '../../support/files.js';

const user = newUser();
const study = smallStudy({ home: user.home });
const filesIn = (name) => readFiles(path.join(user.cwd, name));
let session;

/** Runs a command that has to succeed, and returns what a person would read. */
async function printed(...args) {
  const { status, stdout, stderr } = await user.run(...args);
  expect(status, stderr).toBe(0);
  return stdout;
}

async function newTask(rubric = RUBRIC) {
  const { id } = await user.json('cut', session, '--at', 2);
  await printed('task', 'edit', id, '--rubric', path.join(folderWith({ 'rubric.yaml': rubric }), 'rubric.yaml'));
  return id;
}

beforeAll(async () => {
  expect(await user.json('sessions', '--found')).toMatchObject([{ log: study.log }]);
  const imported = await user.json('import', study.log);
  expect(imported).toMatchObject([{ id: expect.stringMatching(/^s-/), format: 'claude-code', requests: 3 }]);
  session = imported[0].id;
});

describe('sessions', () => {
  it('lists requests whole, from a log or from the library', async () => {
    const requests = await user.json('requests', study.log);
    expect(requests.map(({ n, text }) => [n, text])).toEqual([
      [1, 'Never change the seed. Write train.py.'],
      [2, 'yes'],
      [3, 'Write notes.\n在笔记里说明随机种子。'],
    ]);
    expect(await user.json('requests', session)).toEqual(requests);
    expect(await printed('requests', session)).toMatch(/^2 +2026-01-05 00:00 +yes$/m);
  });

  it('lists, shows and searches', async () => {
    expect(await printed('sessions')).toMatch(new RegExp(`^${session} .* 3 requests`));
    expect(await user.json('session', 'show', session)).toMatchObject({ log: study.log, project: study.project });
    expect(await user.json('search', '种子')).toMatchObject([{ session, request: 3 }]);
    expect(await user.json('search', 'NOT', '"(*')).toMatchObject([{ request: 3, kind: 'request' }, { kind: 'tool' }]);
  });

  it('prints the transcript and a tool call', async () => {
    const rows = await user.json('session', 'transcript', session, '--at', 2);
    expect(rows.map(({ kind }) => kind)).toEqual(['request', 'tool', 'tool', 'reply']);
    expect(await printed('session', 'transcript', session)).toContain(`[${rows[2].key}]`);
    expect(await user.json('session', 'tool', session, rows[2].key)).toMatchObject({ output: 'print(2)' });
    expect(await user.json('session', 'images', session, '--at', 2)).toEqual([]);
  });

  it('goes to another machine in a pack', async () => {
    const laptop = newUser();
    const { out } = await user.json('pack', session, '--out', 'work.cutpack');
    expect((await laptop.run('requests', out)).stderr).toContain('is a pack');
    expect(await laptop.json('import', out)).toMatchObject([{ id: session, format: 'claude-code', requests: 3 }]);
    const { folder } = await laptop.json('cut', session, '--at', 2, '--out', 'task');
    expect(readFiles(path.join(folder, 'workspace'))).toEqual(AT_CUT);
  });

  it('follows a project that moved, and removes a session', async () => {
    const other = newUser();
    const { log, project } = smallStudy();
    fs.renameSync(project, `${project}-moved`);
    const [{ id }] = await other.json('import', log);
    const names = async () => (await other.json('workspace', 'files', id, '--at', 2)).files.map((file) => file.path);
    expect(await names()).toEqual(['train.py']);
    await other.json('session', 'project', id, `${project}-moved`);
    expect(await names()).toEqual(Object.keys(AT_CUT));
    await other.json('session', 'remove', id);
    expect(await other.json('sessions')).toEqual([]);
  });
});

describe('workspaces', () => {
  it('replays, and says what certainty does not cover', async () => {
    const { status, stdout, stderr } = await user.run('replay', study.log, '--at', 2, '--out', 'at-2', '--json');
    expect([status, filesIn('at-2')]).toEqual([0, AT_CUT]);
    expect(JSON.parse(stdout).files).toMatchObject(
      Object.keys(AT_CUT).map((name) => ({ path: name, certainty: expect.stringMatching(/^(verified|inferred)$/) })),
    );
    for (const limit of CERTAINTY_LIMITS) expect(stderr).toContain(limit);
  });

  it('supplies and drops for one command, even at a name with an equals sign', async () => {
    writeFiles(user.cwd, { 'saved.txt': 'saved' });
    const repairs = ['--supply', 'lr=0.1/log.txt=saved.txt', '--drop', './README.md'];
    await printed('replay', session, '--at', 2, '--out', 'repaired', ...repairs);
    expect(filesIn('repaired')).toEqual({ ...AT_CUT, 'README.md': undefined, 'lr=0.1/log.txt': 'saved' });
    expect((await user.json('workspace', 'files', session, '--at', 2)).soundness.decided).toBe(0);
  });

  it('looks at a cut', async () => {
    const at = [session, '--at', 2];
    expect((await user.json('workspace', 'timeline', session)).map(({ request }) => request)).toEqual([1, 2, 3]);
    expect(await printed('workspace', 'files', ...at)).toMatch(/train\.py +written in request 1/);
    expect(await printed('workspace', 'file', ...at, 'train.py')).toBe('print(1)\n');
    expect(await printed('workspace', 'file', ...at, 'train.py', '--show', 'next')).toBe('print(2)\n');
    expect(await printed('workspace', 'changes', ...at)).toMatch(/followed\n +changed +train\.py/);
    expect(await printed('workspace', 'draft', ...at)).toContain('- Never change the seed. (request 1)');
    expect(await user.json('workspace', 'rerun', ...at, '--plan')).toEqual([]);
  });

  it('keeps decisions about a cut until they are undone', async () => {
    const at = [session, '--at', 3];
    const { candidates } = await user.json('workspace', 'file', ...at, 'train.py');
    writeFiles(user.cwd, { 'saved.txt': 'saved' });
    await printed('workspace', 'pick', ...at, 'train.py', candidates.length);
    await printed('workspace', 'supply', ...at, 'run.log', 'saved.txt', '--note', 'from a backup');
    for (const name of ['README.md', 'config.json']) await printed('workspace', 'drop', ...at, name);
    await printed('workspace', 'undo', ...at, 'config.json');
    await printed('replay', ...at, '--out', 'decided');
    expect(filesIn('decided')).toEqual({
      'config.json': AT_CUT['config.json'],
      'run.log': 'saved',
      'train.py': candidates.at(-1).view.text,
    });
  });
});

describe('tasks', () => {
  it('cuts, with the Background and a folder', async () => {
    const task = await user.json('cut', study.log, '--at', 2, '--out', 'cut', '--title', 'Print two');
    expect(task.background).toEqual([{ text: 'Never change the seed.', requests: [1] }]);
    expect(filesIn('cut/workspace')).toEqual(AT_CUT);
    expect(await printed('tasks')).toMatch(new RegExp(`^${task.id} +version 1 .* ${session} at 2 +Print two$`, 'm'));
    expect(await printed('task', 'show', task.id, '--only', 'instruction')).toBe(filesIn('cut')['instruction.md']);
  });

  it('edits a draft, and leaves its first version as it was', async () => {
    const id = await newTask();
    await printed(
      'task',
      'edit',
      id,
      '--stages',
      'code,analysis',
      '--minutes',
      5,
      '--in-reply-to',
      '',
      '--environment',
      'No GPU.',
    );
    await printed('task', 'background', id, '--drop', 1, '--add', 'The seed stays 42.');
    await printed('task', 'background', id, '--add', 'Be brief.');
    writeFiles(user.cwd, { 'check.sh': 'true\n' });
    await printed('task', 'supply', id, 'run.sh', 'check.sh', '--part', 'checks');
    await printed('task', 'drop', id, 'README.md');
    await printed('task', 'reference', id, '--at', 4);
    expect(await user.json('task', 'seal', id)).toEqual({ id, version: 2 });

    expect(await user.json('task', 'show', id)).toMatchObject({
      instruction:
        '## Background\n\n- The seed stays 42. (request 1)\n- Be brief.\n\n## Request\n\nyes\n\n## Environment\n\nNo GPU.\n',
      text: { stages: ['code', 'analysis'], limits: { minutes: 5 }, rubric: RUBRIC },
      checks: ['run.sh'],
    });
    expect(await printed('task', 'file', id, 'notes.md', '--part', 'reference')).toBe('Seed 42.\n');
    expect(await printed('task', 'file', `${id}@1`, 'README.md')).toBe('# Study\n');
    expect(await printed('task', 'try', id, 'prints-two')).toMatch(/workspace: fail[^]*agent: pass[^]*Reference: pass/);
  });

  it('puts a dropped check back, by the command that the drop prints', async () => {
    const id = await newTask();
    fs.writeFileSync(path.join(user.cwd, 'tool'), 'exit 0\n', { mode: 0o755 });
    await printed('task', 'supply', id, 'run.sh', 'tool', '--part', 'checks');
    const { stderr } = await user.run('task', 'drop', id, 'run.sh', '--part', 'checks');
    expect((await user.json('task', 'show', id)).checks).toEqual([]);

    const undo = /^note: To undo: cutpoint (.*)$/m.exec(stderr)[1].split(' ');
    expect(await user.json(...undo)).toEqual({ id, path: 'run.sh', part: 'checks' });
    await printed('task', 'save', id, '--out', 'restored');
    const file = path.join(user.cwd, 'restored/private/checks/run.sh');
    expect([fs.readFileSync(file, 'utf8'), fs.statSync(file).mode & 0o100]).toEqual(['exit 0\n', 0o100]);
    expect(await user.run(...undo)).toMatchObject({ status: 2, stderr: expect.stringContaining('taken its name') });
  });

  it('estimates a draft without asking the model', async () => {
    const author = newUser({ home: user.home });
    const { id } = await author.json('cut', study.log, '--at', 2);
    expect(await author.run('estimate', id, 'items')).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('No model is set up'),
    });

    let asked = 0;
    const server = http.createServer((_, response) => response.end(String(++asked))).listen(0, '127.0.0.1');
    onTestFinished(() => server.close());
    await once(server, 'listening');
    await author.json('model', 'add', 'local', 'compatible', 'm', '--url', `http://127.0.0.1:${server.address().port}`);
    await author.json('model', 'use', 'draft', 'local');
    const { calls, inputTokens } = await author.json('estimate', id, 'items');
    expect(Math.min(calls, inputTokens)).toBeGreaterThan(0);
    expect((await author.run('estimate', id, 'background')).stdout).toMatch(/^Drafting takes \d+ calls? and about/);
    expect(asked).toBe(0);
  });

  it('goes out as a folder, comes back, and is removed', async () => {
    const id = await newTask();
    expect(await user.json('task', 'save', id, '--out', 'saved')).toMatchObject({ version: 2 });
    writeFiles(user.cwd, { 'saved/task.yaml': 'title: By hand' });
    expect(await user.json('task', 'import', 'saved', '--into', id)).toEqual({ id, version: 3, warnings: [] });
    expect((await user.json('task', 'import', 'saved')).id).not.toBe(id);
    await printed('task', 'remove', id);
    expect((await user.run('task', 'show', id)).status).toBe(2);
  });
});

describe('results', () => {
  it('exits 0 if all pass, 1 if one fails, and 3 if one is only ungraded', async () => {
    const checks = {
      two: { kind: 'contains', path: 'train.py', text: '2' },
      said: { kind: 'contains', in: 'message', text: 'prints 2' },
    };
    const id = await newTask(rubricOf(checks));
    writeFiles(user.cwd, { 'good/train.py': 'print(2)\n', 'bad/train.py': '', 'reply.md': 'It prints 2.' });
    const graded = async (...args) => {
      const { status, stdout } = await user.run('grade', id, ...args, '--json');
      const { items } = JSON.parse(stdout);
      for (const { evidence } of items) expect(evidence).not.toBe('');
      return [status, ...items.map(({ verdict }) => verdict)];
    };
    expect(await graded('good', '--message', 'reply.md')).toEqual([0, 'pass', 'pass']);
    expect(await graded('good')).toEqual([3, 'pass', 'ungraded']);
    expect(await graded('bad')).toEqual([1, 'fail', 'ungraded']);
    expect(await graded('good', '--log', study.log)).toEqual([1, 'pass', 'fail']);
    expect(await graded(':original')).toEqual([0, 'pass', 'pass']);
    expect(await graded(':workspace')).toEqual([1, 'fail', 'fail']);
  });

  it('are listed, shown, decided and removed', async () => {
    const task = await newTask();
    const { id } = await user.json('grade', task, folderWith({ ...AT_CUT, 'train.py': 'print(1 + 1)\n' }));
    expect(await printed('results', task)).toMatch(new RegExp(`^${id} .* ${task}@2 +Not all pass +1 of 2`));
    expect(await printed('result', 'show', id)).toMatch(/changed +train\.py[^]*Misses: 1 contract; 1 correctness/);
    expect(await printed('result', 'file', id, 'train.py')).toBe('print(1 + 1)\n');
    const decided = await printed('result', 'decide', id, 'prints-two', 'pass', '--reason', 'That is 2.');
    expect(decided).toMatch(/That is 2\.\n +The grader had found: fail[^]*All pass: 2 of 2/);
    await printed('result', 'remove', id);
    expect(await user.json('results', task)).toEqual([]);
  });
});

it('lists the presets, and how to install one that is missing', async () => {
  const bin = folderWith();
  fs.writeFileSync(path.join(bin, 'codex'), '#!/bin/sh\n', { mode: 0o755 });
  const { stdout } = await newUser({ env: { PATH: bin } }).run('setup', 'presets');
  expect(stdout).toMatch(/^codex .* {2}installed$/m);
  expect(stdout).toMatch(/^claude-code .* not installed: npm install -g @anthropic-ai\/claude-code$/m);
});
