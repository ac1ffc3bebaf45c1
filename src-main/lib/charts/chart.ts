// A chart is a list of plain SVG shapes, so that one function serves both the page (`ChartView`) and the HTML exports
// (`renderChart`). Scales and ticks come from d3-scale. Nothing in this folder may import Node.
import { scaleLinear, type ScaleLinear } from 'd3-scale';

export interface Shape {
  tag: 'line' | 'circle' | 'rect' | 'polyline' | 'text';
  /** Space-separated style names, which chart.css matches as `data-look`. */
  look: string;
  attributes: Record<string, number | string>;
  text?: string;
  tooltip?: string;
}

export interface Chart {
  /** What a screen reader says in place of the picture. */
  label: string;
  width: number;
  height: number;
  shapes: Shape[];
}

export function svgLine(look: string, x1: number, y1: number, x2: number, y2: number, tooltip?: string): Shape {
  return { tag: 'line', look, attributes: { x1, y1, x2, y2 }, tooltip };
}

export function svgText(look: string, x: number, y: number, text: string, tooltip?: string): Shape {
  return { tag: 'text', look, attributes: { x, y }, text, tooltip };
}

export function svgDot(look: string, cx: number, cy: number, tooltip: string, r = 4): Shape {
  return { tag: 'circle', look: `dot ${look}`, attributes: { cx, cy, r }, tooltip };
}

export function svgRect(look: string, x: number, y: number, width: number, height: number, tooltip?: string): Shape {
  return { tag: 'rect', look, attributes: { x, y, width, height }, tooltip };
}

type LinearScale = ScaleLinear<number, number>;

/** Spans the values and a margin, so that no mark lies on the edge and equal values still get an axis. */
export function paddedScale(values: number[]): LinearScale {
  const low = values.reduce((a, b) => Math.min(a, b), Infinity);
  const high = values.reduce((a, b) => Math.max(a, b), -Infinity);
  const margin = (high - low || Math.abs(low) || 1) * 0.06;
  return scaleLinear().domain([low - margin, high + margin]);
}

/** Horizontal grid lines from `left` to `right`, each with its value beside it. */
export function yAxis(
  y: LinearScale,
  left: number,
  right: number,
  format: (tick: number) => string,
  ticks = 5,
): Shape[] {
  return y
    .ticks(ticks)
    .flatMap((tick) => [
      svgLine('rule', left, y(tick), right, y(tick)),
      svgText('end', left - 6, y(tick), format(tick)),
    ]);
}
