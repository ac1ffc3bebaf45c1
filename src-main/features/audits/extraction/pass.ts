// One pass of the LLM judge over the log, window by window. It keeps only nodes whose quotes and pointers are valid.
import { z } from 'zod';
import { fenceText } from '../../grading/judge/layout';
import { type AuditStep, type Drop, STEP_FIELDS } from '../shared/audit';
import {
  ACT_KINDS,
  type AuditNode,
  CHOICES,
  CLAIM_KINDS,
  hasKind,
  isStance,
  nodeFields,
  type NodeKind,
  type PointerField,
  POINTERS,
  STANCE_KINDS,
  type StepQuote,
} from '../shared/nodes';
import { cutMiddle, firstThatFit, formatNode, type StepWindow } from './format';
import { NodeIds } from './ids';
import { type AuditRequest, EXTRACT_PROMPT } from './judge';
import type { QuoteChecker, QuoteMinimum } from './quote-checker';

const MIN_QUOTE: QuoteMinimum = { characters: 6, orWhole: true };
const EARLIER_STEPS = 3;

const Pointer = z.string().nullable();
const WindowAnswer = z.object({
  ideas: z.array(z.object({ id: z.string(), text: z.string() })),
  acts: z.array(
    z.object({
      id: z.string(),
      kind: z.enum(ACT_KINDS),
      step: z.number(),
      field: z.enum(STEP_FIELDS),
      quote: z.string(),
      idea: Pointer,
      purpose: z.enum(CHOICES.purpose).nullable(),
      buildsOn: Pointer,
      expects: z.array(z.string()),
      reads: z.array(z.string()),
    }),
  ),
  readings: z.array(
    z.object({
      check: z.string(),
      step: z.number(),
      quote: z.string(),
      outcome: z.enum(CHOICES.outcome).nullable(),
      valence: z.enum(CHOICES.valence),
    }),
  ),
  stances: z.array(
    z.object({
      id: z.string(),
      kind: z.enum(STANCE_KINDS),
      step: z.number(),
      quote: z.string(),
      idea: Pointer,
      evidence: z.enum(CHOICES.evidence).nullable(),
      explains: Pointer,
    }),
  ),
});
export type WindowAnswer = z.infer<typeof WindowAnswer>;
type AnswerNode = WindowAnswer['acts'][number] | WindowAnswer['stances'][number];
type GivenQuote = Omit<StepQuote, 'text'> & { quote: string };

/** The earlier nodes that are sent with a window: the latest `max` of each list, within a share of the call. */
const LISTS = {
  ideas: { title: 'Ideas', max: 40, share: 0.08 },
  launches: { title: 'Launches', max: 30, share: 0.06 },
  unread: { title: 'Checks with no reading yet', max: 8, share: 0.02 },
  predictions: { title: 'Open predictions', max: 8, share: 0.02 },
  failures: { title: 'Failures', max: 8, share: 0.025 },
  stances: { title: 'Stances', max: 20, share: 0.04 },
};
type ListName = keyof typeof LISTS;
const WORDS_SHARE = 0.05;
const REQUEST_SHARE = 0.025;

/** A step's words come first, then what it launches, then what it shows. */
const rankInStep = ({ kind }: { kind: NodeKind }): number =>
  isStance({ kind }) ? 0 : 1 + ['revise', 'launch', 'probe', 'check'].indexOf(kind);
export const compareLogOrder = (a: Pick<AuditNode, 'kind' | 'step'>, b: typeof a): number =>
  a.step - b.step || rankInStep(a) - rankInStep(b);

export class ExtractionPass {
  readonly nodes: AuditNode[] = [];
  readonly drops: Drop[] = [];
  private readonly ids = new NodeIds();
  private readonly recent = new Map<ListName, Set<AuditNode>>();
  /** The nodes that the current answer may point to, by the ids that it uses. */
  private listed = new Map<string, AuditNode>();
  private request = '';
  private readonly acts = new Map<string, AuditNode>();

  constructor(
    private readonly steps: AuditStep[],
    private readonly quotes: QuoteChecker,
    private readonly size: number,
  ) {}

  buildRequest({ steps: numbers, text }: StepWindow): AuditRequest<WindowAnswer> {
    this.listed = new Map();
    const lists = Object.entries(LISTS).flatMap(([name, { title, share }]) => {
      const latest = [...(this.recent.get(name as ListName) ?? [])].reverse();
      const shown = firstThatFit(latest, formatNode, this.size * share).reverse();
      for (const node of shown) this.listed.set(node.id, node);
      return shown.length > 0 ? [`${title}:`, ...shown.map(formatNode)] : [];
    });
    const [first = 0] = numbers;
    const words = this.steps
      .slice(Math.max(0, first - EARLIER_STEPS), first)
      .filter((step) => step.words !== '')
      .map((step) => `Words of step ${step.n}: ${cutMiddle(step.words, (this.size * WORDS_SHARE) / EARLIER_STEPS)}`);
    const request = this.request && `The person last asked: ${cutMiddle(this.request, this.size * REQUEST_SHARE)}`;
    for (const n of numbers) this.request = this.steps[n]?.asked ?? this.request;
    const earlier = [request, ...lists, ...words].filter(Boolean).join('\n') || 'Nothing.';
    const input = `${fenceText('so far', earlier)}\n\n${fenceText('steps', text)}`;
    return { prompt: EXTRACT_PROMPT, input, schema: WindowAnswer, about: numbers.map(String) };
  }

