// The doctor's checks of the agent CLIs. They are started only in the sandbox, since most write to the home folder.
import { CutpointError } from '../../lib/errors';
import { findProgram } from '../../platform/sandbox/toolchains';
import { findProgramFiles } from '../agents/launch';
import { readLoginCopy } from '../agents/login';
import { AGENT_PRESETS } from '../agents/presets';
import { type Preset, PRESETS } from '../agents/shared/setup';
import { readSandboxedVersion } from './in-sandbox';
import type { Diagnosis } from './shared/diagnosis';

/** `found` opens the sentence. */
function diagnoseCredentials(name: Preset, found: string): Diagnosis {
  const preset = AGENT_PRESETS[name];
  const keys = preset.keys({});
  const key = keys.find((variable) => process.env[variable]);
  if (key) return { name, state: 'ok', detail: `${found}, with the key in ${key}.` };
  try {
    if (readLoginCopy(preset, {}))
      return { name, state: 'ok', detail: `${found}, with the login in ${preset.login?.findFile()}.` };
  } catch (error) {
    if (!(error instanceof CutpointError)) throw error;
    return {
      name,
      state: 'optional',
      detail: `${found} has a login that a rollout cannot use.`,
      remedy: error.message,
    };
  }
  if (keys.length === 0) return { name, state: 'ok', detail: `${found}. Its key depends on the setup's model.` };
  const remedy = `Set ${keys.join(' or ')}, or give its setup a --base-url.`;
  return { name, state: 'optional', detail: `${found} has no key or login file for a rollout.`, remedy };
}

async function diagnoseAgent(name: Preset, hasSandbox: boolean): Promise<Diagnosis> {
  const { program, package: npm } = AGENT_PRESETS[name];
  const install = `\`npm install -g ${npm}\``;
  const found = findProgram(program);
  if (!found) {
    const detail = `\`${program}\` is not on PATH. Only its rollouts need it.`;
    return { name, state: 'optional', detail, remedy: `Run ${install}.` };
  }
  if (!hasSandbox) return diagnoseCredentials(name, `${found} (not started, for lack of a sandbox)`);
  const tried = await readSandboxedVersion(program, findProgramFiles(program));
  if ('version' in tried) return diagnoseCredentials(name, `${found} (${tried.version})`);
  const remedy = `Let its setup read the folder that it lacks with --allow, or install it with ${install}.`;
  return { name, state: 'optional', detail: `${found} does not run in the sandbox: ${tried.failure}`, remedy };
}

export const diagnoseAgents = (hasSandbox: boolean): Promise<Diagnosis[]> =>
  Promise.all(PRESETS.map((name) => diagnoseAgent(name, hasSandbox)));

/** A hook never disturbs its agent, so a broken one fails silently unless it is diagnosed here. */
export async function diagnoseHooks(library: string): Promise<Diagnosis[]> {
  const { readRecorderStatus } = await import('../recorder/status');
  const installed = readRecorderStatus(library).hooks.filter((hook) => hook.installed);
  return installed.map(({ agent, file, problems }): Diagnosis => {
    const name = `${agent} hook`;
    if (problems.length === 0) return { name, state: 'ok', detail: `It is installed in ${file}.` };
    const remedy = `Run \`cutpoint record install --agent ${agent}\`, or mend ${file}.`;
    return { name, state: 'problem', detail: problems.join(' '), remedy };
  });
}
