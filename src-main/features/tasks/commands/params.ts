// The arguments and options that name a task or a delivery.
import { existsSync } from 'node:fs';
import { option } from '../../../cli/params';

export const EXAMPLE_TASK = 't-1a2b3c4d5e';

/** `t-1a2b@3` is version 3 of a task, unless a folder has that name. */
export function parseTaskRef(name: string): { task: string; version?: number } {
  const [, task, version] = /^(t-[\da-f]+)@(\d+)$/.exec(name) ?? [];
  return task && !existsSync(name) ? { task, version: Number(version) } : { task: name };
}

/** The same, for the routes that call the task `id`. */
export function parseTaskId(name: string): { id: string; version?: number } {
  const { task, version } = parseTaskRef(name);
  return { id: task, version };
}

export const DELIVERY_PARAMS = {
  messageFile: option('--message <file>', "the agent's closing message (default: the last one in --log)"),
  log: option('--log <file>', "the agent's log, for checks on the commands that it ran"),
};
