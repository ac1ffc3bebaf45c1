// Renders an audit as one HTML file, in which each entry links to its quote in the transcript.
import { groupBy } from '../../../lib/collections';
import { html, type Markup } from '../../../lib/html/markup';
import { count } from '../../../lib/words';
import { renderDocument } from '../../reports/html/document';
import { type Audit, type AuditStep, describeAuditJudge, STEP_FIELDS } from '../shared/audit';
import { describeTimeUsed } from '../shared/findings';
import {
  type AuditList,
  type AuditListEntry,
  type AuditListPart,
  describeEntryLink,
  detailLists,
  findingLists,
  ideaParts,
  indexReport,
  measureList,
} from '../shared/lists';
import type { AuditNode } from '../shared/nodes';
import { locateQuote } from '../shared/quotes';
import { renderHabits, renderPetals, renderResultsChart } from './charts';
import style from './page.css?raw';

function renderEntry(entry: AuditListEntry): Markup {
  const { node, step, text, note, mark } = entry;
  const place = describeEntryLink(entry);
  const sign =
    typeof mark === 'boolean'
      ? html`<span role="img" aria-label="${mark ? 'yes' : 'no'}">${mark ? '●' : '○'}</span>`
      : mark;
  const link = place && html`<a href="#${node === undefined ? `step-${step}` : `node-${node}`}">${place}</a>`;
  return html`<li>${sign} ${link} ${text} <small>${note}</small></li>`;
}

function renderPart({ title, figure, note, entries }: AuditListPart): Markup {
  const summary = html`${title}: <b>${figure}</b> <small>${note}</small>`;
  if (entries.length === 0) return html`<p class="none">${summary}</p>`;
  return html`<details>
    <summary>${summary}</summary>
    <ul class="cases">
      ${entries.map(renderEntry)}
    </ul>
  </details>`;
}

function renderList({ name, title, figure, about, parts }: AuditList): Markup {
  return html`<h3 id="${name}">${title}${figure && `: ${figure}`}</h3>
    ${about && html`<p class="note">${about}</p>`} ${parts.map(renderPart)}`;
}

/** Marks every quote, and gives each node an anchor. A quote that begins within another is nested in its mark. */
function markQuotes(text: string, nodes: AuditNode[]): Markup {
  const spans = nodes
    .map(({ id, quote }) => ({ id, span: locateQuote(quote.text, text) ?? ([0, 0] as const) }))
    .sort((a, b) => a.span[0] - b.span[0] || b.span[1] - a.span[1]);
  let reached = 0;
  let next = 0;
  const upTo = (end: number): string => text.slice(reached, (reached = Math.max(reached, end)));
  const within = (end: number): Markup => {
    const parts = [];
    for (let mark = spans[next]; mark && mark.span[0] < end; mark = spans[next]) {
      next++;
      parts.push(
        upTo(mark.span[0]),
        html`<mark id="node-${mark.id}" title="${mark.id}">${within(mark.span[1])}</mark>`,
      );
    }
    return html`${parts}${upTo(end)}`;
  };
  return within(text.length);
}

function renderTranscript(steps: AuditStep[], nodes: AuditNode[]): Markup[] {
  const quoted = groupBy(nodes, ({ quote }) => `${quote.step} ${quote.field}`);
  return steps.map((step) => {
    const fields = STEP_FIELDS.filter((field) => step[field]).map(
      (field) =>
        html`<div class="text ${field}">${markQuotes(step[field], quoted.get(`${step.n} ${field}`) ?? [])}</div>`,
    );
    const remarks = [`Step ${step.n}`, step.tool, step.agent && 'sub-agent', step.forced && 'makes no act'];
    return html`${step.asked && html`<div class="text asked">${step.asked}</div>`}
      <article id="step-${step.n}"><small>${remarks.filter(Boolean).join(' · ')}</small>${fields}</article>`;
  });
}

export function renderAuditPage(audit: Audit, steps: AuditStep[]): string {
  const { title, model, warnings } = audit;
  if (!audit.report) throw new Error('An unfinished audit has no page.');
  const report = indexReport(audit.report);
  const { scores, habits, results, time, nodes, corrections } = report;
  const corrected = corrections.length > 0 ? `, and with ${count(corrections.length, 'correction')} by a person` : '';
  const note = `Cutpoint audit of ${model}, ${count(steps.length, 'step')}. ${describeAuditJudge(audit)}${corrected}. The method is that of Open-Endedness Bench.`;
  return renderDocument(
    { title, kind: 'audit', note, warnings, style },
    html`<div class="card">${renderPetals(scores)} ${renderHabits(habits)}</div>
      ${results !== null && renderResultsChart(results, steps.length)}
      <h2>Scores</h2>
      <p class="note">In each list, ● is an opportunity that was taken, and ○ one that was not.</p>
      ${scores.map((measure) => renderList(measureList(report, measure)))}
      <h2>Habits</h2>
      <p class="note">Neither end of a habit is the better one.</p>
      ${habits.map((measure) => renderList(measureList(report, measure)))}
      <h2>Claims against results</h2>
      ${findingLists(report).map(renderList)}
      <h3>Time used</h3>
      <p>${describeTimeUsed(time)}</p>
      <h2>What was read</h2>
      ${[{ name: 'ideas', title: 'Ideas', parts: ideaParts(report) }, ...detailLists(report)].map(renderList)}
      <h2>Transcript</h2>
      ${renderTranscript(steps, nodes)}`,
  );
}
