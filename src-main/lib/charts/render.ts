// Renders a chart as inline SVG, for an HTML export. The page has `ChartView` for the same job.
import { html, Markup } from '../html/markup';
import type { Chart, Shape } from './chart';

function renderShape({ tag, look, attributes, text, tooltip }: Shape): Markup {
  const pairs = Object.entries(attributes).map(
    ([name, value]) => html` ${name}="${typeof value === 'number' ? Number(value.toFixed(2)) : value}"`.source,
  );
  const content = html`${tooltip && html`<title>${tooltip}</title>`}${text}`;
  return new Markup(`<${tag} data-look="${look}" ${pairs.join(' ')}>${content.source}</${tag}>`);
}

export function renderChart({ label, width, height, shapes }: Chart): Markup {
  return html`<svg class="chart" role="img" aria-label="${label}" width="${width}" viewBox="0 0 ${width} ${height}">
    ${shapes.map(renderShape)}
  </svg>`;
}
