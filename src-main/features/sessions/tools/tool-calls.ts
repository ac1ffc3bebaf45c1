// A tool call in a shape that most formats share, and the transcript entries, notices and barriers that follow from it.
import { normalizeText } from '../../../lib/node/text';
import { formatFields, type JsonFields, string } from '../files/json';
import type { SessionBuilder } from '../reading/builder';
import type { ChangeEvent, Span } from '../shared/events';
import { type ToolStatus, USER_SHELL } from '../shared/session';
import { hunksBetween } from './hunks';
import { findCommandLine, isRefusalText } from './shell-tools';

export interface LoggedCall extends Span {
  key: string;
  name: string;
  input: JsonFields;
  output: string;
  status: ToolStatus;
  agent?: string;
  /** A shell line that the person typed. */
  byUser?: boolean;
  where?: string;
}

/** Puts the call in the transcript. `line` is the command of the agent's own shell tool. */
export function addCallEntry(builder: SessionBuilder, call: LoggedCall, paths: string[] = [], line?: string): void {
  const { key, agent, input, output, status, byUser } = call;
  const command = line ?? findCommandLine(call.name, input);
  const refused = command !== undefined && status === 'failed' && isRefusalText(output);
  const topic = string(input.description ?? input.pattern ?? input.query ?? input.url ?? input.prompt);
  builder.toolUse({ key, agent, time: call.start }, command ?? (paths.join(', ') || (topic ?? '')), {
    name: byUser ? USER_SHELL : call.name,
    input: command ?? formatFields(input),
    output,
    status: refused ? 'refused' : status,
    paths,
    command: byUser ? undefined : command,
  });
  if (status === 'unfinished') builder.notice('missing', 'A tool call has no result in the log', call.where);
}

/** For a file tool that may or may not have changed its files. One with no result was over by the next turn. */
export function addUnknownOutcome(
  builder: SessionBuilder,
  call: Span & Pick<LoggedCall, 'name' | 'status'>,
  paths: string[],
): void {
  const { start, name } = call;
  if (call.status === 'done') builder.notUnderstood('what was changed by a call of', name);
  const end = call.end < Infinity ? call.end : builder.turnEndAfter(start);
  builder.barrier({ start, end }, `a call of ${name} whose outcome is not in the log`, paths, paths.length === 0);
}

export function addMissingSubAgent(builder: SessionBuilder, span: Span & { where?: string }): void {
  builder.notice('missing', "A sub-agent's log is missing or incomplete", span.where);
  builder.gap(span, 'a sub-agent whose log is missing');
}

export function addMissingCall(builder: SessionBuilder, span: Span, where?: string): void {
  builder.notice('missing', 'A tool result has no call in the log', where);
  builder.gap(span, 'a tool call that is missing from the log');
}

/** The edit that turns one whole text of a file into another, or none if they differ only in BOM or line endings. */
export function diffAsEdits(path: string, { start, end }: Span, before: string, after: string): ChangeEvent[] {
  const hunks = hunksBetween(normalizeText(before), normalizeText(after));
  return hunks.length > 0 ? [{ kind: 'edit', start, end, path, edit: { form: 'loose-diff', hunks } }] : [];
}
