// Asks a program for its version inside the sandbox. One that runs outside may need files that the sandbox hides.
import { oneLine } from '../../lib/words';
import { runSandboxed } from '../../platform/sandbox/sandbox';

const TIMEOUT_MS = 30_000;
const MAX_QUOTED_OUTPUT = 200;

/** The first line that it prints, or else why it failed. It gets a fresh home, no key and no network. */
export async function readSandboxedVersion(
  program: string,
  allowed: string[] = [],
): Promise<{ version: string } | { failure: string }> {
  const request = { command: `${program} --version`, cwd: '/usr', timeoutMs: TIMEOUT_MS };
  const outcome = await runSandboxed(request, { hidden: [], allowed });
  if (outcome.state === 'could-not-start') return { failure: outcome.reason };
  if (outcome.state === 'timed-out') return { failure: 'It does not answer.' };
  if (outcome.exitCode !== 0)
    return { failure: oneLine(outcome.output, MAX_QUOTED_OUTPUT) || `It exits with ${outcome.exitCode}.` };
  return { version: /^(?!warning).*\d\.\d.*$/im.exec(outcome.output)?.[0].replace(/\.$/, '') ?? program };
}
