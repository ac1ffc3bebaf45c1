import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { canSpareFiles } from '../../src-main/features/grading/execution/spare-files';
import { toFileEntry } from '../../src-main/platform/folders/folder';
import { scanFolder } from '../../src-main/platform/folders/scan';
import { folderWith, readFiles } from '../support/files';
import { grade, gradeAll, itemOf, link, onDisk, verdictOf } from './support';

afterEach(() => vi.unstubAllEnvs());

const command = (run, more) => ({ kind: 'command', run, ...more });
const script = (text) => ({ ...toFileEntry(text), executable: true });
const scratches = () => fs.readdirSync(os.tmpdir()).filter((name) => name.startsWith('cutpoint-'));

describe.each([{ off: false }, { off: true }])('with off: $off', (sandbox) => {
  test('sees the delivery, the workspace and the checks', async () => {
    const options = { sandbox, workspace: { a: 'base' }, checks: { 'run.sh': script('cat a "$CUTPOINT_BASE/a"') } };
    expect(await grade(command('"$CUTPOINT_CHECKS/run.sh"'), { a: 'new ' }, options)).toMatchObject({
      verdict: 'pass',
      evidence: 'Exit code 0.\nnew base',
    });
  });

  test('no command changes the delivery, or what the next one sees', async () => {
    const root = folderWith({ a: 'kept', 'node_modules/b': 'kept' });
    fs.symlinkSync(path.join(root, 'a'), path.join(root, 'node_modules/absolute'));
    const targets = ['a', 'node_modules/b', 'node_modules/absolute', '"$CUTPOINT_BASE/a"', '"$CUTPOINT_CHECKS/a"'];
    const spoil = `set +e; for f in ${targets.join(' ')} "$HOME/a"; do echo spoilt > "$f"; done; chmod 0 node_modules .`;
    const items = [spoil, `cat ${targets.join(' ')}; ls "$HOME"`].map((run) => itemOf(command(run)));
    const [, second] = await gradeAll(items, scanFolder(root), {
      sandbox,
      workspace: { a: 'kept' },
      checks: { a: 'kept' },
    });
    expect(second.evidence).toBe(`Exit code 0.\n${'kept'.repeat(5)}`);
    expect(readFiles(root)).toEqual({ a: 'kept', 'node_modules/b': 'kept' });
    expect(scratches()).toEqual([]);
  });
});

describe('a second command', () => {
  // The copy's last files are too new to be passed on, so these keep the first from being among them.
  const padding = Object.fromEntries(Array.from({ length: 300 }, (_, n) => [`z/${n}`, '']));
  const files = { 'a/f': 'one', 'a/g': 'two', 'b/f': 'six', 'c/a/f': '1', 'd/a/f': '2', ...padding };
  const describeCopy = command(
    `find . -type f -not -path './z/*' -printf '%p %m %n %T@\n' | sort; cat a/* b/* c/a/f; find . -type d -printf '%p %m\n' | sort`,
  );
  const mapped = `import mmap; f = open('a/f', 'r+b'); m = mmap.mmap(f.fileno(), 0); m[0]; m[0] = 88`;

  test.runIf(process.platform === 'linux').each([
    ['a write that keeps size and time', 'cp -p a/f t; printf ten > a/f; touch -r t a/f'],
    ['a write through memory', `python3 -c "${mapped}"`],
    ['a change of mode and time', 'chmod 755 a/f; touch a/g'],
    ['a hard link', 'ln -f a/f a/g'],
    ['swapped folders', 'mv a t; mv b a; mv t b'],
    ['swapped folders whose parts are untouched', 'mv c t; mv d c; mv t d'],
    ['a change deep in a folder', 'touch c/a/new; mkdir d/a/new'],
    ['a folder of another mode', 'chmod 700 c/a d'],
    ['a link in place of a folder', 'rm -r a; ln -s b a'],
    ['a file or a loop in place of a folder', 'rm -r a b; touch a; ln -s b b'],
    ['a process that stays', 'setsid sh -c "while :; do printf x >&3; done" 3>> a/f > /dev/null 2>&1 & sleep 0.1'],
  ])('sees nothing of %s', async (_, spoil) => {
    const items = [describeCopy, command(spoil), describeCopy].map((check) => itemOf(check));
    const [before, spoilt, after] = await gradeAll(items, onDisk(files));
    expect([before.verdict, spoilt.verdict]).toEqual(['pass', 'pass']);
    expect(before.evidence).toContain('onetwosix');
    expect(after.evidence).toBe(before.evidence);
    expect(scratches()).toEqual([]);
  });

  test.runIf(canSpareFiles(os.tmpdir(), {}))('gets the very folder that the first left alone', async () => {
    const items = [1, 2, 3].map(() => itemOf(command(`touch new; stat -c '%i %w' c c/a/f`)));
    const many = Object.fromEntries(Array.from({ length: 5000 }, (_, n) => [`z/${n}`, '']));
    const [first, ...later] = await gradeAll(items, { ...files, ...many });
    expect(first.verdict).toBe('pass');
    expect(later.map(({ evidence }) => evidence)).toEqual([first.evidence, first.evidence]);
  });
});

