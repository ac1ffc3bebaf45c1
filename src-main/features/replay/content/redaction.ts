// Publishers of logs put `REDACTED` in place of whatever looks like a secret: hashes, keys and long names. This matches
// such text against other versions of the same file, which usually still have the real lines.
import { diffArrays } from 'diff';
import { isRedacted, REDACTED } from '../../sessions/reading/exactness';

/** Beyond this many differing lines, two texts are not versions of one file in any useful sense. */
const MAX_DIFFERING_LINES = 2000;

/** Whether a logged line equals the real one, with each redacted part standing for any non-empty text. */
export function matchesRedacted(logged: string, real: string): boolean {
  if (logged === real) return true;
  const [first = '', ...rest] = logged.split(REDACTED);
  const last = rest.pop();
  if (last === undefined || !real.startsWith(first)) return false;
  let at = first.length;
  for (const part of rest) {
    at = real.indexOf(part, at + 1);
    if (at < 0) return false;
    at += part.length;
  }
  return real.length - last.length > at && real.endsWith(last);
}

export function textMatchesRedacted(logged: string, real: string): boolean {
  if (logged === real || !isRedacted(logged)) return logged === real;
  const lines = logged.split('\n');
  const realLines = real.split('\n');
  return lines.length === realLines.length && lines.every((line, at) => matchesRedacted(line, realLines[at] ?? ''));
}

/** The text with each redacted line taken from `other`, where a diff lines the two up. */
export function unredact(text: string, other: string | undefined): string {
  if (other === undefined || !isRedacted(text)) return text;
  const options = { comparator: matchesRedacted, maxEditLength: MAX_DIFFERING_LINES };
  const parts = diffArrays(text.split('\n'), other.split('\n'), options);
  // The lines that two texts have in common are given as the second has them.
  return parts?.flatMap(({ added, value }) => (added ? [] : value)).join('\n') ?? text;
}

/** The real text of which a logged fragment is a redacted form, if there is just one such place. */
export function findRedacted(fragment: string, text: string): string | undefined {
  const wanted = fragment.split('\n');
  const lines = text.split('\n');
  const matches = new Set<string>();
  for (let start = 0; start + wanted.length <= lines.length; start++) {
    const found = wanted.map((line, at) =>
      matchWithin(line, lines[start + at] ?? '', at === 0, at === wanted.length - 1),
    );
    if (found.every((line) => line !== undefined)) matches.add(found.join('\n'));
  }
  return matches.size === 1 ? [...matches][0] : undefined;
}

/** A fragment may begin and end in the middle of a line. */
function matchWithin(logged: string, real: string, openStart: boolean, openEnd: boolean): string | undefined {
  const parts = logged.split(REDACTED);
  const start = openStart ? real.indexOf(parts[0] ?? '') : 0;
  if (start < 0) return undefined;
  const rest = real.slice(start);
  if (parts.length === 1) return (openEnd ? rest.startsWith(logged) : rest === logged) ? logged : undefined;
  const last = parts.at(-1) ?? '';
  const line = openEnd && last !== '' ? rest.slice(0, rest.lastIndexOf(last) + last.length) : rest;
  return matchesRedacted(logged, line) ? line : undefined;
}

/** Whether the text has a redacted line that none of the `real` versions has too. Some files do hold the word. */
export function isStillRedacted(text: string, real: string[]): boolean {
  if (!isRedacted(text)) return false;
  const known = new Set(real.flatMap((version) => version.split('\n').filter(isRedacted)));
  return text.split('\n').some((line) => isRedacted(line) && !known.has(line));
}
