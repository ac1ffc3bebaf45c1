// A report as tables of text, so that every place that shows one words it alike.
import {
  type Comparison,
  describeRange,
  type Difference,
  type Estimate,
  type GridRun,
  itemsAlways,
  percent,
  type PlacedRun,
  points,
  type Report,
  runsWhere,
  SCOPES,
  type SetupScores,
  type Spending,
} from './report';
import { count } from './words';
import { DIMENSIONS, SOURCES } from './rubric';
import { STAGES } from './task';

export interface ReportTable {
  title: string;
  note: string;
  header: string[];
  rows: string[][];
  /** It has a row for each run or item, and so may be long. */
  isList?: boolean;
  /** Sentences that follow it. */
  findings?: string[];
}

const NONE = '–';
const USUAL_REPEATS = [1, 2, 3, 5, 10];

const outOf = (part: number, whole: number): string => (whole > 0 ? `${part} of ${whole}` : NONE);

function describeEstimate(estimate: Estimate | undefined): string[] {
  if (!estimate) return [NONE, NONE, NONE];
  const { sd, interval } = estimate;
  return [
    describeRange(estimate),
    sd === null ? NONE : (100 * sd).toFixed(1),
    interval?.map(percent).join(' to ') ?? NONE,
  ];
}

function describeDrop({ estimates }: SetupScores): string {
  if (!estimates) return NONE;
  const { request, context } = estimates;
  const settled = request.value === request.upTo && context.value === context.upTo;
  return settled ? points(context.value - request.value) : 'undecided';
}

function scopes({ setups }: Report): ReportTable {
  return {
    title: 'What the context costs',
    note: 'Runs that pass every item. Request: contract and norm. Context: also inherited and anchored. Full: also latent.',
    header: ['Setup', 'Runs', 'Request', 'Context', 'Full', 'Request to context', 'Broke the context'],
    rows: setups.map((setup) => [
      setup.name,
      String(setup.runs),
      ...SCOPES.map((scope) => (setup.estimates ? describeRange(setup.estimates[scope]) : NONE)),
      describeDrop(setup),
      setup.failures.failed > 0 ? `${setup.failures.brokeContext} of ${count(setup.failures.failed, 'failure')}` : NONE,
    ]),
    findings: setups.flatMap(({ name, leaked }) =>
      leaked > 0 ? `${name}: the scores include ${count(leaked, 'run')} of a task with a leak.` : [],
    ),
  };
}

function scores({ setups }: Report): ReportTable {
  return {
    title: 'Scores',
    note: 'ISR: runs that pass every item. CSR: items passed. The SD is over rounds; the interval is over tasks, and needs five.',
    header: [
      'Setup',
      'ISR',
      'SD',
      '95% interval',
      'CSR',
      'SD',
      '95% interval',
      'Near misses',
      'Ungraded',
      'Errors',
      'Not scored',
    ],
    rows: setups.map(({ name, estimates, failures, ungraded, unscored }) => [
      name,
      ...describeEstimate(estimates?.full),
      ...describeEstimate(estimates?.csr),
      outOf(failures.nearMisses, failures.failed),
      String(ungraded.runs),
      String(unscored.errors),
      String(unscored.empty + unscored.errors + unscored.unfinished),
    ]),
  };
}

function comparisons(title: string, note: string, pairs: Comparison[]): ReportTable {
  const describe = ({ range: [low, high], interval }: Difference): string =>
    [...new Set([points(low), points(high)])].join(' to ') + (interval ? ` (${interval.map(points).join(', ')})` : '');
  return {
    title,
    note,
    header: ['Setup', 'Against', 'Tasks', 'Request', 'Context', 'Full'],
    rows: pairs.map(({ a, b, tasks, scopes }) => [
      ...[a, b, String(tasks)],
      ...SCOPES.map((scope) => (scopes ? describe(scopes[scope]) : NONE)),
    ]),
    findings: pairs.map(({ summary }) => summary),
  };
}

function sliced({ setups }: Report, by: 'stage' | 'dimension' | 'source', names: readonly string[]): ReportTable {
  return {
    title: `By ${by}`,
    note: by === 'stage' ? 'A task counts in each of its stages.' : `Only the items of that ${by} count.`,
    header: [by.charAt(0).toUpperCase() + by.slice(1), 'Setup', 'Tasks', 'ISR', 'CSR'],
    rows: names.flatMap((name) =>
      setups.flatMap((setup) => {
        const slice = setup[`${by}s`].find((other) => other.name === name);
        return slice
          ? [[name, setup.name, String(slice.tasks), describeRange(slice.isr), describeRange(slice.csr)]]
          : [];
      }),
    ),
  };
}

