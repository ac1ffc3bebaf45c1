// Collects a session as a format's reader finds it. It numbers the requests, orders the entries and counts notices.
import { setImmediate as pause } from 'node:timers/promises';
import type { Progress } from '../../../lib/progress';
import { oneLine } from '../../../lib/words';
import { isCredentialFile, isKeyStore } from '../../../platform/secrets/credential-files';
import type { JsonFields } from '../files/json';
import type { LogFiles } from '../files/log-files';
import { readLogRecords } from '../files/records';
import { UNKNOWN_ROOT } from '../format';
import type { SessionEvent, Span } from '../shared/events';
import {
  type Notice,
  type Renumbering,
  type Request,
  type RequestContext,
  requestsBefore,
  type Session,
  type ToolUse,
  type TranscriptEntry,
} from '../shared/session';
import { type LogClock, TICK } from './clock';
import { guardInexactText } from './exactness';
import { offloadEvent } from './offload-events';
import { SpilledTextStore } from './spilled-text-store';
import { findWindowsGaps } from './windows-commands';

const MAX_SHOWN_CHARACTERS = 8000;
const MAX_NOTICE_LOCATIONS = 5;
const PAUSE_EVERY_MS = 50;

export type NewRequest = Pick<Request, 'text' | 'time'> &
  Partial<Omit<Request, 'n' | 'abandoned'>> & {
    key: string;
    /** Cutpoint 0.1.0 did not count it, so the numbers that it stored skip this one. */
    newlyHeard?: boolean;
  };
export type NewEntry = Omit<TranscriptEntry, 'request'>;
export type SessionHeader = Pick<Session, 'nativeId' | 'root' | 'agentVersion'> & { title?: string };

/** Copies a string, since a slice keeps the whole of its source in memory. */
const copyString = (text: string): string => Buffer.from(text).toString();

/** Keeps the start and end of a long text. The note is ASCII, since one wide character doubles a string's size. */
function shorten(text: string, limit: number): string {
  if (text.length <= limit) return text.toWellFormed();
  if (limit === 0) return '';
  const half = limit / 2;
  const omitted = `\n[... ${text.length - limit} characters left out ...]\n`;
  return [text.slice(0, half), omitted, text.slice(-half)].join('').toWellFormed();
}

export const isShortened = (text: string, limit = MAX_SHOWN_CHARACTERS): boolean => text.length > limit;

/** Outside its file, a plain password cannot be recognised, so no later scan would keep it out of a task or a prompt. */
function withoutCredentials(context: RequestContext): RequestContext {
  const { path = '' } = context;
  const name = path.replaceAll('\\', '/');
  return isCredentialFile(name) || isKeyStore(name)
    ? { ...context, text: '(Left out: the file holds credentials.)' }
    : context;
}

export class SessionBuilder {
  readonly requests: Request[] = [];
  readonly texts = new SpilledTextStore();
  readonly worktrees = new Set<string>();
  readonly renumbered: Renumbering = [];
  /** The record being read, as `file:line`. */
  where?: string;
  private readonly entries: TranscriptEntry[] = [];
  private readonly events: SessionEvent[] = [];
  private readonly notices = new Map<string, Notice>();
  private readonly keys = new Map<string, number>();
  private readonly models = new Set<string>();
  private timesReliable = true;
  private pausedAt = Date.now();

  constructor(
    readonly files: LogFiles,
    private readonly progress: Progress,
    private readonly maxShown = MAX_SHOWN_CHARACTERS,
  ) {}

  /** Passes each record of a file to `read`. An unreadable line becomes a gap between its neighbours. */
  async readFile(file: string, clock: LogClock, read: (row: JsonFields) => void): Promise<void> {
    let unreadableSince: number | undefined;
    for (const record of readLogRecords(this.files, file)) {
      this.where = record.where;
      if (!record.row) {
        this.notice('bad-line', record.error);
        unreadableSince ??= clock.now;
        continue;
      }
      const { readings } = clock;
      read(record.row);
      if (unreadableSince !== undefined && clock.readings > readings) {
        this.gap({ start: unreadableSince + TICK / 2, end: clock.now }, 'a line that could not be read');
        unreadableSince = undefined;
      }
      if (Date.now() - this.pausedAt > PAUSE_EVERY_MS) {
        this.progress.report(`Reading ${record.where}`);
        await pause();
        this.progress.signal.throwIfAborted();
        this.pausedAt = Date.now();
      }
    }
    if (unreadableSince !== undefined)
      this.gap({ start: unreadableSince + TICK / 2, end: Infinity }, 'a line that could not be read');
    this.where = undefined;
    this.timesReliable &&= clock.isReliable;
  }

  notice(kind: Notice['kind'], message: string, where = this.where): void {
    const notice = this.notices.get(message) ?? { kind, message, count: 0, where: [] };
    this.notices.set(message, notice);
    notice.count++;
    if (where && notice.where.length < MAX_NOTICE_LOCATIONS) notice.where.push(where);
  }

  /** Only for metadata, since it lowers no file's certainty. Use `unknownMessage` for anything that may have acted. */
  notUnderstood(what: string, name: unknown): void {
    const shown = typeof name === 'string' ? `“${oneLine(name, 60)}”` : 'with no name';
    this.notice('not-understood', `Not understood: ${what} ${shown}`);
  }

  /** For a message of the conversation. Unlike a metadata record it may have held a tool call, so it leaves a gap. */
  unknownMessage(what: string, name: unknown, clock: LogClock, logged: number | undefined): void {
    this.notUnderstood(what, name);
    this.gap({ start: clock.now + TICK / 2, end: clock.advance(logged) }, 'a record that was not understood');
  }

  missingParent(where = this.where): void {
    this.notice('repaired', "A record's parent is missing; the chain was repaired from the order of the file", where);
  }

