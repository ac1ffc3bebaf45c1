// The LLM judge's read-only tools. It calls them in its JSON answer, so they work with every provider.
import { z } from 'zod';
import { errorMessage } from '../../../lib/errors';
import { withTimeLimit } from '../../../lib/node/time-limit';
import { comparePaths } from '../../../lib/paths';
import { compilePattern } from '../../../lib/pattern';
import { count, formatBytes, listSome, oneLine } from '../../../lib/words';
import { estimateTokens, splitText } from '../../../platform/llm/tokens';
import { isUnder, parsePathPattern } from '../path-pattern';
import {
  describeSource,
  EVIDENCE_SOURCES,
  type EvidencePath,
  type EvidenceStore,
  normalizeSource,
} from './evidence-store';

export const JudgeToolCall = z.object({
  tool: z.enum(['list', 'read', 'search']),
  in: z.enum(EVIDENCE_SOURCES),
  path: z.string(),
  pattern: z.string().nullable(),
  from: z.number().nullable(),
});
export type JudgeToolCall = z.infer<typeof JudgeToolCall>;

interface ToolOutput {
  /** The call and its outcome in one line. It serves as the evidence that something is missing. */
  summary: string;
  text: string;
  /** The call asked for something that exists, or may exist, but cannot be read. */
  unreadable?: boolean;
  /** The call itself was invalid, and so showed nothing. */
  failed?: boolean;
}

export type JudgeToolResult = ToolOutput & Pick<JudgeToolCall, 'in'>;

const SHOWN_AROUND_MATCH = 150;
const MAX_MATCHES = 5000;

/** The rows from the `from`th on that fit, and a note on how to get the rest. */
function paginate(rows: string[], from: number | null, tokens: number): { text: string; range: string } {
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

function matchPaths(store: EvidenceStore, place: EvidencePath): EvidencePath[] {
  if (place.in === 'message' || place.in === 'log') return [place];
  const { literal, glob } = parsePathPattern(place.path || '.');
  const matches = (name: string): boolean => isUnder(literal, name.normalize()) || glob?.matches(name) === true;
  const names = withTimeLimit('The glob', () => [...store.folder(place.in).entries.keys()].filter(matches));
  return names.sort(comparePaths).map((path) => ({ in: place.in, path }));
}

function list(store: EvidenceStore, call: JudgeToolCall, tokens: number): ToolOutput {
  const { entries, leftOut } = store.folder(call.in);
  const rows = matchPaths(store, call).map(({ path }) => {
    const entry = entries.get(path);
    return entry?.kind === 'file' ? `${path} (${formatBytes(entry.content.size)})` : `${path} (a link)`;
  });
  const closed = leftOut.filter((name) => isUnder(call.path, name)).map((name) => `${name}/ (not kept)`);
  const { text, range } = paginate([...rows, ...closed], call.from, tokens);
  return { summary: `listed ${describeSource(call)}: ${count(rows.length, 'file')}${range}`, text };
}

async function read(store: EvidenceStore, call: JudgeToolCall, tokens: number): Promise<ToolOutput> {
  const file = await store.open(call);
  const name = describeSource(call);
  if ('unreadable' in file) return { summary: `${name} ${file.unreadable}`, text: '', unreadable: true };
  if ('absent' in file) {
    if (matchPaths(store, call).length > 0) return list(store, call, tokens);
    return { summary: `${name} does not exist`, text: '' };
  }
  // A line that is longer than a page becomes several rows, so that all of it can be reached.
  const rows = file.text.split('\n').flatMap((line) => (line.length > tokens ? splitText(line, tokens) : line));
  const { text, range } = paginate(rows, call.from, tokens);
  return { summary: `read ${name}${range}`, text };
}

async function search(
  store: EvidenceStore,
  call: JudgeToolCall,
  tokens: number,
  signal: AbortSignal,
): Promise<ToolOutput> {
  if (!call.pattern) throw new Error('It has no pattern.');
  const expression = compilePattern(/^\(\?[ims]+\)/.test(call.pattern) ? call.pattern : `(?i)${call.pattern}`);
  const places: EvidencePath[] = matchPaths(store, call);
  const rows: string[] = [];
  const unread: string[] = [];
  for (const place of places) {
    signal.throwIfAborted();
    const file = await store.open(place);
    if ('unreadable' in file) unread.push(describeSource(place));
    if (!('text' in file)) continue;
    withTimeLimit('The pattern', () => {
      for (const [index, line] of file.text.split('\n').entries()) {
        const at = rows.length < MAX_MATCHES ? line.search(expression) : -1;
        const shown = at >= 0 && line.slice(Math.max(0, at - SHOWN_AROUND_MATCH), at + 2 * SHOWN_AROUND_MATCH);
        if (shown !== false) rows.push(`${describeSource(place, index + 1)}: ${shown}`);
      }
    });
  }
  const { text, range } = paginate(rows, call.from, tokens);
  const found = `${rows.length === MAX_MATCHES ? 'at least ' : ''}${count(rows.length, 'line')} in ${count(places.length - unread.length, 'text')}`;
  const skipped = unread.length > 0 ? `, but could not read ${listSome(unread, 4)}` : '';
  const summary = `searched ${describeSource(call)} for /${oneLine(call.pattern)}/: ${found}${range}${skipped}`;
  return { summary, text, unreadable: unread.length > 0 && unread.length === places.length };
}

export async function runJudgeTool(
  store: EvidenceStore,
  given: JudgeToolCall,
  tokens: number,
  signal: AbortSignal,
): Promise<JudgeToolResult> {
  const call = normalizeSource(given);
  const tool =
    call.tool === 'list' && (call.in === 'message' || call.in === 'log') ? read : { list, read, search }[call.tool];
  try {
    return { in: call.in, ...(await tool(store, call, tokens, signal)) };
  } catch (error) {
    signal.throwIfAborted();
    const summary = `could not ${call.tool} ${describeSource(call)}: ${oneLine(errorMessage(error), 200)}`;
    return { in: call.in, summary, text: '', failed: true };
  }
}
