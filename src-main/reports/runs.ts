// The input of a report: runs with their verdicts, from a suite or from a verdict table.
import type { Outcome, ReportTask } from '../model/report';
import type { RunFacts } from '../model/setup';
import type { Rollout, RolloutKey } from '../model/suite';
import type { GradedItem } from '../model/verdict';
import { count, listSome } from '../model/words';

export type RunItem = Pick<GradedItem, 'id' | 'source' | 'dimension' | 'verdict'> &
  Partial<Pick<GradedItem, 'text' | 'evidence'>>;

export interface Run extends RolloutKey, RunFacts, Pick<Rollout, 'state' | 'result' | 'session' | 'error'> {
  /** The rollout's id. */
  id?: string;
  items: RunItem[];
}

export interface RunSet {
  title: string;
  suite?: string;
  tasks: ReportTask[];
  /** The names of the setups that are controls. */
  controls: string[];
  runs: Run[];
  warnings: string[];
}

export function leakWarnings({ runs, tasks }: RunSet): string[] {
  const leaked = runs.filter((run) => run.leaked);
  const names = tasks.filter(({ id }) => leaked.some(({ task }) => task === id)).map(({ id, title }) => title || id);
  return leaked.length > 0
    ? [`A leak may have raised the scores: ${count(leaked.length, 'run')} could read an answer, in ${listSome(names)}.`]
    : [];
}

/** A setup's runs without the Background are reported as a setup of their own. */
export const columnName = ({ setup, withheld }: Pick<Run, 'setup' | 'withheld'>): string =>
  withheld ? `${setup} (no Background)` : setup;

export interface Tally {
  pass: number;
  fail: number;
  ungraded: number;
}

/** How many items apply to the run. */
export const applicable = ({ pass, fail, ungraded }: Tally): number => pass + fail + ungraded;

export function tally(items: RunItem[], counts: (item: RunItem) => boolean = () => true): Tally {
  const totals = { pass: 0, fail: 0, ungraded: 0 };
  for (const item of items) {
    if (!counts(item)) continue;
    if (item.verdict === 'pass') totals.pass++;
    else if (item.verdict === 'fail') totals.fail++;
    else if (item.verdict === 'ungraded') totals.ungraded++;
  }
  return totals;
}

export function outcomeOf({ pass, fail, ungraded }: Tally): Outcome {
  if (fail > 0) return 'fail';
  if (ungraded > 0) return 'undecided';
  return pass > 0 ? 'pass' : 'empty';
}
