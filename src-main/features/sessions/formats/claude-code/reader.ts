// Reads a Claude Code log row by row, and then its sub-agents' logs.
import { resolveRecorded } from '../../../../lib/paths';
import { contentText, fields, isoTime, type JsonFields, list, number, objects, string } from '../../files/json';
import type { Answer } from '../../reading/answers';
import type { SessionBuilder, SessionHeader } from '../../reading/builder';
import { LogClock, TICK } from '../../reading/clock';
import { addContext } from '../../reading/wrappers';
import type { Request, RequestContext } from '../../shared/session';
import { toReadEvent } from '../../tools/seen-content';
import { addMissingCall, addMissingSubAgent } from '../../tools/tool-calls';
import { findAnswer, takesComment } from './answers';
import { FileHistory } from './backups';
import { ConversationTree } from './branches';
import { CallPairs, type ClaudeCall, isRealId } from './calls';
import { parseClaudeRead, parseEditSnippet } from './file-tools';
import { SessionIdentity } from './identity';
import { IGNORED_ATTACHMENTS, IGNORED_ROWS } from './ignored-records';
import { findSubAgentLogs, SubAgentActivity } from './sub-agents';
import { ClaudeTools } from './tools';
import { classifyPrompt, classifyUserRow, findTagText, findUnreadPart, type UserRow } from './user-rows';

/** The conversation whose rows are being read: the main one, or a sub-agent's. */
interface Thread {
  clock: LogClock;
  /** Set for a sub-agent. */
  agent?: { id?: string };
}

const rowKey = (row: JsonFields): string => string(row.uuid) ?? `${string(row.timestamp)}`;
const agentName = ({ agent }: Thread): string | undefined => agent && (agent.id ?? 'sub-agent');

export class ClaudeReader {
  private readonly main: Thread = { clock: new LogClock() };
  private readonly tools: ClaudeTools;
  private readonly calls: CallPairs;
  private readonly branches: ConversationTree;
  private readonly backups: FileHistory;
  private readonly subAgents = new SubAgentActivity();
  private readonly uuids = new Set<string>();
  private readonly requestsByUuid = new Map<string, Request>();
  /** When each text was put in the queue, which is when it was typed. */
  private readonly queuedAt = new Map<string, number>();
  private readonly identity: SessionIdentity;
  private awaitingExpansion?: Request;
  private userCommand?: ClaudeCall;
  /** The latest request, until the agent answers it. */
  private unanswered?: Request;
  /** What the editor showed, where that was logged ahead of its request. */
  private earlyContext: RequestContext[] = [];

  constructor(
    private readonly log: string,
    private readonly builder: SessionBuilder,
  ) {
    this.identity = new SessionIdentity(log, builder);
    this.tools = new ClaudeTools(builder);
    this.calls = new CallPairs((call, result) => this.tools.add(call, result));
    this.branches = new ConversationTree(builder);
    this.backups = new FileHistory(builder);
  }

  async read(): Promise<SessionHeader> {
    const { builder } = this;
    await builder.readFile(this.log, this.main.clock, (row) => this.readRow(row, this.main));
    if (this.userCommand) this.tools.add(this.userCommand);
    const { header, sessionIds } = this.identity;

    await this.readSubAgents(sessionIds);
    for (const { end, where } of this.calls.finish()) {
      const start = builder.requests.findLast((request) => request.time < end && !request.midTurn)?.time ?? 0;
      addMissingCall(builder, { start: start + TICK, end }, where);
    }
    for (const delegation of this.tools.delegations)
      if (this.subAgents.isMissing(delegation)) addMissingSubAgent(builder, delegation);
    this.branches.finish(this.tools.changed);
    this.backups.finish(this.log, sessionIds, header.root, this.requestsByUuid);
    return header;
  }

  private async readSubAgents(sessionIds: string[]): Promise<void> {
    const unread = new Set(findSubAgentLogs(this.builder, this.log, sessionIds));
    const isOurs = ({ agentId, callId }: { agentId: string; callId?: string }): boolean =>
      (callId !== undefined && this.calls.has(callId)) ||
      this.tools.delegations.some((sent) => sent.agentId === agentId);
    // A sub-agent may start others, so each log that is read can bring in more.
    for (let next; (next = [...unread].find((log) => log.own || isOurs(log))); unread.delete(next)) {
      const thread = { clock: new LogClock(), agent: { id: next.agentId } };
      this.subAgents.link(next.callId, next.agentId);
      await this.builder.readFile(next.file, thread.clock, (row) => this.readRow(row, thread));
    }
  }

