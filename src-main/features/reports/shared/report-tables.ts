// The tables of a report, as text, so that the command line, the page and the HTML export word them alike.
//
// To add a report column: add the figure to `SetupScores` in ./report.ts, and compute it in `scoreSetup` in
// ../setup-scores.ts. Show it with a line in a `…_COLUMNS` list below, or in the `header` and `rows` of another table.
// The window draws the breakdowns and the lists itself, in the page's Slices.tsx and lists.tsx. Export it with a line
// in `SCORE_CSV_COLUMNS` (../csv.ts), describe it in docs/reports.md, and update the snapshots in test/surface.
import { count } from '../../../lib/words';
import { DIMENSIONS, SOURCES } from '../../grading/shared/rubric';
import { STAGES } from '../../tasks/shared/task';
import {
  describeFraction,
  describePoints,
  describeShareRange,
  filterGridRuns,
  type GridRun,
  type LocatedRun,
  type Report,
  SCOPES,
  type ScoreDifference,
  type SetupComparison,
  type SetupScores,
  type Share,
  type Spending,
  unanimousItems,
} from './report';

export interface ReportTable {
  title: string;
  note: string;
  header: string[];
  rows: string[][];
  /** It has a row for each run or item, so it may be long and is collapsed. */
  isList?: boolean;
  /** How many columns, from the left, hold words. By default one. */
  words?: number;
  /** It breaks the scores down by this, which the window draws in its own way. */
  breakdown?: 'stage' | 'dimension' | 'source';
  /** Sentences that follow it. */
  findings?: string[];
}

/** A column's heading, and how to get its cell from a row. */
export type TableColumn<Row, Cell = string> = [heading: string, cell: (row: Row) => Cell];

export function tabulate<Row, Cell>(
  columns: TableColumn<Row, Cell>[],
  rows: Row[],
): { header: string[]; rows: Cell[][] } {
  return { header: columns.map(([heading]) => heading), rows: rows.map((row) => columns.map(([, cell]) => cell(row))) };
}

const NONE = '–';
/** The values of k that the table of pass@k shows, besides the largest. */
const USUAL_REPEATS = [1, 2, 3, 5, 10];

const describePart = (part: number, whole: number): string => (whole > 0 ? `${part} of ${whole}` : NONE);

const describeRate = (estimate?: Share | null): string => (estimate ? describeShareRange(estimate) : NONE);
const describeSd = (sd: number | null = null): string => (sd === null ? NONE : (100 * sd).toFixed(1));
const describeDecimal = (value: number, digits: number): string =>
  value.toLocaleString('en', { minimumFractionDigits: digits, maximumFractionDigits: digits });
const describeMean = (spent: Spending | null, digits: number): string =>
  spent ? `${describeDecimal(spent.mean, digits)} (${spent.runs})` : NONE;

function describeDrop({ estimates }: SetupScores): string {
  if (!estimates) return NONE;
  const { request, context } = estimates;
  const settled = request.value === request.upTo && context.value === context.upTo;
  return settled ? describePoints(context.value - request.value) : 'undecided';
}

const estimateColumns = (heading: string, key: 'full' | 'csr'): TableColumn<SetupScores>[] => [
  [heading, ({ estimates }) => describeRate(estimates?.[key])],
  ['SD', ({ estimates }) => describeSd(estimates?.[key].sd)],
  ['95% interval', ({ estimates }) => estimates?.[key].interval?.map(describeFraction).join(' to ') ?? NONE],
];

const SCOPE_COLUMNS: TableColumn<SetupScores>[] = [
  ['Setup', ({ name }) => name],
  ['Runs', ({ runs }) => String(runs)],
  ['Request', ({ estimates }) => describeRate(estimates?.request)],
  ['Context', ({ estimates }) => describeRate(estimates?.context)],
  ['Full', ({ estimates }) => describeRate(estimates?.full)],
  ['Request to context', describeDrop],
  [
    'Broke the context',
    ({ failures: { brokeContext, failed } }) => (failed > 0 ? `${brokeContext} of ${count(failed, 'failure')}` : NONE),
  ],
];

const SCORE_COLUMNS: TableColumn<SetupScores>[] = [
  ['Setup', ({ name }) => name],
  ...estimateColumns('ISR', 'full'),
  ...estimateColumns('CSR', 'csr'),
  ['Near misses', ({ failures }) => describePart(failures.nearMisses, failures.failed)],
  ['Ungraded', ({ ungraded }) => String(ungraded.runs)],
  ['Errors', ({ unscored }) => String(unscored.errors)],
  ['Not scored', ({ unscored }) => String(unscored.empty + unscored.errors + unscored.unfinished)],
];

const COST_COLUMNS: TableColumn<SetupScores>[] = [
  ['Setup', ({ name }) => name],
  ['US dollars', ({ spending }) => describeMean(spending.dollars, 3)],
  ['Seconds', ({ spending }) => describeMean(spending.seconds, 1)],
  ['Input tokens', ({ spending }) => describeMean(spending.inputTokens, 0)],
  ['Output tokens', ({ spending }) => describeMean(spending.outputTokens, 0)],
  ['US dollars in all', ({ spending }) => (spending.dollars ? describeDecimal(spending.dollars.total, 2) : NONE)],
];

function scopesTable({ setups }: Report): ReportTable {
  return {
    title: 'What the context costs',
    note: 'Runs that pass every item. Request: contract and norm. Context: also inherited and anchored. Full: also latent.',
    ...tabulate(SCOPE_COLUMNS, setups),
    findings: setups.flatMap(({ name, leaked }) =>
      leaked > 0 ? `${name}: the scores include ${count(leaked, 'run')} of a task with a leak.` : [],
    ),
  };
}

