// Renders a titled table of an HTML export. A long list is collapsed.
import { html, type Markup } from '../../../lib/html/markup';
import type { ReportTable } from '../shared/report-tables';

const MAX_EXPANDED_ROWS = 10;

type HtmlCell = Markup | Markup[] | string;

export function renderHtmlTable(header: string[], rows: HtmlCell[][]): Markup {
  const renderRow = (cells: Markup[]): Markup =>
    html`<tr>
      ${cells}
    </tr>`;
  return html`<div class="scroll">
    <table>
      <thead>
        ${renderRow(header.map((name) => html`<th>${name}</th>`))}
      </thead>
      <tbody>
        ${rows.map((row) => renderRow(row.map((cell) => html`<td>${cell}</td>`)))}
      </tbody>
    </table>
  </div>`;
}

export function renderSection(
  { title, note, header, rows, isList, findings = [] }: ReportTable,
  chart?: Markup,
  renderCell = (text: string): HtmlCell => text,
): Markup {
  const cells = rows.map((row) => row.map(renderCell));
  const table = renderHtmlTable(header, cells);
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
