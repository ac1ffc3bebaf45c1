// The mined tasks beside the card of one. A decision moves on to the next that awaits one.
import { usePrefetchQuery } from '@tanstack/react-query';
import { BadgeCheck, Check, CircleDashed, Hourglass, LoaderCircle, Pickaxe, Undo2, X } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import { count } from '../../../../src-main/lib/words';
import { useCommands, useStepCommands } from '../../../state/commands';
import { setParams, useParam } from '../../../state/route';
import { ActionButton, Button } from '../../../ui/Button';
import { Empty } from '../../../ui/feedback';
import { Panes } from '../../../ui/layout';
import { useReveal, VirtualList } from '../../../ui/VirtualList';
import { miningQueries } from '../queries';
import { countDecided, decide, type Decision, type ReviewRow, undo, useDecisions } from './decisions';
import { TaskCard } from './TaskCard';

const MARKS = {
  approve: { icon: Check, tone: 'good', label: 'Approved' },
  reject: { icon: X, tone: 'bad', label: 'Rejected' },
  undecided: { icon: CircleDashed, tone: 'neutral', label: 'Awaits review' },
} as const;

const getKey = ({ id }: ReviewRow): string => id;
const select = (task: string | undefined): void => setParams({ task });

function Queue({ suite, rows, index }: { suite: string; rows: ReviewRow[]; index: number }): ReactNode {
  const last = useDecisions(({ history }) => history.findLast((entry) => entry.suite === suite));
  const takeBack = {
    title: 'Undo',
    icon: Undo2,
    keys: 'u',
    disabled: !last,
    run() {
      if (last) undo(last);
      select(last?.task.id);
    },
  };
  useCommands([{ ...takeBack, title: 'Undo the last decision', once: true }]);
  const reviewed = rows.length - countDecided(rows, 'undecided');
  return (
    <>
      <header className="bar">
        <h2 className="grow">{`${reviewed} of ${rows.length} reviewed`}</h2>
        <span className="share-bar" aria-hidden>
          <span style={{ width: `${(100 * reviewed) / rows.length}%`, background: 'var(--accent-solid)' }} />
        </span>
      </header>
      <VirtualList rowHeight={38} reveal={useReveal(index)} {...{ rows, getKey }}>
        {({ id, title, decision, isSaving }, at) => {
          const { icon: Icon, tone, label } = MARKS[decision];
          return (
            <button
              type="button"
              className="mined-row list-row row"
              data-active={at === index || undefined}
              data-decision={decision}
              aria-current={at === index}
              title={title}
              onClick={() => select(id)}
            >
              <span className="verdict-mark" data-tone={tone} role="img" aria-label={isSaving ? 'Saving' : label}>
                {isSaving ? <LoaderCircle className="spin" /> : <Icon />}
              </span>
              <span className="truncate">{title}</span>
            </button>
          );
        }}
      </VirtualList>
      <footer className="last-decision bar">
        <p className="grow faint truncate" role="status">
          {last ? `${MARKS[last.decision].label}: ${last.task.title}` : 'J and K move.'}
        </p>
        <ActionButton {...takeBack} />
      </footer>
    </>
  );
}

/** So that it is there when the key is pressed. */
function NextCard({ id }: { id: string }): ReactNode {
  usePrefetchQuery(miningQueries.card({ id }));
  return null;
}

interface ReviewProps {
  suite: string;
  rows: ReviewRow[];
  isRunning: boolean;
  /** What can be done with the finished suite. */
  actions: ReactNode;
}

function NothingToReview({ rows, isRunning, actions }: Omit<ReviewProps, 'suite'>): ReactNode {
  const approved = countDecided(rows, 'approve');
  const funnel = <Button onClick={() => setParams({ tab: 'funnel' })}>Show the funnel</Button>;
  if (isRunning)
    return (
      <Empty icon={Hourglass} title="Waiting for the next task" actions={funnel}>
        Each task appears here as soon as it is validated.
      </Empty>
    );
  if (rows.some(({ isSaving }) => isSaving)) return <Empty icon={Hourglass} title="Saving your decisions" />;
  if (approved === 0)
    return (
      <Empty icon={Pickaxe} title="The suite has no mined task" actions={funnel}>
        The funnel says why, and what would rescue the work that was rejected.
      </Empty>
    );
  return (
    <Empty icon={BadgeCheck} title="The suite is ready" actions={actions}>
      {`You approved ${count(approved, 'task')} and rejected ${rows.length - approved || 'none'}. Run agents on it, or export it.`}
    </Empty>
  );
}

export function Review({ suite, ...props }: ReviewProps): ReactNode {
  const { rows } = props;
  const asked = useParam('task');
  const row = rows.find(({ id }) => id === asked) ?? rows.find(({ decision }) => decision === 'undecided');
  const index = row ? rows.indexOf(row) : -1;
  // A better task may arrive at any moment, and must not take the place of the card that is being read.
  const shown = row?.id;
  useEffect(() => {
    if (shown !== asked) select(shown);
  }, [shown, asked]);
  useStepCommands('task', (by) => select((rows[index + by] ?? row)?.id));
  if (rows.length === 0) return <NothingToReview {...props} />;

  const next = [...rows.slice(index + 1), ...rows].find((other) => other !== row && other.decision === 'undecided');
  const onDecide = (decision: Decision): void => {
    if (row) decide(suite, row, decision);
    if (decision !== 'undecided') select(next?.id);
  };
  const card = row ? <TaskCard key={row.id} {...{ suite, row, onDecide }} /> : <NothingToReview {...props} />;
  return (
    <>
      {next && <NextCard id={next.id} />}
      <Panes
        name="mined"
        panes={[
          { label: 'Mined tasks', share: 23, minWidth: 220, content: <Queue {...{ suite, rows, index }} /> },
          { label: 'Card', share: 77, minWidth: 600, content: card },
        ]}
      />
    </>
  );
}
