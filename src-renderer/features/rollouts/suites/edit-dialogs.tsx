// Making a suite, and changing what it holds.
import { type ReactNode, useState } from 'react';
import { splitTrimmedLines, splitWords } from '../../../lib/lists';
import { api } from '../../../rpc/client';
import { saveNow } from '../../../rpc/saves';
import { links, navigate } from '../../../state/route';
import { Choice } from '../../../ui/Choice';
import { ActionDialog } from '../../../ui/dialogs';
import { TextField } from '../../../ui/fields';
import { ACCESS_FIELDS } from '../../../ui/SandboxFields';
import { useForm } from '../../../ui/useForm';
import type { SuiteDetail } from '../queries';
import { TaskChoices } from './TaskChoices';

export const PINNING = 'Each task is pinned as it is now, so later edits change no score.';

export function NewSuiteDialog({ onClose }: { onClose: () => void }): ReactNode {
  const [name, setName] = useState('');
  const [chosen, setChosen] = useState<string[]>([]);
  const tasks = chosen.map((task) => ({ task }));
  return (
    <ActionDialog
      title="New suite"
      description={PINNING}
      verb="Make suite"
      disabled={!name.trim() || chosen.length === 0}
      unsaved={chosen.length > 0}
      work={(call) => saveNow().then(() => api.suites.create({ name, tasks }, call))}
      onDone={({ id }) => navigate(links.suite(id))}
      onClose={onClose}
    >
      <TextField label="Name" autoFocus value={name} onChange={setName} />
      <TaskChoices chosen={chosen} onChange={setChosen} />
    </ActionDialog>
  );
}

export interface SuiteDialogProps {
  suite: SuiteDetail;
  onClose: () => void;
}

export function AddTasksDialog({ suite, onClose }: SuiteDialogProps): ReactNode {
  const [chosen, setChosen] = useState<string[]>([]);
  const add = chosen.map((task) => ({ task }));
  return (
    <ActionDialog
      title="Add tasks"
      description={PINNING}
      verb="Add"
      disabled={chosen.length === 0}
      unsaved={chosen.length > 0}
      work={(call) => saveNow().then(() => api.suites.edit({ suite: suite.id, add }, call))}
      onClose={onClose}
    >
      <TaskChoices chosen={chosen} except={suite.tasks.map(({ task }) => task)} onChange={setChosen} />
    </ActionDialog>
  );
}

export function SuiteSettingsDialog({ suite, onClose }: SuiteDialogProps): ReactNode {
  const [{ name, allow, variables, gpus }, bind] = useForm({
    name: suite.name,
    allow: suite.access.allow.join('\n'),
    variables: suite.access.variables.join(' '),
    gpus: suite.access.gpus,
  });
  const access = { allow: splitTrimmedLines(allow), variables: splitWords(variables), gpus };
  const base = { name: suite.name, access: suite.access };
  return (
    <ActionDialog
      title="Name and sandbox"
      description="What you let in here reaches the tasks’ set-up commands, every agent and the checks."
      verb="Save"
      disabled={!name.trim()}
      work={(call) => api.suites.edit({ suite: suite.id, name, access, base }, call)}
      onClose={onClose}
    >
      <TextField label="Name" {...bind('name')} />
      <TextField {...ACCESS_FIELDS.allow} mono lines={2} {...bind('allow')} />
      <TextField {...ACCESS_FIELDS.variables} mono {...bind('variables')} />
      <Choice label="Let them use the GPUs" checked={gpus} onChange={bind('gpus').onChange} />
    </ActionDialog>
  );
}