  private readRow(row: JsonFields, thread: Thread): void {
    const uuid = string(row.uuid);
    if (uuid !== undefined && isRealId(uuid)) {
      if (this.uuids.has(uuid)) {
        if (!thread.agent) this.builder.notice('repaired', 'A repeated record was read only once');
        return;
      }
      this.uuids.add(uuid);
    }
    if (row.isSidechain === true && !thread.agent) thread = { clock: thread.clock, agent: { id: string(row.agentId) } };
    const isMain = !thread.agent && uuid !== undefined;
    if (isMain) {
      this.branches.addRow(row);
      this.identity.addRow(row);
    }
    this.readByType(row, thread);
    if (isMain) this.identity.addBranch(row, thread.clock.now);
  }

  private readByType(row: JsonFields, thread: Thread): void {
    switch (row.type) {
      case 'user':
        return this.readUser(row, thread);
      case 'assistant':
        return this.readAssistant(row, thread);
      case 'attachment':
        return this.readAttachment(row, thread);
      case 'progress':
        return this.readProgress(row, thread);
      case 'file-history-snapshot':
        return this.backups.addSnapshot(row);
      case 'file-history-delta':
        return this.backups.addDelta(row);
      case 'queue-operation': {
        const at = isoTime(row.timestamp);
        if (row.operation === 'enqueue' && at !== undefined) this.queuedAt.set(contentText(row.content), at);
        return;
      }
      case 'worktree-state':
        return this.tools.addWorktree(fields(row.worktreeSession).worktreePath);
      case 'ai-title':
      case 'custom-title':
      case 'summary':
        return this.identity.addTitle(row);
    }
    if (IGNORED_ROWS.has(row.type)) return;
    if (!thread.agent && (fields(row.message).role === 'user' || row.prompt !== undefined))
      this.builder.newerFormat('A message is in a record of an unknown type');
    if (row.message === undefined && row.toolUseResult === undefined)
      this.builder.notUnderstood('a record of type', row.type);
    else this.builder.unknownMessage('a record of type', row.type, thread.clock, isoTime(row.timestamp));
  }

  private readUser(row: JsonFields, thread: Thread): void {
    const { content } = fields(row.message);
    if (objects(content).some((block) => block.type === 'tool_result')) return this.readResults(row, thread);
    if (content === undefined) this.builder.notUnderstood('a row with no message, of type', 'user');
    if (!thread.agent) this.checkForm(content, row);
    if (content === undefined) return;

    const user = classifyUserRow(row);
    const logged = isoTime(row.timestamp);
    if (user.is === 'injected' && user.text === '' && !row.isMeta) this.builder.emptyMessage();
    if (thread.agent) {
      const at = thread.clock.advance(logged);
      this.subAgents.addActivity(thread.agent.id, at, 0);
      if (user.is === 'notification') this.readNotification(user.text, at, agentName(thread));
    } else if (user.is === 'request')
      this.addRequest(row, user, { time: thread.clock.startTurn(logged), earliest: logged });
    else if (user.is === 'machine')
      this.builder.machineTurn({ key: rowKey(row), time: thread.clock.startTurn(logged), text: user.text });
    // Some versions stamp their own boilerplate with the time at which the program started.
    else this.readOtherUserRow(row, user, thread.clock.advance(user.is === 'injected' ? undefined : logged));
  }

  private checkForm(content: unknown, flags: JsonFields): void {
    const unread = findUnreadPart(content, flags);
    if (unread) this.builder.newerFormat(unread);
  }

