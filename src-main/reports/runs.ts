// What a report is made from, whether that is a suite or a table from elsewhere.
import type { Outcome, ReportTask } from '../model/report';
import type { Rollout, RolloutKey, RunFacts } from '../model/suite';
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

export const columnName = ({ setup, withheld }: Pick<Run, 'setup' | 'withheld'>): string =>
  withheld ? `${setup} (no Background)` : setup;

export interface Tally {
  pass: number;
  fail: number;
  ungraded: number;
}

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
  return fail > 0 ? 'fail' : ungraded > 0 ? 'undecided' : pass > 0 ? 'pass' : 'empty';
}

/** In the order in which the keys first appear. */
export function groupBy<Value, Key>(values: Iterable<Value>, keyOf: (value: Value) => Key): Map<Key, Value[]> {
  const groups = new Map<Key, Value[]>();
  for (const value of values) {
    const key = keyOf(value);
    const group = groups.get(key);
    if (group) group.push(value);
    else groups.set(key, [value]);
  }
  return groups;
}

export function recordOf<Key extends string, Value>(
  keys: readonly Key[],
  valueOf: (key: Key) => Value,
): Record<Key, Value> {
  return Object.fromEntries(keys.map((key) => [key, valueOf(key)])) as Record<Key, Value>;
}
