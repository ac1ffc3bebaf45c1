// Marking the words of a search in a text.
import type { ReactNode } from 'react';
import { parseSearchTerms, toSearchPattern } from '../../../src-main/features/sessions/shared/search-terms';

export function highlightWords(text: string, query: string): ReactNode {
  const terms = parseSearchTerms(query);
  if (terms.length === 0) return text;
  return text
    .split(toSearchPattern(terms))
    .map((part, index) => (index % 2 === 1 ? <mark key={index}>{part}</mark> : part));
}
