// Finds a quote in a text, ignoring case, punctuation and spacing, in any writing system.

const fold = (text: string): string =>
  text
    .normalize('NFKC')
    .toLowerCase()
    .replaceAll('ς', 'σ')
    .replace(/[^\p{L}\p{N}\p{M}]+/gu, ' ');

/** Letters and digits in lower case, with one space for everything between them. */
export const normaliseQuote = (text: string): string => fold(text.replace(/\\[ntr]/g, ' ')).trim();

let segmenter: Intl.Segmenter | undefined;

/** The words of a normalised text. Some writing systems put no spaces between words. */
export function splitWords(text: string): string[] {
  if (/^[\w ]*$/.test(text)) return text.split(' ').filter(Boolean);
  segmenter ??= new Intl.Segmenter('en', { granularity: 'word' });
  return [...segmenter.segment(text)].flatMap(({ segment, isWordLike }) => (isWordLike ? segment : []));
}

/** Where the quote is in the original, unnormalised text. */
export function locateQuote(quote: string, text: string): [start: number, end: number] | undefined {
  const exact = quote === '' ? -1 : text.indexOf(quote);
  if (exact >= 0) return [exact, exact + quote.length];
  const spans: [number, number][] = [];
  let plain = '';
  let afterSpace = true;
  for (const { 0: piece, index } of text.matchAll(/\\[ntr]|\P{M}\p{M}*/gsu)) {
    for (const unit of (piece.startsWith('\\') ? ' ' : fold(piece)).split('')) {
      if (unit === ' ' && afterSpace) continue;
      afterSpace = unit === ' ';
      plain += unit;
      spans.push([index, index + piece.length]);
    }
  }
  const wanted = normaliseQuote(quote);
  const at = wanted === '' ? -1 : plain.indexOf(wanted);
  const first = spans[at];
  const last = spans[at + wanted.length - 1];
  return first && last && [first[0], last[1]];
}
