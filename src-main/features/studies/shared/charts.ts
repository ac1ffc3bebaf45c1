// A study's charts, which the page and the HTML export both draw. Predictions are always hollow or dashed.
import { scaleLinear, type ScaleLinear } from 'd3-scale';
import {
  type Chart,
  paddedScale,
  type Shape,
  svgDot,
  svgLine,
  svgRect,
  svgText,
  yAxis,
} from '../../../lib/charts/chart';
import { oneLine } from '../../../lib/words';
import { METHOD_NAMES, STUDY_METHODS } from './configurations';
import type { Contrast, EpisodeGroup, RecoveryCurves, Study, StudyFigure, StudyReport } from './study';
import {
  describeBackgroundMask,
  describeChange,
  describeContrast,
  describeNumber,
  describeRecovery,
  improvement,
  REVERSAL_WORDS,
} from './tables';

export function contrastTone(study: Study, contrast: Contrast): 'good' | 'bad' | 'neutral' {
  if (contrast.withinNoise || contrast.value === 0) return 'neutral';
  return improvement(study, contrast) > 0 ? 'good' : 'bad';
}

/** A figure's size as a share of the largest, from 0 to 1. */
export function relativeSize({ value }: StudyFigure, among: StudyFigure[]): number {
  return value === 0 ? 0 : Math.abs(value) / Math.max(...among.map((other) => Math.abs(other.value)));
}

/** A row for each option, and in it a dot for each background. */
export function effectsChart({ study, effects }: StudyReport): Chart {
  const width = 640;
  const left = 190;
  const rowHeight = 38;
  const bottom = effects.length * rowHeight;
  const x = paddedScale([0, ...effects.flatMap(({ backgrounds }) => backgrounds.map(({ value }) => value))]);
  x.range([left, width - 10]);
  const rows = effects.flatMap(({ option, mean, backgrounds, reversal }, index): Shape[] => {
    const y = (index + 0.5) * rowHeight;
    const name = study.options[index]?.name ?? '';
    // Dots are spread up and down, so that close ones do not hide each other.
    const jitter = backgrounds.length > 2 ? 3.4 : 1;
    const sorted = backgrounds.toSorted((a, b) => a.value - b.value);
    const radius = backgrounds.length > 16 ? 2.6 : 4;
    return [
      svgText('name', 0, reversal ? y - 7 : y, `${option}  ${oneLine(name, 26)}`, name),
      ...(reversal ? [svgText('reversal', 16, y + 8, `⇅ ${REVERSAL_WORDS[reversal]}`)] : []),
      ...sorted.map((contrast, place) =>
        svgDot(
          `${contrast.basis} ${contrastTone(study, contrast)}`,
          x(contrast.value),
          y + (((place * 3) % 7) - 3) * jitter,
          `${describeBackgroundMask(contrast.mask, index)}: ${describeContrast(contrast)}, ${contrast.basis}`,
          radius,
        ),
      ),
      svgLine(`mean ${mean.basis}`, x(mean.value), y - 14, x(mean.value), y + 14, `Mean: ${describeContrast(mean)}`),
    ];
  });
  const shapes = [
    ...x
      .ticks(5)
      .flatMap((tick) => [
        svgLine(tick === 0 ? 'axis' : 'rule', x(tick), 0, x(tick), bottom),
        svgText('middle', x(tick), bottom + 12, describeChange({ value: tick, basis: 'measured' })),
      ]),
    ...effects.slice(1).map((_, index) => svgLine('rule', 0, (index + 1) * rowHeight, width, (index + 1) * rowHeight)),
    ...rows,
  ];
  const label = `Effects: ${effects.map(({ option, mean }) => `${option} ${describeContrast(mean)}`).join(', ')}`;
  return { label, width, height: bottom + 22, shapes };
}

/** A triangular heat map, with a tile for each pair of options. */
export function interactionsChart({ study, interactions }: StudyReport): Chart {
  const ids = study.options.map(({ id }) => id);
  const width = Math.min(96, 480 / (ids.length - 1));
  const height = 36;
  const margin = 20;
  const cells = interactions.flatMap((contrast): Shape[] => {
    const [column = 0, row = 0] = contrast.options.map((id) => ids.indexOf(id));
    const x = margin + column * width;
    const y = (row - 1) * height;
    const tooltip = `${[column, row].map((index) => study.options[index]?.name).join(' × ')}: ${describeContrast(contrast)}, ${contrast.basis}`;
    const tile = svgRect(
      `tile ${contrast.basis} ${contrastTone(study, contrast)}`,
      x + 1.5,
      y + 1.5,
      width - 3,
      height - 3,
      tooltip,
    );
    Object.assign(tile.attributes, { rx: 4, 'fill-opacity': 0.06 + 0.54 * relativeSize(contrast, interactions) });
    const text = describeChange({ ...contrast, value: Number(contrast.value.toPrecision(2)) });
    return [tile, svgText(`middle figure ${contrast.basis}`, x + width / 2, y + height / 2, text, tooltip)];
  });
  const bottom = (ids.length - 1) * height;
  const heads = study.options.flatMap(({ id, name }, index) => [
    ...(index > 0 ? [svgText('name', 2, (index - 0.5) * height, id, name)] : []),
    ...(index < ids.length - 1 ? [svgText('name middle', margin + (index + 0.5) * width, bottom + 10, id, name)] : []),
  ]);
  const label = `Pair interactions: ${interactions.map((contrast) => `${contrast.options.join('')} ${describeContrast(contrast)}`).join(', ')}`;
  return { label, width: margin + (ids.length - 1) * width, height: bottom + 20, shapes: [...cells, ...heads] };
}

