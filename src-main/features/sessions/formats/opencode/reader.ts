// Reads an OpenCode session message by message, and then its sub-agents' sessions.
import { relativeToRoot, resolveRecorded } from '../../../../lib/paths';
import { epochMs, fields, type JsonFields, objects, string, strings } from '../../files/json';
import type { SessionBuilder, SessionHeader } from '../../reading/builder';
import { LogClock, TICK } from '../../reading/clock';
import { parseDataUrls } from '../../reading/images';
import { addRewind } from '../../reading/rewinds';
import type { Span } from '../../shared/events';
import type { Request } from '../../shared/session';
import { toReadEvent } from '../../tools/seen-content';
import { addMissingSubAgent } from '../../tools/tool-calls';
import { parseOpencodeRead } from './file-tools';
import { OpencodeSnapshots } from './snapshots';
import { createdAt, findChildLog, findSessionInfo, opencodeRoot, readTreeMessages } from './stores';
import { OpencodeTools } from './tools';
import { findFirstFolder, isVersion2, Version2Translator } from './version-2';

const IGNORED_PARTS = /^(snapshot|agent|retry|file|compaction|subtask)$/;
const LATEST_VERSION = 2;
const USER_COMMAND = 'The following tool was executed by the user';
/** A first step that began later than this may show what a person did after sending the request. */
const SNAPSHOT_DELAY_MS = 10_000;

/** One of OpenCode's sessions: the person's, or a sub-agent's. */
class ThreadReader {
  readonly tools: OpencodeTools;
  root: string;
  private readonly snapshots?: OpencodeSnapshots;
  private conversation: { id: string; request: Request }[] = [];
  /** By the message that came next, or '' at the end: the first request that a revert took back, and its files. */
  private readonly reverts = new Map<string, { from?: string; paths: string[] }>();
  private pendingRevert = false;
  /** The request for which nothing has been done yet. */
  private fresh?: Request;
  private answerSpan?: Span;
  private byUser = false;
  private hasFolder = false;

  constructor(
    private readonly builder: SessionBuilder,
    log: string,
    readonly info: JsonFields,
    private readonly clock: LogClock,
    private readonly agent?: string,
  ) {
    this.root = opencodeRoot(info);
    this.tools = new OpencodeTools(builder, clock, agent);
    if (parseInt(string(info.version) ?? '') > LATEST_VERSION)
      builder.notice(
        'not-understood',
        'A newer OpenCode than Cutpoint knows wrote this log, so requests may be missing',
      );
    if (!agent) this.snapshots = new OpencodeSnapshots(builder, log, info);
  }

  readMessage(message: JsonFields): void {
    const info = fields(message.info);
    const id = string(info.id) ?? '';
    const parts = objects(message.parts);
    this.flushRevert(id, createdAt(info));
    this.pendingRevert ||= id === fields(this.info.revert).messageID;
    const undoneBefore = string(message.undoneBefore) ?? (this.pendingRevert ? '' : undefined);
    if (undoneBefore !== undefined) {
      const revert = this.reverts.get(undoneBefore) ?? { paths: [] };
      if (info.role === 'user') revert.from ??= id;
      for (const file of parts.flatMap((part) => strings(part.files)))
        revert.paths.push(resolveRecorded(this.root, file));
      this.reverts.set(undoneBefore, revert);
    }

    const start = this.clock.now + TICK / 2;
    if (info.role === 'user') this.readUser(id, info, parts);
    else if (info.role === 'assistant' && !Array.isArray(message.parts))
      this.builder.unknownMessage('the field', 'parts', this.clock, epochMs(fields(info.time).completed));
    else if (info.role === 'assistant') this.readAnswer(id, info, parts);
    else if (!info.damaged && info.role !== 'system')
      this.builder.unknownMessage('a message of role', info.role, this.clock, epochMs(fields(info.time).completed));
    for (const where of strings([info, ...parts].map(({ damaged }) => damaged))) {
      this.builder.notice('bad-line', 'A record is not valid JSON and was skipped', where);
      const end = info.damaged ? Infinity : this.clock.advance(undefined);
      this.builder.gap({ start, end }, 'a record that could not be read');
    }
  }

