// The labels and badges for a rollout's state and a run's outcome.
import { Ban, Check, CircleDashed, Clock, LoaderCircle, Minus, TriangleAlert, X } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Score } from '../../../src-main/features/grading/shared/verdict';
import type { RolloutState } from '../../../src-main/features/rollouts/shared/suite';
import { Badge } from '../../ui/feedback';
import { OutcomeBadge } from '../grading/verdicts';

export const RUN_STYLES = {
  pass: { icon: Check, tone: 'good', label: 'All pass' },
  fail: { icon: X, tone: 'bad', label: 'Not all pass' },
  undecided: { icon: CircleDashed, tone: 'warn', label: 'Undecided' },
  empty: { icon: Minus, tone: 'neutral', label: 'No item applies' },
  error: { icon: TriangleAlert, tone: 'warn', label: 'Error' },
  queued: { icon: Clock, tone: 'neutral', label: 'Queued' },
  running: { icon: LoaderCircle, tone: 'accent', label: 'Running' },
  grading: { icon: LoaderCircle, tone: 'accent', label: 'Grading' },
  cancelled: { icon: Ban, tone: 'neutral', label: 'Cancelled' },
} as const;

export function RunBadge({ outcome }: { outcome: keyof typeof RUN_STYLES }): ReactNode {
  const { label, ...style } = RUN_STYLES[outcome];
  return <Badge {...style}>{label}</Badge>;
}

export const isUnderWay = (state: RolloutState): boolean => ['queued', 'running', 'grading'].includes(state);

export function RolloutStateBadge({ state, score }: { state: RolloutState; score?: Score }): ReactNode {
  return state === 'done' ? score && <OutcomeBadge score={score} /> : <RunBadge outcome={state} />;
}

export function describeSeconds(seconds: number): string {
  const whole = Math.round(seconds);
  return whole < 60 ? `${seconds.toFixed(1)} s` : `${Math.floor(whole / 60)} min ${whole % 60} s`;
}
