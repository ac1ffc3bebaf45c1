import type { ReactNode } from 'react';
import { links } from '../../../state/route';
import { Callout, withCode } from '../../../ui/feedback';
import { type ReviewRow, setRemark, useDecisions } from './decisions';

/** The reviewer has moved on by the time that a decision is refused, so this stands above every card. */
export function Remarks({ suite, rows }: { suite: string; rows: ReviewRow[] }): ReactNode {
  const remarks = useDecisions((decisions) => decisions.remarks);
  return rows.map(({ id, title }) => {
    const remark = remarks[id];
    return (
      remark && (
        <Callout key={id} tone={remark.tone} button={{ title: 'Dismiss', run: () => setRemark(id, undefined) }}>
          <a href={links.task(id, { review: suite, side: 'check' })}>{title}</a>: {withCode(remark.text)}
        </Callout>
      )
    );
  });
}
