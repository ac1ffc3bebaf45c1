import { useQuery } from '@tanstack/react-query';
import { BookOpenText } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { count } from '../../../src-main/lib/words';
import { api, type RouteOutput } from '../../rpc/client';
import { useWork } from '../../rpc/useWork';
import { links, navigate } from '../../state/route';
import { Button, useCreateButton } from '../../ui/Button';
import { ActionDialog } from '../../ui/dialogs';
import { Badge, Empty, ErrorNote, Loaded } from '../../ui/feedback';
import { TextField } from '../../ui/fields';
import { Screen } from '../../ui/layout';
import { ListCell, type ListRow, RowList } from '../../ui/RowList';
import { useForm } from '../../ui/useForm';
import { HoldBadge, RecordState } from './labels';
import { CONTEXT_FIELD } from './project-dialogs';
import { ledgerQueries } from './queries';

function NewProjectDialog({ onClose }: { onClose: () => void }): ReactNode {
  const [values, bind] = useForm({ name: '', context: '' });
  return (
    <ActionDialog
      title="New project"
      description="Hypotheses and results both need a review, until you turn a gate off."
      verb="Start"
      disabled={values.name.trim() === ''}
      work={() => api.ledger.addProject(values)}
      onDone={({ id }) => navigate(links.project(id))}
      onClose={onClose}
    >
      <TextField label="Name" {...bind('name')} />
      <TextField {...CONTEXT_FIELD} {...bind('context')} />
    </ActionDialog>
  );
}

function toListRow(project: RouteOutput<typeof api.ledger.projects>[number]): ListRow {
  const { id, name, state, hold, scripted, objectives, leases, review, accepted, adopted } = project;
  const content = (): ReactNode => (
    <>
      <BookOpenText />
      <strong className="truncate">{name}</strong>
      {scripted && <Badge>scripted</Badge>}
      {state !== 'active' && <RecordState is={state} />}
      <HoldBadge hold={hold} />
      <span className="grow" />
      {review > 0 && <Badge tone="warn">{review.toLocaleString('en')} to review</Badge>}
      {[
        count(objectives, 'objective'),
        count(leases, 'live lease'),
        count(accepted, 'accepted', 'accepted'),
        count(adopted, 'adopted', 'adopted'),
      ].map((words) => (
        <ListCell key={words} width={100} end>
          {words}
        </ListCell>
      ))}
    </>
  );
  return { key: id, content, open: links.project(id) };
}

export function LedgerScreen(): ReactNode {
  const [adding, setAdding] = useState(false);
  const sample = useWork(
    (call) => api.sample.open(undefined, call),
    ({ project }) => navigate(links.project(project)),
  );
  const add = useCreateButton('New project…', () => setAdding(true));
  const empty = (
    <Empty
      icon={BookOpenText}
      title="No research project yet"
      actions={
        <>
          {add}
          <Button busy={sample.isPending} onClick={() => sample.mutate()}>
            Open the sample project
          </Button>
        </>
      }
    >
      A project is one shared record for agents that improve something: what was proposed, tried, measured, accepted,
      and in the end adopted or declined.
    </Empty>
  );
  return (
    <Screen title="Ledger" actions={add}>
      <div className="banners">
        <ErrorNote error={sample.error} />
      </div>
      <Loaded query={useQuery(ledgerQueries.projects())}>
        {(projects) => (projects.length > 0 ? <RowList label="Projects" rows={projects.map(toListRow)} /> : empty)}
      </Loaded>
      {adding && <NewProjectDialog onClose={() => setAdding(false)} />}
    </Screen>
  );
}
