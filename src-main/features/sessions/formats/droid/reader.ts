// Reads a Droid session record by record, and then its sub-agents' sessions.
import path from 'node:path';
import { CutpointError } from '../../../../lib/errors';
import { decodeText } from '../../../../lib/node/text';
import { contentText, fields, isoTime, type JsonFields, number, parseFields, string } from '../../files/json';
import { hasLogFile, readWholeFile } from '../../files/log-files';
import { readFirstRows } from '../../files/records';
import type { SessionBuilder, SessionHeader } from '../../reading/builder';
import { LogClock, TICK } from '../../reading/clock';
import { toImages } from '../../reading/images';
import { addMissingCall, addMissingSubAgent, type LoggedCall } from '../../tools/tool-calls';
import { contentBlocks, isHeader, isInjected, parseHeader, parseUserMessage } from './messages';
import { addDroidCall, parseStatus } from './tools';

const LATEST_VERSION = 2;
const IGNORED_RECORDS = /^(todo_state|session_end|agent_turn_outcome)$/;
const INTERRUPTION = /^Request (cancelled|interrupted) by user\.?$/;

/** One log: the person's, or a sub-agent's. */
class ThreadReader {
  header = parseHeader({});
  readonly delegations: LoggedCall[] = [];
  private readonly clock = new LogClock();
  private readonly pending = new Map<unknown, LoggedCall>();
  private readonly seen = new Set<string>();
  private resultsCameLast = false;

  constructor(
    private readonly builder: SessionBuilder,
    private readonly log: string,
    private readonly agent?: string,
  ) {}

  async read(): Promise<this> {
    await this.builder.readFile(this.log, this.clock, (row) => this.readRow(row));
    for (const call of this.pending.values()) this.addCall(call);
    return this;
  }

  private readRow(row: JsonFields): void {
    const { builder, clock, agent } = this;
    const logged = isoTime(row.timestamp);
    const key = string(row.id) ?? builder.where ?? '';
    if (isHeader(row)) return this.readHeader(row);
    if (IGNORED_RECORDS.test(string(row.type) ?? '')) return;
    if (row.type === 'compaction_state') {
      const text = `The conversation was compacted.\n\n${string(row.summaryText) ?? ''}`;
      builder.entry({ key, kind: 'note', time: clock.advance(logged), text, agent });
    } else if (row.type !== 'message') builder.unknownMessage('a record of type', row.type, clock, logged);
    else if (this.seen.has(`${key} ${logged}`)) builder.notice('repaired', 'A repeated record was read only once');
    else {
      if (typeof row.id === 'string') this.seen.add(`${key} ${logged}`);
      this.readMessage(key, { visibility: row.visibility, ...fields(row.message) }, logged);
    }
  }

  private readHeader(row: JsonFields): void {
    const version = number(row.version) ?? LATEST_VERSION;
    if (version > LATEST_VERSION) {
      const cause = `A newer Factory Droid wrote ${this.log} (log version ${version}; Cutpoint reads up to ${LATEST_VERSION})`;
      throw new CutpointError('newer-format', `${cause}. Update Cutpoint.`);
    }
    this.header = parseHeader(row);
  }

  private readMessage(key: string, message: JsonFields, logged: number | undefined): void {
    const { builder, clock, agent } = this;
    const { role } = message;
    const blocks = contentBlocks(message);
    if (role !== 'user' && role !== 'assistant')
      return builder.unknownMessage('a message of role', role, clock, logged);
    if (blocks.length === 0 && !isInjected(message)) {
      if (role === 'user') builder.emptyMessage();
      else if (!Array.isArray(message.content)) builder.unknownMessage('the field', 'content', clock, logged);
    }
    builder.addModel(message.modelId, agent);
    for (const block of blocks) {
      const { type } = block;
      if (type === 'tool_use') this.startCall(block, logged);
      else if (type === 'tool_result') this.endCall(block, logged);
      else if (role === 'assistant' && (type === 'text' || type === 'thinking')) {
        const text = string(block.text ?? block.thinking) ?? '';
        builder.entry({ key, kind: type === 'text' ? 'reply' : type, time: clock.advance(logged), text, agent });
      } else if (type === 'text' && typeof block.text !== 'string') builder.emptyMessage();
      else if (!/^(text|image|document|redacted_thinking)$/.test(string(type) ?? ''))
        builder.unknownMessage('a block of type', type, clock, logged);
    }
    if (role === 'assistant') this.resultsCameLast = false;
    else if (!agent && !isInjected(message)) this.readRequest(key, message, logged);
  }

