// The charts of an exported audit: the scores as petals, the habits as sliders, and the best result so far.
import { scaleLinear } from 'd3-scale';
import { html, type Markup } from '../../../lib/html/markup';
import type { AuditReport, Measure } from '../shared/audit';
import { AXIS_WORDS, describeMeasure, type Habit, HABIT_ENDS } from '../shared/measures';
import { layOutResults } from '../shared/results-chart';
import { petalAngle, petalPath, RESULT_MARKS } from '../shared/shapes';

export function renderPetals(scores: Measure[]): Markup {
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

export function renderHabits(habits: Measure[]): Markup {
  const lines = habits.map(({ name, value }) => {
    const [low, high] = HABIT_ENDS[name as Habit];
    return html`<small>${low}</small>
      <span class="line">${value !== null && html`<i style="left:${(100 * value).toFixed(1)}%"></i>`}</span>
      <small>${high}</small><a href="#${name}">${describeMeasure(value)}</a>`;
  });
  return html`<div class="habits">${lines}</div>`;
}

export function renderResultsChart(results: NonNullable<AuditReport['results']>, steps: number): Markup {
  const x = scaleLinear([0, Math.max(1, steps - 1)], [70, 990]);
  const { labels, path, dots } = layOutResults(results, {
    first: 0,
    last: steps - 1,
    x,
    top: 10,
    bottom: 130,
    foot: 145,
  });
  const links = dots.map(
    ({ result, x, y, mark, tooltip }) =>
      html`<a href="#step-${result.step}"
        ><circle class="${mark}" cx="${x}" cy="${y}" r="5"><title>${tooltip}</title></circle></a
      >`,
  );
  const legend = Object.entries(RESULT_MARKS).map(
    ([mark, words]) =>
      html`<span
        ><svg width="14" height="12"><circle class="${mark}" cx="6" cy="7" r="4" /></svg>${words}</span
      >`,
  );
  return html`<h2>Best result so far</h2>
    <p class="note">By step; ${results.better} is better, and drawn higher. Invalid results lie along the foot.</p>
    <figure>
      <svg viewBox="0 0 1000 155">
        ${labels.map(({ y, text }) => html`<text y="${y}">${text}</text>`)}
        <path class="best" d="${path}" />
        ${links}
      </svg>
      <figcaption>${legend}</figcaption>
    </figure>`;
}
