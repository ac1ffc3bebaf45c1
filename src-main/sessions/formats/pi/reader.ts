// Reads a pi log. Its entries form a tree, but a rewind leaves the disk alone, so files follow the order of the lines.
import path from 'node:path';
import { resolveRecorded } from '../../../model/paths';
import type { Header, SessionBuilder } from '../../builder';
import { Clock, TICK } from '../../clock';
import { isRedacted } from '../../exactness';
import { UNKNOWN_ROOT } from '../../format';
import { imageOf } from '../../images';
import { type Fields, fields, moment, number, objects, string, textOf, time } from '../../json';
import { addRewind } from '../../rewinds';
import { addMissingCall, showCall, type ToolCall } from '../../tool-calls';
import { ToolEffects } from './tools';

const IGNORED_ENTRIES = /^(model_change|thinking_level_change|label|custom|usage|context_edit)$/;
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

const rowTime = (row: Fields): number | undefined => time(row.timestamp) ?? moment(fields(row.message).timestamp);

export class PiReader {
  private readonly clock = new Clock();
  private readonly tools: ToolEffects;
  private readonly header: Header;
  private readonly calls = new Map<string, ToolCall>();
  /** The latest request at or above each entry. */
  private readonly requestAt = new Map<string, number>();
  /** The request of the entry being read. */
  private request = 0;
  private key = '';
  private index = 0;
  private startedAt?: number;
  private forked = false;
  private working = false;
  private loneCommand?: { row: Fields; key: string };

  constructor(
    private readonly log: string,
    private readonly builder: SessionBuilder,
  ) {
    this.header = { nativeId: path.basename(log), root: UNKNOWN_ROOT };
    this.tools = new ToolEffects(builder, this.header);
  }

  async read(): Promise<Header> {
    await this.builder.readFile(this.log, this.clock, (row) => this.readRow(row));
    // An unanswered one may still be stopped, and a request must never lose its number in a later import.
    this.flushLoneCommand({ stopReason: 'aborted' });
    for (const call of this.calls.values()) this.tools.add(call, {});
    return this.header;
  }

  private readRow(row: Fields): void {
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
    else if (!IGNORED_ENTRIES.test(string(row.type) ?? '')) this.addNote(row.type, row, time(row.timestamp));
    if (id !== undefined) this.requestAt.set(id, this.request);
  }

  private readHeader(row: Fields): void {
    if (this.startedAt !== undefined) return;
    this.startedAt = time(row.timestamp) ?? 0;
    this.forked = Boolean(row.parentSession ?? row.branchedFrom);
    this.header.nativeId = string(row.id) ?? this.header.nativeId;
    this.header.root = resolveRecorded('/', string(row.cwd) ?? UNKNOWN_ROOT);
  }

  private addNote(kind: unknown, { summary, content }: Fields, logged: number | undefined): void {
    const heading = NOTES.get(string(kind) ?? '');
    if (!heading) return this.builder.unknownMessage('a record of type', kind, this.clock, logged);
    const text = `${heading}\n\n${string(summary) ?? textOf(content)}`;
    this.builder.entry({ key: this.key, kind: 'note', time: this.clock.advance(logged), text });
  }

  private readMessage(row: Fields): void {
    const message = fields(row.message);
    const logged = rowTime(row);
    switch (message.role) {
      case 'user':
        if (LONE_COMMAND.test(textOf(message.content).trim())) this.loneCommand = { row, key: this.key };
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

  private flushLoneCommand(answer: Fields): void {
    if (!this.loneCommand) return;
    const { row, key } = this.loneCommand;
    this.loneCommand = undefined;
    if (answer.stopReason === 'aborted') {
      const text = textOf(fields(row.message).content);
      this.builder.entry({ key, kind: 'note', time: this.clock.advance(rowTime(row)), text });
    } else {
      this.addRequest(row, key);
      if (typeof row.id === 'string') this.requestAt.set(row.id, this.request);
    }
  }

  private addRequest(row: Fields, key: string): void {
    const { builder, clock } = this;
    const message = fields(row.message);
    const logged = rowTime(row);
    // Text typed while the agent works is stamped at once, and logged when the agent gets to it.
    const typed = moment(message.timestamp) ?? logged;
    const midTurn = this.working && typed !== undefined && Math.floor(clock.now) > typed;
    const undone = builder.requests[this.request];
    if (undone) addRewind(builder, undone, { start: clock.now + TICK / 2, end: clock.now + TICK / 2 });
    const pictures = objects(message.content).filter(({ type }) => type === 'image');
    const images = pictures.flatMap(({ mimeType, data }) => imageOf(mimeType, data));
    this.request = builder.request({
      key,
      text: textOf(message.content),
      time: clock.startTurn(logged),
      earliest: typed,
      parent: this.request,
      midTurn,
      inherited: this.forked && (logged ?? Infinity) < (this.startedAt ?? 0),
      images,
      missingImages: pictures.length - images.length,
    }).n;
  }

  private readAssistant(message: Fields, logged: number | undefined): void {
    const { builder, key } = this;
    builder.answeredBy(message.model);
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

  private readResult(message: Fields, logged: number | undefined): void {
    const id = string(message.toolCallId) ?? '';
    const call = this.calls.get(id);
    const before = this.clock.now;
    const end = this.clock.advance(logged);
    if (!call) return addMissingCall(this.builder, { start: before + TICK / 2, end });
    this.calls.delete(id);
    const status = message.isError === true ? 'failed' : 'done';
    const ended: ToolCall = { ...call, end, status, output: textOf(message.content) };
    if (call.name === 'codemode') this.tools.addScript(ended, message);
    else this.tools.add(ended, fields(message.details));
  }

  /** It is logged when it ends, or after the turn during which it was typed. */
  private readUserCommand(message: Fields, logged: number | undefined): void {
    const { builder, clock } = this;
    const text = string(message.command) ?? '';
    const duringTurn = (moment(message.timestamp) ?? Infinity) < Math.floor(clock.now);
    const span = { start: duringTurn ? clock.inTurn(0) : clock.now + TICK / 2, end: clock.advance(logged) };
    const exitCode = message.cancelled ? undefined : number(message.exitCode);
    const status = exitCode === 0 ? 'done' : 'failed';
    const output = string(message.output) ?? '';
    const call = { key: this.key, name: 'bash', input: {}, output, byUser: true, start: span.end, end: span.end };
    showCall(builder, { ...call, status }, [], text);
    // Its output was cleaned up for the screen, so it is no evidence of a file's text.
    builder.event({ kind: 'command', ...span, text, cwd: this.header.root, exitCode });
  }
}
