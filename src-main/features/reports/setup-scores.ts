// Computes every figure of one setup: one row of a report. A new report column starts in `scoreSetup`.
import { groupBy, recordFromKeys } from '../../lib/collections';
import { boundedInterval, chanceOfAll, mean, sampleSd, sum } from '../../lib/statistics';
import { DIMENSIONS, SOURCES } from '../grading/shared/rubric';
import { STAGES } from '../tasks/shared/task';
import {
  groupByTask,
  hasBrokenContext,
  isNearMiss,
  isScored,
  meanShare,
  runCsr,
  runIsr,
  type TalliedRun,
} from './run-scores';
import { countApplicable, countVerdicts, type ReportRun, toRunOutcome, type VerdictCounts } from './runs';
import {
  type ReportTask,
  type Scope,
  SCOPES,
  type ScoreEstimate,
  type ScoreSlice,
  type SetupScores,
  type Share,
  type Spending,
} from './shared/report';

/** A setup's runs in one arm. */
export interface SetupRuns extends Pick<SetupScores, 'name' | 'setup' | 'withheld' | 'history' | 'control'> {
  runs: TalliedRun[];
}

const MAX_REPEATS = 100;

function estimateScore(tasks: TalliedRun[][], measure: (entry: TalliedRun) => Share, seed: number): ScoreEstimate {
  const shares = tasks.map((runs) => meanShare(runs.map(measure)));
  const rounds = [...groupBy(tasks.flat(), ({ run }) => run.round)]
    .map(([round, runs]) => ({ round, value: meanShare(runs.map(measure)).value }))
    .sort((a, b) => a.round - b.round);
  const lows = shares.map(({ value }) => value);
  const highs = shares.map(({ upTo }) => upTo);
  return {
    ...meanShare(shares),
    sd: sampleSd(rounds.map(({ value }) => value)),
    interval: boundedInterval(lows, highs, [0, 1], seed),
    rounds,
  };
}

/** A slice for each name under which some item applies. */
function scoreSlices<Name>(
  names: readonly Name[],
  allTasks: TalliedRun[][],
  countFor: (name: Name, entry: TalliedRun) => VerdictCounts,
): ScoreSlice<Name>[] {
  return names.flatMap((name) => {
    const tasks = allTasks
      .map((runs) => runs.map((entry) => countFor(name, entry)).filter((totals) => countApplicable(totals) > 0))
      .filter((runs) => runs.length > 0);
    if (tasks.length === 0) return [];
    const overTasks = (measure: (totals: VerdictCounts) => Share): Share =>
      meanShare(tasks.map((runs) => meanShare(runs.map(measure))));
    const runs = sum(tasks.map(({ length }) => length));
    return { name, tasks: tasks.length, runs, isr: overTasks(runIsr), csr: overTasks(runCsr) };
  });
}

/** pass@k and all-k, for each k. */
function passAtK(runsByTask: TalliedRun[][]): SetupScores['repeats'] {
  const counts = runsByTask.map((runs) => {
    const shares = runs.map(({ scopes }) => runIsr(scopes.full));
    return { n: runs.length, value: sum(shares.map(({ value }) => value)), upTo: sum(shares.map(({ upTo }) => upTo)) };
  });
  const most = counts.reduce((longest, { n }) => Math.max(longest, n), 0);
  return Array.from({ length: Math.min(most, MAX_REPEATS) }, (_, index) => {
    const k = index + 1;
    const enough = counts.filter(({ n }) => n >= k);
    const overTasks = (chance: (runs: number, passing: number) => number): Share =>
      meanShare(enough.map(({ n, value, upTo }) => ({ value: chance(n, value), upTo: chance(n, upTo) })));
    return {
      k,
      tasks: enough.length,
      any: overTasks((runs, passing) => 1 - chanceOfAll(runs, runs - passing, k)),
      all: overTasks((runs, passing) => chanceOfAll(runs, passing, k)),
    };
  });
}

/** Counts every run that reported the figure, since one that ended in an error was paid for too. */
function sumSpending(runs: TalliedRun[], getFigure: (run: ReportRun) => number | undefined): Spending | null {
  const figures = runs.flatMap(({ run }) => getFigure(run) ?? []);
  return figures.length === 0 ? null : { runs: figures.length, mean: mean(figures), total: sum(figures) };
}

export function scoreSetup(
  { runs, ...setup }: SetupRuns,
  tasksById: Map<string, ReportTask>,
  seed: number,
): SetupScores {
  const scored = runs.filter(isScored);
  const tasks = [...groupByTask(scored).values()];
  const total = (test: (entry: TalliedRun) => boolean, among = scored): number => among.filter(test).length;
  const isr = (scope: Scope): ScoreEstimate => estimateScore(tasks, ({ scopes }) => runIsr(scopes[scope]), seed);
  const estimates =
    scored.length === 0
      ? null
      : { ...recordFromKeys(SCOPES, isr), csr: estimateScore(tasks, ({ scopes }) => runCsr(scopes.full), seed) };

  return {
    ...setup,
    runs: scored.length,
    tasks: tasks.length,
    isr: estimates?.full.value ?? null,
    csr: estimates?.csr.value ?? null,
    scopes: recordFromKeys(SCOPES, (scope) => estimates?.[scope].value ?? null),
    estimates,
    passing: recordFromKeys(SCOPES, (scope) => total(({ scopes }) => runIsr(scopes[scope]).value === 1)),
    ungraded: {
      runs: total(({ scopes }) => scopes.full.ungraded > 0),
      undecided: total(({ scopes }) => toRunOutcome(scopes.full) === 'undecided'),
      items: sum(scored.map(({ scopes }) => scopes.full.ungraded)),
    },
    unscored: {
      empty: total((entry) => entry.run.state === 'done' && !isScored(entry), runs),
      errors: total(({ run }) => run.state === 'error', runs),
      unfinished: total(({ run }) => run.state !== 'done' && run.state !== 'error', runs),
    },
    leaked: total(({ run }) => run.leaked === true),
    failures: {
      failed: total(({ scopes }) => scopes.full.fail > 0),
      nearMisses: total(isNearMiss),
      brokeContext: total(hasBrokenContext),
    },
    stages: scoreSlices(STAGES, tasks, (stage, { run, scopes }) =>
      tasksById.get(run.task)?.stages.includes(stage) ? scopes.full : countVerdicts([]),
    ),
    dimensions: scoreSlices(DIMENSIONS, tasks, (name, { run }) =>
      countVerdicts(run.items, (item) => item.dimension === name),
    ),
    sources: scoreSlices(SOURCES, tasks, (name, { run }) => countVerdicts(run.items, (item) => item.source === name)),
    repeats: passAtK(tasks),
    spending: {
      dollars: sumSpending(runs, ({ cost }) => cost),
      seconds: sumSpending(runs, ({ seconds }) => seconds),
      inputTokens: sumSpending(runs, ({ tokens }) => tokens?.input),
      outputTokens: sumSpending(runs, ({ tokens }) => tokens?.output),
    },
  };
}
