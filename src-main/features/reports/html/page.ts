// Renders a report as one HTML file.
import { renderChart } from '../../../lib/charts/render';
import { html, type Markup } from '../../../lib/html/markup';
import { count } from '../../../lib/words';
import type { ReportRun } from '../runs';
import type { Report, SetupScores } from '../shared/report';
import { buildReportTables } from '../shared/report-tables';
import { scopeChart, scopeLegend } from '../shared/scope-chart';
import { renderDocument } from './document';
import { renderSection } from './section';
import { renderTaskSections } from './tasks';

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

export function renderReportPage(report: Report, runs: ReportRun[]): string {
  const { title, setups, grid, verdicts, warnings } = report;
  const totals = [count(setups.length, 'setup'), count(grid.length, 'task'), count(runs.length, 'run')];
  const sections = buildReportTables(report).map((table, index) =>
    renderSection(table, index === 0 ? renderScopeCharts(setups) : undefined),
  );
  const note = `Cutpoint report on ${totals.join(', ')} and ${count(verdicts, 'verdict')}.`;
  return renderDocument(
    { title, kind: 'report', note, warnings },
    html`${sections} ${renderTaskSections(report, runs)}`,
  );
}
