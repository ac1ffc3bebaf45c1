// Turns each tool part into a transcript entry and events.
import { resolveRecorded } from '../../../../lib/paths';
import { epochMs, fields, type JsonFields, number, string } from '../../files/json';
import type { SessionBuilder } from '../../reading/builder';
import type { LogClock } from '../../reading/clock';
import type { CommandEvent, Span } from '../../shared/events';
import type { ToolStatus } from '../../shared/session';
import { addForeignCall } from '../../tools/foreign-tools';
import { parsePatchText } from '../../tools/patch-text';
import { addCallEntry, addUnknownOutcome, type LoggedCall } from '../../tools/tool-calls';
import { OPENCODE_FILE_TOOLS } from './file-tools';

const READ_ONLY_TOOLS =
  /^(glob|grep|list|webfetch|websearch|codesearch|todo(read|write)|question|skill|lsp\w*|plan_(enter|exit)|invalid|batch|cd)$/;
const NEVER_RAN =
  /rejected permission|has specified a rule|called with invalid arguments|verification failed|^Permission (denied:|rejected)/;

function parseStatus({ status, error }: JsonFields): ToolStatus {
  if (status === 'error') return NEVER_RAN.test(string(error) ?? '') ? 'refused' : 'failed';
  return status === 'completed' ? 'done' : 'unfinished';
}

function parseOutcome({ status, output }: LoggedCall, metadata: JsonFields): Pick<CommandEvent, 'exitCode' | 'output'> {
  const exitCode = status === 'done' ? number(metadata.exit) : undefined;
  if (exitCode === undefined) return {};
  const cut = metadata.truncated === true || /<(bash|shell)_metadata>|\(Output was truncated|^<stdout>\n/.test(output);
  return { exitCode, output: cut ? undefined : output.replace(/^\(no output(, exit code 0)?\)$/, '') };
}

export class OpencodeTools {
  readonly delegations: (Span & { id: string; where?: string })[] = [];
  /** When the last call to end did so. Calls of one step run at the same time. */
  lastEnd = 0;
  private readonly unsure: { call: LoggedCall; paths: string[] }[] = [];

  constructor(
    private readonly builder: SessionBuilder,
    private readonly clock: LogClock,
    private readonly agent?: string,
  ) {}

  add(key: string, part: JsonFields, cwd: string, byUser: boolean): void {
    const { builder, agent } = this;
    const state = fields(part.state);
    const name = string(part.tool) ?? '';
    const input = fields(state.input);
    const metadata = fields(state.metadata);
    const status = parseStatus(state);
    const start = this.clock.advance(epochMs(fields(state.time).start));
    const end = status === 'unfinished' ? Infinity : Math.max(start, epochMs(fields(state.time).end) ?? start);
    if (end < Infinity) this.lastEnd = Math.max(this.lastEnd, end);
    const output = string(state.output ?? state.error) ?? '';
    const call: LoggedCall = { key, name, input, output, status, start, end, agent, byUser, where: builder.where };

    const tool = OPENCODE_FILE_TOOLS.get(name);
    const target = string(input.filePath);
    const patch = string(input.patchText);
    let paths: string[] = [];
    if (tool) paths = target ? [resolveRecorded(cwd, target)] : parsePatchText(patch ?? '', cwd, call).paths;
    const text = name === 'bash' || name === 'shell' ? string(input.command) : undefined;
    const outcome = text === undefined ? {} : parseOutcome(call, metadata);
    // A command that fails still completes its call. A plugin that blocks one may give any reason.
    const blocked =
      status === 'failed' &&
      !/abort|interrupt|time[ds]? ?out|exit/i.test(string(state.error) ?? '') &&
      !metadata.output;
    const neverBegan = text !== undefined && (blocked || state.status === 'pending');
    const shownStatus = outcome.exitCode ? 'failed' : status;
    addCallEntry(builder, { ...call, status: neverBegan ? 'refused' : shownStatus }, paths, text);
    // A call that is still pending has no arguments yet, and has not begun.
    if (status === 'refused' || state.status === 'pending' || READ_ONLY_TOOLS.test(name)) return;

    if (text !== undefined) {
      const folder = resolveRecorded(cwd, string(input.workdir) ?? '.');
      // A command that was moved to the background outlives its call.
      const until = metadata.status === 'running' ? Infinity : end;
      builder.event({ kind: 'command', start, end: until, text, cwd: folder, ...outcome });
    } else if (name === 'task')
      this.delegations.push({ start, end, id: string(metadata.sessionId) ?? '', where: call.where });
    else if (!tool) addForeignCall(builder, { ...call, cwd });
    else {
      const events = status === 'done' ? tool({ ...call, path: paths[0], cwd, metadata }) : undefined;
      for (const event of events ?? []) builder.event(event);
      // An edit fails before it writes. A patch, or a call that was stopped, may fail after.
      const harmless = name === 'read' || (status === 'failed' && patch === undefined && !/abort/i.test(output));
      if (!events && !harmless) this.unsure.push({ call, paths });
    }
  }

  finish(): void {
    for (const { call, paths } of this.unsure) addUnknownOutcome(this.builder, call, paths);
  }
}
