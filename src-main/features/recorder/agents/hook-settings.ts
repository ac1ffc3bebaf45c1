// Puts the hook into the text of an agent's settings, and takes it out again.
import { badInput } from '../../../lib/errors';
import { HOOK_TIMEOUT_MS, type HookAgent } from './agents';
import {
  formatHookCommand,
  type HookCommand,
  INSTALL_LEVELS,
  type InstallLevel,
  parseHookCommand,
} from './hook-command';
import {
  addJsonMember,
  detectLineEnding,
  findJsonMember,
  type JsoncNode,
  parseJsonc,
  removeJsonMember,
  replaceJsonValue,
} from './jsonc-edit';

/** The agent's own limit is the last resort, and so comes after the hook's and its guard's. */
const AGENT_TIMEOUT_MS = HOOK_TIMEOUT_MS + 5000;

export interface InstalledHook {
  /** The `command` member. */
  node: JsoncNode;
  command: NonNullable<ReturnType<typeof parseHookCommand>>;
}

interface HookNodes {
  root?: JsoncNode;
  hooks?: JsoncNode;
  event?: JsoncNode;
}

function findHookNodes(text: string, agent: HookAgent): HookNodes {
  const { root } = parseJsonc(text);
  const hooks = findJsonMember(root, 'hooks');
  const event = findJsonMember(hooks, agent.event);
  if (root && root.kind !== 'object') throw new SyntaxError('it should hold one JSON object');
  if (hooks && hooks.kind !== 'object') throw new SyntaxError('"hooks" should be an object');
  if (event && event.kind !== 'array') throw new SyntaxError(`"hooks.${agent.event}" should be a list`);
  return { root, hooks, event };
}

/** Like the functions below, it throws a SyntaxError if the settings are invalid. */
export function findInstalledHooks(text: string, agent: HookAgent): InstalledHook[] {
  const handlers = findHookNodes(text, agent).event?.children.flatMap(
    (group) => findJsonMember(group, 'hooks')?.children ?? [],
  );
  return (handlers ?? []).flatMap((handler) => {
    const node = findJsonMember(handler, 'command');
    const command = typeof node?.value === 'string' ? parseHookCommand(node.value) : undefined;
    return node && command ? [{ node, command }] : [];
  });
}

/** If the settings file does not exist, `missing` says whether its folder is missing too. */
export function addHook(
  text: string,
  agent: HookAgent,
  command: Omit<HookCommand, 'added'>,
  missing?: 'file' | 'folder',
): string {
  const [installed, repeated] = findInstalledHooks(text, agent);
  if (repeated) return addHook(removeHook(text, repeated).text, agent, command);
  if (installed) {
    // In place, since Codex remembers which hooks are trusted by their position.
    const wanted = formatHookCommand({ ...command, added: installed.command.added });
    return installed.node.value === wanted ? text : replaceJsonValue(text, installed.node, wanted);
  }
  const timeout = AGENT_TIMEOUT_MS / agent.timeoutUnit;
  const group = (added: InstallLevel): object => ({
    hooks: [{ type: 'command', command: formatHookCommand({ ...command, added }), timeout }],
  });
  const { root, hooks, event } = findHookNodes(text, agent);
  if (event) return addJsonMember(text, event, undefined, group('entry'));
  if (hooks) return addJsonMember(text, hooks, agent.event, [group('event')]);
  if (root) return addJsonMember(text, root, 'hooks', { [agent.event]: [group('hooks')] });
  const whole = `${JSON.stringify({ hooks: { [agent.event]: [group(missing ?? 'object')] } }, null, 2)}\n`;
  return text.replace(/^\ufeff?/, (mark) => mark + whole.replaceAll('\n', detectLineEnding(text)));
}

export interface HookRemoval {
  text: string;
  /** What installing created, if nothing else has been added to the file since. */
  made?: 'file' | 'folder';
}

function removeHook(text: string, { node, command }: InstalledHook): HookRemoval {
  const { comments } = parseJsonc(text);
  const hasComment = ({ from, end }: JsoncNode): boolean => comments.some(([start]) => start > from && start < end);
  const handler = node.parent as JsoncNode;
  const group = handler.parent?.parent as JsoncNode;
  if (handler.parent?.children.length !== 1 || hasComment(group)) return { text: removeJsonMember(text, handler) };

  let outermost = group;
  for (let levels = INSTALL_LEVELS.indexOf(command.added); levels > 0; levels--) {
    const { parent } = outermost;
    if (parent?.children.length !== 1 || hasComment(parent)) break;
    outermost = parent;
  }
  if (outermost.parent) return { text: removeJsonMember(text, outermost) };
  const rest = text.slice(0, outermost.start) + text.slice(outermost.end).replace(/^\r?\n/, '');
  const { added } = command;
  return { text: rest, made: (added === 'file' || added === 'folder') && rest.trim() === '' ? added : undefined };
}

export function removeHooks(text: string, agent: HookAgent): HookRemoval {
  let removal: HookRemoval = { text };
  for (let hook; (hook = findInstalledHooks(removal.text, agent).at(-1));) removal = removeHook(removal.text, hook);
  return removal;
}

/** Reasons why the agent may not run a hook that is in these settings. */
export function findHookObstacles(text: string, { title, readsComments, off }: HookAgent): string[] {
  const { root, comments, trailingCommas } = parseJsonc(text);
  const loose = trailingCommas
    ? 'a comma before a closing bracket'
    : comments.length > 0 && !readsComments && 'comments';
  const isOff = off && off.at.reduce(findJsonMember, root)?.value === off.value;
  return [
    ...(loose ? [`The file holds ${loose}, which JSON does not allow, so ${title} may ignore it.`] : []),
    ...(isOff ? [`Hooks are turned off there, by "${off.at.join('.')}": ${off.value}.`] : []),
  ];
}

/** Runs `work`, and turns a SyntaxError in the settings in `file` into an error for the user. */
export function withSettingsErrors<T>(file: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    throw badInput(`${file} is not valid settings: ${error.message}. Mend it, or name another agent with --agent.`);
  }
}