  private readResults(row: JsonFields, thread: Thread): void {
    const blocks = objects(fields(row.message).content);
    const results = blocks.filter((block) => block.type === 'tool_result');
    for (const block of results) {
      const id = string(block.tool_use_id) ?? '';
      const call = this.calls.findOpen(id);
      const result = {
        end: thread.clock.advance(isoTime(row.timestamp)),
        text: contentText(block.content),
        failed: block.is_error === true,
        details: results.length === 1 ? fields(row.toolUseResult) : {},
        deniedBeforeRun: row.toolDenialBeforeRun === true,
        version: string(row.version),
        where: this.builder.where,
      };
      if (!this.calls.addResult(id, result) || thread.agent) continue;
      const answer = findAnswer(call, result);
      if (answer) this.addAnswer(row, answer);
      if (blocks.length === results.length || !takesComment(call)) continue;
      const comment = classifyPrompt(
        blocks.filter(({ type }) => type === 'text'),
        row,
      );
      if (comment.is === 'request' && comment.text !== '') this.addAnswer(row, { text: comment.text });
    }
  }

  private addAnswer(row: JsonFields, { text, context = [] }: Answer): void {
    // One rejection is repeated in the result of each call that was made with it.
    if (this.unanswered?.text !== text) {
      const time = this.main.clock.advance(undefined);
      const folder = this.identity.resolveCwd(row);
      this.unanswered = this.builder.request({ key: rowKey(row), text, time, folder, midTurn: true, newlyHeard: true });
      this.branches.markAnswer(this.unanswered);
    }
    addContext(this.unanswered, context);
  }

  private addEditorContext(context: RequestContext, thread: Thread): void {
    if (!thread.agent) addContext(this.unanswered, [context]);
  }

  private addRequest(
    row: JsonFields,
    user: UserRow & { is: 'request' },
    when: Partial<Request> & { time: number },
  ): void {
    const { text, images, missingImages, newlyHeard } = user;
    const folder = this.identity.resolveCwd(row);
    const request = this.builder.request({
      key: rowKey(row),
      text,
      images,
      missingImages,
      folder,
      newlyHeard,
      ...when,
    });
    addContext(request, [...this.earlyContext.splice(0), ...(user.context ?? [])]);
    this.unanswered = request;
    this.branches.markRequest(request);
    this.requestsByUuid.set(rowKey(row), request);
    this.awaitingExpansion = user.slashCommand ? request : undefined;
  }

  private readOtherUserRow(row: JsonFields, { is, text, context = [] }: UserRow, at: number): void {
    const key = rowKey(row);
    this.earlyContext.push(...context);
    if (is === 'note') this.builder.entry({ key, kind: 'note', time: at, text });
    else if (is === 'notification') this.readNotification(text, at);
    else if (is === 'injected' && this.awaitingExpansion && row.isMeta && !text.startsWith('<system-reminder>')) {
      this.awaitingExpansion.expansion = text.toWellFormed();
      this.awaitingExpansion = undefined;
    } else if (is === 'shell') {
      if (this.userCommand) this.tools.add(this.userCommand);
      const cwd = this.identity.resolveCwd(row);
      this.userCommand = { key, name: 'Bash', byUser: true, input: { command: text }, cwd, start: at, time: at };
    } else if (is === 'shell-output' && this.userCommand) {
      // The exit status of the user's own command is not logged.
      const details = { interrupted: true };
      this.tools.add(this.userCommand, { end: at, text, failed: false, details, deniedBeforeRun: false });
      this.userCommand = undefined;
    }
  }

  private readNotification(text: string, at: number, agent?: string): void {
    const task = findTagText(text, 'task-id') ?? '';
    if (findTagText(text, 'status') !== 'running') this.tools.endBackground(task, at);
    const report = ['summary', 'result', 'event'].flatMap((tag) => findTagText(text, tag) ?? []).join('\n\n') || text;
    this.builder.entry({ key: `report-${task}-${at}`, kind: 'note', time: at, text: report, agent, report: true });
  }

