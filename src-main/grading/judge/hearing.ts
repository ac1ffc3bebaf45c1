// One model's vote on one item: it reads the delivery, looks further if it has to, and gives a verdict with evidence.
import { z } from 'zod';
import type { Finding } from '../../model/verdict';
import { clip, count, listSome, oneLine } from '../../model/words';
import { estimateTokens, type Model, type Question } from '../../platform/models/model';
import { decided, EVIDENCE_LENGTH, ungraded } from '../finding';
import { block, type Brief, PROMPTS } from './brief';
import type { Changes } from './changes';
import { type Exhibits, nameOfPlace } from './exhibits';
import { dependsOnNature, type Grounds, lackFor, Nature, objectionTo } from './grounds';
import { findQuotes, type FoundQuote, Quote } from './quotes';
import { Look, type Sight, takeLook } from './tools';

const MAX_STEPS = 8;
const MAX_LOOKS_IN_A_STEP = 4;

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
  /** The item, as the judge is told it. */
  item: string;
  exhibits: Exhibits;
  changes: Changes;
  brief: Brief;
  signal: AbortSignal;
}

export class Hearing {
  private readonly sights: Sight[] = [];
  private notes = '';
  private nature?: Nature;

  constructor(private readonly on: Case) {}

  /** Rejects with a `ModelFailure` if no verdict holds. */
  async decide(): Promise<Finding> {
    await this.readEarlierParts();
    let remark = '';
    for (let left = MAX_STEPS; ; left--) {
      const step = await this.ask({
        prompt: PROMPTS.step,
        input: this.inputFor(remark, left),
        schema: Step,
        verify: (answer) => this.faultIn(answer, left),
      });
      if (step.verdict === 'unsure') return ungraded(`The judge could not decide: ${oneLine(step.reasoning, 1000)}`);
      if (step.verdict === 'look') {
        for (const look of step.looks) {
          this.sights.push(await takeLook(this.on.exhibits, look, this.on.brief.page, this.on.signal));
        }
        remark = block('your last reasoning', clip(step.reasoning, this.on.brief.notes));
        continue;
      }
      const grounds = this.groundsOf(step, (await findQuotes(this.on.exhibits, step.quotes)).found);
      if (dependsOnNature(grounds)) {
        this.nature ??= await this.ask({ prompt: PROMPTS.item, input: this.on.item, schema: Nature, vote: 0 });
        const lack = lackFor(this.nature, this.on.exhibits);
        if (lack) return ungraded(lack);
      }
      const objection = objectionTo(grounds, this.nature);
      if (objection === undefined) return this.findingOf(step, grounds.quotes);
      remark = `Your ${step.verdict} was not accepted. ${objection}`;
    }
  }

  private ask<T>(question: Question<T>): Promise<T> {
    return this.on.model.ask({ vote: this.on.vote, signal: this.on.signal, ...question });
  }

  private opening(part: string): string[] {
    return [
      part,
      block('item', this.on.item),
      ...(this.notes ? [block('your notes on earlier parts', this.notes)] : []),
    ];
  }

  private async readEarlierParts(): Promise<void> {
    const { parts, notes: tokens } = this.on.brief;
    const limit = `Keep your notes under ${Math.floor(tokens / 3)} words.`;
    for (const part of parts.slice(0, -1)) {
      const input = [...this.opening(part), limit].join('\n\n');
      const verify = ({ notes }: { notes: string }): string | undefined =>
        estimateTokens(notes) > tokens ? limit : undefined;
      this.notes = (await this.ask({ prompt: PROMPTS.part, input, schema: Notes, verify })).notes;
    }
  }

  /** The newest sights are shown whole. Of older ones that no longer fit, only the summary stays. */
  private inputFor(remark: string, left: number): string {
    const { parts, sights: budget } = this.on.brief;
    let room = budget;
    const shown = this.sights.toReversed().map(({ summary, text }) => {
      const whole = block('look', `${summary}\n${text}`);
      return (room -= estimateTokens(whole)) >= 0 ? whole : `No room to show this look: ${oneLine(summary, 100)}`;
    });
    const pace =
      left > 1 ? `You may look ${count(left - 1, 'more time')}.` : 'You cannot look again. Give your verdict.';
    return [...this.opening(parts.at(-1) ?? ''), ...shown.reverse(), remark, pace].filter(Boolean).join('\n\n');
  }

  private async faultIn(step: Step, left: number): Promise<string | undefined> {
    const { verdict, looks, quotes, missing } = step;
    if (verdict === 'unsure') return undefined;
    if (verdict === 'look') {
      if (left <= 1) return 'No look is left, and it gives no verdict.';
      const isFair = looks.length > 0 && looks.length <= MAX_LOOKS_IN_A_STEP;
      return isFair ? undefined : `A step takes 1 to ${MAX_LOOKS_IN_A_STEP} looks.`;
    }
    if (quotes.length === 0 && !missing?.trim()) return 'A verdict needs a quote, or has to say what is missing.';
    const { found, faults } = await findQuotes(this.on.exhibits, quotes);
    if (faults.length > 0) return faults.slice(0, 3).join(' ');
    const grounds = this.groundsOf(step, found);
    // The item's nature cannot be asked for from inside a question, so `decide` weighs this answer afterwards.
    return dependsOnNature(grounds) && !this.nature ? undefined : objectionTo(grounds, this.nature);
  }

  private groundsOf({ verdict, missing }: Step, quotes: FoundQuote[]): Grounds {
    const { exhibits, changes } = this.on;
    return {
      passes: verdict === 'pass',
      quotes,
      missing: Boolean(missing?.trim()),
      sights: this.sights,
      exhibits,
      changes,
    };
  }

  private findingOf({ verdict, reasoning, missing }: Step, quotes: FoundQuote[]): Finding {
    const { changes, brief, exhibits } = this.on;
    const parts = brief.parts.length > 1 ? `, in ${brief.parts.length} parts` : '';
    const unseen = [...changes.unshown, ...changes.unreadable];
    const but = unseen.length > 0 ? ` but for ${listSome(unseen, 4)}` : '';
    const looked = [
      `the diff of ${count(changes.files, 'file')}${but}${parts}`,
      ...(exhibits.has('message') ? ['the closing message'] : []),
      ...new Set(this.sights.map(({ summary }) => summary)),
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
