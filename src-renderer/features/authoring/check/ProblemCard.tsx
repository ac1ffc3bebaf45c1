import { useMutation } from '@tanstack/react-query';
import { ArrowRight, Paperclip } from 'lucide-react';
import type { ReactNode } from 'react';
import {
  describeProblemLocation,
  PROBLEM_KINDS,
  type TaskProblem,
} from '../../../../src-main/features/authoring/shared/check';
import { api } from '../../../rpc/client';
import { type Params, setParams } from '../../../state/route';
import { Button } from '../../../ui/Button';
import { Badge, ErrorNote, withCode } from '../../../ui/feedback';
import { changeDraft, type OpenTask } from '../../tasks/useTask';
import type { RawFields } from '../rubric/raw-fields';
import type { ProblemFix } from './FixDialog';
import { toItemParams, toPlaceParams } from './problem-links';

export function ProblemLink({ to, children }: { to: Params | undefined; children: ReactNode }): ReactNode {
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
  items: RawFields[] | undefined;
  /** It has a `reason` if it was dismissed. */
  problem: TaskProblem & { reason?: string; project?: boolean };
  onFix: (fix: ProblemFix) => void;
}

export function ProblemCard({ task: { id, pinned }, items, problem, onFix }: ProblemCardProps): ReactNode {
  const { key, kind, message, remedy, place, item, action, reason } = problem;
  const group = PROBLEM_KINDS[kind];
  const tone = group === 'unfairness' ? 'warn' : 'bad';
  const restore = useMutation({
    mutationFn: () => changeDraft(id, () => api.check.dismiss({ id, key, reason: null })),
  });
  const tools =
    reason === undefined ? (
      <>
        {!problem.binding && (
          <Button variant="quiet" onClick={() => onFix({ name: 'dismiss', problems: [problem] })}>
            Dismiss…
          </Button>
        )}
        {action && (
          <Button icon={action.name === 'attach' ? Paperclip : undefined} onClick={() => onFix(action)}>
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
        <Badge tone={reason === undefined ? tone : 'neutral'}>{group}</Badge> {withCode(message)}
      </p>
      <p className="faint verbatim">
        {reason === undefined ? withCode(remedy) : `Dismissed${problem.project ? ' in the project' : ''}: ${reason}`}
      </p>
      <div className="row">
        {(place.part !== 'rubric' || !toItemParams(item, items)) && (
          <ProblemLink to={toPlaceParams(problem, items)}>{describeProblemLocation(place)}</ProblemLink>
        )}
        <ProblemLink to={toItemParams(item, items)}>item {item}</ProblemLink>
        <span className="grow" />
        {pinned === undefined && tools}
      </div>
      <ErrorNote error={restore.error} />
    </li>
  );
}
