// What read, write, edit and apply_patch saw and changed.
import { normalizeText } from '../../../../lib/node/text';
import { resolveRecorded } from '../../../../lib/paths';
import { fields, type JsonFields, objects, string } from '../../files/json';
import type { ChangeEvent, FileEdit, FileEvent, Hunk, SeenContent } from '../../shared/events';
import { hunkText, parseHunks } from '../../tools/hunks';
import { parsePatchText } from '../../tools/patch-text';
import { parseNumberedLines, toPreImage, toReadEvent, toSeenText } from '../../tools/seen-content';
import { diffAsEdits, type LoggedCall } from '../../tools/tool-calls';

/** Undefined if the records do not say what the tool did. */
type FileTool = (call: LoggedCall & { path?: string; cwd: string; metadata: JsonFields }) => FileEvent[] | undefined;

export function parseOpencodeRead(output: string): SeenContent {
  const heading = /^Read file .+, lines \d+-\d+.*\n/.exec(output);
  const opening = heading ?? /<(?:content|file)>\n?/.exec(output);
  const listing = opening ? output.slice(opening.index + opening[0].length) : '';
  return parseNumberedLines(listing, /^(\d+)[:|] ([^]*)$/, (lines) =>
    heading ? listing.split('\n').length === lines : output.includes(`\n(End of file - total ${lines} lines)`),
  );
}

const read: FileTool = (call) =>
  call.path === undefined ||
  call.output.includes('</path>\n<type>directory') ||
  call.output.startsWith('Read directory ')
    ? []
    : [toReadEvent(call.path, call, parseOpencodeRead(call.output))];

/** Version 2 logs the diff of a write or an edit, taken after any formatter has run. */
function parseLoggedDiff(metadata: JsonFields): { hunks: Hunk[]; isNew: boolean } | undefined {
  const [file] = objects(metadata.files);
  const hunks = parseHunks(string(file?.patch) ?? '');
  return hunks?.length ? { hunks, isNew: file?.status === 'added' } : undefined;
}

function changeByDiff(call: LoggedCall, path: string, hunks: Hunk[]): FileEvent[] {
  const { start, end } = call;
  return [
    toPreImage(path, call, { form: 'present' }),
    { kind: 'edit', start, end, path, edit: { form: 'exact-diff', hunks } },
  ];
}

const write: FileTool = (call) => {
  const { path, start, end, metadata } = call;
  const diff = parseLoggedDiff(metadata);
  const written = diff?.hunks.map((hunk) => hunkText(hunk, '+'));
  const text = diff?.isNew ? written?.join('') : string(call.input.content);
  if (path === undefined || text === undefined) return undefined;
  if (diff && written?.some((part) => !text.includes(part))) return changeByDiff(call, path, diff.hunks);
  if (metadata.exists === false || diff?.isNew)
    return [toPreImage(path, call, { form: 'absent' }), { kind: 'write', start, end, path, text }];
  const change: ChangeEvent = { kind: 'write', start, end, path, text, keepsBom: true };
  return metadata.exists === true ? [toPreImage(path, call, { form: 'present' }), change] : [change];
};

/** Whether `old` was in the file exactly, given a diff from which common indentation may have been removed. */
function isExactMatch(old: string, hunks: Hunk[]): boolean {
  const lines = old.split('\n').slice(0, 20);
  const indents = new Set(lines.map((line) => /^[ \t]*/.exec(line)?.[0] ?? ''));
  const cuts = new Set(
    [...indents].flatMap((indent) => Array.from({ length: indent.length + 1 }, (_, n) => indent.slice(0, n))),
  );
  const found = hunks.map((hunk) => normalizeText(hunkText(hunk, '-')));
  return [...cuts].some((cut) => found.some((text) => text.replace(/^(?=.)/gm, cut).includes(old)));
}

/** For the versions that log a file whole, before and after. */
function changeBetween(call: LoggedCall, path: string, before: string, after: string): FileEvent[] {
  return [toPreImage(path, call, toSeenText(before)), ...diffAsEdits(path, call, before, after)];
}

const edit: FileTool = (call) => {
  const { path, start, end, input, metadata } = call;
  const old = string(input.oldString);
  const replacement = string(input.newString);
  if (path === undefined || old === undefined || replacement === undefined) return undefined;
  const diff = parseLoggedDiff(metadata);
  if (diff && !diff.isNew) return changeByDiff(call, path, diff.hunks);
  if (old === '') return [{ kind: 'write', start, end, path, text: replacement, probablyNew: true }];
  const { before, after } = fields(metadata.filediff);
  if (typeof before === 'string' && typeof after === 'string' && before !== '')
    return changeBetween(call, path, before, after);

  const hunks = parseHunks(string(metadata.diff) ?? '') ?? [];
  const replacements = [{ old: normalizeText(old), new: normalizeText(replacement), all: input.replaceAll === true }];
  const literal = hunks.length === 0 || isExactMatch(normalizeText(old), hunks);
  const change: FileEdit = literal ? { form: 'replace', replacements, hunks } : { form: 'loose-diff', hunks };
  return [toPreImage(path, call, { form: 'present' }), { kind: 'edit', start, end, path, edit: change }];
};

/** The diff is of the real bytes unless indentation was cut from it, which the lines that the patch adds show. */
function toEdit(hunks: Hunk[], patchLines: Set<string>): FileEdit {
  const added = hunks.flatMap(({ lines }) => lines.filter((line) => line[0] === '+' && line.trim() !== '+'));
  const uncut = added.some((line) => patchLines.has(line.replace(/\r?\n$/, '')));
  return { form: uncut ? 'exact-diff' : 'loose-diff', hunks };
}

const applyPatch: FileTool = (call) => {
  const { cwd, metadata } = call;
  const span = { start: call.start, end: call.end };
  const text = string(call.input.patchText) ?? '';
  const asked = parsePatchText(text, cwd, span);
  const files = objects(metadata.files);
  if (files.length === 0) return asked.whole ? asked.events : undefined;

  const patchLines = new Set(text.split(/\r?\n/));
  const events: FileEvent[] = [];
  for (const file of files) {
    const path = resolveRecorded(cwd, string(file.filePath) ?? '');
    const hunks = parseHunks(string(file.patch ?? file.diff) ?? '');
    const before = string(file.before);
    const after = string(file.after);
    const to = string(file.movePath);
    if (file.type === 'add') {
      const added = asked.events.find((event) => event.kind === 'write' && event.path === path);
      if (!added) return undefined;
      events.push(added);
    } else if (file.type === 'delete') {
      const old = before ?? hunks?.map((hunk) => hunkText(hunk, '-')).join('');
      const seen: SeenContent = old ? toSeenText(old) : { form: 'present' };
      events.push(toPreImage(path, span, seen), { kind: 'delete', ...span, path });
    } else {
      if (before !== undefined && after !== undefined) events.push(...changeBetween(call, path, before, after));
      else if (hunks?.length) events.push({ kind: 'edit', ...span, path, edit: toEdit(hunks, patchLines) });
      else if (to === undefined) return undefined;
      if (to !== undefined) events.push({ kind: 'move', ...span, path, to: resolveRecorded(cwd, to) });
    }
  }
  return events;
};

export const OPENCODE_FILE_TOOLS = new Map<string, FileTool>([
  ['read', read],
  ['write', write],
  ['edit', edit],
  ['multiedit', () => undefined],
  ['apply_patch', applyPatch],
  ['patch', applyPatch],
]);
