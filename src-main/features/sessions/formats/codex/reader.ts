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
import type { NewRequest, SessionBuilder } from '../../reading/builder';
import { LogClock, TICK } from '../../reading/clock';
import { isRedacted } from '../../reading/exactness';
import { addContext, isMachineMessage, unwrapMessage } from '../../reading/wrappers';
import type { Span } from '../../shared/events';
import type { Request } from '../../shared/session';
import { addMissingCall } from '../../tools/tool-calls';
import {
  type CodexUserMessage,
  parseGoalReminder,
  parseTypedAnswers,
  parseUserEvent,
  parseUserItem,
  resolveWorkdir,
} from './messages';
import { type CodexLog, parseUuidTime } from './rollouts';
import { CodexTools } from './tools';

const IGNORED_RECORDS = /^(world_state|token_usage_record|inter_agent_communication\w*)$/;
const IGNORED_ITEMS =
  /^(ghost_snapshot|additional_tools|agent_message|compaction|web_search_call|tool_search_(call|output))$/;
const IGNORED_EVENTS =
  /^(token_count|agent_reasoning\w*|context_compacted|thread_(settings_applied|name_updated)|web_search_end|mcp_tool_call_end|view_image_tool_call|(entered|exited)_review_mode|item_started|error|collab_\w+|Reasoning|ContextCompaction|WebSearch|ImageView)$/;

interface Turn {
  /** `repeat`: a fork's copy of a turn that was already read. `copy`: such a copy whose original is not available. */
  is: 'own' | 'repeat' | 'copy';
  requests: number;
  running: boolean;
  /** The agent has called its own tool for setting a goal. */
  setsGoal?: boolean;
}

export class CodexThreadReader {
  /** When each sub-agent of this thread was at work, by its thread id. */
  readonly subAgents = new Map<string, Span & { where?: string }>();
  readonly turns: Set<string>;
  firstCwd?: string;
  private readonly agent?: string;
  private readonly clock = new LogClock();
  private readonly tools: CodexTools;
  /** The conversation as it stands, with each record's ordinal. A program's message has no request. */
  private conversation: { request?: Request; midTurn: boolean; ordinal: number }[] = [];
  private cwd = '/';
  private key = '';
  private ordinal = 0;
  private forkedAt?: number;
  private turn: Turn = { is: 'own', requests: 0, running: false };
  private modelCopy?: CodexUserMessage & { time: number };
  private lastMessage?: { text: string; form: string };
  /** The latest request, until the agent answers it. */
  private unanswered?: Request;
  private goal?: string;
  /** The goal was made a request, and no message has repeated it yet. */
  private goalIsNew = false;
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
    const undone = this.conversation.splice(Math.max(0, this.conversation.length - requests));
    const first = undone.find(({ request }) => request)?.request;
    if (first) this.note(`Rewound to before request ${first.n}`, at);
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

  private addMessage(message: CodexUserMessage, form: string, logged: number | undefined): void {
    const last = this.lastMessage;
    const copy = this.modelCopy;
    this.modelCopy = this.lastMessage = undefined;
    // Some versions log both forms of the event for one request.
    if (this.agent || (last && last.form !== form && last.text === message.text)) return;
    this.lastMessage = { text: message.text, form };
    const words = unwrapMessage(message.text);
    const goal = this.unanswered?.text === this.goal ? this.unanswered : undefined;
    if (goal && this.goalIsNew && words.text.replace(/^\/goal\s+/, '').trim() === goal.text) {
      this.goalIsNew = false;
      this.turn.requests++;
      return void this.builder.renumbered.push(goal.n);
    }
    if (isMachineMessage(message.text)) {
      this.conversation.push({ midTurn: this.enterTurn(), ordinal: this.ordinal });
      this.lastReply = undefined;
      return this.builder.machineTurn({ key: this.key, time: this.clock.startTurn(logged), text: message.text });
    }
    const images = copy && copy.images.length > message.images.length ? copy.images : message.images;
    this.addRequest({ ...words, images, missingImages: Math.max(0, message.imageCount - images.length) }, logged);
  }

  /** Counts a message into the running turn, and says whether it comes in the middle of it. */
  private enterTurn(): boolean {
    return this.turn.running && this.turn.requests++ > 0;
  }

