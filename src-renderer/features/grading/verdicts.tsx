import { Check, CircleDashed, Minus, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { describeOutcome, type Score, type Verdict } from '../../../src-main/features/grading/shared/verdict';
import { Badge } from '../../ui/feedback';

const STYLES = {
  pass: { icon: Check, tone: 'good' },
  fail: { icon: X, tone: 'bad' },
  'not-applicable': { icon: Minus, tone: 'neutral' },
  ungraded: { icon: CircleDashed, tone: 'warn' },
} as const;

export function VerdictBadge({ verdict }: { verdict: Verdict }): ReactNode {
  return <Badge {...STYLES[verdict]}>{verdict}</Badge>;
}

/** `on` names the delivery, where several verdicts stand in a row. */
export function VerdictMark({ verdict, on }: { verdict: Verdict; on?: string }): ReactNode {
  const { icon: Icon, tone } = STYLES[verdict];
  const label = on ? `${on}: ${verdict}` : verdict;
  return (
    <span className="verdict-mark" data-tone={tone} role="img" aria-label={label} title={label}>
      <Icon />
    </span>
  );
}

export function getScoreStyle({ allPass }: Score): (typeof STYLES)[Verdict] {
  if (allPass === null) return STYLES.ungraded;
  return allPass ? STYLES.pass : STYLES.fail;
}

export function OutcomeBadge({ score }: { score: Score }): ReactNode {
  return <Badge {...getScoreStyle(score)}>{describeOutcome(score)}</Badge>;
}

/** Decorative: the share is also given in words beside it. */
export function ShareBar({ score }: { score: Score }): ReactNode {
  const parts = { good: score.passed, warn: score.ungraded, bad: score.failed };
  return (
    <span className="share-bar" aria-hidden>
      {Object.entries(parts).map(
        ([tone, items]) => items > 0 && <span key={tone} style={{ flex: items, background: `var(--${tone}-solid)` }} />,
      )}
    </span>
  );
}
