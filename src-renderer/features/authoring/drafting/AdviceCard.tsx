import type { ReactNode } from 'react';
import { type AdviceProposal, nameAdvice } from '../../../../src-main/features/authoring/shared/drafts';
import { Warnings } from '../../../ui/dialogs';

const EFFECTS = {
  title: 'Replaces the title',
  request: 'Replaces the request that the agent gets',
  test: 'Not run yet',
  concern: 'Changes nothing',
};

export function AdviceCard({ proposal, children }: { proposal: AdviceProposal; children: ReactNode }): ReactNode {
  const { advice, flags, model } = proposal;
  return (
    <li className="proposal card stack" aria-label={nameAdvice(advice)}>
      <p className="verbatim">
        <strong>{nameAdvice(advice)}</strong>
      </p>
      <p className={advice.kind === 'test' ? 'mono verbatim' : 'verbatim'}>{advice.text.trimEnd()}</p>
      <Warnings warnings={flags} />
      <div className="row">
        <span className="faint grow truncate">
          {EFFECTS[advice.kind]} · by {model}
        </span>
        {children}
      </div>
    </li>
  );
}
