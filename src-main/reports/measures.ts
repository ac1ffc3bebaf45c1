// What one run scores, and how runs are averaged: within each task first, so that every task weighs the same.
import { type Scope, SCOPE_SOURCES, SCOPES, type Share } from '../model/report';
import { applicable, groupBy, recordOf, type Run, type Tally, tally } from './runs';

/** A run with the totals of its verdicts. */
export interface Tallied {
  run: Run;
  scopes: Record<Scope, Tally>;
}

export function tallied(run: Run): Tallied {
  const within = (scope: Scope): Tally => tally(run.items, ({ source }) => SCOPE_SOURCES[scope].includes(source));
  return { run, scopes: recordOf(SCOPES, within) };
}

export const isScored = ({ scopes }: Tallied): boolean => applicable(scopes.full) > 0;

/** A run with no item in a narrow scope has broken nothing there, so all scopes count the same runs. */
export function allPass({ fail, ungraded }: Tally): Share {
  return { value: Number(fail + ungraded === 0), upTo: Number(fail === 0) };
}

export function sharePassed(totals: Tally): Share {
  return { value: totals.pass / applicable(totals), upTo: (totals.pass + totals.ungraded) / applicable(totals) };
}

export function brokeContext({ scopes }: Tallied): boolean {
  return allPass(scopes.request).value === 1 && scopes.context.fail > 0;
}

/** An ungraded item may be one more miss. */
export function isNearMiss({ scopes: { full } }: Tallied): boolean {
  return full.fail > 0 && full.fail + full.ungraded <= 2;
}

export function meanShare(shares: Share[]): Share {
  const total = { value: 0, upTo: 0 };
  for (const { value, upTo } of shares) {
    total.value += value;
    total.upTo += upTo;
  }
  return { value: total.value / shares.length, upTo: total.upTo / shares.length };
}

export function byTask(entries: Tallied[]): Map<string, Tallied[]> {
  return groupBy(entries, ({ run }) => run.task);
}
