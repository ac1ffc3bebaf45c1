// Turns the tests that a task's recorded or reference delivery wrote into its hidden tests.
import { z } from 'zod';
import { notFound } from '../../lib/errors';
import { toFolder, validatePaths } from '../../platform/folders/folder';
import { IdInput, mutation } from '../../rpc/procedure';
import { listTestsChecks } from '../grading/shared/rubric';
import { parseRubric } from '../grading/shared/rubric-text';
import { findWrittenTests } from '../grading/test-runners/restore';
import { changeTask } from './store';
import { builtInDelivery, type Task, taskPart } from './task';

interface TakenTests {
  from: 'original' | 'reference';
  paths: string[];
  /** Those of `paths` whose changes replay could not recover. */
  doubtful: string[];
}

/** Copies the test files that a delivery added or changed into the checks. By default it is the reference, if any. */
function takeTests(task: Task, from: TakenTests['from'] = task.parts.reference ? 'reference' : 'original'): TakenTests {
  const { files } = builtInDelivery(task, from);
  const checks = listTestsChecks(parseRubric(task.text.rubric).value?.items ?? []);
  const written = (checks.length > 0 ? checks : [{}]).flatMap((check) => [
    ...findWrittenTests(files, taskPart(task, 'workspace'), check).entries,
  ]);
  if (written.length === 0) {
    const where = checks.some((check) => check.files) ? 'that `files` matches' : 'with a usual name';
    throw notFound(`The ${from} delivery adds or changes no test file ${where}.`);
  }
  const own = (task.parts.checks ??= toFolder());
  for (const [path, entry] of written) own.entries.set(path, entry);
  validatePaths(own);
  const paths = [...new Map(written).keys()];
  return { from, paths, doubtful: paths.filter((path) => task.provenance[from]?.doubtful?.includes(path)) };
}

export const hiddenTestRoutes = {
  take: mutation('tasks', 'task-files')
    .input(IdInput.extend({ from: z.enum(['original', 'reference']).optional() }))
    .handler(({ context, input }) =>
      changeTask(context.engine.library, input.id, (task) => takeTests(task, input.from)),
    ),
};
