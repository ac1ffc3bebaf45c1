import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { oneLine } from '../../../src-main/lib/words';
import { api } from '../../rpc/client';
import { Button, SegmentedControl } from '../../ui/Button';
import { ActionDialog } from '../../ui/dialogs';
import { Callout, Loaded } from '../../ui/feedback';
import { SelectField } from '../../ui/fields';
import { sessionQueries } from '../sessions/queries';
import { type FolderDelivery, FolderDeliveryFields } from './FolderDeliveryFields';
import type { OpenTask } from './useTask';

const SOURCES = [
  { value: 'cut', label: 'A later cut' },
  { value: 'folder', label: 'A folder' },
  { value: 'none', label: 'None' },
] as const;

export function ReferenceButton({ task }: { task: OpenTask }): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button onClick={() => setOpen(true)}>
        {task.changes.reference ? 'Change the reference…' : 'Pick a reference…'}
      </Button>
      {open && <ReferenceDialog task={task} onClose={() => setOpen(false)} />}
    </>
  );
}

function LaterCuts(props: { session: string; after: number; at: string; onChange: (at: string) => void }): ReactNode {
  const { session, after, at, onChange } = props;
  return (
    <Loaded query={useQuery(sessionQueries.requests({ session }))}>
      {({ requests }) => (
        <SelectField
          label="The project as it stood"
          value={at}
          // One past the last request stands for the session's end.
          options={requests.slice(after - 1).map(({ n }) => `${n + 1}`)}
          nameOf={(n) => {
            const request = requests[Number(n) - 1];
            return request ? `Before request ${n}: ${oneLine(request.text, 56)}` : 'At the end of the session';
          }}
          onChange={onChange}
        />
      )}
    </Loaded>
  );
}

function ReferenceDialog({ task, onClose }: { task: OpenTask; onClose: () => void }): ReactNode {
  const { session } = task.provenance;
  const origin = task.hasSession && session && task.cutAt ? { session: session.id, after: task.cutAt } : undefined;
  const [source, setSource] = useState<(typeof SOURCES)[number]['value']>(origin ? 'cut' : 'folder');
  const [at, setAt] = useState('');
  const [folder, setFolder] = useState<FolderDelivery>({ folder: '' });
  const from = { cut: { at: Number(at) }, folder, none: null }[source];
  const disabled = (source === 'cut' && !at) || (source === 'folder' && !folder.folder);

  return (
    <ActionDialog
      title="Pick a reference"
      description="A delivery that should pass every item. Checks are tried on it as you write them."
      verb={source === 'none' ? 'Use none' : 'Use as reference'}
      work={(call) => api.tasks.setReference({ id: task.id, from }, call)}
      {...{ disabled, onClose }}
    >
      <div>
        <SegmentedControl
          label="Take it from"
          value={source}
          options={SOURCES.slice(origin ? 0 : 1)}
          onChange={setSource}
        />
      </div>
      {source === 'cut' && origin && <LaterCuts {...origin} at={at} onChange={setAt} />}
      {source === 'folder' && <FolderDeliveryFields value={folder} onChange={setFolder} />}
      {source === 'none' && <Callout>The draft will have no reference. Earlier versions keep theirs.</Callout>}
    </ActionDialog>
  );
}
