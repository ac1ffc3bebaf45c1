// Drafts of a Background and of rubric items. Neither changes a task until the author accepts it.
import { z } from 'zod';
import { followRules } from '../../authoring/background/follow';
import { pastOf } from '../../authoring/background/past';
import { draftWithModel } from '../../authoring/background/with-model';
import { withFlags } from '../../authoring/rubric/flag';
import { offerItems } from '../../authoring/rubric/offer';
import { draftItems } from '../../authoring/rubric/with-model';
import { acceptProposals, addProposals, listProposals, rejectProposals } from '../../authoring/store';
import type { BackgroundDraft } from '../../model/drafts';
import { CutpointError } from '../../model/errors';
import type { Progress } from '../../model/job';
import type { Usage } from '../../model/models';
import { Item } from '../../model/rubric';
import type { Request } from '../../model/session';
import { loadTask } from '../../tasks/store';
import { drafterFor, DrafterInput } from './drafter';
import type { Engine } from '../engine';
import { CutInput, type OpenSession } from '../sessions/open-session';
import { asJob, changing, type Context, procedure } from '../procedure';
import { surroundingsOf } from '../sessions/surroundings';
import { originOf } from '../tasks/task-origin';

const Id = z.object({ id: z.string() });
/** How many of the requests after a task's own may still be feedback on it. */
const FEEDBACK_REQUESTS = 5;

/** Only a model's draft is a job. The other is asked for at every move of the cut. */
async function draftBackground(
  call: { context: Context; signal?: AbortSignal; input: z.infer<typeof DrafterInput> },
  open: OpenSession,
  at: number,
): Promise<BackgroundDraft & { usage?: Usage }> {
  const { engine } = call.context;
  const model = drafterFor(engine, call.input);
  const past = pastOf(open.session, at, await surroundingsOf(engine, open, at));
  if (!model) return followRules(past);
  const draft = await asJob(call, 'Drafting the Background', (progress) => draftWithModel(past, model, progress));
  return { ...draft, usage: model.usage() };
}

export const background = {
  /** What binds at a cut, and what was left out and why. `tasks.cut` takes the statements as its `background`. */
  draft: procedure
    .input(CutInput.extend(DrafterInput.shape))
    .handler(async (call) => draftBackground(call, await call.context.engine.sessions.open(call.input), call.input.at)),

  /** The same for a task's own cut. `tasks.edit` takes the statements that the author wants. */
  forTask: procedure.input(Id.extend(DrafterInput.shape)).handler(async (call) => {
    const { engine } = call.context;
    const origin = await originOf(engine, await loadTask(engine.library, call.input.id));
    if (origin) return draftBackground(call, origin.open, origin.at);
    throw new CutpointError(
      'not-found',
      `The library does not have the session of ${call.input.id}. Import its log again.`,
    );
  }),
};

export function feedbackOn(origin: Awaited<ReturnType<typeof originOf>>): Request[] {
  return origin?.open.session.requests.slice(origin.at, origin.at + FEEDBACK_REQUESTS) ?? [];
}

async function propose(
  engine: Engine,
  input: z.infer<typeof Id> & z.infer<typeof DrafterInput>,
  progress: Progress,
): Promise<{ added: number; warnings: string[]; usage?: Usage }> {
  const model = drafterFor(engine, input);
  const task = await loadTask(engine.library, input.id);
  const origin = model && (await originOf(engine, task));
  const { items, warnings } = model
    ? await draftItems(task, feedbackOn(origin), model, progress)
    : { items: offerItems(task), warnings: [] };
  if (model && !origin)
    warnings.push('The library does not have the task’s session, so the model saw no later feedback.');
  const added = addProposals(engine.library, input.id, await withFlags(task, items, progress), model?.name);
  return { added, warnings, usage: model?.usage() };
}

export const proposals = {
  list: procedure.input(Id).handler(({ context, input }) => listProposals(context.engine.library, input.id)),

  /** Adds new proposals to those that the task has. The rubric stays as it is. */
  draft: changing('tasks')
    .input(Id.extend(DrafterInput.shape))
    .handler((call) =>
      asJob(call, 'Drafting rubric items', async (progress) => {
        const { engine } = call.context;
        const outcome = await propose(engine, call.input, progress);
        return { ...outcome, proposals: listProposals(engine.library, call.input.id) };
      }),
    ),

  /** Appends them to the draft's rubric, each as it was proposed or as `edited`. A rejected one may still be accepted. */
  accept: changing('tasks')
    .input(
      Id.extend({ proposals: z.array(z.object({ id: z.int(), edited: Item.omit({ id: true }).optional() })).min(1) }),
    )
    .handler(({ context, input }) => acceptProposals(context.engine.library, input.id, input.proposals)),

  reject: changing('tasks')
    .input(Id.extend({ proposals: z.array(z.int()).min(1) }))
    .handler(({ context, input }) => rejectProposals(context.engine.library, input.id, input.proposals)),
};
