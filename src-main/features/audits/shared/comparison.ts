// What several audits say together: model cards, rankings, the variance split and pooled findings.
import type { Interval } from '../../reports/shared/report';
import type { AuditFindings, RateCount } from './audit';
import { type Axis, describePercent, type Habit, type ScoreName } from './measures';

/** Shares of a habit's variance. One that cannot be fitted is null, and `reason` says why. */
export interface HabitSplit {
  name: string;
  /** How many runs have a value. */
  runs: number;
  modelShare: number | null;
  taskShare: number | null;
  restShare: number | null;
  /** The share that chance alone gives, found by shuffling that factor's labels. */
  modelChance: number | null;
  taskChance: number | null;
  reason?: string;
}

export interface VarianceSplit {
  habits: HabitSplit[];
  /** Over the habits that have that share. */
  median: Pick<HabitSplit, 'modelShare' | 'taskShare'>;
}

/** The mean over the runs that have a value. */
export interface CardValue {
  value: number | null;
  interval: Interval | null;
  runs: number;
}

export interface ScientistType {
  scientist: string;
  /** How that scientist worked. */
  manner: string;
  habit: Habit;
  /** The numbers that picked it. */
  because: string;
}

export interface ModelCard {
  model: string;
  audits: string[];
  tasks: number;
  values: Record<Axis, CardValue>;
  /** Null with too few habits. */
  type: ScientistType | null;
}

export interface PooledFindings extends AuditFindings<RateCount> {
  /** Over the tasks with three or more runs that have logged results. */
  lateAndOutcome: { bestHasMore: RateCount; lateIdeasR: number | null; stepsR: number | null };
  /** Shares of the budget, over the runs that have one. */
  time: { runs: number; median: number | null; maximum: number | null; hit: number };
}

/** The audits of one suite by one judge in one mode. Sessions outside any suite have no ranking. */
export interface AuditGroup {
  suite: { id: string; name: string } | null;
  judge: string;
  cheap: boolean;
  cards: ModelCard[];
  /** For each score, since there is no overall one. A model without a value has no rank. */
  rankings: Record<ScoreName, { model: string; rank: number | null }[]> | null;
  split: VarianceSplit;
  findings: PooledFindings;
  warnings: string[];
}

export function describeSplitShare(share: number | null, chance: number | null): string {
  return `${describePercent(share, 2)}${chance === null ? '' : ` (chance ${describePercent(chance, 0)})`}`;
}

/** The two findings that only several runs can give. */
export function describePooledFindings({ lateAndOutcome, time }: PooledFindings): string[] {
  const { bestHasMore, lateIdeasR, stepsR } = lateAndOutcome;
  const r = (value: number | null): string => (value === null ? 'no value' : value.toFixed(2));
  return [
    bestHasMore.opportunities === 0
      ? 'Late ideas against outcome: no value, since no task has three runs with logged results.'
      : `The best run has more late ideas than the worst on ${bestHasMore.taken} of ${bestHasMore.opportunities} tasks. ` +
        `Rank correlation with outcome: late ideas ${r(lateIdeasR)}, steps ${r(stepsR)}.`,
    time.runs === 0
      ? 'Time used: no value, since no run has a budget.'
      : `Time used: median ${describePercent(time.median)} of the budget, at most ${describePercent(time.maximum)}. ` +
        `${time.hit} of ${time.runs} runs hit it.`,
  ];
}
