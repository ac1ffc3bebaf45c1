// A study as one HTML file.
import type { ReportTable } from '../model/report-tables';
import type { Curves, StudyReport } from '../model/study';
import {
  type Chart,
  curvesChart,
  effectsChart,
  interactionsChart,
  leftOutChart,
  type Shape,
} from '../model/study/charts';
import chartStyle from '../model/study/charts.css?raw';
import * as tables from '../model/study/tables';
import { html, Markup } from '../reports/html/markup';
import { section } from '../reports/html/section';
import { wholePage } from '../reports/html/shell';

function shapeOf({ tag, look, at, text, hint }: Shape): Markup {
  const attributes = Object.entries(at).map(([name, value]) => ` ${name}="${html`${value}`.source}"`);
  const inside = html`${hint && html`<title>${hint}</title>`}${text}`;
  return new Markup(`<${tag} data-look="${look}"${attributes.join('')}>${inside.source}</${tag}>`);
}

function figureOf({ label, width, height, shapes }: Chart): Markup {
  return html`<figure>
    <svg class="study-chart" role="img" aria-label="${label}" width="${width}" viewBox="0 0 ${width} ${height}">
      ${shapes.map(shapeOf)}
    </svg>
  </figure>`;
}

const cellOf = (text: string): Markup | string =>
  text.startsWith(tables.PREDICTED_MARK) ? html`<i>${text}</i>` : text;

const sectionOf = (table: ReportTable, chart?: Chart): Markup | false =>
  table.rows.length > 0 && section(table, chart && figureOf(chart), cellOf);

export function studyPage(report: StudyReport, curves: Curves): string {
  const { study, warnings, effects, groups, episodes } = report;
  const estimates = effects.length > 0 && [
    sectionOf(tables.effectsTable(report), effectsChart(report)),
    sectionOf(tables.backgroundsTable(report)),
    sectionOf(tables.interactionsTable(report), interactionsChart(report)),
    report.leftOutMae !== null &&
      html`<h2>Predicted against measured</h2>
        <p class="note">Each measured configuration, as predicted from the others.</p>
        ${figureOf(leftOutChart(report))}`,
    sectionOf(tables.curvesTable(curves), curvesChart(curves, groups)),
  ];
  const rest = [
    tables.cellsTable(report),
    tables.rulesTable(report),
    tables.groupsTable(groups),
    tables.episodesTable(episodes),
  ];
  const note = `${tables.describeGoal(study)}. ${tables.describeProgress(report)}. ${tables.PREDICTED_NOTE} In charts those are hollow or dashed. Green is better, red is worse, and grey is no change or within noise.`;
  const findings = tables.findingsOf(report).map((finding) => html`<p>${finding}</p>`);
  return wholePage(
    { title: study.name, kind: 'study', note, warnings, style: chartStyle },
    html`${findings} ${estimates} ${rest.map((table) => sectionOf(table))}`,
  );
}
