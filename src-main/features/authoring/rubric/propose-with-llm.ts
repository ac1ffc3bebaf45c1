// Rubric items and advice as a model drafts them. Unlike the Background's drafter it may see what came after the cut.
import type { Progress } from '../../../lib/progress';
import { LlmError, type Model } from '../../../platform/llm/model';
import { estimateTokens } from '../../../platform/llm/tokens';
import { EvidenceStore } from '../../grading/judge/evidence-store';
import { fenceText } from '../../grading/judge/layout';
import { ToolLoop } from '../../grading/judge/tool-loop';
import type { Session } from '../../sessions/shared/session';
import { renderInstruction } from '../../tasks/shared/instruction';
import { type Task, taskPart } from '../../tasks/task';
import { askWithOneCorrection } from '../ask-with-correction';
import { createTaskCheckContext, type TaskCheckContext } from '../check/context';
import type { Advice, ProposedItem } from '../shared/drafts';
import { DrafterAnswer, reviewAnswer } from './answer';
import { listLaterRequests } from './conversation';
import { buildMaterial } from './material';

const PROMPT = 'rubric.v3';
const MAX_MATERIAL_TOKENS = 17_000;
const MAX_PAGE_TOKENS = 8000;
const MAX_NOTE_TOKENS = 3000;
/** With less beside the instruction, there is no room to show a file and to look at another. */
const MIN_ROOM_TOKENS = 2000;

function describeTask({ task, items }: TaskCheckContext): string[] {
  const { text, provenance } = task;
  const speakers = text.inReplyTo.trim() ? '; "In reply to" quotes the recorded agent' : '';
  return [
    fenceText(
      `instruction, for the user's request ${provenance.cut?.request ?? 1}${speakers}`,
      renderInstruction(text),
    ),
    fenceText('present title', text.title),
    fenceText('items that the rubric has already', items.map((item) => `- ${item.text}`).join('\n') || 'None.'),
  ];
}

function openEvidence(task: Task): EvidenceStore {
  const { message, commands } = task.provenance.original ?? {};
  const files = task.parts.original ?? taskPart(task, 'workspace');
  return new EvidenceStore({ files, message, commands }, { ...task.parts, workspace: taskPart(task, 'workspace') });
}

export async function proposeItemsWithLlm(
  task: Task,
  session: Session | undefined,
  model: Model,
  progress: Progress,
): Promise<{ items: ProposedItem['item'][]; advice: Advice[]; warnings: string[] }> {
  const context = { ...createTaskCheckContext(task), later: listLaterRequests(task, session) };
  const opening = describeTask(context);
  const room = model.maxInputTokens(PROMPT) - estimateTokens(opening.join('\n\n'));
  if (room < MIN_ROOM_TOKENS) {
    const remedy = 'Use a model with a larger window, or draft without one.';
    throw new LlmError('too-long', `The instruction leaves ${model.name} no room for the workspace. ${remedy}`);
  }
  const share = (fraction: number, limit = Infinity): number => Math.min(limit, Math.floor(room * fraction));
  const store = openEvidence(task);
  const material = await buildMaterial(task, session, store, share(0.5, MAX_MATERIAL_TOKENS));
  const layout = {
    resultTokens: share(0.3),
    pageTokens: share(0.14, MAX_PAGE_TOKENS),
    noteTokens: share(0.05, MAX_NOTE_TOKENS),
  };
  const { signal } = progress;
  const loop = new ToolLoop({ store, layout, goal: 'draft', signal });

  progress.report('Drafting items', 0);
  const reviewed = await loop.run(async (sofar) => {
    const question = {
      prompt: PROMPT,
      input: [...opening, ...material, sofar].join('\n\n'),
      schema: DrafterAnswer,
      signal,
    };
    const findErrors = (given: DrafterAnswer): (string | undefined)[] =>
      given.looks.length > 0
        ? [loop.validateLooks(given.looks)]
        : reviewAnswer(context, given).map(({ error }) => error);
    const answer = await askWithOneCorrection(model, question, (given) =>
      findErrors(given).map((error) => Promise.resolve(error)),
    );
    if (answer.looks.length === 0) return { result: reviewAnswer(context, answer) };
    const error = loop.validateLooks(answer.looks);
    if (error) throw new LlmError('invalid', `The model ${model.name} gave no draft. ${error}`);
    return answer;
  });
  const leftOut = reviewed.filter(({ item, advice }) => !item && !advice);
  return {
    items: reviewed.flatMap(({ item }) => item ?? []),
    advice: reviewed.flatMap(({ advice }) => advice ?? []),
    warnings: leftOut.map(({ error, reason }) => `A draft of the model's was left out. ${error ?? reason}`),
  };
}
