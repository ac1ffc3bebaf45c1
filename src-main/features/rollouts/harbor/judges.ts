// The LLM judges of an exported task. Only the names of key variables are written: whoever runs the job has the keys.
import { type ModelSettings, PROVIDER_INFO } from '../../../platform/llm/shared/settings';
import { isJudged } from '../../grading/grade';
import type { Item } from '../../grading/shared/rubric';
import type { ExportedPanel } from './contract';

const LOOPBACK = /^(localhost|127\.[\d.]+|\[::1\])$/;

export const modelHostname = ({ url, provider }: ModelSettings): string =>
  new URL(url ?? PROVIDER_INFO[provider].url ?? '').hostname;

/** A container has no keychain. */
function withKeyVariable({ keychain, ...settings }: ModelSettings): ModelSettings {
  const fallback = keychain ? `CUTPOINT_KEY_${settings.name.toUpperCase().replace(/\W/g, '_')}` : undefined;
  return {
    ...settings,
    keyVariable: settings.keyVariable ?? PROVIDER_INFO[settings.provider].keyVariable ?? fallback,
  };
}

/** A panel is exported whole or not at all, since a subset could vote differently. */
export function panelToExport(items: Item[], panel?: ExportedPanel): { panel?: ExportedPanel; warnings: string[] } {
  if (!panel || !items.some(isJudged)) return { warnings: [] };
  const command = panel.models.find(({ provider }) => PROVIDER_INFO[provider].command);
  if (command) {
    return { warnings: [`The judge ${command.name} is a command on this machine. Name one with an API with --judge.`] };
  }
  const warnings = panel.models
    .filter((model) => LOOPBACK.test(modelHostname(model)))
    .map(({ name }) => `The judge ${name} is at a loopback address, which in a container is not this machine.`);
  return { panel: { ...panel, models: panel.models.map(withKeyVariable) }, warnings };
}
