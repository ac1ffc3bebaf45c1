// The dialogs that start a study's work. It goes on after they close.
import { type ReactNode, useState } from 'react';
import { maxBudget } from '../../../src-main/features/studies/shared/configurations';
import type { StudyReport } from '../../../src-main/features/studies/shared/study';
import { sum } from '../../../src-main/lib/statistics';
import { count } from '../../../src-main/lib/words';
import { api } from '../../rpc/client';
import { useWork } from '../../rpc/useWork';
import { setParams } from '../../state/route';
import { Choice, RadioGroup } from '../../ui/Choice';
import { ActionDialog } from '../../ui/dialogs';
import { TextField, validateInteger } from '../../ui/fields';
import { Dialog } from '../../ui/overlays';
import { SetupPicker } from '../agents/SetupPicker';
import { JudgesNote } from '../models/JudgesNote';
import { AllowLeaksField } from '../rollouts/AllowLeaks';
import { NoSandboxField } from '../rollouts/NoSandbox';
import { MethodField } from './Methods';

interface Props {
  report: StudyReport;
  onClose: () => void;
}

/** A field for a whole number. Its value is undefined while it holds anything else. */
function useIntegerField(
  label: string,
  first: number,
  [least, most]: [number, number],
  hint?: string,
): [number | undefined, ReactNode] {
  const [text, setText] = useState(`${first}`);
  const problem = validateInteger(text, least, most);
  return [
    problem ? undefined : Number(text),
    <TextField key={label} {...{ label, hint, problem }} value={text} onChange={setText} />,
  ];
}

export function RunStudyDialog({
  report,
  onStarted,
  onClose,
}: Props & { onStarted: (answer: StudyReport) => void }): ReactNode {
  const { study, cells } = report;
  const most = maxBudget(study.options.length);
  const spent = cells.slice(1, -1).filter(({ repeats, error }) => repeats > 0 || error).length;
  const [extent, setExtent] = useState<'grid' | 'budget'>('grid');
  const whole = extent === 'grid';
  const [method, setMethod] = useState(report.method);
  const [allowLeaks, setAllowLeaks] = useState(false);
  const [noSandbox, setNoSandbox] = useState(false);
  const [budget, budgetField] = useIntegerField(
    'Budget',
    Math.min(most, spent + study.options.length),
    [0, most],
    `In all, besides the two anchors. ${spent} spent so far.`,
  );
  const [repeats, repeatsField] = useIntegerField(
    'Repeats',
    study.repeats,
    [1, 1000],
    'Two or more give an estimate of the noise.',
  );
  const { mutate, error, isPending } = useWork(
    (call) =>
      api.studies.run(
        { study: study.id, ...(!whole && { budget, method }), repeats, noSandbox, allowLeaks, detach: true },
        call,
      ),
    (answer) => {
      onStarted(answer);
      onClose();
    },
  );
  const left = sum(cells.map((cell) => Math.max(0, (repeats ?? 0) - cell.repeats)));
  const submit = {
    label: 'Run',
    busy: isPending,
    disabled: !repeats || (whole ? left === 0 : budget === undefined),
    run: mutate,
  };
  const extents = {
    grid: { label: 'The whole grid', hint: `${count(left, study.source.kind === 'suite' ? 'round' : 'run')} to go.` },
    budget: { label: 'A budget', hint: 'Cutpoint chooses each next configuration, and predicts the rest.' },
  };
  return (
    <Dialog title="Run the study" description="Nothing that has a value is run again." {...{ submit, error, onClose }}>
      <RadioGroup label="What to run" options={extents} value={extent} onChange={setExtent} />
      {!whole && (
        <div className="fields">
          {budgetField}
          <MethodField label="Choose with" report={report} value={method} onChange={setMethod} />
        </div>
      )}
      {repeatsField}
      {study.source.kind === 'suite' && <JudgesNote />}
      <AllowLeaksField error={error} allowed={allowLeaks} onChange={setAllowLeaks} />
      <NoSandboxField off={noSandbox} onOff={setNoSandbox} />
    </Dialog>
  );
}

export function PlayDialog({ report: { study }, onClose }: Props): ReactNode {
  const [setups, setSetups] = useState<string[]>([]);
  const hasCode =
    study.source.kind === 'command' || (study.source.kind === 'surface' && study.source.workflow !== undefined);
  const [showCode, setShowCode] = useState(hasCode);
  const [noSandbox, setNoSandbox] = useState(false);
  const most = maxBudget(study.options.length);
  const [budget, budgetField] = useIntegerField(
    'Budget',
    most / 2 + 1,
    [0, most],
    'Measurements that an agent may buy.',
  );
  const [rounds, roundsField] = useIntegerField('Rounds', 1, [1, 1000], 'Episodes for each setup.');
  const view = showCode ? 'code' : 'options';
  const input = { study: study.id, setups, budget: budget ?? NaN, rounds, view, noSandbox, detach: true } as const;
  function showEpisodes(): void {
    setParams({ tab: 'agents', episode: undefined });
    onClose();
  }
  const total = budget === undefined ? 0 : setups.length * (rounds ?? 0);
  return (
    <ActionDialog
      title="Play episodes"
      description="Each agent gets the two anchors and a budget, in the sandbox. The other values stay out of its reach."
      verb={total > 0 ? `Play ${count(total, 'episode')}` : 'Play'}
      disabled={total === 0}
      work={(call) => api.episodes.play(input, call)}
      onDone={showEpisodes}
      onClose={onClose}
    >
      <SetupPicker onlyAgents chosen={setups} onChange={setSetups} />
      <div className="fields">
        {budgetField}
        {roundsField}
      </div>
      <Choice
        label="Show the workflow’s code"
        hint={hasCode ? 'Its data is never shown.' : 'This study has none.'}
        disabled={!hasCode}
        checked={showCode}
        onChange={setShowCode}
      />
      <NoSandboxField off={noSandbox} onOff={setNoSandbox} />
    </ActionDialog>
  );
}
