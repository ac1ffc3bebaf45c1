// What Gemini CLI's tools saw and changed.
import { isWindowsPath, resolveRecorded } from '../../../../lib/paths';
import { fields, isoTime, type JsonFields, number, string } from '../../files/json';
import type { SessionBuilder } from '../../reading/builder';
import type { LogClock } from '../../reading/clock';
import type { CommandEvent, SeenContent, Span } from '../../shared/events';
import type { ToolStatus } from '../../shared/session';
import { addForeignCall } from '../../tools/foreign-tools';
import { toPreImage, toReadEvent, toSeenBytes, toSeenLines, toSeenText } from '../../tools/seen-content';
import { addCallEntry, addUnknownOutcome, diffAsEdits, type LoggedCall } from '../../tools/tool-calls';
import { toolResponseText } from './messages';

const READ_ONLY_TOOLS =
  /^(list_directory|glob|search_file_content|grep_search|read_many_files|google_web_search|web_fetch|write_todos|save_memory|ask_user|activate_skill|get_internal_docs|(enter|exit)_plan_mode|complete_task|update_topic|tracker_\w+|codebase_investigator|cli_help|list_background_processes|read_background_output)$/;
const DELEGATES = /^(invoke_agent|delegate_to_agent|generalist)$/;
const ENDED = /^(success|error|cancelled)$/;
const PARTIAL_READ =
  /^\s*IMPORTANT: The file content has been truncated\.\nStatus: Showing lines (\d+)-[^]*?--- FILE CONTENT \(truncated\) ---\n/;
