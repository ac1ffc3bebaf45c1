// Reads the records of one thread, which may span several files.
import {
  contentText,
  epochMs,
  fields,
  isoTime,
  type JsonFields,
  list,
  number,
  parseFields,
  string,
  strings,
} from '../../files/json';
import type { SessionBuilder } from '../../reading/builder';
import { LogClock, TICK } from '../../reading/clock';
import { isRedacted } from '../../reading/exactness';
import type { Span } from '../../shared/events';
import type { Request } from '../../shared/session';
import { addMissingCall } from '../../tools/tool-calls';
import { type CodexUserMessage, parseUserEvent, parseUserItem, resolveWorkdir } from './messages';
import { type CodexLog, parseUuidTime } from './rollouts';
import { CodexTools } from './tools';

const IGNORED_RECORDS = /^(world_state|token_usage_record|inter_agent_communication\w*)$/;
const IGNORED_ITEMS =
  /^(ghost_snapshot|additional_tools|agent_message|compaction|web_search_call|tool_search_(call|output))$/;
const IGNORED_EVENTS =
  /^(token_count|agent_reasoning\w*|context_compacted|thread_(settings_applied|name_updated|goal_updated)|web_search_end|mcp_tool_call_end|view_image_tool_call|(entered|exited)_review_mode|item_started|error|collab_\w+|Reasoning|ContextCompaction|WebSearch|ImageView)$/;

interface Turn {
  /** `repeat`: a fork's copy of a turn that was already read. `copy`: such a copy whose original is not available. */
  is: 'own' | 'repeat' | 'copy';
  requests: number;
  running: boolean;
}

export class CodexThreadReader {
  /** When each sub-agent of this thread was at work, by its thread id. */
  readonly subAgents = new Map<string, Span & { where?: string }>();
  readonly turns: Set<string>;
  firstCwd?: string;
  private readonly agent?: string;
  private readonly clock = new LogClock();
  private readonly tools: CodexTools;
  /** The requests of the conversation as it stands, each with the ordinal of its record. */
  private conversation: { request: Request; ordinal: number }[] = [];
  private cwd = '/';
  private key = '';
  private ordinal = 0;
  private forkedAt?: number;
  private turn: Turn = { is: 'own', requests: 0, running: false };
  private modelCopy?: CodexUserMessage & { time: number };
  private lastRequest?: { request: Request; form: string };
  private lastReply?: string;
  private requestsAreEvents = false;

  constructor(
    private readonly builder: SessionBuilder,
    parent?: { agent: string; turns: Set<string> },
  ) {
    this.agent = parent?.agent;
    this.turns = parent?.turns ?? new Set();
    this.tools = new CodexTools(builder, this.agent);
  }

  async read(rollout: CodexLog, wanted: (row: JsonFields) => boolean = () => true): Promise<void> {
    let index = 0;
    this.cwd = resolveWorkdir(this.cwd, rollout.cwd);
    if (rollout.git && !this.agent)
      this.builder.event({ kind: 'head', start: rollout.time, end: rollout.time, ...rollout.git });
    await this.builder.readFile(rollout.file, this.clock, (row) => {
      this.key = `${rollout.time}-${index++}`;
      this.ordinal = number(row.ordinal) ?? Infinity;
      if (this.ordinal >= rollout.ownFrom && wanted(row)) this.readRow(row);
    });
  }

  finish(): void {
    this.flushModelCopy();
    this.tools.finish();
  }

  /** Going back leaves files alone, so only the conversation changes. */
  rewindTo(ordinal: number, at: number): void {
    this.rewindBy(this.conversation.filter((asked) => asked.ordinal >= ordinal).length, at);
  }

  private rewindBy(requests: number, at: number | undefined): void {
    const [first] = this.conversation.splice(Math.max(0, this.conversation.length - requests));
    if (first) this.note(`Rewound to before request ${first.request.n}`, at);
  }

  private note(text: string, logged: number | undefined): void {
    this.builder.entry({ key: this.key, kind: 'note', time: this.clock.advance(logged), text, agent: this.agent });
  }

