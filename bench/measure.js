// What the benchmarks share: a scratch user, and a way to time a program and read its peak memory.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { createORPCClient } from '@orpc/client';
import { RPCLink } from '@orpc/client/fetch';

export const CLI = process.env.CUTPOINT_TEST_CLI ?? path.resolve(import.meta.dirname, '../out/main/cli.js');
const REPORT_PEAK = `data:text/javascript,process.on('exit',()=>console.error('peak',process.resourceUsage().maxRSS))`;

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Gives `work` a folder, and an environment whose home and library lie in it. */
export async function inScratch(work) {
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'cutpoint-bench-')));
  const env = {
    PATH: process.env.PATH,
    HOME: path.join(folder, 'user'),
    CUTPOINT_LIBRARY: path.join(folder, 'library'),
  };
  try {
    return await work(folder, env);
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}

/** `time` is in milliseconds, from start to exit. */
export function run(program, args, env, input) {
  const start = performance.now();
  const { status, stdout, stderr } = spawnSync(program, args, { env, input, encoding: 'utf8', maxBuffer: Infinity });
  const time = performance.now() - start;
  if (status !== 0) throw new Error(`${program} ${args.join(' ')} ended with ${status}:\n${stderr}`);
  return { stdout, stderr, time };
}

/** `time` is the processor's, in milliseconds, for the program and all that it waited for. */
export function runForCpuTime(program, args, env) {
  const script = `TIMEFORMAT='cpu %U %S'; time "$@"`;
  const { stdout, stderr } = run('bash', ['-c', script, 'bash', program, ...args.map(String)], env);
  const [, user, system] = /cpu (\S+) (\S+)\n$/.exec(stderr);
  return { stdout, time: 1000 * (Number(user) + Number(system)) };
}

export function cutpoint(args, env) {
  const { stdout, stderr, time } = run(
    process.execPath,
    ['--import', REPORT_PEAK, CLI, ...args.map(String), '--json'],
    env,
  );
  return { value: JSON.parse(stdout), time, megabytes: Number(/^peak (\d+)$/m.exec(stderr)[1]) / 1024 };
}

/** Runs `cutpoint serve` for as long as `work` takes. */
export async function serving(env, work) {
  const server = spawn(process.execPath, [CLI, 'serve', '--json'], { env, stdio: ['ignore', 'pipe', 'ignore'] });
  const closed = once(server, 'close');
  try {
    const [line] = await once(createInterface(server.stdout), 'line');
    const url = new URL(JSON.parse(line).url);
    const headers = { authorization: `Bearer ${url.searchParams.get('token')}` };
    return await work({ url: url.href, api: createORPCClient(new RPCLink({ url: `${url.origin}/rpc`, headers })) });
  } finally {
    server.kill();
    await closed;
  }
}

/** The median time of each piece of work. They take turns, so that a busy spell slows them all alike. */
export async function inTurns(rounds, works) {
  const times = Object.keys(works).map(() => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, work] of Object.values(works).entries()) times[index].push(await work(round));
  }
  return Object.fromEntries(Object.keys(works).map((name, index) => [name, median(times[index])]));
}
