import { useQuery } from '@tanstack/react-query';
import { Eye, EyeOff, Files, MessagesSquare, ShieldCheck, Sparkles } from 'lucide-react';
import { type ReactNode, useMemo } from 'react';
import { addRubricItem, parseRubric } from '../../../src-main/features/grading/shared/rubric-text';
import { unpackTree } from '../../../src-main/features/replay/shared/file-tree';
import { toNewNumber } from '../../../src-main/features/sessions/shared/renumbering';
import { CheckPanel } from '../../features/authoring/check/CheckPanel';
import { useProblems } from '../../features/authoring/check/useProblems';
import { proposalQueries, ProposalsPanel } from '../../features/authoring/drafting/Proposals';
import { InstructionEditor } from '../../features/authoring/instruction/InstructionEditor';
import { getRawItems } from '../../features/authoring/rubric/raw-fields';
import { RubricEditor } from '../../features/authoring/rubric/RubricEditor';
import { SetupCommand } from '../../features/environments/SetupCommand';
import { BackToReview } from '../../features/mining/offers';
import { GradePanel } from '../../features/results/GradePanel';
import { ScriptedBadge } from '../../features/sessions/badges';
import { sessionQueries } from '../../features/sessions/queries';
import { Transcript } from '../../features/sessions/transcript/Transcript';
import {
  type TranscriptPosition,
  useTranscriptPosition,
} from '../../features/sessions/transcript/useTranscriptPosition';
import { AgentView } from '../../features/tasks/AgentView';
import { TaskFiles } from '../../features/tasks/files/TaskFiles';
import type { NewItem } from '../../features/tasks/new-items';
import { StatusBadge } from '../../features/tasks/StatusBadge';
import { TaskActions } from '../../features/tasks/TaskActions';
import { TaskDetails } from '../../features/tasks/TaskDetails';
import { type OpenTask, useTask } from '../../features/tasks/useTask';
import { useCommands } from '../../state/commands';
import { links, setParams, useParam } from '../../state/route';
import { Button } from '../../ui/Button';
import { Callout, Empty, Loaded } from '../../ui/feedback';
import { buildTabCommands, Panes, Screen, type Tab, Tabs } from '../../ui/layout';

const PARENT = { title: 'Tasks', href: links.tasks() };

export function TaskScreen({ id }: { id: string }): ReactNode {
  const version = useParam('version');
  const [task, query] = useTask(id, version === undefined ? undefined : Number(version));
  const labels = task && (
    <>
      <button
        type="button"
        className="row"
        aria-label={`Status: ${task.status}`}
        onClick={() => setParams({ side: 'check' })}
      >
        <StatusBadge status={task.status} />
      </button>
      {task.provenance.session?.scripted && <ScriptedBadge />}
    </>
  );
  return (
    <Screen
      title={task?.text.title || 'Task'}
      parent={PARENT}
      labels={labels}
      actions={task && <TaskActions task={task} />}
    >
      <BackToReview task={id} />
      <Loaded query={query}>{() => task && <Editor key={version} task={task} />}</Loaded>
    </Screen>
  );
}

const showFile = (file: string, part?: string): void => setParams({ side: 'files', part, file });

interface TaskTranscriptProps {
  session: string;
  root: string;
  cut: number;
  place: TranscriptPosition;
}

function TaskTranscript({ session, root, cut, place }: TaskTranscriptProps): ReactNode {
  return (
    <Loaded query={useQuery(sessionQueries.requests({ session }))} waiting="Reading the log…">
      {({ requests }) => <Transcript onOpenFile={showFile} {...{ session, root, cut, place, requests }} />}
    </Loaded>
  );
}

