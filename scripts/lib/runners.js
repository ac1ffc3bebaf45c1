// The test runners that test/long/runners.long.js tries the `tests` check on.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { installWithApt, mayInstall } from './programs.js';
import { npm, say, SetupError, step, works } from './run.js';

const NPM = ['bun@1.5.0', 'jest@30.5.2', 'mocha@12.0.3', 'vitest@3.2.7'];
const PYPI = ['pytest==9.2.0', 'uv==0.14.0'];
const SYSTEM = [
  { probe: ['go', 'version'], apt: 'golang-go' },
  { probe: ['cargo', '--version'], apt: 'cargo' },
  { probe: ['cc', '--version'], apt: 'gcc' },
  { probe: ['python3', '-c', 'import ensurepip'], apt: 'python3-venv' },
];

function requireCompilers() {
  const missing = () => SYSTEM.filter(({ probe: [program, ...args] }) => !works(program, args)).map(({ apt }) => apt);
  if (missing().length > 0 && mayInstall()) installWithApt(missing());
  if (missing().length > 0) throw new SetupError(`The runners' tests need ${missing().join(', ')}.`);
}

/** Go's standard library takes long to compile, so the tests start from a cache that holds it. */
function compileGo(folder) {
  const cwd = path.join(folder, 'go');
  fs.mkdirSync(cwd);
  fs.writeFileSync(path.join(cwd, 'go.mod'), 'module warm\n');
  fs.writeFileSync(path.join(cwd, 'a_test.go'), 'package warm\nimport "testing"\nfunc TestA(*testing.T) {}\n');
  const env = { PATH: process.env.PATH, HOME: cwd, GOCACHE: path.join(folder, 'go-cache') };
  return step('go', ['test'], { cwd, env });
}

/** Returns the variables by which the tests find them. They lie outside the project, which the sandbox hides. */
export function installRunners() {
  requireCompilers();
  const folder = path.join(fs.realpathSync(os.tmpdir()), `cutpoint-runners-${os.userInfo().uid}`);
  const stamp = path.join(folder, 'installed');
  const wanted = [...NPM, ...PYPI].join('\n');
  const python = path.join(folder, 'python/bin');
  if (!fs.existsSync(stamp) || fs.readFileSync(stamp, 'utf8') !== wanted) {
    say('Installing test runners…');
    fs.rmSync(folder, { recursive: true, force: true });
    fs.mkdirSync(folder, { mode: 0o700 });
    const done =
      npm(['install', '--prefix', folder, '--no-audit', '--no-fund', '--loglevel=error', ...NPM]) &&
      step('python3', ['-m', 'venv', path.dirname(python)]) &&
      step(path.join(python, 'pip'), ['install', '--quiet', '--disable-pip-version-check', ...PYPI]) &&
      compileGo(folder);
    if (!done) throw new SetupError('The test runners could not be installed. The reason is above.');
    fs.writeFileSync(stamp, wanted);
  }
  // rustup finds its compilers by the home folder, which tests replace.
  const rust = path.join(execFileSync('rustc', ['--print', 'sysroot'], { encoding: 'utf8' }).trim(), 'bin');
  const programs = [python, path.join(folder, 'node_modules/.bin'), process.env.PATH];
  return {
    CUTPOINT_TEST_RUNNERS: folder,
    CUTPOINT_TEST_RUNNERS_PATH: [...(rust === '/usr/bin' ? [] : [rust]), ...programs].join(path.delimiter),
  };
}
