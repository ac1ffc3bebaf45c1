// The scores of one run. They are averaged within each task first, so that every task weighs the same.
import { groupBy, recordOf } from '../lib/collections';
import { type Scope, SCOPE_SOURCES, SCOPES, type Share } from '../model/report';
import { applicable, type Run, type Tally, tally } from './runs';
import { mean } from './statistics';

/** A run with its verdicts counted in each scope. */
export interface Tallied {
  run: Run;
  scopes: Record<Scope, Tally>;
}

export function tallied(run: Run): Tallied {
  const within = (scope: Scope): Tally => tally(run.items, ({ source }) => SCOPE_SOURCES[scope].includes(source));
  return { run, scopes: recordOf(SCOPES, within) };
}

export const isScored = ({ scopes }: Tallied): boolean => applicable(scopes.full) > 0;

/** A run's ISR. A scope with no items counts as passed, so that all scopes are averaged over the same runs. */
export function allPass({ fail, ungraded }: Tally): Share {
  return { value: Number(fail + ungraded === 0), upTo: Number(fail === 0) };
}

/** A run's CSR. */
export function sharePassed(totals: Tally): Share {
  return { value: totals.pass / applicable(totals), upTo: (totals.pass + totals.ungraded) / applicable(totals) };
}

/** It passes every item of the request, and fails an inherited or anchored one. */
export function brokeContext({ scopes }: Tallied): boolean {
  return allPass(scopes.request).value === 1 && scopes.context.fail > 0;
}

/** It misses at most two items, even if its ungraded ones fail. */
export function isNearMiss({ scopes: { full } }: Tallied): boolean {
  return full.fail > 0 && full.fail + full.ungraded <= 2;
}

export function meanShare(shares: Share[]): Share {
  return { value: mean(shares.map(({ value }) => value)), upTo: mean(shares.map(({ upTo }) => upTo)) };
}

export function byTask(entries: Tallied[]): Map<string, Tallied[]> {
  return groupBy(entries, ({ run }) => run.task);
}
