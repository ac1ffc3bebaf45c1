// Compares two setups, task by task. Rounds of one task are not independent, so tasks are counted and resampled.
import { recordFromKeys } from '../../lib/collections';
import { boundedInterval, mean, SIGNIFICANCE, signTest } from '../../lib/statistics';
import { count } from '../../lib/words';
import { groupByTask, isScored, meanShare, runIsr, type TalliedRun } from './run-scores';
import type { SetupRuns } from './setup-scores';
import {
  describePoints,
  type Scope,
  SCOPES,
  type ScoreDifference,
  type SetupComparison,
  type Share,
} from './shared/report';

/** The fewest tasks on which winning every one is significant in the sign test. */
const MIN_TASKS = Math.ceil(Math.log2(2 / SIGNIFICANCE));
const EPSILON = 1e-9;

/** A setup is ahead only if the interval and the sign test agree, however its ungraded items turn out. */
function pairedDifference(pairs: { a: Share; b: Share }[], seed: number): ScoreDifference {
  const lows = pairs.map(({ a, b }) => a.value - b.upTo);
  const highs = pairs.map(({ a, b }) => a.upTo - b.value);
  const above = (values: number[]): number => values.filter((value) => value > EPSILON).length;
  const below = (values: number[]): number => values.filter((value) => value < -EPSILON).length;
  const leads = (wins: number, losses: number): boolean => wins > losses && signTest(wins, losses) < SIGNIFICANCE;
  const interval = boundedInterval(lows, highs, [-1, 1], seed);
  const ahead = above(lows);
  const behind = below(highs);

  let finding: ScoreDifference['finding'] = 'unclear';
  if (!interval || pairs.length < MIN_TASKS) finding = 'too-small';
  else if (interval[0] > 0 && leads(ahead, below(lows))) finding = 'ahead';
  else if (interval[1] < 0 && leads(behind, above(highs))) finding = 'behind';
  return {
    value: mean(pairs.map(({ a, b }) => a.value - b.value)),
    range: [mean(lows), mean(highs)],
    interval,
    ahead,
    behind,
    level: pairs.length - ahead - behind,
    p: signTest(ahead, behind),
    finding,
  };
}

function describeDifference(a: string, b: string, tasks: number, found: ScoreDifference): string {
  const { range, interval, ahead, behind, finding } = found;
  const open = range[1] - range[0] > EPSILON;
  const size = open
    ? `${range.map(describePoints).join(' to ')} points, as ungraded items fall`
    : `${describePoints(range[0])} points`;
  const bounds = interval ? ` (95% interval ${interval.map(describePoints).join(' to ')})` : '';
  const facts = `The difference in ISR is ${size}${bounds}: better on ${ahead} of ${count(tasks, 'task')}, worse on ${behind}.`;
  switch (finding) {
    case 'ahead':
      return `${a} does better than ${b}. ${facts}`;
    case 'behind':
      return `${a} does worse than ${b}. ${facts}`;
    case 'unclear':
      return `This suite is too small to tell ${a} from ${b}, if they differ at all. ${facts}`;
    case 'too-small':
      return `This suite is too small to tell ${a} from ${b}: that takes at least ${MIN_TASKS} tasks. ${facts}`;
  }
}

export function compareSetups(first: SetupRuns, second: SetupRuns, seed: number): SetupComparison {
  const a = first.name;
  const b = second.name;
  const others = groupByTask(second.runs.filter(isScored));
  const shared = [...groupByTask(first.runs.filter(isScored))].flatMap(([task, own]) => {
    const other = others.get(task);
    return other ? { own, other } : [];
  });
  if (shared.length === 0) return { a, b, tasks: 0, scopes: null, summary: `${a} and ${b} share no scored task.` };

  const isr = (runs: TalliedRun[], scope: Scope): Share => meanShare(runs.map(({ scopes }) => runIsr(scopes[scope])));
  const scopes = recordFromKeys(SCOPES, (scope) =>
    pairedDifference(
      shared.map(({ own, other }) => ({ a: isr(own, scope), b: isr(other, scope) })),
      seed,
    ),
  );
  return { a, b, tasks: shared.length, scopes, summary: describeDifference(a, b, shared.length, scopes.full) };
}
