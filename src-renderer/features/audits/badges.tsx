import type { ReactNode } from 'react';
import { type AuditHead, describeAuditJudge } from '../../../src-main/features/audits/shared/audit';
import { Badge } from '../../ui/feedback';

export function JudgeBadges({ judge, cheap }: Pick<AuditHead, 'judge' | 'cheap'>): ReactNode {
  return (
    <>
      <Badge hint={describeAuditJudge({ judge, cheap })}>model-labelled by {judge}</Badge>
      {cheap && (
        <Badge tone="warn" hint="One pass and one vote, in place of three">
          cheap mode
        </Badge>
      )}
    </>
  );
}

export function AuditStateBadge({ state, error }: Pick<AuditHead, 'state' | 'error'>): ReactNode {
  if (state === 'done') return null;
  return (
    <Badge tone={state === 'running' ? 'accent' : 'bad'} hint={error}>
      {state}
    </Badge>
  );
}
