// A report as one file.
import type { Report } from '../../model/report';
import { type ReportTable, reportTables } from '../../model/report-tables';
import { count } from '../../model/words';
import type { Run } from '../runs';
import { scopeChart } from './chart';
import { html, type Markup } from './markup';
import { wholePage } from './shell';
import { taskSections } from './tasks';

const OPEN_ROWS = 10;

function section({ title, note, header, rows, isList, findings = [] }: ReportTable, chart?: Markup): Markup {
  const table = html`<div class="scroll">
    <table>
      <thead>
        <tr>
          ${header.map((name) => html`<th>${name}</th>`)}
        </tr>
      </thead>
      <tbody>
        ${rows.map(
          (row) =>
            html`<tr>
              ${row.map((cell) => html`<td>${cell}</td>`)}
            </tr>`,
        )}
      </tbody>
    </table>
  </div>`;
  const folded = isList && rows.length > OPEN_ROWS;
  return html`<section>
    <h2>${title}</h2>
    <p class="note">${note}</p>
    ${chart}
    ${
      folded
        ? html`<details>
            <summary>Show all ${rows.length}</summary>
            ${table}
          </details>`
        : table
    }
    ${findings.map((finding) => html`<p>${finding}</p>`)}
  </section>`;
}

export function reportPage(report: Report, runs: Run[]): string {
  const { title, setups, grid, verdicts, warnings } = report;
  const totals = [count(setups.length, 'setup'), count(grid.length, 'task'), count(runs.length, 'run')];
  const sections = reportTables(report).map((table, index) =>
    section(table, index === 0 ? scopeChart(setups) : undefined),
  );
  const note = `Cutpoint report on ${totals.join(', ')} and ${count(verdicts, 'verdict')}.`;
  return wholePage({ title, kind: 'report', note, warnings }, html`${sections} ${taskSections(report, runs)}`);
}
