// Edits a task folder in place. Only what changed is written, so all else that people keep there stays as it is.
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { removeScratch, tryStat } from '../../lib/node/disk';
import { diffFolders, toFolder } from '../../platform/folders/folder';
import { writeEntries } from '../../platform/folders/write-folder';
import { TASK_PARTS } from './shared/task';
import { type Task, taskPart } from './task';
import { buildTextFiles, FOR_GIT_FOLDER, PART_FOLDERS } from './task-folder';

/** `task` is as it was read from its folder. `change` may alter files, but adds and removes none. */
export async function changeTaskFolder<T>(task: Task, change: (task: Task) => T | Promise<T>): Promise<T> {
  const parts = TASK_PARTS.map((part) => {
    const folder = taskPart(task, part);
    return { part, was: { ...folder, entries: new Map(folder.entries) } };
  });
  const texts = buildTextFiles(task);
  const outcome = await change(task);

  const staging = path.join(task.id, `.cutpoint-${randomUUID()}`);
  const moves: [from: string, to: string][] = [];
  const stage = (name: string, write: (staged: string) => void): void => {
    const staged = path.join(staging, String(moves.length));
    fs.mkdirSync(staging, { recursive: true });
    write(staged);
    const mode = fs.lstatSync(staged).isFile() ? tryStat(path.join(task.id, name))?.mode : undefined;
    if (mode !== undefined) fs.chmodSync(staged, mode);
    moves.push([staged, path.join(task.id, name)]);
  };
  try {
    for (const { part, was } of parts) {
      const { entries, git } = taskPart(task, part);
      for (const { path: name } of diffFolders(was, toFolder(entries), [...entries.keys()])) {
        const entry = entries.get(name);
        stage(`${PART_FOLDERS[part]}/${name}`, (staged) => {
          if (entry?.kind === 'link') fs.symlinkSync(entry.target, staged);
          else fs.writeFileSync(staged, entry?.content.read() ?? '');
        });
      }
      const encodedGit = `${FOR_GIT_FOLDER}/${part}`;
      if (git && git !== was.git)
        stage(tryStat(path.join(task.id, encodedGit)) ? encodedGit : `${PART_FOLDERS[part]}/.git`, (staged) =>
          writeEntries(git, staged),
        );
    }
    for (const [name, text] of buildTextFiles(task))
      if (text !== texts.get(name)) stage(name, (staged) => fs.writeFileSync(staged, text));

    for (const [from, to] of moves) {
      if (fs.lstatSync(from).isDirectory()) fs.renameSync(to, `${from}-old`);
      fs.renameSync(from, to);
    }
    return outcome;
  } finally {
    removeScratch(staging);
  }
}