test('the workspace is read-only', async () => {
  expect(await verdictOf(command('touch "$CUTPOINT_BASE/a"'), {})).toBe('fail');
});

test('a failure shows its exit code and clean, bounded output', async () => {
  const { verdict, evidence } = await grade(
    command("printf '\\033[31mred\\033[0m\\n'; seq 99999; echo why >&2; exit 3"),
    {},
  );
  expect(verdict).toBe('fail');
  expect(evidence).toMatch(/^Exit code 3\.\nred\n1\n[^]*left out[^]*99999\nwhy$/);
  expect(evidence.length).toBeLessThan(4200);
});

test('running out of time fails', async () => {
  expect(await grade(command('sleep 600', { timeout: 0.2 }), {})).toMatchObject({
    verdict: 'fail',
    evidence: 'Timed out after 0.2 seconds, with no output.',
  });
});

test('dependency folders and .git are copied, and a virtual environment still works', async () => {
  const files = onDisk({
    '.git/HEAD': 'git ',
    'node_modules/x/run': 'dependency',
    'node_modules/.bin/x': link('../x/run'),
    '.venv/bin/python': link('/bin/sh'),
  });
  const { evidence } = await grade(command('.venv/bin/python -c "cat .git/HEAD node_modules/.bin/x"'), files);
  expect(evidence).toBe('Exit code 0.\ngit dependency');
});

test('a link cannot pass the expected answer off as its own', async () => {
  const compare = command('cmp out.txt "$CUTPOINT_CHECKS/want.txt"');
  const options = { checks: { 'want.txt': 'answer' } };
  expect(await verdictOf(compare, { 'out.txt': link('real.txt'), 'real.txt': 'answer' }, options)).toBe('pass');
  for (const files of [
    { 'out.txt': link('../checks/want.txt') },
    { 'out.txt': link('/proc/self/cwd/../checks/want.txt') },
    { 'out.txt': link('node_modules/x'), 'node_modules/x': link('../../checks/want.txt') },
    { 'out.txt': link('here/../checks/want.txt'), here: link('.') },
  ]) {
    const evidence = expect.stringContaining('Links out of the delivery were not copied');
    expect(await grade(compare, onDisk(files), options)).toMatchObject({ verdict: 'fail', evidence });
  }
});

test('a library or rubric that lies inside the delivery is not copied', async () => {
  const root = folderWith({ a: 'mine', 'library/db': 'answer', 'task/private/rubric.yaml': 'answer' });
  const library = path.join(root, 'library');
  const secret = path.join(root, 'task/private');
  const read = async (hidden) =>
    (await grade(command('grep -rh .'), scanFolder(root, { except: [library] }), { sandbox: { hidden } })).evidence;
  expect(await read([])).toContain('answer');
  expect(await read([root, library, secret])).toBe(
    'Exit code 0. Hidden, and so not copied: library, task/private.\nmine',
  );
});