  finish(): void {
    this.flushRevert('', undefined);
    this.tools.finish();
  }

  /** A revert restores files, those that commands changed too, some time before the next message. */
  private flushRevert(nextId: string, nextTime: number | undefined): void {
    const revert = this.reverts.get(nextId);
    if (!revert) return;
    this.reverts.delete(nextId);
    const start = this.clock.advance(undefined);
    const span = { start, end: Math.max(start, (nextTime ?? 0) - TICK) };
    const index = this.conversation.findIndex(({ id }) => id === revert.from);
    const [undone] = index === -1 ? [] : this.conversation.splice(index);
    if (undone) addRewind(this.builder, undone.request, span, revert.paths);
    else this.builder.barrier(span, 'a rewind', revert.paths);
  }

  private readUser(id: string, info: JsonFields, parts: JsonFields[]): void {
    const { builder, clock } = this;
    const logged = createdAt(info);
    const texts = (synthetic: boolean): string[] =>
      strings(
        parts
          .filter((part) => part.type === 'text' && !part.ignored && Boolean(part.synthetic) === synthetic)
          .map((part) => part.text),
      );
    const typed = texts(false);
    const added = texts(true);
    const tasks = strings(parts.map((part) => (part.type === 'subtask' ? part.prompt : undefined)));
    const pictures = parts.filter((part) => part.type === 'file' && string(part.mime)?.startsWith('image/'));
    const isRead = ({ type, text }: JsonFields): boolean =>
      type === 'text' ? typeof text === 'string' : /^(file|subtask|compaction)$/.test(string(type) ?? '');
    if (!parts.some((part) => part.damaged || isRead(part))) builder.emptyMessage();
    this.byUser = typed.length === 0 && added.includes(USER_COMMAND);
    if (this.agent || (typed.length + tasks.length === 0 && (pictures.length === 0 || added.length > 0))) return;

    // Text typed while the agent works is stamped at once, so its time lies within the answer before it.
    const midTurn =
      logged !== undefined && !!this.answerSpan && logged >= this.answerSpan.start && logged < this.answerSpan.end;
    const images = parseDataUrls(pictures.map((part) => part.url));
    const skills = strings(parts.map((part) => (part.type === 'skill' ? part.text : undefined)));
    const folder = string(fields(info.path).cwd);
    const request = builder.request({
      key: id,
      text: (typed.length > 0 ? typed : tasks).join('\n'),
      time: midTurn ? clock.inTurn(logged) : clock.startTurn(logged),
      earliest: logged,
      parent: this.conversation.at(-1)?.request.n ?? 0,
      midTurn,
      inherited: (logged ?? Infinity) < (createdAt(this.info) ?? 0),
      images,
      missingImages: pictures.length - images.length,
      ...(skills.length > 0 && { context: skills.map((text) => ({ kind: 'skill', text })) }),
      ...(folder && relativeToRoot(this.root, folder) === undefined && { folder: resolveRecorded('/', folder) }),
    });
    this.conversation.push({ id, request });
    this.fresh = midTurn ? undefined : request;
    for (const text of added) {
      const file = /^<path>(.+)<\/path>\n<type>file<\/type>/.exec(text)?.[1];
      if (file === undefined) continue;
      const at = clock.advance(undefined);
      builder.event(toReadEvent(resolveRecorded(this.root, file), { start: at, end: at }, parseOpencodeRead(text)));
    }
  }

