// Renders a titled table of an HTML export. A long list is collapsed.
import type { ReportTable } from '../../model/report-tables';
import { html, type Markup } from './markup';

const MAX_EXPANDED_ROWS = 10;

export function section(
  { title, note, header, rows, isList, findings = [] }: ReportTable,
  chart?: Markup,
  renderCell = (text: string): Markup | string => text,
): Markup {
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
              ${row.map((cell) => html`<td>${renderCell(cell)}</td>`)}
            </tr>`,
        )}
      </tbody>
    </table>
  </div>`;
  const isCollapsed = isList && rows.length > MAX_EXPANDED_ROWS;
  return html`<section>
    <h2>${title}</h2>
    <p class="note">${note}</p>
    ${chart}
    ${
      isCollapsed
        ? html`<details>
            <summary>Show all ${rows.length}</summary>
            ${table}
          </details>`
        : table
    }
    ${findings.map((finding) => html`<p>${finding}</p>`)}
  </section>`;
}
