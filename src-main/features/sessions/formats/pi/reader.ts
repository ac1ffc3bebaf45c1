// Reads a pi log. Its entries form a tree, but a rewind leaves the disk alone, so files follow the order of the lines.
import path from 'node:path';
import { resolveRecorded } from '../../../../lib/paths';
import { contentText, epochMs, fields, isoTime, type JsonFields, number, objects, string } from '../../files/json';
import { UNKNOWN_ROOT } from '../../format';
import type { SessionBuilder, SessionHeader } from '../../reading/builder';
import { LogClock, TICK } from '../../reading/clock';
import { isRedacted } from '../../reading/exactness';
import { toImages } from '../../reading/images';
import { addRewind } from '../../reading/rewinds';
import { unwrapMessage } from '../../reading/wrappers';
import { addCallEntry, addMissingCall, type LoggedCall } from '../../tools/tool-calls';
import { PiTools } from './tools';

const IGNORED_ENTRIES = /^(model_change|thinking_level_change|label|custom|usage|context_edit)$/;
const KNOWN_VERSION = 3;
const NOTES = new Map([
  ['compaction', 'The conversation was compacted.'],
  ['compactionSummary', 'The conversation was compacted.'],
  ['branch_summary', 'An abandoned branch was summed up.'],
  ['branchSummary', 'An abandoned branch was summed up.'],
  ['custom_message', 'An extension added a message.'],
  ['custom', 'An extension added a message.'],
  ['hookMessage', 'An extension added a message.'],
]);
/** pi sends a mistyped built-in command to the LLM, and the person then stops it. */
const LONE_COMMAND = /^\/[a-z-]*$/;

const rowTime = (row: JsonFields): number | undefined =>
  isoTime(row.timestamp) ?? epochMs(fields(row.message).timestamp);

export class PiReader {
  private readonly clock = new LogClock();
  private readonly tools: PiTools;
  private readonly header: SessionHeader;
  private readonly calls = new Map<string, LoggedCall>();
  /** The latest request at or above each entry. */
  private readonly requestAt = new Map<string, number>();
  /** The request of the entry being read. */
  private request = 0;
  private key = '';
  private index = 0;
  private startedAt?: number;
  private forked = false;
  private working = false;
  private loneCommand?: { row: JsonFields; key: string };

  constructor(
    private readonly log: string,
    private readonly builder: SessionBuilder,
  ) {
    this.header = { nativeId: path.basename(log), root: UNKNOWN_ROOT };
    this.tools = new PiTools(builder, this.header);
  }

  async read(): Promise<SessionHeader> {
    await this.builder.readFile(this.log, this.clock, (row) => this.readRow(row));
    // An unanswered one may still be stopped, and a request must never lose its number in a later import.
    this.flushLoneCommand({ stopReason: 'aborted' });
    for (const call of this.calls.values()) this.tools.add(call, {});
    return this.header;
  }

  private readRow(row: JsonFields): void {
    if (row.type === 'session') return this.readHeader(row);
    const id = string(row.id);
    const parent = string(row.parentId);
    if (id !== undefined && this.requestAt.has(id) && !isRedacted(id))
      return this.builder.notice('repaired', 'A repeated record was read only once');
    this.flushLoneCommand(fields(row.message));
    if (row.parentId === null) this.request = 0;
    else if (parent !== undefined && !this.requestAt.has(parent)) this.builder.missingParent();
    else this.request = this.requestAt.get(parent ?? '') ?? this.request;
    this.key = id ?? `line-${this.index++}`;

    if (row.type === 'message') this.readMessage(row);
    else if (row.type === 'session_info') this.header.title = string(row.name) || this.header.title;
    else if (!IGNORED_ENTRIES.test(string(row.type) ?? '')) this.addNote(row.type, row, isoTime(row.timestamp));
    if (id !== undefined) this.requestAt.set(id, this.request);
  }

  private readHeader(row: JsonFields): void {
    if (this.startedAt !== undefined) return;
    this.startedAt = isoTime(row.timestamp) ?? 0;
    if ((number(row.version) ?? 0) > KNOWN_VERSION)
      this.builder.newerFormat(`The log is of version ${number(row.version)}`);
    this.forked = Boolean(row.parentSession ?? row.branchedFrom);
    this.header.nativeId = string(row.id) ?? this.header.nativeId;
    this.header.root = resolveRecorded('/', string(row.cwd) ?? UNKNOWN_ROOT);
  }

  private addNote(kind: unknown, { summary, content }: JsonFields, logged: number | undefined): void {
    const heading = NOTES.get(string(kind) ?? '');
    if (!heading) return this.builder.unknownMessage('a record of type', kind, this.clock, logged);
    const text = `${heading}\n\n${string(summary) ?? contentText(content)}`;
    this.builder.entry({ key: this.key, kind: 'note', time: this.clock.advance(logged), text });
  }