  private readAnswer(id: string, info: JsonFields, parts: JsonFields[]): void {
    const { builder, clock, agent } = this;
    builder.addModel(info.modelID, agent);
    const began = clock.advance(createdAt(info));
    const completed = epochMs(fields(info.time).completed);
    const cwd = resolveRecorded(this.root, string(fields(info.path).cwd) ?? '.');
    // The session has the folder's current path, and answers have the path at their time. They differ if it moved.
    if (!this.hasFolder && relativeToRoot(this.root, cwd) === undefined) this.root = cwd;
    this.hasFolder = true;
    const folders = { project: this.root, worktree: string(fields(info.path).root) };
    const startTime = (part: JsonFields): number | undefined =>
      epochMs(fields(part.time ?? fields(part.state).time).start);
    for (const [index, part] of parts.entries()) {
      const key = string(part.id) ?? id;
      if (part.type === 'step-start') {
        const request = this.fresh && began - this.fresh.time < SNAPSHOT_DELAY_MS ? this.fresh : undefined;
        const next = parts.slice(index).map(startTime).find(Boolean) ?? completed ?? clock.now;
        const span = { start: request?.time ?? clock.now, end: clock.advance(next - TICK) };
        this.snapshots?.add(part.snapshot, folders, span, request !== undefined);
      } else if (part.type === 'step-finish') {
        // The last call may be from an earlier turn, which is no jump back in time.
        const start = clock.advance(Math.max(clock.now, this.tools.lastEnd));
        const isLast = !parts.slice(index).some(({ type }) => type === 'step-start');
        const end = clock.advance(isLast ? completed : undefined);
        this.snapshots?.add(part.snapshot, folders, { start, end }, false);
      } else if (part.type === 'tool') this.tools.add(key, part, cwd, this.byUser || part.byUser === true);
      else if (part.type === 'text' || part.type === 'reasoning') {
        const isSummary = info.summary === true && part.type === 'text';
        const text = `${isSummary ? 'The conversation was compacted.\n\n' : ''}${string(part.text) ?? ''}`;
        const kind = part.type === 'text' ? 'reply' : 'thinking';
        builder.entry({ key, kind: isSummary ? 'note' : kind, time: clock.advance(startTime(part)), text, agent });
      } else if (part.type !== 'patch' && !part.damaged && !IGNORED_PARTS.test(string(part.type) ?? ''))
        builder.unknownMessage('a part of type', part.type, clock, startTime(part));
      if (part.type === 'step-start' || part.type === 'tool') this.fresh = undefined;
    }
    const ended = clock.advance(Math.max(completed ?? clock.now, this.tools.lastEnd));
    this.answerSpan = { start: began, end: Math.floor(ended) };
    if (info.error === undefined || info.error === null) return;
    const error = fields(info.error);
    const text =
      error.name === 'MessageAbortedError'
        ? 'Interrupted by the user'
        : (string(fields(error.data).message ?? error.name) ?? '');
    builder.entry({ key: `${id}-error`, kind: 'note', time: ended, text, agent });
  }
}

export async function readOpencodeSession(log: string, builder: SessionBuilder): Promise<SessionHeader> {
  const threads = new Map<unknown, ThreadReader>();
  const readFile = async (file: string): Promise<void> => {
    const clock = new LogClock();
    let thread: ThreadReader | undefined;
    await builder.readFile(file, clock, (row) => {
      const logged = findSessionInfo(row);
      if (!logged)
        return thread && row.info
          ? thread.readMessage(row)
          : builder.notUnderstood('a record with the field', Object.keys(row)[0]);
      const messages = objects(row.messages);
      const info: JsonFields = { ...logged, directory: findFirstFolder(messages) ?? logged.directory };
      if (threads.has(info.id)) return builder.notice('repaired', 'A repeated record was read only once');
      const agent = threads.size > 0 ? String(info.id).slice(-8) : undefined;
      threads.set(info.id, (thread = new ThreadReader(builder, log, info, thread ? new LogClock() : clock, agent)));
      const translator = new Version2Translator(thread.root);
      for (const message of row.messages ? messages : readTreeMessages(builder, file, info.id))
        thread.readMessage(isVersion2(message) ? translator.translate(message) : message);
    });
  };

  await readFile(log);
  for (const thread of threads.values()) {
    thread.finish();
    for (const delegation of thread.tools.delegations) {
      const file = threads.has(delegation.id) ? undefined : findChildLog(builder, log, delegation.id);
      if (file !== undefined) await readFile(file);
      if (!threads.has(delegation.id)) addMissingSubAgent(builder, delegation);
    }
  }
  const [main] = threads.values();
  const info = main?.info ?? {};
  const title = string(info.title)?.replace(/^New session - .*/, '') || undefined;
  return {
    nativeId: string(info.id) ?? '',
    root: main?.root ?? opencodeRoot(info),
    agentVersion: string(info.version),
    title,
  };
}
