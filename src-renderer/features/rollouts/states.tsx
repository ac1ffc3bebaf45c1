import type { ReactNode } from 'react';
import type { RolloutState } from '../../../src-main/model/suite';
import type { Score } from '../../../src-main/model/verdict';
import { RunBadge } from '../reports/outcomes';
import { OutcomeBadge } from '../grading/verdicts';

export const isUnderWay = (state: RolloutState): boolean => ['queued', 'running', 'grading'].includes(state);

export function StateBadge({ state, score }: { state: RolloutState; score?: Score }): ReactNode {
  return state === 'done' ? score && <OutcomeBadge score={score} /> : <RunBadge outcome={state} />;
}

export function describeSeconds(seconds: number): string {
  const whole = Math.round(seconds);
  return whole < 60 ? `${seconds.toFixed(1)} s` : `${Math.floor(whole / 60)} min ${whole % 60} s`;
}
