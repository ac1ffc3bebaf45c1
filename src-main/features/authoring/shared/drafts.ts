// What the machine drafts for an author to decide on: cuts, a Background and rubric items.
import type { Item } from '../../grading/shared/rubric';
import type { CutSoundness } from '../../replay/shared/file-tree';
import type { BackgroundStatement, TaskText } from '../../tasks/shared/task';

/** A quote that code has verified, and its source: a request of this session, a memory file or an earlier session. */
export interface Citation {
  quote: string;
  request?: number;
  /** The quote is the agent's, from its reply to this request. */
  reply?: number;
  file?: string;
  session?: { title: string; request: number };
}

export interface DraftStatement extends BackgroundStatement {
  origin: 'request' | 'proposal' | 'answer' | 'memory' | 'earlier-session';
  citations: Citation[];
}

export const LEFT_OUT_REASONS = {
  superseded: 'Superseded',
  finished: 'Finished',
  plan: 'A plan never carried out',
  unsure: 'May not be a rule',
  given: 'In the workspace already',
  unsupported: 'Not backed by its quotes',
} as const;

export interface LeftOutStatement extends DraftStatement {
  reason: keyof typeof LEFT_OUT_REASONS;
  /** In plain words. */
  why: string;
  /** The request that ended it. */
  endedIn?: number;
}

export interface BackgroundDraft {
  statements: DraftStatement[];
  leftOut: LeftOutStatement[];
  /** Absent if no model drafted it. */
  model?: string;
  warnings: string[];
}

export const asStatement = ({ text, requests }: BackgroundStatement): BackgroundStatement => ({ text, requests });

/** A request, with the go-aheads and corrections that follow until its work is done. */
export interface WorkUnit {
  request: number;
  /** Its last request, which may have been typed in mid-turn. */
  last: number;
  goAheads: number[];
  corrections: number[];
}

export interface CutReason {
  kind: 'work' | 'tests' | 'rules' | 'corrected' | 'workspace' | 'context' | 'variety';
  text: string;
  /** What it adds to the score. Below 0, it speaks against the cut. */
  points: number;
}

export interface CutSuggestion extends WorkUnit {
  session: string;
  /** The start of the request, unless a model named it. */
  title: string;
  stages: TaskText['stages'];
  score: number;
  reasons: CutReason[];
  /** The request that corrected the result. The cut after that one makes a good reference. */
  correctedIn?: number;
  soundness?: CutSoundness;
  /** Tasks that were cut here already. */
  tasks: string[];
}

export const PROPOSAL_STATES = ['open', 'accepted', 'rejected'] as const;

export interface ProposedItem {
  item: Omit<Item, 'id'>;
  /** What code found wrong with it. */
  flags: string[];
}

interface StoredProposal {
  /** Items and advice are numbered together. */
  id: number;
  state: (typeof PROPOSAL_STATES)[number];
  /** Absent if no model drafted it. */
  model?: string;
}

export interface Proposal extends ProposedItem, StoredProposal {}

/** What a model proposes besides items. `replaces` is the text that the task had then. */
export type Advice =
  | { kind: 'title' | 'request'; text: string; replaces: string }
  | { kind: 'test'; text: string; path: string }
  | { kind: 'concern'; text: string };

export interface ProposedAdvice {
  advice: Advice;
  flags: string[];
}

export interface AdviceProposal extends ProposedAdvice, StoredProposal {}

const ADVICE_NAMES = { title: 'Title', request: 'Restated request', concern: 'Concern' };

export const nameAdvice = (advice: Advice): string =>
  advice.kind === 'test' ? `Hidden test ${advice.path}` : ADVICE_NAMES[advice.kind];