function repeats({ setups }: Report): ReportTable {
  return {
    title: 'Repeated runs',
    note: 'The chance that any (pass@k) or all (all-k) of k runs of a task pass, over the tasks that have k runs.',
    header: ['Setup', 'k', 'Tasks', 'pass@k', 'all-k'],
    rows: setups.flatMap(({ name, repeats }) =>
      repeats
        .filter(({ k }) => repeats.length > 1 && (USUAL_REPEATS.includes(k) || k === repeats.length))
        .map(({ k, tasks, any, all }) => [name, String(k), String(tasks), describeRange(any), describeRange(all)]),
    ),
  };
}

function cost({ setups }: Report): ReportTable {
  const number = (value: number, digits: number): string =>
    value.toLocaleString('en', { minimumFractionDigits: digits, maximumFractionDigits: digits });
  const perRun = (spent: Spending | null, digits: number): string =>
    spent ? `${number(spent.mean, digits)} (${spent.runs})` : NONE;
  return {
    title: 'Cost',
    note: 'Means per run. In brackets, the runs that reported the figure.',
    header: ['Setup', 'US dollars', 'Seconds', 'Input tokens', 'Output tokens', 'US dollars in all'],
    rows: setups
      .filter(({ spending }) => Object.values(spending).some(Boolean))
      .map(({ name, spending: { dollars, seconds, inputTokens, outputTokens } }) => [
        ...[name, perRun(dollars, 3), perRun(seconds, 1), perRun(inputTokens, 0), perRun(outputTokens, 0)],
        dollars ? number(dollars.total, 2) : NONE,
      ]),
  };
}

function runList(report: Report, title: string, note: string, test: (run: GridRun) => boolean): ReportTable {
  const detail = ({ failed, outcome, error }: PlacedRun): string => error ?? (failed.join(', ') || outcome);
  const kept = (cell: string): string[] => (report.suite === undefined ? [] : [cell]);
  return {
    title,
    note,
    isList: true,
    header: ['Setup', 'Task', 'Round', ...kept('Result'), 'What went wrong'],
    rows: runsWhere(report, test).map((run) => [
      ...[run.setup, run.task.title, String(run.round)],
      ...kept(run.result ?? NONE),
      detail(run),
    ]),
  };
}

function unanimous(report: Report, verdict: 'pass' | 'fail', title: string, note: string): ReportTable {
  const items = itemsAlways(report, verdict);
  const hasText = items.some(({ text }) => text !== undefined);
  return {
    title,
    note,
    isList: true,
    header: ['Task', 'Item', 'Source', 'Runs', ...(hasText ? ['Text'] : [])],
    rows: items.map((item) => [
      ...[item.task.title, item.id, item.source, String(item[verdict])],
      ...(hasText ? [item.text ?? ''] : []),
    ]),
  };
}

/** The headline first. A table with no rows is left out. */
export function reportTables(report: Report): ReportTable[] {
  const inPoints = 'Differences in points over the tasks that both have, with 95% intervals.';
  const broke = 'They pass every contract and norm item, and fail an inherited or anchored one.';
  return [
    scopes(report),
    runList(report, 'Did what was asked, but broke the context', broke, (run) => run.brokeContext),
    scores(report),
    comparisons('Setups compared', inPoints, report.comparisons),
    comparisons('What the Background was worth', inPoints, report.background),
    sliced(report, 'stage', STAGES),
    sliced(report, 'dimension', DIMENSIONS),
    sliced(report, 'source', SOURCES),
    repeats(report),
    cost(report),
    runList(report, 'Near misses', 'Runs that fail only one or two items.', (run) => run.nearMiss),
    unanimous(report, 'fail', 'Items that every run fails', 'Check that they are fair. Controls do not count.'),
    unanimous(report, 'pass', 'Items that every run passes', 'They tell no setup from another. Controls do not count.'),
    runList(report, 'Errors', 'These runs are in no score.', (run) => run.outcome === 'error'),
  ].filter(({ rows }) => rows.length > 0);
}

export const OUTCOME_MARKS: Record<GridRun['outcome'], string> = {
  pass: '✓',
  fail: '✗',
  undecided: '?',
  empty: NONE,
  error: '!',
  queued: '·',
  running: '·',
  grading: '·',
  cancelled: '·',
};

export const GRID_NOTE =
  'A mark for each round: ✓ pass, ✗ fail, ? undecided, – no item applies, ! error, · not finished.';

export function gridTable({ setups, grid }: Report): ReportTable {
  return {
    title: 'Tasks',
    note: GRID_NOTE,
    isList: true,
    header: ['Task', ...setups.map(({ name }) => name)],
    rows: grid.map(({ title, cells }) => [
      title,
      ...cells.map((runs) => runs.map(({ outcome }) => OUTCOME_MARKS[outcome]).join('')),
    ]),
  };
}
