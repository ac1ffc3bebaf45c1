// The scores of one run. They are averaged within each task first, so that every task weighs the same.
import { groupBy, recordFromKeys } from '../../lib/collections';
import { mean } from '../../lib/statistics';
import { countApplicable, countVerdicts, type ReportRun, type VerdictCounts } from './runs';
import { type Scope, SCOPE_SOURCES, SCOPES, type Share } from './shared/report';

/** A run with its verdicts counted in each scope. */
export interface TalliedRun {
  run: ReportRun;
  scopes: Record<Scope, VerdictCounts>;
}

export function tallyRun(run: ReportRun): TalliedRun {
  const within = (scope: Scope): VerdictCounts =>
    countVerdicts(run.items, ({ source }) => SCOPE_SOURCES[scope].includes(source));
  return { run, scopes: recordFromKeys(SCOPES, within) };
}

export const isScored = ({ scopes }: TalliedRun): boolean => countApplicable(scopes.full) > 0;

/** A run's ISR. A scope with no items counts as passed, so that all scopes are averaged over the same runs. */
export function runIsr({ fail, ungraded }: VerdictCounts): Share {
  return { value: Number(fail + ungraded === 0), upTo: Number(fail === 0) };
}

/** A run's CSR. */
export function runCsr(totals: VerdictCounts): Share {
  return {
    value: totals.pass / countApplicable(totals),
    upTo: (totals.pass + totals.ungraded) / countApplicable(totals),
  };
}

/** It passes every item of the request, and fails an inherited or anchored one. */
export function hasBrokenContext({ scopes }: TalliedRun): boolean {
  return runIsr(scopes.request).value === 1 && scopes.context.fail > 0;
}

/** It misses at most two items, even if its ungraded ones fail. */
export function isNearMiss({ scopes: { full } }: TalliedRun): boolean {
  return full.fail > 0 && full.fail + full.ungraded <= 2;
}

export function meanShare(shares: Share[]): Share {
  return { value: mean(shares.map(({ value }) => value)), upTo: mean(shares.map(({ upTo }) => upTo)) };
}

export function groupByTask(entries: TalliedRun[]): Map<string, TalliedRun[]> {
  return groupBy(entries, ({ run }) => run.task);
}
