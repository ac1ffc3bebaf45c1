import { useMutation } from '@tanstack/react-query';
import { BadgeCheck, LoaderCircle } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { TaskProblem } from '../../../../src-main/features/authoring/shared/check';
import { count } from '../../../../src-main/lib/words';
import { api } from '../../../rpc/client';
import { useCommands } from '../../../state/commands';
import { ActionButton, Button } from '../../../ui/Button';
import { Warnings } from '../../../ui/dialogs';
import { Callout, ErrorNote, Loaded } from '../../../ui/feedback';
import { Audience, Section } from '../../../ui/layout';
import { changeDraft, type OpenTask } from '../../tasks/useTask';
import type { RawFields } from '../rubric/raw-fields';
import { CalibrationSection } from './Calibration';
import { FixDialog, type ProblemFix } from './FixDialog';
import { ProblemCard } from './ProblemCard';
import type { LiveCheck } from './useProblems';

interface CheckPanelProps {
  task: OpenTask;
  items: RawFields[] | undefined;
  live: LiveCheck;
}

const SHOWN_AT_FIRST = 50;

function Approval({
  task: { id, pinned, status },
  live: { query, current },
}: Omit<CheckPanelProps, 'items'>): ReactNode {
  const promote = useMutation({
    mutationFn: (route: 'run' | 'approve') => changeDraft(id, () => api.check[route]({ task: id, version: pinned })),
  });
  const problems = query.data?.problems.length ?? 0;
  const ready = current && problems === 0 && !promote.isPending;
  const approve = {
    title: 'Approve the task',
    disabled: !ready || status === 'approved',
    run: () => promote.mutate('approve'),
  };
  useCommands([approve]);
  function state(): string {
    if (query.error) return 'The check did not finish.';
    if (!current) return 'Checking…';
    if (problems > 0) return `Mend or dismiss ${count(problems, 'problem')} first.`;
    return status === 'approved' ? 'Approved. An edit makes it a draft again.' : 'Approving makes it a version.';
  }
  return (
    <footer className="approval stack">
      <ErrorNote error={promote.error} />
      <div className="row">
        {!current && !query.error && <LoaderCircle className="spin" />}
        <span className="faint grow">{state()}</span>
        <Button disabled={!ready || status !== 'draft'} onClick={() => promote.mutate('run')}>
          Mark as checked
        </Button>
        <ActionButton {...approve} title="Approve" variant="primary" icon={BadgeCheck} busy={promote.isPending} />
      </div>
    </footer>
  );
}

export function CheckPanel({ task, items, live }: CheckPanelProps): ReactNode {
  const [fix, setFix] = useState<ProblemFix>();
  const [shown, setShown] = useState(SHOWN_AT_FIRST);
  const renderCard = (problem: TaskProblem): ReactNode => (
    <ProblemCard key={problem.key} onFix={setFix} {...{ task, items, problem }} />
  );
  /** Only what is on the page, so that nothing is dismissed unseen. */
  function dismissAll(listed: TaskProblem[]): ReactNode {
    const problems = listed.slice(0, shown).filter(({ binding }) => !binding);
    if (problems.length < 2 || task.pinned !== undefined) return null;
    return (
      <div>
        <Button variant="quiet" onClick={() => setFix({ name: 'dismiss', problems })}>
          Dismiss these {problems.length}…
        </Button>
      </div>
    );
  }
  const noProblem = live.current ? (
    <Callout tone="good">No problem found.</Callout>
  ) : (
    <Callout>No problem before the latest change.</Callout>
  );
  return (
    <Audience is="hidden">
      <div className="sheet scroll stack loose">
        <Section title="Problems" hint="Leaks, unfair items, faults and private values, found as you edit.">
          <Loaded query={live.query} waiting="Checking…">
            {({ problems, sharing, dismissed, unchecked }) => (
              <div className="stack" aria-busy={!live.current}>
                {problems.length > 0 ? (
                  <ul className="stack">{problems.slice(0, shown).map(renderCard)}</ul>
                ) : (
                  noProblem
                )}
                {problems.length > shown && <Button onClick={() => setShown(shown + SHOWN_AT_FIRST)}>Show more</Button>}
                {dismissAll(problems)}
                <Warnings warnings={unchecked} />
                {sharing.length > 0 && (
                  <details className="left-out">
                    <summary>{sharing.length} to look at before you share it</summary>
                    <ul className="stack">{sharing.slice(0, shown).map(renderCard)}</ul>
                    {dismissAll(sharing)}
                  </details>
                )}
                {dismissed.length > 0 && (
                  <details className="left-out">
                    <summary>{dismissed.length} dismissed</summary>
                    <ul className="stack">{dismissed.map(renderCard)}</ul>
                  </details>
                )}
              </div>
            )}
          </Loaded>
        </Section>
        <CalibrationSection task={task} items={items} />
      </div>
      <Approval task={task} live={live} />
      {fix && <FixDialog id={task.id} fix={fix} onClose={() => setFix(undefined)} />}
    </Audience>
  );
}
