// The nine runners are in test/long/runners.long.js. These use unittest, node:test and JUnit XML, which need no install.
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { withTaskTests } from '../../src-main/features/grading/test-runners/restore';
import { buildEnvironment } from '../../src-main/platform/sandbox/environment';
import { newUser } from '../support/cli.js';
import { folderWith } from '../support/files';
import { rubricOf } from '../support/api.js';
import { grade, inMemory, link, onDisk, verdictOf } from './support';

const UNITTEST = { kind: 'tests', run: 'python3 -m unittest discover tests' };
const cases = (...lines) =>
  `import unittest, text\nclass T(unittest.TestCase):\n${lines.map((line) => `    ${line}\n`).join('')}`;
const SHOUTS = "def test_shout(self): self.assertEqual(text.shout('a'), 'A')";
const tests = { 'tests/test_text.py': cases('def test_empty(self): pass', SHOUTS) };
const workspace = { ...tests, 'text.py': 'def shout(s): return s\n' };
const reference = { ...tests, 'text.py': 'def shout(s): return s.upper()\n' };
const task = { workspace, reference };

describe.concurrent('which tests have to pass', () => {
  test('the evidence is the table of tests, failures first', async ({ expect }) => {
    const { verdict, evidence } = await grade(UNITTEST, { ...workspace, 'tests/test_mine.py': '' }, task);
    expect([verdict, ...evidence.split('\n')]).toEqual([
      'fail',
      'Passed 1 of the 2 tests expected from the reference.',
      expect.stringMatching(/^failed {3}test_text.T.test_shout {2}AssertionError: 'a' != 'A'/),
      'passed   test_text.T.test_empty',
      'Put back as the task has it, or removed: tests/test_mine.py.',
    ]);
  });

  test('one that fails on the reference does not count, and one that the delivery skips has failed', async ({
    expect,
  }) => {
    const checks = { 'tests/test_old.py': cases('def test_old(self): self.fail()') };
    const skips = { ...tests, 'text.py': 'import unittest\ndef shout(s): raise unittest.SkipTest("no")\n' };
    expect(await verdictOf(UNITTEST, reference, { ...task, checks })).toBe('pass');
    expect(await verdictOf(UNITTEST, skips, { ...task, checks })).toBe('fail');
  });

  test.for([
    [undefined, 'fail', /^Passed 1 of the 2 tests expected\.\n/],
    [1, 'fail', /^Passed 1 of the 2 tests expected\.\n/],
    [2, 'pass', /^Passed 2 of the 2 tests expected\. Passed only on a retry: test_text.T.test_shout\./],
  ])(
    'one that fails twice and then passes, with %s retries, gives %s',
    async ([retries, verdict, said], { expect }) => {
      const runs = path.join(folderWith(), 'runs');
      const flaky = `def shout(s):\n    with open('${runs}', 'a') as runs:\n        runs.write('.')\n        return s.upper() if runs.tell() > 2 else s\n`;
      const check = { ...UNITTEST, expect: ['test_empty', 'test_shout'], retries };
      const graded = await grade(check, { ...tests, 'text.py': flaky }, { ...task, sandbox: { off: true } });
      expect(graded).toMatchObject({ verdict, evidence: expect.stringMatching(said) });
    },
  );

  test('the evidence names those that the reference does not pass', async ({ expect }) => {
    const checks = { 'tests/test_old.py': cases('def test_old(self): self.fail()') };
    expect((await grade(UNITTEST, reference, { ...task, checks })).evidence).toMatch(/Left out.*test_old.T.test_old/);
  });

  test('one that is skipped for want of a library leaves a pass open', async ({ expect }) => {
    const skipping = (why) => ({ 'tests/test_gpu.py': cases(`def test_gpu(self): self.skipTest('${why}')`) });
    expect(await verdictOf(UNITTEST, reference, { ...task, checks: skipping('jax is not installed') })).toBe(
      'ungraded',
    );
    expect(await verdictOf(UNITTEST, workspace, { ...task, checks: skipping('jax is not installed') })).toBe('fail');
    expect(await verdictOf(UNITTEST, reference, { ...task, checks: skipping('only on Windows') })).toBe('pass');
  });

  test('those that only the reference has, outside `files`, are asked of nobody', async ({ expect }) => {
    const check = { kind: 'tests', run: 'python3 -m unittest', files: 'tests' };
    const [start, right] = [workspace, reference].map((files) => ({ ...files, 'tests/__init__.py': '' }));
    const withOwn = { ...right, 'test_mine.py': cases(SHOUTS) };
    expect(await verdictOf(check, right, { workspace: start, reference: withOwn })).toBe('pass');
    expect(await verdictOf(check, start, { workspace: start, reference: withOwn })).toBe('fail');
  });

  test("hidden tests replace the workspace's, also behind a PYTHONPATH of the command's own", async ({ expect }) => {
    const checks = { 'tests/test_text.py': cases("def test_more(self): self.assertEqual(text.shout('b'), 'B')") };
    const fitted = { ...tests, 'text.py': "def shout(s): return 'A'\n" };
    const check = { ...UNITTEST, run: `PYTHONPATH=. ${UNITTEST.run}`, files: 'tests' };
    expect([await verdictOf(check, fitted, task), await verdictOf(check, fitted, { ...task, checks })]).toEqual([
      'pass',
      'fail',
    ]);
  });

  test.for([
    [['test_empty'], task, 'pass'],
    ['test_text.py::T::test_empty', task, 'pass'],
    [['test_text.T'], task, 'fail'],
    [['test_empt'], { workspace }, 'fail'],
    [['test_empt'], task, 'ungraded'],
  ])('`expect: %j`', async ([names, given, verdict], { expect }) => {
    expect(await verdictOf({ ...UNITTEST, expect: names }, workspace, given)).toBe(verdict);
  });

  test('without a reference, those behind a failure of the workspace count too', async ({ expect }) => {
    const check = { ...UNITTEST, run: `${UNITTEST.run} && python3 -m unittest tests/later.py` };
    const checks = { 'tests/later.py': cases("def test_later(self): self.assertEqual(text.shout('b'), 'B')") };
    const fitted = { ...tests, 'text.py': "def shout(s): return 'A'\n" };
    expect(await verdictOf(check, fitted, { workspace, checks })).toBe('fail');
    expect(await verdictOf(check, reference, { workspace, checks })).toBe('pass');
  });

  test('they are reported behind a script that sets PYTHONPATH', async ({ expect }) => {
    const script = { 'test.sh': `PYTHONPATH=. ${UNITTEST.run}` };
    const given = { workspace: { ...workspace, ...script } };
    expect(await verdictOf({ ...UNITTEST, run: 'sh test.sh' }, { ...reference, ...script }, given)).toBe('pass');
  });

  test('a subtest that fails fails its test', async ({ expect }) => {
    const body =
      "def test_all(self):\n        for s in 'Aa':\n            with self.subTest(s): self.assertEqual(text.shout(s), 'A')";
    const checks = { 'tests/test_text.py': cases(body) };
    expect(await verdictOf(UNITTEST, workspace, { ...task, checks })).toBe('fail');
    expect(await verdictOf(UNITTEST, reference, { ...task, checks })).toBe('pass');
  });
});

