// Mending what a study of a command runs and reads.
import { Pencil } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { CommandSource, StudyReport } from '../../../src-main/features/studies/shared/study';
import { count } from '../../../src-main/lib/words';
import { api } from '../../rpc/client';
import { Button } from '../../ui/Button';
import { Choice } from '../../ui/Choice';
import { ActionDialog } from '../../ui/dialogs';
import { TextField } from '../../ui/fields';
import { useForm } from '../../ui/useForm';

interface EditCommandDialogProps {
  report: StudyReport;
  source: CommandSource;
  onClose: () => void;
}

function EditCommandDialog({ report: { study, measurements }, source, onClose }: EditCommandDialogProps): ReactNode {
  const [{ command, value, output }, bind] = useForm({
    command: source.command,
    value: source.value ?? '',
    output: source.output ?? '',
  });
  const [flags, bindFlag] = useForm(Object.fromEntries(study.options.map(({ id, flag = '' }) => [id, flag])));
  const [discard, setDiscard] = useState(false);
  const measured = measurements.filter((run) => run.value !== undefined).length;
  const changes = { command, value: value.trim() || null, output: output.trim() || null, flags, discard };
  return (
    <ActionDialog
      title="Edit the command"
      description="Flags go at {flags}, or else at the end."
      verb="Save"
      disabled={!command.trim() || (measured > 0 && !discard)}
      work={(call) => api.studies.edit({ study: study.id, ...changes, base: { ...study } }, call)}
      onClose={onClose}
    >
      <TextField label="Command" mono lines={1} {...bind('command')} />
      <div className="fields">
        <TextField label="Name of the value" placeholder="By default the last line" mono {...bind('value')} />
        <TextField label="File to hash" placeholder="By default what it prints" mono {...bind('output')} />
      </div>
      {study.options.map(({ id, name }) => (
        <TextField key={id} label={`Flag of ${id} ${name}`} mono {...bindFlag(id)} />
      ))}
      {measured > 0 && (
        <Choice
          label={`Drop the ${count(measured, 'value')} measured so far`}
          hint="A study never mixes the values of two commands."
          checked={discard}
          onChange={setDiscard}
        />
      )}
    </ActionDialog>
  );
}

/** Shows nothing for a study of a file or a suite. */
export function EditCommandButton({ report }: { report: StudyReport }): ReactNode {
  const [editing, setEditing] = useState(false);
  const { source } = report.study;
  if (source.kind !== 'command') return null;
  return (
    <>
      <Button icon={Pencil} disabled={report.running} onClick={() => setEditing(true)}>
        Edit the command…
      </Button>
      {editing && <EditCommandDialog {...{ report, source }} onClose={() => setEditing(false)} />}
    </>
  );
}
