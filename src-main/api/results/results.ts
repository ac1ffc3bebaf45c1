import { z } from 'zod';
import { Removing } from '../../model/upkeep';
import { viewFile } from '../../platform/file-view';
import { changesBetween, type Folder } from '../../platform/folder';
import type { Library } from '../../platform/library/library';
import { decideItem, deleteResult, deliveredFiles, getResult, listResults } from '../../tasks/results';
import { loadTask } from '../../tasks/store';
import { partOf } from '../../tasks/task';
import { scoreJudge } from '../models/judge-eval';
import { PanelInput } from '../models/model-access';
import { changing, IdInput, job, procedure } from '../procedure';
import { removeItem } from '../upkeep/removing';
import { grade, GradeOrder, gradingOf } from './deliveries';
import { estimateOf, regrade, RegradeOrder, regradingOf } from './regrading';

async function loadBeforeAndAfter(library: Library, id: string): Promise<[Folder, Folder]> {
  const { task, version } = getResult(library, id);
  return [partOf(await loadTask(library, task, version), 'workspace'), await deliveredFiles(library, id)];
}

export const resultRoutes = {
  grade: changing('results', 'tasks').input(GradeOrder).handler(job('Grading', grade)),

  /** Grades a stored delivery again. */
  regrade: changing('results', 'tasks').input(RegradeOrder).handler(job('Regrading', regrade)),

  /** What the judge would be sent for that `grade` or `regrade`. No model is asked. */
  estimate: procedure.input(z.union([GradeOrder, RegradeOrder])).handler(
    job('Estimating', async (engine, input, progress) => {
      const plan = 'id' in input ? regradingOf(engine, input, false) : gradingOf(engine, input, false);
      return estimateOf(await plan, progress);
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
    changes: changesBetween(...(await loadBeforeAndAfter(engine.library, id))),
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
  decide: changing('results')
    .input(
      IdInput.extend({ item: z.string(), verdict: z.enum(['pass', 'fail', 'not-applicable']), reason: z.string() }),
    )
    .handler(({ context: { engine }, input: { id, item, ...decision } }) => {
      decideItem(engine.library, id, item, decision);
      return getResult(engine.library, id);
    }),

  remove: changing('results')
    .input(IdInput.extend(Removing.shape))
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
