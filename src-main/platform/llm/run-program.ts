// Runs a trusted program of the user's, outside the sandbox, with text on its standard input.
import { spawn } from 'node:child_process';
import { sendSignal } from '../sandbox/process-tree';
import { resolveCommand } from '../sandbox/toolchains';

export interface ProgramInput {
  input?: string;
  cwd?: string;
  env?: NodeJS.ProcessEnv;
  signal: AbortSignal;
}

export interface ProgramExit {
  status: number | null;
  stdout: string;
  stderr: string;
}

/** Rejects if it cannot start. The signal ends its children too, since an npm wrapper does not pass a kill on. */
export function runProgram(
  program: string,
  args: string[],
  { input, signal, ...place }: ProgramInput,
): Promise<ProgramExit> {
  signal.throwIfAborted();
  const grouped = process.platform !== 'win32';
  const child = spawn(...resolveCommand(program, args), { ...place, detached: grouped, windowsHide: true });
  const kill = (): void => {
    if (child.pid !== undefined) sendSignal(grouped ? -child.pid : child.pid, 'SIGKILL');
    child.stdout.destroy();
    child.stderr.destroy();
  };
  signal.addEventListener('abort', kill);
  const printed = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'] as const) {
    child[name].setEncoding('utf8').on('data', (text: string) => (printed[name] += text));
  }
  // A program that stops before it has read its input says why in its own output.
  child.stdin.on('error', () => undefined).end(input);
  return new Promise<ProgramExit>((resolve, reject) => {
    child.on('error', reject).on('close', (status) => resolve({ status, ...printed }));
  }).finally(() => {
    signal.removeEventListener('abort', kill);
    signal.throwIfAborted();
  });
}
