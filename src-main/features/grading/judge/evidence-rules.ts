// Whether the judge's evidence supports its verdict. A quote from the work does. Anything less depends on the item.
import { z } from 'zod';
import { listSome } from '../../../lib/words';
import type { JudgeDiff } from './diff';
import { describeSource, type EvidenceStore } from './evidence-store';
import type { FoundQuote } from './quotes';
import type { JudgeToolResult } from './tools';

/** An LLM classifies the item without seeing the delivery, so that no delivery can lower the bar for itself. */
export const ItemClassification = z.object({
  about: z.enum(['files', 'log', 'message']),
  passesByAbsence: z.boolean(),
});
export type ItemClassification = z.infer<typeof ItemClassification>;

const STRICTEST: ItemClassification = { about: 'files', passesByAbsence: false };

export interface VerdictEvidence {
  passes: boolean;
  quotes: FoundQuote[];
  /** The judge says that the verdict rests on something not being there. */
  missing: boolean;
  toolResults: JudgeToolResult[];
  store: EvidenceStore;
  changes: JudgeDiff;
}

const hasQuote = ({ quotes }: VerdictEvidence, weight: FoundQuote['weight']): boolean =>
  quotes.some((quote) => quote.weight === weight);

export function needsClassification(evidence: VerdictEvidence): boolean {
  const { missing, store } = evidence;
  return !hasQuote(evidence, 'work') || (missing && !(store.has('message') && store.has('log')));
}

/** Says so if the item is about a log or a closing message that was not given, since no judge could decide it. */
export function describeMissingInput({ about }: ItemClassification, store: EvidenceStore): string | undefined {
  if (about === 'files' || store.has(about)) return undefined;
  return `This item is about ${describeSource({ in: about, path: '' })}, and there is none. Give it with --${about}.`;
}

/** Returns why the evidence is not enough, in words for the judge, or undefined if it is enough. */
export function validateEvidence(
  evidence: VerdictEvidence,
  { about, passesByAbsence } = STRICTEST,
): string | undefined {
  const { passes, missing, toolResults, changes } = evidence;
  if (hasQuote(evidence, 'work')) return undefined;
  // What the agent said can fail an item, but can pass it only if the item is about what the agent said.
  if (hasQuote(evidence, 'claim') && (about === 'message' || !passes)) return undefined;
  if (passes && !passesByAbsence) {
    return about === 'message'
      ? 'This item needs a quote from what the agent said.'
      : "This item needs a quote from the delivery's files, a command or its output. The agent's word is not enough.";
  }
  if (!missing) return 'It has to quote the work, or say what is missing.';

  const unread = toolResults.find((call) => call.unreadable && call.in !== 'message' && call.in !== 'log');
  if (unread) return `It rests on something not being there, but ${unread.summary}.`;
  const hasLooked = (source: JudgeToolResult['in']): boolean =>
    toolResults.some((call) => call.in === source && !call.failed);
  if (about === 'log' && !hasLooked('log')) return 'The log has not been read or searched.';
  if (about === 'files' && changes.unshown.length > 0 && !hasLooked('delivery')) {
    return `Nothing of ${listSome(changes.unshown, 4)} has been read or searched.`;
  }
  return undefined;
}
