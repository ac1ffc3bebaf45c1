import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { count, formatBytes } from '../../../src-main/lib/words';
import { api, type CallOptions, type RouteOutput } from '../../rpc/client';
import { refresh } from '../../rpc/queries';
import { type DialogReport, ReportingDialog } from '../../ui/dialogs';
import { Callout, Loaded } from '../../ui/feedback';
import { SelectField } from '../../ui/fields';

const AGES = ['90', '30', '7', 'all'];

const describe = ({ snapshots, sessions, bytes }: RouteOutput<typeof api.recorder.prune>): string =>
  `${count(snapshots, 'snapshot')} of ${count(sessions, 'session')}, freeing ${formatBytes(bytes)}.`;

export function PruneDialog({ project, onClose }: { project?: string; onClose: () => void }): ReactNode {
  const [age, setAge] = useState('30');
  const input = { project, ...(age === 'all' ? { all: true } : { olderThan: Number(age) }) };
  const plan = useQuery({
    queryKey: ['prune-plan', input],
    queryFn: ({ signal }) => api.recorder.prune({ ...input, dryRun: true }, { signal }),
    gcTime: 0,
  });
  async function prune(call: CallOptions): Promise<DialogReport> {
    const pruned = await api.recorder.prune(input, call);
    refresh('system');
    return { summary: `Removed ${describe(pruned)}`, warnings: [] };
  }
  return (
    <ReportingDialog
      title={project ? `Prune the snapshots of ${project}` : 'Prune snapshots'}
      description="This cannot be undone. Tasks that are already cut keep their files."
      verb="Prune"
      disabled={!plan.data?.bytes}
      work={prune}
      onClose={onClose}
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
    </ReportingDialog>
  );
}
