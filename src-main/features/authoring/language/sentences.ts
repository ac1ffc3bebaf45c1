// The whole sentences in a message, without the code and output that was pasted into it.
import { MAX_CACHED_MESSAGES, memoize } from '../../../lib/memoize';
import { type Paragraph, splitParagraphs } from './paragraphs';

/** Longer than this, it is a pasted log or file rather than a sentence. */
const MAX_SENTENCE_LENGTH = 600;
/** The segmenter's time grows with the square of a text's length. */
const MAX_PARAGRAPH_LENGTH = 20_000;

const LIST_ITEM = /^\s*(?:[-*•]\s+|\d+(?:[.)]\s+|、))/;
/** What stands in backticks or quotation marks is mentioned, not said. */
export const QUOTED = /`[^`]*`|"[^"]*"|“[^”]*”|「[^」]*」|«[^»]*»|(?<!\S)'[^']*'(?!\p{L})/gu;
/** Punctuation that ends no sentence: in an abbreviation, in an ellipsis, or inside a name or address. */
const INNER_STOP = /\b(?:e\.g|i\.e|vs|cf|etc|incl|approx|z\.B)\.|\.{2,}|[.!?](?=[\w=/-])/gi;

const segmenter = new Intl.Segmenter('en', { granularity: 'sentence' });

export interface Sentence extends Pick<Paragraph, 'setting'> {
  text: string;
  /** The list that it announces with a colon, one line for each item. */
  list: string[];
  /** It opens an item of a list. */
  leads: boolean;
  /** It spans a line break that may have ended it. */
  mayRunOn: boolean;
}

/** A copy of the same length, in which the segmenter finds only real ends of sentences. */
function maskForSegmenter(text: string): string {
  const blank = (found: string): string => 'A'.repeat(found.length);
  return (
    text
      .replace(QUOTED, (quoted) => blank(quoted.slice(1)) + (/\p{L}[.!?。！？]["”」]$/u.test(quoted) ? '.' : 'A'))
      .replace(INNER_STOP, blank)
      .replace(/[.!?][*_]+/g, (stop) => '.'.repeat(stop.length))
      // The segmenter never starts a sentence in lower case, but people do.
      .replace(/\p{Ll}+/gu, blank)
  );
}

function segmentParagraph({ text, item, unclearBreaks, setting }: Paragraph): Sentence[] {
  if (text.length > MAX_PARAGRAPH_LENGTH) return [];
  return [...segmenter.segment(maskForSegmenter(text))]
    .map(({ index, segment: { length } }) => ({
      text: text.slice(index, index + length).trim(),
      list: [],
      leads: index === 0 && item?.opens === true,
      mayRunOn: unclearBreaks.some((at) => at > index && at < index + length),
      setting,
    }))
    .filter((sentence) => sentence.text.length <= MAX_SENTENCE_LENGTH && /\p{L}/u.test(sentence.text));
}

function split(message: string): Sentence[] {
  let announcing: Sentence | undefined;
  return splitParagraphs(message).flatMap((paragraph) => {
    const sentences = segmentParagraph(paragraph);
    const { text, item } = paragraph;
    if (!item) announcing = /[:：]$/.test(text) ? sentences.at(-1) : undefined;
    else announcing?.list.push(item.opens ? `${item.marker} ${text}` : `${announcing.list.pop()} ${text}`);
    return sentences;
  });
}

export const splitSentences: (message: string) => readonly Sentence[] = memoize(MAX_CACHED_MESSAGES, split);

export const stripListMarker = (line: string): string => line.replace(LIST_ITEM, '');

export const isQuestion = (text: string): boolean => /[?？][^\p{L}\p{N}]*$/u.test(text);

export function splitClauses(sentence: string): string[] {
  return sentence
    .split(/[;；，]\s*|,\s+(?!\d)(?:and |but )?|\s+(?:and|but)\s+(?=never|always|don.t|do not|keep|only|no )/i)
    .filter((clause) => clause.trim() !== '');
}
