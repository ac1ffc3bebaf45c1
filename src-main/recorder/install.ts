// Installing and uninstalling the hook. Every file is checked before any is written.
import path from 'node:path';
import { createTwoFilesPatch } from 'diff';
import { CutpointError } from '../model/errors';
import { statOf } from '../platform/disk';
import { type Agent, type AgentId, AGENTS } from './agents';
import { hookScript, nodeProgram } from './command';
import { obstaclesIn, refusingBroken, type Removal, withHook, withoutHook } from './settings';
import { checkWritable, readSettings, removeSettings, type SettingsFile, writeSettings } from './settings-file';

export interface SettingsChange {
  agent: AgentId;
  title: string;
  file: string;
  changed: boolean;
  /** A unified diff, empty if nothing changes. */
  diff: string;
  /** What the user should know or do. */
  notes: string[];
}

export interface InstallOptions {
  /** By default, all of them. */
  agents?: AgentId[];
  dryRun?: boolean;
}

type SettingsEdit = (settings: SettingsFile, agent: Agent) => Removal & { notes: string[] };

function formatDiff({ file, text }: SettingsFile, after: string | undefined): string {
  const [from = file, to = file] = [text, after].map((side) => (side === undefined ? '/dev/null' : file));
  const patch = createTwoFilesPatch(from, to, text ?? '', after ?? '', undefined, undefined, { context: 1 });
  return patch.slice(patch.indexOf('--- '));
}

function editSettings({ agents, dryRun }: InstallOptions, edit: SettingsEdit): SettingsChange[] {
  const plans = AGENTS.filter(({ id }) => !agents?.length || agents.includes(id)).map((agent) => {
    const settings = readSettings(agent);
    const edited = refusingBroken(settings.file, () => edit(settings, agent));
    const changed = edited.text !== (settings.text ?? '');
    if (changed) checkWritable(settings);
    return { agent, settings, changed, ...edited };
  });
  return plans.map(({ agent, settings, changed, text, made, notes }) => {
    if (changed && !dryRun) {
      if (made) removeSettings(settings, made);
      else writeSettings(settings, text);
    }
    const diff = changed ? formatDiff(settings, made ? undefined : text) : '';
    return { agent: agent.id, title: agent.title, file: settings.file, changed, diff, notes };
  });
}

/** `script` is the hook's built entry point. */
export function installHooks(library: string, options: InstallOptions = {}, script = hookScript()): SettingsChange[] {
  if (process.platform === 'win32') {
    throw new CutpointError(
      'bad-input',
      'The hook needs a POSIX shell. On Windows, run the agent and Cutpoint in WSL.',
    );
  }
  const command = { node: nodeProgram(), script, library: path.resolve(library) };
  return editSettings(options, ({ text: before, target }, agent) => {
    const missing = statOf(path.dirname(target)) ? 'file' : 'folder';
    const text = withHook(
      before ?? '',
      agent,
      { ...command, agent: agent.id },
      before === undefined ? missing : undefined,
    );
    return { text, notes: [...obstaclesIn(text, agent), ...(text === before ? [] : [agent.nextStep])] };
  });
}

/** Snapshots stay until they are pruned. */
export function uninstallHooks(options: InstallOptions = {}): SettingsChange[] {
  return editSettings(options, ({ text }, agent) => ({ ...withoutHook(text ?? '', agent), notes: [] }));
}