  private readRow(row: JsonFields): void {
    const payload = fields(row.payload);
    const logged = isoTime(row.timestamp);
    if (row.type === 'session_meta') {
      if (payload.forked_from_id) this.forkedAt = parseUuidTime(string(payload.id)) ?? this.forkedAt;
    } else if (payload.type === 'task_started' || payload.type === 'turn_started')
      this.startTurn(string(payload.turn_id));
    else if (this.turn.is === 'repeat') return;
    else if (row.type === 'turn_context') {
      this.cwd = resolveWorkdir(this.cwd, payload.cwd);
      this.firstCwd ??= this.cwd;
      this.builder.addModel(payload.model, this.agent);
    } else if (row.type === 'event_msg') this.readEvent(payload, logged);
    else if (row.type === 'response_item') this.readItem(payload, logged);
    else if (row.type === 'compacted')
      this.note(`The conversation was compacted.\n\n${string(payload.message) ?? ''}`, logged);
    else if (!IGNORED_RECORDS.test(string(row.type) ?? '')) this.builder.notUnderstood('a record of type', row.type);
  }

  private startTurn(id: string | undefined): void {
    const copied = (parseUuidTime(id) ?? Infinity) < (this.forkedAt ?? 0);
    const repeated = id !== undefined && this.turns.has(id) && !isRedacted(id);
    this.turn = { is: copied ? 'copy' : 'own', requests: 0, running: true };
    if (repeated || (copied && this.agent)) this.turn.is = 'repeat';
    if (id !== undefined) this.turns.add(id);
    if (repeated && !this.agent) this.builder.notice('repaired', "A fork's copy of an earlier turn was read only once");
  }

  private addRequest(message: CodexUserMessage, form: string, logged: number | undefined): void {
    const last = this.lastRequest;
    const copy = this.modelCopy;
    this.modelCopy = undefined;
    // Some versions log both forms of the event for one request.
    if (this.agent || (last && last.form !== form && last.request.text === message.text))
      return void (this.lastRequest = undefined);
    const midTurn = this.turn.running && this.turn.requests++ > 0;
    const inherited = this.turn.is === 'copy';
    const images = copy && copy.images.length > message.images.length ? copy.images : message.images;
    // Text typed in mid-turn is logged when the agent gets to it, and a fork gives its copies new times.
    const earliest = midTurn ? this.builder.requests.at(-1)?.time : logged;
    const request = this.builder.request({
      key: this.key,
      text: message.text,
      time: this.clock.startTurn(logged),
      earliest: inherited ? 0 : earliest,
      parent: this.conversation.at(-1)?.request.n ?? 0,
      midTurn,
      inherited,
      folder: this.cwd,
      images,
      missingImages: Math.max(0, message.imageCount - images.length),
    });
    this.conversation.push({ request, ordinal: this.ordinal });
    this.lastRequest = { request, form };
    this.lastReply = undefined;
  }

  /** A log with no request events has its requests only as they were sent to the LLM. */
  private flushModelCopy(): void {
    const copy = this.modelCopy;
    if (copy && !this.requestsAreEvents && !this.turn.running) this.addRequest(copy, 'model', copy.time);
    this.modelCopy = this.lastRequest = undefined;
  }

  private addReply(text: string, logged: number | undefined): void {
    this.flushModelCopy();
    if (text === this.lastReply) return;
    this.lastReply = text;
    this.builder.entry({ key: this.key, kind: 'reply', time: this.clock.advance(logged), text, agent: this.agent });
  }

