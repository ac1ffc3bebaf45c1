// A report as one file.
import type { Report } from '../../model/report';
import { reportTables } from '../../model/report-tables';
import { count } from '../../model/words';
import type { Run } from '../runs';
import { scopeChart } from './chart';
import { html } from './markup';
import { section } from './section';
import { wholePage } from './shell';
import { taskSections } from './tasks';

export function reportPage(report: Report, runs: Run[]): string {
  const { title, setups, grid, verdicts, warnings } = report;
  const totals = [count(setups.length, 'setup'), count(grid.length, 'task'), count(runs.length, 'run')];
  const sections = reportTables(report).map((table, index) =>
    section(table, index === 0 ? scopeChart(setups) : undefined),
  );
  const note = `Cutpoint report on ${totals.join(', ')} and ${count(verdicts, 'verdict')}.`;
  return wholePage({ title, kind: 'report', note, warnings }, html`${sections} ${taskSections(report, runs)}`);
}
