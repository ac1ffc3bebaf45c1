// Turns each of Droid's tool calls into a transcript entry and events.
import { normalizeText } from '../../../../lib/node/text';
import { resolveRecorded } from '../../../../lib/paths';
import { type JsonFields, number, objects, parseFields, string } from '../../files/json';
import type { SessionBuilder } from '../../reading/builder';
import type { FileEvent, SeenContent } from '../../shared/events';
import type { ToolStatus } from '../../shared/session';
import { addForeignCall } from '../../tools/foreign-tools';
import { parsePatchText } from '../../tools/patch-text';
import { toReadEvent, toSeenText } from '../../tools/seen-content';
import { isRefusalText } from '../../tools/shell-tools';
import { addCallEntry, addUnknownOutcome, type LoggedCall } from '../../tools/tool-calls';

const READ_ONLY_TOOLS = /^(LS|Grep|Glob|TodoWrite|WebSearch|FetchUrl|AskUser|ExitSpecMode|Skill|ToolSearch)$/;
const FILE_TOOLS = /^(Read|Create|Edit|MultiEdit|ApplyPatch)$/;
const STOPPED = /cancell?ed|interrupted|aborted/i;
/** A read that is this long may have been cut. */
const MAX_WHOLE_LINES = 2000;

export function parseStatus(name: string, isError: boolean, output: string): ToolStatus {
  if (isError) return isRefusalText(output) ? 'refused' : 'failed';
  const isChange = name !== 'Read' && FILE_TOOLS.test(name);
  return isChange && (parseFields(output).success === false || output.startsWith('Error')) ? 'failed' : 'done';
}

/** The result is the file's text with no line numbers, so only its marks and the arguments show that it is a part. */
function parseRead({ input, output }: LoggedCall): SeenContent {
  const isPart =
    Boolean(number(input.offset)) ||
    output.split('\n').length >= Math.min(number(input.limit) ?? Infinity, MAX_WHOLE_LINES) ||
    /<system-reminder>|truncated|\[Showing lines/i.test(output);
  const isText = output !== '' && !/\.(png|jpe?g|gif|webp|pdf)$/i.test(string(input.file_path) ?? '');
  const seen = toSeenText(output);
  return isPart || !isText || seen.form !== 'text' ? { form: 'present' } : { ...seen, trimmed: true };
}

function parseReplacement(edit: JsonFields): { old: string; new: string; all: boolean }[] {
  const old = string(edit.old_str);
  const replacement = string(edit.new_str);
  if (!old || replacement === undefined) return [];
  return [{ old: normalizeText(old), new: normalizeText(replacement), all: edit.change_all === true }];
}

/** Undefined if the arguments do not say what the tool did. */
function parseFileCall(call: LoggedCall, path: string): FileEvent[] | undefined {
  const { name, input, start, end } = call;
  if (name === 'Read') return [toReadEvent(path, call, parseRead(call))];
  if (name === 'Create')
    return typeof input.content === 'string' ? [{ kind: 'write', start, end, path, text: input.content }] : undefined;
  const edits = name === 'Edit' ? [input] : objects(input.changes ?? input.edits);
  const replacements = edits.flatMap(parseReplacement);
  if (edits.length === 0 || replacements.length < edits.length) return undefined;
  return [{ kind: 'edit', start, end, path, edit: { form: 'replace', replacements, hunks: [] } }];
}

function addCommand(builder: SessionBuilder, call: LoggedCall, text: string, cwd: string): void {
  const { start, input, output, status } = call;
  const logged =
    /\[Process exited with code (\d+)\]\s*$/.exec(output) ??
    /^(?:Error: )?Command failed \(exit code: (\d+)\)/.exec(output);
  const inBackground = input.fireAndForget === true;
  const exitCode = inBackground ? undefined : number(logged?.[1]);
  addCallEntry(builder, { ...call, status: exitCode ? 'failed' : status }, [], text);
  if (status !== 'refused')
    builder.event({ kind: 'command', start, end: inBackground ? Infinity : call.end, text, cwd, exitCode });
}

export function addDroidCall(builder: SessionBuilder, call: LoggedCall, cwd: string): void {
  const { name, input, status } = call;
  if (name === 'Execute' && typeof input.command === 'string') return addCommand(builder, call, input.command, cwd);

  const isFileTool = FILE_TOOLS.test(name);
  const patch = name === 'ApplyPatch' ? parsePatchText(string(input.input ?? input.patch) ?? '', cwd, call) : undefined;
  const target = isFileTool ? string(input.file_path) : undefined;
  const paths = patch?.paths ?? (target ? [resolveRecorded(cwd, target)] : []);
  addCallEntry(builder, call, paths);
  if (status === 'refused' || name === 'Task' || READ_ONLY_TOOLS.test(name)) return;
  if (!isFileTool) return addForeignCall(builder, { ...call, cwd });

  let events: FileEvent[] | undefined;
  if (status === 'done' && patch) events = patch.whole ? patch.events : undefined;
  else if (status === 'done' && paths[0]) events = parseFileCall(call, paths[0]);
  for (const event of events ?? []) builder.event(event);
  // An edit fails before it writes. A patch, or a call that was stopped, may fail after.
  const isHarmless = name === 'Read' || (status === 'failed' && !patch && !STOPPED.test(call.output));
  if (!events && !isHarmless) addUnknownOutcome(builder, call, paths);
}
