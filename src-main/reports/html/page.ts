// Renders a report as one HTML file.
import { renderChart } from '../../lib/charts/render';
import type { Report, SetupScores } from '../../model/report';
import { reportTables } from '../../model/report-tables';
import { scopeChart, scopeLegend } from '../../model/scope-chart';
import { count } from '../../model/words';
import type { Run } from '../runs';
import { html, type Markup } from './markup';
import { section } from './section';
import { wholePage } from './shell';
import { taskSections } from './tasks';

function renderScopeCharts(setups: SetupScores[]): Markup {
  const cards = setups.map(
    ({ name, estimates }) =>
      estimates !== null && html`<div><b>${name}</b>${renderChart(scopeChart(name, estimates))}</div>`,
  );
  const legend = scopeLegend(setups).map(
    ({ words, swatch }) =>
      html`<span>${renderChart({ label: words, width: 10, height: 10, shapes: [swatch] })}${words}</span>`,
  );
  return html`<figure>
    <div class="cards">${cards}</div>
    <figcaption>${legend}</figcaption>
  </figure>`;
}

export function reportPage(report: Report, runs: Run[]): string {
  const { title, setups, grid, verdicts, warnings } = report;
  const totals = [count(setups.length, 'setup'), count(grid.length, 'task'), count(runs.length, 'run')];
  const sections = reportTables(report).map((table, index) =>
    section(table, index === 0 ? renderScopeCharts(setups) : undefined),
  );
  const note = `Cutpoint report on ${totals.join(', ')} and ${count(verdicts, 'verdict')}.`;
  return wholePage({ title, kind: 'report', note, warnings }, html`${sections} ${taskSections(report, runs)}`);
}
