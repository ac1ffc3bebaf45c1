import { z } from 'zod';
import { Removing } from '../../model/upkeep';
import { viewFile } from '../../platform/file-view';
import { changesBetween, type Folder } from '../../platform/folder';
import type { Library } from '../../platform/library/library';
import { decideItem, deleteResult, deliveredFiles, getResult, listResults } from '../../tasks/results';
import { loadTask } from '../../tasks/store';
import { partOf } from '../../tasks/task';
import { grade, GradeOrder, gradingOf } from './deliveries';
import { asJob, changing, procedure } from '../procedure';
import { estimateOf, regrade, RegradeOrder, regradingOf } from './regrading';
import { removeItem } from '../upkeep/removing';

const Id = z.object({ id: z.string() });

async function beforeAndAfter(library: Library, id: string): Promise<[Folder, Folder]> {
  const { task, version } = getResult(library, id);
  return [partOf(await loadTask(library, task, version), 'workspace'), await deliveredFiles(library, id)];
}

export const results = {
  grade: changing('results', 'tasks')
    .input(GradeOrder)
    .handler((call) => asJob(call, 'Grading', (progress) => grade(call.context.engine, call.input, progress))),

  /** Grades a kept delivery again. */
  regrade: changing('results', 'tasks')
    .input(RegradeOrder)
    .handler((call) => asJob(call, 'Regrading', (progress) => regrade(call.context.engine, call.input, progress))),

  /** What the judge would be sent for that `grade` or `regrade`. No model is asked. */
  estimate: procedure.input(z.union([GradeOrder, RegradeOrder])).handler((call) =>
    asJob(call, 'Estimating', async (progress) => {
      const { engine } = call.context;
      const order = call.input;
      return estimateOf(
        await ('id' in order ? regradingOf(engine, order, false) : gradingOf(engine, order, false)),
        progress,
      );
    }),
  ),

  /** Newest first. */
  list: procedure
    .input(z.object({ task: z.string().optional() }).default({}))
    .handler(({ context, input }) =>
      listResults(context.engine.library, input.task).map(({ items, message, ...summary }) => summary),
    ),

  get: procedure.input(Id).handler(async ({ context: { engine }, input: { id } }) => ({
    ...getResult(engine.library, id),
    changes: changesBetween(...(await beforeAndAfter(engine.library, id))),
  })),

  /** A file as it was in the workspace, and as it was delivered. */
  file: procedure
    .input(Id.extend({ path: z.string(), whole: z.boolean().optional() }))
    .handler(async ({ context, input: { id, path, whole } }) => {
      const [before, after] = await beforeAndAfter(context.engine.library, id);
      return {
        before: viewFile(path, before.entries.get(path), whole),
        after: viewFile(path, after.entries.get(path), whole),
      };
    }),

  /** A person's verdict on one item. The grader's is kept beside it. */
  decide: changing('results')
    .input(Id.extend({ item: z.string(), verdict: z.enum(['pass', 'fail', 'not-applicable']), reason: z.string() }))
    .handler(({ context: { engine }, input: { id, item, ...decision } }) => {
      decideItem(engine.library, id, item, decision);
      return getResult(engine.library, id);
    }),

  remove: changing('results')
    .input(Id.extend(Removing.shape))
    .handler((call) => {
      const { library } = call.context.engine;
      const { id, title, delivery } = getResult(library, call.input.id);
      return removeItem(call, { kind: 'result', id, title: `${title}: ${delivery}` }, () => deleteResult(library, id));
    }),
};
