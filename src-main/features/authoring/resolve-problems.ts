// Resolving a task's problems without editing it by hand: by dismissing them, redacting, or attaching a missing file.
import { z } from 'zod';
import { badInput, notFound } from '../../lib/errors';
import { requireFolder, tryStat } from '../../lib/node/disk';
import { NO_PROGRESS, type Progress } from '../../lib/progress';
import { listSome } from '../../lib/words';
import { type Folder, type FolderEntry, toFileEntry } from '../../platform/folders/folder';
import { scanFolder } from '../../platform/folders/scan';
import { inTransaction } from '../../platform/library/library';
import { loadLocalKey } from '../../platform/library/local-key';
import type { Engine } from '../../rpc/engine';
import { fileOnDisk } from '../replay/store/decision-input';
import { changeTaskFolder } from '../tasks/change-folder';
import { isTaskId, openTaskOrigin } from '../tasks/find-task';
import { readFullTaskFolder } from '../tasks/full-task-folder';
import { readLibraryTaskStatus } from '../tasks/status';
import { changeTask, listTasks, listTaskVersions, loadTask } from '../tasks/store';
import type { Task } from '../tasks/task';
import { rememberTaskFolder } from '../workspaces/hidden-folders';
import { dismissInProject, findTaskProject, listProjectDismissals } from './dismissal-store';
import { type RedactionOutcome, redactTask } from './redact';
import { runCheck } from './run-check';
import { findOutsideContent } from './session-evidence';
import type { TaskProblem } from './shared/check';
import { deleteUnrejectedProposals } from './store';

export const DismissInput = z.object({
  /** A library id or a task folder. */
  id: z.string().min(1),
  /** One problem's key, or several. */
  key: z.union([z.string(), z.array(z.string()).min(1)]),
  reason: z.string().trim().min(1, 'A dismissal needs a reason').nullable(),
  /** For every task of the same project, those to come included. */
  project: z.boolean().optional(),
});

/** Edits the draft of a library task, or a task folder in place. */
export function changeNamedTask<T>(engine: Engine, id: string, edit: (task: Task) => T | Promise<T>): Promise<T> {
  return isTaskId(id) ? changeTask(engine.library, id, edit) : changeTaskFolder(readFullTaskFolder(id), edit);
}

async function requireDismissable(engine: Engine, id: string, keys: string[]): Promise<TaskProblem[]> {
  const { problems, sharing, dismissed } = await runCheck(engine, { task: id }, NO_PROGRESS);
  return keys.map((key) => {
    const found = [...problems, ...sharing, ...dismissed].find((problem) => problem.key === key);
    if (!found) throw notFound(`Task ${id} has no problem ${key}. \`cutpoint check ${id}\` lists them.`);
    if (found.binding) throw badInput(`This problem cannot be dismissed. ${found.message} ${found.remedy}`);
    return found;
  });
}

/** After a project-wide dismissal is withdrawn, a task that passed only because of it becomes a draft again. */
async function recheckProject(engine: Engine, project: string): Promise<void> {
  const { library } = engine;
  for (const { id } of listTasks(library)) {
    if (findTaskProject(library, await loadTask(library, id)) !== project) continue;
    for (const version of [undefined, ...listTaskVersions(library, id).map((sealed) => sealed.version)])
      if (readLibraryTaskStatus(library, id, version) !== 'draft')
        await runCheck(engine, { task: id, version }, NO_PROGRESS, 'checked');
  }
}

export async function dismissProblems(
  engine: Engine,
  { id, key, reason, project: isProjectWide }: z.infer<typeof DismissInput>,
): Promise<void> {
  const { library } = engine;
  const keys = [...new Set([key].flat())];
  const problems = await requireDismissable(engine, id, keys);
  const task = isTaskId(id) ? await loadTask(library, id) : readFullTaskFolder(id);
  const project = findTaskProject(library, task);
  if (isProjectWide && project === undefined)
    throw badInput(`${id} was not cut from a project. Dismiss the problem for the task alone.`);
  if (project !== undefined && (isProjectWide || reason === null)) {
    const changed = inTransaction(library, () =>
      problems.filter((problem) => dismissInProject(library, project, problem.projectKey ?? problem.key, reason)),
    );
    if (reason === null && changed.length > 0) await recheckProject(engine, project);
  }
  if (reason === null ? !task.provenance.dismissed?.some((dismissal) => keys.includes(dismissal.key)) : isProjectWide)
    return;
  await changeNamedTask(engine, id, ({ provenance }) => {
    const others = (provenance.dismissed ?? []).filter((dismissal) => !keys.includes(dismissal.key));
    provenance.dismissed =
      reason === null ? others : [...others, ...keys.map((dismissedKey) => ({ key: dismissedKey, reason }))];
  });
}

export async function redactNamedTask(
  engine: Engine,
  { id }: { id: string },
  progress: Progress,
): Promise<RedactionOutcome> {
  const library = isTaskId(id) ? engine.library : engine.existingLibrary;
  const { redactions, warnings } = await changeNamedTask(engine, id, (task) => {
    // The provenance may no longer say where the project lies, and sandboxes must still hide it.
    for (const folder of [task.provenance.project, task.provenance.session?.root])
      if (library && folder !== undefined && tryStat(folder)) rememberTaskFolder(library, folder);
    return redactTask(task, listProjectDismissals(library, task), loadLocalKey(library), progress);
  });
  if (redactions.length === 0 || !library || !isTaskId(id)) return { redactions, warnings };
  deleteUnrejectedProposals(library, id);
  const last = listTaskVersions(library, id).length;
  const earlier = last === 1 ? 'Version 1' : `Versions 1 to ${last}`;
  const notice = `${earlier}, folders written earlier and the session's log still hold these values.`;
  return { redactions, warnings: [...warnings, notice] };
}

/** A log or task folder is untrusted, so a path that it names is never opened. The author says where the bytes are. */
export async function readOutsideContent(
  engine: Engine,
  id: string,
  place: string,
  from?: string,
): Promise<FolderEntry | Folder> {
  if (from !== undefined) {
    if (!tryStat(from)?.isDirectory()) return fileOnDisk(from, 'The file to attach');
    const scan = scanFolder(requireFolder(from, 'The folder to attach'));
    if (scan.unreadable.length === 0) return scan;
    throw badInput(`In ${from}, ${listSome(scan.unreadable)} cannot be read.`);
  }
  const origin = await openTaskOrigin(engine, await loadTask(engine.library, id));
  const seen = origin && findOutsideContent(origin.open.session, origin.at, place);
  if (seen !== undefined) return toFileEntry(seen);
  throw notFound(`The log does not hold all of ${place}. Give the file or folder to attach for it.`);
}
