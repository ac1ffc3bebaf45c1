// The branches for Windows, and for disks that ignore case, with the system's name and errors stood in for.
import fs from 'node:fs';
import path from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { prepareLaunch } from '../../src-main/features/agents/launch';
import { describeUnmadeLink, writeEntries } from '../../src-main/platform/folders/write-folder';
import { findProgram, resolveCommand } from '../../src-main/platform/sandbox/toolchains';
import { inMemory, link } from '../grading/support.js';
import { folderWith, readFiles } from '../support/files.js';
import { pretendPlatform } from '../support/platform.js';

afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

const failWith = (code) => () => {
  throw Object.assign(new Error(code), { code });
};

test('what needs a shell says to use WSL, with or without the sandbox', async () => {
  pretendPlatform('win32');
  const { probeSandbox, runSandboxed } = await import('../../src-main/platform/sandbox/sandbox');
  const advice = expect.stringMatching(/^(?!.*no-sandbox).*WSL 2/);
  expect(await probeSandbox()).toMatchObject({ available: false, remedy: advice });
  for (const off of [false, true]) {
    const outcome = await runSandboxed({ command: 'true', cwd: folderWith(), timeoutMs: 1000 }, { hidden: [], off });
    expect(outcome).toEqual({ state: 'could-not-start', reason: advice });
  }
  await expect(prepareLaunch({ name: 'mine', agent: 'command', command: 'true' })).rejects.toThrow('WSL 2');
});

test("programs are found by PATHEXT, and npm's batch files are started without a shell", () => {
  const batch = (start) => `@ECHO off\r\nSET dp0=%~dp0\r\nIF EXIST "%dp0%\\node.exe" (\r\n)\r\n${start} %*\r\n`;
  const files = {
    'git.exe': '',
    codex: '#!/bin/sh\n',
    'codex.cmd': batch('"%_prog%"  "%dp0%\\node_modules\\codex\\bin\\codex.js"'),
    'claude.cmd': batch('"%dp0%\\node_modules\\claude\\claude.exe"  '),
  };
  const folder = folderWith(files);
  const at = (name) => path.join(folder, name);
  for (const name of Object.keys(files)) fs.chmodSync(at(name), 0o755);
  vi.stubEnv('PATH', folder);
  vi.stubEnv('PATHEXT', '.COM;.EXE;.CMD');
  pretendPlatform('win32');
  expect(['git', 'git.exe', 'codex', 'pi'].map(findProgram)).toEqual([
    at('git.exe'),
    at('git.exe'),
    at('codex.cmd'),
    undefined,
  ]);
  expect(['git', 'codex', 'claude', 'pi'].map((name) => resolveCommand(name, ['a\nb']))).toEqual([
    [at('git.exe'), ['a\nb']],
    ['node', [at('node_modules/codex/bin/codex.js'), 'a\nb']],
    [at('node_modules/claude/claude.exe'), ['a\nb']],
    ['pi', ['a\nb']],
  ]);
});

test('a link that Windows refuses is reported, and the rest is written', () => {
  vi.spyOn(fs, 'symlinkSync').mockImplementation(failWith('EPERM'));
  const folder = inMemory({ 'AGENTS.md': 'Be brief.', 'CLAUDE.md': link('AGENTS.md') });
  expect(() => writeEntries(folder, folderWith())).toThrow('EPERM');
  pretendPlatform('win32');
  const out = folderWith();
  expect([writeEntries(folder, out), readFiles(out)]).toEqual([['CLAUDE.md'], { 'AGENTS.md': 'Be brief.' }]);
  expect(describeUnmadeLink('CLAUDE.md', 'the workspace')).toContain('Developer Mode');
});

test.each(['runs/12:30.log', 'notes./a', 'what?'])('the name %s, which Windows cannot store, is refused', (name) => {
  pretendPlatform('win32');
  expect(() => writeEntries(inMemory({ [name]: '' }), folderWith())).toThrow(`cannot store a file named ${name}`);
});

test.each([
  ['README.md', 'Readme.md'],
  ['caf\u00e9.txt', 'cafe\u0301.txt'],
  ['Docs/a', 'docs/a'],
])('%s and %s are both named where the disk takes them for one', (first, second) => {
  const out = folderWith();
  vi.spyOn(fs, 'writeFileSync')
    .mockImplementationOnce(() => {})
    .mockImplementationOnce(failWith('EEXIST'));
  expect(() => writeEntries(inMemory({ [first]: '', [second]: '' }), out)).toThrow(`${first} and ${second}`);
});
