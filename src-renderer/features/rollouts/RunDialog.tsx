import { type ReactNode, useState } from 'react';
import { DEFAULT_ROUNDS } from '../../../src-main/features/rollouts/shared/suite';
import { count } from '../../../src-main/lib/words';
import { api } from '../../rpc/client';
import { useWork } from '../../rpc/useWork';
import { setParams } from '../../state/route';
import { ReportDialog } from '../../ui/dialogs';
import { Callout } from '../../ui/feedback';
import { SelectField, TextField, validateInteger } from '../../ui/fields';
import { Dialog } from '../../ui/overlays';
import { useForm } from '../../ui/useForm';
import { SetupPicker } from '../agents/SetupPicker';
import { JudgesNote } from '../models/JudgesNote';
import { AllowLeaksField } from './AllowLeaks';
import { NoSandboxField } from './NoSandbox';
import type { SuiteDetail } from './queries';

const BACKGROUNDS = {
  shown: { label: 'Shown', withheld: [false] },
  withheld: { label: 'Withheld', withheld: [true] },
  both: { label: 'Both, to compare', withheld: [false, true] },
};
type Background = keyof typeof BACKGROUNDS;

export function RunSuiteDialog({ suite, onClose }: { suite: SuiteDetail; onClose: () => void }): ReactNode {
  const [setups, setSetups] = useState<string[]>([]);
  const initial = { rounds: `${DEFAULT_ROUNDS}`, parallel: '', background: 'shown' as Background };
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

  const { withheld } = BACKGROUNDS[background];
  const total = problems.rounds ? 0 : suite.tasks.length * setups.length * input.rounds * withheld.length;
  const done = suite.rollouts.filter(
    (candidate) =>
      candidate.state === 'done' &&
      setups.includes(candidate.setup) &&
      candidate.round <= input.rounds &&
      withheld.includes(candidate.withheld),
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
        <SelectField
          label="Background"
          options={Object.keys(BACKGROUNDS) as Background[]}
          nameOf={(choice) => BACKGROUNDS[choice].label}
          {...bind('background')}
        />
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
