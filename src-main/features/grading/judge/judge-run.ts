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
import { JudgeToolCall, type JudgeToolResult, runJudgeTool } from './tools';

const MAX_STEPS = 8;
const MAX_CALLS_PER_STEP = 4;

const Notes = z.object({ notes: z.string() });
const Step = z.object({
  reasoning: z.string(),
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
  private readonly toolResults: JudgeToolResult[] = [];
  private notes = '';
  private classification?: ItemClassification;

  constructor(private readonly input: JudgeRunInput) {}

  /** Rejects with an `LlmError` if the model gives no valid verdict. */
  async decide(): Promise<Finding> {
    const { store, layout, signal, item } = this.input;
    await this.readEarlierParts();
    let feedback = '';
    for (let stepsLeft = MAX_STEPS; ; stepsLeft--) {
      const step = await this.ask({
        prompt: JUDGE_PROMPTS.step,
        input: this.buildStepInput(feedback, stepsLeft),
        schema: Step,
        verify: (answer) => this.validateStep(answer, stepsLeft),
      });
      if (step.verdict === 'unsure') return ungraded(`The judge could not decide: ${oneLine(step.reasoning, 1000)}`);
      if (step.verdict === 'look') {
        for (const call of step.looks)
          this.toolResults.push(await runJudgeTool(store, call, layout.pageTokens, signal));
        feedback = fenceText('your last reasoning', clip(step.reasoning, layout.noteTokens));
        continue;
      }
      const evidence = this.collectEvidence(step, (await verifyQuotes(store, step.quotes)).found);
      if (needsClassification(evidence)) {
        const question = { prompt: JUDGE_PROMPTS.item, input: item, schema: ItemClassification, vote: 0 };
        this.classification ??= await this.ask(question);
        const missingInput = describeMissingInput(this.classification, store);
        if (missingInput) return ungraded(missingInput);
      }
      const objection = validateEvidence(evidence, this.classification);
      if (objection === undefined) return this.toFinding(step, evidence.quotes);
      feedback = `Your ${step.verdict} was not accepted. ${objection}`;
    }
  }

  private ask<T>(question: LlmQuestion<T>): Promise<T> {
    return this.input.model.ask({ vote: this.input.vote, signal: this.input.signal, ...question });
  }

  private opening(part: string): string[] {
    const notes = this.notes ? [fenceText('your notes on earlier parts', this.notes)] : [];
    return [part, fenceText('item', this.input.item), ...notes];
  }

  private async readEarlierParts(): Promise<void> {
    const { parts, noteTokens: tokens } = this.input.layout;
    const limit = `Keep your notes under ${Math.floor(tokens / 3)} words.`;
    for (const part of parts.slice(0, -1)) {
      const input = [...this.opening(part), limit].join('\n\n');
      const verify = ({ notes }: { notes: string }): string | undefined =>
        estimateTokens(notes) > tokens ? limit : undefined;
      this.notes = (await this.ask({ prompt: JUDGE_PROMPTS.part, input, schema: Notes, verify })).notes;
    }
  }

  /** The newest tool results are shown whole. Older ones that no longer fit are cut down to their summary. */
  private buildStepInput(feedback: string, stepsLeft: number): string {
    const { parts, resultTokens } = this.input.layout;
    let room = resultTokens;
    const shown = this.toolResults.toReversed().map(({ summary, text }) => {
      const whole = fenceText('look', `${summary}\n${text}`);
      return (room -= estimateTokens(whole)) >= 0 ? whole : `No room to show this look: ${oneLine(summary, 100)}`;
    });
    const pace =
      stepsLeft > 1
        ? `You may look ${count(stepsLeft - 1, 'more time')}.`
        : 'You cannot look again. Give your verdict.';
    return [...this.opening(parts.at(-1) ?? ''), ...shown.reverse(), feedback, pace].filter(Boolean).join('\n\n');
  }

  private async validateStep(step: Step, stepsLeft: number): Promise<string | undefined> {
    const { verdict, looks, quotes, missing } = step;
    if (verdict === 'unsure') return undefined;
    if (verdict === 'look') {
      if (stepsLeft <= 1) return 'No look is left, and it gives no verdict.';
      const isInRange = looks.length > 0 && looks.length <= MAX_CALLS_PER_STEP;
      return isInRange ? undefined : `A step takes 1 to ${MAX_CALLS_PER_STEP} looks.`;
    }
    if (quotes.length === 0 && !missing?.trim()) return 'A verdict needs a quote, or has to say what is missing.';
    const { found, errors } = await verifyQuotes(this.input.store, quotes);
    if (errors.length > 0) return errors.slice(0, 3).join(' ');
    const evidence = this.collectEvidence(step, found);
    // Classifying the item is another LLM call, which cannot be made from inside this one. `decide` does it later.
    return needsClassification(evidence) && !this.classification
      ? undefined
      : validateEvidence(evidence, this.classification);
  }

  private collectEvidence({ verdict, missing }: Step, quotes: FoundQuote[]): VerdictEvidence {
    const { store, changes } = this.input;
    const passes = verdict === 'pass';
    return { passes, quotes, missing: Boolean(missing?.trim()), toolResults: this.toolResults, store, changes };
  }

  private toFinding({ verdict, reasoning, missing }: Step, quotes: FoundQuote[]): Finding {
    const { changes, layout, store } = this.input;
    const parts = layout.parts.length > 1 ? `, in ${layout.parts.length} parts` : '';
    const unseen = [...changes.unshown, ...changes.unreadable];
    const but = unseen.length > 0 ? ` but for ${listSome(unseen, 4)}` : '';
    const looked = [
      `the diff of ${count(changes.files, 'file')}${but}${parts}`,
      ...(store.has('message') ? ['the closing message'] : []),
      ...new Set(this.toolResults.map(({ summary }) => summary)),
    ];
    const evidence = [
      oneLine(reasoning, 1000),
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
