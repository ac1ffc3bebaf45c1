// What a draft would send to the model, found by drafting with a stand-in that only counts.
import { z } from 'zod';
import { pastOf } from '../../authoring/background/past';
import { draftWithModel } from '../../authoring/background/with-model';
import { draftItems } from '../../authoring/rubric/with-model';
import { CutpointError } from '../../model/errors';
import { UNWATCHED } from '../../model/job';
import { NO_USAGE } from '../../model/models';
import { estimateTokens, type Model } from '../../platform/models/model';
import { promptText } from '../../platform/models/prompts';
import { loadTask } from '../../tasks/store';
import { feedbackOn } from './drafts';
import { modelFor } from '../models/model-access';
import { procedure } from '../procedure';
import { surroundingsOf } from '../sessions/surroundings';
import { originOf } from '../tasks/task-origin';

/** Has the model's window, so the material falls into the same parts. Every answer is an empty list. */
function counting(model: Model): Model {
  const used = { ...NO_USAGE };
  return {
    name: model.name,
    id: model.id,
    window: model.window,
    room: (prompt) => model.room(prompt),
    usage: () => used,
    ask({ prompt, input, schema }) {
      used.calls += 1;
      used.inputTokens += estimateTokens(promptText(prompt)) + estimateTokens(input);
      return Promise.resolve(schema.parse({ statements: [], items: [] }));
    },
  };
}

export const drafting = {
  /** With an empty cache, and before any correction. No model is asked. */
  estimate: procedure
    .input(z.object({ id: z.string(), of: z.enum(['background', 'items']) }))
    .handler(async ({ context: { engine }, input: { id, of }, signal = UNWATCHED.signal }) => {
      const drafter = modelFor(engine, 'draft');
      const task = await loadTask(engine.library, id);
      if (!drafter)
        throw new CutpointError('bad-input', 'No model is set up to draft. Add one with `cutpoint model add`.');
      const model = counting(drafter);
      const origin = await originOf(engine, task);
      const progress = { ...UNWATCHED, signal };
      if (of === 'items') await draftItems(task, feedbackOn(origin), model, progress);
      else if (origin) {
        const { open, at } = origin;
        await draftWithModel(pastOf(open.session, at, await surroundingsOf(engine, open, at)), model, progress);
      } else
        throw new CutpointError('not-found', `The library does not have the session of ${id}. Import its log again.`);
      const { calls, inputTokens } = model.usage();
      return { calls, inputTokens };
    }),
};
