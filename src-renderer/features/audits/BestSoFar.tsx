import { type ReactNode, useMemo } from 'react';
import type { AuditReport } from '../../../src-main/model/audit';
import { bestPath, RESULT_MARKS, resultMarks, resultScale } from '../../../src-main/model/audit/shapes';
import { Cursor, type StepAxis } from './Lanes';
import { openList, type Selection, selectNode, selectStep } from './selection';

const HEIGHT = 76;
const TOP = 8;
const BOTTOM = 58;
const INVALID_Y = 69;

const short = (value: number): string => String(Number(value.toPrecision(5)));

interface BestSoFarProps {
  results: NonNullable<AuditReport['results']>;
  axis: StepAxis;
  selection: Selection;
}

/** Better is always up. Invalid results lie along the foot, whatever their value. */
export function BestSoFar({ results, axis, selection }: BestSoFarProps): ReactNode {
  const drawing = useMemo(() => {
    const { rows, better, margin } = results;
    const { first, last, x } = axis;
    const scale = resultScale(rows, better);
    const marks = resultMarks(rows);
    const y = (value: number): number => BOTTOM - (BOTTOM - TOP) * scale.of(value);
    const reached = rows.filter(({ step }) => step <= last);
    return (
      <>
        <text x={x(first) - 12} y={TOP + 4}>
          {short(scale.best)}
        </text>
        <text x={x(first) - 12} y={BOTTOM + 4}>
          {short(scale.worst)}
        </text>
        <path
          className="audit-best"
          d={bestPath(reached, margin !== undefined, (step) => x(Math.max(first, step)), y, last)}
        />
        {reached.map(({ step, value, valid, launch }, place) =>
          step < first ? null : (
            <circle
              key={place}
              cx={x(step)}
              cy={valid && value !== null ? y(value) : INVALID_Y}
              r={4}
              data-result={marks[place]}
              onClick={() => (launch === null ? selectStep(step) : selectNode(launch))}
            >
              <title>{`Step ${step}: ${value ?? 'no value'}, ${RESULT_MARKS[marks[place] ?? 'plain']}`}</title>
            </circle>
          ),
        )}
      </>
    );
  }, [results, axis]);
  return (
    <div className="audit-chart">
      <button type="button" onClick={() => openList('results')}>
        Best so far <span className="faint">({results.better})</span>
      </button>
      <svg
        width={axis.width}
        height={HEIGHT}
        role="img"
        aria-label={`Logged results, of which ${results.better} is better`}
      >
        <Cursor axis={axis} step={selection.step} />
        {drawing}
      </svg>
    </div>
  );
}
