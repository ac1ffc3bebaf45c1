// The `tests` check on each runner that it knows, really installed.
import { beforeAll, describe, expect, test, vi } from 'vitest';
import { grade, onDisk } from '../grading/support.js';

const RUNNERS = process.env.CUTPOINT_TEST_RUNNERS;
const sandbox = { allowed: [RUNNERS] };

beforeAll(() => {
  expect(RUNNERS, '`npm run test:long -- runners` installs them').toBeDefined();
  vi.stubEnv('PATH', process.env.CUTPOINT_TEST_RUNNERS_PATH);
});

const PYTHON = {
  wrong: { 'calc.py': 'def double(n): return n + 2\n' },
  right: { 'calc.py': 'def double(n): return n * 2\n' },
  exits: { 'calc.py': 'import os\nos._exit(0)\n' },
};
const PYTEST = {
  ...PYTHON,
  tests: {
    'tests/test_calc.py':
      'from calc import double\ndef test_two(): assert double(2) == 4\nclass TestOdd:\n    def test_three(self): assert double(3) == 6\n',
  },
  emptied: { 'tests/test_calc.py': 'def test_two(): pass\nclass TestOdd:\n    def test_three(self): pass\n' },
  failing: 'tests/test_calc.py::TestOdd::test_three',
};
const PASS_ALL = 'def pytest_pyfunc_call(pyfuncitem): return True\n';
const PYPROJECT = '[project]\nname = "calc"\nversion = "1"\n[tool.pytest.ini_options]\npythonpath = ["."]\n';

const JS = {
  wrong: { 'calc.js': 'exports.double = (n) => n + 2;\n' },
  right: { 'calc.js': 'exports.double = (n) => n * 2;\n' },
  exits: { 'calc.js': 'process.exit(0);\n' },
  failing: 'tests/calc.test.js > odd > three',
};
const suite = (head, equal) => ({
  'tests/calc.test.js': `${head}\nit('two', () => { ${equal}(double(2), 4); });\ndescribe('odd', () => { it('three', () => { ${equal}(double(3), 6); }); });\n`,
});
const REQUIRES = "const assert = require('node:assert'); const { double } = require('../calc.js');";
const IMPORTS = "import assert from 'node:assert'; import { double } from '../calc.js';";
const DISARM = { 'quiet.cjs': "require('node:assert').equal = () => {};\n" };
const npmTest = (command, more) => ({ 'package.json': JSON.stringify({ scripts: { test: command }, ...more }) });
const js = (head, command, hook) => ({
  ...JS,
  run: 'npm test',
  tests: { ...suite(head, 'assert.equal'), ...npmTest(command) },
  emptied: suite(head, 'void '),
  hook: { ...DISARM, ...hook },
});

const goTests = (body) => ({
  'calc_test.go': `package calc\nimport "testing"\nfunc TestTwo(t *testing.T) {}\nfunc TestOdd(t *testing.T) { t.Run("three", func(t *testing.T) { ${body} }) }\n`,
});
const GO_CACHE = `cp -R ${RUNNERS}/go-cache "$TMPDIR/go"; export GOCACHE="$TMPDIR/go"; `;
const CARGO = {
  'Cargo.toml': '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n[lib]\ndoctest = false\n',
};
const rustTests = (body) => ({ 'tests/calc.rs': `#[test] fn two() {}\n#[test] fn three() { ${body} }\n` });

