// Tools from outside an agent whose effects on files are known: those of an ACP editor such as Zed, which take the
// place of the agent's own, and those of the MCP filesystem server.
import { relativeToRoot, resolveRecorded } from '../../../lib/paths';
import { type JsonFields, number, objects, parseFields, string, strings } from '../files/json';
import type { CommandEvent, SeenContent, SessionEvent, Span } from '../shared/events';
import { parseHunks } from './hunks';
import { toReadEvent, toSeenLines, toSeenText } from './seen-content';

export interface McpCall extends Span {
  name: string;
  input: JsonFields;
  output: string;
  cwd: string;
}

/** Undefined if the call and its answer are not those of this tool. `path` is the file that the call names. */
type ToolParser = (call: McpCall, path: string) => SessionEvent[] | undefined;

const PRESENT: SeenContent = { form: 'present' };
const ACP_FAILURE = /^(\w+ file failed: |The user has left the building)/;
const ACP_REMINDER = /\n\n<system-reminder>\n[^]*?<\/system-reminder>\s*$/;
const ACP_RANGE = /\n\n<file-read-info>.*<\/file-read-info>$/;
/** Claude Code cuts the answer of any MCP tool that is too long. */
const isTruncated = (output: string): boolean =>
  /\[OUTPUT TRUNCATED|<persisted-output>|exceeds maximum allowed tokens/.test(output);

const acpRead: ToolParser = ({ input, output, start, end }, path) => {
  const shown = output.replace(ACP_REMINDER, '');
  const text = shown.replace(ACP_RANGE, '');
  const first = Math.max(1, number(input.offset) ?? 1);
  const isWhole = first === 1 && input.limit === undefined && text === shown;
  const seen = isWhole ? toSeenText(text) : toSeenLines(first, text.replace(/\n$/, ''));
  return [toReadEvent(path, { start, end }, isTruncated(output) ? PRESENT : seen)];
};

const write: ToolParser = ({ input, start, end }, path) => {
  const text = string(input.content);
  return text === undefined ? undefined : [{ kind: 'write', start, end, path, text }];
};

const acpEdit: ToolParser = ({ input, output, start, end }, path) => {
  const asked = objects(input.edits ?? [input]);
  const replacements = asked.flatMap((edit) => {
    const old = string(edit.old_string);
    const added = string(edit.new_string);
    return old === undefined || added === undefined ? [] : { old, new: added, all: edit.replace_all === true };
  });
  if (replacements.length === 0 || replacements.length < asked.length) return undefined;
  return [{ kind: 'edit', start, end, path, edit: { form: 'replace', replacements, hunks: parseHunks(output) ?? [] } }];
};

const ACP_TOOLS = new Map<string, ToolParser>([
  ['read', acpRead],
  ['write', write],
  ['edit', acpEdit],
  ['multi-edit', acpEdit],
  ['multiedit', acpEdit],
]);

const serverRead: ToolParser = ({ name, input, output, start, end }, path) => {
  // Many servers have a `read_file`, and not all of them read this machine's files.
  if (!/read_text_file$|file_?system|(^|_)fs_/i.test(name)) return undefined;
  const isPart = input.head !== undefined;
  const seen = isPart ? toSeenLines(1, output) : toSeenText(output);
  return [toReadEvent(path, { start, end }, input.tail !== undefined || isTruncated(output) ? PRESENT : seen)];
};

/** The server matches loosely and converts line endings, so only the diff that it answers with says what it did. */
const serverEdit: ToolParser = ({ input, output, start, end }, path) => {
  const diff = /^(`{3,})diff\n([^]*\n)\1\s*$/.exec(output)?.[2];
  const hunks = diff === undefined ? undefined : parseHunks(diff);
  if (!hunks) return undefined;
  if (input.dryRun === true || hunks.length === 0) return [];
  return [{ kind: 'edit', start, end, path, edit: { form: 'loose-diff', hunks, toLineFeeds: true } }];
};

const serverMove: ToolParser = ({ input, output, cwd, start, end }, path) => {
  const to = string(input.destination);
  if (to === undefined || !output.startsWith('Successfully moved ')) return undefined;
  // It moves folders as well as files, as `mv` does.
  const quoted = [path, resolveRecorded(cwd, to)].map((word) => `'${word.replaceAll("'", "'\\''")}'`);
  return [{ kind: 'command', start, end, cwd, text: `mv -T ${quoted.join(' ')}`, exitCode: 0 }];
};

const serverWrite: ToolParser = (call, path) =>
  call.output.startsWith('Successfully wrote to ') ? write(call, path) : undefined;

const SERVER_TOOLS: [RegExp, ToolParser][] = [
  [/(^|_)read(_text)?_file$/, serverRead],
  [/(^|_)write_file$/, serverWrite],
  [/(^|_)edit_file$/, serverEdit],
  [/(^|_)move_file$/, serverMove],
  [/(^|_)(create_directory|directory_tree|list_directory\w*|search_files|get_file_info|read_media_file)$/, () => []],
];

const parseAcpName = (name: string): string | undefined => /^mcp__acp__(.+)$/.exec(name)?.[1]?.toLowerCase();

/** The file that a call of one of these tools names. */
export function findMcpPath({ name, input, cwd }: Pick<McpCall, 'name' | 'input' | 'cwd'>): string | undefined {
  const isKnown = ACP_TOOLS.has(parseAcpName(name) ?? '') || SERVER_TOOLS.some(([pattern]) => pattern.test(name));
  const [target] = strings([input.file_path, input.abs_path, input.path, input.source]);
  return isKnown && target !== undefined ? resolveRecorded(cwd, target) : undefined;
}

/** The events of a successful call. Undefined for any other tool, or if its result is not understood. */
export function parseMcpCall(given: McpCall): SessionEvent[] | undefined {
  const path = findMcpPath(given);
  if (path === undefined) return undefined;
  const acp = ACP_TOOLS.get(parseAcpName(given.name) ?? '');
  if (acp) return ACP_FAILURE.test(given.output) ? [] : acp(given, path);

  // Some agents log the server's structured answer, which wraps the text.
  const wrapped = given.output.startsWith('{"content":') ? parseFields(given.output) : {};
  const call = { ...given, output: (Object.keys(wrapped).length === 1 && string(wrapped.content)) || given.output };
  const events = SERVER_TOOLS.find(([pattern]) => pattern.test(call.name))?.[1](call, path);
  // A server in a container knows the project by another path, so a change elsewhere may have been one to the project.
  const isElsewhere =
    relativeToRoot(call.cwd, path) === undefined && events?.some(({ kind }) => kind !== 'observation');
  const { start, end, name } = call;
  return events && isElsewhere
    ? [...events, { kind: 'barrier', start, end, what: `the tool ${name}`, paths: [], gap: true }]
    : events;
}

export const isAcpShell = (name: string): boolean => parseAcpName(name) === 'bash';

export function parseAcpOutcome(answer: string): Pick<CommandEvent, 'exitCode' | 'output'> {
  const [head, code] = /^Exited with code (\d+)\. ?Final output:(?:\n\n|$)/.exec(answer) ?? [];
  if (head === undefined) return {};
  const isWhole =
    !isTruncated(answer) && !/Command output was too long, so it was truncated to \d+ bytes\.$/.test(answer);
  return { exitCode: Number(code), output: isWhole ? answer.slice(head.length) : undefined };
}