  private addRequest(said: Omit<NewRequest, 'key' | 'time'>, logged: number | undefined): void {
    const midTurn = this.enterTurn() || said.midTurn === true;
    const inherited = this.turn.is === 'copy';
    // Text typed in mid-turn is logged when the agent gets to it, and a fork gives its copies new times.
    const earliest = midTurn && !said.midTurn ? this.builder.requests.at(-1)?.time : logged;
    this.unanswered = this.builder.request({
      ...said,
      key: this.key,
      time: this.clock.startTurn(logged),
      earliest: inherited ? 0 : earliest,
      parent: this.conversation.findLast(({ request }) => request)?.request?.n ?? 0,
      midTurn,
      inherited,
      folder: this.cwd,
    });
    this.conversation.push({ request: this.unanswered, midTurn, ordinal: this.ordinal });
    this.lastReply = undefined;
  }

  /** A goal is logged again whenever its budget or status changes, and the agent may set one itself. */
  private setGoal(objective: string | undefined, logged: number | undefined): void {
    const text = objective?.trim();
    if (!text || text === this.goal) return;
    this.goal = text;
    this.goalIsNew = !this.agent && !this.turn.setsGoal && !this.unanswered?.text.includes(text);
    if (this.goalIsNew) this.addRequest({ text, newlyHeard: true }, logged);
  }

  /** A log with no request events has its requests only as they were sent to the LLM. */
  private flushModelCopy(): void {
    const copy = this.modelCopy;
    if (copy && !this.requestsAreEvents && !this.turn.running) this.addMessage(copy, 'model', copy.time);
    else if (copy && !this.agent && this.isUnheard(copy.text))
      this.builder.newerFormat('A message was sent to the model, but is not logged as a request');
    this.modelCopy = this.lastMessage = this.unanswered = undefined;
  }

  /** What Codex injects opens with a tag or a warning. */
  private isUnheard(logged: string): boolean {
    const text = unwrapMessage(logged).text.trim();
    if (/^(<|Warning: |$)/.test(text) || isMachineMessage(text)) return false;
    return !this.builder.requests.some((request) => request.text && text.includes(request.text.trim()));
  }

  private readUserItem(item: JsonFields, logged: number | undefined): void {
    const text = contentText(item.content);
    if (this.goal === undefined) this.setGoal(parseGoalReminder(text), logged);
    if (text.startsWith('<skill>')) addContext(this.unanswered, unwrapMessage(text).context ?? []);
    const copy = parseUserItem(item);
    if (copy) this.modelCopy = { ...copy, time: logged ?? this.clock.now };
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
      return this.addMessage(message, String(event.type), logged);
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
      case 'thread_goal_updated':
        return this.setGoal(string(fields(record.goal).objective), logged);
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
        this.turn.running = this.turn.setsGoal = false;
        return record.type === 'turn_aborted' ? this.note('Interrupted by the user', logged) : undefined;
      case 'thread_rolled_back': {
        const turns = this.conversation.filter(({ midTurn }) => !midTurn);
        const [first] = turns.slice(-(number(record.num_turns) ?? 1));
        return this.rewindBy(first ? this.conversation.length - this.conversation.indexOf(first) : 0, logged);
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
      else if (item.role === 'user') this.readUserItem(item, logged);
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
      this.turn.setsGoal ||= name === 'create_goal' || /\bcreate_goal\(/.test(input);
      this.tools.addCall({ key: id, name, input, cwd: this.cwd, start, time: start, where: this.builder.where });
    } else if (type.endsWith('_call_output')) {
      const before = this.clock.now;
      const output =
        list(item.output).length > 0
          ? contentText(item.output)
          : (string(item.output) ?? string(fields(item.output).content) ?? '');
      const call = this.tools.addOutput(id, output, this.clock.advance(logged));
      if (call?.name === 'spawn_agent') this.trackSubAgent(string(parseFields(output).agent_id), call, false);
      const answer = call?.name === 'request_user_input' && !this.agent && parseTypedAnswers(call.input, output);
      if (answer) this.addRequest({ ...answer, midTurn: true, newlyHeard: true }, logged);
      if (!call) addMissingCall(this.builder, { start: before + TICK / 2, end: this.clock.now });
    } else this.builder.unknownMessage('an item of type', item.type, this.clock, logged);
  }
}
