// Ending a problem without editing the task by hand: by dismissing it, or by redacting.
import { z } from 'zod';
import { dismissInProject, projectDismissals, projectOf } from '../../authoring/dismissals';
import { emptyInHistory, type Redacted, redactTask } from '../../authoring/redact';
import { storedStatus } from '../../authoring/status';
import { forgetProposals } from '../../authoring/store';
import type { TaskProblem } from '../../model/check';
import { CutpointError } from '../../model/errors';
import { type Progress, UNWATCHED } from '../../model/job';
import { statOf } from '../../platform/disk';
import { inTransaction } from '../../platform/library/library';
import { localKey } from '../../platform/library/local-key';
import { readWholeTask } from '../../rollouts/suite-folder';
import { changeTaskFolder } from '../../tasks/change-folder';
import { changeTask, listTasks, loadTask, rememberTaskFolder, taskVersions } from '../../tasks/store';
import type { Task } from '../../tasks/task';
import type { Engine } from '../engine';
import { asJob, changing } from '../procedure';
import { isTaskId } from '../tasks/task-origin';
import { check } from './checking';

/** A library id or a task folder. */
const Named = z.object({ id: z.string().min(1) });

const Dismissing = Named.extend({
  /** One problem's key, or several. */
  key: z.union([z.string(), z.array(z.string()).min(1)]),
  reason: z.string().trim().min(1, 'A dismissal needs a reason').nullable(),
  /** For every task of the same project, those to come included. */
  project: z.boolean().optional(),
});

/** In the library's draft, or in place in a folder. */
function change<T>(engine: Engine, id: string, edit: (task: Task) => T | Promise<T>): Promise<T> {
  return isTaskId(id) ? changeTask(engine.library, id, edit) : changeTaskFolder(readWholeTask(id), edit);
}

async function problemsNamed(engine: Engine, id: string, keys: string[]): Promise<TaskProblem[]> {
  const { problems, sharing, dismissed } = await check(engine, { task: id }, UNWATCHED);
  return keys.map((key) => {
    const found = [...problems, ...sharing, ...dismissed].find((problem) => problem.key === key);
    if (!found)
      throw new CutpointError('not-found', `Task ${id} has no problem ${key}. \`cutpoint check ${id}\` lists them.`);
    if (found.binding)
      throw new CutpointError('bad-input', `This problem cannot be dismissed. ${found.message} ${found.remedy}`);
    return found;
  });
}

/** A status that rested on a dismissal goes with it. */
async function checkAgain(engine: Engine, project: string): Promise<void> {
  const { library } = engine;
  for (const { id } of listTasks(library)) {
    if (projectOf(library, await loadTask(library, id)) !== project) continue;
    for (const version of [undefined, ...taskVersions(library, id).map((one) => one.version)])
      if (storedStatus(library, id, version) !== 'draft')
        await check(engine, { task: id, version }, UNWATCHED, 'checked');
  }
}

async function dismiss(engine: Engine, { id, key, reason, project: wide }: z.infer<typeof Dismissing>): Promise<void> {
  const { library } = engine;
  const keys = [...new Set([key].flat())];
  const problems = await problemsNamed(engine, id, keys);
  const task = isTaskId(id) ? await loadTask(library, id) : readWholeTask(id);
  const project = projectOf(library, task);
  if (wide && project === undefined)
    throw new CutpointError('bad-input', `${id} was not cut from a project. Dismiss the problem for the task alone.`);
  if (project !== undefined && (wide || reason === null)) {
    const changed = inTransaction(library, () =>
      problems.filter((one) => dismissInProject(library, project, one.projectKey ?? one.key, reason)),
    );
    if (reason === null && changed.length > 0) await checkAgain(engine, project);
  }
  if (reason === null ? !task.provenance.dismissed?.some((one) => keys.includes(one.key)) : wide) return;
  await change(engine, id, ({ provenance }) => {
    const others = (provenance.dismissed ?? []).filter((dismissal) => !keys.includes(dismissal.key));
    provenance.dismissed = reason === null ? others : [...others, ...keys.map((one) => ({ key: one, reason }))];
  });
}

async function redact(engine: Engine, id: string, progress: Progress): Promise<Redacted> {
  const library = isTaskId(id) ? engine.library : engine.existingLibrary;
  const { redactions, warnings } = await change(engine, id, (task) => {
    // The provenance may no longer say where the project lies, and sandboxes must still hide it.
    for (const folder of [task.provenance.project, task.provenance.session?.root])
      if (library && folder !== undefined && statOf(folder)) rememberTaskFolder(library, folder);
    return redactTask(task, projectDismissals(library, task), localKey(library), progress);
  });
  if (redactions.length === 0 || !library || !isTaskId(id)) return { redactions, warnings };
  forgetProposals(library, id);
  const last = taskVersions(library, id).length;
  const earlier = last === 1 ? 'Version 1' : `Versions 1 to ${last}`;
  const kept = `${earlier}, folders written earlier and the session's log still hold these values.`;
  return { redactions, warnings: [...warnings, kept] };
}

export const mending = {
  /** Records why problems are none. With a `reason` of null, they count again, in the task and in its project. */
  dismiss: changing('tasks')
    .input(Dismissing)
    .handler(({ context, input }) => dismiss(context.engine, input)),

  /** Replaces every secret, e-mail address and home folder in a draft or a folder, but those that were dismissed. */
  redact: changing('tasks', 'task-files')
    .input(Named)
    .handler((call) =>
      asJob(call, 'Redacting the task', (progress) => redact(call.context.engine, call.input.id, progress)),
    ),

  /** Empties a file's earlier versions, or a commit's message, in the task's git history. */
  scrub: changing('tasks', 'task-files')
    .input(Named.extend({ path: z.string().min(1) }))
    .handler((call) =>
      asJob(call, 'Rewriting the history', () =>
        change(call.context.engine, call.input.id, (task) => emptyInHistory(task, call.input.path)),
      ),
    ),
};