  addAnswer({ ideas, acts, stances, readings }: WindowAnswer, window: StepWindow): void {
    const premises = new Map(ideas.map(({ id, text }) => [id, text]));
    // In the log's order, so that a pointer to something later finds nothing.
    for (const given of [...stances, ...acts].sort(compareLogOrder)) {
      const quote = this.validateQuote(
        given.kind,
        { ...given, field: 'field' in given ? given.field : 'words' },
        window,
      );
      if (!quote) this.listed.delete(given.id);
      else if (!this.isRepeat(given, quote)) this.add(given, quote, premises);
    }
    for (const given of readings.toSorted((a, b) => a.step - b.step)) {
      const quote = this.validateQuote('reading', { ...given, field: 'words' }, window);
      const check = quote && this.listed.get(given.check);
      if (!quote || check?.grounds?.reading) continue;
      if (check?.kind !== 'check' || check.step >= given.step) {
        this.drops.push({ reason: 'pointer', what: 'reading', step: given.step, text: given.check });
        continue;
      }
      Object.assign(check, { outcome: given.outcome ?? undefined, valence: given.valence });
      check.grounds = { reading: quote };
      this.recent.get('unread')?.delete(check);
      if (check.outcome === 'fail' || check.valence === 'adverse') this.addRecent('failures', check);
    }
  }

  private validateQuote(what: NodeKind | 'reading', given: GivenQuote, window: StepWindow): StepQuote | undefined {
    const { step, field, quote: text } = given;
    const source = window.steps.includes(step) ? this.steps[step] : undefined;
    const isAct = ACT_KINDS.some((kind) => kind === what);
    const fits = source && !(isAct && (source.forced || source.action === ''));
    const quote = fits ? this.quotes.check({ step, field, text }, MIN_QUOTE) : undefined;
    if (!quote) this.drops.push({ reason: fits ? 'quote' : 'misplaced', what, step, text });
    return quote;
  }

  /**
   * The key that detects a repeated act: a step has one launch for each idea, and any other act once for each quote.
   * The judge tends to repeat acts when a long step spans several windows.
   */
  private actKey({ kind, step, idea, ...more }: AnswerNode, { text }: StepQuote): string | undefined {
    if (!('reads' in more)) return undefined;
    const [named, ...reads] = [idea, ...more.reads].map((id) => this.listed.get(id ?? '')?.id);
    return JSON.stringify([kind, step, named, ...(kind === 'launch' && named ? [] : [text, reads])]);
  }

  private isRepeat(given: AnswerNode, quote: StepQuote): boolean {
    const isNewIdea = Boolean(given.idea) && !this.listed.has(given.idea ?? '');
    const first = isNewIdea ? undefined : this.acts.get(this.actKey(given, quote) ?? '');
    if (!first) return false;
    this.listed.set(given.id, first);
    this.drops.push({ reason: 'restatement', what: given.kind, step: given.step, text: quote.text });
    return true;
  }

  private add(given: AnswerNode, quote: StepQuote, premises: Map<string, string>): void {
    const { kind, step } = given;
    const node: AuditNode = { id: this.ids.node(kind, step), kind, step, quote };
    const follow = (field: PointerField, ...ids: (string | null)[]): AuditNode[] => {
      const targets = new Set<AuditNode>();
      for (const id of ids) {
        if (!id || !nodeFields(node).includes(field)) continue;
        const target = this.listed.get(id);
        if (target && hasKind(POINTERS[field], target)) targets.add(target);
        else this.drops.push({ reason: 'pointer', what: `${field} of ${node.id}`, step, text: id });
      }
      return [...targets];
    };

    const premise = given.idea === null ? undefined : premises.get(given.idea);
    if (given.idea && premise && !this.listed.has(given.idea) && hasKind([...ACT_KINDS, ...CLAIM_KINDS], node)) {
      const idea: AuditNode = { id: this.ids.idea(given.idea), kind: 'idea', step, quote, text: premise };
      this.listed.set(given.idea, idea);
      this.nodes.push(idea);
    }
    const [idea] = follow('idea', given.idea);
    node.idea = idea?.id;
    if (idea) this.addRecent('ideas', idea);

    if (!('reads' in given)) {
      if (kind === 'belief' || kind === 'conjecture') node.evidence = given.evidence ?? undefined;
      node.explains = follow('explains', given.explains)[0]?.id;
      this.addRecent(kind === 'prediction' ? 'predictions' : 'stances', node);
    } else if (kind === 'launch') {
      node.purpose = given.purpose ?? undefined;
      node.buildsOn = follow('buildsOn', given.buildsOn)[0]?.id;
      node.expects = follow('expects', ...given.expects).map(({ id }) => id);
      this.addRecent('launches', node);
    } else if (kind === 'check') {
      const launches = follow('reads', ...given.reads);
      node.reads = launches.map(({ id }) => id);
      // One pass may name the launch's idea where another leaves it implied. That must not split the vote.
      if (launches.length > 0 && launches.every((launch) => launch.idea === node.idea)) node.idea = undefined;
      const open = this.recent.get('predictions') ?? new Set();
      for (const pending of open)
        if (launches.some(({ expects }) => expects?.includes(pending.id))) open.delete(pending);
      this.addRecent('unread', node);
    }
    const key = this.actKey(given, quote);
    if (key) this.acts.set(key, node);
    this.listed.set(given.id, node);
    this.nodes.push(node);
  }

  private addRecent(name: ListName, node: AuditNode): void {
    const list = this.recent.get(name) ?? new Set();
    list.delete(node);
    this.recent.set(name, list.add(node));
    for (const oldest of list) if (list.size > LISTS[name].max) list.delete(oldest);
  }
}
