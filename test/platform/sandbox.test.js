import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import http from 'node:http';
import os from 'node:os';
import path from 'node:path';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { shellQuote as q } from '../../src-main/platform/sandbox/process';
import { runSandboxed, probeSandbox } from '../../src-main/platform/sandbox/sandbox';
import { folderWith, readFiles, ROOT, writeFiles } from '../support/files';

afterEach(() => vi.unstubAllEnvs());

function run(command, policy = {}, request = {}) {
  const cwd = request.cwd ?? folderWith();
  return runSandboxed({ command, cwd, writable: [cwd], timeoutMs: 60_000, ...request }, { hidden: [], ...policy });
}

const printed = (output) => ({ state: 'exited', exitCode: 0, output });

/** The control shows that the sandbox, and not a fault in the command, is what stops it. */
async function expectKeptOut(command, secret, policy = {}) {
  expect(await run(command, { ...policy, off: true })).toEqual(printed(expect.stringContaining(secret)));
  const confined = await run(command, policy);
  expect(confined.state).toBe('exited');
  expect(confined.output).not.toContain(secret);
}

function program(folder, name, script) {
  writeFiles(folder, { [name]: `#!/bin/sh\n${script}\n` });
  fs.chmodSync(path.join(folder, name), 0o755);
}

const isRunning = (token) => execFileSync('ps', ['-A', '-o', 'args='], { encoding: 'utf8' }).includes(token);

test('a read-only file cannot be written, even by root', async () => {
  const command = 'echo old > f && chmod 444 f; (echo new > f) 2>/dev/null; cat f';
  expect(await run(command)).toEqual(printed('old\n'));
});

describe('what a command can read', () => {
  test('not a hidden folder or file, even inside an allowed folder', async () => {
    const data = folderWith({ 'open.txt': 'open', 'private/rubric.yaml': 'answer', 'key.txt': 'answer' });
    const policy = { allowed: [data], hidden: [path.join(data, 'private'), path.join(data, 'key.txt')] };
    expect(await run(`cat ${q(data)}/open.txt`, policy)).toEqual(printed('open'));
    await expectKeptOut(`cat ${q(data)}/private/rubric.yaml`, 'answer', policy);
    await expectKeptOut(`cat ${q(data)}/key.txt`, 'answer', policy);
  });

  test('not a hidden folder inside a system folder', async () => {
    expect((await run('ls /usr')).output).toContain('share');
    await expectKeptOut('ls /usr/share', fs.readdirSync('/usr/share')[0], { hidden: ['/usr/share'] });
  });

  test('not an allowed folder that is, or lies in, a hidden one', async () => {
    const project = folderWith({ 'data/a.txt': 'answer' });
    for (const allowed of [project, path.join(project, 'data')]) {
      await expectKeptOut(`cat ${q(project)}/data/a.txt`, 'answer', { allowed: [allowed], hidden: [project] });
    }
  });

  test('not a hidden folder that was named through a link', async () => {
    const data = folderWith({ 'private/a.txt': 'answer' });
    const alias = path.join(folderWith(), 'alias');
    fs.symlinkSync(path.join(data, 'private'), alias);
    await expectKeptOut(`cat ${q(data)}/private/a.txt`, 'answer', { allowed: [data], hidden: [alias] });
  });

  test('not a stray folder, the home folder or the package', async () => {
    writeFiles(os.homedir(), { 'notes.txt': 'answer' });
    await expectKeptOut(`cat ${q(folderWith({ 'a.txt': 'answer' }))}/a.txt`, 'answer');
    await expectKeptOut(`cat ${q(os.homedir())}/notes.txt`, 'answer');
    vi.stubEnv('PATH', `${ROOT}/node_modules/.bin:${ROOT}/scripts:${process.env.PATH}`);
    await expectKeptOut(`cat ${q(ROOT)}/package.json`, '"cutpoint"', { allowed: [path.dirname(ROOT)] });
    await expectKeptOut(`ls ${q(ROOT)}/node_modules/.bin`, 'vitest');
  });

  test('not the folders that the runtime shares between its users', async () => {
    const logs = path.join(os.homedir(), '.npm/_logs');
    writeFiles(logs, { 'a.log': 'kept' });
    await run(`echo changed > ${q(logs)}/a.log`, { allowed: [os.homedir()] });
    expect(readFiles(logs)).toEqual({ 'a.log': 'kept' });

    // The folder itself stays: to remove it would pull it from under a sandbox that another test is starting.
    fs.mkdirSync('/tmp/claude', { recursive: true });
    const own = fs.mkdtempSync('/tmp/claude/cutpoint-test-');
    onTestFinished(() => fs.rmSync(own, { recursive: true }));
    writeFiles(own, { 'a.txt': 'answer' });
    await expectKeptOut(`cat ${own}/a.txt`, 'answer');
  });

  test('only the variables that were let in by name', async () => {
    vi.stubEnv('MY_KEY', 'answer');
    const command = 'env; cat /proc/[0-9]*/environ; true';
    expect((await run('env', { variables: ['MY_KEY'], off: true })).output).toContain('MY_KEY=answer');
    expect((await run(command, { variables: ['MY_KEY'] })).output).toContain('MY_KEY=answer');
    expect((await run(command)).output).not.toContain('answer');
    expect((await run('env', { off: true })).output).not.toContain('answer');
  });

  test('its own folders, even where the temporary folder is hidden or allowed', async () => {
    for (const policy of [{ hidden: [os.tmpdir()] }, { allowed: [path.dirname(os.tmpdir())] }]) {
      const cwd = folderWith({ 'a.txt': 'mine' });
      expect(await run('cp a.txt b.txt && cp a.txt "$HOME" && cat a.txt', policy, { cwd })).toEqual(printed('mine'));
      expect(readFiles(cwd)).toEqual({ 'a.txt': 'mine', 'b.txt': 'mine' });
    }
  });
});

