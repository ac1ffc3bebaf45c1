// Reads Copilot's stream of events. The CLI writes it, and so does VS Code, which has other tools.
import path from 'node:path';
import { resolveRecorded } from '../../../../lib/paths';
import { fields, formatFields, isoTime, type JsonFields, number, parseFields, string } from '../../files/json';
import { type LogPreview, newerFormatError, UNKNOWN_ROOT } from '../../format';
import type { NewRequest, SessionBuilder, SessionHeader } from '../../reading/builder';
import { LogClock, TICK } from '../../reading/clock';
import { isRedacted } from '../../reading/exactness';
import { addRewind } from '../../reading/rewinds';
import type { RequestContext } from '../../shared/session';
import { addMissingCall, type LoggedCall } from '../../tools/tool-calls';
import { findAgent, isFromPerson, MACHINE_SOURCE, parseAttachments } from './messages';

const LATEST_VERSION = 1;
/** Events about settings, progress and the interface, which hold neither the person's words nor a tool call. */
const IGNORED_EVENTS =
  /^(session|assistant|hook|system|subagent|model|permission|skill|instruction|ide|mcp|user_input|elicitation|human_response|pending_messages|tool_search)\.|^tool\.(execution_(progress|partial_result)|shell_output)$/;
const REJECTION = /^The user rejected this tool call\.(?: User feedback: ([^]+))?/;

export interface CopilotTools {
  /** Returns the files that the call may have changed. */
  add(call: LoggedCall, cwd: string): string[];
  /** A command that went on in the background has ended. */
  endShell?(id: unknown, time: number): void;
}

const findStart = (rows: JsonFields[]): JsonFields => fields(rows.find(({ type }) => type === 'session.start')?.data);

export const isFromVscode = (rows: JsonFields[]): boolean => 'vscodeVersion' in findStart(rows);

export function previewEvents(rows: JsonFields[]): LogPreview | undefined {
  const { sessionId, context } = findStart(rows);
  const request = rows.find((row) => row.type === 'user.message' && 'data' in row && isFromPerson(row));
  if (sessionId === undefined && !request) return undefined;
  return {
    nativeId: string(sessionId) ?? '',
    root: resolveRecorded('/', string(fields(context).cwd) ?? UNKNOWN_ROOT),
    title: string(fields(request?.data).content),
    subAgent: false,
  };
}

export class CopilotEventReader {
  private readonly clock = new LogClock();
  private readonly header: SessionHeader;
  private readonly calls = new Map<string, LoggedCall>();
  /** What the person typed, if anything, on rejecting each call. */
  private readonly rejections = new Map<string, string>();
  /** The latest request before each event. */
  private readonly requestBefore = new Map<string, number>();
  private readonly touched: { time: number; paths: string[] }[] = [];
  private request = 0;
  private key = '';
  private plan = '';
  private started = false;
  private cwd: string;

  /** `root` is the project folder, for a log that does not name it. */
  constructor(
    private readonly log: string,
    private readonly builder: SessionBuilder,
    private readonly tools: CopilotTools,
    root = UNKNOWN_ROOT,
  ) {
    this.header = { nativeId: path.basename(log), root };
    this.cwd = root;
  }

  async read(): Promise<SessionHeader> {
    await this.builder.readFile(this.log, this.clock, (row) => this.readRow(row));
    for (const call of this.calls.values()) this.tools.add(call, this.cwd);
    return this.header;
  }

  private readRow(row: JsonFields): void {
    const { builder, clock } = this;
    const data = fields(row.data);
    const logged = isoTime(row.timestamp);
    this.key = string(row.id) ?? `line-${this.requestBefore.size}`;
    if (this.requestBefore.has(this.key) && !isRedacted(this.key))
      return builder.notice('repaired', 'A repeated record was read only once');
    this.requestBefore.set(this.key, this.request);

    switch (row.type) {
      case 'session.start':
        return this.readStart(data, logged);
      case 'session.resume':
        return this.readContext(fields(data.context), logged);
      case 'session.context_changed':
        return this.readContext(data, logged);
      case 'session.snapshot_rewind':
        return this.readRewind(data, logged);
      case 'session.compaction_complete':
        if (data.success === false) return;
        return this.addEntry('note', `The conversation was compacted.\n\n${string(data.summaryContent) ?? ''}`, row);
      case 'session.error':
        return this.addEntry('note', data.message, row);
      case 'session.task_complete':
        return this.addEntry('reply', data.summary, row);
      case 'abort':
        return this.addEntry('note', 'Interrupted by the user', row);
      case 'user.message':
        return this.readUserMessage(row);
      case 'assistant.reasoning':
        return this.addEntry('thinking', data.content, row);
      case 'assistant.message':
        builder.addModel(data.model, findAgent(row));
        this.addEntry('thinking', data.reasoningText, row);
        return this.addEntry('reply', data.content, row);
      case 'tool.user_requested':
      case 'tool.execution_start':
        return this.readCall(row);
      case 'tool.execution_complete':
        return this.readResult(data, logged);
      case 'permission.completed':
        return this.readPermission(data);
      case 'exit_plan_mode.requested':
        this.plan = string(data.planContent ?? data.summary) ?? '';
        return;
      case 'exit_plan_mode.completed':
        return this.addFeedback(string(data.feedback), { kind: 'plan', text: this.plan }, logged);
      case 'system.notification':
        if (fields(data.kind).type !== 'shell_completed') return;
        return this.tools.endShell?.(fields(data.kind).shellId, clock.advance(logged));
      default:
        if (!IGNORED_EVENTS.test(string(row.type) ?? ''))
          builder.unknownMessage('a record of type', row.type, clock, logged);
    }
  }