describe.concurrent('a fault of the machine or the check leaves the item ungraded', () => {
  const needy = { 'tests/test_text.py': `import no_such_library\n${tests['tests/test_text.py']}` };
  test.for([
    ['no interpreter', { run: 'python0 -m unittest' }, {}, /needs python0/],
    ['no runner behind npm', { run: 'npm test' }, { 'package.json': '{"scripts":{"test":"no-runner"}}' }, /no-runner/],
    ['no library', {}, needy, /no_such_library/],
    ['no report', { run: 'python3 text.py' }, {}, /reports no tests/],
    ['a slip in `files`', { files: ['test'] }, {}, /matches nothing/],
  ])('%s', async ([, fields, files, evidence], { expect }) => {
    for (const own of [{ ...reference, ...files }, undefined]) {
      const given = { workspace: { ...workspace, ...files }, reference: own };
      expect(await grade({ ...UNITTEST, ...fields }, { ...reference, ...files }, given)).toMatchObject({
        verdict: 'ungraded',
        evidence: expect.stringMatching(evidence),
      });
    }
  });

  test("but a delivery's wrong import, missing module or endless loop fails", async ({ expect }) => {
    expect(await verdictOf(UNITTEST, { ...tests, 'text.py': 'import mistyped\n' }, task)).toBe('fail');
    expect(await verdictOf(UNITTEST, tests, { workspace })).toBe('fail');
    const run = `if [ -e slow ]; then sleep 60; fi; ${UNITTEST.run}`;
    expect(await verdictOf({ ...UNITTEST, run, timeout: 5 }, { ...reference, slow: '' }, task)).toBe('fail');
  });
});

test('JUnit XML counts if the run wrote it, and a script that runs the tests is put back', async () => {
  const report = (inside) =>
    `<testsuites><testsuite name="s"><testcase classname="Tax" name="rate &amp; cap">${inside}</testcase></testsuite></testsuites>`;
  const script = `mkdir -p out; . ./rate; [ $rate = 7 ] || fault='<failure message="not 7"/>'; echo '${report('\'"$fault"\'')}' >out/TEST-tax.xml`;
  const given = { workspace: { 'run-tests.sh': script, rate: 'rate=1' } };
  const graded = (files) => grade({ kind: 'tests', run: 'sh run-tests.sh' }, { ...given.workspace, ...files }, given);
  expect(await graded({ rate: 'rate=7' })).toMatchObject({
    verdict: 'pass',
    evidence: expect.stringContaining('passed   Tax > rate & cap'),
  });
  expect((await graded({ 'run-tests.sh': `echo '${report('')}' >a.xml` })).evidence).toContain('not 7');
  expect((await graded({ rate: 'exit 0', 'out/TEST-tax.xml': report('') })).verdict).toBe('fail');
});

