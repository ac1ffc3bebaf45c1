import Papa from 'papaparse';
import { type Report, SCOPES, type SetupScores } from '../model/report';
import { guarded } from './cells';
import type { RunSet } from './runs';
import { REQUIRED_COLUMNS } from './verdict-table';

type Cell = string | number | null | undefined;

/** The byte order mark tells Excel that this is UTF-8. */
export function csvOf(rows: Cell[][]): string {
  const safe = rows.map((row) => row.map((cell) => (typeof cell === 'string' ? guarded(cell) : cell)));
  return `\ufeff${Papa.unparse(safe, { quotes: (cell) => typeof cell === 'string' && /[;\t]/.test(cell) })}\r\n`;
}

const ESTIMATES = [...SCOPES, 'csr'] as const;

const SCORE_COLUMNS: [name: string, cell: (setup: SetupScores) => Cell][] = [
  ['setup', ({ name }) => name],
  ['tasks', ({ tasks }) => tasks],
  ['runs', ({ runs }) => runs],
  ...ESTIMATES.flatMap((key): typeof SCORE_COLUMNS => {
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

export function scoresCsv({ setups }: Report): string {
  const rows = setups.map((setup) => SCORE_COLUMNS.map(([, cell]) => cell(setup)));
  return csvOf([SCORE_COLUMNS.map(([name]) => name), ...rows]);
}

/** Reads back to the same scores. */
export function verdictsCsv({ runs, tasks, controls }: RunSet): string {
  const known = new Map(tasks.map((task) => [task.id, task]));
  const hasLeak = runs.some(({ leaked }) => leaked);
  const rows = runs.flatMap(({ setup, task, round, withheld, leaked, items }) =>
    items.map(({ id, source, dimension, verdict, text }) => [
      ...[setup, task, round, id, source, dimension, verdict],
      withheld ? 'withheld' : 'given',
      controls.includes(setup) ? 'yes' : 'no',
      known.get(task)?.stages.join(' '),
      known.get(task)?.title,
      text,
      ...(hasLeak ? [leaked ? 'yes' : 'no'] : []),
    ]),
  );
  return csvOf([
    [...REQUIRED_COLUMNS, 'background', 'control', 'stages', 'title', 'text', ...(hasLeak ? ['leaked'] : [])],
    ...rows,
  ]);
}
