import { type Command, Option } from 'commander';
import { CutpointError } from '../../model/errors';
import { describeRange, type Report, REPORT_FORMATS, type ReportFormat, SCOPES } from '../../model/report';
import { gridTable, type ReportTable, reportTables } from '../../model/report-tables';
import { count, oneLine } from '../../model/words';
import { addHarborCommands } from './harbor';
import { define, filled, wholeNumber } from './options';
import { perform } from './perform';
import { tableLines } from './table-lines';
import { table } from './terminal';

interface ReportOptions {
  verdicts?: string;
  compare?: string[];
  all?: boolean;
  out?: string;
  format?: ReportFormat;
  overwrite?: boolean;
  hideItems?: boolean;
  seed?: number;
}

const BAR_LENGTH = 40;
const LISTED_ROWS = 5;

function chartLines({ setups }: Report): string[] {
  const rows = setups.flatMap(({ name, estimates }) =>
    SCOPES.flatMap((scope, index) => {
      if (!estimates) return [];
      const { value, upTo } = estimates[scope];
      const bar = '█'.repeat(Math.round(BAR_LENGTH * value)).padEnd(Math.round(BAR_LENGTH * upTo), '░');
      return [[index === 0 ? name : '', scope, bar.padEnd(BAR_LENGTH, '·'), describeRange({ value, upTo })]];
    }),
  );
  return table(rows);
}

function briefLines({ rows, ...rest }: ReportTable): string[] {
  const brief = rest.isList ? rows.map((row) => row.map((cell) => oneLine(cell, 60))) : rows;
  return tableLines({ ...rest, rows: brief }, LISTED_ROWS);
}

function reportLines(report: Report, all = false): string[] {
  const { title, setups, grid, verdicts } = report;
  const heading = `${title}: ${count(setups.length, 'setup')}, ${count(grid.length, 'task')}, ${count(verdicts, 'verdict')}`;
  if (setups.length === 0) return [heading, 'It has no rollouts yet.'];
  const tables = [...reportTables(report), gridTable(report)];
  return [heading, '', ...chartLines(report), ...tables.flatMap((each) => (all ? tableLines(each) : briefLines(each)))];
}

function pairOf(names: string[] | undefined): [string, string] | undefined {
  if (!names) return undefined;
  const [a, b, ...more] = names;
  if (a !== undefined && b !== undefined && more.length === 0) return [a, b];
  throw new CutpointError('bad-input', '--compare takes the names of two setups. Put the suite before it.');
}

function addReportCommand(program: Command): void {
  program.commandsGroup('Reports:');

  define(program, 'report', "Score a suite's rollouts, or a table of verdicts", 'report my-suite --out report.html')
    .argument('[suite]', 'an id or a name (default: the newest suite with rollouts)', filled)
    .option('--verdicts <file>', 'score this table instead', filled)
    .option('--compare <setups...>', 'compare these two setups')
    .option('--all', 'list every run, item and task')
    .option('--out <file>', 'write the report to a .html, .json or .csv file', filled)
    .addOption(new Option('--format <format>', 'of the file, or of what is printed').choices(REPORT_FORMATS))
    .option('--overwrite', 'replace the file if it exists')
    .option('--hide-items', "leave out the items' text, ids and evidence")
    .option('--seed <n>', 'for the bootstrap (default: 1)', wholeNumber)
    .action(
      perform(async ({ api }, suite: string | undefined, options: ReportOptions) => {
        const { all, out, format, overwrite, compare, ...rest } = options;
        const order = { ...rest, suite, compare: pairOf(compare) };
        if (out !== undefined) {
          const { file, report } = await api.reports.save({ ...order, out, format, overwrite });
          return { json: report, lines: [`Wrote ${file}.`], warnings: report.warnings };
        }
        if (format !== undefined && format !== 'json') {
          const { warnings, ...rendered } = await api.reports.render({ ...order, format });
          return { json: rendered, lines: [rendered.text], warnings };
        }
        const report = await api.reports.get(order);
        return {
          json: report,
          // Laying out a large report is slow, and --json does not need it.
          get lines() {
            return format ? [JSON.stringify(report, null, 2)] : reportLines(report, all);
          },
          warnings: report.warnings,
        };
      }),
    );
}

export const REPORTS_COMMANDS: ((program: Command) => void)[] = [addReportCommand, addHarborCommands];
