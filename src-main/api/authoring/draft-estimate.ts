// Estimates a draft's calls and tokens, by drafting with a stand-in model that only counts them.
import { collectBeforeCut } from '../../authoring/background/past';
import { draftBackgroundWithLlm } from '../../authoring/background/with-model';
import { proposeItemsWithLlm } from '../../authoring/rubric/with-model';
import { CutpointError } from '../../model/errors';
import type { Progress } from '../../model/job';
import { NO_USAGE, type LlmUsage } from '../../model/models';
import type { Model } from '../../platform/models/model';
import { estimateTokens } from '../../platform/models/parts';
import { promptText } from '../../platform/models/prompts';
import { loadTask } from '../../tasks/store';
import type { Engine } from '../engine';
import { openModelForRole } from '../models/model-access';
import { readSurroundings } from '../sessions/surroundings';
import { openTaskOrigin, requireTaskOrigin } from '../tasks/task-origin';
import { laterFeedback } from './drafts';

/** Has the real model's context window, so that the input is split the same way. Every answer is an empty list. */
function toCountingModel(model: Model): Model {
  const used = { ...NO_USAGE };
  return {
    name: model.name,
    id: model.id,
    window: model.window,
    maxInputTokens: (prompt) => model.maxInputTokens(prompt),
    usage: () => used,
    ask({ prompt, input, schema }) {
      used.calls += 1;
      used.inputTokens += estimateTokens(promptText(prompt)) + estimateTokens(input);
      return Promise.resolve(schema.parse({ statements: [], items: [] }));
    },
  };
}

export async function estimateDraft(
  engine: Engine,
  { id, of }: { id: string; of: 'background' | 'items' },
  progress: Progress,
): Promise<Pick<LlmUsage, 'calls' | 'inputTokens'>> {
  const drafter = openModelForRole(engine, 'draft');
  const task = await loadTask(engine.library, id);
  if (!drafter) throw new CutpointError('bad-input', 'No model is set up to draft. Add one with `cutpoint model add`.');
  const model = toCountingModel(drafter);
  if (of === 'items')
    await proposeItemsWithLlm(task, laterFeedback(await openTaskOrigin(engine, task)), model, progress);
  else {
    const { open, at } = await requireTaskOrigin(engine, task);
    await draftBackgroundWithLlm(collectBeforeCut(open.session, at, await readSurroundings(open, at)), model, progress);
  }
  const { calls, inputTokens } = model.usage();
  return { calls, inputTokens };
}
