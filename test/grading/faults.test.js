import fs from 'node:fs';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { gradeItems } from '../../src-main/features/grading/grade';
import { toFileEntry } from '../../src-main/platform/folders/folder';
import { grade, gradeAll, inMemory, itemOf, onDisk, verdictOf } from './support';

afterEach(() => vi.restoreAllMocks());

const command = (run, more) => ({ kind: 'command', run, ...more });
const script = (text) => ({ ...toFileEntry(text), executable: true });
const ungraded = (words) => ({ verdict: 'ungraded', evidence: expect.stringContaining(words) });

describe("what the task's own files need, and the machine lacks", () => {
  test.each([
    ['make docs', { Makefile: 'docs:\n\tabsent-sphinx -b html\n' }, 'absent-sphinx'],
    ['bash ci.sh', { 'ci.sh': 'sh inner.sh', 'inner.sh': 'absent-lint .' }, 'absent-lint'],
    ['./fit.R', { 'fit.R': script('#!/opt/absent/bin/Rscript\n') }, '/opt/absent/bin/Rscript'],
    ['python3 a.py', { 'a.py': 'import subprocess\nsubprocess.run(["absent-ffmpeg"])' }, 'absent-ffmpeg'],
    ['node a.cjs', { 'a.cjs': 'require("child_process").execFileSync("absent-tool")' }, 'absent-tool'],
    ['python3 a.py', { 'a.py': 'import b', 'b.py': 'from absent_torch.nn import Linear' }, 'absent_torch'],
    ['node a.mjs', { 'a.mjs': 'import "@absent/lib"' }, '@absent/lib'],
    ['cc a.c', { 'a.c': '#include <absent_blas.h>' }, 'absent_blas.h'],
    ['.venv/bin/python a.py', { 'a.py': '' }, '.venv/bin/python'],
    ['source env.sh; absent-z 2>/dev/null', { 'env.sh': '' }, 'absent-z'],
    ['python3 -m absent_cli', { 'requirements-dev.txt': 'absent-cli' }, 'absent_cli'],
    ['! python3 a.py --bad-flag', { 'a.py': 'import absent_click' }, 'absent_click'],
  ])('leaves %s ungraded (%#)', async (run, workspace, name) => {
    expect(await grade(command(run), workspace, { workspace })).toMatchObject(ungraded(`The check needs ${name},`));
  });
});

describe('a module that is not found', () => {
  const run = command('python3 main.py');
  const fine = { 'main.py': '' };
  const broken = { 'main.py': 'import absent_lib' };
  const user = { 'main.py': 'import shapes' };

  test.each([
    ['the reference does without', broken, { workspace: broken, reference: fine }, 'fail'],
    ['the workspace did without', broken, { workspace: fine }, 'fail'],
    ['the reference wrote', user, { workspace: user, reference: { ...user, 'shapes.py': '' } }, 'fail'],
    ['the delivery removed', user, { workspace: { ...user, 'shapes.py': 'exit(1)' } }, 'fail'],
    ['the reference lacks too', broken, { reference: { 'main.py': '\nimport absent_lib' } }, 'ungraded'],
    ['the delivery declares', { ...broken, 'requirements.txt': 'absent-lib==2' }, { reference: fine }, 'ungraded'],
    ['the library did not keep', { ...inMemory(broken), leftOut: ['.venv'] }, { reference: fine }, 'ungraded'],
    ['nothing speaks for or against', broken, {}, 'ungraded'],
  ])('and that %s', async (_, files, options, verdict) => {
    expect(await verdictOf(run, files, options)).toBe(verdict);
  });

  test.each([
    ['Write shapes.py.', 'fail'],
    ['Create a `shapes` module.', 'fail'],
    ['Use the shapes module, or shapes/pandas.', 'ungraded'],
  ])('may be one that was asked for: %s', async (instruction, verdict) => {
    const files = inMemory(user);
    const task = { instruction, workspace: files, checks: inMemory(), sandbox: { hidden: [] } };
    expect(await gradeItems([itemOf(run)], { files }, task)).toMatchObject([{ verdict }]);
  });

  test('is no excuse if the reference passes without it too', async () => {
    const optional = (exit) => ({ 'main.sh': `absent-banner; exit ${exit}` });
    const options = { workspace: optional(1), reference: optional(0) };
    expect(await verdictOf(command('sh main.sh'), optional(1), options)).toBe('fail');
  });
});

