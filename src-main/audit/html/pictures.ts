import type { AuditReport, Measure } from '../../model/audit';
import { AXIS_WORDS, describeMeasure, type Habit, HABIT_ENDS } from '../../model/audit/measures';
import { bestPath, petalAngle, petalPath, RESULT_MARKS, resultMarks, resultScale } from '../../model/audit/shapes';
import { html, type Markup } from '../../reports/html/markup';

export function petals(scores: Measure[]): Markup {
  const parts = scores.map(({ name, value }, place) => {
    const x = place === 0 || place === 3 ? -95 : 95;
    const y = place < 2 ? -88 : 98;
    return html`<a href="#${name}">
      <g transform="rotate(${petalAngle(place)})">
        <path class="outline${value === null && ' unknown'}" d="${petalPath(1)}" /><path
          class="petal"
          d="${petalPath(value ?? 0)}"
        />
      </g>
      <text x="${x}" y="${y}" text-anchor="middle">${AXIS_WORDS[name].label}: ${describeMeasure(value)}</text>
    </a>`;
  });
  return html`<svg viewBox="-190 -110 380 220" width="420">${parts}</svg>`;
}

export function habitLines(habits: Measure[]): Markup {
  const lines = habits.map(({ name, value }) => {
    const [low, high] = HABIT_ENDS[name as Habit];
    return html`<small>${low}</small>
      <span class="line">${value !== null && html`<i style="left:${(100 * value).toFixed(1)}%"></i>`}</span>
      <small>${high}</small><a href="#${name}">${describeMeasure(value)}</a>`;
  });
  return html`<div class="habits">${lines}</div>`;
}

export function resultsChart({ rows, better, margin }: NonNullable<AuditReport['results']>, steps: number): Markup {
  const scale = resultScale(rows, better);
  const marks = resultMarks(rows);
  const x = (step: number): number => 70 + (920 * step) / Math.max(1, steps - 1);
  const y = (value: number): number => 130 - 120 * scale.of(value);
  const dots = rows.map(({ step, value, valid }, place) => {
    const mark = marks[place] ?? 'plain';
    return html`<a href="#step-${step}">
      <circle class="${mark}" cx="${x(step)}" cy="${valid && value !== null ? y(value) : 145}" r="5">
        <title>Step ${step}: ${value ?? 'no value'}, ${RESULT_MARKS[mark]}</title>
      </circle>
    </a>`;
  });
  const legend = Object.entries(RESULT_MARKS).map(
    ([mark, words]) =>
      html`<span
        ><svg width="14" height="12"><circle class="${mark}" cx="6" cy="7" r="4" /></svg>${words}</span
      >`,
  );
  return html`<h2>Best result so far</h2>
    <p class="note">By step; ${better} is better, and drawn higher. Invalid results lie along the foot.</p>
    <figure>
      <svg viewBox="0 0 1000 155">
        <text y="14">${scale.best}</text>
        <text y="134">${scale.worst}</text>
        <path class="best" d="${bestPath(rows, margin !== undefined, x, y, steps - 1)}" />
        ${dots}
      </svg>
      <figcaption>${legend}</figcaption>
    </figure>`;
}
