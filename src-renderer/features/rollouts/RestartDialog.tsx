import { type ReactNode, useState } from 'react';
import { api, type CallOptions } from '../../rpc/client';
import { RadioGroup } from '../../ui/Choice';
import { type DialogReport, ReportingDialog } from '../../ui/dialogs';
import { TextField, validateInteger } from '../../ui/fields';
import { JudgesNote } from '../models/JudgesNote';
import { NoSandboxField } from './NoSandbox';

export type RestartAction = 'resume' | 'retry' | 'regrade';

const WORDS: Record<RestartAction, { verb: string; description: string }> = {
  resume: {
    verb: 'Resume',
    description: 'No finished rollout is repeated, and a delivery that was kept is only graded.',
  },
  retry: {
    verb: 'Retry',
    description:
      'An error is in no score. If its cause lay in the setup, mend that first. A setup with results here needs a new name for another command or model.',
  },
  regrade: {
    verb: 'Regrade',
    description: 'The kept deliveries are graded again. No agent runs, and your decisions stay.',
  },
};

const SCOPES = {
  ungraded: { label: 'Ungraded items', hint: 'Such as those that had no judge at the time.' },
  all: { label: 'All items', hint: 'By the task versions that the suite pins.' },
  latest: { label: 'The tasks’ newest versions', hint: 'Moves the suite to them, and grades the items that changed.' },
};
const SCOPE_INPUTS = { ungraded: {}, all: { all: true }, latest: { latest: true } };

interface RestartDialogProps {
  action: RestartAction;
  /** A suite's id, or one rollout's. */
  target: string;
  /** Follows the verb in the title. */
  what: string;
  onClose: () => void;
}

/** Resumes, retries or regrades rollouts that a suite has already. */
export function RestartDialog({ action, target, what, onClose }: RestartDialogProps): ReactNode {
  const [noSandbox, setNoSandbox] = useState(false);
  const [scope, setScope] = useState<keyof typeof SCOPES>('ungraded');
  const [atOnce, setAtOnce] = useState('');
  const problem = atOnce.trim() ? validateInteger(atOnce, 1, 64) : undefined;
  const { verb, description } = WORDS[action];
  async function restart(call: CallOptions): Promise<DialogReport | undefined> {
    const { warnings } = await api.rollouts[action](
      { target, noSandbox, parallel: Number(atOnce) || undefined, detach: true, ...SCOPE_INPUTS[scope] },
      call,
    );
    return warnings.length > 0 ? { summary: 'It has started.', warnings } : undefined;
  }
  return (
    <ReportingDialog
      title={`${verb} ${what}`}
      work={restart}
      disabled={problem !== undefined}
      {...{ description, verb, onClose }}
    >
      {action === 'regrade' && <RadioGroup label="What to grade" options={SCOPES} value={scope} onChange={setScope} />}
      <TextField
        label="At once"
        placeholder="As in the last run"
        value={atOnce}
        onChange={setAtOnce}
        problem={problem}
      />
      <JudgesNote />
      <NoSandboxField off={noSandbox} onOff={setNoSandbox} />
    </ReportingDialog>
  );
}
