import { keepPreviousData, useMutation, useQuery } from '@tanstack/react-query';
import { Ban, Bot, ChartLine, Download, Lightbulb, Play, RefreshCw, Settings2, Table2, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { STUDY_METHODS } from '../../../src-main/features/studies/shared/configurations';
import type { StudyReport } from '../../../src-main/features/studies/shared/study';
import { describeGoal, describeProgress } from '../../../src-main/features/studies/shared/tables';
import { api } from '../../rpc/client';
import { useCommands } from '../../state/commands';
import { removeAndLeave } from '../../state/removal';
import { links, setParams, useParam } from '../../state/route';
import { ActionButton, Button } from '../../ui/Button';
import { ActionDialog, Warnings } from '../../ui/dialogs';
import { Badge, Callout, ErrorNote, Loaded } from '../../ui/feedback';
import { Screen, Tabs } from '../../ui/layout';
import { MoreMenu } from '../../ui/overlays';
import { Configurations } from './Configurations';
import { EditStudyDialog, ExportStudyDialog } from './edit-dialogs';
import { Episodes } from './Episodes';
import { StudyFindings } from './Findings';
import { StudyMethods } from './Methods';
import { studyQueries } from './queries';
import { PlayDialog, RunStudyDialog } from './run-dialogs';
import { useMeasuring } from './useMeasuring';

/** A run whose process is killed sends no event, so a running study is also polled. */
const POLL_MS = 5000;
const PARENT = { title: 'Studies', href: links.studies() };

type Action = 'run' | 'play' | 'export' | 'edit' | 'remove';

interface StudyRunBannerProps {
  report: StudyReport;
  onResumed: (answer: StudyReport) => void;
}

/** Shown above every tab, so that half a run is never taken for the whole. */
function StudyRunBanner({ report: { study, running, plan }, onResumed }: StudyRunBannerProps): ReactNode {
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
  const button = { title: running ? 'Stop' : 'Resume', icon: running ? Ban : Play, busy: isPending, run: mutate };
  return (
    <>
      <Callout tone={running ? 'accent' : 'warn'} button={button}>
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
  const showNewWarnings = ({ warnings }: StudyReport): void =>
    setWarned(warnings.filter((warning) => !report.warnings.includes(warning)));
  const measuring = useMeasuring(report, showNewWarnings);
  const reload = useMutation({ mutationFn: () => api.studies.reload({ study: study.id }), onSuccess: showNewWarnings });
  const onClose = (): void => setOpened(undefined);
  const dialogs: Record<Action, ReactNode> = {
    run: <RunStudyDialog {...{ report, onClose }} onStarted={showNewWarnings} />,
    play: <PlayDialog {...{ report, onClose }} />,
    export: <ExportStudyDialog {...{ report, onClose }} />,
    edit: <EditStudyDialog {...{ study, onClose }} />,
    remove: (
      <ActionDialog
        title="Remove this study?"
        description="It goes to the trash, with its episodes and their logs. Its source stays."
        verb="Remove"
        work={() => removeAndLeave(() => api.studies.remove({ study: study.id }), links.studies())}
        onClose={onClose}
      />
    ),
  };

  const isWhole = measured === cells.length;
  const grow = measuring.possible
    ? { title: 'Run…', icon: Play, disabled: running, run: () => setOpened('run') }
    : { title: 'Read the file again', icon: RefreshCw, disabled: reload.isPending, run: () => reload.mutate() };
  const growButton = <ActionButton {...grow} variant="primary" keys="r" />;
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
      content: <StudyFindings {...{ report, measuring }} start={growButton} />,
    },
    {
      value: 'configurations',
      label: 'Configurations',
      keys: 'c',
      icon: Table2,
      count: cells.length,
      content: <Configurations {...{ report, measuring }} />,
    },
    { value: 'methods', label: 'Methods', keys: 'b', icon: ChartLine, content: <StudyMethods report={report} /> },
    {
      value: 'agents',
      label: 'Agents',
      keys: 'a',
      icon: Bot,
      count: episodes.length,
      content: <Episodes report={report} start={isWhole ? playButton : growButton} />,
    },
  ];
  const exporting = { title: 'Export the study…', icon: Download, keys: 'e', run: () => setOpened('export') };
  useCommands([
    { ...grow, keys: 'r' },
    {
      title: 'Measure the next configuration',
      keys: 'm',
      disabled: !measuring.possible || measuring.busy || !next,
      run: () => next && measuring.measure(next),
    },
    { title: 'Play episodes…', keys: 'p', disabled: !isWhole, run: () => setOpened('play') },
    exporting,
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
      <MoreMenu items={items} />
      <ActionButton {...exporting} title="Export…" />
      {playButton}
      {growButton}
    </>
  );
  return (
    <Screen title={study.name} parent={PARENT} {...{ labels, actions }}>
      <div className="banners">
        {stale}
        <StudyRunBanner report={report} onResumed={showNewWarnings} />
        <ErrorNote error={measuring.error ?? reload.error} />
        <Warnings warnings={[...new Set([...warned, ...report.warnings])]} />
      </div>
      <Tabs label="Study" tabs={tabs} />
      {opened && dialogs[opened]}
    </Screen>
  );
}

export function StudyScreen({ id }: { id: string }): ReactNode {
  const wanted = useParam('method');
  const query = useQuery({
    ...studyQueries.get({ study: id, method: STUDY_METHODS.find((method) => method === wanted) }),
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
