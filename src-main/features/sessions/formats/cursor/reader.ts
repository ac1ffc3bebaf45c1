// Reads a Cursor transcript. Only its order is known: at most a request has a time, to the minute.
import path from 'node:path';
import { contentText, fields, type JsonFields, objects, string } from '../../files/json';
import { readFirstRows } from '../../files/records';
import type { SessionBuilder, SessionHeader } from '../../reading/builder';
import { LogClock } from '../../reading/clock';
import { parseUserMessage } from './messages';
import { findCursorRoot } from './root';
import { CursorTools, toInput } from './tools';

/** How many records are searched for the project folder. */
const MAX_ROOT_ROWS = 2000;
/** The time that is put between two steps of the log. */
const STEP_MS = 1;
/** Cursor leaves this where the LLM's reasoning was. */
const HIDDEN_REASONING = /\n{0,2}\[REDACTED\]$/;
const MACHINE_TAGS =
  /^(system_(reminder|notification)|user_info|git_status|agent_(skills|transcripts)|attached_files)$/;

export class CursorReader {
  private readonly clock = new LogClock();
  private readonly root: string;
  private readonly tools: CursorTools;
  private line = 0;

  constructor(
    private readonly log: string,
    private readonly builder: SessionBuilder,
  ) {
    this.root = findCursorRoot(readFirstRows(builder.files, log, MAX_ROOT_ROWS), log, builder.files);
    this.tools = new CursorTools(builder, this.root);
    this.clock.isReliable = false;
  }

  async read(): Promise<SessionHeader> {
    const { builder } = this;
    await builder.readFile(this.log, this.clock, (row) => this.readRow(row));
    const start = builder.requests[0]?.time ?? 0;
    builder.event({ kind: 'head', start, end: start, undated: true });
    return { nativeId: path.parse(this.log).name, root: this.root };
  }

  private step(logged = 0): number {
    return this.clock.advance(Math.max(logged, this.clock.now + STEP_MS));
  }

  private readRow({ role, type, message, error }: JsonFields): void {
    const { builder, clock } = this;
    const key = `line-${this.line++}`;
    const { content } = fields(message);
    const blocks = typeof content === 'string' ? [{ type: 'text', text: content }] : content;
    if (role === 'user') this.readUserMessage(key, objects(blocks));
    else if (role === 'assistant' && Array.isArray(blocks))
      for (const block of objects(blocks)) this.readBlock(key, block);
    else if (type === 'turn_ended') builder.entry({ key, kind: 'note', time: this.step(), text: string(error) ?? '' });
    else builder.unknownMessage('a record of type', type ?? role, clock, clock.now + STEP_MS);
  }

  private readUserMessage(key: string, blocks: JsonFields[]): void {
    const { builder } = this;
    if (blocks.length > 0 && blocks.every(({ type }) => type === 'tool_result')) return;
    const text = contentText(blocks);
    const { words, time: logged, context, missingImages, tag } = parseUserMessage(text);
    const time = this.step(logged);
    if (words !== undefined)
      return void builder.request({ key, text: words, time, missingImages, ...(context.length > 0 && { context }) });
    if (tag !== undefined && !MACHINE_TAGS.test(tag)) builder.notUnderstood('a message in the tag', tag);
    builder.entry({ key, kind: 'note', time, text });
  }

  private readBlock(key: string, block: JsonFields): void {
    const { builder, clock } = this;
    if (block.type === 'text' || block.type === 'thinking') {
      const text = (string(block.text ?? block.thinking) ?? '').replace(HIDDEN_REASONING, '');
      builder.entry({ key, kind: block.type === 'text' ? 'reply' : 'thinking', time: this.step(), text });
    } else if (block.type === 'tool_use') {
      const call = { key, name: string(block.name) ?? '', input: toInput(block), where: builder.where };
      this.tools.add({ ...call, output: '', status: 'done', start: this.step(), end: this.step() });
    } else builder.unknownMessage('a content block of type', block.type, clock, clock.now + STEP_MS);
  }
}
