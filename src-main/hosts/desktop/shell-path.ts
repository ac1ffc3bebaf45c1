// Finds the PATH of the user's login shell.
import { execFile } from 'node:child_process';

const MARK = '__CUTPOINT_PATH__';
const TIMEOUT_MS = 5000;

/**
 * An app opened from a dock or a launcher lacks the PATH of the user's shell, and with it Node, python and the agents.
 * If the shell fails or hangs, the environment stays as it is.
 */
export async function withShellPath(env: NodeJS.ProcessEnv, platform = process.platform): Promise<NodeJS.ProcessEnv> {
  if (platform === 'win32') return env;
  // The marks set the value apart from whatever the shell's start-up files print.
  const script = `echo ${MARK}; /usr/bin/printenv PATH; echo ${MARK}`;
  const output = await new Promise<string>((resolve) => {
    const options = { env, timeout: TIMEOUT_MS, killSignal: 'SIGKILL' } as const;
    execFile(env.SHELL ?? '/bin/sh', ['-ilc', script], options, (_error, stdout) => resolve(stdout)).stdin?.end();
  });
  const [, found, after] = output.split(MARK);
  return after !== undefined && found?.trim() ? { ...env, PATH: found.trim() } : env;
}
