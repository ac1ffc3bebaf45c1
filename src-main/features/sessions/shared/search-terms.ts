// What a search looks for. The index and the page's marks read a query in the same way.
const UNSPACED = '[\\p{Script=Han}\\p{Script=Hiragana}\\p{Script=Katakana}\\p{Script=Thai}]';
const EACH_UNSPACED = new RegExp(UNSPACED, 'gu');
const WORD_START = `(?:(?<![\\p{L}\\p{N}])|(?<=${UNSPACED})|(?=${UNSPACED}))`;
/** Of a query's terms, and of a term's words. A pattern for a pasted page would take seconds to compile. */
const MAX_MARKED = 20;

/** The tokenizer finds words by spaces, so scripts without them are indexed a character at a time. */
export const addSpaces = (text: string): string => text.replace(EACH_UNSPACED, ' $& ');

/** The words and the "quoted phrases" of a query. */
export function parseSearchTerms(query: string): string[] {
  return [...query.replaceAll('\0', ' ').matchAll(/"([^"]+)"|[^\s"]+/g)]
    .map((match) => match[1] ?? match[0])
    .filter((term) => /[\p{L}\p{N}]/u.test(term));
}

/** Matches any of the terms as the index does: from the start of a word, and whatever punctuation is inside it. */
export function toSearchPattern(terms: string[]): RegExp {
  const sources = terms.slice(0, MAX_MARKED).map((term) =>
    addSpaces(term)
      .match(/[\p{L}\p{N}]+/gu)
      ?.slice(0, MAX_MARKED)
      .join('[^\\p{L}\\p{N}]*'),
  );
  return new RegExp(`${WORD_START}(${sources.join('|') || '(?!)'})`, 'iu');
}
