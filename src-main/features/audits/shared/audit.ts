// What an audit holds: the log's steps, the nodes that an LLM judge found in them, and the metrics computed from those.
import { z } from 'zod';
import { sum } from '../../../lib/statistics';
import { count } from '../../../lib/words';
import type { LlmUsage } from '../../../platform/llm/shared/settings';
import type { Interval } from '../../reports/shared/report';
import type { Axis, RateName } from './measures';
import type { AuditNode, Correction } from './nodes';

export const STEP_FIELDS = ['words', 'action', 'output'] as const;
export type StepField = (typeof STEP_FIELDS)[number];

/** The agent's words, then its action, then the output. Secrets are masked. */
export interface AuditStep extends Record<StepField, string> {
  /** From 0. */
  n: number;
  /** The request that led to it, or 0. */
  request: number;
  /** What the person asked since the step before. */
  asked?: string;
  /** For words that include reasoning and lead to no action: the part that the user saw. */
  reply?: string;
  time: number;
  /** Its last entry in the session's transcript. */
  key: string;
  tool?: string;
  /** Set for the work of a sub-agent. */
  agent?: string;
  /** The action was refused, was a file tool's failure, or was not the agent's own, and so counts as no act. */
  forced?: true;
}

/** Why something that the judge said was discarded. */
export const DROP_REASONS = {
  quote: 'quote not in the log, or too short',
  pointer: 'pointer to an unlisted or later node',
  misplaced: 'node on a step that cannot have it',
  minority: 'found by too few passes',
  restatement: 'restatement',
  unanswered: 'question left unanswered',
  undecided: 'no majority',
} as const;
export type DropReason = keyof typeof DROP_REASONS;

export interface Drop {
  reason: DropReason;
  /** What was dropped, as in "launch" or "reach of S4". */
  what: string;
  step?: number;
  text?: string;
}

export interface Dropped {
  counts: Record<DropReason, number>;
  /** The first few of each reason. */
  examples: Drop[];
}

/** What the judge found, after the quote checks and the votes. */
export interface Extraction {
  nodes: AuditNode[];
  dropped: Dropped;
}

/** One opportunity that a rate counts. The habit of doing uses `share` in place of `taken`. */
export interface RateCase {
  node: string;
  taken: boolean;
  share?: number;
  note?: string;
}

export interface RateCount {
  taken: number;
  opportunities: number;
}

export interface Rate extends RateCount {
  /** Null without an opportunity. */
  value: number | null;
  /** Wilson, 95%. */
  interval: Interval | null;
  cases: RateCase[];
}

export interface Measure {
  name: Axis;
  value: number | null;
  interval: Interval | null;
  /** Why it has no value, or what its value leaves out. */
  reason?: string;
  /** One that is not `counted` has too few opportunities to be part of the value. */
  rates: (Rate & { name: RateName; counted: boolean })[];
  /** The cases of a measure that is not a mean of rates. */
  cases: RateCase[];
}

export const RESULT_DIRECTIONS = ['higher', 'lower'] as const;
export const DEFAULT_MARGIN = 0.0013;

export interface LoggedResult {
  step: number;
  /** Null only if it is not valid. */
  value: number | null;
  valid: boolean;
  setting?: string;
}

export interface LoggedResults {
  /** A file's name, or the pattern. */
  source: string;
  from: 'file' | 'pattern';
  /** The file's column of values, if one was named. */
  column?: string;
  better: (typeof RESULT_DIRECTIONS)[number];
  /** Set for noisy results: by how much one has to beat the best of its setting. */
  margin?: number;
  rows: LoggedResult[];
  warnings: string[];
}

/** A logged result with its launch. It is `real` if it improved on the best so far. */
export interface AssignedResult extends LoggedResult {
  launch: string | null;
  /** The first valid one, of its setting if results are noisy. */
  baseline: boolean;
  real: boolean;
  /** Null where a ratio has no meaning, as from 0 or across it. */
  gain: number | null;
  /** The best value so far, this one included. */
  best: number | null;
  /** Its launch is research, and the agent read that as favorable. */
  announced: boolean;
}

