// Everything that the Background may be drafted from. A drafter never gets the session, so it cannot read past
// the request at the cut.
import { groupBy } from '../../../lib/collections';
import { decodeText } from '../../../lib/node/text';
import { baseName, relativeToRoot, withRelativePaths } from '../../../lib/paths';
import type { Folder } from '../../../platform/folders/folder';
import type { SessionEvent } from '../../sessions/shared/events';
import {
  type Request,
  type RequestContext,
  requestAt,
  requestsBefore,
  type Session,
  type TranscriptEntry,
} from '../../sessions/shared/session';
import { estimateWork, hasChangedFiles } from '../request-work';
import { isResponseTo, parseApprovedPlan, parseUserAnswers, type UserAnswer } from './dialogue';

export interface DialogueTurn {
  n: number;
  text: string;
  /** The agent's last words in the turn. */
  reply: string;
  /** What the person told the agent through its tools. */
  answers: UserAnswer[];
  approvedPlans: string[];
  /** What came with the person's words, such as the plan that they rejected. */
  context: RequestContext[];
  changedFiles: boolean;
  usedTools: boolean;
  committed: boolean;
  /** The person spoke again before the agent had finished. */
  isUnfinished: boolean;
  /** Those of the agent's earlier words in the turn that its last ones do not make up for. */
  remarks: string[];
}

export interface MemoryFile {
  path: string;
  text: string;
  /** Otherwise it lay in the agent's own folder, and only the Background can pass it on. */
  inWorkspace: boolean;
}

export interface EarlierRequest {
  title: string;
  n: number;
  text: string;
  time: number;
}

export interface BeforeCut {
  turns: DialogueTurn[];
  memory: MemoryFile[];
  earlier: EarlierRequest[];
  /** The request at the cut. It can end a rule, but what it sets is the task and not its Background. */
  cut: Pick<DialogueTurn, 'n' | 'text' | 'context'>;
}

export type OtherSession = Pick<Session, 'requests' | 'timesReliable'>;

export interface Surroundings {
  /** At the cut. */
  workspace?: Folder;
  /** Other sessions on the project, whenever they were held. */
  others?: OtherSession[];
}

const MEMORY_NAME = /^(?:(?:CLAUDE|AGENTS|GEMINI)(?:\.local|\.override)?\.md|\.cursorrules|copilot-instructions\.md)$/;
const MEMORY_PLACE = /^(?:\.claude\/|\.github\/)?[^/]+$/;
const OWN_MEMORY = /\/\.\w+\/(?:.*\/)?memor(?:y|ies)\/[^/]+\.md$/;
const COMMITS = /\bgit (?:-\S+ \S+ )*commit\b/;
/** Enough to tell how far unfinished work had got. */
const MAX_PROGRESS_REMARKS = 8;

/** Whether agents read this file of a workspace for standing instructions. */
export const isMemoryPath = (path: string): boolean => MEMORY_PLACE.test(path) && MEMORY_NAME.test(baseName(path));

/** The parts of a session that do not depend on the cut. Cached, since each move of the cut needs them again. */
interface SessionIndex {
  entries: Map<number, TranscriptEntry[]>;
  memoryEvents: (SessionEvent & { path: string })[];
  /** Complete turns. The turn just before the cut may be cut short, and is not cached. */
  wholeTurns: Map<number, DialogueTurn>;
}
const sessionIndexes = new WeakMap<Session, SessionIndex>();

function indexSession(session: Session): SessionIndex {
  let index = sessionIndexes.get(session);
  if (!index) {
    const entries = groupBy(
      session.entries.filter(({ agent }) => !agent),
      ({ request }) => request,
    );
    // The agent may also have read another project's memory file, which does not bind this one.
    const isLoaded = (folder: string): boolean =>
      /\/\.\w+$/.test(folder) || relativeToRoot(folder, session.root) !== undefined;
    const isMemory = (path: string): boolean =>
      ((MEMORY_NAME.test(baseName(path)) && isLoaded(path.replace(/\/[^/]*$/, ''))) || OWN_MEMORY.test(path)) &&
      !relativeToRoot(session.root, path);
    const memoryEvents = session.events.filter((event) => 'path' in event).filter(({ path }) => isMemory(path));
    sessionIndexes.set(session, (index = { entries, memoryEvents, wholeTurns: new Map() }));
  }
  return index;
}

/** The entries of the last turn that came before the cut. */
function entriesBefore({ timesReliable }: Session, entries: TranscriptEntry[], cut: Request): TranscriptEntry[] {
  const before = entries.filter(({ time }) => !timesReliable || time <= cut.time);
  // A call that was still open when the request was typed got its result after the cut.
  while (cut.midTurn && before.at(-1)?.kind === 'tool') before.pop();
  return before;
}

/** What led up to a question, which may be all that explains it, and the progress of work that has no closing report. */
function listRemarks(entries: TranscriptEntry[], isUnfinished: boolean): string[] {
  const replies = entries.filter(({ kind }) => kind === 'reply').slice(0, -1);
  const leadIns = entries.filter((_, at) => {
    const next = entries.slice(at + 1, at + 3).find(({ kind }) => kind === 'reply' || kind === 'tool')?.tool;
    return next && parseUserAnswers(next).length > 0;
  });
  const progress = isUnfinished ? replies.slice(-MAX_PROGRESS_REMARKS) : [];
  return replies.filter((entry) => leadIns.includes(entry) || progress.includes(entry)).map(({ text }) => text);
}

