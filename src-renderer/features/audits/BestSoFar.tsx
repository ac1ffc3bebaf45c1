// The chart of a run's logged results, on the timeline's axis of steps.
import { type ReactNode, useMemo } from 'react';
import type { AuditReport } from '../../../src-main/features/audits/shared/audit';
import { layOutResults } from '../../../src-main/features/audits/shared/results-chart';
import { type StepAxis, StepCursor } from './Lanes';
import { type AuditSelection, openList, selectNode, selectStep } from './selection';

const HEIGHT = 76;

interface BestSoFarProps {
  results: NonNullable<AuditReport['results']>;
  axis: StepAxis;
  selection: AuditSelection;
}

export function BestSoFar({ results, axis, selection }: BestSoFarProps): ReactNode {
  const drawing = useMemo(() => {
    const { labels, path, dots } = layOutResults(results, { ...axis, top: 8, bottom: 58, foot: 69 });
    return (
      <>
        {labels.map(({ y, text }) => (
          <text key={y} x={axis.x(axis.first) - 12} y={y}>
            {text}
          </text>
        ))}
        <path className="audit-best" d={path} />
        {dots.map(({ result: { step, launch }, x, y, mark, tooltip }, index) => (
          <circle
            key={index}
            cx={x}
            cy={y}
            r={4}
            data-result={mark}
            onClick={() => (launch === null ? selectStep(step) : selectNode(launch))}
          >
            <title>{tooltip}</title>
          </circle>
        ))}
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
        <StepCursor axis={axis} step={selection.step} />
        {drawing}
      </svg>
    </div>
  );
}
