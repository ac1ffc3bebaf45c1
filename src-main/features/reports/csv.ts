// The two CSV exports of a report: a row for each setup, or a row for each verdict.
import { type CsvCell, formatCsv } from '../../lib/tables/format-csv';
import { type Arm, type ArmFlags, toArm } from '../rollouts/shared/arms';
import type { RunSet } from './runs';
import { type Report, SCOPES, type ScoreDifference, type SetupScores } from './shared/report';
import { type TableColumn, tabulate } from './shared/report-tables';
import { VERDICT_COLUMNS } from './verdict-table';

const ESTIMATES = [...SCOPES, 'csr'] as const;

const SCORE_CSV_COLUMNS: TableColumn<SetupScores, CsvCell>[] = [
  ['setup', ({ name }) => name],
  ['tasks', ({ tasks }) => tasks],
  ['runs', ({ runs }) => runs],
  ...ESTIMATES.flatMap((key): typeof SCORE_CSV_COLUMNS => {
    const name = key === 'full' ? 'isr' : key;
    return [
      [name, ({ estimates }) => estimates?.[key].value],
      [`${name}_up_to`, ({ estimates }) => estimates?.[key].upTo],
      [`${name}_sd`, ({ estimates }) => estimates?.[key].sd],
      [`${name}_low`, ({ estimates }) => estimates?.[key].interval?.[0]],
      [`${name}_high`, ({ estimates }) => estimates?.[key].interval?.[1]],
    ];
  }),
  ['failed', ({ failures }) => failures.failed],
  ['broke_context', ({ failures }) => failures.brokeContext],
  ['near_misses', ({ failures }) => failures.nearMisses],
  ['ungraded_runs', ({ ungraded }) => ungraded.runs],
  ['empty_runs', ({ unscored }) => unscored.empty],
  ['errors', ({ unscored }) => unscored.errors],
  ['unfinished', ({ unscored }) => unscored.unfinished],
  ['mean_dollars', ({ spending }) => spending.dollars?.mean],
  ['mean_seconds', ({ spending }) => spending.seconds?.mean],
  ['mean_input_tokens', ({ spending }) => spending.inputTokens?.mean],
  ['mean_output_tokens', ({ spending }) => spending.outputTokens?.mean],
  ['leaked_runs', ({ leaked }) => leaked],
];

const formatArm = (flags: ArmFlags): string => (toArm(flags) === 'shown' ? 'given' : toArm(flags));

/** Each row's arm, and its paired difference in ISR from the same setup's other arms. */
function listArmColumns({ setups, background, history }: Report): typeof SCORE_CSV_COLUMNS {
  const differenceColumns = (heading: string, arm: Arm): typeof SCORE_CSV_COLUMNS => {
    const others = setups.filter((setup) => toArm(setup) === arm).map(({ name }) => name);
    const pairs = [...background, ...history].filter(({ b }) => others.includes(b));
    const find = ({ name }: SetupScores): ScoreDifference | undefined =>
      pairs.find(({ a }) => a === name)?.scopes?.full;
    return [
      [heading, (row) => find(row)?.range[0]],
      [`${heading}_up_to`, (row) => find(row)?.range[1]],
      [`${heading}_low`, (row) => find(row)?.interval?.[0]],
      [`${heading}_high`, (row) => find(row)?.interval?.[1]],
    ];
  };
  return [
    ['background', formatArm],
    ...differenceColumns('isr_over_withheld', 'withheld'),
    ...differenceColumns('isr_over_given', 'shown'),
  ];
}

export function renderScoresCsv(report: Report): string {
  const { setups } = report;
  const armColumns = setups.some(({ history }) => history) ? listArmColumns(report) : [];
  const { header, rows } = tabulate([...SCORE_CSV_COLUMNS, ...armColumns], setups);
  return formatCsv([header, ...rows]);
}

/** `report --verdicts` reads this back to the same scores. */
export function renderVerdictsCsv({ runs, tasks, controls }: RunSet): string {
  const known = new Map(tasks.map((task) => [task.id, task]));
  const hasLeak = runs.some(({ leaked }) => leaked);
  const rows = runs.flatMap(({ setup, task, round, withheld, history, leaked, items }) =>
    items.map(({ id, source, dimension, verdict, text }) => [
      ...[setup, task, round, id, source, dimension, verdict],
      formatArm({ withheld, history }),
      controls.includes(setup) ? 'yes' : 'no',
      known.get(task)?.stages.join(' '),
      known.get(task)?.title,
      text,
      ...(hasLeak ? [leaked ? 'yes' : 'no'] : []),
    ]),
  );
  return formatCsv([
    [...VERDICT_COLUMNS, 'background', 'control', 'stages', 'title', 'text', ...(hasLeak ? ['leaked'] : [])],
    ...rows,
  ]);
}
