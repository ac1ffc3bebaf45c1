import { useQuery } from '@tanstack/react-query';
import { Eye, EyeOff, Files, MessagesSquare, ShieldCheck, Sparkles } from 'lucide-react';
import { type ReactNode, useMemo } from 'react';
import { addItem, parseRubric } from '../../../src-main/model/rubric-text';
import { unpackTree } from '../../../src-main/model/tree';
import { CheckPanel } from '../../features/authoring/check/CheckPanel';
import { StatusBadge } from '../../features/tasks/StatusBadge';
import { useProblems } from '../../features/authoring/check/useProblems';
import { Proposals } from '../../features/authoring/drafting/Proposals';
import { api } from '../../rpc/client';
import { read } from '../../rpc/queries';
import { itemsOf } from '../../features/authoring/rubric/raw-fields';
import type { NewItem } from '../../features/tasks/new-items';
import { RubricEditor } from '../../features/authoring/rubric/RubricEditor';
import { ScriptedBadge } from '../../features/sessions/badges';
import { type Command, useCommands } from '../../state/commands';
import { links, setParams, useParam } from '../../state/route';
import { Button } from '../../ui/Button';
import { Callout, Empty, Loaded } from '../../ui/feedback';
import { Panes, Screen, type Tab, Tabs } from '../../ui/layout';
import { Transcript } from '../../features/sessions/transcript/Transcript';
import { type Place, useReading } from '../../features/sessions/transcript/useTranscriptPosition';
import { AgentView } from '../../features/tasks/AgentView';
import { Details } from '../../features/tasks/TaskDetails';
import { TaskFiles } from '../../features/tasks/files/TaskFiles';
import { GradePanel } from '../../features/results/GradePanel';
import { InstructionEditor } from '../../features/authoring/instruction/InstructionEditor';
import { TaskActions } from '../../features/tasks/TaskActions';
import { type OpenTask, useTask } from '../../features/tasks/useTask';

const PARENT = { title: 'Tasks', href: links.tasks() };
const KEYS: Record<string, string> = {
  transcript: 't',
  files: 'f',
  proposals: 'p',
  check: 'c',
  instruction: 'i',
  view: 'a',
  rubric: 'r',
  grade: 'g',
};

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
      <Loaded query={query}>{() => task && <Editor key={version} task={task} />}</Loaded>
    </Screen>
  );
}

const showFile = (file: string, part?: string): void => setParams({ side: 'files', part, file });

function TaskTranscript({
  session,
  root,
  cut,
  place,
}: {
  session: string;
  root: string;
  cut: number;
  place: Place;
}): ReactNode {
  return (
    <Loaded query={useQuery(read.requests({ session }))} waiting="Reading the log…">
      {({ requests }) => <Transcript onOpenFile={showFile} {...{ session, root, cut, place, requests }} />}
    </Loaded>
  );
}

function Editor({ task }: { task: OpenTask }): ReactNode {
  const { session, cut } = task.provenance;
  const origin =
    task.hasSession && session && cut ? { session: session.id, root: session.root, cut: cut.request } : undefined;
  const total = useQuery({ ...read.session({ id: origin?.session ?? '' }), enabled: !!origin }).data?.requests ?? 1;
  const [place, readAt] = useReading(origin?.cut ?? 1, total);
  const jumpTo = (request: number): void => {
    setParams({ side: undefined });
    readAt(request);
  };
  const onJump = origin && jumpTo;

  const files = useMemo(() => unpackTree(task.files), [task.files]);
  const rubric = useMemo(() => parseRubric(task.text.rubric), [task.text.rubric]);
  const items = itemsOf(rubric.raw);
  const addToRubric = (item: NewItem): void => {
    task.edit({ rubric: addItem(task.text.rubric, item) });
    setParams({ tab: 'rubric', item: items?.length, yaml: undefined });
  };
  // Text that is not YAML with a list of items cannot be added to without losing some of it.
  const onAddItem = items && task.pinned === undefined ? addToRubric : undefined;

  const live = useProblems(task);
  const proposals = useQuery({
    queryKey: ['tasks', 'proposals', task.id],
    queryFn: ({ signal }) => api.proposals.list({ id: task.id }, { signal }),
  });
  const proposing: Tab<string> = {
    value: 'proposals',
    label: 'Proposals',
    icon: Sparkles,
    audience: 'hidden',
    count: proposals.data?.filter(({ state }) => state === 'open').length || undefined,
    content: <Proposals id={task.id} query={proposals} onOpenFile={showFile} onJump={onJump} />,
  };

  const sources: Tab<string>[] = [
    {
      value: 'transcript',
      label: 'Transcript',
      icon: MessagesSquare,
      content: origin ? (
        <TaskTranscript {...origin} place={place} />
      ) : (
        <Empty
          icon={MessagesSquare}
          title="Its session is not in this library"
          actions={<Button onClick={() => setParams({ side: 'files' })}>Show the files</Button>}
        >
          The task is whole without it, but citations have nowhere to jump to.
        </Empty>
      ),
    },
    { value: 'files', label: 'Files', icon: Files, content: <TaskFiles {...{ task, files, onAddItem, onJump }} /> },
    ...(task.pinned === undefined ? [proposing] : []),
    {
      value: 'check',
      label: 'Check',
      icon: ShieldCheck,
      audience: 'hidden',
      count: live.query.data?.problems.length || undefined,
      content: <CheckPanel {...{ task, items, live }} />,
    },
  ];
  const seen = { icon: Eye, audience: 'seen' } as const;
  const hidden = { icon: EyeOff, audience: 'hidden' } as const;
  const editors: Tab<string>[] = [
    {
      ...seen,
      value: 'instruction',
      label: 'Instruction',
      content: <InstructionEditor onOpenFile={showFile} {...{ task, onAddItem, onJump }} />,
    },
    { ...seen, value: 'view', label: 'Agent’s view', content: <AgentView task={task} files={files} /> },
    {
      ...hidden,
      value: 'rubric',
      label: 'Rubric',
      count: items?.length,
      content: <RubricEditor onOpenFile={showFile} {...{ task, rubric, files, onAddItem, onJump }} />,
    },
    {
      ...hidden,
      value: 'details',
      label: 'Details',
      content: <Details task={task} files={files} onOpenFile={showFile} />,
    },
    { ...hidden, value: 'grade', label: 'Grade', content: <GradePanel task={task} rubric={rubric} /> },
  ];
  const commandsFor = (tabs: Tab<string>[], param: string): Command[] =>
    tabs.map(({ value, label }) => ({
      title: `Show ${label}`,
      keys: KEYS[value],
      run: () => setParams({ [param]: value }),
    }));
  useCommands([...commandsFor(editors, 'tab'), ...commandsFor(sources, 'side')]);

  const left = (
    <Tabs label="Sources" value={useParam('side')} tabs={sources} onChange={(side) => setParams({ side })} />
  );
  const right = <Tabs label="Task" value={useParam('tab')} tabs={editors} onChange={(tab) => setParams({ tab })} />;
  return (
    <>
      {task.pinned !== undefined && (
        <div className="banners">
          <Callout
            tone="accent"
            action={<Button onClick={() => setParams({ version: undefined })}>Back to the draft</Button>}
          >
            This is version {task.pinned}. Versions never change.
          </Callout>
        </div>
      )}
      <Panes
        name="task"
        panes={[
          { label: 'Transcript and files', share: 52, least: 380, content: left },
          { label: 'Editor', share: 48, least: 480, content: right },
        ]}
      />
    </>
  );
}
