// The prose in a message, without the code and output that was pasted into it.
import { MAX_CACHED_MESSAGES, memoize } from '../../../lib/memoize';

/** Longer than this, it is a pasted log or file rather than a sentence. */
const MAX_SENTENCE_LENGTH = 600;

const FENCED = /^[ \t]*(```|~~~)[^]*?(^[ \t]*\1|(?![^]))/gm;
const LIST_ITEM = /^\s*(?:[-*•]\s+|\d+(?:[.)]\s+|、))/;
/** Quoted, indented like code, a heading, a prompt, a diff, a table, data, or a program's complaint. */
const PASTED = /^(?:\s*[>❯➜$+|{[<#]|\t| {4}|[\w.]*(?:error|exception|warning|fatal):)|\\n.*\\n|\S {6,}$/i;
const SENTENCE_END = /(?<=[.!?]\**)(?<!\b(?:e\.g|i\.e|vs|cf|etc|z\.B)\.)\s+|(?<=[。！？])/;

export interface Sentence {
  text: string;
  /** The list that it announces with a colon, each line as it was written. */
  list: string[];
  /** It opens an item of a list. */
  leads: boolean;
}

function split(message: string): Sentence[] {
  const sentences: Sentence[] = [];
  let announcing: Sentence | undefined;
  for (const line of message.replace(FENCED, '').split(/\r?\n/)) {
    if (line.trim() === '') continue;
    const isItem = LIST_ITEM.test(line);
    if (isItem) announcing?.list.push(line.trimEnd());
    else announcing = undefined;
    if (!isItem && PASTED.test(line)) continue;
    const found = stripListMarker(line)
      .split(SENTENCE_END)
      .map((text, at): Sentence => ({ text: text.trim(), list: [], leads: isItem && at === 0 }))
      .filter(({ text }) => text.length <= MAX_SENTENCE_LENGTH && /\p{L}/u.test(text));
    for (const sentence of found) sentences.push(sentence);
    if (!isItem && /[:：]$/.test(found.at(-1)?.text ?? '')) announcing = found.at(-1);
  }
  return sentences;
}

export const splitSentences: (message: string) => readonly Sentence[] = memoize(MAX_CACHED_MESSAGES, split);

export const stripListMarker = (line: string): string => line.replace(LIST_ITEM, '');

export const isQuestion = (text: string): boolean => /[?？][^\p{L}\p{N}]*$/u.test(text);

export function splitClauses(sentence: string): string[] {
  return sentence
    .split(/[;；，]\s*|,\s+(?!\d)(?:and |but )?|\s+(?:and|but)\s+(?=never|always|don.t|do not|keep|only|no )/i)
    .filter((clause) => clause.trim() !== '');
}
