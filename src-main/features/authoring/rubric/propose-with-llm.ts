// Rubric items as a model drafts them. Unlike the Background's drafter it may see what came after the cut.
import { createTwoFilesPatch } from 'diff';
import { z } from 'zod';
import { errorMessage } from '../../../lib/errors';
import type { Progress } from '../../../lib/progress';
import { listSome, oneLine } from '../../../lib/words';
import { diffFolders, type Folder } from '../../../platform/folders/folder';
import { LlmError, type Model } from '../../../platform/llm/model';
import { estimateTokens, maskAndSplit } from '../../../platform/llm/tokens';
import { maskFile } from '../../../platform/secrets/file-secrets';
import { DIMENSIONS, Item, SOURCES } from '../../grading/shared/rubric';
import type { Request } from '../../sessions/shared/session';
import { renderInstruction } from '../../tasks/shared/instruction';
import { type Task, taskPart } from '../../tasks/task';
import { askWithOneCorrection } from '../ask-with-correction';
import { findBasisProblem } from '../check/basis';
import { createTaskCheckContext, readSearchableFile } from '../check/context';
import { createPathFinder, findMentions } from '../mentions';
import type { ProposedItem } from '../shared/drafts';

const PROMPT = 'rubric.v2';
/** How much of the workspace is sent. The files that the instruction names or the agent changed come first. */
const WORKSPACE_TOKENS = 100_000;
const DIFF_EDITS = 5000;

const Answer = z.object({
  items: z.array(
    z.object({
      text: z.string(),
      source: z.enum(SOURCES),
      dimension: z.enum(DIMENSIONS),
      basis: z.object({ request: z.number().nullable(), file: z.string().nullable(), quote: z.string() }),
      when: z.string().nullable(),
      check: z.string(),
    }),
  ),
});
type Drafted = z.infer<typeof Answer>['items'][number];

/** The item, or a message that says why it is invalid. */
function parseDraftedItem({ basis, when, check, ...rest }: Drafted): ProposedItem['item'] | string {
  const cited = {
    ...(basis.file ? { file: basis.file } : { request: basis.request ?? undefined }),
    quote: basis.quote,
  };
  try {
    const checks = { ...(when && { when: JSON.parse(when) as unknown }), check: JSON.parse(check) as unknown };
    return Item.omit({ id: true }).parse({ ...rest, basis: cited, ...checks });
  } catch (error) {
    const why = error instanceof z.ZodError ? z.prettifyError(error) : errorMessage(error);
    return `“${oneLine(rest.text)}” is not a valid item: ${oneLine(why, 200)}`;
  }
}

const maskedText = (folder: Folder | undefined, path: string): Promise<string> =>
  maskFile(path, (folder && readSearchableFile(folder, path)) ?? '');

async function buildMaterial(task: Task, feedback: Request[]): Promise<{ material: string; unsent: string[] }> {
  const workspace = taskPart(task, 'workspace');
  const original = task.parts.original;
  const changes = original ? diffFolders(workspace, original) : [];
  const named = findMentions(renderInstruction(task.text), createPathFinder(workspace)).flatMap(({ paths }) => paths);
  const isProse = (path: string): number => Number(/\.(?:md|rst|txt|tex)$/i.test(path));
  const size = (path: string): number => {
    const entry = workspace.entries.get(path);
    return entry?.kind === 'file' ? entry.content.size : 0;
  };
  const rest = [...workspace.entries.keys()].sort((a, b) => isProse(b) - isProse(a) || size(a) - size(b));
  const files: string[] = [];
  const unsent: string[] = [];
  let room = WORKSPACE_TOKENS;
  for (const path of new Set([...named, ...changes.map((change) => change.path), ...rest])) {
    if (!workspace.entries.has(path)) continue;
    const text = size(path) <= 4 * room ? readSearchableFile(workspace, path) : undefined;
    if (text === undefined || estimateTokens(text) > room) unsent.push(path);
    else {
      room -= estimateTokens(`${path}${text}`);
      files.push(`[workspace file ${path}]\n${await maskFile(path, text)}`);
    }
  }
  const diffs = changes.map(async ({ path, change }) => {
    const before = await maskedText(workspace, path);
    const after = await maskedText(original, path);
    const patch = createTwoFilesPatch(path, path, before, after, '', '', { maxEditLength: DIFF_EDITS });
    return `[recorded delivery: ${path} was ${change}]\n${patch ?? 'It changed too much to show.'}`;
  });
  const blocks = [
    ...(task.provenance.sources ?? []).map(({ request, text }) => `[request ${request}]\n${text}`),
    ...feedback.map(({ text }) => `[later feedback]\n${text}`),
    ...(await Promise.all(diffs)),
    `[recorded delivery: its closing message]\n${task.provenance.original?.message ?? ''}`,
    ...files,
    ...(unsent.length > 0 ? [`[other workspace files]\n${listSome(unsent, 500)}`] : []),
  ];
  return { material: blocks.join('\n\n'), unsent };
}

export async function proposeItemsWithLlm(
  task: Task,
  feedback: Request[],
  model: Model,
  progress: Progress,
): Promise<{ items: ProposedItem['item'][]; warnings: string[] }> {
  const context = createTaskCheckContext(task);
  const opening = [
    `[instruction, for request ${task.provenance.cut?.request ?? 1}]\n${renderInstruction(task.text)}`,
    `[the rubric already has]\n${context.items.map(({ text }) => `- ${text}\n`).join('')}\n`,
  ].join('\n');
  const room = model.maxInputTokens(PROMPT) - estimateTokens(opening);
  if (room < model.maxInputTokens(PROMPT) / 5) {
    const remedy = 'Use a model with a larger window, or draft without one.';
    throw new LlmError('too-long', `The instruction leaves ${model.name} no room for the workspace. ${remedy}`);
  }
  const { material, unsent } = await buildMaterial(task, feedback);
  const parts = await maskAndSplit(material, room);
  const findError = (drafted: Drafted): Promise<string | undefined> => {
    const item = parseDraftedItem(drafted);
    return Promise.resolve(
      typeof item === 'string' ? item : findBasisProblem(context, { id: `“${oneLine(item.text)}”`, ...item })?.message,
    );
  };
  let done = 0;
  progress.report('Drafting items', 0);
  const answers = await Promise.all(
    parts.map(async (part) => {
      const question = { prompt: PROMPT, input: opening + part, schema: Answer, signal: progress.signal };
      const { items } = await askWithOneCorrection(model, question, (answer) => answer.items.map(findError));
      progress.report('Drafting items', ++done / parts.length);
      return items.map(parseDraftedItem);
    }),
  );
  const drafts = answers.flat();
  return {
    items: drafts.filter((item) => typeof item !== 'string'),
    warnings: [
      ...drafts.flatMap((item) => (typeof item === 'string' ? `A draft of the model's was left out. ${item}` : [])),
      ...(unsent.length > 0 ? [`The model saw only the names of these files: ${listSome(unsent)}.`] : []),
    ],
  };
}
