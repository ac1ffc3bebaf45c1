import { useQuery } from '@tanstack/react-query';
import { FolderInput, ListChecks } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { StatusBadge } from './StatusBadge';
import { type Answer, api } from '../../rpc/client';
import { read } from '../../rpc/queries';
import { SampleButton } from '../sessions/SampleButton';
import { useCommands } from '../../state/commands';
import { links, navigate } from '../../state/route';
import { Button, LinkButton } from '../../ui/Button';
import { PathDialog } from '../../ui/dialogs';
import { Badge, Empty, Loaded } from '../../ui/feedback';
import { Screen } from '../../ui/layout';
import { Cell, type ListRow, RowList } from '../../ui/RowList';
import { describeAge } from '../../lib/time';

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
  const tasks = useQuery(read.tasks());
  const sessionTitles = new Map(useQuery(read.sessions()).data?.map(({ id, title }) => [id, title]));
  const [importing, setImporting] = useState(false);
  useCommands([{ title: 'Import a task folder…', run: () => setImporting(true) }]);

  const rowOf = ({
    id,
    title,
    version,
    session,
    request,
    updated,
    status,
  }: Answer<typeof api.tasks.list>[number]): ListRow => ({
    key: id,
    open: links.task(id),
    content: () => (
      <>
        <ListChecks />
        <strong className="truncate">{title || 'Untitled task'}</strong>
        <Badge>version {version}</Badge>
        <span className="grow" />
        <Cell width={90}>
          <StatusBadge status={status} />
        </Cell>
        <Cell width={260}>{sessionTitles.get(session ?? '')}</Cell>
        <Cell width={90} end>
          {request !== undefined && `request ${request}`}
        </Cell>
        <Cell width={110} end>
          {describeAge(updated)}
        </Cell>
      </>
    ),
  });

  const actions = (
    <Button icon={FolderInput} onClick={() => setImporting(true)}>
      Import a task folder…
    </Button>
  );
  return (
    <Screen title="Tasks" actions={actions}>
      <Loaded query={tasks}>
        {(all) => (all.length > 0 ? <RowList label="Tasks" rows={all.map(rowOf)} /> : <NoTasks />)}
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