describe('a missing program', () => {
  const checks = { 'inner.sh': 'no-such-tool a', 'shebang.py': script('#!/usr/bin/env no-such-tool\n') };

  test.each([
    'no-such-tool a',
    'no-such-tool a 2>/dev/null',
    '! no-such-tool secret 2>/dev/null',
    'no-such-tool | cat',
    'test -z "$(no-such-tool 2>&-)"',
    'env A=1 no-such-tool',
    'PATH=$PATH:bin no-such-tool',
    'sh "$CUTPOINT_CHECKS/inner.sh"',
    '"$CUTPOINT_CHECKS/shebang.py"',
  ])("of the check's own leaves it ungraded: %s", async (run) => {
    const evidence = expect.stringContaining('The check needs no-such-tool');
    expect(await grade(command(run), {}, { checks })).toMatchObject({ verdict: 'ungraded', evidence });
  });

  test.each([
    ['./train.sh', 'fail'],
    ['python3 -m train', 'fail'],
    ['sh typo.sh', 'fail'],
    ['python3 feign.py', 'fail'],
    ['cat results', 'fail'],
    ['exit 127', 'fail'],
    ['own() { true; }; own', 'pass'],
    ['if command -v no-such-tool; then no-such-tool; fi', 'pass'],
    ['cat <<END\nno-such-tool\nEND', 'pass'],
  ])('is not assumed for %j', async (run, verdict) => {
    const files = { 'typo.sh': 'pyhton a.py', 'feign.py': 'print("sh: 1: python3: not found"); exit(127)' };
    expect(await verdictOf(command(run), files, { checks })).toBe(verdict);
  });

  test.each([
    [
      'python3 -m pytest',
      'bin/python3',
      'echo "/usr/bin/python3: No module named pytest"; exit 1',
      'python3 -m pytest',
    ],
    ['python2 a.py', 'shims/python2', 'echo "pyenv: python2: command not found"; exit 127', 'python2'],
  ])('can be a Python tool, or stand behind a shim: %s', async (run, name, body, missing) => {
    const folder = folderWith({ [name]: `#!/bin/sh\n${body}` });
    fs.chmodSync(path.join(folder, name), 0o755);
    vi.stubEnv('PATH', `${path.dirname(path.join(folder, name))}:${process.env.PATH}`);
    const evidence = expect.stringContaining(`The check needs ${missing},`);
    expect(await grade(command(run), {})).toMatchObject({ verdict: 'ungraded', evidence });
  });
});

test
  .runIf(process.platform === 'linux')
  .each([
    'python3 -c "import socket; socket.socket(socket.AF_UNIX).bind(\'own.sock\')"',
    'node -e "const s = net.createServer().listen(\'own.sock\', () => s.close())"',
  ])('a Unix socket that only the sandbox refuses is no failure: %s', async (run) => {
  expect(await verdictOf(command(run), {}, { sandbox: { off: true } })).toBe('pass');
  expect(await grade(command(run), {})).toMatchObject({
    verdict: 'ungraded',
    evidence: expect.stringContaining('Unix socket'),
  });
});

test("a syntax error leaves the item ungraded only if it is the check's own", async () => {
  expect(await verdictOf(command('if then'), {})).toBe('ungraded');
  expect(await verdictOf(command('sh broken.sh'), { 'broken.sh': 'if then' })).toBe('fail');
});

test('what a command leaves behind does not change its verdict, and is removed', async () => {
  const run = `python3 -c "import os; [(os.mkdir('deep'), os.chdir('deep')) for _ in range(1200)]" && chmod 0 deep`;
  expect(await verdictOf(command(run), {})).toBe('pass');
  expect(scratches()).toEqual([]);
});

test('a sandbox that does not start leaves the item ungraded', async () => {
  expect(await grade(command('./a.sh'), {}, { sandbox: { allowed: ['/no/such/data'] } })).toMatchObject({
    verdict: 'ungraded',
    evidence: expect.stringContaining('/no/such/data'),
  });
});

test('cancelling stops a command and leaves nothing behind', async () => {
  const controller = new AbortController();
  const progress = { signal: controller.signal, report() {} };
  const grading = grade(command('touch ready; sleep 600', { timeout: 600 }), {}, { progress });
  const ready = () => scratches().some((name) => fs.existsSync(path.join(os.tmpdir(), name, 'workspace/ready')));
  await expect.poll(ready, { timeout: 60_000 }).toBe(true);
  controller.abort(new Error('stop'));
  await expect(grading).rejects.toThrow('stop');
  expect(scratches()).toEqual([]);
});
