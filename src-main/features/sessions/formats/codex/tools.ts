// The effects of Codex's tool calls. One action can be logged three times: as a call, as its output, and as a
// structured record. The structured record wins where there is one. Scripts are never run or parsed for their effects.
import { contentText, fields, type JsonFields, number, parseFields, string, strings } from '../../files/json';
import type { SessionBuilder } from '../../reading/builder';
import type { CommandEvent, Span } from '../../shared/events';
import { type ToolStatus, USER_SHELL } from '../../shared/session';
import { toCommandLine } from '../../tools/command-line';
import { addForeignCall, addForeignTool } from '../../tools/foreign-tools';
import { type ParsedPatch, parsePatchText } from '../../tools/patch-text';
import { findCommandLine, isRefusalText } from '../../tools/shell-tools';
import { addCallEntry } from '../../tools/tool-calls';
import { resolveWorkdir } from './messages';
import { findProcessIds, parseToolOutput, toCodexOutcome } from './output';
import { parsePatchRecord } from './patches';

const SHELLS = new Set(['shell', 'shell_command', 'exec_command', 'local_shell', 'container.exec']);
const READ_ONLY_TOOLS =
  /^(update_plan|view_image|read_file|list_dir|grep_files|request_user_input|wait|web_search|tool_search|(list|read)_mcp_\w+|(spawn|wait|close|resume|list)_agents?|send_(input|message)|followup_task|(get|create|update)_goal)$/;
const NEVER_RAN =
  /^(exec_command failed|exec command rejected|patch rejected|apply_patch verification failed|failed to parse)/;
