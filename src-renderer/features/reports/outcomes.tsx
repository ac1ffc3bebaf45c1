import type { ReactNode } from 'react';
import type { GridRun } from '../../../src-main/features/reports/shared/report';
import { RUN_STYLES } from '../rollouts/states';

export function RunMark({ run }: { run: Pick<GridRun, 'outcome' | 'brokeContext'> & { round?: number } }): ReactNode {
  const { icon: Icon, tone, label } = RUN_STYLES[run.outcome];
  const words = run.brokeContext ? 'Broke the context' : label;
  const name = run.round === undefined ? words : `Round ${run.round}: ${words}`;
  return (
    <span
      className="verdict-mark"
      data-tone={tone}
      data-broke={run.brokeContext || undefined}
      role="img"
      aria-label={name}
      title={name}
    >
      <Icon />
    </span>
  );
}

/** Explains the marks that these runs have. */
export function MarkLegend({ runs }: { runs: GridRun[] }): ReactNode {
  const outcomes = (Object.keys(RUN_STYLES) as GridRun['outcome'][]).filter((one) =>
    runs.some(({ outcome }) => outcome === one),
  );
  return (
    <p className="report-legend faint">
      <span>A mark for each round</span>
      {outcomes.map((outcome) => (
        <span key={outcome} className="row">
          <RunMark run={{ outcome, brokeContext: false }} /> {RUN_STYLES[outcome].label}
        </span>
      ))}
      {runs.some((run) => run.brokeContext) && (
        <span className="row">
          <RunMark run={{ outcome: 'fail', brokeContext: true }} /> Broke the context
        </span>
      )}
    </p>
  );
}
