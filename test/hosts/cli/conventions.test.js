// What holds for every command: help, global options, output, signals and exit statuses.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { newApi, rubricOf, smallStudy } from '../../support/api.js';
import { ClaudeLog } from '../../support/claude-log.js';
import { CLI, newUser } from '../../support/cli.js';
import { folderWith, ROOT } from '../../support/files.js';

const PATIENCE = { timeout: 60_000 };

function started(user, ...args) {
  const running = user.start(...args);
  onTestFinished(() => running.child.kill('SIGKILL'));
  return running;
}

const slowTask = () =>
  folderWith({
    'task.yaml': '',
    'instruction.md': 'Wait.',
    'private/rubric.yaml': rubricOf({ slow: { kind: 'command', run: 'sleep 600', timeout: 600 } }),
  });

describe('help', () => {
  it('gives the version, without making a library', async () => {
    const user = newUser();
    const { version } = JSON.parse(fs.readFileSync(path.join(ROOT, 'package.json'), 'utf8'));
    expect(await user.run('--version')).toMatchObject({ status: 0, stdout: `${version}\n` });
    expect(fs.existsSync(user.library)).toBe(false);
    expect(fs.readFileSync(CLI, 'utf8')).toMatch(/^#!\/usr\/bin\/env node\n/);
  });

  it('prints a command’s help, and makes no library for it', async () => {
    const user = newUser();
    const { status, stdout } = await user.run('task', 'seal', '--help');
    expect([status, stdout]).toEqual([0, expect.stringMatching(/^Usage: cutpoint task seal[^]*Example:/)]);
    expect(fs.existsSync(user.library)).toBe(false);
  });
});

describe('output', () => {
  it('takes --library and --json before or after the command', async () => {
    const user = newUser();
    const library = folderWith();
    const before = await user.run('--json', '--library', library, 'import', smallStudy().log);
    const after = await user.run('sessions', '--library', library, '--json');
    expect(JSON.parse(after.stdout)).toMatchObject([{ id: JSON.parse(before.stdout)[0].id }]);
    expect(fs.existsSync(user.library)).toBe(false);
    expect(await user.json('library')).toEqual({ library: user.library });
  });

  it('is one whole value through a pipe, with warnings kept apart', async () => {
    const user = newUser();
    const text = '长 line '.repeat(500_000).trim();
    const log = new ClaudeLog().request(text).raw('{"broken').reply('Done.').save();
    const { status, stdout, stderr } = await user.run('requests', log, '--json');
    expect([status, JSON.parse(stdout)[0].text === text]).toEqual([0, true]);
    expect(stderr).toMatch(/^warning: .*:2\)/);

    const { child, ended } = user.start('requests', log, '--json');
    child.stdout.once('data', () => child.stdout.destroy());
    expect(await ended).toMatchObject({ status: 0, stderr });
  });

  it('passes on no control character from a log, yet JSON keeps the text', async () => {
    const user = newUser();
    const text = 'Never \u001b]0;title\u0007 \u009b2J \rover \u202egnp.exe';
    const log = new ClaudeLog()
      .request(text)
      .write('a\u001b[2J.txt', text)
      .bash("date > 'b\u001b[2J.txt'")
      .reply(text)
      .request('yes')
      .save();
    const runs = [
      ['import', log],
      ['sessions'],
      ['search', 'never'],
      ['requests', log],
      ['requests', log, '--json'],
      ['session', 'transcript', log],
      ['cut', log, '--at', 2],
      ['replay', log, '--at', 2, '--out', 'out'],
      ['workspace', 'file', log, '--at', 2, 'a\u001b[2J.txt'],
      ['requests', text],
      ['--\u001b[2J'],
    ];
    for (const args of runs) {
      const { stdout, stderr } = await user.run(...args);
      expect(stdout + stderr).toContain('\\u001b');
      expect(stdout + stderr).not.toMatch(/[^\P{Cc}\n\t]|\u202e/u);
    }
    expect((await user.json('requests', log))[0].text).toBe(text);
  });
});

