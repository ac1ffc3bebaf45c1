import { Download, FolderOutput, Package, Plus, RefreshCw, Settings2, Ship, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { ExportReportDialog } from '../../features/reports/ExportReportDialog';
import type { SuiteDetail } from '../../features/rollouts/queries';
import { RestartDialog } from '../../features/rollouts/RestartDialog';
import { AddTasksDialog, SuiteSettingsDialog } from '../../features/rollouts/suites/edit-dialogs';
import { HarborExportDialog, PackDialog, SaveSuiteDialog } from '../../features/rollouts/suites/export-dialogs';
import { HarborImportDialog } from '../../features/rollouts/suites/import-dialogs';
import { api } from '../../rpc/client';
import { useCommands } from '../../state/commands';
import { removeAndLeave } from '../../state/removal';
import { links } from '../../state/route';
import { ActionButton } from '../../ui/Button';
import { ActionDialog } from '../../ui/dialogs';
import { MoreMenu } from '../../ui/overlays';

type Action = 'add' | 'settings' | 'regrade' | 'save' | 'pack' | 'harbor' | 'job' | 'remove' | 'export';

export function SuiteActions({ suite }: { suite: SuiteDetail }): ReactNode {
  const { id, running, rollouts } = suite;
  const [opened, setOpened] = useState<Action>();
  const onClose = (): void => setOpened(undefined);
  const shared = { suite, onClose };
  const dialogs: Record<Action, ReactNode> = {
    add: <AddTasksDialog {...shared} />,
    settings: <SuiteSettingsDialog {...shared} />,
    regrade: <RestartDialog action="regrade" target={id} what="the suite" onClose={onClose} />,
    save: <SaveSuiteDialog {...shared} />,
    pack: <PackDialog {...shared} />,
    harbor: <HarborExportDialog {...shared} />,
    job: <HarborImportDialog into={id} onClose={onClose} />,
    export: <ExportReportDialog source={{ suite: id }} onClose={onClose} />,
    remove: (
      <ActionDialog
        title="Remove this suite?"
        description="It goes to the trash, with its rollouts, their results and their logs. Its tasks stay."
        verb="Remove"
        work={() => removeAndLeave(() => api.suites.remove({ suite: id }), links.results())}
        onClose={onClose}
      />
    ),
  };
  const graded = rollouts.some(({ state }) => state === 'done');
  const items = [
    { title: 'Add tasks…', icon: Plus, disabled: running, run: () => setOpened('add') },
    { title: 'Name and sandbox…', icon: Settings2, run: () => setOpened('settings') },
    { title: 'Regrade the suite…', icon: RefreshCw, disabled: running || !graded, run: () => setOpened('regrade') },
    { title: 'Save the suite folder…', icon: FolderOutput, keys: 'w', run: () => setOpened('save') },
    { title: 'Pack it with its rollouts…', icon: Package, run: () => setOpened('pack') },
    { title: 'Export to Harbor…', icon: Ship, run: () => setOpened('harbor') },
    { title: 'Import a Harbor job…', icon: Ship, run: () => setOpened('job') },
    { title: 'Remove this suite…', icon: Trash2, disabled: running, run: () => setOpened('remove') },
  ];
  const exporting = {
    title: 'Export the report…',
    keys: 'e',
    disabled: rollouts.length === 0,
    run: () => setOpened('export'),
  };
  useCommands([exporting, ...items]);
  return (
    <>
      <MoreMenu items={items} />
      <ActionButton {...exporting} title="Export…" icon={Download} />
      {opened && dialogs[opened]}
    </>
  );
}
