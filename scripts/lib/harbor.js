// The real Harbor, which the long tests run exports in.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { say, SetupError, step, works } from './run.js';

const HARBOR = 'harbor==0.26.0';
const UV = 'uv==0.14.0';
const IS_RECENT = 'import sys; assert sys.version_info >= (3, 12)';

/** Harbor needs Python 3.12. Failing all else, uv downloads one. */
function findPython(folder) {
  const versions = path.join(process.env.PYENV_ROOT ?? path.join(os.homedir(), '.pyenv'), 'versions');
  const installed = fs.existsSync(versions) ? fs.readdirSync(versions) : [];
  const candidates = ['python3', 'python3.12', ...installed.map((name) => path.join(versions, name, 'bin/python'))];
  const found = candidates.find((python) => works(python, ['-c', IS_RECENT]));
  if (found) return found;
  const prefix = path.join(folder, 'python');
  const create = ['create', '-qy', '-c', 'conda-forge', '--root-prefix', path.join(folder, 'conda'), '-p', prefix];
  const made = works('micromamba', ['--version']) && step('micromamba', [...create, 'python=3.12']);
  return made ? path.join(prefix, 'bin/python') : '3.12';
}

/** Returns the variable by which the tests find it. */
export function installHarbor() {
  const folder = path.join(fs.realpathSync(os.tmpdir()), `cutpoint-harbor-${os.userInfo().uid}`);
  const at = (name) => path.join(folder, name);
  if (!fs.existsSync(at('installed')) || fs.readFileSync(at('installed'), 'utf8') !== HARBOR) {
    say('Installing Harbor…');
    fs.rmSync(folder, { recursive: true, force: true });
    fs.mkdirSync(folder, { mode: 0o700 });
    const env = { ...process.env, UV_CACHE_DIR: at('cache'), UV_PYTHON_INSTALL_DIR: at('pythons') };
    const uv = (...args) => step(at('uv/bin/uv'), ['--quiet', ...args], { env });
    const done =
      step('python3', ['-m', 'venv', at('uv')]) &&
      step(at('uv/bin/pip'), ['install', '--quiet', '--disable-pip-version-check', UV]) &&
      uv('venv', '--python', findPython(folder), at('harbor')) &&
      uv('pip', 'install', '--python', at('harbor'), HARBOR);
    if (!done) throw new SetupError('Harbor could not be installed. The reason is above.');
    fs.writeFileSync(at('installed'), HARBOR);
  }
  return { CUTPOINT_TEST_HARBOR: folder };
}
