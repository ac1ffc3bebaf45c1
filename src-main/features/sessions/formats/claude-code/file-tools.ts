// What Read, Write, Edit, MultiEdit and NotebookEdit saw and changed.
import { fields, type JsonFields, number, objects, string, strings } from '../../files/json';
import type { ChangeEvent, FileEdit, FileEvent, Hunk, SeenContent, Span } from '../../shared/events';
import { toHunk } from '../../tools/hunks';
import { parseNumberedLines, toPreImage, toReadEvent, toSeenLines, toSeenText } from '../../tools/seen-content';
import type { ClaudeCall, ClaudeResult } from './calls';

/** Undefined if the records do not say what the tool did. */
type FileTool = (path: string, call: ClaudeCall, result: ClaudeResult, span: Span) => FileEvent[] | undefined;

/** Without a range, Read shows at most this many lines. */
const MAX_READ_LINES = 2000;
const NUMBERED = /^\s*(\d+)[\t→]([^]*)$/;

export function parseClaudeRead(details: JsonFields): SeenContent {
  const file = fields(details.file);
  const text = string(file.content);
  if (details.type !== 'text' || text === undefined || file.truncated) return { form: 'present' };
  const first = Math.max(1, number(file.startLine) ?? 1);
  if (first === 1 && file.numLines === file.totalLines) return toSeenText(text);
  // A read that starts past the end shows no line, which is not the same as one empty line.
  return number(file.numLines) === 0 ? { form: 'present' } : toSeenLines(first, text);
}

/** Parses the text that the LLM was shown: each line after its number. */
function parseNumberedText(shown: string, input: JsonFields): SeenContent {
  const uncut = input.limit === undefined && !/truncated/i.test(shown.slice(-400));
  return parseNumberedLines(shown, NUMBERED, (lines) => uncut && lines < MAX_READ_LINES);
}

/** The lines around a change that Claude Code noticed but did not make. */
export function parseEditSnippet({ snippet, rereadEntry }: JsonFields): SeenContent {
  const shown = string(snippet) ?? '';
  const seen = parseNumberedLines(shown, NUMBERED, () => false);
  if (seen.form !== 'lines' || /truncated\]/.test(shown)) return { form: 'present' };
  const text = seen.lines.join('\n');
  const unseen = (number(fields(rereadEntry).contentLength) ?? Infinity) - text.length;
  if (seen.first === 1 && (unseen === 0 || unseen === 1)) return { form: 'text', text, trimmed: true };
  // Like its diffs, a snippet may show a tab as two spaces.
  return text.includes('  ') && !text.includes('\t') ? { form: 'present' } : seen;
}

const read: FileTool = (path, { input }, { details, text }, span) => {
  const seen = details.type === undefined ? parseNumberedText(text, input) : parseClaudeRead(details);
  return [toReadEvent(path, span, seen)];
};

function textOrPresent(text: unknown): SeenContent {
  // Some versions log an empty pre-image in place of one that is too long.
  return typeof text === 'string' && text !== '' ? toSeenText(text) : { form: 'present' };
}

const write: FileTool = (path, { input }, { details, text: reply }, span) => {
  const text = string(details.content) ?? string(input.content);
  if (text === undefined) return undefined;
  const created = details.type === 'create' || (details.type === undefined && reply.startsWith('File created'));
  const change: ChangeEvent = { kind: 'write', ...span, path, text };
  if (created) return [toPreImage(path, span, { form: 'absent' }), change];
  return details.type === 'update' || /has been updated/.test(reply)
    ? [toPreImage(path, span, textOrPresent(details.originalFile)), change]
    : [change];
};

export function parseStructuredPatch(patch: unknown): Hunk[] {
  // These hunks have context, so a side with no lines is an empty file, whichever start is given for it.
  const start = (line: unknown, length: unknown): number => (number(length) === 0 ? 0 : (number(line) ?? 1));
  return objects(patch).map(({ oldStart, oldLines, newStart, newLines, lines }) =>
    toHunk({ oldStart: start(oldStart, oldLines), newStart: start(newStart, newLines) }, strings(lines)),
  );
}

const edit: FileTool = (path, { input }, { details }, span) => {
  const asked = objects(details.edits ?? input.edits ?? [input]);
  const replacements = asked.flatMap((part) => {
    const old = string(details.oldString) ?? string(part.old_string);
    const replacement = string(details.newString) ?? string(part.new_string);
    const all = (details.replaceAll ?? part.replace_all) === true;
    return old === undefined || replacement === undefined ? [] : { old, new: replacement, all };
  });
  const [first] = replacements;
  if (!first || replacements.length < asked.length) return undefined;
  if (first.old === '' && replacements.length === 1)
    return [{ kind: 'write', ...span, path, text: first.new, probablyNew: true }];

  const hunks = parseStructuredPatch(details.structuredPatch);
  // Where straight quotes matched curly ones, curly ones were written, and only the diff shows that.
  const requoted = hunks.length > 0 && first.old !== (input.old_string ?? first.old) && /[‘’“”]/.test(first.old);
  const change: FileEdit = requoted ? { form: 'loose-diff', hunks } : { form: 'replace', replacements, hunks };
  const original = details.originalFile ?? details.originalFileContents;
  const before: SeenContent = first.old === '' ? { form: 'absent' } : textOrPresent(original);
  return [toPreImage(path, span, before), { kind: 'edit', ...span, path, edit: change }];
};

const notebookEdit: FileTool = (path, _, { details }, span) => {
  if (details.error) return [];
  const text = string(details.updated_file);
  return text
    ? [toPreImage(path, span, textOrPresent(details.original_file)), { kind: 'write', ...span, path, text }]
    : undefined;
};

export const CLAUDE_FILE_TOOLS = new Map<string, FileTool>([
  ['Read', read],
  ['Write', write],
  ['Edit', edit],
  ['MultiEdit', edit],
  ['NotebookEdit', notebookEdit],
]);
