import { describe, expect, test } from 'vitest';
import { inferRecipe } from '../../src-main/features/environments/recipe/infer-recipe';
import { planTestRuns } from '../../src-main/features/environments/recipe/plan-test-runs';
import { findSharedInstall } from '../../src-main/features/environments/recipe/shared-install';
import { listTestFilesRun } from '../../src-main/features/environments/recipe/test-calls';
import { inMemory } from '../grading/support';

const json = JSON.stringify;
const setupFor = (files, commands = []) => inferRecipe(inMemory(files), commands).setup?.command;
const lastSteps = (files, commands) => setupFor(files, commands).replace(/^.*(--prefix ~\/\.local |bin\); \} && )/, '');

describe('the set-up command', () => {
  test.each([
    [
      { 'package.json': json({ packageManager: 'pnpm@9.1.0+sha512.ab' }), 'pnpm-lock.yaml': '' },
      'pnpm@9.1.0 && pnpm install --frozen-lockfile',
    ],
    [{ 'pnpm-lock.yaml': "lockfileVersion: '6.0'" }, 'pnpm@8 && pnpm install --frozen-lockfile'],
    [{ 'yarn.lock': '' }, 'yarn@1 && yarn install --frozen-lockfile'],
    [
      { 'package.json': json({ packageManager: 'yarn@4.2.0' }), 'yarn.lock': '' },
      '@yarnpkg/cli-dist@4.2.0 && YARN_NODE_LINKER=node-modules yarn install --immutable',
    ],
    [{ 'bun.lock': '', '.bun-version': '1.2.3\n' }, 'bun@1.2.3 --allow-scripts=bun && bun install --frozen-lockfile'],
    [
      { 'api/go.mod': '', 'api/testdata/go.mod': '' },
      '(cd api && { go mod download || GOTOOLCHAIN=auto go mod download; })',
    ],
    [{ 'Cargo.toml': '[workspace]', 'a/Cargo.toml': '', 'a/tests/a.rs': '' }, 'cargo fetch'],
    [
      { 'package-lock.json': '', 'ui/package-lock.json': '', 'ui/a.test.js': '', 'site/package-lock.json': '' },
      'npm ci && (cd ui && npm ci)',
    ],
    [
      {
        'package.json': json({ workspaces: ['a'] }),
        'package-lock.json': '',
        'a/package.json': '{}',
        'a/a.test.js': '',
      },
      'npm ci',
    ],
    [
      { 'uv.lock': '', 'pyproject.toml': '[project.optional-dependencies]\ntest = ["pytest"]\ngpu = ["torch"]' },
      'uv sync --frozen --extra test',
    ],
    [
      { 'requirements.txt': '', 'requirements-dev.txt': '', 'test_a.py': '' },
      'python3 -m venv .venv && .venv/bin/pip install -r requirements-dev.txt -r requirements.txt pytest',
    ],
  ])('for %j', (files, steps) => expect(lastSteps(files)).toBe(steps));

  test('a project with nothing to install has none', () => {
    expect(setupFor({ 'package.json': '{', 'test_a.py': 'import unittest' })).toBeUndefined();
  });

  test("scripts with no manifest get the packages that the session's tests ran with", () => {
    expect(setupFor({ 'test/test-a.py': '' }, ['uv run --with pytest --with six pytest test/test-a.py | tail'])).toBe(
      'python3 -m venv .venv && .venv/bin/pip install pytest six',
    );
  });

  test('an ignored source that others import is generated', () => {
    const files = {
      'package.json': json({ scripts: { 'gen:stamp': 'node write.js', 'gen:docs': 'node docs.js' } }),
      'tsconfig.json': json({ compilerOptions: { paths: { '@/*': ['./src/*'] } } }),
      'write.js': "write('src/stamp.ts')",
      'src/main.ts': "import { at } from '@/stamp';",
      '.gitignore': 'src/stamp.ts\n',
    };
    expect(setupFor(files)).toBe('{ npm run gen:stamp || true; }');
    expect(setupFor({ ...files, 'src/stamp.ts': '' })).toBeUndefined();
  });

  test('saved defaults take its place', () => {
    const files = inMemory({ 'go.mod': 'go 1.22\n' });
    expect(inferRecipe(files, [], { setup: 'make deps', hosts: ['example.org'] })).toEqual({
      setup: { command: 'make deps', hosts: ['proxy.golang.org', 'sum.golang.org', 'example.org'] },
      toolchains: [{ name: 'go', version: '1.22' }],
      checks: [],
    });
    expect(inferRecipe(files, [], { setup: '' }).setup).toBeUndefined();
  });
});

test('checks are those that only read, with the line that demands each', () => {
  const scripts = { lint: 'eslint .', fix: 'eslint . --fix', types: 'tsc --noEmit', build: 'tsc' };
  const files = {
    'package.json': json({ scripts }, null, 2),
    'pyproject.toml': '[project]\ndependencies = ["ruff"]',
    'AGENTS.md': 'ruff check must pass.\n- Run `npm run lint` and `uv run ruff check .` first.\n- Also `mypy .`\n',
  };
  const basis = { file: 'AGENTS.md', quote: '- Run `npm run lint` and `uv run ruff check .` first.' };
  expect(inferRecipe(inMemory(files), []).checks).toEqual([
    { kind: 'lint', run: 'npm run lint', languages: ['javascript'], basis },
    {
      kind: 'types',
      run: 'npm run types',
      languages: ['javascript'],
      basis: { file: 'package.json', quote: '"types": "tsc --noEmit",' },
    },
    { kind: 'lint', run: 'ruff check .', languages: ['python'], basis },
  ]);
});

