// The answer of the rubric's drafter, and what code lets through of it.
import { z } from 'zod';
import { errorMessage } from '../../../lib/errors';
import { oneLine } from '../../../lib/words';
import { JudgeToolCall } from '../../grading/judge/tools';
import { DIMENSIONS, Item, SOURCES } from '../../grading/shared/rubric';
import { renderInstruction } from '../../tasks/shared/instruction';
import { findBasisProblem } from '../check/basis';
import type { TaskCheckContext } from '../check/context';
import { tokenizeWords, wordNgrams } from '../language/words';
import type { Advice, ProposedItem } from '../shared/drafts';
import type { Speech } from './conversation';
import { findTestProblem } from './hidden-tests';

/** So many words in a row are taken for a copy. */
const COPIED_WORDS = 6;
const MAX_TITLE_LENGTH = 100;

/** A server that does not enforce the schema lets a model leave out empty fields. The schema still asks for all. */
function withDefaults<Shape extends z.ZodRawShape>(
  defaults: object,
  shape: Shape,
): z.ZodType<z.infer<z.ZodObject<Shape>>> {
  return z.preprocess((given) => (typeof given === 'object' ? { ...defaults, ...given } : given), z.object(shape));
}

const DraftedItem = withDefaults(
  { correction: null },
  {
    text: z.string(),
    correction: z
      .object({ request: z.number(), kind: z.enum(['inferable', 'not-inferable', 'change-of-mind']) })
      .nullable(),
    source: z.enum(SOURCES),
    dimension: z.enum(DIMENSIONS),
    basis: z.object({ request: z.number().nullable(), file: z.string().nullable(), quote: z.string() }),
    when: z.string().nullable(),
    check: z.string(),
  },
);
type DraftedItem = z.infer<typeof DraftedItem>;

export const DrafterAnswer = withDefaults(
  { explanation: '', looks: [], tests: [], title: null, request: null, concerns: [] },
  {
    explanation: z.string(),
    looks: z.array(JudgeToolCall),
    items: z.array(DraftedItem),
    tests: z.array(z.object({ path: z.string(), text: z.string() })),
    title: z.string().nullable(),
    request: z.string().nullable(),
    concerns: z.array(z.string()),
  },
);
export type DrafterAnswer = z.infer<typeof DrafterAnswer>;

interface ReviewContext extends TaskCheckContext {
  later: Speech[];
}

/** One part of an answer. With neither an item nor advice it is left out, for its `error` or its `reason`. */
export interface Reviewed {
  item?: ProposedItem['item'];
  advice?: Advice;
  /** A mistake that the model is asked to mend. */
  error?: string;
  reason?: string;
}

/** The later request whose words the text repeats, where nothing before the cut has them. */
function findCopiedRequest({ task, later }: ReviewContext, text: string): number | undefined {
  const phrases = (words: string): string[] => wordNgrams(tokenizeWords(words), COPIED_WORDS);
  const own = new Set(phrases(text));
  const earlier = [renderInstruction(task.text), ...(task.provenance.sources ?? []).map((source) => source.text)];
  const isNew = (phrase: string): boolean => !earlier.some((known) => tokenizeWords(known).join(' ').includes(phrase));
  return later.find((speech) => phrases(speech.text).some((phrase) => own.has(phrase) && isNew(phrase)))?.request;
}

/** The item, or a message that says why it is invalid. */
function parseItem({ basis, when, check, correction, ...rest }: DraftedItem): ProposedItem['item'] | string {
  const cited = {
    ...(basis.file ? { file: basis.file } : { request: basis.request ?? undefined }),
    quote: basis.quote,
  };
  try {
    const checks = { ...(when && { when: JSON.parse(when) as unknown }), check: JSON.parse(check) as unknown };
    return Item.omit({ id: true }).parse({ ...rest, ...(correction && { source: 'latent' }), basis: cited, ...checks });
  } catch (error) {
    return oneLine(error instanceof z.ZodError ? z.prettifyError(error) : errorMessage(error), 200);
  }
}

/** Why the agent could not have read a correction's basis. Its quote is known to be real. */
function findUnseenBasis({ task }: ReviewContext, { request, file }: DraftedItem['basis']): string | undefined {
  if (file) {
    const isDoubtful = task.provenance.files.some(
      ({ path, doubtful }) => doubtful && path === file.replace(/^\.\//, ''),
    );
    return isDoubtful ? `${file}, which is doubtful` : undefined;
  }
  const given = [task.provenance.cut?.request, ...task.text.background.flatMap(({ requests }) => requests)];
  return given.some((n) => n === request) ? undefined : `request ${request}, which the instruction does not hold`;
}

/** A correction passes only if the model calls it inferable, and code finds its quote in what the agent is given. */
function reviewItem(context: ReviewContext, drafted: DraftedItem): Reviewed {
  const name = `“${oneLine(drafted.text)}”`;
  const { correction, source, basis } = drafted;
  if (correction && correction.kind !== 'inferable') {
    const why =
      correction.kind === 'change-of-mind' ? 'is a change of mind' : 'could not have been inferred at the cut';
    return { reason: `${name} comes from request ${correction.request}, and ${why}.` };
  }
  const item = parseItem(drafted);
  if (typeof item === 'string') return { error: `${name} is not a valid item: ${item}` };
  const unchecked = new Set<string>();
  const error = findBasisProblem({ ...context, unchecked }, { id: name, ...item })?.message;
  if (!correction) {
    const citesLater = !basis.file && (basis.request ?? 0) > (context.task.provenance.cut?.request ?? Infinity);
    const isLater = source === 'latent' || citesLater || findCopiedRequest(context, drafted.text) !== undefined;
    return isLater
      ? { error: `${name} comes from a later request, but \`correction\` does not say of what kind.` }
      : { item, error };
  }
  if (!context.later.some(({ request }) => request === correction.request))
    return { error: `${name} names request ${correction.request} as its correction, which is no later request.` };
  if (error) return { error };
  const unseen = unchecked.size > 0 ? 'a quote that cannot be checked' : findUnseenBasis(context, basis);
  return unseen ? { error: `${name} is a correction that rests on ${unseen}.` } : { item };
}

function reviewText(context: ReviewContext, kind: 'title' | 'request', text: string): Reviewed[] {
  const replaces = context.task.text[kind];
  if (text === '' || text === replaces.trim()) return [];
  const copied = findCopiedRequest(context, text);
  if (copied === undefined) return [{ advice: { kind, text, replaces } }];
  return [{ error: `The new ${kind} repeats request ${copied}, which comes after the cut.` }];
}

export function reviewAnswer(
  context: ReviewContext,
  { items, tests, title, request, concerns }: DrafterAnswer,
): Reviewed[] {
  return [
    ...items.map((item) => reviewItem(context, item)),
    ...concerns.filter((text) => text.trim()).map((text): Reviewed => ({ advice: { kind: 'concern', text } })),
    ...reviewText(context, 'title', oneLine(title ?? '', MAX_TITLE_LENGTH)),
    ...reviewText(context, 'request', request?.trim() ?? ''),
    ...tests.map(({ path, text }): Reviewed => {
      const test = { path: path.replace(/^\.\//, ''), text };
      const error = findTestProblem(context.task, test);
      return error ? { error } : { advice: { kind: 'test', ...test } };
    }),
  ];
}
