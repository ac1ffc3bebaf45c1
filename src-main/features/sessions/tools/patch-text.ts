// Parses the patches that OpenAI's LLMs write, between `*** Begin Patch` and `*** End Patch`.
import { resolveRecorded } from '../../../lib/paths';
import type { FileEvent, Hunk, Span } from '../shared/events';

export interface ParsedPatch {
  events: FileEvent[];
  /** Every file that it names. */
  paths: string[];
  /** False if some part could not be read. */
  whole: boolean;
  shown: string;
}

const OPENING = '*** Begin Patch\n';
/** The lines that may follow each kind of heading. */
const LINES: Record<string, RegExp> = {
  Add: /^(\+|\s*$)/,
  Update: /^([ +-]|@@|\*\*\* (End of File$|Move to: )|$)/,
  Delete: /^\s*$/,
};

function parseLooseHunks(lines: string[]): Hunk[] {
  const hunks: Hunk[] = [{ lines: [] }];
  for (const line of lines) {
    const hunk = hunks.at(-1) ?? { lines: [] };
    if (line.startsWith('@@')) hunks.push({ lines: [], below: line.slice(2).trim() || undefined });
    else if (line === '*** End of File') hunk.atEnd = true;
    else if (!line.startsWith('*** ')) hunk.lines.push(`${line || ' '}\n`);
  }
  return hunks.filter((hunk) => hunk.lines.length > 0);
}

/** A file in the patch may itself hold the closing words, so the last line that starts with them counts. */
function findBody(text: string): string | undefined {
  const start = text.indexOf(OPENING);
  const end = [...text.matchAll(/\n[ \t]*\*\*\* End Patch/g)].at(-1)?.index ?? -1;
  const spillsOver = /(^|\n)\+/.test(text.slice(0, start)) || /\n[+-]/.test(text.slice(end));
  return start >= 0 && end > start && !spillsOver ? text.slice(start + OPENING.length, end) : undefined;
}

export function parsePatchText(text: string, cwd: string, { start, end }: Span): ParsedPatch {
  const span = { start, end };
  const body = findBody(text.replaceAll('\r\n', '\n'));
  const patch: ParsedPatch = { events: [], paths: [], whole: body !== undefined, shown: text };
  for (const section of body?.split(/\n(?=\*\*\* (?:Add|Update|Delete) File: )/) ?? []) {
    const [heading = '', ...lines] = section.split('\n');
    const [, action = '', name] = /^\*\*\* (Add|Update|Delete) File: (.+)$/.exec(heading) ?? [];
    if (name === undefined) {
      patch.whole = false;
      continue;
    }
    patch.whole &&= lines.every((line) => LINES[action]?.test(line));
    const path = resolveRecorded(cwd, name.trim());
    patch.paths.push(path);
    if (action === 'Delete') patch.events.push({ kind: 'delete', ...span, path });
    else if (action === 'Add') {
      const added = lines.filter((line) => line.startsWith('+')).map((line) => `${line.slice(1)}\n`);
      patch.events.push({ kind: 'write', ...span, path, text: added.join(''), probablyNew: true });
    } else {
      patch.events.push({ kind: 'edit', ...span, path, edit: { form: 'loose-diff', hunks: parseLooseHunks(lines) } });
      const moveTo = /^\*\*\* Move to: (.+)$/.exec(lines[0] ?? '')?.[1];
      if (moveTo === undefined) continue;
      const to = resolveRecorded(cwd, moveTo.trim());
      patch.paths.push(to);
      if (to !== path) patch.events.push({ kind: 'move', ...span, path, to });
    }
  }
  return patch;
}
