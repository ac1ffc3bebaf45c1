// Verdicts, the votes and decisions behind them, and the score of a graded delivery.
import { recordFromKeys } from '../../../lib/collections';
import { oneLine } from '../../../lib/words';
import type { FailureReason, LlmUsage } from '../../../platform/llm/shared/settings';
import { DIMENSIONS, type Item, SOURCES } from './rubric';

/** Whether the evidence is how a command ended, followed by its output. */
export const isCommandOutput = (evidence: string): boolean =>
  /^(Exit code \d|Timed out after|Stopped at a limit)/.test(evidence);

/** Evidence on one line. For a command, that is how it ended and its last output, where programs print a summary. */
export function briefEvidence(evidence: string, length = 80): string {
  const [ending = '', ...output] = evidence.split('\n').filter((line) => !line.startsWith('The library does not keep'));
  if (!isCommandOutput(ending) || output.length === 0) return oneLine(evidence, length);
  const lines = output.map((line) => line.replace(/([=_-])\1{3,}/g, '').trim()).filter(Boolean);
  let last = lines.pop() ?? '';
  while (lines.length > 0 && `${ending} … ${lines.at(-1)} ${last}`.length <= length) last = `${lines.pop()} ${last}`;
  return oneLine(`${ending} ${lines.length > 0 ? '… ' : ''}${last}`, length);
}

export const VERDICTS = ['pass', 'fail', 'not-applicable', 'ungraded'] as const;
export type Verdict = (typeof VERDICTS)[number];

export interface Finding {
  verdict: Verdict;
  evidence: string;
  /** The place in the delivery that the evidence points to. */
  file?: string;
  line?: number;
  /** Set if a judge or a person is to decide it, and not code. */
  reviewable?: true;
  /** For a judged item: one for each time that an LLM was asked. */
  votes?: Vote[];
}

export const NOT_JUDGED = 'No model was asked to judge this item. Grade with one set up, or let a person decide it.';

export interface Vote extends Pick<Finding, 'verdict' | 'evidence'> {
  /** The user's name for the model, and the provider's. */
  judge: string;
  model: string;
  /** Why the call gave no verdict. */
  failure?: FailureReason;
}

/** The verdict with more than half of all votes. Votes that gave no verdict count towards the total. */
export function majorityVerdict(votes: Pick<Vote, 'verdict'>[]): Verdict {
  const wins = (verdict: Verdict): boolean =>
    2 * votes.filter((vote) => vote.verdict === verdict).length > votes.length;
  return VERDICTS.find(wins) ?? 'ungraded';
}

export interface Decision {
  verdict: Exclude<Verdict, 'ungraded'>;
  reason: string;
  time: number;
}

/** `verdict` and `evidence` are the ones that count: a person's latest, if there is one. */
export interface GradedItem extends Finding, Pick<Item, 'id' | 'text' | 'source' | 'dimension'> {
  /** What the grader found, kept when a person decides. */
  grader?: Finding;
  decisions?: Decision[];
}

export function withDecisions(item: GradedItem, decisions: Decision[]): GradedItem {
  const latest = decisions.at(-1);
  if (!latest) return item;
  const grader = item.grader ?? { verdict: item.verdict, evidence: item.evidence };
  return { ...item, verdict: latest.verdict, evidence: `Decided by a person: ${latest.reason}`, grader, decisions };
}

export interface Score {
  passed: number;
  failed: number;
  ungraded: number;
  notApplicable: number;
  /** Null while an ungraded item could still decide it, or if no item applies. */
  allPass: boolean | null;
  /** Passed over applicable items, ungraded ones included. Null if no item applies. */
  share: number | null;
  misses: { source: Record<Item['source'], number>; dimension: Record<Item['dimension'], number> };
}

export function computeScore(items: GradedItem[]): Score {
  const total = (verdict: Verdict): number => items.filter((item) => item.verdict === verdict).length;
  const misses = <Key extends string>(field: 'source' | 'dimension', keys: readonly Key[]): Record<Key, number> =>
    recordFromKeys(keys, (key) => items.filter((item) => item.verdict === 'fail' && item[field] === key).length);
  const passed = total('pass');
  const failed = total('fail');
  const ungraded = total('ungraded');
  const applicable = passed + failed + ungraded;
  const isUndecided = failed === 0 && (ungraded > 0 || applicable === 0);
  return {
    passed,
    failed,
    ungraded,
    notApplicable: total('not-applicable'),
    allPass: isUndecided ? null : failed === 0,
    share: applicable > 0 ? passed / applicable : null,
    misses: { source: misses('source', SOURCES), dimension: misses('dimension', DIMENSIONS) },
  };
}

export function describeVote({ judge, verdict, evidence }: Vote): string {
  return `${judge}: ${verdict}. ${oneLine(evidence, 200)}`;
}

export function describeOutcome({ allPass, ungraded }: Score): string {
  if (allPass === null) return ungraded > 0 ? 'Undecided' : 'No item applies';
  return allPass ? 'All pass' : 'Not all pass';
}

export function describeShare({ passed, failed, ungraded, share }: Score): string {
  if (share === null) return 'nothing to score';
  const applicable = passed + failed + ungraded;
  const percent = (part: number): string => `${Math.floor((100 * part) / applicable)}%`;
  const range = ungraded > 0 ? ` to ${percent(passed + ungraded)}, with ${ungraded} ungraded` : '';
  return `${passed} of ${applicable} passed (${percent(passed)}${range})`;
}

/** One delivery, graded against one version of a task. */
export interface Result {
  /** Absent for a task folder, whose results are not kept in the library. */
  id?: string;
  task: string;
  title: string;
  version?: number;
  delivery: string;
  message?: string;
  time: number;
  /** False if command checks were allowed to run without a sandbox. */
  sandboxed: boolean;
  warnings: string[];
  items: GradedItem[];
  score: Score;
  /** The LLM usage of this grading. A result that is read back from the library has none. */
  usage?: LlmUsage;
}

/**
 * `judged`, `ungraded`: new verdicts for those items, in place. `opinion`: the judged items, recorded only to measure
 * agreement. `latest`: every item of the task as it is now, as a new result.
 */
export const REGRADE_SCOPES = ['judged', 'ungraded', 'opinion', 'latest'] as const;