/** The memory files at the cut: the agent's own, rebuilt from the log, and the workspace's. */
function memoryFiles(session: Session, cut: Request, workspace?: Folder): MemoryFile[] {
  const texts = new Map<string, string>();
  for (const event of indexSession(session).memoryEvents) {
    if (event.end >= cut.earliest) continue;
    const text = texts.get(event.path);
    if (event.kind === 'write') texts.set(event.path, event.text);
    else if (event.kind === 'observation') {
      if (event.seen.form === 'text') texts.set(event.path, event.seen.text);
    } else if (event.kind === 'edit' && event.edit.form === 'replace' && text !== undefined) {
      const edited = event.edit.replacements.reduce((now, change) => now.replace(change.old, () => change.new), text);
      texts.set(event.path, edited);
    } else texts.delete(event.path);
  }
  const files = [...texts].map(([path, text]) => ({ path: baseName(path), text, inWorkspace: false }));
  for (const [path, entry] of workspace?.entries ?? []) {
    if (entry.kind === 'file' && isMemoryPath(path))
      files.push({ path, text: decodeText(entry.content.read()), inWorkspace: true });
  }
  return files;
}

/** Only times can place another session's requests before the cut. A fork repeats this session's own. */
function earlierRequests(session: Session, cut: Request, others: OtherSession[]): EarlierRequest[] {
  if (!session.timesReliable) return [];
  const ownTexts = new Set(session.requests.map(({ text }) => text));
  return others
    .filter(({ timesReliable }) => timesReliable)
    .flatMap(({ requests }) => {
      const before = requests.filter(
        ({ time, abandoned, text }) => time < cut.earliest && !abandoned && !ownTexts.has(text),
      );
      // A session's own title may have been written after the cut.
      const title = `the session of ${new Date(before[0]?.time ?? 0).toISOString().slice(0, 10)}`;
      return before.map(({ n, text, time }) => ({ title, n, time, text: withRelativePaths(text, session.root) }));
    })
    .sort((a, b) => a.time - b.time);
}

export function collectBeforeCut(
  session: Session,
  n: number,
  { workspace, others = [] }: Surroundings = {},
): BeforeCut {
  const cut = requestAt(session, n);
  const { entries, wholeTurns } = indexSession(session);
  const work = estimateWork(session);
  const relative = (text: string): string => withRelativePaths(text, session.root);
  const relativeContext = ({ context = [], expansion }: Request): RequestContext[] =>
    [...context, ...(expansion ? [{ kind: 'skill' as const, text: expansion }] : [])].map((part) => ({
      ...part,
      text: relative(part.text),
    }));
  const toTurn = (request: Request, own: TranscriptEntry[]): DialogueTurn => {
    const tools = own.flatMap(({ tool }) => tool ?? []);
    const last = own.findLast(({ kind }) => kind === 'reply' || kind === 'tool');
    const isUnfinished = last?.kind !== 'reply' || requestAt(session, request.n + 1).midTurn;
    return {
      n: request.n,
      text: relative(request.text),
      context: relativeContext(request),
      reply: relative(own.findLast(({ kind }) => kind === 'reply')?.text ?? ''),
      answers: tools.flatMap(parseUserAnswers).map(({ question, answer, option }) => ({
        question: relative(question),
        answer: relative(answer),
        option: option && relative(option),
      })),
      approvedPlans: tools.flatMap((tool) => parseApprovedPlan(tool) ?? []).map(relative),
      changedFiles: hasChangedFiles(work[request.n - 1]),
      usedTools: tools.length > 0,
      committed: work[request.n - 1]?.commands.some((command) => COMMITS.test(command)) ?? false,
      isUnfinished,
      remarks: listRemarks(own, isUnfinished).map(relative),
    };
  };
  const turns = requestsBefore(session, n).map((request) => {
    const own = entries.get(request.n) ?? [];
    if (request.n === n - 1) return toTurn(request, entriesBefore(session, own, cut));
    const turn = wholeTurns.get(request.n) ?? toTurn(request, own);
    wholeTurns.set(request.n, turn);
    return turn;
  });
  return {
    turns,
    memory: memoryFiles(session, cut, workspace),
    earlier: earlierRequests(session, cut, others),
    cut: { n, text: relative(cut.text), context: relativeContext(cut) },
  };
}

/** Everything that a citation of each request may quote: its words, what it answered, and what was agreed in its turn. */
export function quotableTextByRequest(turns: DialogueTurn[]): Map<number, string> {
  return new Map(
    turns.map(({ n, text, answers, approvedPlans }, at) => {
      const before = turns[at - 1]?.reply ?? '';
      const asked = answers.flatMap(({ question, answer, option = '' }) => [question, answer, option]);
      const passages = [text, isResponseTo(text, before) ? before : '', ...asked, ...approvedPlans];
      return [n, passages.filter(Boolean).join('\n\n')];
    }),
  );
}
