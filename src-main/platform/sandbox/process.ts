// Runs one shell command, collects its output, and kills its whole process tree when it ends or times out.
import { type ChildProcess, execFileSync, spawn, type StdioOptions } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import os from 'node:os';
import path from 'node:path';
import { systemEnv } from '../../lib/node/disk';
import { count } from '../../lib/words';
import type { LimitWatcher } from './limits';
import { listDescendants, sendSignal } from './process-tree';

/** `output` is standard output and error together, with the middle left out if it is long. */
export type CommandOutcome =
  | { state: 'exited'; exitCode: number; output: string }
  /** `flooded`: it was stopped at its output limit, not its timeout. `exceeded`: a memory or disk limit, in words. */
  | { state: 'timed-out'; output: string; flooded?: true; exceeded?: string }
  | { state: 'could-not-start'; reason: string };

export interface CommandOptions {
  /** Goes to `sh -c`. */
  command: string;
  /** Folders to put first on PATH, once the sandbox has started. */
  programs?: string[];
  timeoutMs: number;
  signal?: AbortSignal;
  /** A file for standard input, which is otherwise empty. */
  input?: string;
  /** Called once the sandbox has started, which is when the command's timeout begins. */
  onStart?: () => void;
  onOutput?: (chunk: Buffer, stream: 'stdout' | 'stderr') => void;
  /** In bytes. */
  outputLimit?: number;
}

export interface ProcessInput extends CommandOptions {
  cwd: string;
  env: Record<string, string> & { TMPDIR: string };
  /** A folder of our own. */
  scratch: string;
  watch?: LimitWatcher;
}

/** Turns a shell script into the command line that runs it confined. */
export type SandboxWrapper = (script: string) => Promise<string>;

const KEPT_BYTES_AT_EACH_END = 32 * 1024;
const START_TIMEOUT_MS = 60_000;
/** A process that left the tree may hold the output open for ever. */
const DRAIN_TIMEOUT_MS = 2000;
/** A process of another user cannot be stopped, and might never cease to start more. */
const FREEZE_ROUNDS = 10;
const MAX_TIMER_MS = 2 ** 31 - 1;

