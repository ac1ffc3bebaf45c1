// What a tool showed of a file, in the forms that replay compares.
import type { Observation, Sighting, Span } from '../model/events';
import { withLineFeeds } from '../platform/text';
import { isExactText } from './exactness';

/** Read tools cut a line of this many characters or more. */
const MAX_SHOWN_LINE = 2000;

export const plainText = (text: string): string => withLineFeeds(text.startsWith('\ufeff') ? text.slice(1) : text);

/** For text that an agent logs as it read it, BOM and carriage returns included. */
export function sightingOfVerbatim(text: string): Sighting {
  return isExactText(text) ? { form: 'bytes', bytes: Buffer.from(text) } : sightingOfText(text);
}

export function sightingOfText(text: string): Sighting {
  return { form: 'text', text: plainText(text) };
}

export function sightingOfLines(first: number, text: string): Sighting {
  return { form: 'lines', first, lines: plainText(text).replace(/\r$/, '').split('\n') };
}

/**
 * Parses text with each line after its number. `numbered` captures the two. `reachesEnd` is given the count of lines
 * and says whether the file ends there.
 */
export function sightingOfListing(shown: string, numbered: RegExp, reachesEnd: (lines: number) => boolean): Sighting {
  const lines: string[] = [];
  let first = 0;
  for (const row of shown.split('\n')) {
    const [, number, line = ''] = numbered.exec(row) ?? [];
    first ||= Number(number ?? 0);
    if (number === undefined || Number(number) !== first + lines.length) break;
    if (line.length >= MAX_SHOWN_LINE) return { form: 'present' };
    lines.push(line);
  }
  if (lines.length === 0) return { form: 'present' };
  const text = lines.join('\n');
  if (first > 1 || !reachesEnd(lines.length)) return sightingOfLines(first, text);
  return { form: 'text', text: plainText(text), trimmed: true };
}

/** An observation of a file just before a tool changed it. */
export function preImage(path: string, { start, end }: Span, seen: Sighting): Observation {
  return { kind: 'observation', start, end, path, seen, source: 'pre-image' };
}

export function reading(path: string, { start, end }: Span, seen: Sighting): Observation {
  return { kind: 'observation', start, end, path, seen, source: 'read' };
}
