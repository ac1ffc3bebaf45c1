import { keepPreviousData, useMutation, useQuery } from '@tanstack/react-query';
import {
  Ban,
  Bot,
  ChartLine,
  Download,
  Ellipsis,
  Lightbulb,
  Play,
  RefreshCw,
  Settings2,
  Table2,
  Trash2,
} from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { METHODS } from '../../../src-main/model/effects';
import type { StudyReport } from '../../../src-main/model/study';
import { describeGoal, describeProgress } from '../../../src-main/model/study/tables';
import { api } from '../../rpc/client';
import { removeShown } from '../../state/removal';
import { useCommands } from '../../state/commands';
import { links, setParams, useParam } from '../../state/route';
import { Button, IconButton } from '../../ui/Button';
import { ConfirmDialog, Warnings } from '../../ui/dialogs';
import { Badge, Callout, ErrorNote, Loaded } from '../../ui/feedback';
import { Screen, Tabs } from '../../ui/layout';
import { Menu } from '../../ui/overlays';
import { Agents } from './Episodes';
import { Configurations } from './Configurations';
import { Findings } from './Findings';
import { EditDialog, ExportDialog } from './edit-dialogs';
import { useMeasuring } from './useMeasuring';
import { Methods } from './Methods';
import { readStudies } from './queries';
import { PlayDialog, RunDialog } from './run-dialogs';

/** A run whose process is killed sends no event, so a running study is also asked about. */
const POLL_MS = 5000;
const PARENT = { title: 'Studies', href: links.studies() };

type Action = 'run' | 'play' | 'export' | 'edit' | 'remove';

/** Stands above every tab, so that half a run is never taken for the whole. */
function RunBanner({
  report: { study, running, plan },
  onResumed,
}: {
  report: StudyReport;
  onResumed: (answer: StudyReport) => void;
}): ReactNode {
  const { mutate, isPending, error } = useMutation({
    mutationFn: (): Promise<unknown> =>
      running
        ? api.studies.stop({ study: study.id })
        : api.studies.resume({ study: study.id, detach: true }).then(onResumed),
  });
  useCommands([
    { title: running ? 'Stop the study' : 'Resume the study', disabled: !running && !plan, run: () => mutate() },
  ]);
  if (!running && !plan) return null;
  const action = (
    <Button icon={running ? Ban : Play} busy={isPending} onClick={() => mutate()}>
      {running ? 'Stop' : 'Resume'}
    </Button>
  );
  return (
    <>
      <Callout tone={running ? 'accent' : 'warn'} action={action}>
        {running
          ? 'The study is being run. Its figures follow as results come in.'
          : 'A run stopped before its end. What it measured is kept.'}
      </Callout>
      <ErrorNote error={error} />
    </>
  );
}

