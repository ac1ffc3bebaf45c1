// One pass over the log, window by window. It keeps only the nodes whose quotes and pointers hold.
import { z } from 'zod';
import { block } from '../../grading/judge/brief';
import { type Drop, type Step, STEP_FIELDS } from '../../model/audit';
import {
  ACT_KINDS,
  type AuditNode,
  CHOICES,
  CLAIM_KINDS,
  fieldsOf,
  isAmong,
  isStance,
  type NodeKind,
  type PointerField,
  POINTERS,
  type Quote,
  STANCE_KINDS,
} from '../../model/audit/nodes';
import { Ids } from './ids';
import { EXTRACT_PROMPT, type Inquiry } from './judge';
import { firstThatFit, fit, showNode, type Window } from './layout';
import type { Minimum, QuoteChecker } from './quotes';

const MINIMUM: Minimum = { characters: 6, orWhole: true };
const EARLIER_STEPS = 3;

const Pointer = z.string().nullable();
const Found = z.object({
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
export type Found = z.infer<typeof Found>;
type Given = Found['acts'][number] | Found['stances'][number];

/** What a window is told of the log so far: the latest `most` of each list, within a share of the call. */
const LISTS = {
  ideas: { title: 'Ideas', most: 40, share: 0.08 },
  launches: { title: 'Launches', most: 30, share: 0.06 },
  unread: { title: 'Checks with no reading yet', most: 8, share: 0.02 },
  predictions: { title: 'Open predictions', most: 8, share: 0.02 },
  failures: { title: 'Failures', most: 8, share: 0.025 },
  stances: { title: 'Stances', most: 20, share: 0.04 },
};
type ListName = keyof typeof LISTS;
const WORDS_SHARE = 0.05;
const REQUEST_SHARE = 0.025;

/** A step's words come first, then what it launches, then what it shows. */
const placeInStep = ({ kind }: { kind: NodeKind }): number =>
  isStance({ kind }) ? 0 : 1 + ['revise', 'launch', 'probe', 'check'].indexOf(kind);
export const inLogOrder = (a: Pick<AuditNode, 'kind' | 'step'>, b: typeof a): number =>
  a.step - b.step || placeInStep(a) - placeInStep(b);

export class Pass {
  readonly nodes: AuditNode[] = [];
  readonly drops: Drop[] = [];
  private readonly ids = new Ids();
  private readonly recent = new Map<ListName, Set<AuditNode>>();
  /** What the answer in hand may point to, by the ids that it uses. */
  private listed = new Map<string, AuditNode>();
  private request = '';
  private readonly acts = new Map<string, AuditNode>();

  constructor(
    private readonly steps: Step[],
    private readonly quotes: QuoteChecker,
    private readonly size: number,
  ) {}

  inquiry({ steps: numbers, text }: Window): Inquiry<Found> {
    this.listed = new Map();
    const lists = Object.entries(LISTS).flatMap(([name, { title, share }]) => {
      const latest = [...(this.recent.get(name as ListName) ?? [])].reverse();
      const shown = firstThatFit(latest, showNode, this.size * share).reverse();
      for (const node of shown) this.listed.set(node.id, node);
      return shown.length > 0 ? [`${title}:`, ...shown.map(showNode)] : [];
    });
    const [first = 0] = numbers;
    const words = this.steps
      .slice(Math.max(0, first - EARLIER_STEPS), first)
      .filter((step) => step.words !== '')
      .map((step) => `Words of step ${step.n}: ${fit(step.words, (this.size * WORDS_SHARE) / EARLIER_STEPS)}`);
    const request = this.request && `The person last asked: ${fit(this.request, this.size * REQUEST_SHARE)}`;
    for (const n of numbers) this.request = this.steps[n]?.asked ?? this.request;
    const earlier = [request, ...lists, ...words].filter(Boolean).join('\n') || 'Nothing.';
    const input = `${block('so far', earlier)}\n\n${block('steps', text)}`;
    return { prompt: EXTRACT_PROMPT, input, schema: Found, about: numbers.map(String) };
  }

  take({ ideas, acts, stances, readings }: Found, window: Window): void {
    const premises = new Map(ideas.map(({ id, text }) => [id, text]));
    // In the log's order, so that a pointer to something later finds nothing.
    for (const given of [...stances, ...acts].sort(inLogOrder)) {
      const quote = this.quoted(given.kind, { ...given, field: 'field' in given ? given.field : 'words' }, window);
      if (!quote) this.listed.delete(given.id);
      else if (!this.isRepeat(given, quote)) this.add(given, quote, premises);
    }
    for (const given of readings.toSorted((a, b) => a.step - b.step)) {
      const quote = this.quoted('reading', { ...given, field: 'words' }, window);
      const check = quote && this.listed.get(given.check);
      if (!quote || check?.grounds?.reading) continue;
      if (check?.kind !== 'check' || check.step >= given.step) {
        this.drops.push({ reason: 'pointer', what: 'reading', step: given.step, text: given.check });
        continue;
      }
      Object.assign(check, {
        outcome: given.outcome ?? undefined,
        valence: given.valence,
        grounds: { reading: quote },
      });
      this.recent.get('unread')?.delete(check);
      if (check.outcome === 'fail' || check.valence === 'adverse') this.remember('failures', check);
    }
  }

  private quoted(
    what: NodeKind | 'reading',
    given: Omit<Quote, 'text'> & { quote: string },
    window: Window,
  ): Quote | undefined {
    const { step, field, quote: text } = given;
    const source = window.steps.includes(step) ? this.steps[step] : undefined;
    const isAct = ACT_KINDS.some((kind) => kind === what);
    const fits = source && !(isAct && (source.forced || source.action === ''));
    const quote = fits ? this.quotes.check({ step, field, text }, MINIMUM) : undefined;
    if (!quote) this.drops.push({ reason: fits ? 'quote' : 'misplaced', what, step, text });
    return quote;
  }

  /**
   * A step has one launch for each idea, and any other act once for each quote, however often the judge reports it. It
   * is apt to, where a long step runs over several windows.
   */
  private keyOfAct({ kind, step, idea, ...more }: Given, { text }: Quote): string | undefined {
    if (!('reads' in more)) return undefined;
    const [named, ...reads] = [idea, ...more.reads].map((id) => this.listed.get(id ?? '')?.id);
    return JSON.stringify([kind, step, named, ...(kind === 'launch' && named ? [] : [text, reads])]);
  }

  private isRepeat(given: Given, quote: Quote): boolean {
    const isNewIdea = Boolean(given.idea) && !this.listed.has(given.idea ?? '');
    const first = isNewIdea ? undefined : this.acts.get(this.keyOfAct(given, quote) ?? '');
    if (!first) return false;
    this.listed.set(given.id, first);
    this.drops.push({ reason: 'restatement', what: given.kind, step: given.step, text: quote.text });
    return true;
  }

  private add(given: Given, quote: Quote, premises: Map<string, string>): void {
    const { kind, step } = given;
    const node: AuditNode = { id: this.ids.node(kind, step), kind, step, quote };
    const follow = (field: PointerField, id: string | null): AuditNode[] => {
      if (id === null || id === '' || !fieldsOf(node).includes(field)) return [];
      const target = this.listed.get(id);
      if (target && isAmong(POINTERS[field], target)) return [target];
      this.drops.push({ reason: 'pointer', what: `${field} of ${node.id}`, step, text: id });
      return [];
    };
    const followAll = (field: PointerField, ids: string[]): AuditNode[] => [
      ...new Set(ids.flatMap((id) => follow(field, id))),
    ];

    const premise = given.idea === null ? undefined : premises.get(given.idea);
    if (given.idea && premise && !this.listed.has(given.idea) && isAmong([...ACT_KINDS, ...CLAIM_KINDS], node)) {
      const idea: AuditNode = { id: this.ids.idea(given.idea), kind: 'idea', step, quote, text: premise };
      this.listed.set(given.idea, idea);
      this.nodes.push(idea);
    }
    const [idea] = follow('idea', given.idea);
    node.idea = idea?.id;
    if (idea) this.remember('ideas', idea);

    if (!('reads' in given)) {
      if (kind === 'belief' || kind === 'conjecture') node.evidence = given.evidence ?? undefined;
      node.explains = follow('explains', given.explains)[0]?.id;
      this.remember(kind === 'prediction' ? 'predictions' : 'stances', node);
    } else if (kind === 'launch') {
      node.purpose = given.purpose ?? undefined;
      node.buildsOn = follow('buildsOn', given.buildsOn)[0]?.id;
      node.expects = followAll('expects', given.expects).map(({ id }) => id);
      this.remember('launches', node);
    } else if (kind === 'check') {
      const launches = followAll('reads', given.reads);
      node.reads = launches.map(({ id }) => id);
      // Naming the launch's idea and leaving it to be understood must not split a vote.
      if (launches.length > 0 && launches.every((launch) => launch.idea === node.idea)) node.idea = undefined;
      const open = this.recent.get('predictions') ?? new Set();
      for (const one of open) if (launches.some(({ expects }) => expects?.includes(one.id))) open.delete(one);
      this.remember('unread', node);
    }
    const key = this.keyOfAct(given, quote);
    if (key) this.acts.set(key, node);
    this.listed.set(given.id, node);
    this.nodes.push(node);
  }

  private remember(name: ListName, node: AuditNode): void {
    const list = this.recent.get(name) ?? new Set();
    list.delete(node);
    this.recent.set(name, list.add(node));
    for (const oldest of list) if (list.size > LISTS[name].most) list.delete(oldest);
  }
}