describe('programs on PATH', () => {
  test("a version manager's root is visible, and the home folder around it is not", async () => {
    const home = os.homedir();
    program(home, '.toolenv/shims/tool', `exec ${q(home)}/.toolenv/versions/1/bin/tool`);
    program(home, '.toolenv/versions/1/bin/tool', 'printf shimmed');
    program(home, 'bin/own', 'printf own');
    program(home, '.local/share/kit/bin/linked', 'printf linked');
    writeFiles(home, { 'diary.txt': 'answer', '.local/share/agent/log': 'answer', '.local/bin/.keep': '' });
    fs.symlinkSync('../share/kit/bin/linked', path.join(home, '.local/bin/linked'));
    vi.stubEnv('PATH', `${home}/.toolenv/shims:${home}/bin:${home}/.local/bin:${home}:${process.env.PATH}`);
    expect(await run('tool && own && linked')).toEqual(printed('shimmedownlinked'));
    await expectKeptOut(`cat ${q(home)}/diary.txt`, 'answer');
    await expectKeptOut(`cat ${q(home)}/.local/share/agent/log`, 'answer');
  });

  test("a project's bin folder does not open the project", async () => {
    const project = folderWith({ 'solution.py': 'answer' });
    program(project, 'bin/tool', 'printf tool');
    vi.stubEnv('PATH', `${project}/bin:${process.env.PATH}`);
    expect(await run('tool')).toEqual(printed('tool'));
    await expectKeptOut(`cat ${q(project)}/solution.py`, 'answer');
    expect(await run('tool', { hidden: [project] })).toMatchObject({ exitCode: 127 });
  });

  test('python3, git and node run', async () => {
    const command = 'git init -q . && git config user.name a && python3 -c "print(1)" && node -p 2';
    expect(await run(command)).toEqual(printed('1\n2\n'));
  });
});

describe('what a command can change', () => {
  test('nothing outside its writable folders', async () => {
    const cwd = folderWith({ 'inner/a.txt': 'kept' });
    const [stray, allowed, readable] = [1, 2, 3].map(() => folderWith({ 'a.txt': 'kept' }));
    const targets = [stray, allowed, readable, path.join(cwd, 'inner')];
    const command = targets.map((folder) => `printf changed > ${q(folder)}/a.txt`).join('; ');
    const request = { cwd, readable: [readable, path.join(cwd, 'inner')] };
    expect((await run(command, { allowed: [allowed] }, request)).state).toBe('exited');
    expect(targets.map((folder) => readFiles(folder)['a.txt'])).toEqual(Array(4).fill('kept'));
    await run(command, { allowed: [allowed], off: true }, request);
    expect(targets.map((folder) => readFiles(folder)['a.txt'])).toEqual(Array(4).fill('changed'));
  });

  test('a fresh home and temporary folder, which are removed afterwards', async () => {
    const { output } = await run('ls -A "$HOME"; touch "$HOME/a" "$TMPDIR/a" && echo "$HOME" && echo "$TMPDIR"');
    const folders = output.trim().split('\n');
    expect(folders.map((folder) => path.basename(folder))).toEqual(['home', 'tmp']);
    expect(folders.filter((folder) => fs.existsSync(folder))).toEqual([]);
  });
});

test('a command cannot reach a server on loopback', async () => {
  let requests = 0;
  const server = http.createServer((_, response) => response.end(`answer ${++requests}`));
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => server.close());
  const url = `http://127.0.0.1:${server.address().port}`;
  await expectKeptOut(`node -e "fetch('${url}').then((r) => r.text()).then(console.log)"`, 'answer');
  expect(requests).toBe(1);
});

