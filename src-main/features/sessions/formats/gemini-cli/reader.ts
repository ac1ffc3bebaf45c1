// Reads a Gemini CLI chat. A message is logged again each time it grows, and removals only change what the LLM sees.
// So each message and call counts once, where it first appears, and removed ones are kept.
import path from 'node:path';
import { resolveRecorded } from '../../../../lib/paths';
import { fields, isoTime, type JsonFields, list, objects, string, strings } from '../../files/json';
import { readFirstRows } from '../../files/records';
import type { SessionBuilder, SessionHeader } from '../../reading/builder';
import { LogClock, TICK } from '../../reading/clock';
import { addRewind } from '../../reading/rewinds';
import { addContext } from '../../reading/wrappers';
import type { Request, RequestContext, TranscriptEntry } from '../../shared/session';
import { toReadEvent, toSeenText } from '../../tools/seen-content';
import { addCallEntry, addMissingSubAgent } from '../../tools/tool-calls';
import { addCheckpoints } from './checkpoints';
import { isGeminiHeader, listGeminiMessages, parseEditorContext, parseUserMessage, toGeminiParts } from './messages';
import { findGeminiRoot } from './root';
import { GeminiTools } from './tools';

const NOTES = /^(info|error|warning)$/;
/** Compression logs the messages that it keeps again under new ids, all at once. */
const COPIES_WITHIN_MS = 1000;

class ChatReader {
  readonly tools: GeminiTools;
  header?: JsonFields;
  title?: string;
  private readonly clock = new LogClock();
  /** Each message that was read, with the number of requests that came before it. */
  private readonly messages = new Map<string, { after: number; isCopy: boolean; reply?: TranscriptEntry }>();
  private conversation: Request[] = [];
  private editorContext: RequestContext[] = [];
  private undone?: Request;
  private compressedAt?: number;

  constructor(
    private readonly builder: SessionBuilder,
    private readonly root: string,
    private readonly agent?: string,
  ) {
    this.tools = new GeminiTools(builder, this.clock, root, agent);
  }

  async read(file: string): Promise<void> {
    await this.builder.readFile(file, this.clock, (row) => this.readRow(row));
    this.flushRewind(undefined);
    this.tools.finish();
  }

  private readRow(row: JsonFields): void {
    const messages = listGeminiMessages(row);
    // A request is always logged on a line of its own first, so a list that is set later only repeats.
    const repeats = row.$set !== undefined && this.builder.requests.length > 0;
    for (const message of messages) this.readMessage(message, repeats);
    if (isGeminiHeader(row)) this.header ??= row;
    this.title = string(row.summary ?? fields(row.$set).summary) ?? this.title;
    if (row.$rewindTo !== undefined) this.rewindTo(string(row.$rewindTo) ?? '');
    else if (row.$patch !== undefined) this.compressedAt = undefined;
    else if (messages.length === 0 && row.$set === undefined && !isGeminiHeader(row))
      this.builder.notUnderstood('a record of type', row.type ?? Object.keys(row)[0]);
  }

  private rewindTo(id: string): void {
    const lastKept = this.messages.get(id)?.after;
    if (lastKept === undefined) this.builder.notice('missing', 'A rewind names a message that is not in the log');
    this.undone = this.conversation.find(({ n }) => n > (lastKept ?? Infinity)) ?? this.undone;
    this.conversation = this.conversation.filter(({ n }) => n <= (lastKept ?? Infinity));
  }

  /** A rewind has no time, and does not say whether the files went back too. */
  private flushRewind(next: number | undefined): void {
    const { undone, clock } = this;
    if (!undone) return;
    this.undone = undefined;
    const start = clock.advance(undefined);
    const span = { start, end: Math.max(start, (next ?? 0) - TICK) };
    addRewind(this.builder, undone, span, this.tools.changedSince(undone.time));
  }

  private readMessage(message: JsonFields, repeats: boolean): void {
    const logged = isoTime(message.timestamp);
    const key = string(message.id) ?? `message-${this.messages.size}`;
    const known = this.messages.get(key);
    const justCompressed = Math.abs((logged ?? 0) - (this.compressedAt ?? Infinity)) < COPIES_WITHIN_MS;
    const isCopy = justCompressed || (repeats && parseUserMessage(message).summary === undefined);
    const seen = known ?? { after: this.builder.requests.length, isCopy };
    this.messages.set(key, seen);
    if (seen.isCopy) return;
    if (!known) this.flushRewind(logged);

    if (message.type === 'gemini') this.readAnswer(message, key, seen, !known);
    else if (known) return;
    else if (message.type === 'user') this.readUser(message, key, logged);
    else if (NOTES.test(string(message.type) ?? ''))
      this.note(key, strings(toGeminiParts(message.content).map((part) => part.text)).join(''), logged);
    else this.builder.unknownMessage('a message of type', message.type, this.clock, logged);
  }

