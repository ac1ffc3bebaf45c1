// A status belongs to the exact content that earned it. So any edit, by any means, makes a task a draft again.
import path from 'node:path';
import { comparePaths } from '../../lib/paths';
import { sha256Hex } from '../../platform/folders/folder';
import type { Library } from '../../platform/library/library';
import { computeFingerprints } from './hand-edits';
import { TASK_PARTS, type TaskStatus } from './shared/task';
import { hashTask } from './store';
import { type Task, taskPart } from './task';

/** A task's id with a hash of its exact content. */
export interface TaskStamp {
  task: string;
  stamp: string;
}

export const isFolderTask = ({ id }: Task): boolean => path.isAbsolute(id);

function folderStamp(task: Task): string {
  const { files, decisions, ...provenance } = task.provenance;
  // A folder without controls keeps the stamp, and so the status, that it had before there were any.
  const parts = TASK_PARTS.filter((name) => name !== 'controls' || task.parts[name]).map((name) => {
    const part = taskPart(task, name);
    const objects = [...(part.git?.entries.keys() ?? [])].filter((file) => file.startsWith('objects/'));
    return [Object.entries(computeFingerprints(part)).sort(([a], [b]) => comparePaths(a, b)), objects.sort()];
  });
  return sha256Hex([JSON.stringify([task.text, provenance, parts])]);
}

export function stampTask(library: Library, task: Task): TaskStamp {
  return { task: task.id, stamp: isFolderTask(task) ? folderStamp(task) : hashTask(library, task.id, task.version) };
}

export function readTaskStatus({ db }: Library, { task, stamp }: TaskStamp): TaskStatus {
  const query = db.prepare<[string, string], TaskStatus>(
    'SELECT status FROM task_statuses WHERE task = ? AND stamp = ?',
  );
  return query.pluck().get(task, stamp) ?? 'draft';
}

/** The status of a library task's draft, or of one of its versions. */
export function readLibraryTaskStatus(library: Library, id: string, version?: number): TaskStatus {
  const hasAny = library.db.prepare('SELECT 1 FROM task_statuses WHERE task = ?').get(id) !== undefined;
  return hasAny ? readTaskStatus(library, { task: id, stamp: hashTask(library, id, version) }) : 'draft';
}

export function saveStatus({ db }: Library, { task, stamp }: TaskStamp, status: TaskStatus): void {
  db.prepare('INSERT OR REPLACE INTO task_statuses VALUES (?, ?, ?)').run(task, stamp, status);
}

/** A folder that was just written has the status of its version. */
export function copyStatusToFolder(
  library: Library,
  { id, version }: { id: string; version: number },
  folder: () => Task,
): void {
  const status = readLibraryTaskStatus(library, id, version);
  if (status !== 'draft' && !library.db.readonly) saveStatus(library, stampTask(library, folder()), status);
}
