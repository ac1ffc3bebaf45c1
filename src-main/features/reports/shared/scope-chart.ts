// A report's headline chart: how one setup's pass rate drops from scope to scope. The page and the export both draw it.
import { scaleBand, scaleLinear } from 'd3-scale';
import { type Chart, type Shape, svgLine, svgRect, svgText, yAxis } from '../../../lib/charts/chart';
import { describeShareRange, type Scope, SCOPES, type ScoreEstimate, type SetupScores } from './report';

const WIDTH = 240;
const HEIGHT = 184;
const LEFT = 34;

const x = scaleBand(SCOPES, [LEFT, WIDTH]).padding(0.25);
const y = scaleLinear([0, 1], [HEIGHT - 22, 30]);

function scopeShapes(scope: Scope, estimate: ScoreEstimate, before: ScoreEstimate): Shape[] {
  const { value, upTo, interval } = estimate;
  const left = x(scope) ?? 0;
  const middle = left + x.bandwidth() / 2;
  const bar = (look: string, from: number, to: number): Shape[] =>
    to > from ? [svgRect(look, left, y(to), x.bandwidth(), y(from) - y(to))] : [];
  // A range takes two lines, with the last one just above the bars.
  const lines = describeShareRange(estimate).split(/(?<= to) /);
  return [
    ...bar('bar lost', upTo, before.value),
    ...bar('bar open', value, upTo),
    ...bar('bar', 0, value),
    ...(interval ? [svgLine('interval', middle, y(interval[0]), middle, y(interval[1]))] : []),
    ...lines.toReversed().map((line, index) => svgText('middle strong', middle, y(1) - 11 - 12 * index, line)),
    svgText('middle', middle, y(0) + 12, scope),
  ];
}

export function scopeChart(name: string, estimates: Record<Scope, ScoreEstimate>): Chart {
  const shapes = [
    ...yAxis(y, LEFT, WIDTH, y.tickFormat(2, '%'), 2),
    ...SCOPES.flatMap((scope, index) => scopeShapes(scope, estimates[scope], estimates[SCOPES[index - 1] ?? scope])),
  ];
  const label = `${name}: ${SCOPES.map((scope) => `${scope} ${describeShareRange(estimates[scope])}`).join(', ')}`;
  return { label, width: WIDTH, height: HEIGHT, shapes };
}

/** The legend for these setups' charts. It leaves out undecided parts and intervals if no chart has any. */
export function scopeLegend(setups: SetupScores[]): { words: string; swatch: Shape }[] {
  const all = setups.flatMap(({ estimates }) => (estimates ? SCOPES.map((scope) => estimates[scope]) : []));
  const square = (look: string): Shape => svgRect(look, 0, 0, 10, 10);
  return [
    { words: 'Passes', swatch: square('bar') },
    { words: 'Lost since the scope before', swatch: square('bar lost') },
    all.some(({ value, upTo }) => upTo > value) && { words: 'Undecided', swatch: square('bar open') },
    all.some(({ interval }) => interval) && {
      words: '95% interval over tasks',
      swatch: svgLine('interval', 5, 0, 5, 10),
    },
  ].filter((entry) => entry !== false);
}
