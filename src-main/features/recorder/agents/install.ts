// Installing and uninstalling the hook. Every file is checked before any is written.
import path from 'node:path';
import { createTwoFilesPatch } from 'diff';
import { badInput } from '../../../lib/errors';
import { tryStat } from '../../../lib/node/disk';
import { HOOK_AGENTS, type HookAgent, type HookAgentId } from './agents';
import { findHookScript, findNodeProgram } from './hook-command';
import { addHook, findHookObstacles, type HookRemoval, removeHooks, withSettingsErrors } from './hook-settings';
import {
  type AgentSettingsFile,
  checkSettingsWritable,
  readAgentSettings,
  removeAgentSettings,
  writeAgentSettings,
} from './settings-file';

export interface SettingsChange {
  agent: HookAgentId;
  title: string;
  file: string;
  changed: boolean;
  /** A unified diff, empty if nothing changes. */
  diff: string;
  /** What the user should know or do. */
  notes: string[];
}

export interface HookInstallOptions {
  /** By default, all of them. */
  agents?: HookAgentId[];
  dryRun?: boolean;
}

type SettingsEdit = (settings: AgentSettingsFile, agent: HookAgent) => HookRemoval & { notes: string[] };

function formatDiff({ file, text }: AgentSettingsFile, after: string | undefined): string {
  const [from = file, to = file] = [text, after].map((side) => (side === undefined ? '/dev/null' : file));
  const patch = createTwoFilesPatch(from, to, text ?? '', after ?? '', undefined, undefined, { context: 1 });
  return patch.slice(patch.indexOf('--- '));
}

function editSettings({ agents, dryRun }: HookInstallOptions, edit: SettingsEdit): SettingsChange[] {
  const plans = HOOK_AGENTS.filter(({ id }) => !agents?.length || agents.includes(id)).map((agent) => {
    const settings = readAgentSettings(agent);
    const edited = withSettingsErrors(settings.file, () => edit(settings, agent));
    const changed = edited.text !== (settings.text ?? '');
    if (changed) checkSettingsWritable(settings);
    return { agent, settings, changed, ...edited };
  });
  return plans.map(({ agent, settings, changed, text, made, notes }) => {
    if (changed && !dryRun) {
      if (made) removeAgentSettings(settings, made);
      else writeAgentSettings(settings, text);
    }
    const diff = changed ? formatDiff(settings, made ? undefined : text) : '';
    return { agent: agent.id, title: agent.title, file: settings.file, changed, diff, notes };
  });
}

/** `script` is the hook's built entry point. */
export function installHooks(
  library: string,
  options: HookInstallOptions = {},
  script = findHookScript(),
): SettingsChange[] {
  if (process.platform === 'win32') {
    throw badInput('The hook needs a POSIX shell. On Windows, run the agent and Cutpoint in WSL.');
  }
  const command = { node: findNodeProgram(), script, library: path.resolve(library) };
  return editSettings(options, ({ text: before, target }, agent) => {
    const absent = tryStat(path.dirname(target)) ? 'file' : 'folder';
    const missing = before === undefined ? absent : undefined;
    const text = addHook(before ?? '', agent, { ...command, agent: agent.id }, missing);
    return { text, notes: [...findHookObstacles(text, agent), ...(text === before ? [] : [agent.nextStep])] };
  });
}

/** Snapshots stay until they are pruned. */
export function uninstallHooks(options: HookInstallOptions = {}): SettingsChange[] {
  return editSettings(options, ({ text }, agent) => ({ ...removeHooks(text ?? '', agent), notes: [] }));
}
