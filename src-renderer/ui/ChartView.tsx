// Draws the charts that the page shares with the HTML exports.
import { createElement, type ReactNode } from 'react';
import type { Chart, Shape } from '../../src-main/lib/charts/chart';
import '../../src-main/lib/charts/chart.css';

export function ChartShapes({ shapes }: { shapes: Shape[] }): ReactNode {
  return shapes.map(({ tag, look, attributes: { 'fill-opacity': fillOpacity, ...attributes }, text, tooltip }, key) =>
    createElement(
      tag,
      { key, 'data-look': look, fillOpacity, ...attributes },
      tooltip && <title>{tooltip}</title>,
      text,
    ),
  );
}

export function ChartView({ chart: { label, width, height, shapes } }: { chart: Chart }): ReactNode {
  return (
    <svg className="chart" role="img" aria-label={label} width={width} viewBox={`0 0 ${width} ${height}`}>
      <ChartShapes shapes={shapes} />
    </svg>
  );
}