/** The height of the charts that have two axes, and the edges of their plotting area. */
const PLOT = { height: 280, left: 52, top: 22, bottom: 244 };

type LinearScale = ScaleLinear<number, number>;

function axes(x: LinearScale, y: LinearScale, xTitle: string, yTitle: string, xTicks = x.ticks(5)): Shape[] {
  const [left = 0, right = 0] = x.range();
  return [
    ...yAxis(y, left, right, describeNumber),
    ...xTicks.map((tick) => svgText('middle', x(tick), PLOT.bottom + 11, describeNumber(tick))),
    svgLine('axis', left, PLOT.bottom, right, PLOT.bottom),
    svgText('end', right, PLOT.height - 7, `${xTitle} →`),
    svgText('start', 0, 7, `↑ ${yTitle}`),
  ];
}

export function predictionsChart(
  points: { mask: string; measured: number; predicted: number }[],
  predictedAs: string,
): Chart {
  const width = 380;
  const right = width - 14;
  const x = paddedScale(points.flatMap(({ measured, predicted }) => [measured, predicted])).range([PLOT.left, right]);
  const y = x.copy().range([PLOT.bottom, PLOT.top]);
  const dots = points.map(({ mask, measured, predicted }) =>
    svgDot(
      'predicted accent',
      x(measured),
      y(predicted),
      `${mask}: measured ${describeNumber(measured)}, predicted ${describeNumber(predicted)}`,
    ),
  );
  const diagonal = svgLine('axis', PLOT.left, PLOT.bottom, right, PLOT.top);
  const shapes = [...axes(x, y, 'Measured', predictedAs), diagonal, ...dots];
  return { label: 'Predicted against measured', width, height: PLOT.height, shapes };
}

/** Each measurement against its leave-one-out prediction. */
export function leftOutChart({ cells }: StudyReport): Chart {
  const points = cells.flatMap(({ mask, measured, leftOut }) =>
    measured === null || leftOut === null ? [] : { mask, measured, predicted: leftOut },
  );
  return predictionsChart(points, 'Predicted from the others');
}

/** A line for each method. Agents appear as squares, at their budgets. */
export function curvesChart({ methods }: RecoveryCurves, groups: EpisodeGroup[]): Chart {
  const width = 560;
  const legend = 176;
  const agents = groups.flatMap(({ setup, budget, recovery }) =>
    recovery === null ? [] : { setup, budget, recovery },
  );
  const most = Math.max(1, ...[...methods.flatMap(({ points }) => points), ...agents].map(({ budget }) => budget));
  const x = scaleLinear([0, most], [PLOT.left, width - 14]);
  const y = scaleLinear([0, 1], [PLOT.bottom, PLOT.top]);
  const lines = methods.flatMap(({ method, points }, index): Shape[] => {
    const look = `curve series-${STUDY_METHODS.indexOf(method)}`;
    const name = METHOD_NAMES[method];
    const row = 28 + index * 20;
    const path = points.map(({ budget, recovery }) => `${x(budget)},${y(recovery)}`).join(' ');
    return [
      { tag: 'polyline', look, attributes: { points: path }, tooltip: name },
      svgLine(look, width, row, width + 20, row),
      svgText('start', width + 26, row, name),
    ];
  });
  const square = (cx: number, cy: number, tooltip?: string): Shape => svgRect('agent', cx - 4, cy - 4, 8, 8, tooltip);
  const row = 28 + methods.length * 20;
  const squares = [
    ...agents.map(({ setup, budget, recovery }) =>
      square(x(budget), y(recovery), `${setup}: ${describeRecovery(recovery)}`),
    ),
    ...(agents.length > 0 ? [square(width + 10, row), svgText('start', width + 26, row, 'Agents')] : []),
  ];
  const shapes = [
    ...axes(x, y, 'Budget', 'Effect recovery', x.ticks(5).filter(Number.isInteger)),
    ...lines,
    ...squares,
  ];
  return { label: 'Recovery against budget', width: width + legend, height: PLOT.height, shapes };
}
