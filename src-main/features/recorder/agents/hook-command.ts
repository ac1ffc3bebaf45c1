// The shell command that goes into an agent's settings.
import fs from 'node:fs';
import path from 'node:path';
import { notFound } from '../../../lib/errors';
import { tryStat } from '../../../lib/node/disk';
import { packageFile } from '../../../platform/locations';
import { HOOK_TIMEOUT_MS, type HookAgentId } from './agents';

/** The outermost thing that installing had to add. It is part of the command, so uninstalling needs no other record. */
export const INSTALL_LEVELS = ['entry', 'event', 'hooks', 'object', 'file', 'folder'] as const;
export type InstallLevel = (typeof INSTALL_LEVELS)[number];

export interface HookCommand {
  added: InstallLevel;
  node: string;
  script: string;
  agent: HookAgentId;
  library: string;
}

/**
 * A process that waits on a dead disk can neither run a timer nor exit, and one whose files were removed exits 1. So a
 * shell wraps the hook: it waits for a timer, which is killed when the hook ends, and always exits 0. A second Node
 * process could do the same, but would take a fifth of the hook's allowed time just to start.
 */
const GUARD = [
  'exec 3<&0 >/dev/null 2>&1',
  'unset NODE_OPTIONS',
  `sleep ${HOOK_TIMEOUT_MS / 1000 + 1} & cutpoint_timer=$!`,
  '{ "$@"; kill $cutpoint_timer; } <&3 & wait $cutpoint_timer',
  'kill $!',
  'exit 0',
].join('; ');
const LABEL = 'cutpoint-recorder-added-';

/**
 * Quotes for both sh and fish, which disagree about a backslash inside quotes. The quotes are closed after a dollar
 * sign, since Gemini CLI expands `$NAME` in its settings before any shell sees them.
 */
function quoteForShell(word: string): string {
  return `'${word.replace(/['\\$]/g, (char) => (char === '$' ? "$''" : `'\\${char}'`))}'`;
}

export function formatHookCommand({ added, node, script, agent, library }: HookCommand): string {
  return `/bin/sh -c '${GUARD}' ${LABEL}${added} ${quoteForShell(node)} ${quoteForShell(script)} ${agent} ${quoteForShell(library)}`;
}

/** Undefined for a command that is not the recorder's. */
export function parseHookCommand(text: string): (Omit<HookCommand, 'agent'> & { agent: string }) | undefined {
  const words = (text.match(/(?:'[^']*'|\\[^]|[^\s'\\])+/g) ?? []).map((word) =>
    word.replace(/'([^']*)'|\\([^])/g, (_, inQuotes?: string, escaped?: string) => inQuotes ?? escaped ?? ''),
  );
  const [, flag, , label, node = '', script = '', agent = '', library = ''] = words;
  const added = INSTALL_LEVELS.find((level) => label === LABEL + level);
  return flag === '-c' && added ? { added, node, script, agent, library } : undefined;
}

/**
 * The absolute path of Node, since agents may run with another PATH. A link on the PATH to this very program is
 * preferred, because package managers keep it in place across upgrades. Electron cannot stand in for Node.
 */
export function findNodeProgram(): string {
  const inElectron = process.versions.electron !== undefined;
  const listed = (process.env.PATH ?? '')
    .split(path.delimiter)
    // Version managers and npm put folders on the PATH that last for one shell or one command.
    .filter((folder) => path.isAbsolute(folder) && !/multishells|[\\/](tmp|node_modules)[\\/]/.test(folder))
    .map((folder) => path.join(folder, 'node'))
    .find((file) => tryStat(file)?.isFile() && (inElectron || fs.realpathSync(file) === process.execPath));
  if (listed !== undefined || !inElectron) return listed ?? process.execPath;
  throw notFound('The hook runs on Node.js, and none is on the PATH. Install Node.js 20 or later.');
}

export function findHookScript(): string {
  const script = packageFile('out', 'main', 'hook.js');
  if (tryStat(script)) return script;
  throw notFound(`The hook ${script} does not exist. Build Cutpoint with npm run build.`);
}
