// The command that scores a suite, as text or as a file.
import { command } from '../../../cli/command';
import { OVERWRITE } from '../../../cli/common';
import { anyText, argument, option, wholeNumber } from '../../../cli/params';
import { table } from '../../../cli/terminal';
import { badInput } from '../../../lib/errors';
import { count, oneLine } from '../../../lib/words';
import { describeShareRange, filterGridRuns, type Report, REPORT_FORMATS, SCOPES } from '../shared/report';
import { buildReportTables, gridTable, type ReportTable } from '../shared/report-tables';
import { reportTableLines } from './output';

const BAR_LENGTH = 40;
const MAX_LISTED_ROWS = 5;

function chartLines({ setups }: Report): string[] {
  const rows = setups.flatMap(({ name, estimates }) =>
    SCOPES.flatMap((scope, index) => {
      if (!estimates) return [];
      const { value, upTo } = estimates[scope];
      const bar = '█'.repeat(Math.round(BAR_LENGTH * value)).padEnd(Math.round(BAR_LENGTH * upTo), '░');
      return [[index === 0 ? name : '', scope, bar.padEnd(BAR_LENGTH, '·'), describeShareRange({ value, upTo })]];
    }),
  );
  return table(rows);
}

function briefLines({ rows, ...rest }: ReportTable): string[] {
  const brief = rest.isList ? rows.map((row) => row.map((cell) => oneLine(cell, 60))) : rows;
  return reportTableLines({ ...rest, rows: brief }, MAX_LISTED_ROWS);
}

function reportLines(report: Report, all = false): string[] {
  const { title, setups, grid, verdicts } = report;
  const heading = `${title}: ${count(setups.length, 'setup')}, ${count(grid.length, 'task')}, ${count(verdicts, 'verdict')}`;
  if (setups.length === 0) return [heading, 'It has no rollouts yet.'];
  const tables = [...buildReportTables(report), gridTable(report)];
  return [
    heading,
    '',
    ...chartLines(report),
    ...tables.flatMap((each) => (all ? reportTableLines(each) : briefLines(each))),
  ];
}

function toPair(names: string[] | undefined): [string, string] | undefined {
  if (!names) return undefined;
  const [a, b, ...more] = names;
  if (a !== undefined && b !== undefined && more.length === 0) return [a, b];
  throw badInput('--compare takes the names of two setups. Put the suite before it.');
}

export const reportCommand = command(
  'report my-suite --out report.html',
  "Score a suite's rollouts, or a table of verdicts",
)
  .takes({
    suite: argument('[suite]', 'an id or a name (default: the newest suite with rollouts)'),
    verdicts: option('--verdicts <file>', 'score this table instead'),
    compare: option('--compare <setups...>', 'compare these two setups', anyText).map(toPair),
    all: option('--all', 'list every run, item and task'),
    out: option('--out <file>', 'write the report to a .html, .json or .csv file'),
    format: option('--format <format>', 'of the file, or of what is printed', REPORT_FORMATS),
    overwrite: OVERWRITE,
    hideItems: option('--hide-items', "leave out the items' text, ids and evidence"),
    seed: option('--seed <n>', 'for the bootstrap (default: 1)', wholeNumber),
  })
  .runs(['reports.save', 'reports.render', 'reports.get', 'review.markSeen'], async ({ api, json }, options) => {
    const { all, out, format, overwrite, ...input } = options;
    if (out !== undefined) {
      const { file, report } = await api.reports.save({ ...input, out, format, overwrite });
      return { json: report, lines: [`Wrote ${file}.`], warnings: report.warnings };
    }
    if (format !== undefined && format !== 'json') {
      const { warnings, ...rendered } = await api.reports.render({ ...input, format });
      return { json: rendered, lines: [rendered.text], warnings };
    }
    const report = await api.reports.get(input);
    const { warnings } = report;
    // Laying out a large report is slow, and JSON does not need it.
    if (json || format) return { json: report, lines: json ? [] : [JSON.stringify(report, null, 2)], warnings };
    const lines = reportLines(report, all);
    const printed = new Set(lines.flatMap((line) => line.split(' ')));
    for (const { result } of filterGridRuns(report, () => true))
      if (result !== undefined && printed.has(result)) await api.review.markSeen({ result });
    return { json: report, lines, warnings };
  });
