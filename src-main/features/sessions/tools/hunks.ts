// Parses and builds the hunks of unified diffs.
import { toLines } from '../../../lib/node/text';
import type { Hunk } from '../shared/events';

export interface HunkRange {
  oldStart: number;
  newStart: number;
}

/** A hunk from a diff's lines, which come without line feeds. */
export function toHunk({ oldStart, newStart }: HunkRange, diffLines: string[]): Hunk {
  const lines = diffLines
    .map((line, index) => (diffLines[index + 1]?.startsWith('\\') ? line : `${line || ' '}\n`))
    .filter((line) => !line.startsWith('\\'));
  // An empty side names the line before it; any other names its own first line.
  const offset = (start: number, other: string): number =>
    lines.every((line) => line.startsWith(other)) ? start : Math.max(0, start - 1);
  return { at: { before: offset(oldStart, '+'), after: offset(newStart, '-') }, lines };
}

/** The hunks of one file's unified diff, carriage returns included. Undefined if it is not whole. */
export function parseHunks(diff: string): Hunk[] | undefined {
  const lines = diff.split('\n');
  const hunks: Hunk[] = [];
  for (let at = 0; at < lines.length;) {
    const line = lines[at++] ?? '';
    const header = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/.exec(line);
    // A changed line outside a hunk shows that a header is lost, or counts too few.
    if (!header && /^(?!--- |\+\+\+ )[+-]/.test(line)) return undefined;
    if (!header) continue;
    const first = at;
    let old = Number(header[2] ?? 1);
    let added = Number(header[4] ?? 1);
    while (old > 0 || added > 0 || lines[at]?.startsWith('\\')) {
      const mark = lines[at++]?.[0];
      if (mark === undefined || !' +-\\'.includes(mark)) return undefined;
      if (mark === ' ' || mark === '-') old--;
      if (mark === ' ' || mark === '+') added--;
    }
    if (old < 0 || added < 0) return undefined;
    hunks.push(toHunk({ oldStart: Number(header[1]), newStart: Number(header[3]) }, lines.slice(first, at)));
  }
  return hunks.length > 0 || diff.trim() === '' ? hunks : undefined;
}

const CONTEXT_LINES = 3;

/** One hunk that turns a whole text into another. */
export function hunksBetween(before: string, after: string): Hunk[] {
  if (before === after) return [];
  const old = toLines(before);
  const now = toLines(after);
  const shorter = Math.min(old.length, now.length);
  let head = 0;
  let tail = 0;
  while (head < shorter && old[head] === now[head]) head++;
  while (tail < shorter - head && old.at(-1 - tail) === now.at(-1 - tail)) tail++;
  const first = Math.max(0, head - CONTEXT_LINES);
  const marked = (mark: string, lines: string[]): string[] => lines.map((line) => mark + line);
  const lines = [
    ...marked(' ', old.slice(first, head)),
    ...marked('-', old.slice(head, old.length - tail)),
    ...marked('+', now.slice(head, now.length - tail)),
    ...marked(' ', old.slice(old.length - tail, old.length - tail + CONTEXT_LINES)),
  ];
  return [{ at: { before: first, after: first }, lines }];
}

/** The text that a hunk finds (`-`) or leaves (`+`). */
export function hunkText({ lines }: Hunk, side: '-' | '+'): string {
  return lines.map((line) => (line[0] === ' ' || line[0] === side ? line.slice(1) : '')).join('');
}
