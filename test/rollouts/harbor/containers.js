// A quick stand-in for Harbor: follows a task's Dockerfiles in bubblewrap, with this machine's programs as the base image.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { parse as parseToml } from 'smol-toml';
import { parseHarborName } from '../../../src-main/features/rollouts/harbor/contract';
import { buildSandboxView } from '../../../src-main/platform/sandbox/view';
import { folderWith, writeFiles } from '../../support/files.js';

/** Only bubblewrap can give a command Harbor's absolute paths. */
export const NO_BUBBLEWRAP = process.platform !== 'linux';

/** The verifier runs checks as another user, which only root can do. */
export const NO_SECOND_USER = NO_BUBBLEWRAP || process.getuid() !== 0;

export const copy = (from, to) => fs.cpSync(from, to, { recursive: true, verbatimSymlinks: true });

class Container {
  root = folderWith();
  cwd = '/';
  view = buildSandboxView({ readable: [], writable: [] }, { hidden: [] });
  env = { ...this.view.env, HOME: '/tmp' };

  constructor() {
    fs.chmodSync(this.root, 0o755);
    fs.mkdirSync(this.at('/tmp'));
    fs.chmodSync(this.at('/tmp'), 0o1777);
    fs.copyFileSync('/etc/passwd', this.at('/passwd'));
  }

  at = (name) => path.join(this.root, path.posix.resolve(this.cwd, name));

  /** With `network`, it shares this machine's loopback. If it is `powerless`, it cannot change its user. */
  async exec(command, { env, network, powerless } = {}) {
    const shown = [...this.view.readable, '/bin', '/sbin', '/lib', '/lib64'];
    // bubblewrap would make these for root alone.
    for (const at of shown) fs.mkdirSync(path.dirname(this.at(at)), { recursive: true });
    const system = [...shown.flatMap((at) => ['--ro-bind-try', at, at]), '--bind', this.at('/passwd'), '/etc/passwd'];
    const args = ['--bind', this.root, '/', '--dev', '/dev', '--proc', '/proc', ...system];
    const apart = ['--unshare-pid', '--die-with-parent', ...(network ? [] : ['--unshare-net'])];
    if (powerless) apart.push('--cap-drop', 'ALL');
    const child = spawn('bwrap', [...args, ...apart, '--chdir', this.cwd, '/bin/sh', '-c', command], {
      env: { ...this.env, ...env },
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    const [[status], ...streams] = await Promise.all([
      once(child, 'close'),
      child.stdout.toArray(),
      child.stderr.toArray(),
    ]);
    return { status, output: Buffer.concat(streams.flat()).toString() };
  }

  async run(command) {
    const { status, output } = await this.exec(command);
    if (status !== 0) throw new Error(`${command} ended with ${status}:\n${output}`);
    return output;
  }
}

export async function buildImage(context) {
  const container = new Container();
  const steps = {
    FROM: () => undefined,
    USER: () => undefined,
    WORKDIR: (folder) => fs.mkdirSync(container.at((container.cwd = folder)), { recursive: true }),
    COPY: (names) =>
      names.startsWith('--from=') || copy(path.join(context, names.split(' ')[0]), container.at(names.split(' ')[1])),
    RUN: (command) => container.run(command.startsWith('[') ? JSON.parse(command)[2] : command),
    ENV: (settings) => {
      for (const [, name, value] of settings.matchAll(/(\w+)="?([^" ]*)/g))
        container.env[name] = value.replace('$PATH', container.env.PATH);
    },
  };
  for (const line of fs.readFileSync(path.join(context, 'Dockerfile'), 'utf8').trim().split('\n')) {
    const [, instruction, rest] = /^(\w+) (.*)$/.exec(line);
    await steps[instruction](rest);
  }
  for (const folder of ['agent', 'verifier']) fs.mkdirSync(container.at(`/logs/${folder}`), { recursive: true });
  return container;
}

