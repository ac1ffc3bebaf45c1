// A task in memory, with the files of its parts.
import { notFound } from '../../lib/errors';
import { sum } from '../../lib/statistics';
import { type Folder, toFolder } from '../../platform/folders/folder';
import {
  type BuiltInDelivery,
  DELIVERY_NAMES,
  describeUnrepaired,
  type Provenance,
  type TaskPart,
  type TaskText,
} from './shared/task';

export type TaskParts = Partial<Record<TaskPart, Folder>>;

/** A task, wherever it came from: the library's draft, one of its versions, or a folder. */
export interface Task {
  /** Its id in the library, or the path of its folder. */
  id: string;
  /** Absent for a draft and for a folder. */
  version?: number;
  text: TaskText;
  provenance: Provenance;
  parts: TaskParts;
}

export function taskPart({ parts }: Task, part: TaskPart): Folder {
  return parts[part] ?? toFolder();
}

const MAX_SMALL_WORKSPACE = { files: 2000, bytes: 50 * 1024 * 1024 };

/** Whether reading all of the workspace and its history would take more than a moment. */
export function hasLargeWorkspace(task: Task): boolean {
  const { entries, git } = taskPart(task, 'workspace');
  const all = [...entries.values(), ...(git?.entries.values() ?? [])];
  if (all.length > MAX_SMALL_WORKSPACE.files) return true;
  return sum(all.map((entry) => (entry.kind === 'file' ? entry.content.size : 0))) > MAX_SMALL_WORKSPACE.bytes;
}

export interface TaskDelivery {
  label: string;
  files: Folder;
  message?: string;
  commands?: string[];
  warnings: string[];
}

/** The untouched workspace stands for an agent that said and ran nothing. */
export function builtInDelivery(task: Task, name: BuiltInDelivery): TaskDelivery {
  const label = DELIVERY_NAMES[name];
  if (name === 'workspace') return { label, files: taskPart(task, name), message: '', commands: [], warnings: [] };
  const files = task.parts[name];
  if (!files) throw notFound(`This task has no ${name} delivery.`);
  const { message, commands, doubtful = [], unrepaired = [] } = task.provenance[name] ?? {};
  const warnings = doubtful.map((path) => `${path} changed in this delivery, but replay could not recover how.`);
  return { label, files, message, commands, warnings: [...warnings, ...unrepaired.map(describeUnrepaired)] };
}

/** The base commit of the task's cut, if the author overruled replay's. */
export function chosenBaseCommit({ provenance }: Task): string | undefined {
  return provenance.base?.chosenBy === 'author' ? provenance.base.commit : undefined;
}

/** The request as it was asked. An older task has it only at the start of its source, before what it answered. */
export function findOriginalRequest({ text, provenance: { request, sources, cut } }: Task): string | undefined {
  if (request !== undefined) return request;
  const source = sources?.find((listed) => listed.request === cut?.request)?.text;
  return `${source}\n\n`.startsWith(`${text.request}\n\n`) ? text.request : source;
}
