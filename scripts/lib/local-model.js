// The llama.cpp server and the small model that test/long/local-model.long.js tries the judge on.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { inRoot, say, SetupError, step, works } from './run.js';

const CONDA = 'llama.cpp=9222';
const PYPI = ['gguf==0.19.0', 'huggingface_hub==2.9.0'];
const MODEL = 'HuggingFaceTB/SmolLM2-135M-Instruct';

/** Returns the variables by which the test finds them. */
export function installLocalModel() {
  const folder = path.join(fs.realpathSync(os.tmpdir()), `cutpoint-local-model-${os.userInfo().uid}`);
  const [stamp, llama, python, model] = ['installed', 'llama', 'python', 'model.gguf'].map((name) =>
    path.join(folder, name),
  );
  const wanted = [CONDA, ...PYPI, MODEL].join('\n');
  if (!fs.existsSync(stamp) || fs.readFileSync(stamp, 'utf8') !== wanted) {
    if (!works('micromamba', ['--version'])) throw new SetupError("The local model's test needs micromamba.");
    say('Installing llama.cpp and a small model…');
    fs.rmSync(folder, { recursive: true, force: true });
    fs.mkdirSync(folder, { mode: 0o700 });
    const env = { ...process.env, HF_HOME: path.join(folder, 'downloads') };
    const place = ['--root-prefix', path.join(folder, 'conda'), '--prefix', llama];
    const done =
      step('micromamba', ['create', '--yes', '--quiet', ...place, '--channel', 'conda-forge', CONDA]) &&
      step('python3', ['-m', 'venv', python]) &&
      step(path.join(python, 'bin/pip'), ['install', '--quiet', '--disable-pip-version-check', ...PYPI]) &&
      step(path.join(python, 'bin/python'), [inRoot('scripts/lib/convert-model.py'), MODEL, model], { env });
    if (!done) throw new SetupError('The local model could not be installed. The reason is above.');
    fs.writeFileSync(stamp, wanted);
  }
  return { CUTPOINT_TEST_LLAMA_SERVER: path.join(llama, 'bin/llama-server'), CUTPOINT_TEST_LLAMA_MODEL: model };
}