function StudyView({ report, stale }: { report: StudyReport; stale: ReactNode }): ReactNode {
  const { study, running, next, measured, cells, episodes, measurements } = report;
  const [opened, setOpened] = useState<Action>();
  // What the last action warned of. The study's own warnings come and go with its measurements.
  const [warned, setWarned] = useState<string[]>([]);
  const heed = ({ warnings }: StudyReport): void => setWarned(warnings.filter((one) => !report.warnings.includes(one)));
  const measuring = useMeasuring(report, heed);
  const reload = useMutation({ mutationFn: () => api.studies.reload({ study: study.id }), onSuccess: heed });
  const onClose = (): void => setOpened(undefined);
  const dialogs: Record<Action, ReactNode> = {
    run: <RunDialog {...{ report, onClose }} onStarted={heed} />,
    play: <PlayDialog {...{ report, onClose }} />,
    export: <ExportDialog {...{ report, onClose }} />,
    edit: <EditDialog {...{ study, onClose }} />,
    remove: (
      <ConfirmDialog
        title="Remove this study?"
        description="It goes to the trash, with its episodes and their logs. Its source stays."
        verb="Remove"
        work={() => removeShown(() => api.studies.remove({ study: study.id }), links.studies())}
        onClose={onClose}
      />
    ),
  };

  const isWhole = measured === cells.length;
  const grow = measuring.possible
    ? { title: 'Run…', icon: Play, disabled: running, run: () => setOpened('run') }
    : { title: 'Read the file again', icon: RefreshCw, disabled: reload.isPending, run: () => reload.mutate() };
  const growButton = (
    <Button variant="primary" icon={grow.icon} keys="r" disabled={grow.disabled} onClick={grow.run}>
      {grow.title}
    </Button>
  );
  const playButton = (
    <Button
      icon={Bot}
      keys="p"
      disabled={!isWhole}
      title={isWhole ? undefined : 'Episodes need the whole grid'}
      onClick={() => setOpened('play')}
    >
      Play…
    </Button>
  );
  const items = [
    { title: 'Name, direction and rules…', icon: Settings2, run: () => setOpened('edit') },
    { title: 'Remove this study…', icon: Trash2, disabled: running, run: () => setOpened('remove') },
  ];
  const tabs = [
    {
      value: 'findings',
      label: 'Findings',
      keys: 'f',
      icon: Lightbulb,
      content: <Findings {...{ report, measuring }} start={growButton} />,
    },
    {
      value: 'configurations',
      label: 'Configurations',
      keys: 'c',
      icon: Table2,
      count: cells.length,
      content: <Configurations {...{ report, measuring }} />,
    },
    { value: 'methods', label: 'Methods', keys: 'b', icon: ChartLine, content: <Methods report={report} /> },
    {
      value: 'agents',
      label: 'Agents',
      keys: 'a',
      icon: Bot,
      count: episodes.length,
      content: <Agents report={report} start={isWhole ? playButton : growButton} />,
    },
  ];
  useCommands([
    { ...grow, keys: 'r' },
    {
      title: 'Measure the next configuration',
      keys: 'm',
      disabled: !measuring.possible || measuring.busy || !next,
      run: () => next && measuring.measure(next),
    },
    { title: 'Play episodes…', keys: 'p', disabled: !isWhole, run: () => setOpened('play') },
    { title: 'Export the study…', keys: 'e', run: () => setOpened('export') },
    ...tabs.map(({ value, label, keys }) => ({
      title: `Show the ${label.toLowerCase()}`,
      keys,
      run: () => setParams({ tab: value }),
    })),
    ...items,
  ]);

  const labels = (
    <>
      {measurements.some(({ origin }) => origin === 'recording') && (
        <Badge hint="Real runs, made beforehand, that come with the sample.">recorded</Badge>
      )}
      <span className="faint truncate">
        {describeGoal(study)} · {describeProgress(report)}
      </span>
    </>
  );
  const actions = (
    <>
      <Menu items={items}>
        <IconButton label="More actions" icon={Ellipsis} />
      </Menu>
      <Button icon={Download} keys="e" onClick={() => setOpened('export')}>
        Export…
      </Button>
      {playButton}
      {growButton}
    </>
  );
  return (
    <Screen title={study.name} parent={PARENT} {...{ labels, actions }}>
      <div className="banners">
        {stale}
        <RunBanner report={report} onResumed={heed} />
        <ErrorNote error={measuring.error ?? reload.error} />
        <Warnings warnings={[...new Set([...warned, ...report.warnings])]} />
      </div>
      <Tabs label="Study" value={useParam('tab')} tabs={tabs} onChange={(tab) => setParams({ tab })} />
      {opened && dialogs[opened]}
    </Screen>
  );
}

export function StudyScreen({ id }: { id: string }): ReactNode {
  const wanted = useParam('method');
  const query = useQuery({
    ...readStudies.study({ study: id, method: METHODS.find((method) => method === wanted) }),
    // A suite's verdicts may have been decided since the last visit.
    refetchOnMount: 'always',
    refetchInterval: ({ state }) => (state.data?.running ? POLL_MS : false),
    placeholderData: keepPreviousData,
  });
  if (query.data)
    return <StudyView report={query.data} stale={<ErrorNote error={query.error} retry={query.refetch} />} />;
  return (
    <Screen title="Study" parent={PARENT}>
      <Loaded query={query}>{() => null}</Loaded>
    </Screen>
  );
}
