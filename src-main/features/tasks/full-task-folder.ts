// Reads a task folder together with what git cannot store in it.
import path from 'node:path';
import { z } from 'zod';
import { badInput } from '../../lib/errors';
import { isWithin, readTextFile, realPath, tryStat } from '../../lib/node/disk';
import { isWorkspacePath } from '../../lib/paths';
import { parseYaml } from '../../lib/yaml';
import { toFolder } from '../../platform/folders/folder';
import { scanFolder } from '../../platform/folders/scan';
import { canAddFile } from './repair';
import { TASK_PARTS } from './shared/task';
import type { Task } from './task';
import { FOR_GIT_FOLDER, readTaskFolder } from './task-folder';

export const EmptyFolders = z.partialRecord(z.enum(TASK_PARTS), z.array(z.string().refine(isWorkspacePath)));

/** Reads a task folder, with what a suite's folder stores apart because git cannot: `.git` and empty folders. */
export function readFullTaskFolder(given: string): Task {
  const task = readTaskFolder(given, { audit: true });
  const findSideFile = (name: string): string | undefined => {
    const file = path.join(task.id, FOR_GIT_FOLDER, name);
    return tryStat(file) && isWithin(task.id, realPath(file)) ? realPath(file) : undefined;
  };
  const list = findSideFile('empty-folders.json');
  const empty = list === undefined ? {} : parseYaml(readTextFile(list, 'The list'), EmptyFolders).value;
  if (!empty) throw badInput(`${list} is not a valid list of folders.`);
  for (const part of TASK_PARTS) {
    const git = findSideFile(part);
    const names = empty[part];
    if (!git && !names) continue;
    const files = (task.parts[part] ??= toFolder());
    files.emptyFolders.push(...(names ?? []).filter((name) => !files.entries.has(name) && canAddFile(files, name)));
    if (!git) continue;
    files.git = scanFolder(git);
    // Git takes a folder for a repository only if it has these.
    files.git.emptyFolders.push(...['objects', 'refs'].filter((name) => !tryStat(path.join(git, name))));
  }
  return task;
}
