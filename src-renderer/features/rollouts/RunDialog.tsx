import { type ReactNode, useState } from 'react';
import {
  BACKGROUND_CHOICES,
  type BackgroundChoice,
  listChosenArms,
  toArm,
} from '../../../src-main/features/rollouts/shared/arms';
import { DEFAULT_ROUNDS } from '../../../src-main/features/rollouts/shared/suite';
import { count } from '../../../src-main/lib/words';
import { api } from '../../rpc/client';
import { useWork } from '../../rpc/useWork';
import { setParams } from '../../state/route';
import { ReportDialog } from '../../ui/dialogs';
import { Callout } from '../../ui/feedback';
import { TextField, validateInteger } from '../../ui/fields';
import { Dialog } from '../../ui/overlays';
import { useForm } from '../../ui/useForm';
import { SetupPicker } from '../agents/SetupPicker';
import { JudgesNote } from '../models/JudgesNote';
import { AllowLeaksField } from './AllowLeaks';
import { BackgroundField } from './BackgroundField';
import { NoSandboxField } from './NoSandbox';
import type { SuiteDetail } from './queries';

export function RunSuiteDialog({ suite, onClose }: { suite: SuiteDetail; onClose: () => void }): ReactNode {
  const [setups, setSetups] = useState<string[]>([]);
  const initial = { rounds: `${DEFAULT_ROUNDS}`, parallel: '', background: 'shown' as BackgroundChoice };
  const [{ rounds, parallel, background }, bind] = useForm(initial);
  const [noSandbox, setNoSandbox] = useState(false);
  const [allowLeaks, setAllowLeaks] = useState(false);
  const problems = {
    rounds: validateInteger(rounds, 1, 1000),
    parallel: parallel.trim() ? validateInteger(parallel, 1, 64) : undefined,
  };
  const input = {
    suite: suite.id,
    setups,
    rounds: Number(rounds),
    parallel: Number(parallel) || undefined,
    background,
  };
  const { mutate, data, error, isPending } = useWork(
    (call) => api.rollouts.run({ ...input, noSandbox, allowLeaks, detach: true }, call),
    ({ rollouts, warnings }) => {
      setParams({ tab: 'rollouts', rollout: rollouts.find(({ state }) => state !== 'done')?.id });
      if (warnings.length === 0) onClose();
    },
  );
  if (data) {
    const report = { summary: 'It goes on when you close this.', warnings: data.warnings };
    return <ReportDialog title="The run has started" report={report} onClose={onClose} />;
  }

  const arms = listChosenArms(background);
  const total = problems.rounds ? 0 : suite.tasks.length * setups.length * input.rounds * arms.length;
  const done = suite.rollouts.filter(
    (candidate) =>
      candidate.state === 'done' &&
      setups.includes(candidate.setup) &&
      candidate.round <= input.rounds &&
      arms.includes(toArm(candidate)),
  ).length;
  const submit = {
    label: total > done ? `Run ${count(total - done, 'rollout')}` : 'Run',
    disabled: total <= done || problems.parallel !== undefined,
    busy: isPending,
    run: mutate,
  };
  return (
    <Dialog
      title={`Run ${suite.name}`}
      description={`Each setup works on ${count(suite.tasks.length, 'task')}, in a fresh copy of the workspace for every round.`}
      {...{ submit, error, onClose }}
    >
      <SetupPicker chosen={setups} onChange={setSetups} />
      <div className="fields">
        <TextField label="Rounds" {...bind('rounds')} problem={problems.rounds} />
        <BackgroundField options={BACKGROUND_CHOICES} {...bind('background')} />
        <TextField label="At once" placeholder="Up to 4" {...bind('parallel')} problem={problems.parallel} />
      </div>
      {total > 0 && done > 0 && (
        <Callout>{`The suite has finished ${done} of these ${total} already, and repeats none. Raise the rounds for more.`}</Callout>
      )}
      <JudgesNote />
      <AllowLeaksField error={error} allowed={allowLeaks} onChange={setAllowLeaks} />
      <NoSandboxField off={noSandbox} onOff={setNoSandbox} />
    </Dialog>
  );
}
