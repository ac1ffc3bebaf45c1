// One LLM's vote on one item: it reads the diff, calls tools if it needs more, and gives a verdict with evidence.
import { z } from 'zod';
import { clip, count, listSome, oneLine } from '../../../lib/words';
import type { LlmQuestion, Model } from '../../../platform/llm/model';
import { estimateTokens } from '../../../platform/llm/tokens';
import { MAX_EVIDENCE_LENGTH, passOrFail, ungraded } from '../finding';
import type { Finding } from '../shared/verdict';
import type { JudgeDiff } from './diff';
import {
  describeMissingInput,
  ItemClassification,
  needsClassification,
  validateEvidence,
  type VerdictEvidence,
} from './evidence-rules';
import { describeSource, type EvidenceStore } from './evidence-store';
import { fenceText, JUDGE_PROMPTS, type JudgeLayout } from './layout';
import { type FoundQuote, JudgeQuote, verifyQuotes } from './quotes';
import { type StepOutcome, ToolLoop } from './tool-loop';
import { JudgeToolCall } from './tools';

const Notes = z.object({ notes: z.string() });
const Step = z.object({
  explanation: z.string(),
  looks: z.array(JudgeToolCall),
  quotes: z.array(JudgeQuote),
  missing: z.string().nullable(),
  verdict: z.enum(['pass', 'fail', 'look', 'unsure']),
});
type Step = z.infer<typeof Step>;

export interface JudgeRunInput {
  model: Model;
  vote: number;
  /** The item's text, as the judge is shown it. */
  item: string;
  store: EvidenceStore;
  changes: JudgeDiff;
  layout: JudgeLayout;
  signal: AbortSignal;
}

export class JudgeRun {
  private readonly loop: ToolLoop;
  private notes = '';
  private classification?: ItemClassification;

  constructor(private readonly input: JudgeRunInput) {
    this.loop = new ToolLoop({ ...input, goal: 'verdict' });
  }

  /** Rejects with an `LlmError` if the model gives no valid verdict. */
  async decide(): Promise<Finding> {
    await this.readEarlierParts();
    return this.loop.run((sofar) => this.takeStep(sofar));
  }

  private async takeStep(sofar: string): Promise<StepOutcome<Finding>> {
    const { store, layout, item } = this.input;
    const step = await this.ask({
      prompt: JUDGE_PROMPTS.step,
      ...this.buildInput(layout.parts.at(-1) ?? '', sofar),
      schema: Step,
      verify: (answer) => this.validateStep(answer),
    });
    if (step.verdict === 'unsure')
      return { result: ungraded(`The judge could not decide: ${oneLine(step.explanation, 1000)}`) };
    if (step.verdict === 'look') return { looks: step.looks, explanation: step.explanation };
    const evidence = this.collectEvidence(step, (await verifyQuotes(store, step.quotes)).found);
    if (needsClassification(evidence)) {
      const question = { prompt: JUDGE_PROMPTS.item, input: item, schema: ItemClassification, vote: 0 };
      this.classification ??= await this.ask(question);
      const missingInput = describeMissingInput(this.classification, store);
      if (missingInput) return { result: ungraded(missingInput) };
    }
    const objection = validateEvidence(evidence, this.classification);
    if (objection === undefined) return { result: this.toFinding(step, evidence.quotes) };
    return { objection: `Your ${step.verdict} was not accepted. ${objection}` };
  }

  private ask<T>(question: LlmQuestion<T>): Promise<T> {
    return this.input.model.ask({ vote: this.input.vote, signal: this.input.signal, ...question });
  }

  /** The part comes first, since every item, vote and step has it. */
  private buildInput(part: string, ending: string): { input: string; sharedLength: number } {
    const notes = this.notes ? [fenceText('your notes on earlier parts', this.notes)] : [];
    const input = [part, fenceText('item', this.input.item), ...notes, ending].join('\n\n');
    return { input, sharedLength: part.length };
  }

  private async readEarlierParts(): Promise<void> {
    const { parts, noteTokens: tokens } = this.input.layout;
    const limit = `Keep your notes under ${Math.floor(tokens / 3)} words.`;
    for (const part of parts.slice(0, -1)) {
      const input = this.buildInput(part, limit);
      const verify = ({ notes }: { notes: string }): string | undefined =>
        estimateTokens(notes) > tokens ? limit : undefined;
      this.notes = (await this.ask({ prompt: JUDGE_PROMPTS.part, ...input, schema: Notes, verify })).notes;
    }
  }

  private async validateStep(step: Step): Promise<string | undefined> {
    const { verdict, looks, quotes, missing } = step;
    if (verdict === 'unsure') return undefined;
    if (verdict === 'look') return this.loop.validateLooks(looks);
    if (quotes.length === 0 && !missing?.trim()) return 'A verdict needs a quote, or has to say what is missing.';
    const { found, errors } = await verifyQuotes(this.input.store, quotes);
    if (errors.length > 0) return errors.slice(0, 3).join(' ');
    const evidence = this.collectEvidence(step, found);
    // Classifying the item is another LLM call, which cannot be made from inside this one. `takeStep` does it later.
    return needsClassification(evidence) && !this.classification
      ? undefined
      : validateEvidence(evidence, this.classification);
  }

  private collectEvidence({ verdict, missing }: Step, quotes: FoundQuote[]): VerdictEvidence {
    const { store, changes } = this.input;
    const passes = verdict === 'pass';
    return { passes, quotes, missing: Boolean(missing?.trim()), toolResults: this.loop.results, store, changes };
  }

  private toFinding({ verdict, explanation, missing }: Step, quotes: FoundQuote[]): Finding {
    const { changes, layout, store } = this.input;
    const parts = layout.parts.length > 1 ? `, in ${layout.parts.length} parts` : '';
    const unseen = [...changes.unshown, ...changes.unreadable];
    const but = unseen.length > 0 ? ` but for ${listSome(unseen, 4)}` : '';
    const looked = [
      `the diff of ${count(changes.files, 'file')}${but}${parts}`,
      ...(store.has('message') ? ['the closing message'] : []),
      ...new Set(this.loop.results.map(({ summary }) => summary)),
    ];
    const evidence = [
      oneLine(explanation, 1000),
      ...quotes.map((quote) => `${describeSource(quote, quote.line)}: “${oneLine(quote.text, 300)}”`),
      ...(missing?.trim() ? [`Not found: ${oneLine(missing, 300)}`] : []),
      ...(missing?.trim() || changes.unshown.length > 0 || parts ? [`Looked at: ${looked.join('; ')}.`] : []),
    ].join('\n');
    const place = quotes.find((quote) => quote.in === 'delivery');
    // The lines of a PDF's or a notebook's text are not those of its file.
    const line = place && !/\.(pdf|ipynb)$/i.test(place.path) ? { line: place.line } : {};
    return passOrFail(verdict === 'pass', clip(evidence, MAX_EVIDENCE_LENGTH), place && { file: place.path, ...line });
  }
}
