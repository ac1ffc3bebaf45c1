// Runs the real Harbor, with bubblewrap in place of containers.
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

export const SCRIPTED_AGENT = 'scripted_agent:ScriptedAgent';

function findInstall() {
  const folder = process.env.CUTPOINT_TEST_HARBOR;
  if (!folder) throw new Error('Harbor is not installed. `npm run test:long -- harbor` installs it.');
  return folder;
}

/** Runs a program of Harbor's Python environment, and returns what it printed. */
export async function runInHarbor(program, args) {
  const install = findInstall();
  const env = {
    PATH: process.env.PATH,
    HOME: process.env.HOME,
    TMPDIR: process.env.TMPDIR,
    PYTHONPATH: path.dirname(fileURLToPath(import.meta.url)),
    PYTHONPYCACHEPREFIX: path.join(install, 'bytecode'),
    HARBOR_TELEMETRY: 'off',
    LITELLM_LOCAL_MODEL_COST_MAP: 'True',
  };
  const file = path.join(install, 'harbor/bin', program);
  return (await promisify(execFile)(file, args, { env, cwd: process.env.HOME, maxBuffer: 2 ** 26 })).stdout;
}

/**
 * Writes the job into the folder `job`, and returns its trials' results, each with its `folder`. With `toolchains`,
 * the languages are the versions that the Dockerfiles name, and not this machine's.
 */
export async function runHarborJob(dataset, job, { agent, script, toolchains }) {
  await runInHarbor('harbor', [
    ...['run', '--path', dataset, '--agent', agent, '--n-concurrent', '2', '--quiet', '--yes'],
    ...['--jobs-dir', path.dirname(job), '--job-name', path.basename(job)],
    ...['--env', 'bubblewrap_environment:BubblewrapEnvironment'],
    ...(toolchains ? ['--ek', `images=${path.join(findInstall(), 'images')}`] : []),
    ...(script
      ? ['--model', 'anthropic/scripted', '--ae', `SCRIPT=${script}`, '--ae', 'ANTHROPIC_API_KEY=fake-key']
      : []),
  ]);
  return fs
    .readdirSync(job, { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => path.join(job, name))
    .map((folder) => ({ folder, ...JSON.parse(fs.readFileSync(path.join(folder, 'result.json'), 'utf8')) }));
}