describe("a script of the task's own", () => {
  test.each([
    ['node "$CUTPOINT_CHECKS/gone.js"', {}, 'does not exist'],
    ['! bash "$CUTPOINT_CHECKS/gone.sh"', {}, 'does not exist'],
    ['"$CUTPOINT_CHECKS/my check.py"', { 'my check.py': '#!/usr/bin/env python3\n' }, 'is not executable'],
    ['bash "$CUTPOINT_CHECKS/a.sh"', { 'a.sh': 'cd .\r\ntest -d .\r\n' }, 'Windows line endings'],
    ['bash "$CUTPOINT_CHECKS/a.sh"', { 'a.sh': 'if true; then\n' }, 'not a valid shell script'],
    ['"$CUTPOINT_CHECKS/a"', { a: script('#!/opt/absent/perl\n') }, 'needs /opt/absent/perl'],
    ['python3 "$CUTPOINT_CHECKS/a.py"', { 'a.py': 'if True print(1)' }, 'an error of its own'],
    ['python3 "$CUTPOINT_CHECKS/a.py"', { 'a.py': 'def f():\n  sys.exit(0)\nf()' }, 'an error of its own'],
    ['node "$CUTPOINT_CHECKS/a.js"', { 'a.js': 'const = 1' }, 'an error of its own'],
  ])('that is broken leaves the item ungraded: %s %j', async (run, checks, words) => {
    expect(await grade(command(run), {}, { checks })).toMatchObject(ungraded(words));
  });

  test.each([
    ['import lib', 'if True print(1)'],
    ['import lib; lib.f()', 'def f(): return typo'],
    ['from lib import *\nf()', ''],
    ['import lib; assert lib.n == 2', 'n = 1'],
  ])("is not blamed for the delivery's error: %j", async (check, lib) => {
    const run = command('PYTHONPATH=. python3 "$CUTPOINT_CHECKS/a.py"');
    expect(await verdictOf(run, { 'lib.py': lib }, { checks: { 'a.py': check } })).toBe('fail');
  });
});

describe('a failure that the reference shares', () => {
  const checks = { 'a.py': 'print(open("n").read())\nassert open("n").read() != "0"\nopen("/absent/data.csv")' };
  const run = command('python3 "$CUTPOINT_CHECKS/a.py"');
  const reference = { n: '2' };

  test('is a broken check, while another failure stands', async () => {
    expect(await grade(run, { n: '1' }, { checks, reference })).toMatchObject(ungraded('The reference fails'));
    expect(await verdictOf(run, { n: '0' }, { checks, reference })).toBe('fail');
  });

  test('may be a time limit', async () => {
    const slow = command('sh a.sh', { timeout: 0.3 });
    expect(await verdictOf(slow, { 'a.sh': 'sleep 60' }, { reference: { 'a.sh': 'sleep 99' } })).toBe('ungraded');
  });

  test('stands for the reference itself, for a plain question about files, and for a condition', async () => {
    const files = onDisk(reference);
    expect(await verdictOf(run, files, { checks, reference: files })).toBe('fail');
    expect(await verdictOf(command('grep -q 7 n'), { n: '1' }, { reference })).toBe('fail');
    const conditional = itemOf(command('true'), { when: command('ls plots') });
    expect(await gradeAll([conditional], {}, { reference })).toMatchObject([{ verdict: 'not-applicable' }]);
  });
});

describe('a full disk', () => {
  test.runIf(fs.existsSync('/dev/full'))('that the command reports is no failure', async () => {
    const files = { 'a.py': 'with open("/dev/full", "w") as f: f.write("x")' };
    expect(await grade(command('python3 a.py'), files)).toMatchObject(ungraded('The disk is full'));
  });

  test('is noticed even if the command is silent about it', async () => {
    vi.spyOn(fs, 'statfsSync').mockReturnValue({ bavail: 0, bsize: 4096 });
    expect(await grade(command('exit 2'), {})).toMatchObject(ungraded('The disk is full'));
  });

  test('cannot be feigned where there is room and the reference passes', async () => {
    vi.spyOn(fs, 'statfsSync').mockReturnValue({ bavail: 2 ** 30, bsize: 4096 });
    const files = { 'a.sh': 'echo No space left on device; exit 1' };
    expect(await verdictOf(command('sh a.sh'), files, { reference: { 'a.sh': '' } })).toBe('fail');
  });
});