export const configOf = (task) => parseToml(fs.readFileSync(path.join(task, 'task.toml'), 'utf8'));

export function oracle(container, task) {
  copy(path.join(task, 'solution'), container.at('/solution'));
  return container.run('/solution/solve.sh');
}

let started = Date.parse('2026-01-05T10:00:00Z');

/** The fields of Harbor's `TrialResult`, as it writes them. */
export function resultOf(taskName, { agent = 'claude-code', model, kwargs = {}, exception, ...more } = {}) {
  const time = (seconds) => new Date(started + 1000 * seconds).toISOString().replace('Z', '000Z');
  started += 60_000;
  return {
    schema_version: 1,
    id: randomUUID(),
    task_name: taskName,
    config: { agent: { name: agent, model_name: model ?? null, kwargs } },
    agent_info: { name: agent, version: '1.0.0', model_info: model ? { name: model, provider: null } : null },
    agent_result: { n_input_tokens: null, n_cache_tokens: null, n_output_tokens: null, cost_usd: null },
    verifier_result: null,
    exception_info: exception ? { exception_type: exception, exception_message: 'It went wrong.' } : null,
    started_at: time(0),
    finished_at: time(50),
    agent_execution: { started_at: time(10), finished_at: time(40) },
    ...more,
  };
}

export function newTrialFolder(job, name) {
  const folder = path.join(job, `${name.slice(0, 32)}__${randomUUID().slice(0, 7)}`);
  fs.mkdirSync(path.join(folder, 'artifacts'), { recursive: true });
  fs.writeFileSync(path.join(folder, 'trial.log'), '');
  return folder;
}

/** Writes into `job` a trial of the exported task `name` whose verifier passed the one `item`, without running it. */
export function writePassedTrial(job, name, item, files) {
  const items = [{ id: item, verdict: 'pass', evidence: 'Seen there.' }];
  const { digest } = parseHarborName(name);
  writeFiles(newTrialFolder(job, name), {
    'result.json': JSON.stringify(resultOf(`cutpoint/${name}`, {})),
    'verifier/verdicts.json': JSON.stringify({ format: 1, digest, items, restored: [], warnings: [] }),
    ...files,
  });
}

/** Lets `work(container, task)` be the agent, runs the verifier on the artifacts, and writes the trial into `job`. */
export async function runTrial(task, work, { job = folderWith(), verifying, ...about } = {}) {
  const { artifacts, task: identity } = configOf(task);
  const agent = await buildImage(path.join(task, 'environment'));
  const verifier = await buildImage(path.join(task, 'tests'));
  await work(agent, task);

  const folder = newTrialFolder(job, path.basename(task));
  const manifest = artifacts.map(({ source }) => {
    const found = fs.existsSync(agent.at(source));
    if (found)
      for (const to of [path.join(folder, 'artifacts', source), verifier.at(source)]) copy(agent.at(source), to);
    return { source, destination: `artifacts${source}`, status: found ? 'ok' : 'failed', service: null };
  });
  fs.writeFileSync(path.join(folder, 'artifacts/manifest.json'), JSON.stringify(manifest));
  const { output } = await verifier.exec('/tests/test.sh', verifying);
  copy(agent.at('/logs/agent'), path.join(folder, 'agent'));
  copy(verifier.at('/logs/verifier'), path.join(folder, 'verifier'));

  const read = (name) => {
    const file = path.join(folder, 'verifier', name);
    return fs.existsSync(file) ? JSON.parse(fs.readFileSync(file, 'utf8')) : undefined;
  };
  const rewards = read('reward.json');
  const ending = rewards ? { verifier_result: { rewards } } : { exception: 'RewardFileNotFoundError' };
  fs.writeFileSync(path.join(folder, 'result.json'), JSON.stringify(resultOf(identity.name, { ...ending, ...about })));
  return { job, folder, output, rewards, items: read('verdicts.json')?.items };
}
