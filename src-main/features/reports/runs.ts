// The input of a report: runs with their verdicts, from a suite or from a verdict table.
import { count, listSome } from '../../lib/words';
import type { RunFacts } from '../agents/shared/setup';
import type { GradedItem } from '../grading/shared/verdict';
import { type ArmFlags, withArmMark } from '../rollouts/shared/arms';
import type { Rollout, RolloutKey } from '../rollouts/shared/suite';
import type { ReportTask, RunOutcome } from './shared/report';

export type RunItem = Pick<GradedItem, 'id' | 'source' | 'dimension' | 'verdict'> &
  Partial<Pick<GradedItem, 'text' | 'evidence'>>;

export interface ReportRun extends RolloutKey, RunFacts, Pick<Rollout, 'state' | 'result' | 'session' | 'error'> {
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
  runs: ReportRun[];
  warnings: string[];
}

export function leakWarnings({ runs, tasks }: RunSet): string[] {
  const leaked = runs.filter((run) => run.leaked);
  const names = tasks.filter(({ id }) => leaked.some(({ task }) => task === id)).map(({ id, title }) => title || id);
  return leaked.length > 0
    ? [`A leak may have raised the scores: ${count(leaked.length, 'run')} could read an answer, in ${listSome(names)}.`]
    : [];
}

/** Each arm of a setup is reported as a setup of its own. */
export const setupLabel = (run: ArmFlags & { setup: string }): string => withArmMark(run.setup, run);

export interface VerdictCounts {
  pass: number;
  fail: number;
  ungraded: number;
}

/** How many items apply to the run. */
export const countApplicable = ({ pass, fail, ungraded }: VerdictCounts): number => pass + fail + ungraded;

export function countVerdicts(items: RunItem[], counts: (item: RunItem) => boolean = () => true): VerdictCounts {
  const totals = { pass: 0, fail: 0, ungraded: 0 };
  for (const item of items) {
    if (!counts(item)) continue;
    if (item.verdict === 'pass') totals.pass++;
    else if (item.verdict === 'fail') totals.fail++;
    else if (item.verdict === 'ungraded') totals.ungraded++;
  }
  return totals;
}

export function toRunOutcome({ pass, fail, ungraded }: VerdictCounts): RunOutcome {
  if (fail > 0) return 'fail';
  if (ungraded > 0) return 'undecided';
  return pass > 0 ? 'pass' : 'empty';
}