  private readRequest(key: string, message: JsonFields, logged: number | undefined): void {
    const { builder, clock } = this;
    const { text, context } = parseUserMessage(message);
    const pictures = contentBlocks(message).filter(({ type }) => type === 'image');
    if (text === '' && pictures.length === 0) return;
    if (INTERRUPTION.test(text)) {
      this.resultsCameLast = false;
      builder.entry({ key, kind: 'note', time: clock.advance(logged), text: 'Interrupted by the user' });
      return;
    }
    const time = clock.startTurn(logged);
    for (const call of this.pending.values()) this.addCall({ ...call, end: Math.max(call.start, time - TICK) });
    this.pending.clear();
    const sources = pictures.map(({ source }) => fields(source));
    const images = sources.flatMap((source) => toImages(source.media_type ?? source.mediaType, source.data));
    const missingImages = pictures.length - images.length;
    const midTurn = this.resultsCameLast;
    builder.request({ key, text, time, midTurn, images, missingImages, ...(context.length > 0 && { context }) });
  }

  private startCall({ id, name, input }: JsonFields, logged: number | undefined): void {
    const { agent, builder } = this;
    const earlier = this.pending.get(id);
    if (earlier) this.addCall(earlier);
    this.pending.set(id, {
      key: string(id) ?? builder.where ?? '',
      name: string(name) ?? '',
      input: fields(input),
      output: '',
      status: 'unfinished',
      start: this.clock.advance(logged),
      end: Infinity,
      agent,
      where: builder.where,
    });
  }

  private endCall(result: JsonFields, logged: number | undefined): void {
    const start = this.clock.now + TICK / 2;
    const end = this.clock.advance(logged);
    const call = this.pending.get(result.tool_use_id);
    if (!call) return addMissingCall(this.builder, { start, end });
    this.pending.delete(result.tool_use_id);
    const output = contentText(result.content);
    const status = parseStatus(call.name, result.is_error === true, output);
    this.resultsCameLast = status === 'done';
    this.addCall({ ...call, end, output, status });
  }

  private addCall(call: LoggedCall): void {
    addDroidCall(this.builder, call, this.header.root);
    if (call.name === 'Task' && call.status !== 'refused') this.delegations.push(call);
  }
}

/** The logs beside `log` whose first record names a calling session. */
function listSubAgents({ files }: SessionBuilder, log: string): { file: string; header: JsonFields }[] {
  return files
    .list(path.dirname(log))
    .filter((file) => file !== log && file.endsWith('.jsonl'))
    .map((file) => ({ file, header: readFirstRows(files, file, 1)[0] ?? {} }))
    .filter(({ header }) => isHeader(header) && header.callingSessionId);
}

export async function readDroidSession(log: string, builder: SessionBuilder): Promise<SessionHeader> {
  const main = await new ThreadReader(builder, log).read();
  const unread = new Set(main.delegations.length > 0 ? listSubAgents(builder, log) : []);
  const threads = [main];
  for (const thread of threads) {
    for (const call of thread.delegations) {
      const child = [...unread].find(
        ({ header }) => header.callingSessionId === thread.header.nativeId && header.callingToolUseId === call.key,
      );
      if (child) {
        unread.delete(child);
        threads.push(await new ThreadReader(builder, child.file, String(child.header.id).slice(0, 8)).read());
      } else addMissingSubAgent(builder, call);
    }
  }
  // Older versions name the model only in the session's settings.
  const settings = log.replace(/(\.jsonl)?$/, '.settings.json');
  if (hasLogFile(builder.files, settings))
    builder.addModel(parseFields(decodeText(readWholeFile(builder.files, settings))).model);
  return main.header;
}
