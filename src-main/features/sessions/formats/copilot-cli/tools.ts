// What Copilot CLI's file tools and shell saw and changed.
import { resolveRecorded } from '../../../../lib/paths';
import { string } from '../../files/json';
import type { SessionBuilder } from '../../reading/builder';
import type { CommandEvent, FileEvent, SeenContent } from '../../shared/events';
import { addForeignCall } from '../../tools/foreign-tools';
import { parsePatchText } from '../../tools/patch-text';
import { parseNumberedLines, toReadEvent } from '../../tools/seen-content';
import { TerminalFolder } from '../../tools/terminal-folder';
import { addCallEntry, addUnknownOutcome, type LoggedCall } from '../../tools/tool-calls';
import type { CopilotTools } from './reader';

const SHELLS = /^(bash|powershell|local_shell)$/;
const FILE_TOOLS = /^(view|create|edit|str_replace|insert|str_replace_editor)$/;
/** A sub-agent's own calls are in the same log. */
const HARMLESS_TOOLS =
  /^(grep|rg|glob|web_(fetch|search)|report_intent|ask_user|task|task_complete|skill|sql|update_todo|store_memory|exit_plan_mode|show_file|fetch_copilot_cli_documentation|(read|write|list)_agents?|(read|list|stop)_(bash|powershell))$/;
const EXIT_TRAILER = /\n?<(shellId: \S+ completed|exited) with exit code (-?\d+)>$/;
const STILL_RUNNING = /<command [^\n]*shellId: ([\w-]+)[^\n]*>$/;
const ALTERED_OUTPUT = /^Output too large to read at once|<output too long|\*{6}/;

function parseView({ input, output }: LoggedCall): SeenContent | undefined {
  const rows = output.split('\n').length;
  const seen = parseNumberedLines(output, /^(\d+)\.(?: |$)([^]*)$/, (lines) => lines === rows && !input.view_range);
  if (seen.form === 'text') return seen;
  // A folder's listing has no numbers, and a file that is shown without them may itself start with a numbered list.
  if (seen.form !== 'lines' || seen.lines.length < rows) return undefined;
  // The final line feed is shown as one more line.
  return seen.lines.at(-1) === '' ? { ...seen, lines: seen.lines.slice(0, -1) } : seen;
}

function parseChange({ input, start, end }: LoggedCall, path: string): FileEvent[] | undefined {
  const text = string(input.file_text);
  if (text !== undefined) return [{ kind: 'write', start, end, path, text, probablyNew: true }];
  const old = string(input.old_str);
  const replacement = string(input.new_str ?? '');
  if (!old || replacement === undefined) return undefined;
  const replacements = [{ old, new: replacement, all: false }];
  return [{ kind: 'edit', start, end, path, edit: { form: 'replace', replacements, hunks: [] } }];
}

export class CopilotCliTools implements CopilotTools {
  private readonly terminal: TerminalFolder;
  private readonly running = new Map<unknown, CommandEvent>();
  /** Older versions keep one shell, which follows `cd`. Only the end of a command's output tells which this is. */
  private keepsShell = true;

  constructor(private readonly builder: SessionBuilder) {
    this.terminal = new TerminalFolder(builder);
  }

  add(call: LoggedCall, cwd: string): string[] {
    const { builder } = this;
    const { name, input, status } = call;
    const text = SHELLS.test(name) ? string(input.command) : undefined;
    const target = FILE_TOOLS.test(name) ? string(input.path) : undefined;
    const path = target ? resolveRecorded(cwd, target) : undefined;
    const patch = name === 'apply_patch' ? parsePatchText(string(input.input ?? input.patch) ?? '', cwd, call) : null;
    const paths = patch?.paths ?? (path === undefined ? [] : [path]);
    addCallEntry(builder, call, paths, text);
    const hasStopped = name.startsWith('stop_') || (name.startsWith('read_') && EXIT_TRAILER.test(call.output));
    if (status === 'done' && hasStopped) this.endShell(input.shellId, call.end);
    if (status === 'refused' || HARMLESS_TOOLS.test(name)) return [];

    const isView = name === 'view' || input.command === 'view';
    if (text !== undefined) this.addCommand(call, text, cwd);
    else if (patch) this.addChanges(call, patch.whole ? patch.events : undefined, paths);
    else if (path === undefined) addForeignCall(builder, { ...call, cwd });
    else if (isView) this.addView(call, path);
    else if (status !== 'failed') this.addChanges(call, parseChange(call, path), paths);
    return isView ? [] : paths;
  }

  endShell(id: unknown, time: number): void {
    const command = this.running.get(id);
    if (command) command.end = time;
    this.running.delete(id);
  }

  private addView(call: LoggedCall, path: string): void {
    const seen = call.status === 'done' ? parseView(call) : undefined;
    if (seen) this.builder.event(toReadEvent(path, call, seen));
    else if (call.status === 'failed' && call.output === 'Path does not exist')
      this.builder.event(toReadEvent(path, call, { form: 'absent' }));
  }

  private addChanges(call: LoggedCall, changes: FileEvent[] | undefined, paths: string[]): void {
    if (call.status !== 'done' || !changes) return addUnknownOutcome(this.builder, call, paths);
    for (const change of changes) this.builder.event(change);
  }

  private addCommand({ start, end, output, byUser }: LoggedCall, text: string, cwd: string): void {
    const ending = output.slice(-400);
    const [trailer = '', style, code] = EXIT_TRAILER.exec(ending) ?? [];
    const shell = STILL_RUNNING.exec(ending)?.[1];
    if (style !== undefined) this.keepsShell = style === 'exited';
    // A shell that is kept runs in a terminal, which rewraps what is printed.
    const isComplete = code !== undefined && !this.keepsShell && !ALTERED_OUTPUT.test(output);
    const command = {
      start,
      end: shell === undefined ? end : Infinity,
      text,
      exitCode: code === undefined ? undefined : Number(code),
      output: isComplete ? output.slice(0, -trailer.length) : undefined,
    };
    const event = this.terminal.addCommand(command, cwd, this.keepsShell && !byUser ? undefined : cwd);
    if (event && shell !== undefined) this.running.set(shell, event);
  }
}
