// Renders a study as one HTML file.
import type { Chart } from '../../lib/charts/chart';
import { renderChart } from '../../lib/charts/render';
import { html, type Markup } from '../../lib/html/markup';
import { renderDocument } from '../reports/html/document';
import { renderSection } from '../reports/html/section';
import type { ReportTable } from '../reports/shared/report-tables';
import { curvesChart, effectsChart, interactionsChart, leftOutChart } from './shared/charts';
import type { RecoveryCurves, StudyReport } from './shared/study';
import * as tables from './shared/tables';

const renderFigure = (chart: Chart): Markup => html`<figure>${renderChart(chart)}</figure>`;

const renderCell = (text: string): Markup | string =>
  text.startsWith(tables.PREDICTED_MARK) ? html`<i>${text}</i>` : text;

const renderTable = (table: ReportTable, chart?: Chart): Markup | false =>
  table.rows.length > 0 && renderSection(table, chart && renderFigure(chart), renderCell);

export function renderStudyPage(report: StudyReport, curves: RecoveryCurves): string {
  const { study, warnings, effects, groups, episodes } = report;
  const estimates = effects.length > 0 && [
    renderTable(tables.effectsTable(report), effectsChart(report)),
    renderTable(tables.backgroundsTable(report)),
    renderTable(tables.interactionsTable(report), interactionsChart(report)),
    report.leftOutMae !== null &&
      html`<h2>Predicted against measured</h2>
        <p class="note">Each measured configuration, as predicted from the others.</p>
        ${renderFigure(leftOutChart(report))}`,
    renderTable(tables.curvesTable(curves), curvesChart(curves, groups)),
  ];
  const rest = [
    tables.cellsTable(report),
    tables.rulesTable(report),
    tables.groupsTable(groups),
    tables.episodesTable(episodes),
  ];
  const note = `${tables.describeGoal(study)}. ${tables.describeProgress(report)}. ${tables.PREDICTED_NOTE} In charts those are hollow or dashed. Green is better, red is worse, and grey is no change or within noise.`;
  const findings = tables.describeFindings(report).map((finding) => html`<p>${finding}</p>`);
  return renderDocument(
    { title: study.name, kind: 'study', note, warnings },
    html`${findings} ${estimates} ${rest.map((table) => renderTable(table))}`,
  );
}
