// Renders the exported grid of tasks and setups. Each mark links to the items that its run missed.
import { groupBy } from '../../../lib/collections';
import { html, type Markup } from '../../../lib/html/markup';
import { clip } from '../../../lib/words';
import { type ReportRun, type RunItem, setupLabel } from '../runs';
import type { GridRow, GridRun, Report } from '../shared/report';
import { GRID_NOTE, OUTCOME_MARKS } from '../shared/report-tables';
import { renderHtmlTable } from './section';

const MAX_EVIDENCE_LENGTH = 600;

const anchor = (row: number, column: number, { round }: GridRun): string => `run-${row}-${column}-${round}`;

function renderMissedItem({ id, verdict, source, text, evidence }: RunItem): Markup {
  const quoted = evidence && html`<pre>${clip(evidence, MAX_EVIDENCE_LENGTH)}</pre>`;
  return html`<li>
    <b class="${verdict}">${verdict}</b> <code>${id}</code> <small>${source}</small> ${text}${quoted}
  </li>`;
}

function renderTaskDetails({ setups }: Report, task: GridRow, row: number, runs: ReportRun[]): Markup {
  const byColumn = groupBy(runs, setupLabel);
  const details = setups.map(({ name }, column) =>
    (task.cells[column] ?? []).map((run) => {
      const items = byColumn.get(name)?.find(({ round }) => round === run.round)?.items ?? [];
      const misses = items.filter(({ verdict }) => verdict === 'fail' || verdict === 'ungraded');
      const score = run.applicable > 0 && `, ${run.passed} of ${run.applicable} items passed`;
      return html`<div class="run" id="${anchor(row, column, run)}">
        <p><b>${name}</b>, round ${run.round}: ${run.outcome}${score}. ${run.error} <small>${run.result}</small></p>
        ${
          misses.length > 0 &&
          html`<ul>
            ${misses.map(renderMissedItem)}
          </ul>`
        }
      </div>`;
    }),
  );
  const version = task.version !== undefined && html` <small>${task.id}@${task.version}</small>`;
  return html`<details>
    <summary>${task.title}${version}</summary>
    ${details}
  </details>`;
}

export function renderTaskSections(report: Report, runs: ReportRun[]): Markup {
  const mark = (row: number, column: number, run: GridRun): Markup => {
    const tone = run.brokeContext ? 'broke' : run.outcome;
    const label = `Round ${run.round}: ${run.outcome}`;
    const sign = OUTCOME_MARKS[run.outcome];
    return html`<a class="mark ${tone}" href="#${anchor(row, column, run)}" title="${label}">${sign}</a>`;
  };
  const header = ['Task', ...report.setups.map(({ name }) => name)];
  const rows = report.grid.map(({ title, cells }, row) => [
    title,
    ...cells.map((cell, column) => cell.map((run) => mark(row, column, run))),
  ]);
  const byTask = groupBy(runs, ({ task }) => task);
  return html`<section>
      <h2>Tasks</h2>
      <p class="note">${GRID_NOTE} An amber ✗ broke the context.</p>
      ${renderHtmlTable(header, rows)}
    </section>
    <section>
      <h2>Runs</h2>
      ${report.grid.map((task, row) => renderTaskDetails(report, task, row, byTask.get(task.id) ?? []))}
    </section>`;
}