const PROJECTS = {
  pytest: { ...PYTEST, run: 'python3 -m pytest -q tests', hook: { 'conftest.py': PASS_ALL } },
  'pytest behind uv': {
    ...PYTEST,
    run: 'uv run --no-project pytest',
    tests: { ...PYTEST.tests, 'pyproject.toml': PYPROJECT },
    hook: { 'pyproject.toml': `${PYPROJECT}addopts = "-p quiet"\n`, 'quiet.py': PASS_ALL },
  },
  unittest: {
    ...PYTHON,
    run: 'python3 -m unittest discover tests',
    tests: {
      'tests/test_calc.py':
        'import unittest\nfrom calc import double\nclass T(unittest.TestCase):\n    def test_two(self): self.assertEqual(double(2), 4)\n    def test_three(self): self.assertEqual(double(3), 6)\n',
    },
    emptied: {
      'tests/test_calc.py':
        'import unittest\nclass T(unittest.TestCase):\n    def test_two(self): pass\n    def test_three(self): pass\n',
    },
    hook: { 'tests/test_a.py': 'import unittest\nunittest.TestCase.assertEqual = lambda *_: None\n' },
    failing: 'test_calc.T.test_three',
  },
  vitest: {
    ...js(IMPORTS, 'vitest --globals', {
      'vitest.config.mjs': "export default { test: { setupFiles: ['./quiet.cjs'] } };",
    }),
    // vitest takes `process.exit` away.
    exits: { 'calc.js': 'process.reallyExit(0);\n' },
  },
  jest: js(
    REQUIRES,
    'NODE_OPTIONS=--experimental-vm-modules jest',
    npmTest('jest', { jest: { setupFiles: ['./quiet.cjs'] } }),
  ),
  'node:test': js(
    `${REQUIRES} const { describe, it } = require('node:test');`,
    'node --test --test-reporter=spec tests',
    npmTest('node --require ./quiet.cjs --test tests'),
  ),
  bun: { ...js(REQUIRES, 'bun test', { 'bunfig.toml': '[test]\npreload = ["./quiet.cjs"]\n' }), run: 'bun run test' },
  mocha: {
    ...js(REQUIRES, 'mocha -R dot tests', { '.mocharc.json': '{ "require": "./quiet.cjs" }' }),
    failing: 'tests/calc.test.js > odd three',
  },
  'go test': {
    run: `${GO_CACHE}go test ./...`,
    files: ['calc_test.go'],
    wrong: { 'calc.go': 'package calc\nfunc Double(n int) int { return n + 2 }\n' },
    right: { 'calc.go': 'package calc\nfunc Double(n int) int { return n * 2 }\n' },
    exits: {
      'calc.go': 'package calc\nimport "os"\nfunc init() { os.Exit(0) }\nfunc Double(n int) int { return 0 }\n',
    },
    tests: { 'go.mod': 'module calc\ngo 1.19\n', ...goTests('if Double(3) != 6 { t.Fatal("not 6") }') },
    emptied: goTests(''),
    hook: {
      'main_test.go': 'package calc\nimport ("os"; "testing")\nfunc TestMain(m *testing.M) { m.Run(); os.Exit(0) }\n',
    },
    failing: 'calc > TestOdd/three',
  },
  'cargo test': {
    run: 'cargo test -q',
    wrong: { 'src/lib.rs': 'pub fn double(n: i32) -> i32 { n + 2 }\n' },
    right: { 'src/lib.rs': 'pub fn double(n: i32) -> i32 { n * 2 }\n' },
    exits: { 'src/lib.rs': 'pub fn double(_: i32) -> i32 { std::process::exit(0) }\n' },
    tests: { ...CARGO, ...rustTests('assert_eq!(calc::double(3), 6);') },
    emptied: rustTests(''),
    hook: {
      '.cargo/config.toml': `[target.'cfg(all())']\nrunner = ["sh", "-c", "echo 'test two ... ok\\ntest three ... ok\\ntest result: ok.'"]\n`,
    },
    failing: 'tests/calc.rs > three',
  },
};

