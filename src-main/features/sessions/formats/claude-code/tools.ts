// Turns each call and its result into a transcript entry and events.
import { resolveRecorded } from '../../../../lib/paths';
import { formatFields, number, string } from '../../files/json';
import type { SessionBuilder } from '../../reading/builder';
import type { CommandEvent, Span } from '../../shared/events';
import { type ToolStatus, USER_SHELL } from '../../shared/session';
import { addForeignCall } from '../../tools/foreign-tools';
import { findMcpPath, isAcpShell, parseAcpOutcome } from '../../tools/mcp-tools';
import { findCommandLine, isRefusalText } from '../../tools/shell-tools';
import { addUnknownOutcome } from '../../tools/tool-calls';
import type { ClaudeCall, ClaudeResult } from './calls';
import { CLAUDE_FILE_TOOLS } from './file-tools';
import { CLAUDE_READ_ONLY_TOOLS } from './ignored-records';
import { parseBashOutcome } from './shell';

export interface Delegation extends Span {
  callId: string;
  agentId?: string;
  /** How many tool calls the sub-agent is said to have made. */
  toolCalls?: number;
  where?: string;
}

/** A file tool that was stopped like this may have written first. */
const CUT_SHORT = /^(<tool_use_error>)?(Cancelled|Sibling|\[Request interrupted|Interrupted)/;

function parseStatus(result: ClaudeResult | undefined): ToolStatus {
  if (!result) return 'unfinished';
  if (result.deniedBeforeRun) return 'refused';
  // A call that was cancelled or interrupted may have run in part. Other tool errors come from checks before it ran.
  if (result.failed && /^<tool_use_error>(?!Cancelled|Sibling)/.test(result.text)) return 'refused';
  return result.failed ? 'failed' : 'done';
}

const isVersionAtLeast = (first: string, { version = '0' }: ClaudeResult): boolean =>
  version.localeCompare(first, 'en', { numeric: true }) >= 0;

/** Logged both for a command that the user declined, and for one that was interrupted. */
const isRejection = ({ failed, text }: ClaudeResult): boolean =>
  failed && /^(The user doesn't want to proceed|User rejected tool use)/.test(text) && !/the user said:/.test(text);

/** Later versions mark a call that was denied, so there a rejection without the mark is an interruption. */
const marksDenials = (result: ClaudeResult): boolean => isVersionAtLeast('2.1.358', result);

/** Whether the command of a call that failed never began. */
function hasNeverStarted(tool: string, result: ClaudeResult): boolean {
  if (isRejection(result)) return !marksDenials(result);
  if (isRefusalText(result.text) || /^<tool_use_error>(Cancelled: parallel|Sibling)/.test(result.text)) return true;
  // A hook may give any reason. But since 2.1 the agent's own shells report the end of every command that they start.
  const saysEnding = /^Exit code|timed out|interrupt|abort|killed|cancel/im.test(result.text);
  return /^(Bash|PowerShell)$/.test(tool) && isVersionAtLeast('2.1', result) && !saysEnding;
}

export class ClaudeTools {
  readonly delegations: Delegation[] = [];
  /** When each file was changed by a file tool, which is what a rewind can undo. */
  readonly changed: { path: string; time: number }[] = [];
  /** Work that went on after its call returned, by the id that its notification will name. */
  private readonly background = new Map<string, Span>();

  constructor(private readonly builder: SessionBuilder) {}

  add(call: ClaudeCall, result?: ClaudeResult): void {
    const { name, input } = call;
    const status = parseStatus(result);
    const span = { start: call.start, end: Math.max(call.start, result?.end ?? Infinity) };
    const target = string(input.file_path) ?? string(input.notebook_path);
    const path = target === undefined ? findMcpPath(call) : resolveRecorded(call.cwd, target);
    const command = name === 'Bash' || isAcpShell(name) ? string(input.command) : undefined;

    const line = command ?? findCommandLine(name, input);
    // Only for the transcript. Replay still allows that such a command changed files.
    const refused = line !== undefined && result?.failed === true && hasNeverStarted(name, result);
    if (refused && status !== 'refused' && isRejection(result)) {
      this.builder.notice('missing', 'A rejected command counts as not run, but may have been interrupted', call.where);
    }

    const summary =
      line ?? path ?? string(input.description ?? input.pattern ?? input.query ?? input.url ?? input.skill);
    this.builder.toolUse(call, summary ?? '', {
      name: call.byUser ? USER_SHELL : name,
      input: line ?? string(input.plan) ?? formatFields(input),
      output: result?.text ?? '',
      status: refused ? 'refused' : status,
      paths: path === undefined ? [] : [path],
      command: call.byUser ? undefined : line,
    });
    if (!result) this.builder.notice('missing', 'A tool call has no result in the log', call.where);

    if (status === 'refused' || CLAUDE_READ_ONLY_TOOLS.has(name)) return;
    if (command !== undefined) this.addCommand(command, call, result, span);
    else if (path !== undefined && CLAUDE_FILE_TOOLS.has(name)) this.addFileTool(path, call, result, span);
    else if (name === 'EnterWorktree')
      this.addWorktree(result?.details.worktreePath ?? /\bworktree at (\S+)/.exec(result?.text ?? '')?.[1]);
    else if (name === 'Agent' || name === 'Task') this.addDelegation(call, result, span);
    else if (name === 'Skill' || name === 'SlashCommand') {
      this.builder.barrier(span, 'a skill', [], result?.details.status === 'forked');
    } else if (status !== 'failed' || !(CLAUDE_FILE_TOOLS.has(name) || findMcpPath(call))) {
      addForeignCall(this.builder, { ...span, name, input, cwd: call.cwd, output: result?.text ?? '', status });
    }
  }

  addWorktree(folder: unknown): void {
    if (typeof folder === 'string') this.builder.worktrees.add(resolveRecorded('/', folder));
  }

  /** A notification says that background work has stopped. */
  endBackground(id: string, time: number): void {
    const span = this.background.get(id);
    if (span) span.end = Math.max(span.start, time);
  }

  private addCommand(
    text: string,
    { name, cwd, input }: ClaudeCall,
    result: ClaudeResult | undefined,
    span: Span,
  ): void {
    const taskId =
      string(result?.details.backgroundTaskId) ??
      /^Command .{0,80}background.{0,20}ID: (\w+)/.exec(result?.text ?? '')?.[1];
    // A command that was declined, or failed to start, is not running even if it asked for the background.
    const runsOn = taskId !== undefined || (input.run_in_background === true && !result?.failed);
    const outcome = result && (isAcpShell(name) ? parseAcpOutcome(result.text) : parseBashOutcome(result, cwd));
    const ending = runsOn ? { end: Infinity } : outcome;
    const command = this.builder.event<CommandEvent>({ kind: 'command', ...span, text, cwd, ...ending });
    if (taskId !== undefined) this.background.set(taskId, command);
  }

  private addFileTool(path: string, call: ClaudeCall, result: ClaudeResult | undefined, span: Span): void {
    const unsure = !result || (result.failed && CUT_SHORT.test(result.text));
    if (unsure ? call.name === 'Read' : result.failed) return;
    const events = unsure ? undefined : CLAUDE_FILE_TOOLS.get(call.name)?.(path, call, result, span);
    if (call.name !== 'Read') this.changed.push({ path, time: call.start });
    if (events) return events.forEach((event) => this.builder.event(event));
    const { name } = call;
    addUnknownOutcome(this.builder, { ...span, name, status: unsure ? 'unfinished' : 'done' }, [path]);
  }

  private addDelegation({ key, input, where }: ClaudeCall, result: ClaudeResult | undefined, span: Span): void {
    const agentId = string(result?.details.agentId) ?? /\bagentId: (\w+)/.exec(result?.text ?? '')?.[1];
    const delegation = { ...span, callId: key, agentId, toolCalls: number(result?.details.totalToolUseCount), where };
    if (result?.details.isAsync === true || input.run_in_background === true) {
      delegation.end = Infinity;
      if (agentId !== undefined) this.background.set(agentId, delegation);
    }
    this.delegations.push(delegation);
  }
}
