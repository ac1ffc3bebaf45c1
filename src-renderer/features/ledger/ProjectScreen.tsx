import { useQuery } from '@tanstack/react-query';
import {
  Bot,
  Download,
  Ellipsis,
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
import { Button, IconButton } from '../../ui/Button';
import { Badge, Loaded } from '../../ui/feedback';
import { Screen, Tabs } from '../../ui/layout';
import { Menu } from '../../ui/overlays';
import { Agents } from './AgentsTab';
import { History } from './HistoryTab';
import { canOpen, Held, State } from './labels';
import { lifeItems } from './lifecycle-items';
import { Objectives } from './ObjectivesTab';
import { Overview } from './OverviewTab';
import { ProjectContext, useProject } from './project';
import { ExportDialog, LimitsDialog, SettingsDialog } from './project-dialogs';
import { read } from './queries';
import { ThreadPane } from './ThreadPane';
import { PackagePane, Work } from './WorkTab';

/** A lease expires only once somebody asks. */
const LEASES_EVERY_MS = 15_000;
const PARENT = { title: 'Ledger', href: links.ledger() };

const TABS = [
  { value: 'overview', label: 'Overview', icon: LayoutDashboard, keys: 'v', content: <Overview /> },
  { value: 'objectives', label: 'Objectives', icon: Target, keys: 'o', content: <Objectives /> },
  { value: 'work', label: 'Work', icon: Package, keys: 'w', content: <Work /> },
  { value: 'history', label: 'History', icon: HistoryIcon, keys: 'h', content: <History /> },
  { value: 'agents', label: 'Agents', icon: Bot, keys: 'g', content: <Agents /> },
];

function Project(): ReactNode {
  const { project, show } = useProject();
  const tab = useParam('tab');
  const open = useParam('open');
  const disabled = project.state === 'archived';
  const goTo = (to: string): void => navigate(links.project(project.id, { tab: to }));
  const buttons = [
    { title: 'Context and gates…', icon: Settings2, disabled, run: () => show(<SettingsDialog />) },
    { title: 'Limits…', icon: Gauge, disabled, run: () => show(<LimitsDialog />) },
    { title: 'Export…', icon: Download, disabled: false, run: () => show(<ExportDialog />) },
  ];
  const items = lifeItems('project', project, (state) => api.ledger.editProject({ project: project.id, state }), show);
  useCommands([
    ...TABS.map(({ value, label, keys }) => ({ title: `Show ${label}`, keys, run: () => goTo(value) })),
    ...buttons,
    ...items,
  ]);
  const labels = (
    <>
      {project.scripted && <Badge hint="Programs that follow a fixed plan made this project">scripted</Badge>}
      {project.state !== 'active' && <State is={project.state} />}
      <Held hold={project.hold} />
    </>
  );
  const actions = (
    <>
      <Menu items={items}>
        <IconButton label="More for the project" icon={Ellipsis} />
      </Menu>
      {buttons.map(({ title, run, ...rest }) => (
        <Button key={title} onClick={run} {...rest}>
          {title}
        </Button>
      ))}
    </>
  );
  return (
    <Screen title={project.name} parent={PARENT} {...{ labels, actions }}>
      <div className="ledger-split">
        <Tabs label="Project" value={tab} tabs={TABS} onChange={goTo} />
        {canOpen(open) &&
          (open.startsWith('pkg-') ? <PackagePane key={open} id={open} /> : <ThreadPane key={open} id={open} />)}
      </div>
    </Screen>
  );
}

export function ProjectScreen({ id }: { id: string }): ReactNode {
  const query = useQuery({
    ...read.project({ project: id }),
    refetchInterval: ({ state }) => (state.data?.counts.leases ? LEASES_EVERY_MS : false),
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