  private note(key: string, text: string, logged: number | undefined): void {
    this.builder.entry({ key, kind: 'note', time: this.clock.advance(logged), text, agent: this.agent });
  }

  private readUser(message: JsonFields, key: string, logged: number | undefined): void {
    const { builder, clock, root } = this;
    const { text, images, summary, commands, files } = parseUserMessage(message);
    if (summary !== undefined) {
      // Where the messages before the summary are gone, the copies are all that there is.
      if (this.messages.size > 2) this.compressedAt = logged;
      return this.note(key, `The conversation was compacted.\n\n${summary}`, logged);
    }
    for (const { text: command, output } of commands) {
      // It is logged when it ends, and without its exit status.
      const start = clock.now + TICK / 2;
      const end = clock.advance(logged);
      const call = { key, name: 'shell', input: {}, output, byUser: true, start: end, end };
      addCallEntry(builder, { ...call, status: 'done' }, [], command);
      builder.event({ kind: 'command', start, end, text: command, cwd: root });
    }
    const isRead = (part: JsonFields): boolean => Boolean(string(part.text) ?? part.functionResponse);
    if (images.length === 0 && !toGeminiParts(message.content).some(isRead)) builder.emptyMessage();
    this.editorContext.push(...parseEditorContext(message));
    if (this.agent || (text.trim() === '' && images.length === 0)) return;
    const parent = this.conversation.at(-1)?.n ?? 0;
    this.conversation.push(
      builder.request({ key, text, images, time: clock.startTurn(logged), earliest: logged, parent }),
    );
    addContext(this.conversation.at(-1), this.editorContext.splice(0));
    for (const file of files) {
      const at = clock.advance(logged);
      builder.event(toReadEvent(resolveRecorded(root, file.path), { start: at, end: at }, toSeenText(file.text)));
    }
  }

  private readAnswer(message: JsonFields, key: string, seen: { reply?: TranscriptEntry }, isNew: boolean): void {
    const { builder, clock, agent } = this;
    const logged = isoTime(message.timestamp);
    const calls = objects(message.toolCalls);
    builder.addModel(message.model, agent);
    if (!Array.isArray(message.toolCalls ?? [])) builder.unknownMessage('the field', 'toolCalls', clock, logged);
    // Older versions log an answer only once its calls have ended, so they began some time after the message before.
    const late =
      isNew && calls.some((call) => call.result !== undefined && (isoTime(call.timestamp) ?? 0) <= (logged ?? 0));
    const now = (): number => clock.advance(late || !isNew ? undefined : logged);
    if (isNew) {
      const thoughts = list(message.thoughts).map((thought) =>
        strings([fields(thought).subject, fields(thought).description]).join('\n'),
      );
      builder.entry({ key, kind: 'thinking', time: now(), text: thoughts.join('\n\n'), agent });
    }
    const text = strings(toGeminiParts(message.content).map((part) => (part.thought ? undefined : part.text))).join('');
    if (!seen.reply && text !== '')
      seen.reply = builder.entry({ key: `${key}-reply`, kind: 'reply', time: now(), text, agent });
    else if (seen.reply && text.length > seen.reply.text.length) seen.reply.text = text.toWellFormed();
    this.tools.addCalls(calls, key);
  }
}

export async function readGeminiSession(log: string, builder: SessionBuilder): Promise<SessionHeader> {
  const root = findGeminiRoot(readFirstRows(builder.files, log), log, builder.files);
  const main = new ChatReader(builder, root);
  await main.read(log);
  const nativeId = string(main.header?.sessionId) ?? path.basename(log);

  const readers = [main];
  const started = new Set<string>();
  let logs: string[] | undefined;
  for (const reader of readers) {
    for (const delegation of reader.tools.delegations) {
      const { agentId = '' } = delegation;
      if (started.has(agentId)) continue;
      logs ??= builder.files.list(path.dirname(log), 1);
      const file = logs.find((name) => name !== log && path.basename(name).replace(/\.jsonl?$/, '') === agentId);
      if (file === undefined) addMissingSubAgent(builder, delegation);
      else {
        const child = new ChatReader(builder, root, agentId.slice(0, 8));
        started.add(agentId);
        await child.read(file);
        readers.push(child);
      }
    }
  }
  addCheckpoints(builder, log, nativeId, main.tools.edits);
  return { nativeId, root, title: main.title };
}
