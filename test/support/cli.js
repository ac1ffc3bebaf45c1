// Runs the built command as a user would, with a home folder and a library of its own and nothing else in its environment.
import { spawn } from 'node:child_process';
import path from 'node:path';
import { folderWith, ROOT } from './files.js';

/** `CUTPOINT_TEST_CLI` names another build. */
export const CLI = process.env.CUTPOINT_TEST_CLI ?? path.join(ROOT, 'out/main/cli.js');

/**
 * One user's machine. Relative paths are taken from `cwd`.
 *
 *     const user = newUser();
 *     const { status, stdout, stderr } = await user.run('requests', log);
 *     const requests = await user.json('requests', log);
 */
export function newUser({ home = folderWith(), library = path.join(folderWith(), 'library'), env = {} } = {}) {
  const cwd = folderWith();

  /** `ended` resolves to what `run` gives. `firstLine` resolves once a line is printed, or the command ends. */
  function launch(args, typed) {
    const { PATH, TMPDIR, CUTPOINT_TEST_CODE_CACHE } = process.env;
    const child = spawn(process.execPath, [CLI, ...args.map(String)], {
      cwd,
      env: {
        PATH,
        TMPDIR,
        NODE_COMPILE_CACHE: CUTPOINT_TEST_CODE_CACHE,
        HOME: home,
        CUTPOINT_LIBRARY: library,
        ...env,
      },
      stdio: [typed === undefined ? 'ignore' : 'pipe', 'pipe', 'pipe'],
    });
    child.stdin?.end(typed);
    const printed = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr'])
      child[name].setEncoding('utf8').on('data', (text) => (printed[name] += text));
    const ended = new Promise((resolve, reject) => {
      child.on('error', reject).on('close', (status, signal) => resolve({ status, signal, ...printed }));
    });
    const firstLine = new Promise((resolve) => {
      const look = (text) => text.includes('\n') && resolve(printed.stdout.split('\n')[0]);
      child.stdout.on('data', look).on('end', () => resolve(printed.stdout));
    });
    return { child, ended, firstLine };
  }

  const start = (...args) => launch(args);
  const run = (...args) => start(...args).ended;
  /** As `run`, with `keys` on standard input. */
  const type = (keys, ...args) => launch(args, keys).ended;

  /** Adds --json and returns the value. Throws unless the status is 0, or one of a verdict (1 or 3). */
  async function json(...args) {
    const { status, stdout, stderr } = await run(...args, '--json');
    if (![0, 1, 3].includes(status) || stdout === '')
      throw new Error(`cutpoint ${args.join(' ')}: ${status}\n${stderr}`);
    return JSON.parse(stdout);
  }

  return { home, library, cwd, start, run, type, json };
}
