// These scripts run before anything is installed, so they use nothing but Node.
import { spawn, spawnSync } from 'node:child_process';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];
/** Standard output is kept for the program that the script starts in the end. */
const TO_STDERR = ['ignore', 2, 2];

export const inRoot = (...names) => path.join(ROOT, ...names);

/** A fault that the user can mend. */
export class SetupError extends Error {}

export function say(text) {
  console.error(text);
}

/** Runs one step of the set-up, and tells whether it worked. */
export function step(program, args, options = {}) {
  return spawnSync(program, args, { cwd: ROOT, stdio: TO_STDERR, ...options }).status === 0;
}

export function works(program, args) {
  return step(program, args, { stdio: 'ignore' });
}

export function npm(args, variables = {}) {
  // On Windows npm is a batch file, which only a shell can start.
  return step('npm', args, { env: { ...variables, ...process.env }, shell: process.platform === 'win32' });
}

/** Gives the terminal to a program, and passes on a request to stop. */
export function handOver(program, args, options = {}) {
  return new Promise((resolve) => {
    const child = spawn(program, args, { cwd: ROOT, stdio: 'inherit', ...options });
    let stopped = false;
    const stop = (signal) => {
      stopped = true;
      child.kill(signal);
    };
    const finish = (status) => {
      for (const signal of STOP_SIGNALS) process.off(signal, stop);
      resolve({ status, stopped });
    };
    for (const signal of STOP_SIGNALS) process.on(signal, stop);
    child.on('exit', (code, signal) => finish(code ?? 128 + os.constants.signals[signal]));
    child.on('error', (error) => {
      say(error.message);
      finish(127);
    });
  });
}

/** The versions that Vite runs on. */
function canBuild(version) {
  const [major, minor] = version.split('.').map(Number);
  return major > 22 || (major === 22 && minor >= 12) || (major === 20 && minor >= 19);
}

/** `work` gives the exit status. */
export async function main(work) {
  try {
    if (!canBuild(process.versions.node)) {
      throw new SetupError(`Cutpoint needs Node 20.19, or 22.12 or newer, and this is ${process.versions.node}.`);
    }
    process.exitCode = await work();
  } catch (error) {
    if (!(error instanceof SetupError)) throw error;
    say(error.message);
    process.exitCode = 1;
  }
}
