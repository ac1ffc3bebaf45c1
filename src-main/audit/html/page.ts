// An audit as one file, with no script and nothing to fetch. Each entry links to its quote in the transcript.
import {
  type Audit,
  type AuditReport,
  type Case,
  describeJudge,
  DROP_REASONS,
  type DropReason,
  type Measure,
  type Step,
  STEP_FIELDS,
} from '../../model/audit';
import { describeTime, findingGroups } from '../../model/audit/findings';
import {
  AXIS_WORDS,
  describeBasis,
  describeCount,
  describeMeasure,
  describeShare,
  describeSpan,
  RATE_WORDS,
} from '../../model/audit/measures';
import { type AuditNode, describeCorrection } from '../../model/audit/nodes';
import { locate } from '../../model/audit/quotes';
import { count } from '../../model/words';
import { html, Markup } from '../../reports/html/markup';
import reportStyle from '../../reports/html/page.css?raw';
import { groupBy } from '../../reports/runs';
import style from './page.css?raw';
import { habitLines, petals, resultsChart } from './pictures';

const POLICY = "default-src 'none'; style-src 'unsafe-inline'";

type Nodes = Map<string, AuditNode>;

function caseList(summary: string, cases: Case[], nodes: Nodes): Markup {
  const items = cases.map(({ node, taken, share, note }) => {
    const mark = share === undefined ? (taken ? '●' : '○') : share.toFixed(2);
    return html`<li>
      ${mark} <a href="#node-${node}">${node}</a> “${nodes.get(node)?.quote.text}” <small>${note}</small>
    </li>`;
  });
  return html`<details>
    <summary>${summary}</summary>
    <ul class="cases">
      ${items}
    </ul>
  </details>`;
}

function measureSection(measure: Measure, nodes: Nodes): Markup {
  const { name, value, interval, reason, rates, cases } = measure;
  const lists = rates.map((rate) =>
    caseList(
      `${RATE_WORDS[rate.name]}: ${describeCount(rate)}${rate.counted ? '' : ', too few to count'}`,
      rate.cases,
      nodes,
    ),
  );
  return html`<h3 id="${name}">
      ${AXIS_WORDS[name].label}: ${describeMeasure(value)} <small>${describeSpan(interval)}</small>
    </h3>
    <p class="note">${AXIS_WORDS[name].question} ${reason}</p>
    ${lists} ${cases.length > 0 && caseList(describeBasis(measure), cases, nodes)}`;
}

function findingsSection({ findings, time }: AuditReport, nodes: Nodes): Markup {
  const groups = findingGroups(findings).map(
    ({ title, rows }) =>
      html`<h3>${title}</h3>
        ${rows.length === 0 && html`<p class="note">No value: this needs the run's logged results.</p>`}
        ${rows.map(({ label, count: rate, remark }) =>
          caseList(
            `${label}: ${describeCount(rate)} (${describeShare(rate.value)})${remark ? `, ${remark}` : ''}`,
            rate.cases,
            nodes,
          ),
        )}`,
  );
  return html`${groups}
    <h3>Time used</h3>
    <p>${describeTime(time)}</p>`;
}

/** Marks every quote, and gives each node a place to link to. */
function marked(text: string, nodes: AuditNode[]): Markup {
  const spans = nodes.map(({ id, quote }) => ({ id, span: locate(quote.text, text) ?? ([0, 0] as const) }));
  let reached = 0;
  const parts = spans
    .sort((a, b) => a.span[0] - b.span[0])
    .map(({ id, span: [start, end] }) => {
      const [plain, quoted] = [text.slice(reached, start), text.slice(Math.max(start, reached), end)];
      reached = Math.max(reached, end);
      return [plain, html`<mark id="node-${id}" title="${id}">${quoted}</mark>`];
    });
  return html`${parts}${text.slice(reached)}`;
}

function transcript(steps: Step[], nodes: AuditNode[]): Markup[] {
  const quoted = groupBy(nodes, ({ quote }) => `${quote.step} ${quote.field}`);
  return steps.map((step) => {
    const fields = STEP_FIELDS.filter((field) => step[field]).map(
      (field) => html`<div class="text ${field}">${marked(step[field], quoted.get(`${step.n} ${field}`) ?? [])}</div>`,
    );
    return html`${step.asked && html`<div class="text asked">${step.asked}</div>`}
      <article id="step-${step.n}"><small>Step ${step.n}</small>${fields}</article>`;
  });
}

export function auditPage(audit: Audit, steps: Step[]): string {
  const { title, model, report, warnings } = audit;
  if (!report) throw new Error('An unfinished audit has no page.');
  const nodes = new Map(report.nodes.map((node) => [node.id, node]));
  const drops = Object.entries(report.dropped.counts).map(
    ([reason, n]) => html`<li>${n}: ${DROP_REASONS[reason as DropReason]}</li>`,
  );
  const corrections = report.corrections.map(
    (one) => html`<li>${describeCorrection(one)} <small>${one.reason}</small></li>`,
  );
  const sheet = new Markup(`<style>${reportStyle}${style}</style>`);
  return html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta http-equiv="Content-Security-Policy" content="${POLICY}" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>${title}: Cutpoint audit</title>
        ${sheet}
      </head>
      <body>
        <h1>${title}</h1>
        <p class="note">
          Cutpoint audit of ${model}, ${count(steps.length, 'step')}. ${describeJudge(audit)}. The method is that of
          Open-Endedness Bench.
        </p>
        ${
          warnings.length > 0 &&
          html`<ul class="warnings">
            ${warnings.map((text) => html`<li>${text}</li>`)}
          </ul>`
        }
        <div class="card">${petals(report.scores)} ${habitLines(report.habits)}</div>
        ${report.results !== null && resultsChart(report.results, steps.length)}
        <h2>Scores</h2>
        ${report.scores.map((measure) => measureSection(measure, nodes))}
        <h2>Habits</h2>
        ${report.habits.map((measure) => measureSection(measure, nodes))}
        <h2>Claims against results</h2>
        ${findingsSection(report, nodes)}
        <h2>Dropped</h2>
        <ul>
          ${drops}
        </ul>
        ${
          corrections.length > 0 &&
          html`<h2>Corrected by a person</h2>
            <ul>
              ${corrections}
            </ul>`
        }
        <h2>Transcript</h2>
        ${transcript(steps, report.nodes)}
      </body>
    </html> `.source;
}
