// The doctor's checks of the programs that Cutpoint needs: git and the sandbox.
import { errorMessage } from '../../lib/errors';
import { errorCode } from '../../lib/node/disk';
import { oneLine } from '../../lib/words';
import { runProgram } from '../../platform/llm/run-program';
import { probeSandbox, runSandboxed } from '../../platform/sandbox/sandbox';
import { findProgram } from '../../platform/sandbox/toolchains';
import type { Diagnosis } from './shared/diagnosis';

const TIMEOUT_MS = 30_000;

function installHint(program: 'git' | 'python3'): string {
  if (process.platform === 'darwin') return 'Run `xcode-select --install`.';
  if (process.platform === 'win32') return `Install ${program}, and put it on PATH.`;
  return `Run \`sudo apt-get install ${program}\`.`;
}

export async function diagnoseGit(): Promise<Diagnosis> {
  const name = 'git';
  const problem = (cause: string): Diagnosis => ({
    name,
    state: 'problem',
    detail: `${cause} Without it, replay cannot use a project's history.`,
    remedy: installHint(name),
  });
  try {
    const { status, stdout, stderr } = await runProgram(name, ['--version'], {
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    return status === 0
      ? { name, state: 'ok', detail: `${oneLine(stdout)}.` }
      : problem(`It ends with status ${status}. ${oneLine(stderr, 200)}`.trim());
  } catch (error) {
    return problem(errorCode(error) === 'ENOENT' ? 'It is not on PATH.' : `It does not run: ${errorMessage(error)}.`);
  }
}

/** Tried inside the sandbox, since a Python that runs outside it may lie in a folder that the sandbox hides. */
async function diagnosePython(): Promise<Diagnosis> {
  const name = 'python3';
  const request = { command: `${name} --version`, cwd: '/usr', timeoutMs: TIMEOUT_MS };
  const outcome = await runSandboxed(request, { hidden: [] });
  if (outcome.state === 'exited' && outcome.exitCode === 0) {
    return { name, state: 'ok', detail: `${oneLine(outcome.output)} runs in the sandbox.` };
  }
  const detail = "It does not run in the sandbox, and the sample's checks need it.";
  return { name, state: 'optional', detail, remedy: installHint(name) };
}

function diagnoseSocat(): Diagnosis {
  const name = 'socat';
  const found = findProgram('socat');
  if (found) return { name, state: 'ok', detail: `${found}.` };
  const detail = 'It is not on PATH, so an agent in the sandbox cannot reach its model.';
  return { name, state: 'optional', detail, remedy: 'Run `sudo apt-get install socat`.' };
}

export async function diagnoseSandbox(): Promise<Diagnosis[]> {
  const name = 'sandbox';
  const status = await probeSandbox();
  const network = process.platform === 'linux' ? [diagnoseSocat()] : [];
  if (!status.available) return [{ name, state: 'problem', detail: status.reason, remedy: status.remedy }, ...network];
  return [{ name, state: 'ok', detail: 'A command ran in it.' }, ...network, await diagnosePython()];
}