function scoresTable({ setups }: Report): ReportTable {
  return {
    title: 'Scores',
    note: 'ISR: runs that pass every item. CSR: items passed. The SD is over rounds; the interval is over tasks, and needs five.',
    ...tabulate(SCORE_COLUMNS, setups),
  };
}

function comparisonsTable(title: string, note: string, pairs: SetupComparison[]): ReportTable {
  const describe = ({ range: [low, high], interval }: ScoreDifference): string =>
    [...new Set([describePoints(low), describePoints(high)])].join(' to ') +
    (interval ? ` (${interval.map(describePoints).join(', ')})` : '');
  return {
    title,
    note,
    words: 2,
    header: ['Setup', 'Against', 'Tasks', 'Request', 'Context', 'Full'],
    rows: pairs.map(({ a, b, tasks, scopes }) => [
      ...[a, b, String(tasks)],
      ...SCOPES.map((scope) => (scopes ? describe(scopes[scope]) : NONE)),
    ]),
    findings: pairs.map(({ summary }) => summary),
  };
}

function armsTable({ arms }: Report): ReportTable {
  return {
    title: 'Withheld, Background and history',
    note: 'Each setup without the Background, with it, and with the whole dialogue in its place. Only the tasks that all its arms have count.',
    words: 2,
    header: ['Setup', 'Score', 'Tasks', 'Withheld', 'Background', 'History'],
    rows: arms.flatMap((scores) =>
      (['isr', 'csr'] as const).map((key) => {
        const { withheld, shown, history } = scores[key];
        return [scores.setup, key.toUpperCase(), String(scores.tasks), ...[withheld, shown, history].map(describeRate)];
      }),
    ),
  };
}

function breakdownTable(
  { setups }: Report,
  by: NonNullable<ReportTable['breakdown']>,
  names: readonly string[],
): ReportTable {
  return {
    title: `By ${by}`,
    breakdown: by,
    note: by === 'stage' ? 'A task counts in each of its stages.' : `Only the items of that ${by} count.`,
    header: [by.charAt(0).toUpperCase() + by.slice(1), 'Setup', 'Tasks', 'ISR', 'CSR'],
    rows: names.flatMap((name) =>
      setups.flatMap((setup) => {
        const slice = setup[`${by}s`].find((other) => other.name === name);
        return slice
          ? [[name, setup.name, String(slice.tasks), describeShareRange(slice.isr), describeShareRange(slice.csr)]]
          : [];
      }),
    ),
  };
}

function passAtKTable({ setups }: Report): ReportTable {
  return {
    title: 'Repeated runs',
    note: 'The chance that any (pass@k) or all (all-k) of k runs of a task pass, over the tasks that have k runs.',
    header: ['Setup', 'k', 'Tasks', 'pass@k', 'all-k'],
    rows: setups.flatMap(({ name, repeats }) =>
      repeats
        .filter(({ k }) => repeats.length > 1 && (USUAL_REPEATS.includes(k) || k === repeats.length))
        .map(({ k, tasks, any, all }) => [
          name,
          String(k),
          String(tasks),
          describeShareRange(any),
          describeShareRange(all),
        ]),
    ),
  };
}

function costTable({ setups }: Report): ReportTable {
  const reporting = setups.filter(({ spending }) => Object.values(spending).some(Boolean));
  return {
    title: 'Cost',
    note: 'Means per run. In brackets, the runs that reported the figure.',
    ...tabulate(COST_COLUMNS, reporting),
  };
}

function runsTable(report: Report, title: string, note: string, test: (run: GridRun) => boolean): ReportTable {
  const detail = ({ failed, outcome, error }: LocatedRun): string => error ?? (failed.join(', ') || outcome);
  // Only a suite's runs have results in the library.
  const ifSuite = (cell: string): string[] => (report.suite === undefined ? [] : [cell]);
  return {
    title,
    note,
    isList: true,
    header: ['Setup', 'Task', 'Round', ...ifSuite('Result'), 'What went wrong'],
    rows: filterGridRuns(report, test).map((run) => [
      ...[run.setup, run.task.title, String(run.round)],
      ...ifSuite(run.result ?? NONE),
      detail(run),
    ]),
  };
}

function unanimousItemsTable(report: Report, verdict: 'pass' | 'fail', title: string, note: string): ReportTable {
  const items = unanimousItems(report, verdict);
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

/** In the order in which they are shown, the headline first. A table with no rows is left out. */
export function buildReportTables(report: Report): ReportTable[] {
  const inPoints = 'Differences in points over the tasks that both have, with 95% intervals.';
  const missed = 'A lead over the Background is what the Background misses.';
  const broke = 'They pass every contract and norm item, and fail an inherited or anchored one.';
  return [
    scopesTable(report),
    runsTable(report, 'Did what was asked, but broke the context', broke, (run) => run.brokeContext),
    scoresTable(report),
    comparisonsTable('Setups compared', inPoints, report.comparisons),
    armsTable(report),
    comparisonsTable('What the Background was worth', inPoints, report.background),
    comparisonsTable('What the whole dialogue was worth', `${inPoints} ${missed}`, report.history),
    breakdownTable(report, 'stage', STAGES),
    breakdownTable(report, 'dimension', DIMENSIONS),
    breakdownTable(report, 'source', SOURCES),
    passAtKTable(report),
    costTable(report),
    runsTable(report, 'Near misses', 'Runs that fail only one or two items.', (run) => run.nearMiss),
    unanimousItemsTable(
      report,
      'fail',
      'Items that every run fails',
      'Check that they are fair. Controls do not count.',
    ),
    unanimousItemsTable(
      report,
      'pass',
      'Items that every run passes',
      'They tell no setup from another. Controls do not count.',
    ),
    runsTable(report, 'Errors', 'These runs are in no score.', (run) => run.outcome === 'error'),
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
