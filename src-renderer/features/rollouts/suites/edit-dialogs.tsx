// Making a suite, and changing what it holds.
import { type ReactNode, useState } from 'react';
import { api } from '../../../rpc/client';
import type { SuiteDetail } from '../../../rpc/queries';
import { saveNow } from '../../../rpc/saves';
import { useWork } from '../../../rpc/useWork';
import { linesIn, wordsIn } from '../../agents/setup-form';
import { links, navigate } from '../../../state/route';
import { Choice } from '../../../ui/Choice';
import { TextField } from '../../../ui/fields';
import { Dialog } from '../../../ui/overlays';
import { TaskChoices } from './TaskChoices';

const PINNING = 'Each task is pinned as it is now, so later edits change no score.';

export function NewSuiteDialog({ onClose }: { onClose: () => void }): ReactNode {
  const [name, setName] = useState('');
  const [chosen, setChosen] = useState<string[]>([]);
  const { mutate, error, isPending } = useWork(
    (call) => saveNow().then(() => api.suites.create({ name, tasks: chosen.map((task) => ({ task })) }, call)),
    ({ id }) => navigate(links.suite(id)),
  );
  const submit = { label: 'Make suite', busy: isPending, disabled: !name.trim() || chosen.length === 0, run: mutate };
  return (
    <Dialog title="New suite" description={PINNING} {...{ submit, error, onClose }}>
      <TextField label="Name" autoFocus value={name} onChange={setName} />
      <TaskChoices chosen={chosen} onChange={setChosen} />
    </Dialog>
  );
}

export interface SuiteDialogProps {
  suite: SuiteDetail;
  onClose: () => void;
}

export function AddTasksDialog({ suite, onClose }: SuiteDialogProps): ReactNode {
  const [chosen, setChosen] = useState<string[]>([]);
  const { mutate, error, isPending } = useWork(
    (call) => saveNow().then(() => api.suites.edit({ suite: suite.id, add: chosen.map((task) => ({ task })) }, call)),
    onClose,
  );
  const submit = { label: 'Add', busy: isPending, disabled: chosen.length === 0, run: mutate };
  return (
    <Dialog title="Add tasks" description={PINNING} {...{ submit, error, onClose }}>
      <TaskChoices chosen={chosen} except={suite.tasks.map(({ task }) => task)} onChange={setChosen} />
    </Dialog>
  );
}

export function SuiteSettingsDialog({ suite, onClose }: SuiteDialogProps): ReactNode {
  const [name, setName] = useState(suite.name);
  const [allow, setAllow] = useState(suite.access.allow.join('\n'));
  const [variables, setVariables] = useState(suite.access.variables.join(' '));
  const [gpus, setGpus] = useState(suite.access.gpus);
  const access = { allow: linesIn(allow), variables: wordsIn(variables), gpus };
  const { mutate, error, isPending } = useWork(
    (call) => api.suites.edit({ suite: suite.id, name, access }, call),
    onClose,
  );
  return (
    <Dialog
      title="Name and sandbox"
      description="What you let in here reaches the tasks’ set-up commands, every agent and the checks."
      submit={{ label: 'Save', busy: isPending, disabled: !name.trim(), run: mutate }}
      {...{ error, onClose }}
    >
      <TextField label="Name" value={name} onChange={setName} />
      <TextField
        label="Folders that commands may read"
        placeholder="One on each line, such as a conda environment"
        mono
        lines={2}
        value={allow}
        onChange={setAllow}
      />
      <TextField
        label="Environment variables that commands get"
        placeholder="Names, with spaces between"
        mono
        value={variables}
        onChange={setVariables}
      />
      <Choice label="Let them use the GPUs" checked={gpus} onChange={setGpus} />
    </Dialog>
  );
}
