// Builds a report from runs. The same runs and seed always give the same report.
import { groupBy } from '../../lib/collections';
import { notFound } from '../../lib/errors';
import { DEFAULT_SEED, sum } from '../../lib/statistics';
import { count, listSome } from '../../lib/words';
import { ARMS, toArm, toArmFlags } from '../rollouts/shared/arms';
import { compareArms } from './arms';
import { compareSetups } from './compare';
import { buildGrid } from './grid';
import { tallyRun } from './run-scores';
import { leakWarnings, type RunSet, setupLabel } from './runs';
import { scoreSetup, type SetupRuns } from './setup-scores';
import type { Report, SetupScores } from './shared/report';

export interface ReportOptions {
  seed?: number;
  /** Compares these two, in place of the usual pairs. */
  compare?: [string, string];
}

/** With more setups than this, each is compared only with the next best. */
const MAX_FOR_ALL_PAIRS = 6;

/** Each setup is followed by its other arms, and the controls come last. */
function groupBySetup({ runs, controls }: RunSet): SetupRuns[] {
  const runsBySetup = [...groupBy(runs, ({ setup }) => setup)].flatMap(([setup, own]) =>
    ARMS.map((arm) => ({
      name: setupLabel({ setup, ...toArmFlags(arm) }),
      setup,
      ...toArmFlags(arm),
      control: controls.includes(setup),
      runs: own.filter((run) => toArm(run) === arm).map(tallyRun),
    })),
  );
  return runsBySetup.filter(({ runs }) => runs.length > 0).sort((a, b) => Number(a.control) - Number(b.control));
}

function defaultPairs(setups: SetupScores[]): [string, string][] {
  const agents = setups.filter(({ runs, control }) => runs > 0 && !control);
  // Setups are compared within one arm: the Background's, or else the dialogue's.
  const arm = agents.some((scores) => toArm(scores) === 'shown') ? 'shown' : 'history';
  const ranked = agents
    .filter((scores) => toArm(scores) === arm)
    .sort((a, b) => (b.isr ?? 0) - (a.isr ?? 0))
    .map(({ name }) => name);
  const reach = ranked.length > MAX_FOR_ALL_PAIRS ? 1 : ranked.length;
  return ranked.flatMap((a, at) => ranked.slice(at + 1, at + 1 + reach).map((b): [string, string] => [a, b]));
}

function setupWarnings({ name, runs, tasks, estimates, ungraded, unscored }: SetupScores, allTasks: number): string[] {
  const rounds = estimates?.full.rounds.length ?? 0;
  const when = (total: number, text: string): string[] => (total > 0 ? [`${name}: ${text}`] : []);
  return [
    ...when(
      ungraded.runs,
      `with ${count(ungraded.items, 'item')} in ${count(ungraded.runs, 'run')} ungraded, a single figure is the low end of a range.`,
    ),
    ...when(unscored.errors, `the scores leave out ${count(unscored.errors, 'run')} that ended in an error.`),
    ...when(unscored.unfinished, `the scores leave out ${count(unscored.unfinished, 'unfinished run')}.`),
    ...when(unscored.empty, `the scores leave out ${count(unscored.empty, 'run')} with no applicable item.`),
    ...when(runs > 0 ? allTasks - tasks : 0, `scored on only ${tasks} of ${count(allTasks, 'task')}.`),
    ...when(
      tasks * rounds - runs,
      'not every task has every round. Each task weighs the same, and the SD mixes in differences between tasks.',
    ),
  ];
}

export function buildReport(set: RunSet, { seed = DEFAULT_SEED, compare: chosen }: ReportOptions = {}): Report {
  const runsBySetup = groupBySetup(set);
  const tasks = new Map(set.tasks.map((task) => [task.id, task]));
  const setups = runsBySetup.map((setupRuns) => scoreSetup(setupRuns, tasks, seed));

  const getSetupRuns = (name: string): SetupRuns => {
    const column = runsBySetup.find((other) => other.name === name);
    if (column) return column;
    const names = listSome(runsBySetup.map((other) => other.name)) || 'none';
    throw notFound(`${set.title} has no setup ${name}. It has ${names}.`);
  };

  return {
    title: set.title,
    suite: set.suite,
    verdicts: sum(set.runs.map(({ items }) => items.length)),
    setups,
    comparisons: (chosen ? [chosen] : defaultPairs(setups)).map(([a, b]) =>
      compareSetups(getSetupRuns(a), getSetupRuns(b), seed),
    ),
    ...compareArms(runsBySetup, seed),
    grid: buildGrid(set.tasks, runsBySetup),
    warnings: [...leakWarnings(set), ...set.warnings, ...setups.flatMap((setup) => setupWarnings(setup, tasks.size))],
  };
}