  private readAssistant(row: JsonFields, thread: Thread): void {
    const logged = isoTime(row.timestamp);
    const { content, model } = fields(row.message);
    const agent = agentName(thread);
    this.builder.addModel(model, agent);
    let toolCalls = 0;
    this.awaitingExpansion = undefined;
    if (!agent) {
      this.unanswered = undefined;
      this.earlyContext = [];
    }
    // Claude Code writes its own errors and stubs as answers of this model.
    const spoken = model === '<synthetic>' ? 'note' : 'reply';
    const blocks = typeof content === 'string' ? [{ type: 'text', text: content }] : content;
    for (const block of objects(blocks)) {
      const at = thread.clock.advance(logged);
      if (block.type === 'text' || block.type === 'thinking') {
        const kind = block.type === 'text' ? spoken : 'thinking';
        this.builder.entry({ key: rowKey(row), kind, time: at, text: string(block[block.type]) ?? '', agent });
      } else if (block.type === 'tool_use') {
        const key = string(block.id) ?? '';
        const name = string(block.name) ?? '';
        const input = fields(block.input);
        const cwd = this.identity.resolveCwd(row);
        const start = thread.clock.inTurn(logged);
        if (this.calls.addCall(key, { key, name, input, cwd, start, time: at, agent, where: this.builder.where }))
          toolCalls++;
      } else if (!/^(redacted_thinking|server_tool_use|\w+_tool_result)$/.test(string(block.type) ?? '')) {
        this.builder.notUnderstood('a content block of type', block.type);
      }
    }
    if (thread.agent) this.subAgents.addActivity(thread.agent.id, thread.clock.now, toolCalls);
  }

  private readProgress(row: JsonFields, thread: Thread): void {
    const data = fields(row.data);
    const inner = fields(data.message);
    if (inner.type !== 'user' && inner.type !== 'assistant') return;
    const id = string(data.agentId) ?? string(row.parentToolUseID);
    if (id !== undefined) this.subAgents.link(string(row.parentToolUseID), id);
    this.readRow({ cwd: row.cwd, timestamp: row.timestamp, ...inner }, { clock: thread.clock, agent: { id } });
  }

  private readAttachment(row: JsonFields, thread: Thread): void {
    const attachment = fields(row.attachment);
    const logged = isoTime(attachment.timestamp) ?? isoTime(row.timestamp);
    const { clock } = thread;
    switch (attachment.type) {
      case 'queued_command': {
        const user = classifyPrompt(attachment.prompt, attachment);
        if (user.is === 'notification')
          return this.readNotification(user.text, clock.advance(logged), agentName(thread));
        const mode = string(attachment.commandMode) ?? 'prompt';
        if (thread.agent || /^(bash|task-notification|orphaned-permission)$/.test(mode)) return;
        if (mode !== 'prompt') return this.builder.newerFormat('A queued message is of an unknown kind');
        this.checkForm(attachment.prompt, attachment);
        if (user.is === 'machine')
          return this.builder.machineTurn({ key: rowKey(row), time: clock.advance(logged), text: user.text });
        if (user.is !== 'request') return;
        clock.advance(logged);
        const queued = isoTime(attachment.timestamp) ?? this.queuedAt.get(user.text);
        const earliest = clock.inTurn(queued ?? 0);
        return this.addRequest(row, user, { time: clock.inTurn(queued ?? logged), earliest, midTurn: true });
      }
      case 'opened_file_in_ide':
        return this.addEditorContext({ kind: 'open-file', text: '', path: string(attachment.filename) }, thread);
      case 'selected_lines_in_ide': {
        const first = number(attachment.lineStart);
        const last = number(attachment.lineEnd);
        const selection = { text: string(attachment.content) ?? '', path: string(attachment.filename) };
        const lines: RequestContext['lines'] = first && last ? [first, last] : undefined;
        return this.addEditorContext({ kind: 'selection', ...selection, lines }, thread);
      }
      case 'edited_text_file':
      case 'file': {
        const at = clock.advance(logged);
        const file = resolveRecorded(this.identity.resolveCwd(row), string(attachment.filename) ?? '');
        const seen =
          attachment.type === 'file' ? parseClaudeRead(fields(attachment.content)) : parseEditSnippet(attachment);
        return void this.builder.event(
          toReadEvent(file, { start: at, end: at }, attachment.truncated ? { form: 'present' } : seen),
        );
      }
      case 'hook_additional_context': {
        const file = /hook modified (.+?) after your edit/.exec(list(attachment.content).map(string).join('\n'))?.[1];
        if (file === undefined) return;
        const at = clock.advance(logged);
        const paths = [resolveRecorded(this.identity.resolveCwd(row), file)];
        return this.builder.barrier({ start: at, end: at }, 'a hook', paths);
      }
    }
    if (IGNORED_ATTACHMENTS.has(attachment.type)) return;
    if (!thread.agent && attachment.prompt !== undefined)
      this.builder.newerFormat('A prompt is in an unknown attachment');
    this.builder.notUnderstood('an attachment of type', attachment.type);
  }
}
