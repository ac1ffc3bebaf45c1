// A study as one HTML file, with no script and nothing to fetch.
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
import pageStyle from '../reports/html/page.css?raw';

const OPEN_ROWS = 16;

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

function sectionOf({ title, note, header, rows, isList }: ReportTable, chart?: Chart): Markup | undefined {
  if (rows.length === 0) return undefined;
  const cellOf = (text: string): Markup =>
    html`<td>${text.startsWith(tables.PREDICTED_MARK) ? html`<i>${text}</i>` : text}</td>`;
  const grid = html`<table class="scroll">
    <tr>
      ${header.map((name) => html`<th>${name}</th>`)}
    </tr>
    ${rows.map(
      (row) =>
        html`<tr>
          ${row.map(cellOf)}
        </tr>`,
    )}
  </table>`;
  return html`<h2>${title}</h2>
    <p class="note">${note}</p>
    ${chart && figureOf(chart)}
    ${
      isList && rows.length > OPEN_ROWS
        ? html`<details>
            <summary>Show all ${rows.length}</summary>
            ${grid}
          </details>`
        : grid
    }`;
}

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
  return html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'" />
        <title>${study.name}: Cutpoint study</title>
        ${new Markup(`<style>${pageStyle}${chartStyle}</style>`)}
      </head>
      <body>
        <h1>${study.name}</h1>
        <p class="note">
          ${tables.describeGoal(study)}. ${tables.describeProgress(report)}. ${tables.PREDICTED_NOTE} In charts those
          are hollow or dashed.
        </p>
        ${warnings.map((warning) => html`<p class="warnings">${warning}</p>`)}
        ${tables.findingsOf(report).map((finding) => html`<p>${finding}</p>`)} ${estimates}
        ${rest.map((table) => sectionOf(table))}
      </body>
    </html>`.source;
}
