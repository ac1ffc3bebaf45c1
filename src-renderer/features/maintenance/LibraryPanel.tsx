import { useMutation, useQuery } from '@tanstack/react-query';
import { Archive, ArchiveRestore, Eraser, ShieldCheck, Shrink, Undo2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { DiskUsage } from '../../../src-main/features/maintenance/shared/reports';
import { formatBytes } from '../../../src-main/lib/words';
import { describeDependents, type TrashEntry } from '../../../src-main/platform/library/shared/trash';
import { describeAge } from '../../lib/time';
import { api } from '../../rpc/client';
import { routeQueries } from '../../rpc/queries';
import { useCommands } from '../../state/commands';
import { forgetRemoved } from '../../state/removal';
import { ActionButton, IconButton } from '../../ui/Button';
import { TableHead } from '../../ui/DataTable';
import { Callout, ErrorNote, Loaded } from '../../ui/feedback';
import { ScrollPage, Section } from '../../ui/layout';
import { EraseDialog } from './EraseDialog';
import { BackupDialog, ReclaimDialog, RestoreDialog, VerifyDialog } from './library-dialogs';

const trashQueries = routeQueries('system', 'trash', ['list']);
const libraryQueries = routeQueries('system', 'library', ['show']);

export const LIBRARY_ACTIONS = [
  { title: 'Back up…', icon: Archive, Dialog: BackupDialog },
  { title: 'Restore a backup…', icon: ArchiveRestore, Dialog: RestoreDialog },
  { title: 'Verify…', icon: ShieldCheck, Dialog: VerifyDialog },
  { title: 'Reclaim space…', icon: Shrink, Dialog: ReclaimDialog },
];

function TrashTable({ entries, onErase }: { entries: TrashEntry[]; onErase: (entry: TrashEntry) => void }): ReactNode {
  const { mutate, error, isPending } = useMutation({
    mutationFn: (item: number) => api.trash.restore({ item }),
    onSuccess: (restored) => forgetRemoved([restored]),
  });
  return (
    <>
      <ErrorNote error={error} />
      <table className="tally card">
        <TableHead columns={['Title', 'Kind', 'Removed', null]} />
        <tbody>
          {entries.map((entry) => (
            <tr key={entry.entry}>
              <th scope="row" className="verbatim" title={entry.id}>
                {entry.title || entry.id}
              </th>
              <td>{entry.kind + describeDependents(entry)}</td>
              <td>{describeAge(entry.removed)}</td>
              <td>
                <IconButton
                  label={`Restore ${entry.id}`}
                  icon={Undo2}
                  disabled={isPending}
                  onClick={() => mutate(entry.entry)}
                />
                <IconButton label={`Erase ${entry.id}`} icon={Eraser} onClick={() => onErase(entry)} />
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </>
  );
}

function UsageTable({ folder, bytes, parts }: DiskUsage): ReactNode {
  return (
    <table className="tally card">
      <thead>
        <tr>
          <th className="mono verbatim">{folder}</th>
          <th>{formatBytes(bytes)}</th>
        </tr>
      </thead>
      <tbody>
        {parts.map((part) => (
          <tr key={part.name}>
            <th scope="row" title={part.name}>
              {part.holds}
            </th>
            <td>{formatBytes(part.bytes)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function LibraryPanel(): ReactNode {
  // Work in any feature changes these two, so they are fetched whenever they are shown.
  const trash = useQuery({ ...trashQueries.list(), staleTime: 0 });
  const usage = useQuery({ ...libraryQueries.show(), staleTime: 0 });
  const [opened, setOpened] = useState<(typeof LIBRARY_ACTIONS)[number]>();
  const [erasing, setErasing] = useState<TrashEntry[]>();
  const emptying = { title: 'Empty the trash…', disabled: !trash.data?.length, run: () => setErasing(trash.data) };
  const actions = LIBRARY_ACTIONS.map((action) => ({
    title: action.title,
    icon: action.icon,
    run: () => setOpened(action),
  }));
  useCommands([...actions, emptying]);
  const empty = <ActionButton {...emptying} icon={Eraser} />;
  return (
    <ScrollPage className="settings-sheet">
      <Section title="Library" hint="One folder holds all your sessions, tasks and results.">
        <div className="row wrap">
          {actions.map((action) => (
            <ActionButton key={action.title} {...action} />
          ))}
        </div>
        <Loaded query={usage}>{(loaded) => <UsageTable {...loaded} />}</Loaded>
      </Section>
      <Section title="Trash" hint="The library holds these, text and all, until they are erased." tools={empty}>
        <Loaded query={trash}>
          {(entries) =>
            entries.length > 0 ? (
              <TrashTable entries={entries} onErase={(entry) => setErasing([entry])} />
            ) : (
              <Callout>The trash is empty. What you remove waits here, and can be restored.</Callout>
            )
          }
        </Loaded>
      </Section>
      {opened && <opened.Dialog onClose={() => setOpened(undefined)} />}
      {erasing && <EraseDialog entries={erasing} onClose={() => setErasing(undefined)} />}
    </ScrollPage>
  );
}
