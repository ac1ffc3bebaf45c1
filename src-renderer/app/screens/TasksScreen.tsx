import { useQuery } from '@tanstack/react-query';
import { BadgeCheck, Check, FolderInput, Layers, ListChecks, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Screen } from '../../ui/layout';
import { MakeSuiteButton } from '../../features/mining/offers';
import { miningQueries, useHasSessions } from '../../features/mining/queries';
import { AddToSuiteDialog } from '../../features/rollouts/suites/AddToSuiteDialog';
import { sessionQueries } from '../../features/sessions/queries';
import { SampleButton } from '../../features/sessions/SampleButton';
import { ApproveTasksDialog, CheckTasksDialog, RemoveTasksDialog } from '../../features/tasks/list/batch-dialogs';
import type { TaskRow } from '../../features/tasks/list/task-rows';
import { TaskList } from '../../features/tasks/list/TaskList';
import { taskQueries } from '../../features/tasks/queries';
import { api, type RouteOutput } from '../../rpc/client';
import { useCommands } from '../../state/commands';
import { links, navigate } from '../../state/route';
import { ActionButton, LinkButton } from '../../ui/Button';
import { PathDialog } from '../../ui/dialogs';
import { Empty, Loaded } from '../../ui/feedback';

const BATCHES = [
  { title: 'Check…', icon: Check, Dialog: CheckTasksDialog },
  { title: 'Approve…', icon: BadgeCheck, Dialog: ApproveTasksDialog },
  { title: 'Add to a suite…', icon: Layers, Dialog: AddToSuiteDialog },
  { title: 'Remove…', icon: Trash2, Dialog: RemoveTasksDialog },
];

function NoTasks(): ReactNode {
  const hasSessions = useHasSessions();
  const actions = (
    <>
      <MakeSuiteButton />
      <LinkButton variant={hasSessions ? 'plain' : 'primary'} href={links.sessions()}>
        Pick a session
      </LinkButton>
      <SampleButton />
    </>
  );
  return (
    <Empty icon={ListChecks} title="No tasks yet" actions={actions}>
      Cutpoint can make a suite of tasks from your sessions. To cut one by hand, open a session, move the cut to a
      request, and choose “Cut task”.
    </Empty>
  );
}

export function TasksScreen(): ReactNode {
  const tasks = useQuery(taskQueries.list());
  const sessions = useQuery(sessionQueries.list());
  const rejected = new Set(useQuery(miningQueries.rejected()).data);
  const [importing, setImporting] = useState(false);
  const importFolder = { title: 'Import a task folder…', icon: FolderInput, run: () => setImporting(true) };
  useCommands([importFolder]);

  // A dialog keeps the tasks that it was opened for, though its work changes the list.
  const [batch, setBatch] = useState<(typeof BATCHES)[number] & { tasks: TaskRow[] }>();
  const actions = BATCHES.map(({ Dialog, ...looks }) => ({
    ...looks,
    run: (chosen: TaskRow[]) => setBatch({ ...looks, Dialog, tasks: chosen }),
  }));

  function list(all: RouteOutput<typeof api.tasks.list>): ReactNode {
    if (all.length === 0) return <NoTasks />;
    const byId = new Map(sessions.data?.map((session) => [session.id, session]));
    const rows = all.map((task) => {
      const { title = '', projectRoot = '' } = byId.get(task.session ?? '') ?? {};
      return { ...task, sessionTitle: title, projectRoot, isRejected: rejected.has(task.id) };
    });
    return <TaskList tasks={rows} actions={actions} />;
  }

  return (
    <Screen title="Tasks" actions={<ActionButton {...importFolder} />}>
      <Loaded query={sessions}>{() => <Loaded query={tasks}>{list}</Loaded>}</Loaded>
      {batch && <batch.Dialog tasks={batch.tasks} onClose={() => setBatch(undefined)} />}
      {importing && (
        <PathDialog
          title="Import a task folder"
          description="It becomes a new task in the library. The folder is only read."
          field={{ label: 'Task folder', kind: 'folder' }}
          verb="Import"
          work={(folder, call) => api.tasks.importFolder({ folder }, call).then(({ id }) => navigate(links.task(id)))}
          onClose={() => setImporting(false)}
        />
      )}
    </Screen>
  );
}
