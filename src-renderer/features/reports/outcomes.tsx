import { Ban, Check, CircleDashed, Clock, LoaderCircle, type LucideIcon, Minus, TriangleAlert, X } from 'lucide-react';
import type { ReactNode } from 'react';
import type { GridRun } from '../../../src-main/model/report';
import { Badge, type Tone } from '../../ui/feedback';

type Outcome = GridRun['outcome'];

const LOOKS: Record<Outcome, { icon: LucideIcon; tone: Tone; label: string }> = {
  pass: { icon: Check, tone: 'good', label: 'All pass' },
  fail: { icon: X, tone: 'bad', label: 'Not all pass' },
  undecided: { icon: CircleDashed, tone: 'warn', label: 'Undecided' },
  empty: { icon: Minus, tone: 'neutral', label: 'No item applies' },
  error: { icon: TriangleAlert, tone: 'warn', label: 'Error' },
  queued: { icon: Clock, tone: 'neutral', label: 'Queued' },
  running: { icon: LoaderCircle, tone: 'accent', label: 'Running' },
  grading: { icon: LoaderCircle, tone: 'accent', label: 'Grading' },
  cancelled: { icon: Ban, tone: 'neutral', label: 'Cancelled' },
};

export function RunBadge({ outcome }: { outcome: Outcome }): ReactNode {
  const { label, ...look } = LOOKS[outcome];
  return <Badge {...look}>{label}</Badge>;
}

export function RunMark({ run }: { run: Pick<GridRun, 'outcome' | 'brokeContext'> & { round?: number } }): ReactNode {
  const { icon: Icon, tone, label } = LOOKS[run.outcome];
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
  const outcomes = (Object.keys(LOOKS) as Outcome[]).filter((one) => runs.some(({ outcome }) => outcome === one));
  return (
    <p className="report-legend faint">
      <span>A mark for each round</span>
      {outcomes.map((outcome) => (
        <span key={outcome} className="row">
          <RunMark run={{ outcome, brokeContext: false }} /> {LOOKS[outcome].label}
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
