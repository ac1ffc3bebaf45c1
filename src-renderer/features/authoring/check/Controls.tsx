import { useMutation } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { api } from '../../../rpc/client';
import { Button, SegmentedControl } from '../../../ui/Button';
import { ActionDialog } from '../../../ui/dialogs';
import { ErrorNote } from '../../../ui/feedback';
import { TextField } from '../../../ui/fields';
import { type FolderDelivery, FolderDeliveryFields } from '../../tasks/FolderDeliveryFields';
import type { OpenTask } from '../../tasks/useTask';

const SOURCES = [
  { value: 'folder', label: 'A folder' },
  { value: 'result', label: 'A result' },
  { value: 'original', label: 'The recorded agent' },
] as const;

function ControlDialog({ task, onClose }: { task: OpenTask; onClose: () => void }): ReactNode {
  const [source, setSource] = useState<(typeof SOURCES)[number]['value']>('folder');
  const [name, setName] = useState('');
  const [result, setResult] = useState('');
  const [folder, setFolder] = useState<FolderDelivery>({ folder: '' });
  const from = { folder, result: { result }, original: 'original' as const }[source];
  const disabled = !name || (source === 'folder' && !folder.folder) || (source === 'result' && !result);
  const options = SOURCES.slice(0, task.changes.original ? 3 : 2);

  return (
    <ActionDialog
      title="Keep a wrong delivery"
      description="It becomes part of the task, and every calibration checks that the rubric fails it."
      verb="Keep as a control"
      work={(call) => api.controls.add({ id: task.id, name, from }, call)}
      {...{ disabled, onClose }}
    >
      <TextField label="Name" placeholder="off-by-one" value={name} onChange={setName} />
      <div>
        <SegmentedControl label="Take it from" value={source} options={options} onChange={setSource} />
      </div>
      {source === 'folder' && <FolderDeliveryFields value={folder} onChange={setFolder} />}
      {source === 'result' && (
        <TextField label="Result id" placeholder="r-1a2b3c4d5e" value={result} onChange={setResult} />
      )}
    </ActionDialog>
  );
}

/** The wrong deliveries that the author keeps with the task. Those of a version cannot be changed. */
export function ControlList({ task, names }: { task: OpenTask; names: string[] }): ReactNode {
  const [adding, setAdding] = useState(false);
  const remove = useMutation({ mutationFn: (name: string) => api.controls.remove({ id: task.id, name }) });
  const isDraft = task.pinned === undefined;
  return (
    <>
      {names.map((name) => (
        <div key={name} className="row">
          <span className="grow">Wrong delivery: {name}</span>
          {isDraft && (
            <Button aria-label={`Remove ${name}`} disabled={remove.isPending} onClick={() => remove.mutate(name)}>
              Remove
            </Button>
          )}
        </div>
      ))}
      <ErrorNote error={remove.error} />
      {isDraft && (
        <div>
          <Button onClick={() => setAdding(true)}>Keep a wrong delivery…</Button>
        </div>
      )}
      {adding && <ControlDialog task={task} onClose={() => setAdding(false)} />}
    </>
  );
}
