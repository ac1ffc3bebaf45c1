// Checks that the judge's quotes really are in the log.
import { z } from 'zod';
import { type AuditStep, STEP_FIELDS } from '../shared/audit';
import type { StepQuote } from '../shared/nodes';
import { locateQuote, normaliseQuote, splitWords } from '../shared/quotes';

export const QuoteSchema = z.object({ step: z.number(), field: z.enum(STEP_FIELDS), text: z.string() });

export interface QuoteMinimum {
  characters?: number;
  words?: number;
  /** A field that is shorter may be quoted whole. */
  orWhole?: boolean;
}

/** A character of Chinese, Japanese or Korean says about as much as three letters. */
const weightedLength = (text: string): number =>
  [...text].length + 2 * (text.match(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]/gu)?.length ?? 0);

export class QuoteChecker {
  private readonly fields = new Map<string, string>();

  constructor(private readonly steps: AuditStep[]) {}

  /** The quote in the log's own spelling, if it is there and long enough. */
  check({ step, field, text }: StepQuote, { characters = 1, words = 0, orWhole }: QuoteMinimum): StepQuote | undefined {
    const source = this.steps[step]?.[field];
    if (!source) return undefined;
    const whole = this.fields.get(`${step} ${field}`) ?? normaliseQuote(source);
    this.fields.set(`${step} ${field}`, whole);
    const quote = normaliseQuote(text);
    if (quote === '' || !whole.includes(quote)) return undefined;
    const span = locateQuote(text, source);
    const found = span ? source.slice(...span) : text;
    // The prompts give the minimum in characters as they stand in the log, punctuation included.
    const length = Math.max(weightedLength(quote), weightedLength(found.trim()));
    const isLongEnough = length >= characters && (words === 0 || splitWords(quote).length >= words);
    return isLongEnough || (orWhole && quote === whole) ? { step, field, text: found } : undefined;
  }
}
