// No agent is started, since most of them write to the home folder even to give their version.
import { tryStat } from '../../lib/node/disk';
import { findProgram } from '../../platform/sandbox/toolchains';
import { AGENT_PRESETS } from '../agents/presets';
import { PRESETS } from '../agents/shared/setup';
import type { Diagnosis } from './shared/diagnosis';

export function diagnoseAgents(): Diagnosis[] {
  return PRESETS.map((agent): Diagnosis => {
    const preset = AGENT_PRESETS[agent];
    const name = agent;
    const found = findProgram(preset.program);
    if (!found) {
      const detail = `\`${preset.program}\` is not on PATH. Only its rollouts need it.`;
      return { name, state: 'optional', detail, remedy: `Run \`npm install -g ${preset.package}\`.` };
    }
    const keys = preset.keys({});
    const key = keys.find((variable) => process.env[variable]);
    const login = preset.login().from;
    if (key) return { name, state: 'ok', detail: `${found}, with the key in ${key}.` };
    if (tryStat(login)?.isFile()) return { name, state: 'ok', detail: `${found}, with the login in ${login}.` };
    if (keys.length === 0) return { name, state: 'ok', detail: `${found}. Its key depends on the setup's model.` };
    const remedy = `Set ${keys.join(' or ')}, or give its setup a --base-url.`;
    return { name, state: 'optional', detail: `${found} has no key or login file for a rollout.`, remedy };
  });
}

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
