// Drafting a task's Background again, and the statements that a draft left out.
import { useQuery } from '@tanstack/react-query';
import { Sparkles, Undo2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { create } from 'zustand';
import {
  asStatement,
  LEFT_OUT_REASONS,
  type LeftOutStatement,
} from '../../../../src-main/features/authoring/shared/drafts';
import type { BackgroundStatement } from '../../../../src-main/features/tasks/shared/task';
import { count } from '../../../../src-main/lib/words';
import { describeUsage } from '../../../../src-main/platform/llm/shared/settings';
import { api, type RouteOutput } from '../../../rpc/client';
import { useCommands } from '../../../state/commands';
import { Button } from '../../../ui/Button';
import { Warnings } from '../../../ui/dialogs';
import { Badge, Callout, ErrorNote } from '../../../ui/feedback';
import { Dialog } from '../../../ui/overlays';
import { Citations } from '../../sessions/Citations';
import { DraftDialog } from './DraftDialog';

type Draft = RouteOutput<typeof api.background.forTask>;

/** The statements left out of the draft that the author last accepted, by task. */
const useLeftOut = create<Record<string, LeftOutStatement[]>>(() => ({}));

const isMissingFrom = (statements: BackgroundStatement[]) => (statement: BackgroundStatement) =>
  statements.every(({ text }) => text !== statement.text);

interface DraftsProps {
  id: string;
  statements: BackgroundStatement[];
  onChange: (statements: BackgroundStatement[]) => void;
  onJump?: (request: number) => void;
}

export function RedraftButton({ id, statements, onChange }: DraftsProps): ReactNode {
  const [step, setStep] = useState<'ask' | Draft>();
  const onClose = (): void => setStep(undefined);
  useCommands([{ title: 'Draft the Background again…', run: () => setStep('ask') }]);

  function preview(draft: Draft): ReactNode {
    const lost = statements.filter(isMissingFrom(draft.statements));
    function renderBadge(statement: BackgroundStatement): ReactNode {
      if (lost.includes(statement)) return <Badge tone="bad">goes</Badge>;
      return isMissingFrom(statements)(statement) ? <Badge tone="good">new</Badge> : <Badge>stays</Badge>;
    }
    function take(): void {
      useLeftOut.setState({ [id]: draft.leftOut });
      onChange(draft.statements.map(asStatement));
      onClose();
    }
    return (
      <Dialog
        wide
        title="The drafted Background"
        description={`${count(draft.statements.length, 'statement')} in force, and ${draft.leftOut.length} left out.`}
        submit={{ label: 'Replace the Background', run: take }}
        onClose={onClose}
      >
        {draft.usage && <Callout>{`${draft.model} took ${describeUsage(draft.usage)}.`}</Callout>}
        <Warnings warnings={draft.warnings} />
        <ul className="stack">
          {[...draft.statements, ...lost].map((statement, index) => (
            <li key={index} className="drafted" data-lost={lost.includes(statement) || undefined}>
              <span>{renderBadge(statement)}</span>
              <p className="verbatim">
                {statement.text} <Citations requests={statement.requests} />
              </p>
            </li>
          ))}
        </ul>
      </Dialog>
    );
  }

  return (
    <>
      <Button icon={Sparkles} onClick={() => setStep('ask')}>
        Draft again…
      </Button>
      {step === 'ask' ? (
        <DraftDialog
          subject={{ id, of: 'background' }}
          work={api.background.forTask}
          onDrafted={setStep}
          onClose={onClose}
        />
      ) : (
        step && preview(step)
      )}
    </>
  );
}

export function LeftOutStatements({ id, statements, onChange, onJump }: DraftsProps): ReactNode {
  const taken = useLeftOut((all) => all[id]);
  const query = useQuery({
    queryKey: ['sessions', 'left-out', id],
    queryFn: ({ signal }) => api.background.forTask({ id, model: false }, { signal }),
    enabled: !taken,
  });
  const leftOut = (taken ?? query.data?.leftOut ?? []).filter(isMissingFrom(statements));
  if (!taken && query.error) return <ErrorNote error={query.error} retry={query.refetch} />;
  return (
    leftOut.length > 0 && (
      <details className="left-out">
        <summary>{count(leftOut.length, 'statement')} left out, which the agent does not see</summary>
        <ul className="stack" aria-label="Left out">
          {leftOut.map((statement, index) => (
            <li key={index} className="card stack">
              <p className="verbatim">{statement.text}</p>
              <p className="faint">{statement.why}</p>
              <div className="row wrap">
                <Badge tone={statement.reason === 'plan' || statement.reason === 'unsupported' ? 'warn' : 'neutral'}>
                  {LEFT_OUT_REASONS[statement.reason]}
                </Badge>
                <Citations requests={statement.requests} onJump={onJump} />
                {statement.endedIn !== undefined && !statement.requests.includes(statement.endedIn) && (
                  <>
                    <span className="faint">until</span>
                    <Citations requests={[statement.endedIn]} onJump={onJump} />
                  </>
                )}
                <span className="grow" />
                <Button variant="quiet" icon={Undo2} onClick={() => onChange([...statements, asStatement(statement)])}>
                  Bring back
                </Button>
              </div>
            </li>
          ))}
        </ul>
      </details>
    )
  );
}
