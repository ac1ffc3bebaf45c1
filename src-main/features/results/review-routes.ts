// Blind review, and agreement between judges and people. Only `agreement` reveals a verdict or a setup.
import { z } from 'zod';
import { badInput, CutpointError, notFound } from '../../lib/errors';
import { diffFolders } from '../../platform/folders/folder';
import type { Library } from '../../platform/library/library';
import { mutation, procedure } from '../../rpc/procedure';
import { EvidenceStore } from '../grading/judge/evidence-store';
import { renderInstruction } from '../tasks/shared/instruction';
import { loadTask } from '../tasks/store';
import { compareGraders } from './agreement';
import { requireItems, toJudgedTask } from './grade-delivery';
import { listOpinions, loadReviewQueue, loadSeenVerdicts, markVerdictsSeen } from './review-store';
import { decideItem, getResult, loadDelivery, type StoredResult } from './store';

const TaskFilter = z.object({ task: z.string().optional() });
const EntryInput = z.object({ result: z.string(), item: z.string() });

function requireReviewable(library: Library, { result: id, item }: z.infer<typeof EntryInput>): StoredResult {
  const result = getResult(library, id);
  const graded = result.items.find((one) => one.id === item);
  if (!graded) throw notFound(`Result ${id} has no item ${item}.`);
  if (graded.reviewable) return result;
  throw badInput(`Code decided ${item}, so it is not for review. \`result decide\` overrides it.`);
}

export const reviewRoutes = {
  /** The judged items, and those for a person, that no person has decided. `total` counts them beyond the limit. */
  queue: procedure
    .input(TaskFilter.extend({ limit: z.int().positive().optional() }).default({}))
    .handler(({ context, input }) => {
      const { waiting, decided } = loadReviewQueue(context.engine.library, input.task);
      return { entries: waiting.slice(0, input.limit), total: waiting.length, decided };
    }),

  /** What the judge was given. `results.file` has each changed file, and is blind too. */
  get: procedure.input(EntryInput).handler(async ({ context: { engine }, input }) => {
    const { task: id, version, title } = requireReviewable(engine.library, input);
    const task = await loadTask(engine.library, id, version);
    const item = requireItems(task).find((one) => one.id === input.item);
    if (!item) throw new CutpointError('damaged', `Version ${version} of ${id} has no item ${input.item}.`);
    const given = toJudgedTask(task);
    const delivery = await loadDelivery(engine.library, input.result);
    const log = await new EvidenceStore(delivery, given).open({ in: 'log', path: '' });
    return {
      result: input.result,
      title,
      item,
      instruction: renderInstruction(task.text),
      changes: diffFolders(given.workspace, delivery.files),
      files: [...delivery.files.entries.keys()],
      message: delivery.message,
      log: 'text' in log ? log.text : undefined,
    };
  }),

  /** The decision counts in place of the judge's verdict. To correct it, decide again. */
  decide: mutation('results')
    .input(EntryInput.extend({ verdict: z.enum(['pass', 'fail', 'not-applicable']), reason: z.string().optional() }))
    .handler(({ context: { engine }, input: { result, item, verdict, reason } }) => {
      requireReviewable(engine.library, { result, item });
      const blind = !loadSeenVerdicts(engine.library, result)(result, item);
      const where = blind ? 'In a blind review.' : 'In a review.';
      decideItem(engine.library, result, item, { verdict, reason: reason?.trim() || where }, blind);
      return { blind };
    }),

  /** For whatever shows a result's verdicts to a person, whose later decisions on them are then not blind. */
  markSeen: procedure.input(z.object({ result: z.string() })).handler(({ context: { engine }, input }) => {
    if (markVerdictsSeen(engine.library, input.result)) engine.publish({ changed: 'results' });
  }),

  agreement: procedure
    .input(TaskFilter.extend({ withOverrides: z.boolean().optional() }).default({}))
    .handler(({ context, input }) =>
      compareGraders(listOpinions(context.engine.library, input.task, input.withOverrides ?? false)),
    ),
};
