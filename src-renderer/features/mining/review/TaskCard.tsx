import { useQuery } from '@tanstack/react-query';
import { BadgeCheck, Check, PencilLine, Undo2, X } from 'lucide-react';
import type { ReactNode } from 'react';
import type { ReviewCard } from '../../../../src-main/features/mining/shared/mining';
import { useCommands } from '../../../state/commands';
import { links, navigate } from '../../../state/route';
import { ActionButton, Button } from '../../../ui/Button';
import { Badge, Loaded } from '../../../ui/feedback';
import { Audience } from '../../../ui/layout';
import { MarkdownDocument } from '../../../ui/Markdown';
import { miningQueries } from '../queries';
import type { Decision, ReviewRow } from './decisions';
import { Evidence } from './Evidence';

interface TaskCardProps {
  suite: string;
  row: ReviewRow;
  onDecide: (decision: Decision) => void;
}

function CardBody({ card }: { card: ReviewCard }): ReactNode {
  const origin = <a href={links.session(card.session, { at: card.request })}>Request {card.request} of its session</a>;
  return (
    <div className="mined-card">
      <section className="fill" aria-label="What is asked">
        <Audience is="seen" tools={origin}>
          <MarkdownDocument text={card.instruction} />
        </Audience>
      </section>
      <Audience is="hidden">
        <Evidence card={card} />
      </Audience>
    </div>
  );
}

export function TaskCard({ suite, row: { id, title, decision }, onDecide }: TaskCardProps): ReactNode {
  const query = useQuery(miningQueries.card({ id }));
  // Nobody approves a card that they could not see yet.
  const isShown = query.data !== undefined;
  const approve = {
    title: 'Approve',
    icon: Check,
    keys: 'a',
    disabled: !isShown || decision === 'approve',
    run: () => onDecide('approve'),
  };
  const reject = {
    title: 'Reject',
    icon: X,
    keys: 'r',
    disabled: decision === 'reject',
    run: () => onDecide('reject'),
  };
  const edit = { title: 'Edit', icon: PencilLine, keys: 'e', run: () => navigate(links.task(id, { review: suite })) };
  useCommands([approve, edit, reject].map((action) => ({ ...action, title: `${action.title} the task`, once: true })));
  return (
    <>
      <header className="mined-card-header bar">
        <h2 className="truncate" title={title}>
          {title}
        </h2>
        {decision === 'approve' && (
          <Badge tone="good" icon={BadgeCheck}>
            approved
          </Badge>
        )}
        {decision === 'reject' && <Badge tone="bad">rejected</Badge>}
        <span className="grow" />
        {decision !== 'undecided' && (
          <Button variant="quiet" icon={Undo2} onClick={() => onDecide('undecided')}>
            Take it back
          </Button>
        )}
        <ActionButton {...reject} />
        <ActionButton {...edit} />
        <ActionButton {...approve} variant="primary" />
      </header>
      <Loaded query={query}>{(card) => <CardBody card={card} />}</Loaded>
    </>
  );
}
