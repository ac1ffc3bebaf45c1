import { useQuery } from '@tanstack/react-query';
import { Bot, ChevronDown, ClipboardCheck, FolderInput, Layers, Package, Ship, Table } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { SuiteSummary } from '../../../src-main/features/rollouts/shared/suite';
import { SetupDialog } from '../../features/agents/SetupDialog';
import { SetupList } from '../../features/agents/SetupList';
import { MakeSuiteButton } from '../../features/mining/offers';
import { useHasSessions } from '../../features/mining/queries';
import { VerdictTableDialog } from '../../features/reports/TableScreen';
import { DeliveryList } from '../../features/results/Deliveries';
import { suiteQueries } from '../../features/rollouts/queries';
import { NewSuiteDialog } from '../../features/rollouts/suites/edit-dialogs';
import { HarborImportDialog, OpenSuiteDialog } from '../../features/rollouts/suites/import-dialogs';
import { SuiteList } from '../../features/rollouts/suites/SuiteList';
import { useCommands } from '../../state/commands';
import { setParams } from '../../state/route';
import { Button, useCreateButton } from '../../ui/Button';
import { Loaded } from '../../ui/feedback';
import { Screen, Tabs } from '../../ui/layout';
import { Menu } from '../../ui/overlays';

type Action = 'suite' | 'setup' | 'pack' | 'folder' | 'job' | 'table';

function Lists({ suites, open }: { suites: SuiteSummary[]; open: (action: Action) => void }): ReactNode {
  const offer = useHasSessions() && <MakeSuiteButton />;
  const tabs = [
    {
      value: 'suites',
      label: 'Suites',
      icon: Layers,
      content: <SuiteList suites={suites} offer={offer} onNew={() => open('suite')} />,
    },
    { value: 'deliveries', label: 'Deliveries', icon: ClipboardCheck, content: <DeliveryList /> },
    { value: 'setups', label: 'Setups', icon: Bot, content: <SetupList onNew={() => open('setup')} /> },
  ];
  return <Tabs label="Kinds of result" tabs={tabs} initial={suites.length > 0 ? 'suites' : 'deliveries'} />;
}

export function ResultsScreen(): ReactNode {
  const [opened, setOpened] = useState<Action>();
  const onClose = (): void => setOpened(undefined);
  const incoming = [
    { title: 'Open a pack…', icon: Package, run: () => setOpened('pack') },
    { title: 'Open a suite folder…', icon: FolderInput, run: () => setOpened('folder') },
    { title: 'Import a Harbor job…', icon: Ship, run: () => setOpened('job') },
    { title: 'Score a verdict table…', icon: Table, run: () => setOpened('table') },
  ];
  const create = useCreateButton('New suite…', () => setOpened('suite'));
  useCommands([{ title: 'New setup…', run: () => setOpened('setup') }, ...incoming]);
  const actions = (
    <>
      <Menu items={incoming}>
        <Button>
          From elsewhere <ChevronDown />
        </Button>
      </Menu>
      {create}
    </>
  );
  return (
    <Screen title="Results" actions={actions}>
      <Loaded query={useQuery(suiteQueries.list())}>{(suites) => <Lists suites={suites} open={setOpened} />}</Loaded>
      {opened === 'suite' && <NewSuiteDialog onClose={onClose} />}
      {opened === 'setup' && <SetupDialog onSaved={() => setParams({ tab: 'setups' })} onClose={onClose} />}
      {opened === 'pack' && <OpenSuiteDialog kind="file" onClose={onClose} />}
      {opened === 'folder' && <OpenSuiteDialog kind="folder" onClose={onClose} />}
      {opened === 'job' && <HarborImportDialog onClose={onClose} />}
      {opened === 'table' && <VerdictTableDialog onClose={onClose} />}
    </Screen>
  );
}
