// One LLM's vote on one item: it reads the diff, calls tools if it needs more, and gives a verdict with evidence.
import { z } from 'zod';
import type { Finding } from '../../model/verdict';
import { clip, count, listSome, oneLine } from '../../model/words';
import type { Model, Question } from '../../platform/models/model';
import { estimateTokens } from '../../platform/models/parts';
import { decided, EVIDENCE_LENGTH, ungraded } from '../finding';
import { block, type Brief, PROMPTS } from './brief';
import type { Changes } from './changes';
import { type Exhibits, nameOfPlace } from './exhibits';
import { dependsOnNature, type Grounds, lackFor, Nature, objectionTo } from './grounds';
import { findQuotes, type FoundQuote, Quote } from './quotes';
import { Look, type Sight, takeLook } from './tools';

const MAX_STEPS = 8;
const MAX_CALLS_PER_STEP = 4;

const Notes = z.object({ notes: z.string() });
const Step = z.object({
  reasoning: z.string(),
  looks: z.array(Look),
  quotes: z.array(Quote),
  missing: z.string().nullable(),
  verdict: z.enum(['pass', 'fail', 'look', 'unsure']),
});
type Step = z.infer<typeof Step>;

export interface Case {
  model: Model;
  vote: number;
  /** The item's text, as the judge is shown it. */
  item: string;
  store: Exhibits;
  changes: Changes;
  layout: Brief;
  signal: AbortSignal;
}

export class Hearing {
  private readonly toolResults: Sight[] = [];
  private notes = '';
  private classification?: Nature;

  constructor(private readonly input: Case) {}

  /** Rejects with an `LlmError` if the model gives no valid verdict. */
  async decide(): Promise<Finding> {
    await this.readEarlierParts();
    let feedback = '';
    for (let stepsLeft = MAX_STEPS; ; stepsLeft--) {
      const step = await this.ask({
        prompt: PROMPTS.step,
        input: this.buildStepInput(feedback, stepsLeft),
        schema: Step,
        verify: (answer) => this.validateStep(answer, stepsLeft),
      });
      if (step.verdict === 'unsure') return ungraded(`The judge could not decide: ${oneLine(step.reasoning, 1000)}`);
      if (step.verdict === 'look') {
        for (const call of step.looks) {
          this.toolResults.push(
            await takeLook(this.input.store, call, this.input.layout.pageTokens, this.input.signal),
          );
        }
        feedback = block('your last reasoning', clip(step.reasoning, this.input.layout.noteTokens));
        continue;
      }
      const evidence = this.collectEvidence(step, (await findQuotes(this.input.store, step.quotes)).found);
      if (dependsOnNature(evidence)) {
        const question = { prompt: PROMPTS.item, input: this.input.item, schema: Nature, vote: 0 };
        this.classification ??= await this.ask(question);
        const missingInput = lackFor(this.classification, this.input.store);
        if (missingInput) return ungraded(missingInput);
      }
      const objection = objectionTo(evidence, this.classification);
      if (objection === undefined) return this.toFinding(step, evidence.quotes);
      feedback = `Your ${step.verdict} was not accepted. ${objection}`;
    }
  }

  private ask<T>(question: Question<T>): Promise<T> {
    return this.input.model.ask({ vote: this.input.vote, signal: this.input.signal, ...question });
  }

  private opening(part: string): string[] {
    const notes = this.notes ? [block('your notes on earlier parts', this.notes)] : [];
    return [part, block('item', this.input.item), ...notes];
  }

  private async readEarlierParts(): Promise<void> {
    const { parts, noteTokens: tokens } = this.input.layout;
    const limit = `Keep your notes under ${Math.floor(tokens / 3)} words.`;
    for (const part of parts.slice(0, -1)) {
      const input = [...this.opening(part), limit].join('\n\n');
      const verify = ({ notes }: { notes: string }): string | undefined =>
        estimateTokens(notes) > tokens ? limit : undefined;
      this.notes = (await this.ask({ prompt: PROMPTS.part, input, schema: Notes, verify })).notes;
    }
  }

  /** The newest tool results are shown whole. Older ones that no longer fit are cut down to their summary. */
  private buildStepInput(feedback: string, stepsLeft: number): string {
    const { parts, resultTokens } = this.input.layout;
    let room = resultTokens;
    const shown = this.toolResults.toReversed().map(({ summary, text }) => {
      const whole = block('look', `${summary}\n${text}`);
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
    const { found, errors } = await findQuotes(this.input.store, quotes);
    if (errors.length > 0) return errors.slice(0, 3).join(' ');
    const evidence = this.collectEvidence(step, found);
    // Classifying the item is another LLM call, which cannot be made from inside this one. `decide` does it later.
    return dependsOnNature(evidence) && !this.classification ? undefined : objectionTo(evidence, this.classification);
  }

  private collectEvidence({ verdict, missing }: Step, quotes: FoundQuote[]): Grounds {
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
      ...quotes.map((quote) => `${nameOfPlace(quote, quote.line)}: “${oneLine(quote.text, 300)}”`),
      ...(missing?.trim() ? [`Not found: ${oneLine(missing, 300)}`] : []),
      ...(missing?.trim() || changes.unshown.length > 0 || parts ? [`Looked at: ${looked.join('; ')}.`] : []),
    ].join('\n');
    const place = quotes.find((quote) => quote.in === 'delivery');
    // The lines of a PDF's or a notebook's text are not those of its file.
    const line = place && !/\.(pdf|ipynb)$/i.test(place.path) ? { line: place.line } : {};
    return decided(verdict === 'pass', clip(evidence, EVIDENCE_LENGTH), place && { file: place.path, ...line });
  }
}
