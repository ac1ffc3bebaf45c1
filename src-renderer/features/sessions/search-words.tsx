// Finding and marking the words of a search in a text.
import type { ReactNode } from 'react';
import { escapeRegExp } from '../../../src-main/lib/words';

/** The text around the words, at the even places, and the words themselves between. */
export function splitAtWords(text: string, query: string): string[] {
  const words = query.split(/[\s"]+/).filter(Boolean);
  return words.length === 0 ? [text] : text.split(new RegExp(`(${words.map(escapeRegExp).join('|')})`, 'i'));
}

export function highlightWords(text: string, query: string): ReactNode {
  return splitAtWords(text, query).map((part, index) => (index % 2 === 1 ? <mark key={index}>{part}</mark> : part));
}
