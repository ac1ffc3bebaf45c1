// The judge's read-only tools. They are asked for in its answer and run here, so they work with every provider.
import { z } from 'zod';
import { messageOf } from '../../model/errors';
import { comparePaths } from '../../model/paths';
import { compilePattern } from '../../model/pattern';
import { byteSize, count, listSome, oneLine } from '../../model/words';
import { estimateTokens, splitText } from '../../platform/models/parts';
import { isUnder, parsePathPattern } from '../path-pattern';
import { withTimeLimit } from '../../platform/time-limit';
import { type Exhibits, nameOfPlace, type Place, SHELVES, tidyPlace } from './exhibits';

export const Look = z.object({
  tool: z.enum(['list', 'read', 'search']),
  in: z.enum(SHELVES),
  path: z.string(),
  pattern: z.string().nullable(),
  from: z.number().nullable(),
});
export type Look = z.infer<typeof Look>;

interface Seen {
  /** What was done and what came of it, in one line. It is the evidence for something that is missing. */
  summary: string;
  text: string;
  /** It asked for something that is there, or may be, but cannot be read. */
  blind?: boolean;
  /** It showed nothing, because of how it was asked. */
  failed?: boolean;
}

export type Sight = Seen & Pick<Look, 'in'>;

const SHOWN_AROUND_MATCH = 150;
const MAX_MATCHES = 5000;

/** The rows from the `from`th on that fit, and a note on how to get the rest. */
function page(rows: string[], from: number | null, tokens: number): { text: string; range: string } {
  const first = Math.min(Math.max(1, Math.floor(from ?? 1)), rows.length + 1);
  let last = first - 1;
  for (let used = 0; last < rows.length; last++) {
    used += estimateTokens(rows[last] ?? '') + 1;
    if (used > tokens && last >= first) break;
  }
  const more = last < rows.length ? [`[There is more. Go on with from = ${last + 1}.]`] : [];
  const range = first === 1 && last === rows.length ? '' : ` (rows ${first} to ${last} of ${rows.length})`;
  return { text: [...rows.slice(first - 1, last), ...more].join('\n'), range };
}

function placesOf(exhibits: Exhibits, place: Place): Place[] {
  if (place.in === 'message' || place.in === 'log') return [place];
  const { literal, glob } = parsePathPattern(place.path || '.');
  const matches = (name: string): boolean => isUnder(literal, name.normalize()) || glob?.matches(name) === true;
  const names = withTimeLimit('The glob', () => [...exhibits.folder(place.in).entries.keys()].filter(matches));
  return names.sort(comparePaths).map((path) => ({ in: place.in, path }));
}

function list(exhibits: Exhibits, look: Look, tokens: number): Seen {
  const { entries, leftOut } = exhibits.folder(look.in);
  const rows = placesOf(exhibits, look).map(({ path }) => {
    const entry = entries.get(path);
    return entry?.kind === 'file' ? `${path} (${byteSize(entry.content.size)})` : `${path} (a link)`;
  });
  const closed = leftOut.filter((name) => isUnder(look.path, name)).map((name) => `${name}/ (not kept)`);
  const { text, range } = page([...rows, ...closed], look.from, tokens);
  return { summary: `listed ${nameOfPlace(look)}: ${count(rows.length, 'file')}${range}`, text };
}

async function read(exhibits: Exhibits, look: Look, tokens: number): Promise<Seen> {
  const exhibit = await exhibits.open(look);
  const name = nameOfPlace(look);
  if ('unreadable' in exhibit) return { summary: `${name} ${exhibit.unreadable}`, text: '', blind: true };
  if ('absent' in exhibit) {
    return placesOf(exhibits, look).length > 0
      ? list(exhibits, look, tokens)
      : { summary: `${name} does not exist`, text: '' };
  }
  // A line that is longer than a page becomes several rows, so that all of it can be reached.
  const rows = exhibit.text.split('\n').flatMap((line) => (line.length > tokens ? splitText(line, tokens) : line));
  const { text, range } = page(rows, look.from, tokens);
  return { summary: `read ${name}${range}`, text };
}

async function search(exhibits: Exhibits, look: Look, tokens: number, signal: AbortSignal): Promise<Seen> {
  if (!look.pattern) throw new Error('It has no pattern.');
  const expression = compilePattern(/^\(\?[ims]+\)/.test(look.pattern) ? look.pattern : `(?i)${look.pattern}`);
  const places: Place[] = placesOf(exhibits, look);
  const rows: string[] = [];
  const unread: string[] = [];
  for (const place of places) {
    signal.throwIfAborted();
    const exhibit = await exhibits.open(place);
    if ('unreadable' in exhibit) unread.push(nameOfPlace(place));
    if (!('text' in exhibit)) continue;
    withTimeLimit('The pattern', () => {
      for (const [index, line] of exhibit.text.split('\n').entries()) {
        const at = rows.length < MAX_MATCHES ? line.search(expression) : -1;
        const shown = at >= 0 && line.slice(Math.max(0, at - SHOWN_AROUND_MATCH), at + 2 * SHOWN_AROUND_MATCH);
        if (shown !== false) rows.push(`${nameOfPlace(place, index + 1)}: ${shown}`);
      }
    });
  }
  const { text, range } = page(rows, look.from, tokens);
  const found = `${rows.length === MAX_MATCHES ? 'at least ' : ''}${count(rows.length, 'line')} in ${count(places.length - unread.length, 'text')}`;
  const skipped = unread.length > 0 ? `, but could not read ${listSome(unread, 4)}` : '';
  const summary = `searched ${nameOfPlace(look)} for /${oneLine(look.pattern)}/: ${found}${range}${skipped}`;
  return { summary, text, blind: unread.length > 0 && unread.length === places.length };
}

export async function takeLook(exhibits: Exhibits, given: Look, tokens: number, signal: AbortSignal): Promise<Sight> {
  const look = tidyPlace(given);
  const tool =
    look.tool === 'list' && (look.in === 'message' || look.in === 'log') ? read : { list, read, search }[look.tool];
  try {
    return { in: look.in, ...(await tool(exhibits, look, tokens, signal)) };
  } catch (error) {
    signal.throwIfAborted();
    const summary = `could not ${look.tool} ${nameOfPlace(look)}: ${oneLine(messageOf(error), 200)}`;
    return { in: look.in, summary, text: '', failed: true };
  }
}
