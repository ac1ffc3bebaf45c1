// Estimates a draft's calls and tokens, by drafting with a stand-in model that only counts them.
import type { Progress } from '../../lib/progress';
import type { Model } from '../../platform/llm/model';
import { promptText } from '../../platform/llm/prompts';
import { type LlmUsage, NO_USAGE } from '../../platform/llm/shared/settings';
import { estimateTokens } from '../../platform/llm/tokens';
import type { Engine } from '../../rpc/engine';
import { missingModelError } from '../models/offer';
import { openModelForRole } from '../models/open-model';
import { openTaskOrigin, requireTaskOrigin, withTaskNumbers } from '../tasks/find-task';
import { loadTask } from '../tasks/store';
import { collectBeforeCut } from './background/before-cut';
import { draftBackgroundWithLlm } from './background/draft-with-llm';
import { proposeItemsWithLlm } from './rubric/propose-with-llm';
import { readSurroundings } from './surroundings';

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
  if (!drafter) throw missingModelError(engine, 'draft');
  const model = toCountingModel(drafter);
  if (of === 'items') {
    const origin = await openTaskOrigin(engine, task);
    await proposeItemsWithLlm(task, origin && withTaskNumbers(origin), model, progress);
  } else {
    const { open, at } = await requireTaskOrigin(engine, task);
    await draftBackgroundWithLlm(collectBeforeCut(open.session, at, await readSurroundings(open, at)), model, progress);
  }
  const { calls, inputTokens } = model.usage();
  return { calls, inputTokens };
}