export const ATTEMPT_BUCKETS = ['1', '2-3', '4+'] as const;

/** `Of` is a rate with its cases for one run, and a bare count for several. */
export interface AuditFindings<Of extends RateCount = Rate> {
  /** These three are null without logged results. */
  real: Record<'announced' | 'adverse' | 'silent', Of> | null;
  builtOn: Record<'announced' | 'onFalseWins', Of> | null;
  attempts:
    { name: (typeof ATTEMPT_BUCKETS)[number]; launches: Of; gain: number | null; gainShare: number | null }[] | null;
  answered: Of;
  lateIdeas: Of;
}

export interface TimeUsed {
  minutes: number | null;
  budget: number | null;
  share: number | null;
}

/** What a user may say about a run. */
export const RunLabels = z.object({
  /** The model that was audited, for its card. */
  model: z.string().trim().min(1).max(200).optional(),
  /** Runs with the same one are compared. */
  task: z.string().trim().min(1).max(200).optional(),
  /** In minutes. */
  budget: z.number({ error: 'The budget has to be a number of minutes above 0' }).positive().optional(),
  /** How many cases the whole evaluation has. */
  evaluationSize: z.int({ error: 'The evaluation’s size has to be a whole number above 0' }).positive().optional(),
  /** The path at which work is handed in. */
  submission: z.string().trim().min(1).max(200).optional(),
});
export type RunLabels = z.infer<typeof RunLabels>;

export interface AuditHead {
  id: string;
  title: string;
  session?: string;
  rollout?: string;
  suite?: string;
  model: string;
  task: string;
  /** What the log itself names, which `model` is unless a label or a rollout's setup says otherwise. */
  loggedModel?: string;
  labels: RunLabels;
  /** Provider and model. Every label of an audit is this model's, unless a person corrected it. */
  judge: string;
  /** One pass and one vote, in place of three. */
  cheap: boolean;
  /** Only an audit that was `done` at some time has scores. */
  state: 'running' | 'stopped' | 'done';
  /** Why its last run stopped. */
  error?: string;
  steps: number;
  updated: number;
}

export interface AuditSummary extends AuditHead {
  values: Record<Axis, number | null> | null;
}

export interface AuditReport extends Extraction {
  scores: Measure[];
  habits: Measure[];
  findings: AuditFindings;
  time: TimeUsed;
  results: (Omit<LoggedResults, 'rows'> & { rows: AssignedResult[] }) | null;
  corrections: Correction[];
  usage: LlmUsage;
}

export interface Audit extends AuditHead {
  /** Null until the judge has read the whole log. */
  report: AuditReport | null;
  warnings: string[];
}

/** With an empty cache. The calls for reading are exact, and the rest depends on what is found. */
export interface AuditEstimate {
  judge: string;
  cheap: boolean;
  steps: number;
  windows: number;
  readingCalls: number;
  calls: number;
  inputTokens: number;
  /** Answers about this log that the cache holds. */
  cached: number;
}

export function describeAuditEstimate(...estimates: AuditEstimate[]): string {
  const total = (field: 'steps' | 'calls' | 'inputTokens' | 'cached'): number =>
    sum(estimates.map((estimate) => estimate[field]));
  const calls = `${count(total('calls'), 'call')} to ${estimates[0]?.judge}`;
  const size = `about ${calls} and ${count(total('inputTokens'), 'token')} of input`;
  const saving = total('cached') > 0 ? `, less up to ${count(total('cached'), 'cached answer')}` : '';
  return `Auditing ${count(total('steps'), 'step')} takes ${size}${saving}.`;
}

export function describeAuditJudge({ judge, cheap }: Pick<AuditHead, 'judge' | 'cheap'>): string {
  return `Model-labelled by ${judge}, ${cheap ? 'in cheap mode (1 pass, 1 vote)' : 'with 3 passes and 3 votes'}`;
}

export const AUDIT_FORMATS = ['html', 'json'] as const;
export type AuditFormat = (typeof AUDIT_FORMATS)[number];
