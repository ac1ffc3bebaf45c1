// Collects the dialogue that the recorded agent had behind it at a cut: its own branch, and nothing later.
import { withRelativePaths } from '../../lib/paths';
import { sum } from '../../lib/statistics';
import {
  type Request,
  requestAt,
  requestsBefore,
  type Session,
  type ToolUse,
  type TranscriptEntry,
} from '../sessions/shared/session';
import type { Dialogue, DialogueMessage } from '../tasks/shared/dialogue';
import { parseApprovedPlan, parseUserAnswers } from './background/dialogue';

/** About 75,000 tokens of English, which leaves an agent room to work in a context of 200,000. */
export const MAX_DIALOGUE_BYTES = 300_000;
/** What a message's heading adds to the instruction. */
const HEADING_BYTES = 30;

const SUMMARY = /^(?:The conversation was compacted\.\s+\S|This session is being continued)/;
const INTERRUPTION = /^Interrupted by the user/;

type Utterance = Pick<DialogueMessage, 'role' | 'text'>;

const CONTEXT_NAMES: Record<NonNullable<Request['context']>[number]['kind'], string> = {
  selection: 'Selected in the editor',
  'open-file': 'Open in the editor',
  skill: 'The skill that was called',
  'rejected-call': 'The tool call that was rejected',
  plan: 'The plan that this answers',
  question: 'The question that this answers',
};

function listRequestUtterances({ text, expansion, context = [], images, missingImages }: Request): Utterance[] {
  const notes = [
    ...context.map(({ kind, path, text }) => `${CONTEXT_NAMES[kind]}${path ? ` (${path})` : ''}:\n\n${text}`),
    ...(expansion ? [`The command stands for:\n\n${expansion}`] : []),
    ...(images.length + missingImages > 0 ? ['The images that came with this request are not shown.'] : []),
  ];
  return [{ role: 'user', text }, ...notes.map((note): Utterance => ({ role: 'note', text: note }))];
}

/** What the agent and the person said to each other through a tool. */
function listToolUtterances(tool: ToolUse): Utterance[] {
  const plan = parseApprovedPlan(tool);
  if (plan !== undefined) {
    return [
      { role: 'agent', text: plan },
      { role: 'note', text: 'The user approved this plan.' },
    ];
  }
  return parseUserAnswers(tool).flatMap(({ question, answer }): Utterance[] => [
    { role: 'agent', text: question },
    { role: 'user', text: answer },
  ]);
}

/** A typed answer is the next request, which holds all the questions and what was picked. */
function isRepeatedInRequest({ requests }: Session, { request, tool }: TranscriptEntry): boolean {
  const [first] = tool ? parseUserAnswers(tool) : [];
  const { context = [] } = requests[request] ?? {};
  return (
    first !== undefined && context.some(({ kind, text }) => kind === 'question' && text.startsWith(first.question))
  );
}

function listUtterances(session: Session, entry: TranscriptEntry): Utterance[] {
  if (entry.kind === 'request') return listRequestUtterances(requestAt(session, entry.request));
  if (entry.kind === 'reply') return [{ role: 'agent', text: entry.text }];
  if (entry.tool) return isRepeatedInRequest(session, entry) ? [] : listToolUtterances(entry.tool);
  if (entry.kind !== 'note') return [];
  const { text } = entry;
  if (SUMMARY.test(text)) return [{ role: 'summary', text }];
  return INTERRUPTION.test(text) ? [{ role: 'note', text }] : [];
}

function listEntriesBefore(session: Session, n: number): TranscriptEntry[] {
  // What precedes the first request, such as the summary of an earlier session, belongs to every branch.
  const branch = new Set([0, ...requestsBefore(session, n).map((request) => request.n)]);
  const entries = session.entries.filter(({ request, agent }) => !agent && branch.has(request));
  if (!requestAt(session, n).midTurn) return entries;
  // The agent waits for an answer, so only its last calls can have got theirs after the request was typed.
  const lastTime = entries.at(-1)?.time;
  return entries.filter(({ kind, time }) => kind !== 'tool' || time !== lastTime);
}

/**
 * Leaves out whole messages until the rest fits. The person's words are kept first, then the latest summary, then what
 * closed each of the agent's turns, and then the rest. Within each of those, the newest come first.
 */
function fitDialogue(messages: DialogueMessage[]): Dialogue {
  const size = ({ text }: DialogueMessage): number => Buffer.byteLength(text) + HEADING_BYTES;
  if (sum(messages.map(size)) <= MAX_DIALOGUE_BYTES) return messages;
  const ranked = [
    ...messages.filter(({ role }) => role === 'user').reverse(),
    ...messages.filter(({ role }) => role === 'summary').slice(-1),
    ...messages.filter(({ role }, at) => role === 'agent' && messages[at + 1]?.role !== 'agent').reverse(),
    ...messages.toReversed(),
  ];
  const kept = new Set<DialogueMessage>();
  let room = MAX_DIALOGUE_BYTES;
  for (const message of new Set(ranked)) {
    // One pasted log must not crowd out all the rest.
    if (size(message) > Math.min(room, MAX_DIALOGUE_BYTES / 2)) continue;
    room -= size(message);
    kept.add(message);
  }

  const dialogue: Dialogue = [];
  for (const message of messages) {
    const last = dialogue.at(-1);
    if (kept.has(message)) dialogue.push(message);
    else if (last && 'omitted' in last) last.omitted++;
    else dialogue.push({ omitted: 1 });
  }
  return dialogue;
}

export function collectDialogue(session: Session, n: number): Dialogue {
  // A worktree may lie inside the project, so it goes first.
  const relative = (text: string): string => [...session.worktrees, session.root].reduce(withRelativePaths, text);
  const messages = listEntriesBefore(session, n).flatMap((entry) =>
    listUtterances(session, entry).map(({ role, text }) => ({
      request: entry.request,
      role,
      text: relative(text).trimEnd(),
    })),
  );
  return fitDialogue(messages.filter(({ text }) => text !== ''));
}
