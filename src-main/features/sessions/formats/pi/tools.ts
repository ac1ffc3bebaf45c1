// What pi's read, write, edit and bash saw and changed.
import { normalizeText } from '../../../../lib/node/text';
import { isWindowsPath, resolveRecorded } from '../../../../lib/paths';
import { fields, type JsonFields, number, objects, parseFields, string } from '../../files/json';
import type { SessionBuilder, SessionHeader } from '../../reading/builder';
import type { CommandEvent, FileEdit, Hunk, Observation, SeenContent } from '../../shared/events';
import { addForeignCall } from '../../tools/foreign-tools';
import { toReadEvent, toSeenBytes, toSeenLines } from '../../tools/seen-content';
import { addCallEntry, addUnknownOutcome, type LoggedCall } from '../../tools/tool-calls';

const READ_ONLY_TOOLS = /^(grep|find|ls|tool_search)$/;
const NEVER_RAN = /^(Skipped due to|Validation failed|Tool \S+ not found|Tool execution was blocked)/;
const SAYS_ENDING = /Command (exited|timed out|aborted|terminated|failed|was killed)|aborted/i;
const READ_TRAILER = /\n\n(\[[^\n]*Use offset=\d+[^\n]*\]|\.\.\. \([^\n]*(not shown|truncated)[^\n]*\))$/;
const NOT_TEXT = /^(Read image file \[|\[Line \d+ is [^\n]*exceeds)/;
const OUTPUT_CUT = /\[Showing (lines|last) [^\n]*Full output: /;

function parseRead({ input, output }: LoggedCall): SeenContent {
  const trailer = READ_TRAILER.exec(output.slice(-400))?.[0] ?? '';
  if (NOT_TEXT.test(output) || /lines were truncated/.test(trailer)) return { form: 'present' };
  const first = Math.max(1, number(input.offset) ?? 1);
  if (first === 1 && trailer === '') return toSeenBytes(output);
  return toSeenLines(first, output.slice(0, output.length - trailer.length));
}

/** The diff is an excerpt with a line number on each row: of the new file for an added line, else of the old one. */
function parseNumberedDiff(diff: string): Hunk[] {
  const hunks: Hunk[] = [];
  let hunk: Hunk | undefined;
  let grown = 0;
  for (const row of diff.split('\n')) {
    const [, mark, line, text] = /^([ +-]) *(\d+) ([^]*)$/.exec(row) ?? [];
    if (mark === undefined) hunk = undefined;
    else {
      const before = Number(line) - 1 - (mark === '+' ? grown : 0);
      if (!hunk) hunks.push((hunk = { at: { before, after: before + grown }, lines: [] }));
      hunk.lines.push(`${mark}${text}\n`);
      if (mark === '+') grown++;
      if (mark === '-') grown--;
    }
  }
  return hunks.filter(({ lines }) => lines.some((line) => line[0] !== ' '));
}

/** The form in which pi compares texts when an edit does not match exactly. */
function normalizeForMatching(text: string): string {
  return text
    .normalize('NFKC')
    .replace(/[\u2018-\u201b]/g, "'")
    .replace(/[\u201c-\u201f]/g, '"')
    .replace(/[\u2010-\u2015\u2212]/g, '-')
    .split('\n')
    .map((line) => line.trimEnd())
    .join('\n');
}

function toText(seen: SeenContent | undefined): string {
  if (seen?.form === 'bytes') return normalizeText(Buffer.from(seen.bytes).toString());
  if (seen?.form === 'lines') return seen.lines.join('\n');
  return seen?.form === 'text' ? seen.text : '';
}

function parseOutcome({ status, output }: LoggedCall, details: JsonFields): Pick<CommandEvent, 'exitCode' | 'output'> {
  const [trailer = '', code] = /\n*Command exited with code (\d+)$/.exec(output.slice(-60)) ?? [];
  if (status !== 'done' && code === undefined) return {};
  const printed = status === 'done' ? output : output.slice(0, -trailer.length);
  const cut = fields(details.truncation).truncated === true || OUTPUT_CUT.test(output.slice(-600));
  return {
    exitCode: status === 'done' ? 0 : Number(code),
    output: cut ? undefined : printed.replace(/^\(no output\)$/, ''),
  };
}

export class PiTools {
  /** What was last read of each file that has not been changed since. */
  private readonly lastRead = new Map<string, Observation>();

  constructor(
    private readonly builder: SessionBuilder,
    private readonly header: Pick<SessionHeader, 'root'>,
  ) {}

  add(given: LoggedCall, details: JsonFields): void {
    const { builder } = this;
    const call: LoggedCall =
      given.status === 'failed' && NEVER_RAN.test(given.output) ? { ...given, status: 'refused' } : given;
    const { name, input, start, end } = call;
    const path = /^(read|write|edit)$/.test(name) ? this.resolvePath(string(input.path ?? input.file_path)) : undefined;
    const isShell = name === 'bash' || (name === 'powershell' && isWindowsPath(this.header.root));
    const text = isShell ? string(input.command) : undefined;
    // An extension that blocks a command may give any reason.
    const blocked = text !== undefined && call.status === 'failed' && !SAYS_ENDING.test(call.output);
    addCallEntry(builder, blocked ? { ...call, status: 'refused' } : call, path === undefined ? [] : [path], text);
    if (call.status === 'refused' || READ_ONLY_TOOLS.test(name)) return;

    if (text !== undefined) {
      builder.event({ kind: 'command', start, end, text, cwd: this.header.root, ...parseOutcome(call, details) });
    } else if (path === undefined) addForeignCall(builder, { ...call, cwd: this.header.root });
    else if (name === 'read') this.addRead(call, path);
    else if (call.status === 'done') this.addChange(call, path, details);
    else if (call.status === 'unfinished' || /aborted/i.test(call.output)) addUnknownOutcome(builder, call, [path]);
  }

  /** A script can only act through other tools. The log has those calls, but neither their output nor their order. */
  addScript(script: LoggedCall, { nestedCalls, details }: JsonFields): void {
    const { builder } = this;
    const { start, end } = script;
    addCallEntry(builder, script);
    const { calls, complete } = fields(nestedCalls);
    const { calls: shown } = fields(details);
    const calledNothing = Array.isArray(shown) && shown.length === 0;
    if (complete !== true && !calledNothing) {
      builder.notice('missing', 'The log may not have every tool call that a script made');
      builder.gap(script, 'a script whose calls are not all in the log');
    }
    const acting = objects(calls).filter(({ name }) => name !== 'read' && !READ_ONLY_TOOLS.test(string(name) ?? ''));
    const paths = acting.map((nested) =>
      nested.name === 'bash' ? undefined : this.resolvePath(string(fields(nested.arguments).path)),
    );
    const inAnyOrder = !paths.includes(undefined) && new Set(paths).size === paths.length;
    for (const [index, nested] of acting.entries()) {
      const name = string(nested.name) ?? '';
      const input = fields(nested.arguments);
      const path = paths[index];
      const status = nested.status === 'ok' ? 'done' : 'failed';
      const call: LoggedCall = { ...script, key: `${script.key}-${index}`, name, input, status, output: '' };
      const text = name === 'bash' ? string(input.command) : undefined;
      if (text === undefined) this.add(call, {});
      else {
        addCallEntry(builder, call, [], text);
        builder.event({ kind: 'command', start, end, text, cwd: this.header.root });
      }
      if (path === undefined || (inAnyOrder && status === 'done')) continue;
      builder.barrier(script, 'a script that called tools', [path]);
    }
  }

  private resolvePath(typed: string | undefined): string | undefined {
    const { root } = this.header;
    const home = /^(?:[A-Z]:)?\/(?:(?:home|Users)\/[^/]+|root(?=\/|$))/.exec(root)?.[0] ?? '/~';
    const expanded = typed?.replace(/^@/, '').replace(/^~(?=[\\/]|$)/, () => home);
    return typed && resolveRecorded(root, expanded ?? '');
  }

  private addRead(call: LoggedCall, path: string): void {
    if (call.status === 'done') this.lastRead.set(path, this.builder.event(toReadEvent(path, call, parseRead(call))));
    else if (call.output.startsWith('ENOENT')) this.builder.event(toReadEvent(path, call, { form: 'absent' }));
  }

  private addChange(call: LoggedCall, path: string, details: JsonFields): void {
    const { builder } = this;
    const { input, start, end } = call;
    const known = this.lastRead.get(path)?.seen;
    this.lastRead.delete(path);
    const content = call.name === 'write' ? string(input.content) : undefined;
    if (content !== undefined) return void builder.event({ kind: 'write', start, end, path, text: content });

    // Some LLMs send one edit and no list, or the list as JSON text.
    const edits = typeof input.edits === 'string' ? parseFields(`{"edits":${input.edits}}`).edits : input.edits;
    const asked = [edits ?? [], 'oldText' in input ? input : []].flat().map(fields);
    const replacements = asked.flatMap(({ oldText, newText }) =>
      typeof oldText === 'string' && typeof newText === 'string'
        ? { old: normalizeText(oldText), new: normalizeText(newText), all: false }
        : [],
    );
    if (replacements.length === 0 || replacements.length < asked.length)
      return addUnknownOutcome(builder, call, [path]);
    const hunks = parseNumberedDiff(string(details.diff) ?? '');
    // All edits of a call are matched against the file as it was, so one must not find what another has put there.
    const inTurn = replacements.every(({ old }, index) =>
      replacements.slice(0, index).every((earlier) => !earlier.new.includes(old)),
    );
    const edit: FileEdit =
      inTurn || hunks.length === 0 ? { form: 'replace', replacements, hunks } : { form: 'loose-diff', hunks };
    builder.event({ kind: 'edit', start, end, path, edit });

    const text = toText(known);
    const matchesOnlyLoosely = (old: string): boolean =>
      !text.includes(old) && normalizeForMatching(text).includes(normalizeForMatching(old));
    if (text === '' || !replacements.some(({ old }) => matchesOnlyLoosely(old))) return;
    const what = 'an edit that matched loosely, after which pi normalises quotes, dashes and spaces in the whole file';
    builder.barrier(call, what, [path]);
  }
}