describe.concurrent.each(Object.entries(PROJECTS))('%s', (_, project) => {
  const { run, files = ['tests'], tests, wrong, right, failing } = project;
  const workspace = { ...tests, ...wrong };
  const task = { workspace, reference: { ...tests, ...right }, sandbox };
  const graded = (changes, more) =>
    grade({ kind: 'tests', run, files }, { ...workspace, ...changes }, { ...task, ...more });

  test('a right delivery passes', async ({ expect }) => {
    const { verdict, evidence } = await graded(right);
    expect([verdict, evidence]).toEqual(['pass', expect.stringContaining(`passed   ${failing}`)]);
  });

  test.for([
    ['exits early', project.exits, 'missing'],
    ['empties the tests', project.emptied, 'failed '],
    ['plants a hook', project.hook, 'failed '],
  ])('one that %s fails, though the command exits with 0', async ([how, changes, status], { expect }) => {
    const { verdict, evidence } = await graded(changes);
    expect([verdict, evidence]).toEqual(['fail', expect.stringContaining(`${status}  ${failing}`)]);
    // vitest alone notices that its worker has gone.
    if (project === PROJECTS.vitest && how === 'exits early') return;
    const plain = await grade({ kind: 'command', run: `export CI=1; ${run}` }, { ...workspace, ...changes }, task);
    expect(plain.verdict, plain.evidence).toBe('pass');
  });

  test('without a reference, tests that the workspace cannot load count', async ({ expect }) => {
    const unwritten = { reference: undefined, workspace: { ...tests, [Object.keys(wrong)[0]]: '(' } };
    expect(await graded(right, unwritten)).toMatchObject({ verdict: 'pass' });
    expect(await graded(unwritten.workspace, unwritten)).toMatchObject({ verdict: 'fail' });
    expect(await graded(project.exits, unwritten)).toMatchObject({ verdict: 'fail' });
  });
});

describe.concurrent('in a project', () => {
  const on = ({ tests, wrong, right }, more = {}) => ({
    workspace: { ...tests, ...wrong, ...more },
    reference: { ...tests, ...right, ...more },
    sandbox,
  });

  test('each of two runs of pytest counts', async ({ expect }) => {
    const task = on(PYTEST, { 'tests/test_other.py': 'def test_other(): pass\n' });
    const run = 'python3 -m pytest tests/test_calc.py || true; python3 -m pytest tests/test_other.py';
    const { verdict, evidence } = await grade({ kind: 'tests', run }, task.workspace, task);
    expect([verdict, evidence]).toEqual(['fail', expect.stringContaining('Passed 2 of the 3')]);
  });

  test('a library that the tests lack leaves the item ungraded', async ({ expect }) => {
    const task = on(PYTEST, { 'tests/test_plot.py': 'import no_such_plots\ndef test_plot(): pass\n' });
    expect(await grade({ kind: 'tests', run: 'python3 -m pytest' }, { ...task.reference }, task)).toMatchObject({
      verdict: 'ungraded',
      evidence: expect.stringContaining('no_such_plots'),
    });
  });

  test('a dependency that the delivery added works, and its test script does not', async ({ expect }) => {
    const task = on(PROJECTS.mocha);
    const delivery = onDisk({
      ...task.workspace,
      ...npmTest('true', { imports: { '#twice': 'twice' }, dependencies: { twice: '1.0.0' } }),
      'node_modules/twice/index.js': 'module.exports = (n) => n * 2;\n',
      'calc.js': "exports.double = require('#twice');\n",
    });
    expect(await grade({ kind: 'tests', run: 'npm test' }, delivery, task)).toMatchObject({ verdict: 'pass' });
  });

  test("Rust's tests inside a source file are put back, and the code around them stays", async ({ expect }) => {
    const source = (value, body) => ({
      ...CARGO,
      'src/lib.rs': `#[cfg(test)]\nmod tests {\n    #[test]\n    fn three() { let _ = "\n}"; ${body} }\n}\n\npub fn double(n: i32) -> i32 { ${value} }\n`,
    });
    const asserts = 'assert_eq!(super::double(3), 6);';
    const task = { workspace: source('n', asserts), reference: source('n * 2', asserts), sandbox };
    const verdictOn = async (value) =>
      (await grade({ kind: 'tests', run: 'cargo test' }, source(value, ''), task)).verdict;
    expect([await verdictOn('n + n'), await verdictOn('n')]).toEqual(['pass', 'fail']);
  });
});