const project = inMemory({
  'package.json': json({
    scripts: { test: 'npm run test:own && npm --prefix web test', 'test:own': 'node test/test-cli.js' },
  }),
  'test/test-cli.js': '',
  'web/package.json': json({ scripts: { test: 'TZ=UTC jest --coverage --config unit.json' } }),
  'web/package-lock.json': '',
  'web/a.test.js': "describe('a', () => {});",
  'web/e2e.spec.js': "import { test } from '@playwright/test';",
  'py/pyproject.toml': '',
  'py/tests/test_a.py': '',
  'py/tests/test_b.py': '',
  'svc/go.mod': '',
  'svc/a_test.go': '',
  'svc/b_test.go': '',
  'svc/db/db_test.go': '//go:build slow\n',
  'Cargo.toml': '',
  'tests/sum.rs': '',
  Makefile: 'check:\n\t@cd svc && go test ./...\n',
});

test('test files are run by one command for each runner and package', () => {
  const files = [...project.entries.keys()].filter((name) => /test|spec/.test(name));
  const { runs, unrunnable } = planTestRuns(project, [...files, 'gone.test.js'], []);
  expect(runs.map(({ run }) => run)).toEqual([
    'node --test test/test-cli.js',
    'cd web && PATH="$PWD"/node_modules/.bin:"$PATH" TZ=UTC jest --config unit.json a.test.js',
    'cd py && PATH="$PWD"/.venv/bin:"$PATH" python -m pytest tests/test_a.py tests/test_b.py',
    'cd svc && go test .',
    'cd svc && go test -tags slow ./db',
    'cargo test --test=sum',
  ]);
  expect(unrunnable.map(({ file }) => file)).toEqual(['web/e2e.spec.js', 'gone.test.js']);
  expect(planTestRuns(project, ['web/a.test.js'], [], { test: 'sh run {files} --all' }).runs).toEqual([
    { run: 'sh run web/a.test.js --all', files: ['web/a.test.js'] },
  ]);
});

test.each([
  ['npm test 2>&1 | tail -5', ['test/test-cli.js', 'web/a.test.js', 'web/e2e.spec.js']],
  ['cd /home/me/app/py && timeout 60 uv run pytest -q --tb short --ignore tests/test_b.py', ['py/tests/test_a.py']],
  [
    '(cd svc && go test .); python3 -m pytest py/tests/test_b.py',
    ['svc/a_test.go', 'svc/b_test.go', 'py/tests/test_b.py'],
  ],
  ['make check', ['svc/a_test.go', 'svc/b_test.go', 'svc/db/db_test.go']],
  ['pytest py -k one', []],
  ['cat py/tests/test_a.py && node tool.js', undefined],
])('`%s` runs %j', (command, files) => expect(listTestFilesRun(project, command)).toEqual(files));

describe('the installs that cuts share', () => {
  const inputs = (files, command) => {
    const manifests = findSharedInstall(inMemory(files), command)?.manifests;
    return (
      manifests && Object.fromEntries([...manifests.entries].map(([name, { content }]) => [name, `${content.read()}`]))
    );
  };
  const python = {
    'uv.lock': 'lock',
    'pyproject.toml': '[project]',
    'src/own/__init__.py': 'LATER = 1',
    'src/own/new.py': '',
  };

  test('see no source', () => {
    expect(inputs(python, setupFor(python))).toEqual({
      'uv.lock': 'lock',
      'pyproject.toml': '[project]',
      'src/own/__init__.py': '',
    });
    const manifest = json({ version: '2.0.0', scripts: { prepare: 'husky', later: 'x' } });
    expect(inputs({ 'package.json': manifest, 'a.js': '' }, 'npm ci')).toEqual({ 'package.json': '{}' });
  });

  test.each([
    [{ 'package.json': json({ scripts: { postinstall: 'node build.js' } }) }, 'npm ci'],
    [{ 'package.json': json({ dependencies: { own: 'file:own' } }) }, 'npm ci'],
    [{ 'package.json': '{}' }, 'node patch.js && npm ci'],
    [{ 'package.json': '{}' }, 'npm ci > log'],
    [{ 'web/package.json': '{}' }, 'cd web && npm ci && node build.js'],
    [python, 'uv sync --no-editable'],
    [python, 'python3 -m venv .venv && .venv/bin/pip install .'],
    [{ ...python, 'setup.py': '' }, 'uv sync'],
    [{ ...python, 'pyproject.toml': '[build-system]\nbuild-backend = "maturin"' }, 'uv sync'],
    [{ 'requirements.txt': './own\n' }, 'pip install -r requirements.txt'],
  ])('are not those that may read sources: %j, `%s`', (files, command) =>
    expect(inputs(files, command)).toBeUndefined(),
  );
});
