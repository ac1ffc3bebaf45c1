// A study's charts as plain SVG shapes, which the page and the HTML file both draw. Predictions are always hollow.
import { METHOD_NAMES, METHODS } from '../effects';
import type { Contrast, Curves, EpisodeGroup, Figure, Study, StudyReport } from './index';
import { backgroundOf, describeChange, describeContrast, describeNumber, describeRecovery, gainOf } from './tables';
import { oneLine } from '../words';

export interface Shape {
  tag: 'line' | 'circle' | 'rect' | 'polyline' | 'text';
  /** Space-separated, for the style sheet. */
  look: string;
  at: Record<string, number | string>;
  text?: string;
  hint?: string;
}

export interface Chart {
  label: string;
  width: number;
  height: number;
  shapes: Shape[];
}

type Span = [number, number];
type Scale = (value: number) => number;

const scaleOf =
  ([low, high]: Span, [from, to]: Span): Scale =>
  (value) =>
    Number((from + ((value - low) / (high - low)) * (to - from)).toFixed(1));

function padded(values: number[]): Span {
  const low = Math.min(...values);
  const high = Math.max(...values);
  const pad = (high - low || Math.abs(low) || 1) * 0.06;
  return [low - pad, high + pad];
}

/** Three to six round numbers. */
function ticksIn([low, high]: Span, least = 0): number[] {
  const rough = (high - low) / 6;
  const step = Math.max(
    least,
    [1, 2, 5, 10].map((digit) => digit * 10 ** Math.floor(Math.log10(rough))).find((one) => one >= rough) ?? rough,
  );
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, index) => (first + index) * step);
}

const line = (look: string, x1: number, y1: number, x2: number, y2: number): Shape => ({
  tag: 'line',
  look,
  at: { x1, y1, x2, y2 },
});
const words = (look: string, x: number, y: number, text: string, hint?: string): Shape => ({
  tag: 'text',
  look,
  at: { x, y },
  text,
  hint,
});
const dot = (look: string, cx: number, cy: number, hint: string, r = 4): Shape => ({
  tag: 'circle',
  look: `dot ${look}`,
  at: { cx, cy, r },
  hint,
});

export function toneOf(study: Study, contrast: Contrast): 'good' | 'bad' | 'neutral' {
  return contrast.withinNoise || contrast.value === 0 ? 'neutral' : gainOf(study, contrast) > 0 ? 'good' : 'bad';
}

/** From 0 to 1. */
export function strengthOf({ value }: Figure, among: Figure[]): number {
  return value === 0 ? 0 : Math.abs(value) / Math.max(...among.map((other) => Math.abs(other.value)));
}

/** A row for each option, and in it a dot for each background. */
export function effectsChart({ study, effects }: StudyReport): Chart {
  const width = 640;
  const left = 190;
  const rowHeight = 38;
  const bottom = effects.length * rowHeight;
  const span = padded([0, ...effects.flatMap(({ backgrounds }) => backgrounds.map(({ value }) => value))]);
  const x = scaleOf(span, [left, width - 10]);
  const rows = effects.flatMap(({ option, mean, backgrounds, reversal }, index): Shape[] => {
    const y = (index + 0.5) * rowHeight;
    const name = study.options[index]?.name ?? '';
    const lanes = Math.min(7, backgrounds.length);
    const sorted = backgrounds.toSorted((a, b) => a.value - b.value);
    const radius = backgrounds.length > 16 ? 2.6 : 4;
    return [
      words('name', 0, reversal ? y - 7 : y, `${option}  ${oneLine(name, 26)}`, name),
      ...(reversal
        ? [words('reversal', 16, y + 8, reversal === 'measured' ? '⇅ sign reverses' : '⇅ sign may reverse')]
        : []),
      ...sorted.map((one, place) =>
        dot(
          `${one.basis} ${toneOf(study, one)}`,
          x(one.value),
          y + (((place * 3) % 7) - 3) * (lanes > 2 ? 3.4 : 1),
          `${backgroundOf(one.mask, index)}: ${describeContrast(one)}, ${one.basis}`,
          radius,
        ),
      ),
      {
        ...line(`mean ${mean.basis}`, x(mean.value), y - 14, x(mean.value), y + 14),
        hint: `Mean: ${describeContrast(mean)}`,
      },
    ];
  });
  const shapes = [
    ...ticksIn(span).flatMap((tick) => [
      line(tick === 0 ? 'axis' : 'rule', x(tick), 0, x(tick), bottom),
      words('middle', x(tick), bottom + 12, describeChange({ value: tick, basis: 'measured' })),
    ]),
    ...effects.slice(1).map((_, index) => line('rule', 0, (index + 1) * rowHeight, width, (index + 1) * rowHeight)),
    ...rows,
  ];
  const label = `Effects: ${effects.map(({ option, mean }) => `${option} ${describeContrast(mean)}`).join(', ')}`;
  return { label, width, height: bottom + 22, shapes };
}

