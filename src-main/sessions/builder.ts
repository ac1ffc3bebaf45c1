// What every reader fills in. It owns numbering, order, branches and the count of what was not understood.
import { setImmediate as pause } from 'node:timers/promises';
import type { SessionEvent, Span } from '../model/events';
import type { Progress } from '../model/job';
import { type Entry, type Notice, type Request, requestsBefore, type Session, type ToolUse } from '../model/session';
import { oneLine } from '../model/words';
import { type Clock, TICK } from './clock';
import { withDoubts } from './exactness';
import { UNKNOWN_ROOT } from './format';
import type { Fields } from './json';
import type { LogFiles } from './log-files';
import { recordsOf } from './records';
import { Shelf } from './shelf';
import { shelvedEvent } from './shelved-events';
import { gapOfWindowsCommand } from './windows-commands';

const SHOWN_CHARACTERS = 8000;
const PLACES_PER_NOTICE = 5;
const PAUSE_EVERY_MS = 50;

export type NewRequest = Pick<Request, 'text' | 'time'> & Partial<Omit<Request, 'n' | 'abandoned'>> & { key: string };
export type NewEntry = Omit<Entry, 'request'>;
export type Header = Pick<Session, 'nativeId' | 'root' | 'agentVersion'> & { title?: string };

/** A slice keeps the whole of its source in memory. A copy does not. */
const detached = (text: string): string => Buffer.from(text).toString();

/** The start and end of a long text. The note between them is ASCII, since one wide character doubles a string's size. */
function shown(text: string, most: number): string {
  if (text.length <= most) return text.toWellFormed();
  const half = most / 2;
  const omitted = `\n[... ${text.length - most} characters left out ...]\n`;
  return [text.slice(0, half), omitted, text.slice(-half)].join('').toWellFormed();
}

export const isShortened = (text: string, most = SHOWN_CHARACTERS): boolean => text.length > most;

export class SessionBuilder {
  readonly requests: Request[] = [];
  readonly shelf = new Shelf();
  readonly worktrees = new Set<string>();
  /** The record being read, as `file:line`. */
  where?: string;
  private readonly entries: Entry[] = [];
  private readonly events: SessionEvent[] = [];
  private readonly notices = new Map<string, Notice>();
  private readonly keys = new Map<string, number>();
  private readonly models = new Set<string>();
  private timesHold = true;
  private pausedAt = Date.now();

  constructor(
    readonly files: LogFiles,
    private readonly progress: Progress,
    private readonly mostShown = SHOWN_CHARACTERS,
  ) {}

  /** Hands each record of a file to `read`. A bad line becomes a gap between its neighbours. */
  async readFile(file: string, clock: Clock, read: (row: Fields) => void): Promise<void> {
    let silentSince: number | undefined;
    for (const record of recordsOf(this.files, file)) {
      this.where = record.where;
      if (!record.row) {
        this.notice('bad-line', record.fault);
        silentSince ??= clock.now;
        continue;
      }
      const { readings } = clock;
      read(record.row);
      if (silentSince !== undefined && clock.readings > readings) {
        this.gap({ start: silentSince + TICK / 2, end: clock.now }, 'a line that could not be read');
        silentSince = undefined;
      }
      if (Date.now() - this.pausedAt > PAUSE_EVERY_MS) {
        this.progress.report(`Reading ${record.where}`);
        await pause();
        this.progress.signal.throwIfAborted();
        this.pausedAt = Date.now();
      }
    }
    if (silentSince !== undefined)
      this.gap({ start: silentSince + TICK / 2, end: Infinity }, 'a line that could not be read');
    this.where = undefined;
    this.timesHold &&= clock.holds;
  }

  notice(kind: Notice['kind'], message: string, where = this.where): void {
    const notice = this.notices.get(message) ?? { kind, message, count: 0, where: [] };
    this.notices.set(message, notice);
    notice.count++;
    if (where && notice.where.length < PLACES_PER_NOTICE) notice.where.push(where);
  }

  notUnderstood(what: string, name: unknown): void {
    const shown = typeof name === 'string' ? `“${oneLine(name, 60)}”` : 'with no name';
    this.notice('not-understood', `Not understood: ${what} ${shown}`);
  }

