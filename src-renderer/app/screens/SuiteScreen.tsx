import { useQuery } from '@tanstack/react-query';
import { ListChecks, Play, SquareTerminal } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { count } from '../../../src-main/lib/words';
import { AuditDialog } from '../../features/audits/AuditDialog';
import { MinedSuiteLink } from '../../features/mining/offers';
import { reportQueries } from '../../features/reports/queries';
import { buildReportTabs, REPORT_COMMANDS } from '../../features/reports/tabs';
import { type SuiteDetail, suiteQueries } from '../../features/rollouts/queries';
import { RolloutList } from '../../features/rollouts/RolloutList';
import { RunBanner } from '../../features/rollouts/RunBanner';
import { RunSuiteDialog } from '../../features/rollouts/RunDialog';
import { SuiteTasks } from '../../features/rollouts/suites/SuiteTasks';
import { useCommands } from '../../state/commands';
import { links, setParams, useParam } from '../../state/route';
import { ActionButton, Button } from '../../ui/Button';
import { Empty, Loaded } from '../../ui/feedback';
import { Screen, Tabs } from '../../ui/layout';
import { SuiteActions } from './SuiteActions';

/** A run whose process is killed sends no event, so a running suite is also polled. */
const POLL_MS = 5000;

function SuiteTabs({ suite, onRun }: { suite: SuiteDetail; onRun: () => void }): ReactNode {
  const source = { suite: suite.id };
  const [auditing, setAuditing] = useState<string>();
  const report = useQuery(reportQueries.get(source));
  useCommands([
    ...REPORT_COMMANDS,
    { title: 'Show the rollouts', keys: 'o', run: () => setParams({ tab: 'rollouts' }) },
    { title: 'Show the suite’s tasks', keys: 't', run: () => setParams({ tab: 'tasks' }) },
  ]);
  const tasks = <SuiteTasks suite={suite} />;
  const run = (
    <Button variant="primary" icon={Play} onClick={onRun}>
      Run setups…
    </Button>
  );
  const empty =
    suite.tasks.length === 0 ? (
      tasks
    ) : (
      <Empty icon={Play} title="Nothing has run yet" actions={run}>
        Run agents on this suite to see how often they do what was asked, and what the context costs them.
      </Empty>
    );
  const tabs = [
    ...buildReportTabs(source, report, empty),
    {
      value: 'rollouts',
      label: 'Rollouts',
      icon: SquareTerminal,
      count: suite.rollouts.length,
      content: suite.rollouts.length > 0 ? <RolloutList suite={suite} onAudit={setAuditing} /> : empty,
    },
    { value: 'tasks', label: 'Tasks', icon: ListChecks, count: suite.tasks.length, content: tasks },
  ];
  return (
    <>
      <RunBanner suite={suite} />
      <Tabs label="Suite" tabs={tabs} />
      {auditing && <AuditDialog target={auditing} onClose={() => setAuditing(undefined)} />}
    </>
  );
}

export function SuiteScreen({ id }: { id: string }): ReactNode {
  const query = useQuery({
    ...suiteQueries.get({ suite: id }),
    // A task may have been edited since the last visit.
    refetchOnMount: 'always',
    refetchInterval: ({ state }) => (state.data?.running ? POLL_MS : false),
  });
  const suite = query.data;
  const starting = useParam('dialog') === 'run';
  const setStarting = (isOpen: boolean): void => setParams({ dialog: isOpen ? 'run' : undefined });
  const start = {
    title: 'Run setups on this suite…',
    keys: 'r',
    disabled: !suite?.tasks.length,
    run: () => setStarting(true),
  };
  useCommands([start]);
  const labels = suite && (
    <span className="faint">
      {count(suite.tasks.length, 'task')} · {count(suite.setups.length, 'setup')}
    </span>
  );
  const actions = suite && (
    <>
      <MinedSuiteLink suite={suite.id} />
      <SuiteActions suite={suite} />
      <ActionButton {...start} title="Run…" variant="primary" icon={Play} />
    </>
  );
  return (
    <Screen
      title={suite?.name ?? 'Suite'}
      parent={{ title: 'Results', href: links.results() }}
      {...{ labels, actions }}
    >
      <Loaded query={query}>{(loaded) => <SuiteTabs suite={loaded} onRun={start.run} />}</Loaded>
      {starting && suite && <RunSuiteDialog suite={suite} onClose={() => setStarting(false)} />}
    </Screen>
  );
}