export function interactionsChart({ study, interactions }: StudyReport): Chart {
  const ids = study.options.map(({ id }) => id);
  const width = Math.min(96, 480 / (ids.length - 1));
  const height = 36;
  const margin = 20;
  const cells = interactions.flatMap((one): Shape[] => {
    const [column = 0, row = 0] = one.options.map((id) => ids.indexOf(id));
    const at = {
      x: margin + column * width + 1.5,
      y: (row - 1) * height + 1.5,
      width: width - 3,
      height: height - 3,
      rx: 4,
    };
    const hint = `${[column, row].map((index) => study.options[index]?.name).join(' × ')}: ${describeContrast(one)}, ${one.basis}`;
    const opacity = (0.06 + 0.54 * strengthOf(one, interactions)).toFixed(2);
    const text = describeChange({ ...one, value: Number(one.value.toPrecision(2)) });
    return [
      { tag: 'rect', look: `tile ${one.basis} ${toneOf(study, one)}`, at: { ...at, 'fill-opacity': opacity }, hint },
      words(`middle figure ${one.basis}`, at.x + at.width / 2, at.y + at.height / 2, text, hint),
    ];
  });
  const bottom = (ids.length - 1) * height;
  const heads = study.options.flatMap(({ id, name }, index) => [
    ...(index > 0 ? [words('name', 2, (index - 0.5) * height, id, name)] : []),
    ...(index < ids.length - 1 ? [words('name middle', margin + (index + 0.5) * width, bottom + 10, id, name)] : []),
  ]);
  const label = `Pair interactions: ${interactions.map((one) => `${one.options.join('')} ${describeContrast(one)}`).join(', ')}`;
  return { label, width: margin + (ids.length - 1) * width, height: bottom + 20, shapes: [...cells, ...heads] };
}

function axesOf(
  width: number,
  height: number,
  across: [Span, string, number?],
  up: [Span, string],
): { x: Scale; y: Scale; shapes: Shape[] } {
  const left = 52;
  const right = width - 14;
  const top = 22;
  const bottom = height - 36;
  const x = scaleOf(across[0], [left, right]);
  const y = scaleOf(up[0], [bottom, top]);
  const shapes = [
    ...ticksIn(up[0]).flatMap((tick) => [
      line('rule', left, y(tick), right, y(tick)),
      words('end', left - 6, y(tick), describeNumber(tick)),
    ]),
    ...ticksIn(across[0], across[2]).map((tick) => words('middle', x(tick), bottom + 11, describeNumber(tick))),
    line('axis', left, bottom, right, bottom),
    words('end', right, height - 7, `${across[1]} →`),
    words('start', 0, 7, `↑ ${up[1]}`),
  ];
  return { x, y, shapes };
}

export function predictionsChart(
  points: { mask: string; measured: number; predicted: number }[],
  predictedAs: string,
): Chart {
  const width = 380;
  const height = 280;
  const span = padded(points.flatMap(({ measured, predicted }) => [measured, predicted]));
  const { x, y, shapes } = axesOf(width, height, [span, 'Measured'], [span, predictedAs]);
  const dots = points.map(({ mask, measured, predicted }) =>
    dot(
      'predicted accent',
      x(measured),
      y(predicted),
      `${mask}: measured ${describeNumber(measured)}, predicted ${describeNumber(predicted)}`,
    ),
  );
  return {
    label: 'Predicted against measured',
    width,
    height,
    shapes: [...shapes, line('axis', x(span[0]), y(span[0]), x(span[1]), y(span[1])), ...dots],
  };
}

export function leftOutChart({ cells }: StudyReport): Chart {
  const points = cells.flatMap(({ mask, measured, leftOut }) =>
    measured === null || leftOut === null ? [] : { mask, measured, predicted: leftOut },
  );
  return predictionsChart(points, 'Predicted from the others');
}

/** Agents appear as squares, at their budgets. */
export function curvesChart({ methods }: Curves, groups: EpisodeGroup[]): Chart {
  const width = 560;
  const height = 280;
  const legend = 176;
  const agents = groups.flatMap(({ setup, budget, recovery }) =>
    recovery === null ? [] : { setup, budget, recovery },
  );
  const most = Math.max(1, ...[...methods.flatMap(({ points }) => points), ...agents].map(({ budget }) => budget));
  const { x, y, shapes } = axesOf(width, height, [[0, most], 'Budget', 1], [[0, 1], 'Effect recovery']);
  const lines = methods.flatMap(({ method, points }, index): Shape[] => {
    const look = `curve series-${METHODS.indexOf(method)}`;
    const name = METHOD_NAMES[method];
    const row = 28 + index * 20;
    return [
      {
        tag: 'polyline',
        look,
        at: { points: points.map(({ budget, recovery }) => `${x(budget)},${y(recovery)}`).join(' ') },
        hint: name,
      },
      line(look, width, row, width + 20, row),
      words('start', width + 26, row, name),
    ];
  });
  const square = (cx: number, cy: number, hint?: string): Shape => ({
    tag: 'rect',
    look: 'agent',
    at: { x: cx - 4, y: cy - 4, width: 8, height: 8 },
    hint,
  });
  const row = 28 + methods.length * 20;
  const squares = [
    ...agents.map(({ setup, budget, recovery }) =>
      square(x(budget), y(recovery), `${setup}: ${describeRecovery(recovery)}`),
    ),
    ...(agents.length > 0 ? [square(width + 10, row), words('start', width + 26, row, 'Agents')] : []),
  ];
  return { label: 'Recovery against budget', width: width + legend, height, shapes: [...shapes, ...lines, ...squares] };
}
