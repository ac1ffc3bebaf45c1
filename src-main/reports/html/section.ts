// A titled table of an exported page. A long list is folded.
import type { ReportTable } from '../../model/report-tables';
import { html, type Markup } from './markup';

const OPEN_ROWS = 10;

export function section(
  { title, note, header, rows, isList, findings = [] }: ReportTable,
  chart?: Markup,
  cellOf = (text: string): Markup | string => text,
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
              ${row.map((cell) => html`<td>${cellOf(cell)}</td>`)}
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
