import { useQuery } from '@tanstack/react-query';
import { FolderInput, ListChecks } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { describeAge } from '../../lib/time';
import { api, type RouteOutput } from '../../rpc/client';
import { useCommands } from '../../state/commands';
import { links, navigate } from '../../state/route';
import { ActionButton, LinkButton } from '../../ui/Button';
import { PathDialog } from '../../ui/dialogs';
import { Badge, Empty, Loaded } from '../../ui/feedback';
import { Screen } from '../../ui/layout';
import { ListCell, type ListRow, RowList } from '../../ui/RowList';
import { sessionQueries } from '../sessions/queries';
import { SampleButton } from '../sessions/SampleButton';
import { taskQueries } from './queries';
import { StatusBadge } from './StatusBadge';

type TaskSummary = RouteOutput<typeof api.tasks.list>[number];

function NoTasks(): ReactNode {
  const actions = (
    <>
      <LinkButton variant="primary" href={links.sessions()}>
        Pick a session
      </LinkButton>
      <SampleButton />
    </>
  );
  return (
    <Empty icon={ListChecks} title="No tasks yet" actions={actions}>
      Open a session, move the cut to a request, and choose “Cut task”. The sample comes with a finished one.
    </Empty>
  );
}

export function TasksScreen(): ReactNode {
  const tasks = useQuery(taskQueries.list());
  const sessionTitles = new Map(useQuery(sessionQueries.list()).data?.map(({ id, title }) => [id, title]));
  const [importing, setImporting] = useState(false);
  const importFolder = { title: 'Import a task folder…', icon: FolderInput, run: () => setImporting(true) };
  useCommands([importFolder]);

  const toListRow = ({ id, title, version, session, request, updated, status }: TaskSummary): ListRow => ({
    key: id,
    open: links.task(id),
    content: () => (
      <>
        <ListChecks />
        <strong className="truncate">{title || 'Untitled task'}</strong>
        <Badge>version {version}</Badge>
        <span className="grow" />
        <ListCell width={90}>
          <StatusBadge status={status} />
        </ListCell>
        <ListCell width={260}>{sessionTitles.get(session ?? '')}</ListCell>
        <ListCell width={90} end>
          {request !== undefined && `request ${request}`}
        </ListCell>
        <ListCell width={110} end>
          {describeAge(updated)}
        </ListCell>
      </>
    ),
  });

  return (
    <Screen title="Tasks" actions={<ActionButton {...importFolder} />}>
      <Loaded query={tasks}>
        {(all) => (all.length > 0 ? <RowList label="Tasks" rows={all.map(toListRow)} /> : <NoTasks />)}
      </Loaded>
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
