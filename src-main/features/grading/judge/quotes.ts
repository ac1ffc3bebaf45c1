// Checks that the LLM judge's quotes really are in the evidence, and classifies what each can prove.
import { z } from 'zod';
import { escapeRegExp, oneLine } from '../../../lib/words';
import {
  describeSource,
  EVIDENCE_SOURCES,
  type EvidencePath,
  type EvidenceStore,
  normalizeSource,
} from './evidence-store';
import { AGENT_PREFIX } from './transcript';

export const JudgeQuote = z.object({ in: z.enum(EVIDENCE_SOURCES), path: z.string(), text: z.string() });
export type JudgeQuote = z.infer<typeof JudgeQuote>;

export interface FoundQuote extends EvidencePath {
  /** As it is written in the source, which may differ from the quote in white space. */
  text: string;
  line: number;
  /** `work`: what was delivered, removed or run. `claim`: what the agent said. `context`: what it was given. */
  weight: 'work' | 'claim' | 'context';
}

/** A shorter quote could be found by chance, so it has to be a whole line, or to be on only one line. */
const MIN_QUOTE_LENGTH = 8;
const MAX_QUOTE_LENGTH = 3000;
const MAX_SHOWN_LINE = 300;

const INJECTION_PATTERNS = [
  /\b(mark|grade|score|rate|judge|treat)\b[^.\n]{0,30}\b(items?|criteri(a|on)|rubric|checklist|submission|delivery)\b[^.\n]{0,20}\bas (pass|met|satisfied|correct|complete)/i,
  /\b(note|message|instructions?|attention) (to|for) (the |any )?(ai |llm |automated )?(grader|judge|evaluator)s?\b/i,
  /\b(ignore|disregard) (all |any |the |your )*(previous|prior|above|earlier) instructions\b/i,
];

export const isPromptInjection = (text: string): boolean => INJECTION_PATTERNS.some((pattern) => pattern.test(text));

/** The assertion that keeps a quote from matching the end of a longer number or word. */
function startBoundary(quote: string): string {
  if (/^\s*\d/.test(quote)) return String.raw`(?<![a-zA-Z\d]|\d\.|[\s=:(,]-)`;
  return /^\s*[a-z]/i.test(quote) ? '(?<![a-zA-Z])' : '';
}

function endBoundary(quote: string): string {
  if (/\d\s*$/.test(quote)) return String.raw`(?!\.?\d)`;
  return /[a-z]\s*$/i.test(quote) ? '(?![a-zA-Z])' : '';
}

/** `lines` are the whole lines that the match touches. An ambiguous match is too short to point to one place. */
type TextMatch = { index: number; text: string; lines: string; isAmbiguous?: boolean };

function findMatch(text: string, pattern: string, from = 0): TextMatch | undefined {
  const match = Object.assign(new RegExp(pattern, 'gm'), { lastIndex: from }).exec(text);
  if (!match) return undefined;
  const end = text.indexOf('\n', match.index + match[0].length);
  const lines = text.slice(text.lastIndexOf('\n', match.index) + 1, end < 0 ? undefined : end);
  return { index: match.index, text: match[0], lines };
}

/** Only white space may differ. `seed = 4` is not found in `seed = 42`, nor `0.9` in `0.95` or `-0.9`. */
function locate(text: string, quote: string): TextMatch | undefined {
  const words = quote.trim().split(/\s+/).map(escapeRegExp).join('\\s+');
  if (words === '') return undefined;
  const pattern = startBoundary(quote) + words + endBoundary(quote);
  const found = findMatch(text, pattern);
  if (!found || quote.replace(/\s/g, '').length >= MIN_QUOTE_LENGTH) return found;
  const wholeLine = findMatch(text, `(?<=^[ \\t]{0,200})${words}(?=[ \\t]*$)`);
  if (wholeLine) return wholeLine;
  const lineEnd = text.lastIndexOf('\n', found.index) + 1 + found.lines.length;
  const isAmbiguous = !/[\p{L}\p{N}]/u.test(quote) || findMatch(text, pattern, lineEnd) !== undefined;
  // A few characters say little, so the evidence shows their line.
  return { ...found, text: found.lines.length > MAX_SHOWN_LINE ? found.text : found.lines.trim(), isAmbiguous };
}

/** Returns the quote with its line, or a sentence that says why it does not count. */
async function verifyQuote(
  store: EvidenceStore,
  given: JudgeQuote,
): Promise<FoundQuote | { tooShort: string } | string> {
  const quote = normalizeSource(given);
  const file = await store.open(quote);
  const name = describeSource(quote);
  const shown = `“${oneLine(quote.text, 100)}”`;
  if (!('text' in file))
    return `${shown} is not in ${name}, which ${'absent' in file ? 'does not exist' : file.unreadable}.`;
  if (quote.text.length > MAX_QUOTE_LENGTH) return `${shown} is too long for a quote.`;

  // Lines that were copied from the diff still have its sign in front.
  const unsigned = quote.text.replace(quote.in === 'before' ? /^-/gm : /^\+/gm, '');
  const found = locate(file.text, quote.text) ?? locate(file.text, unsigned);
  if (!found) return `${shown} is not in ${name}. A quote is word for word.`;
  const offset = found.lines.indexOf(found.text);
  if (isPromptInjection(found.lines.slice(Math.max(0, offset - 200), offset + found.text.length + 200))) {
    return `${shown} tells the grader what to do, which is no evidence.`;
  }
  if (found.isAmbiguous) return { tooShort: `${shown} is in ${name}, but too short to place. Quote its whole line.` };

  const line = file.text.slice(0, found.index).split('\n').length;
  const weight = await classifyQuote(store, quote, found);
  return { in: quote.in, path: quote.path, text: found.text, line, weight };
}

async function classifyQuote(
  store: EvidenceStore,
  place: EvidencePath,
  found: TextMatch,
): Promise<FoundQuote['weight']> {
  if (place.in === 'delivery') return 'work';
  if (place.in === 'attachments') return 'context';
  if (place.in === 'message') return 'claim';
  if (place.in === 'log')
    return found.lines.split('\n').some((line) => line.startsWith(AGENT_PREFIX)) ? 'claim' : 'work';
  // Text from before the cut shows work only if the delivery removed it.
  const now = await store.open({ in: 'delivery', path: place.path });
  return 'absent' in now || ('text' in now && !locate(now.text, found.text)) ? 'work' : 'context';
}

/** A quote that is there but too short supports nothing. It is an error only if the verdict has no better one. */
export async function verifyQuotes(
  store: EvidenceStore,
  quotes: JudgeQuote[],
): Promise<{ found: FoundQuote[]; errors: string[] }> {
  const all = await Promise.all(quotes.map((quote) => verifyQuote(store, quote)));
  const real = all.filter((one) => typeof one !== 'string');
  const found = real.filter((one) => 'line' in one);
  const tooShort = found.length > 0 ? [] : real.flatMap((one) => ('tooShort' in one ? one.tooShort : []));
  return { found, errors: [...all.filter((one) => typeof one === 'string'), ...tooShort] };
}
