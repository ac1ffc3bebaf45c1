// Asks the LLM judge one multiple-choice question about many nodes, validates each vote, and stores the majority.
import { z } from 'zod';
import { groupBy } from '../../../lib/collections';
import { oneLine } from '../../../lib/words';
import { mapConcurrently } from '../../../lib/worker-pool';
import { promptText } from '../../../platform/llm/prompts';
import { fenceText } from '../../grading/judge/layout';
import type { AuditStep, Drop } from '../shared/audit';
import { type AuditNode, isListField, type NodeField, type StepQuote } from '../shared/nodes';
import { beforeStep } from '../step-search';
import { cutMiddle, firstThatFit, formatNode, formatStep } from './format';
import { type AuditJudge, majority, mapVotes } from './judge';
import type { QuoteChecker, QuoteMinimum } from './quote-checker';

const MAX_ITEMS_PER_CALL = 10;
/** The share of a call that each part may take, so that one item always fits. */
const SHARES = { task: 0.1, request: 0.04, listed: 0.17, own: 0.34, around: 0.25 };

export interface VoteItem {
  node: AuditNode;
  /** The nodes that an answer may cite, the most needed first. */
  listed?: AuditNode[];
  /** Steps to show beside the node's own. */
  around?: number[];
}

/** One field's value in one vote. It counts only if all its quotes are in the log and the cited node was listed. */
export interface VoteClaim {
  field: NodeField;
  value: string | number | null;
  quotes?: (StepQuote | null)[];
  minimum?: QuoteMinimum;
  cites?: string | null;
}

export interface VoteQuestion<Answer> {
  prompt: string;
  schema: z.ZodType<{ answers: (Answer & { id: string })[] }>;
  /** The fields that are undecided without a majority. */
  decides: NodeField[];
  claims(answer: Answer): VoteClaim[];
  /** False if the nodes' own quotes are all that it needs. */
  showsSteps?: boolean;
}

/** Defines a question whose answer has `shape` for each item. Its prompt is `audit-NAME.v1`. */
export function defineQuestion<Shape extends z.ZodRawShape>(
  name: string,
  shape: Shape,
  rest: Omit<VoteQuestion<z.infer<z.ZodObject<Shape>>>, 'prompt' | 'schema'>,
): VoteQuestion<z.infer<z.ZodObject<Shape>>> {
  const schema = z.object({ answers: z.array(z.object({ id: z.string(), ...shape })) });
  return { prompt: `audit-${name}.v1`, schema: schema as VoteQuestion<z.infer<z.ZodObject<Shape>>>['schema'], ...rest };
}

export interface VoteContext {
  judge: AuditJudge;
  steps: AuditStep[];
  quotes: QuoteChecker;
  drops: Drop[];
  /** The user's first request. `requests` has the later ones. */
  task: string;
  requests: { step: number; asked: string }[];
}

interface FormattedItem extends Required<VoteItem> {
  text: string;
  steps: Map<number, string>;
}

function formatItem(
  { judge: { size }, steps, requests }: VoteContext,
  item: VoteItem,
  showsSteps: boolean,
): FormattedItem {
  const { node, listed = [], around = [] } = item;
  const fitting = firstThatFit(listed, (other) => `- ${formatNode(other)}`, size * SHARES.listed);
  const asked = beforeStep(showsSteps ? requests : [], node.step + 1, 1).map(
    (last) => `The person last asked: ${oneLine(last.asked, size * SHARES.request)}`,
  );
  const text = [`### item ${formatNode(node)}`, ...asked, ...fitting.map((other) => `- ${formatNode(other)}`)].join(
    '\n',
  );
  const others = [...new Set(around)].filter((n) => n !== node.step);
  const texts = new Map<number, string>();
  for (const step of showsSteps ? [node.step, ...others].flatMap((n) => steps[n] ?? []) : []) {
    texts.set(step.n, formatStep(step, size * (step.n === node.step ? SHARES.own : SHARES.around / others.length)));
  }
  return { node, listed: fitting, around, text, steps: texts };
}

interface Batch {
  items: FormattedItem[];
  steps: Map<number, string>;
}

/** Adds an item. A step that several items share is sent once, at the greatest length that any of them needs. */
function withItem({ items, steps }: Batch, item: FormattedItem): Batch {
  const longer = [...item.steps].filter(([n, text]) => text.length > (steps.get(n)?.length ?? 0));
  return { items: [...items, item], steps: new Map([...steps, ...longer]) };
}

