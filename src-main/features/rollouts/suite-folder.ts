// Saves a suite as a plain folder that can be committed to git, opens one, and adds task folders to the library.
import fs from 'node:fs';
import path from 'node:path';
import { stringify } from 'yaml';
import { z } from 'zod';
import { badInput, CutpointError } from '../../lib/errors';
import { isWithin, readTextFile, realPath, requireFolder, tryStat } from '../../lib/node/disk';
import { baseName, isWorkspacePath } from '../../lib/paths';
import { listSome, warningAbout } from '../../lib/words';
import { describeYamlProblem, parseYaml } from '../../lib/yaml';
import { writeEntries, writeOutputFolder } from '../../platform/folders/write-folder';
import type { Library } from '../../platform/library/library';
import { loadLocalKey } from '../../platform/library/local-key';
import { Name } from '../agents/shared/setup';
import { replaceCredentials } from '../tasks/credentials';
import { readFullTaskFolder } from '../tasks/full-task-folder';
import { createTask, replaceDraft, sealTask } from '../tasks/store';
import type { Task } from '../tasks/task';
import { FOR_GIT_FOLDER, readTaskFolder, writeTaskFolder } from '../tasks/task-folder';
import { rememberTaskFolder } from '../workspaces/hidden-folders';
import type { Suite, TaskPin } from './shared/suite';
import { createSuite, findFreeSuiteName } from './suite-store';

const FORMAT = 1;
const HEADER = 'suite.yaml';

const Header = z.object({
  format: z.int().positive().default(FORMAT),
  name: z.coerce.string().pipe(Name),
  tasks: z.array(z.string().refine(isWorkspacePath, 'must be a folder inside the suite')),
});

function folderName({ id, text }: Task): string {
  const words = text.title.toLowerCase().match(/[a-z\d]+/g) ?? [];
  return `tasks/${[...words.slice(0, 5), id.replace(/^t-/, '')].join('-')}`;
}

function writeForGit(task: Task, folder: string): string[] {
  const plain = Object.entries(task.parts).map(([part, files]) => [part, { ...files, git: undefined }] as const);
  const escaping = writeTaskFolder({ ...task, parts: Object.fromEntries(plain) }, folder);
  fs.mkdirSync(path.join(folder, FOR_GIT_FOLDER));
  const empty = Object.fromEntries(plain.map(([part, { emptyFolders }]) => [part, emptyFolders]));
  fs.writeFileSync(path.join(folder, FOR_GIT_FOLDER, 'empty-folders.json'), `${JSON.stringify(empty, null, 2)}\n`);
  for (const [part, { git }] of Object.entries(task.parts))
    if (git) writeEntries(git, path.join(folder, FOR_GIT_FOLDER, part));
  return escaping;
}

/** Returns warnings. */
export function writeSuiteFolder(library: Library, name: string, tasks: Task[], out: string): string[] {
  const escaping = writeOutputFolder(out, (folder) => {
    const header = { format: FORMAT, name, tasks: tasks.map(folderName) };
    fs.writeFileSync(path.join(folder, HEADER), stringify(header));
    fs.writeFileSync(path.join(folder, '.gitattributes'), '# A task needs its files byte for byte.\n* -text\n');
    return tasks.flatMap((task) =>
      writeForGit(task, path.join(folder, folderName(task))).map((link) => `${folderName(task)}/${link}`),
    );
  });
  for (const task of tasks) rememberTaskFolder(library, realPath(path.join(out, folderName(task))));
  const names = tasks.flatMap(({ parts }) => Object.values(parts).flatMap(({ entries }) => [...entries.keys()]));
  const warnings = warningAbout('Links that lead out of their folder were left out', escaping);
  if (names.some((name) => baseName(name) === '.gitignore')) {
    warnings.push(
      'The tasks have .gitignore files of their own. Use `git add --force`, or git will leave out files that they need.',
    );
  }
  return warnings;
}

/** Saves a task folder as its one task in the library, with a new version if it has changed. Adds to `warnings`. */
export async function pinTaskFolder(library: Library, task: Task, warnings: string[]): Promise<TaskPin> {
  const { db } = library;
  rememberTaskFolder(library, task.id);
  warnings.push(...replaceCredentials(task, loadLocalKey(library)).map((warning) => `${task.id}: ${warning}`));
  let id = db.prepare<[string], string>('SELECT task FROM folder_tasks WHERE folder = ?').pluck().get(task.id);
  if (id !== undefined) await replaceDraft(library, id, task);
  else id = await createTask(library, task);
  db.prepare('INSERT OR REPLACE INTO folder_tasks VALUES (?, ?)').run(task.id, id);
  return { task: id, version: sealTask(library, id) };
}

/** Nothing is added unless every task can be read. */
export async function openSuiteFolder(
  library: Library,
  given: string,
  name?: string,
): Promise<{ suite: Suite; warnings: string[] }> {
  const folder = requireFolder(given, 'The suite');
  const file = path.join(folder, HEADER);
  if (!tryStat(file) || !isWithin(folder, realPath(file))) {
    throw badInput(`${given} is not a suite's folder: it has no ${HEADER}.`);
  }
  const { value: header, raw, problems } = parseYaml(readTextFile(file, 'The suite'), Header);
  if (Number((raw as { format?: unknown } | null | undefined)?.format) > FORMAT) {
    throw new CutpointError('newer-format', `A newer Cutpoint wrote ${file}. Update Cutpoint.`);
  }
  if (!header) throw badInput(`${file} is not valid: ${problems.map(describeYamlProblem).join('; ')}`);

  const warnings: string[] = [];
  const tasks = [...new Set(header.tasks)].map((name) => {
    const place = path.join(folder, name);
    if (!isWithin(folder, realPath(place))) throw badInput(`${place} leads out of the suite's folder.`);
    const task = readFullTaskFolder(place);
    const known = readTaskFolder(place).provenance;
    const differing = task.provenance.decisions.slice(known.decisions.length).map((decision) => decision.path);
    if (known.files.length > 0 && differing.length > 0) {
      warnings.push(`In ${name}, these files were edited, added or lost since it was saved: ${listSome(differing)}.`);
    }
    return task;
  });
  const pins: TaskPin[] = [];
  for (const task of tasks) pins.push(await pinTaskFolder(library, task, warnings));
  return { suite: createSuite(library, name ?? findFreeSuiteName(library, header.name), pins), warnings };
}