const OPENS_SHELL = /(^|[\s/])((ba|z|da|fi)?sh|pwsh|powershell)(\.exe)?( +-[-\w]+)*\s*$|^\s*(ssh|tmux)\b/;
const PATCH_BY_SHELL =
  /^\s*(?:cd (\S+) && )?apply_?patch\s+(<<-?\s*['"]?(\w+)['"]?\n[^]*\n\3|['"]?\*\*\* Begin Patch[^]*End Patch\s*['"]?)\s*$/;

export interface CodexCall extends Span {
  key: string;
  time: number;
  name: string;
  input: string;
  cwd: string;
  where?: string;
  /** `processes`: those that a script's output names as still running. */
  result?: { output: string; processes: string[] };
  /** Its command, if the record shows no output. Some versions blank that field, so the call's own output decides. */
  silent?: CommandEvent;
  /** How many structured records were found for it. */
  recorded: { commands: number; patches: number; tools: number };
}

const patchText = ({ input }: CodexCall): string => string(parseFields(input).input) ?? input;
const hasDuplicates = (names: string[]): boolean => new Set(names).size < names.length;

const lacksPatch = (call: CodexCall): boolean =>
  call.recorded.patches === 0 && call.input.includes('tools.apply_patch(');
const lacksRecords = (call: CodexCall): boolean =>
  call.recorded.commands + call.recorded.patches === 0 || lacksPatch(call);

function recordStatus(record: JsonFields, failed: boolean): ToolStatus {
  if (record.status === 'declined') return 'refused';
  return failed ? 'failed' : 'done';
}

function patchStatus(output: string): ToolStatus {
  if (/^Success\b/m.test(output)) return 'done';
  return NEVER_RAN.test(output) ? 'refused' : 'failed';
}

export class CodexTools {
  private readonly calls: CodexCall[] = [];
  private readonly byId = new Map<string, CodexCall>();
  private readonly scripts: CodexCall[] = [];
  private readonly processEnds = new Map<string, { end: number; exitCode?: number }>();
  /** The processes that are shells, so that what is typed into one is a command. */
  private readonly shells = new Set<string>();

  constructor(
    private readonly builder: SessionBuilder,
    private readonly agent?: string,
  ) {}

  addCall({ key, name, input, cwd, start, time, where }: Omit<CodexCall, 'end' | 'recorded'>): void {
    const recorded = { commands: 0, patches: 0, tools: 0 };
    const whole: CodexCall = { key, name, input, cwd, start, time, where, end: Infinity, recorded };
    const call = this.builder.texts.offload(whole, 'input');
    this.calls.push(call);
    this.byId.set(call.key, call);
    if (call.name === 'exec') this.scripts.push(call);
  }

  addOutput(id: string, output: string, end: number): CodexCall | undefined {
    const call = this.byId.get(id);
    if (!call) return undefined;
    // A script's output repeats what its records hold, and is read again only if one of those is missing.
    const kept = call.name === 'exec' && !lacksRecords(call) ? '' : output;
    call.result = this.builder.texts.offload({ output: kept, processes: findProcessIds(output) }, 'output');
    call.end = end;
    if (call.silent) {
      const { exitCode, text } = parseToolOutput(output);
      call.silent.output = toCodexOutcome(exitCode, text).output;
    }
    if (call.name === 'exec_command' && OPENS_SHELL.test(string(parseFields(call.input).cmd) ?? '')) {
      this.shells.add(parseToolOutput(output).process ?? '');
    }
    const exitCode = call.name === 'write_stdin' ? parseToolOutput(output).exitCode : undefined;
    if (exitCode !== undefined)
      this.processEnds.set(String(number(parseFields(call.input).session_id)), { end, exitCode });
    return call;
  }

  /** A record's start time is too late, so the start is taken from the call or script that caused it. */
  private findCause(id: string, began: number): CodexCall | undefined {
    const open = this.scripts.slice(-20).filter(({ start }) => start <= began + 1);
    return this.byId.get(id) ?? open.find(({ end }) => end >= began) ?? open.at(-1);
  }

  addCommandRecord(record: JsonFields, cwd: string, logged: Span): void {
    const key = string(record.id) ?? string(record.call_id) ?? '';
    const byUser = record.source === 'user_shell';
    const call = byUser ? undefined : this.findCause(key, logged.start);
    if (call) call.recorded.commands++;
    // This form stands for text sent to a running process, whose own record comes when it ends.
    if (record.source === 'unified_exec_interaction') return;
    this.processEnds.set(string(record.process_id) ?? '', { end: logged.end });
    const text = toCommandLine(record.command) ?? '';
    const span = { start: Math.min(call?.start ?? Infinity, logged.start), end: logged.end };
    const exitCode = number(record.exit_code);
    const status = recordStatus(record, exitCode !== 0);
    const output = string(record.aggregated_output) || parseToolOutput(this.byId.get(key)?.result?.output).text;
    this.builder.toolUse({ key, time: Math.max(span.start, call?.time ?? 0), agent: this.agent }, text, {
      name: byUser ? USER_SHELL : 'shell',
      input: text,
      output,
      status,
      paths: [],
      command: byUser ? undefined : text,
    });
    if (status === 'refused') return;
    const printed = string(record.aggregated_output);
    const outcome = toCodexOutcome(exitCode, printed === output ? printed : undefined);
    const command: CommandEvent = { kind: 'command', ...span, text, cwd: resolveWorkdir(cwd, record.cwd), ...outcome };
    const stored = this.builder.event(command);
    if (command.output === '' && call?.key === key) call.silent = stored;
  }

  addPatchRecord(record: JsonFields, cwd: string, logged: Span): void {
    const key = string(record.id) ?? string(record.call_id) ?? '';
    const call = this.findCause(key, logged.start);
    if (call) call.recorded.patches++;
    const span = { start: Math.min(call?.start ?? Infinity, logged.start), end: logged.end };
    const status = recordStatus(record, record.status === 'failed' || record.success === false);
    const output = `${string(record.stdout) ?? ''}${string(record.stderr) ?? ''}`;
    let patch = parsePatchRecord(fields(record.changes), cwd, span);
    // Where a patch has several sections for one file, the record keeps only one of them.
    const asked = call?.name === 'apply_patch' ? parsePatchText(patchText(call), cwd, span) : undefined;
    const listed = output.match(/^[AMD] .+$/gm)?.map((line) => line.slice(2)) ?? [];
    if (hasDuplicates(asked?.paths ?? []) || hasDuplicates(listed)) patch = asked ?? { ...patch, whole: false };
    this.addPatch({ key, time: logged.end }, patch, span, status, output);
  }

  addMcpRecord(record: JsonFields, cwd: string, span: Span): void {
    const call = this.byId.get(string(record.id) ?? '');
    if (call) call.recorded.tools++;
    const result = fields(record.result);
    const name = [string(record.server), string(record.tool) ?? 'MCP'].filter(Boolean).join('__');
    const status = record.status === 'completed' && result.isError !== true ? 'done' : 'failed';
    const input = parseFields(record.arguments);
    const output = contentText(result.content);
    // Inside a script it has no call of its own to appear in the transcript.
    if (!call && findCommandLine(name, input) !== undefined) {
      const key = string(record.id) ?? name;
      addCallEntry(this.builder, { ...span, key, name, input, output, status, agent: this.agent });
    }
    addForeignCall(this.builder, { ...span, name, input, cwd, output, status });
  }

  private finishForeign({ name, input, result, recorded, cwd, start, end }: CodexCall): void {
    if (recorded.tools > 0) return;
    const { text } = parseToolOutput(result?.output);
    // An MCP server's answer is logged as the JSON of its content blocks.
    const output = contentText(parseFields(`{"blocks":${text}}`).blocks ?? text) || text;
    const status = result ? 'done' : 'unfinished';
    addForeignCall(this.builder, { start, end, name, input: parseFields(input), cwd, output, status });
  }

  private addPatch(
    at: Pick<CodexCall, 'key' | 'time'>,
    patch: ParsedPatch,
    span: Span,
    status: ToolStatus,
    output: string,
  ): void {
    const { paths, shown: input } = patch;
    const use = { name: 'apply_patch', input, output, status, paths };
    this.builder.toolUse({ key: at.key, time: at.time, agent: this.agent }, paths.join(', '), use);
    if (status === 'refused') return;
    if (status === 'done' && patch.whole) return patch.events.forEach((event) => this.builder.event(event));
    if (status === 'done') this.builder.notice('not-understood', 'A patch could not be recovered from the log');
    // A patch that fails while writing leaves its earlier files written.
    const what = status === 'failed' ? 'a patch that failed part-way' : 'a patch whose outcome is not in the log';
    this.builder.barrier(span, what, paths, paths.length === 0);
  }

  /** Adds the calls for which no structured record came. */
  finish(): void {
    for (const call of this.calls) {
      this.builder.where = call.where;
      const recorded = call.recorded.commands + call.recorded.patches > 0;
      if (!call.result && !recorded) this.builder.notice('missing', 'A tool call has no result in the log');
      if (call.name === 'exec') this.finishScript(call);
      else if (call.name === 'write_stdin') this.finishStdin(call);
      else if (recorded) continue;
      else if (call.name === 'apply_patch') this.finishPatch(call, patchText(call), call.cwd);
      else if (SHELLS.has(call.name)) this.finishCommand(call);
      else {
        const command = findCommandLine(call.name, parseFields(call.input));
        const refused = command !== undefined && isRefusalText(parseToolOutput(call.result?.output).text);
        this.addToTranscript(call, command ?? call.input, refused ? 'refused' : 'done', command);
        if (!READ_ONLY_TOOLS.test(call.name)) this.finishForeign(call);
      }
    }
    this.builder.where = undefined;
  }

  private addToTranscript(call: CodexCall, input: string, status: ToolStatus = 'done', command?: string): void {
    const output = call.result?.output;
    this.builder.toolUse({ key: call.key, time: call.time, agent: this.agent }, input, {
      name: command === undefined ? call.name : 'shell',
      input,
      output: parseToolOutput(output).text,
      status: output === undefined ? 'unfinished' : status,
      paths: [],
      command,
    });
  }

  private finishPatch(call: CodexCall, text: string, cwd: string): void {
    const output = parseToolOutput(call.result?.output).text;
    const status = call.result ? patchStatus(output) : 'unfinished';
    const span = { start: call.start, end: Math.min(call.end, this.builder.turnEndAfter(call.start)) };
    this.addPatch(call, parsePatchText(text, cwd, span), span, status, output);
  }

  private finishCommand(call: CodexCall): void {
    const input = parseFields(call.input);
    const text = toCommandLine(input.cmd ?? input.command);
    if (text === undefined) return addForeignTool(this.builder, call.name, call);
    const cwd = resolveWorkdir(call.cwd, input.workdir ?? input.working_directory);
    const patch = PATCH_BY_SHELL.exec(text);
    if (patch) {
      const words = strings(input.command);
      const patchInput = words[0] === 'apply_patch' ? words.join('\n') : text;
      return this.finishPatch(call, patchInput, resolveWorkdir(cwd, patch[1]));
    }
    const { text: output, exitCode, process } = parseToolOutput(call.result?.output);
    const refused = exitCode === undefined && !process && (NEVER_RAN.test(output) || isRefusalText(output));
    let status: ToolStatus = process ? 'unfinished' : 'failed';
    if (exitCode === 0) status = 'done';
    this.addToTranscript(call, text, refused ? 'refused' : status, text);
    // An interrupted call returns at once, but its process may live on.
    const stopped = call.name !== 'exec_command' || exitCode !== undefined;
    const later = this.processEnds.get(process ?? 'none');
    const ending = stopped
      ? { end: call.end, ...toCodexOutcome(exitCode, output) }
      : { end: later?.end ?? Infinity, ...toCodexOutcome(later?.exitCode) };
    if (!refused) this.builder.event({ kind: 'command', start: call.start, text, cwd, ...ending });
  }

  private finishStdin(call: CodexCall): void {
    const { chars, session_id: process } = parseFields(call.input);
    const text = string(chars) ?? '';
    if (text === '') return;
    const isCommand = this.shells.has(String(number(process))) && /\w/.test(text);
    this.addToTranscript(call, text, 'done', isCommand ? text.trimEnd() : undefined);
    // The process may be a shell or an interpreter, so anything but a key press may have done anything.
    if (!/\w{2}.*\s/s.test(text)) return;
    const mayKeepTimes = /\b(mv|cp|ln|tar|unzip|rsync|touch|rename|replace|move|copy\w*|utime)\b/.test(text);
    this.builder.barrier(call, 'text typed into a running process', [], mayKeepTimes);
  }

  private finishScript(call: CodexCall): void {
    const { input, recorded } = call;
    const output = call.result?.output ?? '';
    const declined = /verification failed|reject/i.test(output);
    const lostPatch = lacksPatch(call) && !declined;
    const lostCommand =
      recorded.commands + recorded.patches === 0 && input.includes('tools.exec_command(') && !declined;
    const running = call.result?.processes.some((id) => !this.processEnds.has(id));
    // The script's text is then all that is known of its commands.
    const command = lostCommand ? input : undefined;
    if (recorded.commands + recorded.patches === 0)
      this.addToTranscript(call, input, declined ? 'refused' : 'done', command);
    if (lostPatch) this.builder.notice('not-understood', 'A patch inside a script could not be recovered');
    if (lostCommand || running) this.builder.notice('missing', 'A command inside a script has no record of its end');
    if (lostPatch || lostCommand || running) {
      const open = running || (lostCommand && !output.startsWith('Script completed'));
      const end = open ? Infinity : call.end;
      this.builder.gap({ start: call.start, end }, 'a script whose effects are not in the log');
    }
    for (const name of new Set(input.match(/\btools\.\w+/g)?.map((use) => use.slice('tools.'.length)))) {
      const known =
        ['apply_patch', 'exec_command', 'write_stdin'].includes(name) ||
        READ_ONLY_TOOLS.test(name.split('__').at(-1) ?? '');
      if (!known) addForeignTool(this.builder, name, call);
    }
  }
}