  private readMessage(row: JsonFields): void {
    const message = fields(row.message);
    const logged = rowTime(row);
    switch (message.role) {
      case 'user':
        if (LONE_COMMAND.test(contentText(message.content).trim())) this.loneCommand = { row, key: this.key };
        else this.addRequest(row, this.key);
        return;
      case 'system':
        return;
      case 'assistant':
        return this.readAssistant(message, logged);
      case 'toolResult':
        return this.readResult(message, logged);
      case 'bashExecution':
        return this.readUserCommand(message, logged);
      default:
        return this.addNote(message.role, message, logged);
    }
  }

  private flushLoneCommand(answer: JsonFields): void {
    if (!this.loneCommand) return;
    const { row, key } = this.loneCommand;
    this.loneCommand = undefined;
    if (answer.stopReason === 'aborted') {
      const text = contentText(fields(row.message).content);
      this.builder.entry({ key, kind: 'note', time: this.clock.advance(rowTime(row)), text });
    } else {
      this.addRequest(row, key);
      if (typeof row.id === 'string') this.requestAt.set(row.id, this.request);
    }
  }

  private addRequest(row: JsonFields, key: string): void {
    const { builder, clock } = this;
    const message = fields(row.message);
    const logged = rowTime(row);
    // Text typed while the agent works is stamped at once, and logged when the agent gets to it.
    const typed = epochMs(message.timestamp) ?? logged;
    const midTurn = this.working && typed !== undefined && Math.floor(clock.now) > typed;
    const undone = builder.requests[this.request];
    if (undone) addRewind(builder, undone, { start: clock.now + TICK / 2, end: clock.now + TICK / 2 });
    if (objects(message.content).some(({ type }) => type !== 'text' && type !== 'image'))
      builder.newerFormat('A message has a part of an unknown type');
    const pictures = objects(message.content).filter(({ type }) => type === 'image');
    const images = pictures.flatMap(({ mimeType, data }) => toImages(mimeType, data));
    this.request = builder.request({
      key,
      ...unwrapMessage(contentText(message.content)),
      time: clock.startTurn(logged),
      earliest: typed,
      parent: this.request,
      midTurn,
      inherited: this.forked && (logged ?? Infinity) < (this.startedAt ?? 0),
      images,
      missingImages: pictures.length - images.length,
    }).n;
  }

  private readAssistant(message: JsonFields, logged: number | undefined): void {
    const { builder, key } = this;
    builder.addModel(message.model);
    // The calls of an answer that broke off are never run.
    const interrupted = message.stopReason === 'aborted' || message.stopReason === 'error';
    const blocks = typeof message.content === 'string' ? [{ type: 'text', text: message.content }] : message.content;
    this.working = false;
    for (const block of objects(blocks)) {
      const at = this.clock.advance(logged);
      if (block.type === 'text') builder.entry({ key, kind: 'reply', time: at, text: string(block.text) ?? '' });
      else if (block.type === 'thinking')
        builder.entry({ key, kind: 'thinking', time: at, text: string(block.thinking) ?? '' });
      else if (block.type === 'toolCall') {
        const id = string(block.id) ?? key;
        const earlier = this.calls.get(id);
        if (earlier) this.tools.add(earlier, {});
        this.working = !interrupted;
        this.calls.set(id, {
          key: id,
          name: string(block.name) ?? '',
          input: fields(block.arguments),
          output: '',
          status: interrupted ? 'refused' : 'unfinished',
          start: at,
          end: Infinity,
          where: builder.where,
        });
      } else builder.notUnderstood('a content block of type', block.type);
    }
    if (!interrupted) return;
    const text = message.stopReason === 'aborted' ? 'Interrupted by the user' : (string(message.errorMessage) ?? '');
    builder.entry({ key, kind: 'note', time: this.clock.advance(logged), text });
  }

  private readResult(message: JsonFields, logged: number | undefined): void {
    const id = string(message.toolCallId) ?? '';
    const call = this.calls.get(id);
    const before = this.clock.now;
    const end = this.clock.advance(logged);
    if (!call) return addMissingCall(this.builder, { start: before + TICK / 2, end });
    this.calls.delete(id);
    const status = message.isError === true ? 'failed' : 'done';
    const ended: LoggedCall = { ...call, end, status, output: contentText(message.content) };
    if (call.name === 'codemode') this.tools.addScript(ended, message);
    else this.tools.add(ended, fields(message.details));
  }

  /** It is logged when it ends, or after the turn during which it was typed. */
  private readUserCommand(message: JsonFields, logged: number | undefined): void {
    const { builder, clock } = this;
    const text = string(message.command) ?? '';
    const duringTurn = (epochMs(message.timestamp) ?? Infinity) < Math.floor(clock.now);
    const span = { start: duringTurn ? clock.inTurn(0) : clock.now + TICK / 2, end: clock.advance(logged) };
    const exitCode = message.cancelled ? undefined : number(message.exitCode);
    const status = exitCode === 0 ? 'done' : 'failed';
    const output = string(message.output) ?? '';
    const call = { key: this.key, name: 'bash', input: {}, output, byUser: true, start: span.end, end: span.end };
    addCallEntry(builder, { ...call, status }, [], text);
    // Its output was cleaned up for the screen, so it is no evidence of a file's text.
    builder.event({ kind: 'command', ...span, text, cwd: this.header.root, exitCode });
  }
}