function Editor({ task }: { task: OpenTask }): ReactNode {
  const { session } = task.provenance;
  const origin =
    task.hasSession && session && task.cutAt ? { session: session.id, root: session.root, cut: task.cutAt } : undefined;
  const total =
    useQuery({ ...sessionQueries.get({ id: origin?.session ?? '' }), enabled: !!origin }).data?.requests ?? 1;
  const [place, readAt] = useTranscriptPosition(origin?.cut ?? 1, total);
  const jumpTo = (request: number): void => {
    const n = toNewNumber(task.renumbered, request);
    setParams({ side: undefined });
    if (n > 0) readAt(n);
  };
  const onJump = origin && jumpTo;

  const files = useMemo(() => unpackTree(task.files), [task.files]);
  const rubric = useMemo(() => parseRubric(task.text.rubric), [task.text.rubric]);
  const items = getRawItems(rubric.raw);
  const addToRubric = (item: NewItem): void => {
    task.edit({ rubric: addRubricItem(task.text.rubric, item) });
    setParams({ tab: 'rubric', item: items?.length, yaml: undefined });
  };
  // Text that is not YAML with a list of items cannot be added to without losing some of it.
  const onAddItem = items && task.pinned === undefined ? addToRubric : undefined;

  const live = useProblems(task);
  const proposals = useQuery(proposalQueries.list({ id: task.id }));
  const advice = useQuery(proposalQueries.advice({ id: task.id }));
  const proposing: Tab = {
    value: 'proposals',
    keys: 'p',
    label: 'Proposals',
    icon: Sparkles,
    audience: 'hidden',
    count:
      [...(proposals.data ?? []), ...(advice.data ?? [])].filter(({ state }) => state === 'open').length || undefined,
    content: <ProposalsPanel id={task.id} query={proposals} onOpenFile={showFile} onJump={onJump} />,
  };

  const sources: Tab[] = [
    {
      value: 'transcript',
      keys: 't',
      label: 'Transcript',
      icon: MessagesSquare,
      content: origin ? (
        <TaskTranscript {...origin} place={place} />
      ) : (
        <Empty
          icon={MessagesSquare}
          title={task.hasSession ? 'It was cut at a program’s message' : 'Its session is not in this library'}
          actions={<Button onClick={() => setParams({ side: 'files' })}>Show the files</Button>}
        >
          The task is whole without it, but citations have nowhere to jump to.
        </Empty>
      ),
    },
    {
      value: 'files',
      keys: 'f',
      label: 'Files',
      icon: Files,
      content: <TaskFiles {...{ task, files, onAddItem, onJump }} />,
    },
    ...(task.pinned === undefined ? [proposing] : []),
    {
      value: 'check',
      keys: 'c',
      label: 'Check',
      icon: ShieldCheck,
      audience: 'hidden',
      count: live.query.data?.problems.length || undefined,
      content: <CheckPanel {...{ task, items, live }} />,
    },
  ];
  const seen = { icon: Eye, audience: 'seen' } as const;
  const hidden = { icon: EyeOff, audience: 'hidden' } as const;
  const editors: Tab[] = [
    {
      ...seen,
      value: 'instruction',
      keys: 'i',
      label: 'Instruction',
      content: <InstructionEditor onOpenFile={showFile} {...{ task, onAddItem, onJump }} />,
    },
    { ...seen, value: 'view', keys: 'a', label: 'Agent’s view', content: <AgentView task={task} files={files} /> },
    {
      ...hidden,
      value: 'rubric',
      keys: 'r',
      label: 'Rubric',
      count: items?.length,
      content: <RubricEditor onOpenFile={showFile} {...{ task, rubric, files, onAddItem, onJump }} />,
    },
    {
      ...hidden,
      value: 'details',
      label: 'Details',
      content: (
        <TaskDetails task={task} files={files} onOpenFile={showFile}>
          <SetupCommand task={task} />
        </TaskDetails>
      ),
    },
    { ...hidden, value: 'grade', keys: 'g', label: 'Grade', content: <GradePanel task={task} rubric={rubric} /> },
  ];
  useCommands([
    ...buildTabCommands(editors, (tab) => setParams({ tab })),
    ...buildTabCommands(sources, (side) => setParams({ side })),
  ]);

  const left = <Tabs label="Sources" param="side" tabs={sources} />;
  const right = <Tabs label="Task" tabs={editors} />;
  return (
    <>
      {task.pinned !== undefined && (
        <div className="banners">
          <Callout tone="accent" button={{ title: 'Back to the draft', run: () => setParams({ version: undefined }) }}>
            This is version {task.pinned}. Versions never change.
          </Callout>
        </div>
      )}
      <Panes
        name="task"
        panes={[
          { label: 'Transcript and files', share: 52, minWidth: 380, content: left },
          { label: 'Editor', share: 48, minWidth: 480, content: right },
        ]}
      />
    </>
  );
}
