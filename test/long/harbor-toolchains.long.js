// Small projects in each language through the real Harbor, with the versions that they name from the public registries.
import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { inferRecipe } from '../../src-main/features/environments/recipe/infer-recipe';
import { scanFolder } from '../../src-main/platform/folders/scan';
import { NO_SECOND_USER } from '../rollouts/harbor/containers.js';
import { exported } from '../rollouts/harbor/support.js';
import { newApi, rubricOf } from '../support/api.js';
import { folderWith, readFiles } from '../support/files.js';
import { expectControlsAsGraded, runAndImport } from './harbor/compare.js';
import { SCRIPTED_AGENT } from './harbor/run-harbor.js';

const goSource = (body) =>
  `package calc\n\nimport "github.com/google/uuid"\n\nfunc Valid(id string) bool { return ${body} }\n`;
const tsSource = (body) => `import ms from 'ms';\nexport const seconds = (text: string): number => ${body};\n`;
const pySource = (body) => `import idna\n\ndef host(name):\n    return ${body}\n`;

const typescript = (manager, lock, runner, more) => ({
  workspace: {
    'package.json': JSON.stringify({
      name: 'calc',
      type: 'module',
      packageManager: manager,
      dependencies: { ms: '2.1.3' },
      ...more,
    }),
    '.nvmrc': '24\n',
    'calc.ts': tsSource('ms(text)'),
  },
  lock,
  fix: { 'calc.ts': tsSource('ms(text) / 1000') },
  tests: {
    'calc.test.ts': `import { expect, test } from '${runner}';\nimport { seconds } from './calc';\ntest('minute', () => expect(seconds('1m')).toBe(60));\n`,
  },
  expect: 'minute',
  versions: `node --version | grep ^v24 && ${manager.replace('@', ' --version | grep -x ')}`,
});

const PROJECTS = {
  Go: {
    workspace: {
      'go.mod': 'module example.com/calc\n\ngo 1.24.3\n\nrequire github.com/google/uuid v1.6.0\n',
      'calc.go': goSource('uuid.Validate(id) != nil'),
    },
    lock: 'go mod tidy -modcacherw',
    fix: { 'calc.go': goSource('uuid.Validate(id) == nil') },
    tests: {
      'calc_test.go':
        'package calc\n\nimport "testing"\n\nfunc TestWord(t *testing.T) {\n\tif Valid("word") {\n\t\tt.Fail()\n\t}\n}\n',
    },
    run: 'go test ./...',
    expect: 'TestWord',
    command: 'test -z "$(gofmt -l .)"',
    versions: 'go version | grep go1.24.3 && go list -deps ./...',
  },
  'TypeScript with pnpm': {
    ...typescript('pnpm@9.15.0', 'npx --yes pnpm@9.15.0 install --lockfile-only', 'vitest', {
      devDependencies: { vitest: '3.2.7' },
    }),
    run: 'pnpm exec vitest run',
    command: 'pnpm list ms',
  },
  'TypeScript with bun': {
    ...typescript('bun@1.5.0', 'npx --yes bun@1.5.0 install --lockfile-only', 'bun:test'),
    run: 'bun test',
    command: 'bun build calc.ts',
  },
  'Python with uv': {
    workspace: {
      'pyproject.toml':
        '[project]\nname = "calc"\nversion = "1"\nrequires-python = ">=3.10,<3.12"\ndependencies = ["idna==3.10"]\n[dependency-groups]\ndev = ["pytest"]\n',
      'calc.py': pySource('name'),
    },
    lock: `${path.join(process.env.CUTPOINT_TEST_HARBOR ?? '', 'uv/bin/uv')} lock --system-certs`,
    fix: { 'calc.py': pySource('idna.encode(name).decode()') },
    tests: { 'test_calc.py': 'from calc import host\n\ndef test_umlaut():\n    assert host("ü.de") == "xn--tda.de"\n' },
    run: 'uv run pytest',
    expect: 'test_calc.py::test_umlaut',
    command: 'python -c "import calc"',
    versions: 'python --version | grep " 3.11" && uv run python -c "import idna"',
  },
};

const below = (folder, files) => Object.entries(files).map(([name, text]) => [`${folder}/${name}`, text]);

function writeTask(title, { workspace, lock, fix, tests, run, command, ...project }) {
  const cwd = folderWith(workspace);
  const env = { ...process.env, NODE_EXTRA_CA_CERTS: '/etc/ssl/certs/ca-certificates.crt' };
  execFileSync('/bin/sh', ['-c', `${lock} && rm -rf node_modules`], { cwd, env, stdio: 'pipe' });
  const files = readFiles(cwd);
  const checks = {
    tests: { kind: 'tests', run, files: Object.keys(tests), expect: project.expect },
    command: { kind: 'command', run: command },
    scope: { kind: 'unchanged', path: Object.keys(workspace)[0] },
  };
  return folderWith({
    'task.yaml': JSON.stringify({ title, setup: inferRecipe(scanFolder(cwd), [run]).setup }),
    'instruction.md': '## Request\n\nThe function gives the wrong answer. Mend it.\n',
    'private/rubric.yaml': rubricOf(checks),
    ...Object.fromEntries([
      ...below('workspace', files),
      ...below('private/reference', { ...files, ...fix }),
      ...below('private/checks', tests),
    ]),
  });
}

describe.skipIf(NO_SECOND_USER)('the real Harbor (as root on Linux only)', () => {
  test.each(Object.entries(PROJECTS))('grades a task in %s as `grade` does', async (title, project) => {
    const { api } = await newApi();
    const { id } = await api.tasks.importFolder({ folder: writeTask(title, project) });
    const { folder } = await exported(api, id);
    // The agent has the project's versions and dependencies, without a network.
    const options = { agent: SCRIPTED_AGENT, script: project.versions, toolchains: true };
    const { trial } = await runAndImport(api, folder, options);
    expect(trial.exception_info).toBeNull();
    await expectControlsAsGraded(api, id, folder, { toolchains: true });
  });
});