  private readStart(data: JsonFields, logged: number | undefined): void {
    const version = number(data.version) ?? LATEST_VERSION;
    if (version > LATEST_VERSION) throw newerFormatError(this.log, `its version is ${version}`);
    this.readContext(fields(data.context), logged);
    if (this.started) return this.builder.notice('repaired', 'The log holds several sessions, which were read as one');
    this.started = true;
    this.header.nativeId = string(data.sessionId) ?? this.header.nativeId;
    this.header.agentVersion = string(data.copilotVersion);
    this.header.root = this.cwd;
  }

  private readContext({ cwd, headCommit, branch }: JsonFields, logged: number | undefined): void {
    if (typeof cwd === 'string') this.cwd = resolveRecorded('/', cwd);
    const head = { commit: string(headCommit), branch: string(branch) };
    if (head.commit === undefined && head.branch === undefined) return;
    const time = this.clock.advance(logged);
    this.builder.event({ kind: 'head', start: time, end: time, ...head, folder: this.cwd });
  }

  /** A rewind also puts the files back, whatever had changed them. */
  private readRewind({ upToEventId }: JsonFields, logged: number | undefined): void {
    const { builder, clock } = this;
    const span = { start: clock.now + TICK / 2, end: clock.advance(logged) };
    const kept = this.requestBefore.get(string(upToEventId) ?? '') ?? this.request;
    const undone = builder.requests.findLast(({ parent }) => parent === kept);
    this.request = kept;
    builder.gap(span, 'a rewind');
    if (!undone) return;
    const changed = this.touched.flatMap(({ time, paths }) => (time > undone.time ? paths : []));
    addRewind(builder, undone, span, changed);
  }

  private addEntry(kind: 'note' | 'reply' | 'thinking', text: unknown, row: JsonFields): void {
    const time = this.clock.advance(isoTime(row.timestamp));
    this.builder.entry({ key: this.key, kind, time, text: string(text) ?? '', agent: findAgent(row) });
  }

  private readUserMessage(row: JsonFields): void {
    const { content, source, attachments, delivery } = fields(row.data);
    if (isFromPerson(row)) {
      const request = { text: string(content) ?? '', midTurn: delivery === 'steering' };
      return this.addRequest({ ...request, ...parseAttachments(attachments) }, isoTime(row.timestamp));
    }
    if (source !== undefined && findAgent(row) === undefined && !MACHINE_SOURCE.test(string(source) ?? ''))
      this.builder.notUnderstood('a message from the source', source);
    this.addEntry('note', content, row);
  }

  private addRequest(request: Omit<NewRequest, 'key' | 'time'>, logged: number | undefined): void {
    const { builder, clock, key, cwd } = this;
    const folder = cwd === UNKNOWN_ROOT ? undefined : cwd;
    this.request = builder.request({ ...request, key, folder, time: clock.startTurn(logged), parent: this.request }).n;
  }

  private addFeedback(text: string | undefined, context: RequestContext, logged: number | undefined): void {
    if (text?.trim()) this.addRequest({ text, context: [context] }, logged);
  }

  private readPermission({ toolCallId, result }: JsonFields): void {
    const { kind, feedback } = fields(result);
    if (!string(kind)?.startsWith('denied')) return;
    this.rejections.set(string(toolCallId) ?? '', (kind === 'denied-interactively-by-user' && string(feedback)) || '');
  }

  private readCall(row: JsonFields): void {
    const data = fields(row.data);
    const key = string(data.toolCallId) ?? this.key;
    const earlier = this.calls.get(key);
    if (earlier?.byUser) return;
    if (earlier) this.tools.add(earlier, this.cwd);
    // A patch comes as plain text in place of the arguments.
    const isPatch = string(data.arguments)?.trimStart().startsWith('***');
    this.calls.set(key, {
      key,
      name: string(data.toolName) ?? '',
      input: isPatch ? { input: data.arguments } : parseFields(data.arguments),
      output: '',
      status: 'unfinished',
      start: this.clock.advance(isoTime(row.timestamp)),
      end: Infinity,
      agent: findAgent(row),
      byUser: row.type === 'tool.user_requested',
      where: this.builder.where,
    });
  }

  private readResult(data: JsonFields, logged: number | undefined): void {
    const key = string(data.toolCallId) ?? '';
    const call = this.calls.get(key);
    const span = { start: this.clock.now + TICK / 2, end: this.clock.advance(logged) };
    if (!call) return addMissingCall(this.builder, span);
    this.calls.delete(key);
    const result = fields(data.result);
    const error = fields(data.error);
    const output = string(result.content ?? result.text_result_for_llm ?? error.message) ?? '';
    const succeeded = data.success === true || result.result_type === 'success';
    const rejection = succeeded ? null : REJECTION.exec(output);
    let status: LoggedCall['status'] = 'unfinished';
    if (succeeded) status = 'done';
    else if (rejection || this.rejections.has(key) || error.code === 'denied') status = 'refused';
    else if (data.success === false || result.result_type === 'failure') status = 'failed';
    const paths = this.tools.add({ ...call, end: span.end, status, output }, this.cwd);
    this.touched.push({ time: span.end, paths });

    const feedback = this.rejections.get(key) || rejection?.[1];
    if (!feedback) return;
    this.addFeedback(feedback, { kind: 'rejected-call', text: `${call.name}\n${formatFields(call.input)}` }, logged);
  }
}
