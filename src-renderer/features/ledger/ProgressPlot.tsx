// The chart of an objective: each result's value and its trials, oldest first. Every mark links to its result.
import { scalePoint } from 'd3-scale';
import { Circle, Star, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { paddedScale, svgLine, svgText, yAxis } from '../../../src-main/lib/charts/chart';
import { useWidth } from '../../lib/useWidth';
import { ChartShapes } from '../../ui/ChartView';
import { formatFigure, inWords } from './labels';
import { useHere } from './project';
import type { ObjectiveProgress } from './queries';

const HEIGHT = 230;
const LEFT = 52;
const MAX_TICKS = 12;
/** As the style sheet sets it for every icon. */
const ICON_SIZE = 14;

type ResultRow = ObjectiveProgress['rows'][number];

const MARKS = {
  adopted: { Icon: Star, fill: 'var(--good-solid)', stroke: 'var(--good)' },
  'partially-adopted': { Icon: Star, fill: 'var(--surface)', stroke: 'var(--good)' },
  accepted: { Icon: Circle, fill: 'var(--accent-solid)', stroke: 'var(--accent-solid)' },
  submitted: { Icon: Circle, fill: 'var(--surface)', stroke: 'var(--warn)' },
  refused: { Icon: X, fill: 'none', stroke: 'var(--bad-solid)' },
};

function chooseMark({ state, outcome }: ResultRow): keyof typeof MARKS {
  if (outcome === 'adopted' || outcome === 'partially-adopted') return outcome;
  return state === 'accepted' || state === 'submitted' ? state : 'refused';
}

function describeResult({ title, value, state, outcome, changeSet }: ResultRow, unit?: string): string {
  const review = state === 'submitted' ? 'unreviewed' : inWords(state);
  return `${title}: ${formatFigure(value ?? 0, unit)}, ${review}${changeSet ? `, ${inWords(outcome ?? 'not-reported')}` : ''}`;
}

function Plot({ progress, width }: { progress: ObjectiveProgress; width: number }): ReactNode {
  const { rows, baseline, best, latest, definition } = progress;
  const { unit, direction } = definition;
  const here = useHere()({ open: undefined });
  const linkTo = (id: string): string => `${here}${here.includes('?') ? '&' : '?'}open=${id}`;
  const results = rows.flatMap((row) => (row.value === null ? [] : { ...row, value: row.value })).reverse();
  const ids = results.map(({ id }) => id);
  const values = results.flatMap(({ value, trials }) => [value, ...trials.map(({ candidate }) => candidate)]);
  const right = width - 12;
  const place = scalePoint(ids, [LEFT, right]).padding(0.7);
  const x = (id: string): number => place(id) ?? 0;
  const y = paddedScale([...values, ...(baseline === null ? [] : [baseline])])
    .nice(5)
    .range([HEIGHT - 30, 28]);

  const tickEvery = Math.ceil(ids.length / MAX_TICKS);
  const axes = [
    ...yAxis(y, LEFT, right, y.tickFormat(5)),
    ...ids.filter((_, index) => index % tickEvery === 0).map((id) => svgText('middle', x(id), HEIGHT - 18, id)),
    svgText('start', 0, 8, `${unit ? `${unit}, ` : ''}${direction} is better`),
  ];
  if (best) axes.push(svgLine('axis accent', LEFT, y(best.value), right, y(best.value)));
  if (baseline !== null) {
    axes.push(svgLine('axis dashed', LEFT, y(baseline), right, y(baseline)));
    axes.push(svgText('end halo', right, y(baseline) - 8, 'Canonical baseline'));
  }
  const notes = results.flatMap(({ id, value }) => {
    const words = [id === best?.result && 'best', id === latest?.result && 'latest'].filter(Boolean).join(', ');
    return words ? svgText('strong accent halo', x(id) + 12, y(value) - 8, words) : [];
  });

  return (
    <svg className="chart" width={width} height={HEIGHT}>
      <ChartShapes shapes={axes} />
      {results.map(({ id, trials }) => (
        // A trial leads where its result does, so the keyboard stops only at the result.
        <a key={id} href={linkTo(id)} aria-hidden tabIndex={-1}>
          {trials.map(({ candidate }, index) => (
            <circle key={index} data-look="dot" cx={x(id)} cy={y(candidate)} r={2.5} />
          ))}
        </a>
      ))}
      {results.map((result) => {
        const { id, value } = result;
        const { Icon, ...colours } = MARKS[chooseMark(result)];
        return (
          <a key={id} href={linkTo(id)} aria-label={describeResult(result, unit)}>
            <title>{describeResult(result, unit)}</title>
            <Icon
              x={x(id) - ICON_SIZE / 2}
              y={y(value) - ICON_SIZE / 2}
              size={ICON_SIZE}
              pointerEvents="all"
              {...colours}
            />
          </a>
        );
      })}
      <ChartShapes shapes={notes} />
    </svg>
  );
}

export function ProgressPlot({ progress }: { progress: ObjectiveProgress }): ReactNode {
  const [frame, width] = useWidth();
  return (
    <div ref={frame} className="ledger-plot">
      {width > 0 && <Plot progress={progress} width={width} />}
    </div>
  );
}
