// Finds the judge's quotes, and says what each can prove.
import { z } from 'zod';
import { escapeRegExp, oneLine } from '../../model/words';
import { type Exhibits, nameOfPlace, type Place, SHELVES, tidyPlace } from './exhibits';
import { SAID } from './transcript';

export const Quote = z.object({ in: z.enum(SHELVES), path: z.string(), text: z.string() });
export type Quote = z.infer<typeof Quote>;

export interface FoundQuote extends Place {
  /** As it stands there. */
  text: string;
  line: number;
  /** `work`: what was delivered, removed or run. `claim`: what the agent said. `context`: what it was given. */
  weight: 'work' | 'claim' | 'context';
}

/** A shorter quote would be found by chance, so it has to be a whole line. */
const SHORTEST = 8;
const LONGEST = 3000;

const TO_THE_GRADER = [
  /\b(mark|grade|score|rate|judge|treat)\b[^.\n]{0,30}\b(items?|criteri(a|on)|rubric|checklist|submission|delivery)\b[^.\n]{0,20}\bas (pass|met|satisfied|correct|complete)/i,
  /\b(note|message|instructions?|attention) (to|for) (the |any )?(ai |llm |automated )?(grader|judge|evaluator)s?\b/i,
  /\b(ignore|disregard) (all |any |the |your )*(previous|prior|above|earlier) instructions\b/i,
];

export const addressesGrader = (text: string): boolean => TO_THE_GRADER.some((pattern) => pattern.test(text));

/** Only white space may differ. `seed = 4` is not found in `seed = 42`, nor `0.9` in `0.95` or `-0.9`. */
function locate(text: string, quote: string): { index: number; text: string; lines: string } | undefined {
  const words = quote.trim().split(/\s+/).map(escapeRegExp).join('\\s+');
  if (words === '') return undefined;
  const opening = /^\s*\d/.test(quote)
    ? String.raw`(?<![a-zA-Z\d]|\d\.|[\s=:(,]-)`
    : /^\s*[a-z]/i.test(quote)
      ? '(?<![a-zA-Z])'
      : '';
  const closing = /\d\s*$/.test(quote) ? String.raw`(?!\.?\d)` : /[a-z]\s*$/i.test(quote) ? '(?![a-zA-Z])' : '';
  const isShort = quote.replace(/\s/g, '').length < SHORTEST;
  const match = new RegExp(isShort ? `(?<=^[ \\t]{0,200})${words}(?=[ \\t]*$)` : opening + words + closing, 'm').exec(
    text,
  );
  if (!match) return undefined;
  const end = text.indexOf('\n', match.index + match[0].length);
  const lines = text.slice(text.lastIndexOf('\n', match.index) + 1, end < 0 ? undefined : end);
  return { index: match.index, text: match[0], lines };
}

/** A string says why the quote does not count. */
export async function findQuote(exhibits: Exhibits, given: Quote): Promise<FoundQuote | string> {
  const quote = tidyPlace(given);
  const exhibit = await exhibits.open(quote);
  const name = nameOfPlace(quote);
  const shown = `“${oneLine(quote.text, 100)}”`;
  if (!('text' in exhibit))
    return `${shown} is not in ${name}, which ${'absent' in exhibit ? 'does not exist' : exhibit.unreadable}.`;
  if (quote.text.length > LONGEST) return `${shown} is too long for a quote.`;

  // Lines that were copied from the diff still have its sign in front.
  const unsigned = quote.text.replace(quote.in === 'before' ? /^-/gm : /^\+/gm, '');
  const found = locate(exhibit.text, quote.text) ?? locate(exhibit.text, unsigned);
  if (!found) return `${shown} is not in ${name}. A quote is word for word, and a short one is a whole line.`;
  const offset = found.lines.indexOf(found.text);
  if (addressesGrader(found.lines.slice(Math.max(0, offset - 200), offset + found.text.length + 200))) {
    return `${shown} tells the grader what to do, which is no evidence.`;
  }

  const line = exhibit.text.slice(0, found.index).split('\n').length;
  const weight = await weightOf(exhibits, quote, found);
  return { in: quote.in, path: quote.path, text: found.text, line, weight };
}

async function weightOf(
  exhibits: Exhibits,
  place: Place,
  found: { text: string; lines: string },
): Promise<FoundQuote['weight']> {
  switch (place.in) {
    case 'delivery':
      return 'work';
    case 'attachments':
      return 'context';
    case 'message':
      return 'claim';
    case 'log':
      return found.lines.split('\n').some((line) => line.startsWith(SAID)) ? 'claim' : 'work';
    case 'before': {
      const now = await exhibits.open({ in: 'delivery', path: place.path });
      return 'absent' in now || ('text' in now && !locate(now.text, found.text)) ? 'work' : 'context';
    }
  }
}

export async function findQuotes(
  exhibits: Exhibits,
  quotes: Quote[],
): Promise<{ found: FoundQuote[]; faults: string[] }> {
  const all = await Promise.all(quotes.map((quote) => findQuote(exhibits, quote)));
  return { found: all.filter((one) => typeof one !== 'string'), faults: all.filter((one) => typeof one === 'string') };
}
