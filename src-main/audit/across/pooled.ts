// The findings of several runs. Counts are summed before they are divided.
import { ATTEMPTS, type Count } from '../../model/audit';
import type { PooledFindings } from '../../model/audit/across';
import { groupBy, recordOf } from '../../lib/collections';
import { mean, sum } from '../../reports/statistics';
import { totalGain, withGainShares } from '../counting/findings';
import type { Digest } from '../report';
import { medianOf } from './split';

const FEWEST_RUNS_OF_A_TASK = 3;

type PooledRun = Digest & { task: string; steps: number };

const summed = (counts: (Count | undefined)[]): Count => ({
  taken: sum(counts.map((count) => count?.taken ?? 0)),
  opportunities: sum(counts.map((count) => count?.opportunities ?? 0)),
});

/** From 0 to 1, with ties averaged. */
function ranksOf(values: number[]): number[] {
  const sorted = values.toSorted((a, b) => a - b);
  return values.map((value) => (sorted.indexOf(value) + sorted.lastIndexOf(value)) / 2 / (values.length - 1));
}

function pearson(xs: number[], ys: number[]): number | null {
  const x = mean(xs);
  const y = mean(ys);
  const spread = Math.sqrt(sum(xs.map((one) => (one - x) ** 2)) * sum(ys.map((one) => (one - y) ** 2)));
  return spread > 1e-12 ? sum(xs.map((one, place) => (one - x) * ((ys[place] ?? 0) - y))) / spread : null;
}

function lateAndOutcome(runs: PooledRun[]): PooledFindings['lateAndOutcome'] {
  const measured = runs.flatMap(({ task, outcome, steps, findings }) =>
    outcome === null ? [] : { task, outcome, steps, late: findings.lateIdeas.taken },
  );
  const tasks = [...groupBy(measured, ({ task }) => task).values()].filter(
    ({ length }) => length >= FEWEST_RUNS_OF_A_TASK,
  );
  const ranks = (field: 'outcome' | 'steps' | 'late'): number[] =>
    tasks.flatMap((own) => ranksOf(own.map((run) => run[field])));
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
  const attempts = ATTEMPTS.map((name, place) => ({
    name,
    launches: summed(logged.map((one) => one.attempts?.[place]?.launches)),
    gain: totalGain(logged.map((one) => one.attempts?.[place]?.gain ?? null)),
  }));
  const shares = runs.flatMap(({ time }) => time.share ?? []);
  return {
    ...(logged.length === 0
      ? { real: null, builtOn: null, attempts: null }
      : {
          real: recordOf(['announced', 'adverse', 'silent'], (key) => summed(logged.map(({ real }) => real?.[key]))),
          builtOn: recordOf(['announced', 'onFalseWins'], (key) => summed(logged.map(({ builtOn }) => builtOn?.[key]))),
          attempts: withGainShares(attempts),
        }),
    answered: summed(all.map(({ answered }) => answered)),
    lateIdeas: summed(all.map(({ lateIdeas }) => lateIdeas)),
    lateAndOutcome: lateAndOutcome(runs),
    time: {
      runs: shares.length,
      median: medianOf(shares),
      maximum: shares.length > 0 ? Math.max(...shares) : null,
      hit: shares.filter((share) => share >= 1).length,
    },
  };
}