test('several commands run at once, in folders with hostile names, and see only their own', async () => {
  const names = ["it's $(touch x) `id`", '[a-z]* ?{b,c}', 'new\nline "q" \\ !', '-rf 数据 '];
  const parent = folderWith(Object.fromEntries(names.map((name) => [`${name}/a.txt`, name])));
  const data = folderWith(Object.fromEntries(names.map((name) => [`${name}/a.txt`, 'answer'])));
  const policy = { allowed: [data], hidden: names.map((name) => path.join(data, name)) };
  const command = `cat ../*/a.txt ${q(data)}/*/a.txt 2>/dev/null; cp a.txt b.txt`;
  const outcomes = await Promise.all(names.map((name) => run(command, policy, { cwd: path.join(parent, name) })));
  expect(outcomes).toEqual(names.map(printed));
  expect(names.map((name) => readFiles(path.join(parent, name))['b.txt'])).toEqual(names);
});

describe.each([{ off: false }, { off: true }])('with off: $off', (policy) => {
  const sleeper = () => `sleep ${100_000 + Math.floor(Math.random() * 1e8)}`;
  const tree = (sleep) => `${sleep} & python3 -c "import os; os.setsid(); os.system('touch ready; ${sleep}')" & wait`;

  test('gives the exit code and both outputs', async () => {
    const outcome = await run('echo out; echo err > /dev/stderr; cat; exit 7', policy);
    expect(outcome).toEqual({ state: 'exited', exitCode: 7, output: 'out\nerr\n' });
    expect(await run('kill -9 $$', policy)).toMatchObject({ state: 'exited', exitCode: 137 });
  });

  test('keeps both ends of a long output', async () => {
    const { output } = await run('echo first; yes | head -c 30000000; echo last', policy);
    expect(output).toMatch(/^first\n[y\n]+\[… 29,934,475 bytes left out …\][y\n]+last\n$/);
  });

  test('a time-out ends the whole tree', async () => {
    const sleep = sleeper();
    expect(await run(tree(sleep), policy, { timeoutMs: 1500 })).toEqual({ state: 'timed-out', output: '' });
    await expect.poll(() => isRunning(sleep), { timeout: 30_000 }).toBe(false);
  });

  test('a time-out also ends what is being started just then', async () => {
    const sleep = sleeper();
    const breed = `python3 -c "import os; os.setsid(); os.system('while :; do ${sleep} & sleep 0.005; done')"`;
    expect(await run(breed, policy, { timeoutMs: 500 })).toMatchObject({ state: 'timed-out' });
    await expect.poll(() => isRunning(sleep), { timeout: 30_000 }).toBe(false);
  });

  test('cancelling ends the whole tree', async () => {
    const sleep = sleeper();
    const cwd = folderWith();
    const controller = new AbortController();
    const running = run(tree(sleep), policy, { cwd, signal: controller.signal });
    await expect.poll(() => fs.existsSync(path.join(cwd, 'ready')), { timeout: 30_000 }).toBe(true);
    expect(isRunning(sleep)).toBe(true);
    controller.abort(new Error('stop'));
    await expect(running).rejects.toThrow('stop');
    await expect.poll(() => isRunning(sleep), { timeout: 30_000 }).toBe(false);
  });

  test('what a command leaves running ends with it', async () => {
    const sleep = sleeper();
    expect(await run(`${sleep} & echo done`, policy)).toEqual(printed('done\n'));
    await expect.poll(() => isRunning(sleep), { timeout: 30_000 }).toBe(false);
  });

  test('a folder that is not there is a failure to start', async () => {
    const outcome = await run('true', policy, { cwd: path.join(folderWith(), 'gone') });
    expect(outcome).toEqual({ state: 'could-not-start', reason: expect.stringContaining('gone') });
  });
});

describe('availability', () => {
  test('this machine has a sandbox', async () => {
    expect(await probeSandbox()).toEqual({ available: true });
  });

  test('an allowed folder that does not exist is named', async () => {
    const outcome = await run('true', { allowed: ['/no/such/data'] });
    expect(outcome).toEqual({ state: 'could-not-start', reason: expect.stringContaining('/no/such/data') });
  });

  test.runIf(process.platform === 'linux')('without bubblewrap nothing runs, and the remedy is named', async () => {
    const cwd = folderWith();
    vi.stubEnv('PATH', folderWith());
    expect(await probeSandbox()).toMatchObject({ available: false, remedy: expect.stringContaining('apt-get') });
    const outcome = await run(': > ran', {}, { cwd });
    expect(outcome).toEqual({
      state: 'could-not-start',
      reason: expect.stringMatching(/"Run without a sandbox".*--no-sandbox/),
    });
    expect(readFiles(cwd)).toEqual({});
  });

  test.runIf(process.platform === 'linux')('a bubblewrap that is refused is not a failed command', async () => {
    const bin = folderWith();
    program(bin, 'bwrap', 'echo "bwrap: setting up uid map: Permission denied" >&2; exit 1');
    vi.stubEnv('PATH', `${bin}:${process.env.PATH}`);
    expect(await run('true')).toEqual({ state: 'could-not-start', reason: expect.stringContaining('uid map') });
    expect(await probeSandbox()).toMatchObject({ available: false, reason: expect.stringContaining('uid map') });
  });
});