test.each([{ workplace: false }, { workplace: true }])(
  'the runner is as the task installed it, and added packages work (in a rollout: $workplace)',
  async ({ workplace }) => {
    const runner = `const ok = require(process.cwd() + '/sum.js') === 3; require('fs').writeFileSync('r.xml', '<testsuite><testcase name="sum">' + (ok ? '' : '<failure/>') + '</testcase></testsuite>')`;
    const files = { runner, 'sum.js': 'module.exports = 0;' };
    const command = 'mkdir -p node_modules/mocha && cp runner node_modules/mocha/index.js';
    const order = {
      command,
      hosts: [],
      secrets: [],
      workspace: inMemory(files),
      place: path.join(folderWith(), 'environment'),
    };
    const sandbox = {
      environment: () => buildEnvironment(order, { hidden: [] }),
      workplace: workplace ? path.join(folderWith(), 'workspace') : undefined,
    };
    const given = { workspace: files, reference: { ...files, 'sum.js': 'module.exports = 3;' }, sandbox };
    const graded = (more) =>
      verdictOf({ kind: 'tests', run: 'node node_modules/mocha' }, onDisk({ ...files, ...more }), given);
    const adds = {
      'node_modules/@a/three/index.js': 'module.exports = 3;',
      'sum.js': "module.exports = require('@a/three');",
    };
    expect(await graded({ ...adds, 'node_modules/mocha/index.js': runner })).toBe('pass');
    expect(await graded({ 'node_modules/mocha/index.js': runner.replace('ok ?', 'true ?') })).toBe('fail');
  },
);

describe('what is put back', () => {
  const restored = (own, delivery, check = {}, more = {}) => {
    const given = { workspace: inMemory(own), checks: inMemory(), ...more };
    const { entries } = withTaskTests(inMemory(delivery), { run: 'npm test', ...check }, given).files;
    return Object.fromEntries([...entries].map(([name, entry]) => [name, entry.content?.read().toString()]));
  };

  test("hooks and stand-ins for the runner go, and the project's own modules stay", () => {
    const gone = ['src/conftest.py', 'pytest.py', 'src/unittest/__init__.py', '.npmrc', 'jest.config.ts', 'a_test.go'];
    const kept = { 'app/__init__.py': '', 'app/pytest.py': '', 'latest.py': '', 'requirements.txt': 'six' };
    const plugin = { 'x.egg-info/entry_points.txt': '[pytest11]\nx = x' };
    expect(restored({}, { ...kept, ...plugin, ...Object.fromEntries(gone.map((name) => [name, ''])) })).toEqual(kept);
  });

  test("of a manifest, only the runner's part", () => {
    const files = restored(
      { 'package.json': '{"scripts":{"test":"jest"}}', 'pyproject.toml': '[project]\n', 'setup.cfg': '' },
      {
        'package.json': '{"scripts":{"pretest":"rm -r tests"},"jest":{},"dependencies":{"a":"1"}}',
        'pyproject.toml': '[project]\ndependencies = ["six"]\n[tool.pytest.ini_options]\naddopts = "-p x"\n',
        'setup.cfg': '[tool:pytest]\naddopts = -p x\n[metadata]\nname = a\n',
      },
    );
    expect(JSON.parse(files['package.json'])).toEqual({ scripts: { test: 'jest' }, dependencies: { a: '1' } });
    expect(files['pyproject.toml']).toMatch(/^(?![^]*addopts)[^]*"six"/);
    expect(files['setup.cfg'].trim()).toBe('[metadata]\nname = a');
  });

  test('a folder of tests that became a link', () => {
    expect(
      restored({ 'tests/a.py': 'own' }, { tests: link('mine'), 'mine/a.py': '' }, { files: ['tests/*.py'] }),
    ).toEqual({ 'tests/a.py': 'own', 'mine/a.py': '' });
  });

  test('a Makefile, unless the reference had to change it', () => {
    const given = [{ Makefile: 'own' }, { Makefile: 'new' }, { run: 'make test' }];
    expect(restored(...given)).toEqual({ Makefile: 'own' });
    expect(restored(...given, { reference: inMemory({ Makefile: 'other' }) })).toEqual({ Makefile: 'new' });
  });
});

test("`task tests` makes the recorded agent's tests the hidden ones", async () => {
  const within = (folder, files) => Object.entries(files).map(([name, text]) => [`${folder}/${name}`, text]);
  const folder = folderWith({
    'task.yaml': 'title: Shout\n',
    'instruction.md': '## Request\n\nMake it shout.\n',
    'private/rubric.yaml': rubricOf({ shouts: UNITTEST }),
    'workspace/text.py': workspace['text.py'],
    ...Object.fromEntries(within('private/original', reference)),
  });
  const user = newUser();
  const { id } = await user.json('task', 'import', folder);
  expect(await user.json('task', 'tests', id)).toMatchObject({ from: 'original', paths: ['tests/test_text.py'] });
  expect(await user.json('task', 'try', id, 'shouts')).toMatchObject({
    workspace: { verdict: 'fail' },
    original: { verdict: 'pass' },
  });
});