export function shellQuote(word: string): string {
  return `'${word.replaceAll("'", `'\\''`)}'`;
}

export class BoundedOutput {
  private head = Buffer.alloc(0);
  private tail = Buffer.alloc(0);
  private total = 0;

  add(chunk: Buffer): void {
    const room = KEPT_BYTES_AT_EACH_END - this.head.length;
    if (room > 0) this.head = Buffer.concat([this.head, chunk.subarray(0, room)]);
    this.tail = Buffer.concat([this.tail, chunk.subarray(room)]).subarray(-KEPT_BYTES_AT_EACH_END);
    this.total += chunk.length;
  }

  text(): string {
    const omitted = this.total - this.head.length - this.tail.length;
    const gap = omitted > 0 ? `\n[… ${count(omitted, 'byte')} left out …]\n` : '';
    return Buffer.concat([this.head, Buffer.from(gap), this.tail]).toString();
  }
}

/** Stops every process of a tree and lists them. One that still ran could start another after it was listed. */
function freezeTree(root: number): number[] {
  const frozen = new Set<number>();
  for (let round = 0; round < FREEZE_ROUNDS; round++) {
    const moving = listDescendants(root).filter((id) => !frozen.has(id));
    if (moving.length === 0) break;
    for (const id of moving) {
      sendSignal(id, 'SIGSTOP');
      frozen.add(id);
    }
  }
  return [...frozen];
}

/** Node's own pipes are sockets, and Linux refuses `echo > /dev/stderr` on a socket. */
function openPipe(folder: string): { reader: net.Socket; writer: number } {
  const file = path.join(folder, 'output');
  execFileSync('mkfifo', [file], { env: systemEnv(), stdio: 'pipe' });
  const fd = fs.openSync(file, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
  const writer = fs.openSync(file, 'w');
  fs.rmSync(file);
  return { reader: new net.Socket({ fd, readable: true, writable: false }), writer };
}

const running = new Set<() => void>();
process.on('exit', () => running.forEach((kill) => kill()));

/** A script that changes to the command's folder, prints `mark`, and then starts the command. */
function buildLauncher({ cwd, env, input, programs = [] }: ProcessInput, mark: string): string {
  return [
    `cd ${shellQuote(cwd)} || exit`,
    ...(input === undefined ? [] : [`exec < ${shellQuote(input)}`]),
    ...(programs.length === 0 ? [] : [`export PATH=${shellQuote(programs.join(':'))}:"$PATH"`]),
    `export TMPDIR=${shellQuote(env.TMPDIR)}`,
    'set -- "$CUTPOINT_COMMAND"',
    'unset CUTPOINT_COMMAND CUTPOINT_RELAYS OLDPWD',
    `printf ${mark}`,
    'exec /bin/sh -c -- "$1" sh',
  ].join('; ');
}

export async function runProcess(job: ProcessInput, wrap?: SandboxWrapper): Promise<CommandOutcome> {
  // The mark tells a sandbox that did not start from a command that failed: both give only an exit code and text.
  const mark = randomUUID();
  const line = wrap ? `exec ${await wrap(buildLauncher(job, mark))}` : buildLauncher(job, mark);
  job.signal?.throwIfAborted();

  const pipes: ReturnType<typeof openPipe>[] = [];
  try {
    let child: ChildProcess;
    try {
      pipes.push(openPipe(job.scratch));
      // One pipe keeps the two streams in order, so they are parted only for a caller that listens.
      if (job.onOutput) pipes.push(openPipe(job.scratch));
      const env = { ...job.env, CUTPOINT_COMMAND: job.command };
      const stdio: StdioOptions = ['ignore', pipes[0]?.writer, pipes.at(-1)?.writer];
      child = spawn('/bin/sh', ['-c', line], { cwd: job.cwd, env, stdio, detached: true });
    } finally {
      for (const { writer } of pipes) fs.closeSync(writer);
    }
    const readers = pipes.map(({ reader }) => reader);
    return await supervise(child, readers, mark, job);
  } finally {
    for (const { reader } of pipes) reader.destroy();
  }
}

/** `readers` are standard output and, if it has a pipe of its own, standard error. */
async function supervise(
  child: ChildProcess,
  readers: net.Socket[],
  mark: string,
  job: ProcessInput,
): Promise<CommandOutcome> {
  const output = new BoundedOutput();
  let preamble = Buffer.alloc(0);
  let started = false;
  let timedOut = false;
  const alive = (): boolean => child.exitCode === null && child.signalCode === null;
  const killTree = (): void => {
    if (child.pid === undefined) return;
    const tree = alive() ? freezeTree(child.pid) : [];
    for (const id of [-child.pid, ...tree]) sendSignal(id, 'SIGKILL');
  };
  const expire = (): void => {
    timedOut = alive();
    if (timedOut) killTree();
  };
  let timer: NodeJS.Timeout | undefined;
  // After the event loop was blocked, timers fire before a pending exit event, so the action waits one tick.
  const after = (ms: number, action: () => void): void => {
    clearTimeout(timer);
    timer = setTimeout(() => setImmediate(action), Math.min(ms, MAX_TIMER_MS));
  };

  let room = job.outputLimit ?? Infinity;
  const take = (chunk: Buffer, stream: 'stdout' | 'stderr'): void => {
    if (room < 0) return;
    output.add(chunk);
    job.onOutput?.(chunk, stream);
    if ((room -= chunk.length) < 0) expire();
  };

  after(START_TIMEOUT_MS, expire);
  readers[1]?.on('data', (chunk: Buffer) => take(chunk, 'stderr'));
  readers[0]?.on('data', (chunk: Buffer) => {
    if (started) return take(chunk, 'stdout');
    preamble = Buffer.concat([preamble, chunk]);
    const at = preamble.indexOf(mark);
    if (at < 0) return;
    started = true;
    job.onStart?.();
    take(preamble.subarray(at + mark.length), 'stdout');
    if (alive()) after(job.timeoutMs, expire);
  });
  child.on('exit', () => {
    killTree();
    after(DRAIN_TIMEOUT_MS, () => readers.forEach((reader) => reader.destroy()));
  });
  running.add(killTree);
  const endWatch = child.pid === undefined ? undefined : job.watch?.(child.pid, expire);
  let exceeded: string | undefined;
  job.signal?.addEventListener('abort', killTree);
  try {
    await Promise.all([once(child, 'exit'), ...readers.map((reader) => once(reader, 'close'))]);
  } finally {
    clearTimeout(timer);
    running.delete(killTree);
    job.signal?.removeEventListener('abort', killTree);
    exceeded = await endWatch?.();
  }

  job.signal?.throwIfAborted();
  if (exceeded) return { state: 'timed-out', output: `${output.text()}\n[Stopped for ${exceeded}]`, exceeded };
  if (!started) {
    return { state: 'could-not-start', reason: (preamble.toString() + output.text()).trim() || 'It gave no reason.' };
  }
  if (timedOut && room < 0) return { state: 'timed-out', output: output.text(), flooded: true };
  if (timedOut) return { state: 'timed-out', output: output.text() };
  const exitCode = child.exitCode ?? 128 + os.constants.signals[child.signalCode ?? 'SIGKILL'];
  return { state: 'exited', exitCode, output: output.text() };
}
