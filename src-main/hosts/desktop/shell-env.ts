// Reads the environment of the user's login shell.
import { spawn } from 'node:child_process';
import { errorMessage } from '../../lib/errors';

const MARK = '__CUTPOINT_ENV__';
const TIMEOUT_SECONDS = 30;
/** These describe the shell that was asked, and not the user's settings. */
const SHELL_STATE = ['_', 'SHLVL', 'PWD', 'OLDPWD'];

function readShellVariables(shell: string, env: NodeJS.ProcessEnv): Promise<string[]> {
  // The marks set the variables apart from whatever the shell's start-up files print.
  const script = `echo ${MARK}; /usr/bin/env -0; echo ${MARK}`;
  const child = spawn(shell, ['-ilc', script], { env, stdio: ['ignore', 'pipe', 'ignore'] });
  let timer: NodeJS.Timeout;
  return new Promise<string[]>((resolve, reject) => {
    let output = '';
    // The end is not waited for, since a program that a start-up file left running can hold the output open.
    child.stdout.setEncoding('utf8').on('data', (text: string) => {
      const [, listed, after] = (output += text).split(`${MARK}\n`);
      if (listed && after !== undefined) resolve(listed.split('\0'));
    });
    child.on('error', reject).on('close', (status) => reject(new Error(`it ended with status ${status}`)));
    timer = setTimeout(() => {
      child.kill('SIGKILL');
      reject(new Error(`it took over ${TIMEOUT_SECONDS} seconds to start`));
    }, TIMEOUT_SECONDS * 1000);
  }).finally(() => clearTimeout(timer));
}

/**
 * An app opened from a dock or a launcher lacks the variables of the user's shell: PATH, keys, and where the agents
 * keep their logs. If the shell fails or hangs, the environment stays as it is, and `warning` says so.
 */
export async function withShellEnv(
  env: NodeJS.ProcessEnv,
  platform = process.platform,
): Promise<{ env: NodeJS.ProcessEnv; warning?: string }> {
  if (platform === 'win32') return { env };
  const shell = env.SHELL ?? '/bin/sh';
  try {
    const merged = { ...env };
    for (const variable of await readShellVariables(shell, env)) {
      const [, name, value] = /^([^=]+)=(.*)$/s.exec(variable) ?? [];
      if (name && !SHELL_STATE.includes(name)) merged[name] = value;
    }
    return { env: merged };
  } catch (error) {
    const effect =
      'Programs, keys and folders that it sets will not be found, unless you start Cutpoint from a terminal.';
    return { env, warning: `The variables of ${shell} were not read: ${errorMessage(error)}. ${effect}` };
  }
}
