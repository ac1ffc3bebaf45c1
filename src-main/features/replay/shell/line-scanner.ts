// Scans texts line by line. A script is run again after each small edit, so only what differs from its last version is read.
import { bisect } from '../../../lib/collections';

const MAX_CACHED_CHARACTERS = 8 << 20;

interface ScannedText<Finding> {
  text: string;
  /** With the offset of each line. */
  found: { at: number; finding: Finding }[];
}

/** The greatest length, up to `most`, for which two texts agree. `agree` compares one stretch of them. */
function sharedLength(most: number, agree: (from: number, to: number) => boolean): number {
  let known = 0;
  return bisect(most, (at) => agree(known, at + 1) && (known = at + 1) > 0);
}

export class LineScanner<Finding> {
  private readonly latest = new Map<string, ScannedText<Finding>>();
  private characters = 0;

  constructor(private readonly scanLine: (line: string) => Finding | null) {}

  /** The findings in the order of the lines. */
  scan(name: string, text: string): Finding[] {
    if (this.characters > MAX_CACHED_CHARACTERS) {
      this.latest.clear();
      this.characters = 0;
    }
    const { text: old, found: before } = this.latest.get(name) ?? { text: '', found: [] };
    const shorter = Math.min(old.length, text.length);
    const head = sharedLength(shorter, (from, to) => old.slice(from, to) === text.slice(from, to));
    const fromEnd = (of: string, from: number, to: number): string => of.slice(of.length - to, of.length - from);
    const tail = sharedLength(shorter - head, (from, to) => fromEnd(old, from, to) === fromEnd(text, from, to));
    // The lines that start from `start` up to `end` are new. The others lie, with the line feed before them, in what is shared.
    const start = head === 0 ? 0 : text.lastIndexOf('\n', head - 1) + 1;
    const end = text.indexOf('\n', text.length - tail) + 1 || text.length + 1;

    const found = before.filter(({ at }) => at < start);
    let at = start;
    for (const line of text.slice(start, end - 1).split('\n')) {
      const finding = this.scanLine(line);
      if (finding) found.push({ at, finding });
      at += line.length + 1;
    }
    const growth = text.length - old.length;
    for (const { at, finding } of before) if (at + growth >= end) found.push({ at: at + growth, finding });
    this.latest.set(name, { text, found });
    this.characters += growth;
    return found.map(({ finding }) => finding);
  }
}