  /** For a message of the conversation, which unlike bookkeeping may have held a tool call. */
  unknownMessage(what: string, name: unknown, clock: Clock, logged: number | undefined): void {
    this.notUnderstood(what, name);
    this.gap({ start: clock.now + TICK / 2, end: clock.advance(logged) }, 'a record that was not understood');
  }

  /** For a message from the person in which nothing can be read. It may have been a request. */
  emptyMessage(): void {
    this.notice('missing', 'A message from the user has no text in the log');
  }

  /** `agent` is the sub-agent that answered, if it was one. Claude Code gives its own messages the model `<synthetic>`. */
  answeredBy(model: unknown, agent?: string): void {
    if (!agent && typeof model === 'string' && /^[^<\s]/.test(model)) this.models.add(oneLine(model, 100));
  }

  request({ key, ...given }: NewRequest): Request {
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
      images: (given.images ?? []).map((image) => this.shelf.hold(image, 'base64')),
      time,
      earliest: Math.min(given.earliest ?? time, time),
    };
    if (request.text === '' && request.images.length + request.missingImages === 0) this.emptyMessage();
    this.requests.push(request);
    this.entry({ key, kind: 'request', time, text: request.text });
    return request;
  }

  /** Gives the entry as it is kept, or nothing for one that is blank. */
  entry(entry: NewEntry): Entry | undefined {
    if (entry.text.trim() === '' && entry.kind !== 'request' && !entry.tool) return undefined;
    const repeats = this.keys.get(entry.key) ?? 0;
    this.keys.set(entry.key, repeats + 1);
    const key = repeats > 0 ? `${entry.key}~${repeats}` : entry.key;
    const { kind, time, agent, tool } = entry;
    const whole: Entry = { key, kind, request: 0, time, text: entry.text.toWellFormed(), agent, tool };
    const kept = kind === 'request' || tool ? whole : this.shelf.hold(whole, 'text');
    this.entries.push(kept);
    return kept;
  }

  /** `summary` is the one line that stands for the call in the transcript. */
  toolUse(at: Pick<Entry, 'key' | 'time' | 'agent'>, summary: string, tool: ToolUse): void {
    const { name, status, paths, command } = tool;
    this.entry({
      key: at.key,
      time: at.time,
      agent: at.agent,
      kind: 'tool',
      text: detached(oneLine(summary, 200)),
      tool: this.shelf.hold(
        {
          name,
          input: shown(tool.input, this.mostShown),
          output: shown(tool.output, this.mostShown),
          status,
          paths,
          command,
        },
        'input',
        'output',
        'command',
      ),
    });
  }

  /** Gives the event as it is kept, for a reader that learns more about it later. */
  event<T extends SessionEvent>(event: T): T {
    const at = this.events.length;
    for (const one of withDoubts(event)) this.events.push(shelvedEvent(this.shelf, one));
    if (event.kind === 'command') this.events.push(...gapOfWindowsCommand(event));
    return this.events[at] as T;
  }

  gap({ start, end }: Span, what: string, paths: string[] = []): void {
    this.event({ kind: 'barrier', start, end, what, paths, gap: true });
  }

  /** When the next turn began, by which time a file tool with no result had either run or not. */
  turnEndAfter(time: number): number {
    const next = this.requests.find((request) => request.time > time && !request.midTurn);
    return Math.max(time, (next?.time ?? Infinity) - TICK);
  }

  finish(format: string, header: Header): Session {
    const { requests, events } = this;
    const entries = this.entries.sort((a, b) => a.time - b.time);
    let turn = 0;
    for (const entry of entries) entry.request = entry.kind === 'request' ? ++turn : turn;

    if (requests.length > 0) {
      const kept = new Set(requestsBefore(this, requests.length));
      for (const request of requests.slice(0, -1)) request.abandoned = !kept.has(request);
    } else this.notice('missing', 'No request was found in this log; its format may be newer than Cutpoint knows');
    if (header.root === UNKNOWN_ROOT)
      this.notice('project', 'The log does not name its project folder; give it with --project');
    if (!this.timesHold)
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
      timesHold: this.timesHold,
      lastTime: events.reduce(
        (last, { start, end }) => Math.max(last, end < Infinity ? end : start),
        entries.at(-1)?.time ?? 0,
      ),
    };
  }
}
