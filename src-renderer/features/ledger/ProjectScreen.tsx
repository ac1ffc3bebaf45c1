import { useQuery } from '@tanstack/react-query';
import {
  Bot,
  Download,
  Gauge,
  History as HistoryIcon,
  LayoutDashboard,
  Package,
  Settings2,
  Target,
} from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { api } from '../../rpc/client';
import { useCommands } from '../../state/commands';
import { links, navigate, useParam } from '../../state/route';
import { ActionButton } from '../../ui/Button';
import { Badge, Loaded } from '../../ui/feedback';
import { buildTabCommands, Screen, Tabs } from '../../ui/layout';
import { MoreMenu } from '../../ui/overlays';
import { AgentsTab } from './AgentsTab';
import { HistoryTab } from './HistoryTab';
import { canOpen, HoldBadge, RecordState } from './labels';
import { useLifecycleItems } from './lifecycle-items';
import { ObjectivesTab } from './ObjectivesTab';
import { OverviewTab } from './OverviewTab';
import { ProjectContext, useProject } from './project';
import { ExportLedgerDialog, LimitsDialog, ProjectSettingsDialog } from './project-dialogs';
import { ledgerQueries } from './queries';
import { ThreadPane } from './ThreadPane';
import { PackagePane, WorkTab } from './WorkTab';

/** Polled, since the engine expires a lease only when it is queried. */
const POLL_MS = 15_000;
const PARENT = { title: 'Ledger', href: links.ledger() };

const TABS = [
  { value: 'overview', label: 'Overview', icon: LayoutDashboard, keys: 'v', content: <OverviewTab /> },
  { value: 'objectives', label: 'Objectives', icon: Target, keys: 'o', content: <ObjectivesTab /> },
  { value: 'work', label: 'Work', icon: Package, keys: 'w', content: <WorkTab /> },
  { value: 'history', label: 'History', icon: HistoryIcon, keys: 'h', content: <HistoryTab /> },
  { value: 'agents', label: 'Agents', icon: Bot, keys: 'g', content: <AgentsTab /> },
];

function Project(): ReactNode {
  const { project, show } = useProject();
  const open = useParam('open');
  const disabled = project.state === 'archived';
  const goTo = (to: string): void => navigate(links.project(project.id, { tab: to }));
  const buttons = [
    { title: 'Context and gates…', icon: Settings2, disabled, run: () => show(<ProjectSettingsDialog />) },
    { title: 'Limits…', icon: Gauge, disabled, run: () => show(<LimitsDialog />) },
    { title: 'Export…', icon: Download, disabled: false, run: () => show(<ExportLedgerDialog />) },
  ];
  const items = useLifecycleItems('project', project, (state) =>
    api.ledger.editProject({ project: project.id, state }),
  );
  useCommands([...buildTabCommands(TABS, goTo), ...buttons, ...items]);
  const labels = (
    <>
      {project.scripted && <Badge hint="Programs that follow a fixed plan made this project">scripted</Badge>}
      {project.state !== 'active' && <RecordState is={project.state} />}
      <HoldBadge hold={project.hold} />
    </>
  );
  const actions = (
    <>
      <MoreMenu label="More for the project" items={items} />
      {buttons.map((button) => (
        <ActionButton key={button.title} {...button} />
      ))}
    </>
  );
  return (
    <Screen title={project.name} parent={PARENT} {...{ labels, actions }}>
      <div className="ledger-split">
        <Tabs label="Project" tabs={TABS} onChange={goTo} />
        {canOpen(open) &&
          (open.startsWith('pkg-') ? <PackagePane key={open} id={open} /> : <ThreadPane key={open} id={open} />)}
      </div>
    </Screen>
  );
}

export function ProjectScreen({ id }: { id: string }): ReactNode {
  const query = useQuery({
    ...ledgerQueries.project({ project: id }),
    refetchInterval: ({ state }) => (state.data?.counts.leases ? POLL_MS : false),
  });
  const [dialog, show] = useState<ReactNode>();
  const loaded = (
    <Loaded query={query}>
      {(overview) => (
        <ProjectContext value={{ ...overview, show }}>
          <Project />
          {dialog}
        </ProjectContext>
      )}
    </Loaded>
  );
  return query.data ? (
    loaded
  ) : (
    <Screen title="Project" parent={PARENT}>
      {loaded}
    </Screen>
  );
}
