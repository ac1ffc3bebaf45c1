import { useQuery } from '@tanstack/react-query';
import { ChevronDown, Download, Filter, FolderOutput, ListChecks, Package, Pickaxe, Play, Ship } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Funnel } from '../../features/mining/funnel/Funnel';
import { MiningBanner } from '../../features/mining/MiningBanner';
import { MakeSuiteScreen } from '../../features/mining/plan/MakeSuiteScreen';
import { miningQueries, type SuiteReport, useMiningJob } from '../../features/mining/queries';
import { countDecided, type ReviewRow, useReviewRows } from '../../features/mining/review/decisions';
import { Remarks } from '../../features/mining/review/Remarks';
import { Review } from '../../features/mining/review/Review';
import { suiteQueries } from '../../features/rollouts/queries';
import { HarborExportDialog, PackDialog, SaveSuiteDialog } from '../../features/rollouts/suites/export-dialogs';
import { useCommands } from '../../state/commands';
import { links, navigate, setParams } from '../../state/route';
import { ActionButton, Button, LinkButton } from '../../ui/Button';
import { Empty, Loaded } from '../../ui/feedback';
import { buildTabCommands, Screen, type Tab, Tabs } from '../../ui/layout';
import { Notices } from '../../ui/Notices';
import { Menu } from '../../ui/overlays';

const EXPORTS = [
  { title: 'Save the suite folder…', icon: FolderOutput, Dialog: SaveSuiteDialog },
  { title: 'Pack it into one file…', icon: Package, Dialog: PackDialog },
  { title: 'Export to Harbor…', icon: Ship, Dialog: HarborExportDialog },
];

function MinedTabs({
  report,
  rows,
  actions,
}: {
  report: SuiteReport;
  rows: ReviewRow[];
  actions: ReactNode;
}): ReactNode {
  const { suite } = report;
  const job = useMiningJob();
  const isRunning = job !== undefined;
  // The first task of a run must not take the funnel away.
  const [initial] = useState(report.tasks.length > 0 && !isRunning ? 'review' : 'funnel');
  const tabs: Tab[] = [
    { value: 'funnel', keys: 'f', label: 'Funnel', icon: Filter, content: <Funnel {...{ report, isRunning }} /> },
    {
      value: 'review',
      keys: 't',
      label: 'Tasks to review',
      icon: ListChecks,
      count: countDecided(rows, 'undecided'),
      content: <Review {...{ suite, rows, isRunning, actions }} />,
    },
  ];
  useCommands(buildTabCommands(tabs, (tab) => setParams({ tab })));
  return (
    <>
      <div className="banners">
        <MiningBanner {...{ report, job }} />
        <Remarks {...{ suite, rows }} />
      </div>
      <Tabs label="Mining" {...{ tabs, initial }} />
    </>
  );
}

function MinedSuiteScreen({ id }: { id: string }): ReactNode {
  const query = useQuery(miningQueries.report({ suite: id }));
  const suite = useQuery(suiteQueries.get({ suite: id })).data;
  const rows = useReviewRows(query.data);
  const [exporting, setExporting] = useState<(typeof EXPORTS)[number]>();
  // Until a decision is saved, the suite still holds the rejected task, or the version from before an edit.
  const disabled = !suite?.tasks.length || rows.some(({ isSaving }) => isSaving);
  const exports = EXPORTS.map((way) => ({ title: way.title, icon: way.icon, disabled, run: () => setExporting(way) }));
  const run = { title: 'Run…', icon: Play, disabled, run: () => navigate(links.suite(id, { dialog: 'run' })) };
  useCommands([...exports, { ...run, title: 'Run setups on this suite…' }]);

  const renderActions = (variant: 'primary' | 'plain'): ReactNode => (
    <>
      <Menu items={exports}>
        <Button icon={Download} disabled={disabled}>
          Export <ChevronDown />
        </Button>
      </Menu>
      <ActionButton {...run} variant={variant} />
    </>
  );
  const notMined = (
    <Empty
      icon={Pickaxe}
      title="This suite was not mined"
      actions={<LinkButton href={links.suite(id)}>Open it</LinkButton>}
    >
      Or the sessions that it was mined from were removed.
    </Empty>
  );
  return (
    <Screen
      title="Funnel and review"
      parent={{ title: suite?.name ?? 'Suite', href: links.suite(id) }}
      labels={<Notices about="these sessions" notices={query.data?.warnings ?? []} />}
      actions={renderActions('plain')}
    >
      <Loaded query={query}>
        {(report) => (report ? <MinedTabs {...{ report, rows }} actions={renderActions('primary')} /> : notMined)}
      </Loaded>
      {exporting && suite && <exporting.Dialog suite={suite} onClose={() => setExporting(undefined)} />}
    </Screen>
  );
}

/** `id` is a suite's, or `new`. */
export function MiningScreen({ id }: { id: string }): ReactNode {
  return id === 'new' ? <MakeSuiteScreen /> : <MinedSuiteScreen id={id} />;
}
