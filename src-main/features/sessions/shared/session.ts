// A session as read from an agent's log: its requests, transcript and notices.
import { groupBy } from '../../../lib/collections';
import { badInput } from '../../../lib/errors';
import { listSome } from '../../../lib/words';
import type { SessionEvent } from './events';

export interface RequestImage {
  mediaType: string;
  base64: string;
}

/** Something that came with the person's words but is not theirs. */
export interface RequestContext {
  kind: 'selection' | 'open-file' | 'skill' | 'rejected-call' | 'plan' | 'question';
  text: string;
  /** As recorded. */
  path?: string;
  /** The first and last line of a selection, from 1. */
  lines?: [number, number];
}

export interface Request {
  /** From 1, in time order. */
  n: number;
  text: string;
  time: number;
  /** Before `time` where the log does not say exactly when it was sent. */
  earliest: number;
  /** The request before it in its own conversation, or 0. After a rewind this is not `n - 1`. */
  parent: number;
  midTurn: boolean;
  /** Left behind by a rewind. */
  abandoned: boolean;
  /** Asked in the session that this one was forked from. */
  inherited: boolean;
  images: RequestImage[];
  /** Pasted images that the log names but does not hold. */
  missingImages: number;
  /** The agent's working folder when it was asked, where the log says. */
  folder?: string;
  /** The prompt that a slash command expanded to. */
  expansion?: string;
  context?: RequestContext[];
  /** The message as it was logged, if wrappers were taken off it. */
  wrapped?: string;
}

export type ToolStatus = 'done' | 'failed' | 'refused' | 'unfinished';

/** The tool name under which a shell line typed by the person appears. */
export const USER_SHELL = 'User’s shell';

export interface ToolUse {
  name: string;
  input: string;
  output: string;
  status: ToolStatus;
  /** The files that it read or changed, as absolute recorded paths. */
  paths: string[];
  /** The shell command, if the agent ran one. */
  command?: string;
}

/** One row of the transcript. */
export interface TranscriptEntry {
  /** Stays the same as the log grows. */
  key: string;
  kind: 'request' | 'reply' | 'thinking' | 'tool' | 'note';
  /** The request that it follows, or 0. */
  request: number;
  time: number;
  text: string;
  /** Set for the work of a sub-agent. */
  agent?: string;
  /** Set for a note in which background work, such as a command or a sub-agent, gives the agent its result. */
  report?: true;
  tool?: ToolUse;
}

/** Something in a log that was skipped, repaired or not understood. */
export interface Notice {
  kind: 'bad-line' | 'not-understood' | 'missing' | 'repaired' | 'project' | 'newer-format';
  message: string;
  count: number;
  /** The first few places, as `file:line`. */
  where: string[];
}

export interface Session {
  format: string;
  /** The agent's own id for it. */
  nativeId: string;
  agentVersion?: string;
  /** The LLMs that the log names for the agent's own answers, not for sub-agents', in alphabetical order. */
  models: string[];
  title: string;
  /** The project folder on the recording machine. */
  root: string;
  /** The git worktrees that the agent entered with a tool of its own. */
  worktrees: string[];
  requests: Request[];
  entries: TranscriptEntry[];
  events: SessionEvent[];
  notices: Notice[];
  /** False if the log's times are missing or jump back, so that they cannot be compared with file times. */
  timesReliable: boolean;
  lastTime: number;
  /** Absent if Cutpoint 0.1.0 numbered the requests the same. */
  renumbered?: Renumbering;
}

/** Today's number of each request that Cutpoint 0.1.0 found, in order. It is 0 for what proved to be no request. */
export type Renumbering = number[];

/** A session in the library. */
export interface SessionSummary {
  id: string;
  format: string;
  title: string;
  root: string;
  log: string;
  requests: number;
  lastTime: number;
  /** Made with a scripted model, as the sample is. */
  scripted: boolean;
  notices: Notice[];
}

/** A log in an agent's own folder, known only by its first lines. */
export interface FoundSession {
  format: string;
  nativeId: string;
  log: string;
  root: string;
  title: string;
  modified: number;
}

export function requestAt(session: Pick<Session, 'requests'>, n: number): Request {
  const request = session.requests[n - 1];
  if (request) return request;
  const total = session.requests.length;
  const range = ['no requests', 'only request 1'][total] ?? `requests 1 to ${total}`;
  throw badInput(`There is no request ${n}: this session has ${range}.`);
}

