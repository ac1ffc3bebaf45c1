// What the user and the agent said to each other before a request, on the request's own branch.
import { type Request, requestsBefore, type Session, type TranscriptEntry } from '../../sessions/shared/session';
import { parseApprovedPlan } from '../background/dialogue';
import { listOwnTerms } from './pointers';

/** Bounds the work for each move of the cut in a long session. */
const MAX_TURNS_BACK = 40;

export interface Message {
  kind: 'request' | 'reply' | 'plan';
  /** The request that it is, or follows. */
  request: number;
  text: string;
  terms: Set<string>;
  /** The agent went on to use a tool in the same turn, so this was a remark in passing. */
  interim: boolean;
}

const termsCache = new WeakMap<Request | TranscriptEntry, Set<string>>();

function cachedTerms(source: Request | TranscriptEntry, text: string): Set<string> {
  const terms = termsCache.get(source) ?? listOwnTerms(text);
  termsCache.set(source, terms);
  return terms;
}

function listAgentMessages(entries: TranscriptEntry[]): Message[] {
  const lastTool = entries.findLastIndex(({ tool }) => tool);
  return entries.flatMap((entry, at): Message | [] => {
    // A plan counts whatever came of it: the request may be the very answer to it.
    const { tool } = entry;
    const plan = tool && /plan/i.test(tool.name) ? parseApprovedPlan({ ...tool, status: 'done' }) : undefined;
    const text = entry.kind === 'reply' ? entry.text : plan;
    if (!text?.trim() || text === '{}') return [];
    const kind = plan ? 'plan' : 'reply';
    return { kind, request: entry.request, text, terms: cachedTerms(entry, text), interim: at < lastTool };
  });
}

/** Oldest first. What sub-agents said is left out, since the user did not answer it. */
export function listMessagesBefore(session: Session, cut: Request): Message[] {
  const requests = requestsBefore(session, cut.n).slice(-MAX_TURNS_BACK);
  const turns = new Map(requests.map(({ n }): [number, TranscriptEntry[]] => [n, []]));
  for (const entry of session.entries)
    if (!entry.agent && (!session.timesReliable || entry.time < cut.time)) turns.get(entry.request)?.push(entry);
  return requests.flatMap((request): Message[] => {
    const { n, text } = request;
    const asked: Message = { kind: 'request', request: n, text, terms: cachedTerms(request, text), interim: false };
    return [asked, ...listAgentMessages(turns.get(n) ?? [])];
  });
}