  /** For a message from the person in which nothing can be read. It may have been a request. */
  emptyMessage(): void {
    this.notice('missing', 'A message from the user has no text in the log');
  }

  /** `agent` is the sub-agent that answered, if any. Claude Code gives its own messages the model `<synthetic>`. */
  addModel(model: unknown, agent?: string): void {
    if (!agent && typeof model === 'string' && /^[^<\s]/.test(model)) this.models.add(oneLine(model, 100));
  }

  request({ key, newlyHeard, ...given }: NewRequest): Request {
    const last = this.requests.at(-1);
    const time = Math.max(given.time, (last?.time ?? 0) + TICK);
    const request: Request = {
      n: this.requests.length + 1,
      parent: this.requests.length,
      midTurn: false,
      abandoned: false,
      inherited: false,
      missingImages: 0,
      ...given,
      text: given.text.toWellFormed(),
      images: (given.images ?? []).map((image) => this.texts.offload(image, 'base64')),
      time,
      earliest: Math.min(given.earliest ?? time, time),
    };
    if (request.text === '' && request.images.length + request.missingImages === 0 && !request.context)
      this.emptyMessage();
    this.requests.push(request);
    if (!newlyHeard) this.renumbered.push(request.n);
    this.entry({ key, kind: 'request', time, text: request.text });
    return request;
  }

  /** For a message in the user's role that a program sent, and that Cutpoint 0.1.0 counted as a request. */
  machineTurn(entry: Pick<NewEntry, 'key' | 'time' | 'text'>): void {
    this.renumbered.push(0);
    this.entry({ ...entry, kind: 'note' });
  }

  /** For anything that shows that the person may have said more than was read. */
  newerFormat(sign: string): void {
    this.notice(
      'newer-format',
      `${sign}. The log's format may be newer than Cutpoint knows, so requests may be missing`,
    );
  }

  /** Returns the entry as it is stored, or undefined if it is blank. */
  entry(entry: NewEntry): TranscriptEntry | undefined {
    if (entry.text.trim() === '' && entry.kind !== 'request' && !entry.tool) return undefined;
    const repeats = this.keys.get(entry.key) ?? 0;
    this.keys.set(entry.key, repeats + 1);
    const key = repeats > 0 ? `${entry.key}~${repeats}` : entry.key;
    const { kind, time, agent, tool } = entry;
    const whole: TranscriptEntry = { key, kind, request: 0, time, text: entry.text.toWellFormed(), agent, tool };
    if (entry.report) whole.report = true;
    const stored = kind === 'request' || tool ? whole : this.texts.offload(whole, 'text');
    this.entries.push(stored);
    return stored;
  }

  /** `summary` is the one line that the transcript shows for the call. */
  toolUse({ key, time, agent }: Pick<TranscriptEntry, 'key' | 'time' | 'agent'>, summary: string, use: ToolUse): void {
    const { name, status, paths, command } = use;
    const input = shorten(use.input, this.maxShown);
    const output = shorten(use.output, this.maxShown);
    const tool = this.texts.offload({ name, input, output, status, paths, command }, 'input', 'output', 'command');
    this.entry({ key, time, agent, kind: 'tool', text: copyString(oneLine(summary, 200)), tool });
  }

  /** Returns the event as it is stored, for a reader that learns more about it later. */
  event<T extends SessionEvent>(event: T): T {
    const at = this.events.length;
    for (const part of guardInexactText(event)) this.events.push(offloadEvent(this.texts, part));
    if (event.kind === 'command') this.events.push(...findWindowsGaps(event));
    return this.events[at] as T;
  }

  /** An action with an unknown effect on `paths`, which replay takes as a doubt. A `gap` may have changed any file. */
  barrier({ start, end }: Span, what: string, paths: string[] = [], gap = false): void {
    this.event({ kind: 'barrier', start, end, what, paths, gap });
  }

  gap(span: Span, what: string): void {
    this.barrier(span, what, [], true);
  }

  /** When the next turn began, by which time a file tool with no result had either run or not. */
  turnEndAfter(time: number): number {
    const next = this.requests.find((request) => request.time > time && !request.midTurn);
    return Math.max(time, (next?.time ?? Infinity) - TICK);
  }

  finish(format: string, header: SessionHeader): Session {
    const { requests, events } = this;
    const entries = this.entries.sort((a, b) => a.time - b.time);
    let turn = 0;
    for (const entry of entries) entry.request = entry.kind === 'request' ? ++turn : turn;
    for (const request of requests) if (request.context) request.context = request.context.map(withoutCredentials);

    if (requests.length > 0) {
      const ancestors = new Set(requestsBefore(this, requests.length));
      for (const request of requests.slice(0, -1)) request.abandoned = !ancestors.has(request);
    } else this.notice('missing', 'No request was found in this log; its format may be newer than Cutpoint knows');
    if (header.root === UNKNOWN_ROOT)
      this.notice('project', 'The log does not name its project folder; give it with --project');
    if (!this.timesReliable)
      this.notice('repaired', 'Times in the log are missing or jump back, so file times prove nothing');

    return {
      ...header,
      format,
      title: oneLine(header.title ?? requests[0]?.text ?? '') || 'Untitled session',
      models: [...this.models].sort(),
      worktrees: [...this.worktrees],
      requests,
      entries,
      events,
      notices: [...this.notices.values()],
      timesReliable: this.timesReliable,
      ...(this.renumbered.join() !== this.requests.map(({ n }) => n).join() && { renumbered: this.renumbered }),
      lastTime: events.reduce(
        (last, { start, end }) => Math.max(last, end < Infinity ? end : start),
        entries.at(-1)?.time ?? 0,
      ),
    };
  }
}
