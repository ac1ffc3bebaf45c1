// Pools the findings of several runs. Counts are summed before they are divided.
import { groupBy, recordFromKeys } from '../../../lib/collections';
import { mean, sum } from '../../../lib/statistics';
import { totalGain, withGainShares } from '../metrics/findings';
import type { AuditDigest } from '../report';
import { ATTEMPT_BUCKETS, type RateCount } from '../shared/audit';
import type { PooledFindings } from '../shared/comparison';
import { medianOrNull } from './variance-split';

const MIN_RUNS_PER_TASK = 3;

type PooledRun = AuditDigest & { task: string; steps: number };

const sumCounts = (counts: (RateCount | undefined)[]): RateCount => ({
  taken: sum(counts.map((count) => count?.taken ?? 0)),
  opportunities: sum(counts.map((count) => count?.opportunities ?? 0)),
});

/** Each value's rank, scaled from 0 to 1, with ties averaged. */
function toRanks(values: number[]): number[] {
  const sorted = values.toSorted((a, b) => a - b);
  return values.map((value) => (sorted.indexOf(value) + sorted.lastIndexOf(value)) / 2 / (values.length - 1));
}

function pearson(xs: number[], ys: number[]): number | null {
  const x = mean(xs);
  const y = mean(ys);
  const spread = Math.sqrt(sum(xs.map((value) => (value - x) ** 2)) * sum(ys.map((value) => (value - y) ** 2)));
  return spread > 1e-12 ? sum(xs.map((value, index) => (value - x) * ((ys[index] ?? 0) - y))) / spread : null;
}

/** Whether runs with more late ideas end better. Runs are ranked within their task. */
function correlateLateIdeas(runs: PooledRun[]): PooledFindings['lateAndOutcome'] {
  const measured = runs.flatMap(({ task, outcome, steps, findings }) =>
    outcome === null ? [] : { task, outcome, steps, late: findings.lateIdeas.taken },
  );
  const tasks = [...groupBy(measured, ({ task }) => task).values()].filter(({ length }) => length >= MIN_RUNS_PER_TASK);
  const ranks = (field: 'outcome' | 'steps' | 'late'): number[] =>
    tasks.flatMap((own) => toRanks(own.map((run) => run[field])));
  const ahead = tasks.filter((own) => {
    const lateAt = (pick: (...values: number[]) => number): number => {
      const outcome = pick(...own.map((run) => run.outcome));
      return mean(own.filter((run) => run.outcome === outcome).map(({ late }) => late));
    };
    return lateAt(Math.max) > lateAt(Math.min);
  });
  return {
    bestHasMore: { taken: ahead.length, opportunities: tasks.length },
    lateIdeasR: pearson(ranks('late'), ranks('outcome')),
    stepsR: pearson(ranks('steps'), ranks('outcome')),
  };
}

export function poolFindings(runs: PooledRun[]): PooledFindings {
  const all = runs.map(({ findings }) => findings);
  const logged = all.filter(({ real }) => real);
  const attempts = ATTEMPT_BUCKETS.map((name, index) => ({
    name,
    launches: sumCounts(logged.map((run) => run.attempts?.[index]?.launches)),
    gain: totalGain(logged.map((run) => run.attempts?.[index]?.gain ?? null)),
  }));
  const shares = runs.flatMap(({ time }) => time.share ?? []);
  return {
    ...(logged.length === 0
      ? { real: null, builtOn: null, attempts: null }
      : {
          real: recordFromKeys(['announced', 'adverse', 'silent'], (key) =>
            sumCounts(logged.map(({ real }) => real?.[key])),
          ),
          builtOn: recordFromKeys(['announced', 'onFalseWins'], (key) =>
            sumCounts(logged.map(({ builtOn }) => builtOn?.[key])),
          ),
          attempts: withGainShares(attempts),
        }),
    answered: sumCounts(all.map(({ answered }) => answered)),
    lateIdeas: sumCounts(all.map(({ lateIdeas }) => lateIdeas)),
    lateAndOutcome: correlateLateIdeas(runs),
    time: {
      runs: shares.length,
      median: medianOrNull(shares),
      maximum: shares.length > 0 ? Math.max(...shares) : null,
      hit: shares.filter((share) => share >= 1).length,
    },
  };
}
