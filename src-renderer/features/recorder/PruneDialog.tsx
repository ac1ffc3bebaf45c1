import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { byteSize, count } from '../../../src-main/model/words';
import { type Answer, api } from '../../rpc/client';
import { refresh } from '../../rpc/queries';
import { useWork } from '../../rpc/useWork';
import { ReportDialog } from '../../ui/dialogs';
import { Callout, Loaded } from '../../ui/feedback';
import { SelectField } from '../../ui/fields';
import { Dialog } from '../../ui/overlays';

const AGES = ['90', '30', '7', 'all'];

const describe = ({ snapshots, sessions, bytes }: Answer<typeof api.recorder.prune>): string =>
  `${count(snapshots, 'snapshot')} of ${count(sessions, 'session')}, freeing ${byteSize(bytes)}.`;

export function PruneDialog({ project, onClose }: { project?: string; onClose: () => void }): ReactNode {
  const [age, setAge] = useState('30');
  const order = { project, ...(age === 'all' ? { all: true } : { olderThan: Number(age) }) };
  const plan = useQuery({
    queryKey: ['prune-plan', order],
    queryFn: ({ signal }) => api.recorder.prune({ ...order, dryRun: true }, { signal }),
    gcTime: 0,
  });
  const { mutate, data, error, isPending } = useWork(
    (call) => api.recorder.prune(order, call),
    () => refresh('system'),
  );
  const title = project ? `Prune the snapshots of ${project}` : 'Prune snapshots';
  if (data)
    return <ReportDialog report={{ summary: `Removed ${describe(data)}`, warnings: [] }} {...{ title, onClose }} />;
  return (
    <Dialog
      description="This cannot be undone. Tasks that are already cut keep their files."
      submit={{ label: 'Prune', busy: isPending, disabled: !plan.data?.bytes, run: mutate }}
      {...{ title, error, onClose }}
    >
      <SelectField
        label="Sessions"
        value={age}
        options={AGES}
        nameOf={(days) => (days === 'all' ? 'All of them' : `With no request for ${days} days`)}
        onChange={setAge}
      />
      <Loaded query={plan} waiting="Counting…">
        {(pruned) =>
          pruned.bytes > 0 ? (
            <Callout tone="warn">{`This removes ${describe(pruned)}`}</Callout>
          ) : (
            <Callout>Nothing would go. Choose more sessions.</Callout>
          )
        }
      </Loaded>
    </Dialog>
  );
}