  private readEvent(event: JsonFields, logged: number | undefined): void {
    const message = parseUserEvent(event);
    if (message) {
      this.requestsAreEvents = true;
      return this.addRequest(message, String(event.type), logged);
    }
    const record = event.type === 'item_completed' ? fields(event.item) : event;
    const span = (): Span => {
      const end = this.clock.advance(logged);
      const began = epochMs(event.started_at_ms) ?? end - (number(fields(record.duration).secs) ?? 0) * 1000;
      // A command is logged when it exits, so it may have begun in an earlier turn.
      return { start: began < (logged ?? 0) ? began : end, end };
    };
    switch (record.type) {
      case 'user_message':
        return;
      case 'agent_message':
      case 'AgentMessage':
      case 'Plan':
        return this.addReply(string(record.message) ?? string(record.text) ?? contentText(record.content), logged);
      case 'exec_command_end':
      case 'CommandExecution':
        return this.tools.addCommandRecord(record, this.cwd, span());
      case 'patch_apply_end':
      case 'FileChange':
        return this.tools.addPatchRecord(record, this.cwd, span());
      case 'McpToolCall':
        return this.tools.addMcpRecord(record, this.cwd, span());
      case 'SubAgentActivity':
        return this.trackSubAgent(string(record.agent_thread_id), span(), record.kind === 'completed');
      case 'CollabAgentToolCall':
        for (const id of strings(record.receiver_thread_ids))
          this.trackSubAgent(id, span(), record.tool === 'close_agent');
        return;
      case 'collab_agent_spawn_end':
        return this.trackSubAgent(string(record.new_thread_id), span(), false);
      case 'turn_aborted':
      case 'task_complete':
      case 'turn_complete':
        this.flushModelCopy();
        this.turn.running = false;
        return record.type === 'turn_aborted' ? this.note('Interrupted by the user', logged) : undefined;
      case 'thread_rolled_back': {
        const turns = this.conversation.filter(({ request }) => !request.midTurn);
        const first = turns.slice(-(number(record.num_turns) ?? 1))[0]?.request.n ?? Infinity;
        return this.rewindBy(this.conversation.filter(({ request }) => request.n >= first).length, logged);
      }
      case 'undo_completed':
        return this.builder.gap({ start: this.clock.now + TICK, end: this.clock.advance(logged) }, 'an undo');
    }
    if (IGNORED_EVENTS.test(string(record.type) ?? '')) return;
    this.builder.notUnderstood(record === event ? 'an event of type' : 'an item of type', record.type);
    if (record !== event) this.builder.gap(span(), 'a record that was not understood');
  }

  private trackSubAgent(id: string | undefined, { start, end }: Span, done: boolean): void {
    if (id === undefined) return;
    const known = this.subAgents.get(id) ?? { start, where: this.builder.where };
    this.subAgents.set(id, { ...known, end: done ? end : Infinity });
  }

  private readItem(item: JsonFields, logged: number | undefined): void {
    const type = string(item.type) ?? '';
    const id = string(item.call_id) ?? string(item.id) ?? this.key;
    if (type === 'message') {
      if (item.role === 'assistant') this.addReply(contentText(item.content), logged);
      const copy = item.role === 'user' ? parseUserItem(item) : undefined;
      if (copy) this.modelCopy = { ...copy, time: logged ?? this.clock.now };
    } else if (type === 'reasoning') {
      this.flushModelCopy();
      const time = this.clock.advance(logged);
      this.builder.entry({ key: this.key, kind: 'thinking', time, text: contentText(item.summary), agent: this.agent });
    } else if (IGNORED_ITEMS.test(type)) return;
    else if (type.endsWith('_call')) {
      this.flushModelCopy();
      this.lastReply = undefined;
      const start = this.clock.advance(logged);
      const { command, working_directory } = fields(item.action);
      const input =
        string(item.arguments) ??
        string(item.input) ??
        JSON.stringify({ command: strings(command), workdir: string(working_directory) });
      const name = string(item.name) ?? type.replace(/_call$/, '');
      this.tools.addCall({ key: id, name, input, cwd: this.cwd, start, time: start, where: this.builder.where });
    } else if (type.endsWith('_call_output')) {
      const before = this.clock.now;
      const output =
        list(item.output).length > 0
          ? contentText(item.output)
          : (string(item.output) ?? string(fields(item.output).content) ?? '');
      const call = this.tools.addOutput(id, output, this.clock.advance(logged));
      if (call?.name === 'spawn_agent') this.trackSubAgent(string(parseFields(output).agent_id), call, false);
      if (!call) addMissingCall(this.builder, { start: before + TICK / 2, end: this.clock.now });
    } else this.builder.unknownMessage('an item of type', item.type, this.clock, logged);
  }
}
