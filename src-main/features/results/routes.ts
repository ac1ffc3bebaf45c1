// Routes that grade a delivery, and read, override or remove its result.
import { z } from 'zod';
import { viewFile } from '../../platform/folders/file-view';
import { diffFolders, type Folder } from '../../platform/folders/folder';
import type { Library } from '../../platform/library/library';
import { RemoveInput } from '../../platform/library/shared/trash';
import { IdInput, job, mutation, procedure } from '../../rpc/procedure';
import { removeItem } from '../../rpc/remove-item';
import { PanelInput } from '../models/open-model';
import { loadTask } from '../tasks/store';
import { taskPart } from '../tasks/task';
import { gradeDelivery, GradeInput, planGrading } from './grade-delivery';
import { scoreJudge } from './judge-eval';
import { estimateGrading, planRegrading, RegradeInput, regradeResult } from './regrade';
import { decideItem, deleteResult, getResult, listResults, loadDeliveryFiles } from './store';

async function loadBeforeAndAfter(library: Library, id: string): Promise<[Folder, Folder]> {
  const { task, version } = getResult(library, id);
  return [taskPart(await loadTask(library, task, version), 'workspace'), await loadDeliveryFiles(library, id)];
}

export const resultRoutes = {
  grade: mutation('results', 'tasks').input(GradeInput).handler(job('Grading', gradeDelivery)),

  /** Grades a stored delivery again. */
  regrade: mutation('results', 'tasks').input(RegradeInput).handler(job('Regrading', regradeResult)),

  /** What the judge would be sent for that `grade` or `regrade`. No model is asked. */
  estimate: procedure.input(z.union([GradeInput, RegradeInput])).handler(
    job('Estimating', async (engine, input, progress) => {
      const plan = 'id' in input ? planRegrading(engine, input, false) : planGrading(engine, input, false);
      return estimateGrading(await plan, progress);
    }),
  ),

  /** Newest first. */
  list: procedure
    .input(z.object({ task: z.string().optional() }).default({}))
    .handler(({ context, input }) =>
      listResults(context.engine.library, input.task).map(({ items, message, ...summary }) => summary),
    ),

  get: procedure.input(IdInput).handler(async ({ context: { engine }, input: { id } }) => ({
    ...getResult(engine.library, id),
    changes: diffFolders(...(await loadBeforeAndAfter(engine.library, id))),
  })),

  /** A file as it was in the workspace, and as it was delivered. */
  file: procedure
    .input(IdInput.extend({ path: z.string(), whole: z.boolean().optional() }))
    .handler(async ({ context, input: { id, path, whole } }) => {
      const [before, after] = await loadBeforeAndAfter(context.engine.library, id);
      return {
        before: viewFile(path, before.entries.get(path), whole),
        after: viewFile(path, after.entries.get(path), whole),
      };
    }),

  /** A person's verdict on one item. The grader's is kept beside it. */
  decide: mutation('results')
    .input(
      IdInput.extend({ item: z.string(), verdict: z.enum(['pass', 'fail', 'not-applicable']), reason: z.string() }),
    )
    .handler(({ context: { engine }, input: { id, item, ...decision } }) => {
      decideItem(engine.library, id, item, decision);
      return getResult(engine.library, id);
    }),

  remove: mutation('results')
    .input(IdInput.extend(RemoveInput.shape))
    .handler((call) => {
      const { library } = call.context.engine;
      const { id, title, delivery } = getResult(library, call.input.id);
      return removeItem(call, { kind: 'result', id, title: `${title}: ${delivery}` }, () => deleteResult(library, id));
    }),
};

/** `models.evaluate`: scores the judge on files of cases with known answers. */
export const evaluateJudge = procedure
  .input(PanelInput.extend({ files: z.array(z.string()).min(1) }))
  .handler(job('Scoring the judge', scoreJudge));
