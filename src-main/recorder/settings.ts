// Puts the hook into the text of an agent's settings, and takes it out again.
import { CutpointError } from '../model/errors';
import { type Agent, HOOK_LIMIT_MS } from './agents';
import { ADDED, type Added, commandText, type HookCommand, parseCommand } from './command';
import {
  type JsonNode,
  lineEndingOf,
  memberOf,
  parseJsonText,
  withMember,
  withoutMember,
  withValue,
} from './json-text';

/** The agent's own limit is the last resort, and so comes after the hook's and its guard's. */
const AGENT_TIMEOUT_MS = HOOK_LIMIT_MS + 5000;

export interface InstalledHook {
  /** The `command` member. */
  node: JsonNode;
  command: NonNullable<ReturnType<typeof parseCommand>>;
}

interface HookNodes {
  root?: JsonNode;
  hooks?: JsonNode;
  event?: JsonNode;
}

function findHookNodes(text: string, agent: Agent): HookNodes {
  const { root } = parseJsonText(text);
  const hooks = memberOf(root, 'hooks');
  const event = memberOf(hooks, agent.event);
  if (root && root.kind !== 'object') throw new SyntaxError('it should hold one JSON object');
  if (hooks && hooks.kind !== 'object') throw new SyntaxError('"hooks" should be an object');
  if (event && event.kind !== 'array') throw new SyntaxError(`"hooks.${agent.event}" should be a list`);
  return { root, hooks, event };
}

/** Like the functions below, it throws a SyntaxError if the settings are invalid. */
export function installedHooks(text: string, agent: Agent): InstalledHook[] {
  const handlers = findHookNodes(text, agent).event?.children.flatMap(
    (group) => memberOf(group, 'hooks')?.children ?? [],
  );
  return (handlers ?? []).flatMap((handler) => {
    const node = memberOf(handler, 'command');
    const command = typeof node?.value === 'string' ? parseCommand(node.value) : undefined;
    return node && command ? [{ node, command }] : [];
  });
}

/** If the settings file does not exist, `missing` says whether its folder is missing too. */
export function withHook(
  text: string,
  agent: Agent,
  command: Omit<HookCommand, 'added'>,
  missing?: 'file' | 'folder',
): string {
  const [installed, repeated] = installedHooks(text, agent);
  if (repeated) return withHook(removeHook(text, repeated).text, agent, command);
  if (installed) {
    // In place, since Codex remembers which hooks are trusted by their position.
    const wanted = commandText({ ...command, added: installed.command.added });
    return installed.node.value === wanted ? text : withValue(text, installed.node, wanted);
  }
  const timeout = AGENT_TIMEOUT_MS / agent.timeoutUnit;
  const group = (added: Added): object => ({
    hooks: [{ type: 'command', command: commandText({ ...command, added }), timeout }],
  });
  const { root, hooks, event } = findHookNodes(text, agent);
  if (event) return withMember(text, event, undefined, group('entry'));
  if (hooks) return withMember(text, hooks, agent.event, [group('event')]);
  if (root) return withMember(text, root, 'hooks', { [agent.event]: [group('hooks')] });
  const whole = `${JSON.stringify({ hooks: { [agent.event]: [group(missing ?? 'object')] } }, null, 2)}\n`;
  return text.replace(/^\ufeff?/, (mark) => mark + whole.replaceAll('\n', lineEndingOf(text)));
}

export interface Removal {
  text: string;
  /** What installing created, if nothing else has been added to the file since. */
  made?: 'file' | 'folder';
}

function removeHook(text: string, { node, command }: InstalledHook): Removal {
  const { comments } = parseJsonText(text);
  const holdsComment = ({ from, end }: JsonNode): boolean => comments.some(([start]) => start > from && start < end);
  const handler = node.parent as JsonNode;
  const group = handler.parent?.parent as JsonNode;
  if (handler.parent?.children.length !== 1 || holdsComment(group)) return { text: withoutMember(text, handler) };

  let outermost = group;
  for (let levels = ADDED.indexOf(command.added); levels > 0; levels--) {
    const { parent } = outermost;
    if (parent?.children.length !== 1 || holdsComment(parent)) break;
    outermost = parent;
  }
  if (outermost.parent) return { text: withoutMember(text, outermost) };
  const rest = text.slice(0, outermost.start) + text.slice(outermost.end).replace(/^\r?\n/, '');
  const { added } = command;
  return { text: rest, made: (added === 'file' || added === 'folder') && rest.trim() === '' ? added : undefined };
}

export function withoutHook(text: string, agent: Agent): Removal {
  let removal: Removal = { text };
  for (let hook; (hook = installedHooks(removal.text, agent).at(-1));) removal = removeHook(removal.text, hook);
  return removal;
}

/** Reasons why the agent may not run a hook that is in these settings. */
export function obstaclesIn(text: string, { title, readsComments, off }: Agent): string[] {
  const { root, comments, trailingCommas } = parseJsonText(text);
  const loose = trailingCommas
    ? 'a comma before a closing bracket'
    : comments.length > 0 && !readsComments && 'comments';
  const isOff = off && off.at.reduce(memberOf, root)?.value === off.value;
  return [
    ...(loose ? [`The file holds ${loose}, which JSON does not allow, so ${title} may ignore it.`] : []),
    ...(isOff ? [`Hooks are turned off there, by "${off.at.join('.')}": ${off.value}.`] : []),
  ];
}

/** Runs `work`, and turns a SyntaxError in the settings in `file` into an error for the user. */
export function refusingBroken<T>(file: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    throw new CutpointError(
      'bad-input',
      `${file} is not valid settings: ${error.message}. Mend it, or name another agent with --agent.`,
    );
  }
}
