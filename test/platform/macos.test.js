// What Cutpoint would hand to sandbox-exec. On a Mac, the other sandbox tests run the real thing instead.
import { execFile, execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { folderWith, readFiles } from '../support/files.js';
import { pretendPlatform } from '../support/platform.js';
import { readProfile } from './seatbelt.js';

afterEach(() => {
  vi.unstubAllEnvs();
  vi.doUnmock('../../src-main/platform/sandbox/process');
  vi.doUnmock('node:child_process');
});

/** A Mac whose `xcode-select` runs this script. */
function pretendMac(script = 'exit 2') {
  const folder = folderWith({ 'xcode-select': `#!/bin/sh\n${script}\n` });
  fs.chmodSync(path.join(folder, 'xcode-select'), 0o755);
  vi.stubEnv('PATH', `/usr/bin:/bin:${folder}`);
  pretendPlatform('darwin');
}

async function prepare(policy = {}, request = {}) {
  let prepared;
  vi.resetModules();
  vi.doMock('../../src-main/platform/sandbox/process', async (original) => ({
    ...(await original()),
    async runProcess(job, wrap) {
      const line = await wrap('true');
      const words = execFileSync('/bin/sh', ['-c', `printf '%s\\0' ${line}`], { encoding: 'utf8' }).split('\0');
      prepared = { ...job, allows: readProfile(words[words.indexOf('/usr/bin/sandbox-exec') + 2]) };
      return { state: 'exited' };
    },
  }));
  const { runSandboxed } = await import('../../src-main/platform/sandbox/sandbox');
  const cwd = request.cwd ?? folderWith();
  const outcome = await runSandboxed({ command: 'true', cwd, writable: [cwd], ...request }, { hidden: [], ...policy });
  expect(outcome).toEqual({ state: 'exited' });
  return prepared;
}

describe.runIf(process.platform === 'linux')('on macOS', () => {
  test("the system's links can be followed, and what lies behind them stays closed", async () => {
    pretendMac();
    const { allows } = await prepare();
    for (const link of ['/etc', '/var', '/tmp', '/private/var/db/xcode_select_link'])
      expect(allows('file-read-metadata', link), link).toBe(true);
    for (const file of ['/private/var/folders/ab/T/other', '/private/tmp/other', '/Users/me/.ssh/id']) {
      expect([allows('file-read-metadata', file), allows('file-read-data', file)], file).toEqual([false, false]);
    }
    expect(allows('file-write-data', '/dev/fd/2')).toBe(true);
  });

  test('the selected Xcode is readable as a whole, wherever it lies', async () => {
    const apps = folderWith({ 'Xcode_26.app/Contents/Developer/usr/bin/git': '', 'Other.app/file': '' });
    pretendMac(`echo ${apps}/Xcode_26.app/Contents/Developer`);
    const { allows } = await prepare();
    expect(allows('file-read-data', `${apps}/Xcode_26.app/Contents/SharedFrameworks/DVT`)).toBe(true);
    expect(allows('file-read-data', `${apps}/Other.app/file`)).toBe(false);
  });

  test('Claude Code, zsh and xcrun are given temporary paths that they can write', async () => {
    pretendMac();
    const { allows, env } = await prepare();
    for (const file of [`${env.CLAUDE_CODE_TMPDIR}/claude-501`, `${env.TMPPREFIX}Ab12`, `${env.xcrun_db}-Ab12`])
      expect(allows('file-write-create', file), file).toBe(true);
    expect(allows('file-write-create', '/private/tmp/claude-501')).toBe(false);
  });

  test("only a command with a network can check certificates and read Codex's preferences", async () => {
    pretendMac();
    const closed = await prepare();
    const open = await prepare({ network: { hosts: [], ports: [8123] } });
    for (const service of ['com.apple.trustd.agent', 'com.apple.cfprefsd.agent', 'com.apple.cfprefsd.daemon'])
      expect([closed.allows('mach-lookup', service), open.allows('mach-lookup', service)]).toEqual([false, true]);
    const { allows } = open;
    expect(allows('ipc-posix-shm', 'apple.cfprefs.501v1')).toBe(true);
    expect(['com.openai.codex', 'com.example.mail'].map((name) => allows('user-preference-read', name))).toEqual([
      true,
      false,
    ]);
    expect([8123, 8124].map((port) => allows('network-outbound', `localhost:${port}`))).toEqual([true, false]);
  });

  test("git's own files can be written, also when Cutpoint was started in /", async () => {
    pretendMac();
    const started = process.cwd();
    process.chdir('/');
    onTestFinished(() => process.chdir(started));
    const cwd = folderWith({ 'data/a': '' });
    const { allows } = await prepare({}, { cwd, readable: [`${cwd}/data`] });
    for (const name of ['.git/config', '.git/hooks/pre-commit', 'a/.gitmodules', '.vscode/settings.json', '.mcp.json'])
      for (const operation of ['file-write-create', 'file-write-data', 'file-write-unlink'])
        expect(allows(operation, `${cwd}/${name}`), `${operation} ${name}`).toBe(true);
    for (const file of [`${cwd}/data/a`, '/Users/me/project/.git/config'])
      expect(allows('file-write-data', file), file).toBe(false);
  });

  test('an environment is cloned with `cp -c`, and copied where that fails', async () => {
    pretendMac();
    // This system's `cp` cannot clone with that flag, like a Mac's on a volume that is not APFS.
    const spy = vi.fn(execFile);
    vi.doMock('node:child_process', async (original) => ({ ...(await original()), execFile: (...all) => spy(...all) }));
    const { copyTree } = await import('../../src-main/platform/sandbox/environment-files');
    const to = path.join(folderWith(), 'copy');
    await copyTree(folderWith({ 'lib/a.py': 'a' }), to);
    expect(spy.mock.calls.map(([, [flags]]) => flags)).toEqual(['-cRPp', '-RPp']);
    expect(readFiles(to)).toEqual({ 'lib/a.py': 'a' });
  });

  test("without the Command Line Tools, Apple's git is not started", async () => {
    const objects = { folders: [], shallow: [], sha256: false };
    const askVersion = async () =>
      String((await import('../../src-main/platform/git/run')).runGit(objects, ['version']));
    const installed = path.join(folderWith(), 'installed');
    pretendMac(`cat ${installed}`);
    await expect(askVersion()).rejects.toThrow('git is not installed');
    const { diagnoseGit } = await import('../../src-main/features/doctor/programs');
    expect(await diagnoseGit()).toMatchObject({ state: 'problem', remedy: 'Run `xcode-select --install`.' });
    fs.writeFileSync(installed, '/Library/Developer/CommandLineTools\n');
    expect(await askVersion()).toContain('git version');
  });
});