const NOT_TEXT =
  /^(Binary content|Cannot display content|\[File content truncated|<tool_output_masked>|(Tool )?[Oo]utput (was )?too large)/;
const NEVER_RAN =
  /^(Tool ".*" not found|params[/ ]|Command (injection detected|substitution|was cancelled by user before)|Directory .* (is not|does not))/;
const SHELL_TRAILER = /\n(Error|Exit Code|Signal|Background PIDs|Process Group PGID): (.*)$/;

function parseStatus(call: JsonFields, output: string): ToolStatus {
  if (call.status === 'cancelled') return /User denied|did not allow/.test(output) ? 'refused' : 'failed';
  if (call.status === 'success') return 'done';
  return call.status === 'error' ? 'failed' : 'unfinished';
}

function parseRead(output: string, call: JsonFields): SeenContent {
  const [banner = '', first] = PARTIAL_READ.exec(output) ?? [];
  const hasMedia = Array.isArray(call.result) && call.result.length > 1;
  if (hasMedia || NOT_TEXT.test(output) || output.includes('... [truncated]')) return { form: 'present' };
  return first === undefined ? toSeenText(output) : toSeenLines(Number(first), output.slice(banner.length));
}

function parseOutcome(call: LoggedCall, display: unknown): Partial<CommandEvent> {
  let text = call.output.replace(/^<untrusted_context>\n/, '').replace(/\n<\/untrusted_context>$/, '');
  const facts = new Map<string, string>();
  for (
    let line;
    (line = SHELL_TRAILER.exec(text.slice(Math.max(0, text.lastIndexOf('\n'))))) && !facts.has(line[1] ?? '');
  ) {
    facts.set(line[1] ?? '', line[2] ?? '');
    text = text.slice(0, -line[0].length);
  }
  const has = (name: string): boolean => (facts.get(name) ?? '(none)') !== '(none)';
  const detached =
    has('Background PIDs') ||
    call.input.is_background === true ||
    /^Command (moved to|is running in) background/.test(text);
  if (detached) return { end: Infinity };
  const printed = text.startsWith('Output: ') ? text.slice('Output: '.length) : undefined;
  // Newer versions give the status only if it is not 0.
  const code = facts.get('Exit Code') ?? (printed !== undefined && call.status === 'done' ? '0' : '');
  if (has('Signal') || has('Error') || !/^\d+$/.test(code)) return {};
  // Text that went through the agent's terminal was wrapped and padded there.
  const exact =
    typeof display === 'string' &&
    printed !== undefined &&
    !/\[(\.\.\. )?(CONTENT )?truncated|output truncated/i.test(printed);
  return { exitCode: Number(code), output: exact ? printed.replace(/^\(empty\)$/, '') : undefined };
}

export class GeminiTools {
  readonly delegations: (Span & { agentId?: string; where?: string })[] = [];
  /** The calls of file tools that write, done or not. */
  readonly edits: (Span & { path: string; done: boolean })[] = [];
  private readonly open = new Map<string, { logged: JsonFields; start: number; where?: string }>();
  private readonly finished = new Set<string>();

  constructor(
    private readonly builder: SessionBuilder,
    private readonly clock: LogClock,
    private readonly root: string,
    private readonly agent?: string,
  ) {}

  /** The calls of one message, in their current state. */
  addCalls(calls: JsonFields[], messageId: string): void {
    const ended: string[] = [];
    for (const [index, logged] of calls.entries()) {
      const key = `${messageId}-${string(logged.id) ?? index}`;
      if (this.finished.has(key)) continue;
      const start = this.open.get(key)?.start ?? this.clock.advance(undefined);
      this.open.set(key, { logged, start, where: this.builder.where });
      if (ENDED.test(string(logged.status) ?? '')) ended.push(key);
    }
    for (const key of ended) this.finishCall(key, this.clock.advance(isoTime(this.open.get(key)?.logged.timestamp)));
  }

  finish(): void {
    for (const key of [...this.open.keys()]) this.finishCall(key, Infinity);
  }

  changedSince(moment: number): string[] {
    return this.edits.filter(({ start, done }) => done && start > moment).map(({ path }) => path);
  }

  private finishCall(key: string, end: number): void {
    const { builder, root, agent } = this;
    const { logged = {}, start = end, where } = this.open.get(key) ?? {};
    this.open.delete(key);
    this.finished.add(key);
    const name = string(logged.name) ?? '';
    const input = fields(logged.args);
    const output = toolResponseText(logged);
    const call: LoggedCall = {
      key,
      name,
      input,
      output,
      status: parseStatus(logged, output),
      start,
      end,
      agent,
      where,
    };
    const target = /^(read_file|write_file|replace)$/.test(name)
      ? string(input.file_path ?? input.absolute_path)
      : undefined;
    // The tool may correct the path that it was given.
    const path = target && resolveRecorded(root, string(fields(logged.resultDisplay).filePath) ?? target);
    const text = name === 'run_shell_command' ? string(input.command) : undefined;
    const outcome = text === undefined ? {} : parseOutcome(call, logged.resultDisplay);
    const waited = /^(validating|scheduled|awaiting_approval)$/.test(string(logged.status) ?? '');
    const neverBegan = text !== undefined && (waited || (call.status === 'failed' && NEVER_RAN.test(output)));
    const status = outcome.exitCode ? 'failed' : call.status;
    addCallEntry(builder, { ...call, status: neverBegan ? 'refused' : status }, path ? [path] : [], text);
    if (path && name !== 'read_file') this.edits.push({ start, end, path, done: call.status === 'done' });

    const agentId = string(logged.agentId);
    if (call.status === 'refused' || READ_ONLY_TOOLS.test(name)) return;
    if (text !== undefined) {
      const cwd = resolveRecorded(root, string(input.dir_path ?? input.directory) ?? '.');
      builder.event({ kind: 'command', start, end, text, cwd, ...outcome });
    } else if (agentId !== undefined || DELEGATES.test(name)) this.delegations.push({ start, end, agentId, where });
    else if (!path) addForeignCall(builder, { ...call, cwd: root });
    else if (name === 'read_file') {
      if (call.status === 'done') builder.event(toReadEvent(path, call, parseRead(output, logged)));
    } else if (call.status === 'done') this.addChange(call, path, fields(logged.resultDisplay));
    else if (logged.status !== 'error') addUnknownOutcome(builder, call, [path]);
  }

  /** The texts in `display` win over the arguments: matching is loose, and the user may have edited the change. */
  private addChange(call: LoggedCall, path: string, display: JsonFields): void {
    const { builder } = this;
    const { input, start, end } = call;
    const before = string(display.originalContent);
    const after = string(display.newContent);
    const created = display.isNewFile === true || /^(Successfully created|Created new file)/.test(call.output);
    // Some versions drop carriage returns from the pre-image, so only one that has them is known to be exact.
    let seen: SeenContent = { form: 'present' };
    if (before) seen = before.includes('\r') ? toSeenBytes(before) : toSeenText(before);
    builder.event(toPreImage(path, call, created ? { form: 'absent' } : seen));

    if (call.name === 'write_file' || created) {
      const text = after ?? string(input.content ?? input.new_string);
      if (text === undefined) return addUnknownOutcome(builder, call, [path]);
      const crlf = created ? isWindowsPath(this.root) : before?.includes('\r\n');
      const written = crlf ? text.replace(/\r?\n/g, '\r\n') : text;
      return void builder.event({ kind: 'write', start, end, path, text: written });
    }
    const old = string(input.old_string);
    const replacement = string(input.new_string);
    if (before !== undefined && after !== undefined) {
      for (const edit of diffAsEdits(path, call, before, after)) builder.event(edit);
    } else if (old && replacement !== undefined) {
      const all = input.allow_multiple === true || (number(input.expected_replacements) ?? 1) > 1;
      const replacements = [{ old, new: replacement, all }];
      builder.event({ kind: 'edit', start, end, path, edit: { form: 'replace', replacements, hunks: [] } });
    } else addUnknownOutcome(builder, call, [path]);
  }
}
