import { isFolderTask, stampedAs, statusOf } from '../../authoring/status';
import { type Progress, UNWATCHED } from '../../model/job';
import { oneLine } from '../../model/words';
import type { Task } from '../../tasks/task';
import { problemsOf } from './checking';
import type { Engine } from '../engine';
import { findTask } from '../tasks/task-origin';

/** What to print before a task is run or exported: its problems, if it is a draft. None of them stops the work. */
export async function draftWarnings(engine: Engine, task: Task, progress: Progress = UNWATCHED): Promise<string[]> {
  const library = engine.existingLibrary;
  if (library && statusOf(library, stampedAs(library, task)) !== 'draft') return [];
  // Only an audit of a folder tells which files were edited by hand.
  const audited = isFolderTask(task) ? await findTask(engine, { task: task.id }) : task;
  const { problems } = await problemsOf(engine, audited, progress);
  const name = task.text.title ? `“${oneLine(task.text.title, 60)}”` : task.id;
  return problems.map(({ message }) => `Task ${name} is a draft. ${message}`);
}
