import { useMutation } from '@tanstack/react-query';
import { ListChecks, Plus, X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { count } from '../../../../src-main/lib/words';
import { api } from '../../../rpc/client';
import { offerUndo } from '../../../state/removal';
import { links } from '../../../state/route';
import { Button, IconButton } from '../../../ui/Button';
import { DataTable } from '../../../ui/DataTable';
import { ActionDialog } from '../../../ui/dialogs';
import { Badge, Empty, ErrorNote } from '../../../ui/feedback';
import { ScrollPage, Section } from '../../../ui/layout';
import type { SuiteDetail } from '../queries';
import { AddTasksDialog } from './edit-dialogs';

type Pin = SuiteDetail['tasks'][number];

async function removeTask(suite: string, task: string): Promise<void> {
  await api.suites.edit({ suite, remove: [task] });
  const entries = (await api.trash.list()).filter(({ id }) => id === `${suite}.${task}`);
  offerUndo({ trashed: entries.toSorted((a, b) => b.entry - a.entry)[0] });
}

export function SuiteTasks({ suite }: { suite: SuiteDetail }): ReactNode {
  const [adding, setAdding] = useState(false);
  const [removing, setRemoving] = useState<Pin>();
  const update = useMutation({ mutationFn: (task: string) => api.suites.edit({ suite: suite.id, add: [{ task }] }) });
  const countRollouts = (pin: Pin): number => suite.rollouts.filter(({ task }) => task === pin.task).length;
  const add = (
    <Button icon={Plus} disabled={suite.running} onClick={() => setAdding(true)}>
      Add tasks…
    </Button>
  );
  const cells = (pin: Pin): ReactNode[] => [
    <a key="task" className="link" href={links.task(pin.task, { version: pin.outdated ? pin.version : undefined })}>
      {pin.title || 'Untitled task'}
    </a>,
    <span key="version" className="row">
      <Badge>version {pin.version}</Badge>
      {pin.outdated && <Badge tone="warn">edited since</Badge>}
      {pin.outdated && countRollouts(pin) > 0 && (
        <span className="faint">Regrade the suite to move to the newest.</span>
      )}
      {pin.outdated && countRollouts(pin) === 0 && (
        <Button variant="quiet" busy={update.isPending} onClick={() => update.mutate(pin.task)}>
          Pin the newest
        </Button>
      )}
    </span>,
    countRollouts(pin),
    <IconButton
      key="remove"
      label={`Take out ${pin.title}`}
      icon={X}
      disabled={suite.running}
      onClick={() => setRemoving(pin)}
    />,
  ];
  return (
    <>
      {suite.tasks.length === 0 ? (
        <Empty icon={ListChecks} title="This suite has no tasks" actions={add} />
      ) : (
        <ScrollPage className="report-page">
          <Section
            title="Pinned tasks"
            hint="Every rollout of a task works on the version that is pinned here."
            tools={add}
          >
            <ErrorNote error={update.error} />
            <DataTable
              label="Pinned tasks"
              header={['Task', 'Version', 'Rollouts', '']}
              words={2}
              initialRows={100}
              rows={suite.tasks}
              cells={cells}
            />
          </Section>
        </ScrollPage>
      )}
      {adding && <AddTasksDialog suite={suite} onClose={() => setAdding(false)} />}
      {removing && (
        <ActionDialog
          title={`Take out ${removing.title}?`}
          description={`The suite loses it and its ${count(countRollouts(removing), 'rollout')}, which go to the trash. The task and its results stay in the library.`}
          verb="Take out"
          work={() => removeTask(suite.id, removing.task)}
          onClose={() => setRemoving(undefined)}
        />
      )}
    </>
  );
}
