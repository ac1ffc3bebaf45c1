import { useMutation } from '@tanstack/react-query';
import { ArrowRight, Paperclip } from 'lucide-react';
import type { ReactNode } from 'react';
import { describePlace, PROBLEM_KINDS, type TaskProblem } from '../../../../src-main/model/check';
import { api } from '../../../rpc/client';
import type { Loose } from '../rubric/raw-fields';
import { type Params, setParams } from '../../../state/route';
import { changeDraft, type OpenTask } from '../../tasks/useTask';
import { Button } from '../../../ui/Button';
import { Badge, ErrorNote, withCode } from '../../../ui/feedback';
import type { Mending } from './FixDialog';
import { toItem, toPlace } from './problem-links';

export function Lead({ to, children }: { to: Params | undefined; children: ReactNode }): ReactNode {
  return (
    to && (
      <button type="button" className="lead link row" onClick={() => setParams(to)}>
        <ArrowRight />
        <span className="truncate">{children}</span>
      </button>
    )
  );
}

const ACTIONS = { attach: 'Attach…', redact: 'Redact…', scrub: 'Scrub…' };

interface ProblemCardProps {
  task: OpenTask;
  items: Loose[] | undefined;
  /** It has a `reason` if it was dismissed. */
  problem: TaskProblem & { reason?: string; project?: boolean };
  onMend: (mending: Mending) => void;
}

export function ProblemCard({ task: { id, pinned }, items, problem, onMend }: ProblemCardProps): ReactNode {
  const { key, kind, message, remedy, place, item, action, reason } = problem;
  const group = PROBLEM_KINDS[kind];
  const restore = useMutation({
    mutationFn: () => changeDraft(id, () => api.check.dismiss({ id, key, reason: null })),
  });
  const tools =
    reason === undefined ? (
      <>
        {!problem.binding && (
          <Button variant="quiet" onClick={() => onMend({ name: 'dismiss', problems: [problem] })}>
            Dismiss…
          </Button>
        )}
        {action && (
          <Button icon={action.name === 'attach' ? Paperclip : undefined} onClick={() => onMend(action)}>
            {ACTIONS[action.name]}
          </Button>
        )}
      </>
    ) : (
      <Button variant="quiet" busy={restore.isPending} onClick={() => restore.mutate()}>
        Count it again
      </Button>
    );
  return (
    <li className="flaw card stack">
      <p className="verbatim">
        <Badge tone={reason !== undefined ? 'neutral' : group === 'unfairness' ? 'warn' : 'bad'}>{group}</Badge>{' '}
        {withCode(message)}
      </p>
      <p className="faint verbatim">
        {reason === undefined ? withCode(remedy) : `Dismissed${problem.project ? ' in the project' : ''}: ${reason}`}
      </p>
      <div className="row">
        {(place.part !== 'rubric' || !toItem(item, items)) && (
          <Lead to={toPlace(problem, items)}>{describePlace(place)}</Lead>
        )}
        <Lead to={toItem(item, items)}>item {item}</Lead>
        <span className="grow" />
        {pinned === undefined && tools}
      </div>
      <ErrorNote error={restore.error} />
    </li>
  );
}
