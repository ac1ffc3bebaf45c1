// Comparing texts by their words, in any script.
import { hasCue, STOP_WORDS } from './cues';

const UNSPACED = '\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}';
const WORD = new RegExp(`[${UNSPACED}]|\\d+(?:\\.\\d+)?|(?:(?![${UNSPACED}])[\\p{L}\\p{M}])+`, 'gu');
const UNSPACED_RUN = new RegExp(`([${UNSPACED}ー]+)`, 'u');
/** A number after one of these names a thing, and measures nothing. */
const LABEL = /^(?:section|figure|fig|table|request|chapter|line|version|python|第)$/;
/** Words that order or acknowledge work without saying which. */
const EMPTY_WORD =
  /\b(?:yes|yeah|yep|sure|good|great|nice|cool|thanks|hm+|looks?|sounds?|ahead|next|start|continue|proceed|finish(?:ed)?|done|until|apply|implement(?:ing)?|fix(?:es)?|try|changes?|better|rest|others?|remaining|first|second|third|last|whats|maybe|well|same|plan|tasks?|(?:suggest|recommend)\w*|propos(?:ed|als?)|\w+n['’]t)\b/gi;
const STEM_LETTERS = 5;
/** How many words may stand between a number and what it counts. */
const MAX_NUMBER_DISTANCE = 2;

/** The form of a text in which its words are found. */
export const foldText = (text: string): string => text.normalize('NFKC').toLowerCase();

/** Lower-case words and numbers. Where a script has no spaces, each character is one. */
export function tokenizeWords(text: string): string[] {
  return foldText(text).match(WORD) ?? [];
}

export const stripEmptyWords = (text: string): string => text.replace(EMPTY_WORD, ' ');

/** Every sequence of `length` consecutive words. */
export function wordNgrams(words: string[], length: number): string[] {
  return words.slice(length - 1).map((_, at) => words.slice(at, at + length).join(' '));
}

/** Whether the text holds the quote, whatever its case, blank space, emphasis and style of quotation marks. */
export function containsQuote(text: string, quote: string): boolean {
  const plain = (words: string): string =>
    words
      .normalize('NFKC')
      .toLowerCase()
      .replace(/[‘’]/g, "'")
      .replace(/[“”]/g, '"')
      .replace(/\*\*|`/g, '')
      .replace(/\s+/g, ' ')
      .trim();
  return plain(quote) !== '' && plain(text).includes(plain(quote));
}

export interface Topic {
  /** The stems of the words that carry meaning, and the numbers. */
  terms: Set<string>;
  numbers: Set<string>;
  /** The terms that stand next to a number. */
  counted: Set<string>;
}

const segmenter = new Intl.Segmenter('zh', { granularity: 'word' });
const CUE_WORDS = ['standing', 'binding', 'lifting', 'changing', 'deciding'] as const;

/** Like `tokenizeWords`, but where a script has no spaces it splits by dictionary and drops particles. */
function topicWords(text: string): string[] {
  return text.split(UNSPACED_RUN).flatMap((piece, at) => {
    if (at % 2 === 0) return tokenizeWords(piece);
    return [...segmenter.segment(piece)]
      .map(({ segment }) => segment)
      .filter(
        (word) =>
          !STOP_WORDS.has(word) && !/^\p{sc=Hiragana}+$/u.test(word) && !CUE_WORDS.some((cue) => hasCue(cue, word)),
      );
  });
}

function stem(word: string): string | undefined {
  if (STOP_WORDS.has(word)) return undefined;
  if (UNSPACED_RUN.test(word)) return word;
  if (/^\p{sc=Hangul}{2}/u.test(word)) return word.slice(0, 2);
  return word.length < 3 ? undefined : word.replace(/(?<=...)(?:ing|ed|es|s|e)$/, '').slice(0, STEM_LETTERS);
}

/** What a sentence is about, as sets of stems and numbers that can be compared with another's. */
export function extractTopic(text: string): Topic {
  const words = topicWords(text);
  const isNumber = words.map(
    (word, at) => (/^\d/.test(word) || hasCue('numbers', word)) && !LABEL.test(words[at - 1] ?? ''),
  );
  const topic: Topic = { terms: new Set(), numbers: new Set(), counted: new Set() };
  words.forEach((word, at) => {
    if (isNumber[at]) topic.numbers.add(word);
    if (isNumber[at] && !/^\d\d/.test(word)) return;
    const term = isNumber[at] ? word : stem(word);
    if (term === undefined) return;
    topic.terms.add(term);
    if (
      !isNumber[at] &&
      isNumber.slice(Math.max(0, at - MAX_NUMBER_DISTANCE), at + MAX_NUMBER_DISTANCE + 1).includes(true)
    )
      topic.counted.add(term);
  });
  return topic;
}

export const countSharedTerms = (a: Set<string>, b: Set<string>): number => [...a].filter((term) => b.has(term)).length;