function toBatches(items: FormattedItem[], room: number): Batch[] {
  const lengthOf = (batch: Batch): number =>
    [...batch.items.map(({ text }) => text), ...batch.steps.values()].reduce((sum, text) => sum + text.length + 2, 0);
  const batches: Batch[] = [];
  for (const item of items) {
    const last = batches.at(-1);
    const grown = last && last.items.length < MAX_ITEMS_PER_CALL ? withItem(last, item) : undefined;
    if (grown && lengthOf(grown) <= room) batches[batches.length - 1] = grown;
    else batches.push(withItem({ items: [], steps: new Map() }, item));
  }
  return batches;
}

/** The claim with its quotes as the log spells them. If it is invalid, records a drop and returns undefined. */
function validateClaim(
  { quotes: checker, drops }: VoteContext,
  { node, listed, around }: FormattedItem,
  claim: VoteClaim,
): VoteClaim | undefined {
  const { field, cites, quotes = [], minimum = {} } = claim;
  const drop = (reason: Drop['reason'], text?: string): undefined =>
    void drops.push({ reason, what: `${field} of ${node.id}`, step: node.step, text });
  if (cites !== undefined && !listed.some(({ id }) => id === cites)) return drop('pointer', cites ?? undefined);
  const isShown = (n: number): boolean =>
    around.includes(n) || [node, ...listed].some(({ step, grounds }) => step === n || grounds?.reading?.step === n);
  const checked = quotes.map((quote) => (quote && isShown(quote.step) && checker.check(quote, minimum)) || null);
  return checked.includes(null) ? drop('quote', quotes[checked.indexOf(null)]?.text) : { ...claim, quotes: checked };
}

function applyMajority<Answer>(
  context: VoteContext,
  asked: VoteQuestion<Answer>,
  item: FormattedItem,
  answers: (Answer | undefined)[],
): void {
  const { node } = item;
  const toKey = ({ field, value }: VoteClaim): string => `${field} ${value}`;
  const claims = answers.flatMap((answer) => {
    if (!answer) context.drops.push({ reason: 'unanswered', what: `${asked.prompt} on ${node.id}`, step: node.step });
    const made = answer ? asked.claims(answer).filter(({ value }) => value !== null) : [];
    const valid = made.flatMap((claim) => validateClaim(context, item, claim) ?? []);
    return [...new Map(valid.map((claim) => [toKey(claim), claim])).values()];
  });
  for (const [first, ...more] of groupBy(claims, toKey).values()) {
    if (!first || 1 + more.length < majority(answers.length)) continue;
    const { field, value, quotes: [quote] = [] } = first;
    Object.assign(node, { [field]: isListField(field) ? [...(node[field] ?? []), value] : value });
    if (quote) node.grounds = { [field]: quote, ...node.grounds };
  }
  for (const field of asked.decides.filter((name) => node[name] === undefined)) {
    context.drops.push({ reason: 'undecided', what: `${field} of ${node.id}`, step: node.step });
  }
}

/** Asks the question about all items, in batches, and writes each majority answer onto its node. */
export async function askAndVote<Answer>(
  context: VoteContext,
  asked: VoteQuestion<Answer>,
  items: VoteItem[],
): Promise<void> {
  const { judge } = context;
  const task = cutMiddle(context.task, judge.size * SHARES.task);
  const shown = items.map((item) => formatItem(context, item, asked.showsSteps ?? true));
  const answered = await mapConcurrently(
    toBatches(shown, judge.size - task.length),
    judge.concurrency,
    async (batch) => {
      const steps = [...batch.steps].sort(([a], [b]) => a - b).map(([, text]) => text);
      const blocks = { task, steps: steps.join('\n\n'), items: batch.items.map(({ text }) => text).join('\n\n') };
      const filled = Object.entries(blocks).flatMap(([title, text]) => (text === '' ? [] : fenceText(title, text)));
      const input = [promptText('audit-items.v1'), ...filled].join('\n\n');
      const about = batch.items.map(({ node }) => node.id);
      const sharedLength = judge.votes > 1 ? input.length : undefined;
      const request = { prompt: asked.prompt, schema: asked.schema, input, sharedLength, about };
      return { batch, votes: await mapVotes(judge, (vote) => judge.ask(request, vote)) };
    },
  );
  for (const { batch, votes } of answered) {
    for (const item of batch.items) {
      const answers = votes.map((vote) => vote.answers.find(({ id }) => id === item.node.id));
      applyMajority(context, asked, item, answers);
    }
  }
}