describe('exit status', () => {
  it('is 70 for a fault of Cutpoint’s own, and never that of a verdict', async () => {
    const user = newUser();
    (await newApi(user.library)).engine.library.db.exec('DROP TABLE results');
    const { status, stdout, stderr } = await user.run('results', '--json');
    expect([status, stdout]).toEqual([70, '']);
    expect(stderr).toMatch(/error: A fault in Cutpoint: no such table: results\n$/);
  });

  it('is not 0 if the output could not be written', () => {
    const readOnly = fs.openSync(path.join(folderWith({ out: '' }), 'out'), 'r');
    onTestFinished(() => fs.closeSync(readOnly));
    const run = () => execFileSync(process.execPath, [CLI, 'library'], { stdio: ['ignore', readOnly, 'pipe'] });
    expect(run).toThrow(expect.objectContaining({ status: 70 }));
  });

  it.each([
    ['Ctrl-C', (user, child) => child.kill('SIGINT')],
    ['`jobs --cancel`', async (user) => user.json('jobs', '--cancel', (await user.json('jobs'))[0].id)],
  ])('is 130 after %s, which leaves no job and no scratch copy', async (_, cancel) => {
    const scratch = folderWith();
    const user = newUser({ env: { TMPDIR: scratch } });
    const { api } = await newApi(user.library);
    await api.jobs.list();
    const { child, ended } = started(user, 'grade', slowTask(), folderWith(), '--json');
    await expect.poll(() => api.jobs.list(), PATIENCE).toMatchObject([{ detail: 'Checking slow' }]);
    await cancel(user, child);
    expect(await ended).toMatchObject({ status: 130, stdout: '', stderr: 'Cancelled.\n' });
    expect([await api.jobs.list(), fs.readdirSync(scratch)]).toEqual([[], []]);
  });

  it('is 130, and no verdict, if Ctrl-C also ends a program that sets the sandbox up', async () => {
    const programs = folderWith({ which: '#!/bin/sh\nkill -INT $PPID\nexit 130\n' });
    fs.chmodSync(path.join(programs, 'which'), 0o755);
    const user = newUser({ env: { PATH: `${programs}:${process.env.PATH}` } });
    const { ended } = started(user, 'grade', slowTask(), folderWith());
    expect(await ended).toMatchObject({ status: 130, stdout: '', stderr: 'Cancelled.\n' });
  });
});

describe('a terminal', () => {
  const IN_TERMINAL = 'import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))';

  it('shows the step that long work is at, and takes the key Ctrl-C', async () => {
    const command = [process.execPath, CLI, 'grade', slowTask(), folderWith()];
    const env = { PATH: process.env.PATH, TMPDIR: process.env.TMPDIR, HOME: folderWith() };
    const child = spawn('python3', ['-c', IN_TERMINAL, ...command], { env });
    onTestFinished(() => child.kill('SIGKILL'));
    let screen = '';
    child.stdout.on('data', (text) => (screen += text));
    await expect.poll(() => screen, PATIENCE).toContain('Checking slow');
    child.stdin.write('\u0003');
    expect(await once(child, 'close')).toEqual([130, null]);
    expect(screen.split('\r\u001b[K').at(-1)).toBe('Cancelled.\r\n');
  });
});

describe('serve', () => {
  it.each(['SIGINT', 'SIGTERM'])('prints its address first, and stops cleanly on %s', async (signal) => {
    const user = newUser();
    const { child, ended, firstLine } = started(user, 'serve', '--json');
    const url = new URL(JSON.parse(await firstLine).url);
    expect([url.hostname, (await fetch(url)).status, (await fetch(url.origin)).status]).toEqual([
      '127.0.0.1',
      200,
      401,
    ]);
    expect(await user.run('serve', '--port', url.port)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('in use'),
    });
    child.kill(signal);
    expect(await ended).toMatchObject({ status: 0, stdout: `${await firstLine}\n` });
  });
});
