// Drafts of a Background and of rubric items. Neither changes a task until the author accepts it.
import { z } from 'zod';
import type { Progress } from '../../lib/progress';
import type { Model } from '../../platform/llm/model';
import type { LlmUsage } from '../../platform/llm/shared/settings';
import type { Engine } from '../../rpc/engine';
import { type RouteCall, runAsJob } from '../../rpc/procedure';
import { missingModelError } from '../models/offer';
import { openModelForRole } from '../models/open-model';
import { toOldNumber } from '../sessions/shared/renumbering';
import type { Renumbering } from '../sessions/shared/session';
import { openTaskOrigin, type TaskOrigin, withTaskNumbers } from '../tasks/find-task';
import { loadTask } from '../tasks/store';
import { collectBeforeCut } from './background/before-cut';
import { draftBackgroundWithLlm } from './background/draft-with-llm';
import { draftBackgroundFromCues } from './background/track-rules';
import { flagProposals } from './rubric/flag-proposals';
import { proposeItemsFromCues } from './rubric/propose-items';
import { proposeItemsWithLlm } from './rubric/propose-with-llm';
import type { AdviceProposal, BackgroundDraft, DraftStatement, Proposal } from './shared/drafts';
import { addProposals, listAdvice, listProposals } from './store';
import { readSurroundings } from './surroundings';

/** By default the library's drafting model is used if there is one. `true` requires it, and `false` does without. */
export const DrafterInput = z.object({ model: z.boolean().optional() });
type DrafterInput = z.infer<typeof DrafterInput>;

export function openDrafter(engine: Engine, { model }: DrafterInput): Model | undefined {
  const drafter = model === false ? undefined : openModelForRole(engine, 'draft');
  if (drafter || !model) return drafter;
  throw missingModelError(engine, 'draft');
}

/** A request that the task has no number for goes uncited. */
function citeAsTask(draft: BackgroundDraft, numbers?: Renumbering): BackgroundDraft {
  if (!numbers) return draft;
  const cite = (n?: number): number | undefined => (n && toOldNumber(numbers, n)) || undefined;
  const renumber = <Statement extends DraftStatement>(statement: Statement): Statement => ({
    ...statement,
    requests: statement.requests.flatMap((n) => cite(n) ?? []),
    citations: statement.citations.map((cited) => ({
      ...cited,
      request: cite(cited.request),
      reply: cite(cited.reply),
    })),
  });
  return {
    ...draft,
    statements: draft.statements.map(renumber),
    leftOut: draft.leftOut.map((statement) => ({ ...renumber(statement), endedIn: cite(statement.endedIn) })),
  };
}

/** Only an LLM's draft is a job. The rule-based one is quick, and is asked for at every move of the cut. */
export async function draftBackground(
  call: RouteCall<DrafterInput>,
  { open, at, renumbered }: TaskOrigin,
): Promise<BackgroundDraft & { usage?: LlmUsage }> {
  const model = openDrafter(call.context.engine, call.input);
  const beforeCut = collectBeforeCut(open.session, at, await readSurroundings(open, at));
  if (!model) return citeAsTask(draftBackgroundFromCues(beforeCut), renumbered);
  const draft = await runAsJob(call, 'Drafting the Background', (progress) =>
    draftBackgroundWithLlm(beforeCut, model, progress),
  );
  return { ...citeAsTask(draft, renumbered), usage: model.usage() };
}

export async function proposeItems(
  engine: Engine,
  input: DrafterInput & { id: string },
  progress: Progress,
): Promise<{ added: number; warnings: string[]; usage?: LlmUsage; proposals: Proposal[]; advice: AdviceProposal[] }> {
  const model = openDrafter(engine, input);
  const task = await loadTask(engine.library, input.id);
  const origin = model && (await openTaskOrigin(engine, task));
  const { items, advice, warnings } = model
    ? await proposeItemsWithLlm(task, origin && withTaskNumbers(origin), model, progress)
    : { items: proposeItemsFromCues(task), advice: [], warnings: [] };
  if (model && !origin)
    warnings.push('The library does not have the task’s session, so the model saw no later feedback.');
  const { library } = engine;
  const flagged = await flagProposals(task, items, advice, progress);
  const added = addProposals(library, input.id, flagged, model?.name);
  const stored = { proposals: listProposals(library, input.id), advice: listAdvice(library, input.id) };
  return { added, warnings, usage: model?.usage(), ...stored };
}
