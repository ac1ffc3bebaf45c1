// The doctor's checks of the programs that Cutpoint needs: git and the sandbox.
import { errorMessage } from '../../lib/errors';
import { isAppleStub } from '../../lib/node/apple-tools';
import { errorCode } from '../../lib/node/disk';
import { oneLine } from '../../lib/words';
import { runProgram } from '../../platform/llm/run-program';
import { probeSandbox } from '../../platform/sandbox/sandbox';
import { findProgram } from '../../platform/sandbox/toolchains';
import { readSandboxedVersion } from './in-sandbox';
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
  if (isAppleStub(name)) return problem("Apple's Command Line Tools are not installed.");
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

async function diagnoseInSandbox(program: 'git' | 'python3', name: string, need: string): Promise<Diagnosis> {
  if (!findProgram(program) || isAppleStub(program))
    return { name, state: 'optional', detail: `It is not installed, and ${need}.`, remedy: installHint(program) };
  const tried = await readSandboxedVersion(program);
  if ('version' in tried) return { name, state: 'ok', detail: `${tried.version} runs in the sandbox.` };
  const detail = `It is installed but does not run in the sandbox, and ${need}: ${tried.failure}`;
  const remedy = `Put another ${program} first on PATH, or let commands read the folder that it lacks with --allow.`;
  return { name, state: 'problem', detail, remedy };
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
  const programs = await Promise.all([
    diagnoseInSandbox('python3', 'python3', "the sample's checks need it"),
    diagnoseInSandbox('git', 'sandboxed git', 'agents and many checks need it'),
  ]);
  return [{ name, state: 'ok', detail: 'A command ran in it.' }, ...network, ...programs];
}
