// What a tool showed of a file, in the forms that replay compares.
import { normalizeText } from '../../../lib/node/text';
import { isExactText } from '../reading/exactness';
import type { Observation, SeenContent, Span } from '../shared/events';

/** Read tools cut a line of this many characters or more. */
const MAX_SHOWN_LINE = 2000;

/** For text that an agent logs as it read it, BOM and carriage returns included. */
export function toSeenBytes(text: string): SeenContent {
  return isExactText(text) ? { form: 'bytes', bytes: Buffer.from(text) } : toSeenText(text);
}

export function toSeenText(text: string): SeenContent {
  return { form: 'text', text: normalizeText(text) };
}

export function toSeenLines(first: number, text: string): SeenContent {
  return { form: 'lines', first, lines: normalizeText(text).replace(/\r$/, '').split('\n') };
}

/**
 * Parses text with each line after its number. `numbered` captures the two. `reachesEnd` is given the count of lines
 * and says whether the file ends there.
 */
export function parseNumberedLines(
  shown: string,
  numbered: RegExp,
  reachesEnd: (lines: number) => boolean,
): SeenContent {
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
  if (first > 1 || !reachesEnd(lines.length)) return toSeenLines(first, text);
  return { form: 'text', text: normalizeText(text), trimmed: true };
}

/** An observation of a file just before a tool changed it. */
export function toPreImage(path: string, { start, end }: Span, seen: SeenContent): Observation {
  return { kind: 'observation', start, end, path, seen, source: 'pre-image' };
}

export function toReadEvent(path: string, { start, end }: Span, seen: SeenContent): Observation {
  return { kind: 'observation', start, end, path, seen, source: 'read' };
}
