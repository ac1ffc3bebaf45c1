// Controls: deliberately wrong deliveries that an author keeps with a task. Each is a folder in the `controls` part,
// with its closing message and its commands in files beside it, where those are known.
import { z } from 'zod';
import { badInput, notFound } from '../../lib/errors';
import { decodeText } from '../../lib/node/text';
import { comparePaths } from '../../lib/paths';
import { type Folder, toFileEntry, toFolder } from '../../platform/folders/folder';
import { type Task, type TaskDelivery, taskPart } from './task';

const messageFile = (name: string): string => `${name}.message.md`;
const commandsFile = (name: string): string => `${name}.commands.json`;

export function listControls(task: Task): string[] {
  const { entries, emptyFolders } = taskPart(task, 'controls');
  const inFolders = [...entries.keys()].filter((path) => path.includes('/'));
  return [...new Set([...inFolders, ...emptyFolders].map((path) => path.replace(/\/.*/s, '')))].sort(comparePaths);
}

function parseCommands(name: string, text: string): string[] {
  try {
    return z.array(z.string()).parse(JSON.parse(text));
  } catch {
    throw badInput(`The task's controls/${commandsFile(name)} is not a JSON list of commands.`);
  }
}

/** A control as a delivery, with the workspace's git history. */
export function readControl(task: Task, name: string): TaskDelivery {
  const { entries, emptyFolders } = taskPart(task, 'controls');
  const within = (path: string): string[] => (path.startsWith(`${name}/`) ? [path.slice(name.length + 1)] : []);
  const files: Folder = {
    ...toFolder([...entries].flatMap(([path, entry]) => within(path).map((own) => [own, entry] as const))),
    emptyFolders: emptyFolders.flatMap(within),
    git: taskPart(task, 'workspace').git,
  };
  const [message, commands] = [messageFile(name), commandsFile(name)].map((path) => {
    const entry = entries.get(path);
    return entry?.kind === 'file' ? decodeText(entry.content.read()) : undefined;
  });
  return {
    label: name,
    files,
    message,
    commands: commands === undefined ? undefined : parseCommands(name, commands),
    warnings: [],
  };
}

export function addControl(
  task: Task,
  name: string,
  delivery: Pick<TaskDelivery, 'files' | 'message' | 'commands'>,
): void {
  // Two names that differ in case would be one folder on macOS.
  const taken = listControls(task).find((other) => other.toLowerCase() === name.toLowerCase());
  if (taken) throw badInput(`${task.id} has a control ${taken} already. Remove it, or choose another name.`);
  const { files, message, commands } = delivery;
  const controls = (task.parts.controls ??= toFolder());
  for (const [path, entry] of files.entries) controls.entries.set(`${name}/${path}`, entry);
  const empty = files.emptyFolders.map((path) => `${name}/${path}`);
  controls.emptyFolders = [...controls.emptyFolders, ...(files.entries.size + empty.length > 0 ? empty : [name])];
  if (message !== undefined) controls.entries.set(messageFile(name), toFileEntry(message));
  if (commands) controls.entries.set(commandsFile(name), toFileEntry(`${JSON.stringify(commands, null, 2)}\n`));
}

export function removeControl(task: Task, name: string): void {
  if (!listControls(task).includes(name)) throw notFound(`${task.id} has no control ${name}.`);
  const { entries, emptyFolders } = taskPart(task, 'controls');
  const isKept = (path: string): boolean =>
    !`${path}/`.startsWith(`${name}/`) && path !== messageFile(name) && path !== commandsFile(name);
  const rest = {
    ...toFolder([...entries].filter(([path]) => isKept(path))),
    emptyFolders: emptyFolders.filter(isKept),
  };
  if (rest.entries.size + rest.emptyFolders.length > 0) task.parts.controls = rest;
  else delete task.parts.controls;
}
