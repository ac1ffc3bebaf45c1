import { type ReactNode, useState } from 'react';
import { api } from '../../rpc/client';
import { useWork } from '../../rpc/useWork';
import { Choice } from '../../ui/Choice';
import { ReportDialog } from '../../ui/dialogs';
import { Dialog } from '../../ui/overlays';
import { Judges } from '../models/JudgesNote';
import { NoSandbox } from './NoSandbox';

export type Again = 'resume' | 'retry' | 'regrade';

const WORDS: Record<Again, { verb: string; description: string }> = {
  resume: {
    verb: 'Resume',
    description: 'No finished rollout is repeated, and a delivery that was kept is only graded.',
  },
  retry: { verb: 'Retry', description: 'An error is in no score. If its cause lay in the setup, mend that first.' },
  regrade: {
    verb: 'Regrade',
    description: 'The kept deliveries are graded again. No agent runs, and your decisions stay.',
  },
};

const SCOPES = [
  { label: 'Ungraded items', hint: 'Such as those that had no judge at the time.', order: {} },
  { label: 'All items', hint: 'By the task versions that the suite pins.', order: { all: true } },
  {
    label: 'The tasks’ newest versions',
    hint: 'Moves the suite to them, and grades the items that changed.',
    order: { latest: true },
  },
];

interface AgainDialogProps {
  again: Again;
  /** A suite's id, or one rollout's. */
  target: string;
  /** Follows the verb in the title. */
  what: string;
  onClose: () => void;
}

/** Takes up rollouts that a suite has already. */
export function AgainDialog({ again, target, what, onClose }: AgainDialogProps): ReactNode {
  const [noSandbox, setNoSandbox] = useState(false);
  const [scope, setScope] = useState(0);
  const { verb, description } = WORDS[again];
  const { mutate, data, error, isPending } = useWork(
    (call) => api.rollouts[again]({ target, noSandbox, detach: true, ...SCOPES[scope]?.order }, call),
    ({ warnings }) => warnings.length === 0 && onClose(),
  );
  const title = `${verb} ${what}`;
  if (data)
    return <ReportDialog report={{ summary: 'It has started.', warnings: data.warnings }} {...{ title, onClose }} />;
  return (
    <Dialog submit={{ label: verb, busy: isPending, run: mutate }} {...{ title, description, error, onClose }}>
      {again === 'regrade' && (
        <fieldset className="option-rows card" aria-label="What to grade">
          {SCOPES.map(({ label, hint }, index) => (
            <Choice
              key={label}
              group="scope"
              checked={index === scope}
              onChange={() => setScope(index)}
              {...{ label, hint }}
            />
          ))}
        </fieldset>
      )}
      <Judges />
      <NoSandbox off={noSandbox} onOff={setNoSandbox} />
    </Dialog>
  );
}