/** The requests that the agent had been given when request `n` came, oldest first. */
export function requestsBefore(session: Pick<Session, 'requests'>, n: number): Request[] {
  const earlier: Request[] = [];
  for (let at = requestAt(session, n).parent; at > 0; at = requestAt(session, at).parent) {
    earlier.push(requestAt(session, at));
  }
  return earlier.reverse();
}

/** What the agent said and did for request `n`, through any requests typed in mid-turn. */
export function turnEntries(session: Session, n: number): TranscriptEntry[] {
  const next = session.requests.find((request) => request.n > n && !request.midTurn)?.n ?? Infinity;
  return session.entries.filter((entry) => entry.request >= n && entry.request < next);
}

/** The agent's last words, if nothing but notes came after them. */
export function closingMessage(entries: TranscriptEntry[]): string | undefined {
  const last = entries.findLast((entry) => !entry.agent && (entry.kind === 'reply' || entry.kind === 'tool'));
  return last?.kind === 'reply' ? last.text : undefined;
}

export function listCommands(entries: TranscriptEntry[]): string[] {
  return entries.flatMap(({ tool }) =>
    tool?.command !== undefined && tool.status !== 'refused' ? [tool.command] : [],
  );
}

export function describeNotice({ message, count, where }: Notice): string {
  const places = where.length > 0 ? ` (${where.join(', ')}${count > where.length ? ', …' : ''})` : '';
  return `${message}${count > 1 ? ` × ${count}` : ''}${places}`;
}

/** The messages about an agent's own copies of files, which only replay needs. */
export const MISSING_COPIES = {
  backup: "One of the agent's file backups is not beside the log",
  snapshot: "One of the agent's snapshots is not beside the log",
  snapshots: "The agent's snapshots are not beside the log",
};

/** Whether the transcript may lack something that was said or done. */
export const isTranscriptGap = ({ kind, message }: Notice): boolean =>
  kind === 'bad-line' || (kind === 'missing' && !Object.values(MISSING_COPIES).includes(message));

/** Whether the user can do something about it: name the project, get a complete copy of the log, or update. */
export const isActionable = ({ kind }: Notice): boolean => ['project', 'bad-line', 'newer-format'].includes(kind);

export interface NoticeSummary<Noticed> {
  text: string;
  sessions: Noticed[];
  actionable: boolean;
}

/** Groups the notices of many sessions by kind, with the actionable ones first. */
export function summarizeNotices<Noticed extends { notices: Notice[] }>(sessions: Noticed[]): NoticeSummary<Noticed>[] {
  const splitMessage = (notice: Notice): string[] =>
    /^(Not understood: .*) (“.*”)$/.exec(notice.message)?.slice(1) ?? [notice.message];
  const all = sessions.flatMap((session) => session.notices.map((notice) => ({ session, notice })));
  const summaries = [...groupBy(all, ({ notice }) => splitMessage(notice)[0] ?? '')].map(([kind, group]) => {
    const notices = group.map(({ notice }) => notice);
    const [only, ...more] = notices;
    const names = [...new Set(notices.flatMap((notice) => splitMessage(notice)[1] ?? []))];
    const text = only && more.length === 0 ? describeNotice(only) : `${kind} ${listSome(names, 5)}`.trim();
    const affected = new Set(group.map(({ session }) => session));
    return { text, sessions: [...affected], actionable: notices.some(isActionable) };
  });
  return summaries.sort((a, b) => Number(b.actionable) - Number(a.actionable) || b.sessions.length - a.sessions.length);
}

/** A log that could not be imported. */
export interface SkippedLog {
  path: string;
  reason: string;
}

/** Groups skipped logs by their reason, in which “It” stands for the path that begins it. */
export function groupSkippedLogs(logs: SkippedLog[]): { paths: string[]; reason: string }[] {
  const groups = groupBy(logs, ({ path, reason }) =>
    reason.startsWith(path) ? `It${reason.slice(path.length)}` : reason,
  );
  return [...groups].map(([reason, group]) => ({ paths: group.map(({ path }) => path), reason }));
}

/** Identifies a session across logs and libraries. */
export const sessionKey = ({ format, nativeId }: Pick<Session, 'format' | 'nativeId'>): string =>
  `${format} ${nativeId}`;
