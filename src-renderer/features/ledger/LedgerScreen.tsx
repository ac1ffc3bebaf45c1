import { useQuery } from '@tanstack/react-query';
import { BookOpenText, Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { count } from '../../../src-main/model/words';
import { type Answer, api } from '../../rpc/client';
import { useWork } from '../../rpc/useWork';
import { useCommands } from '../../state/commands';
import { links, navigate } from '../../state/route';
import { Button } from '../../ui/Button';
import { Badge, Empty, ErrorNote, Loaded } from '../../ui/feedback';
import { TextField } from '../../ui/fields';
import { Screen } from '../../ui/layout';
import { Dialog } from '../../ui/overlays';
import { Cell, type ListRow, RowList } from '../../ui/RowList';
import { useForm } from './form';
import { Held, State } from './labels';
import { CONTEXT_FIELD } from './project-dialogs';
import { read } from './queries';

function NewProjectDialog({ onClose }: { onClose: () => void }): ReactNode {
  const [values, bind] = useForm({ name: '', context: '' });
  const { mutate, error, isPending } = useWork(
    () => api.ledger.addProject(values),
    ({ id }) => navigate(links.project(id)),
  );
  const submit = { label: 'Start', busy: isPending, disabled: values.name.trim() === '', run: mutate };
  return (
    <Dialog
      title="New project"
      description="Hypotheses and results both need a review, until you turn a gate off."
      {...{ submit, error, onClose }}
    >
      <TextField label="Name" {...bind('name')} />
      <TextField {...CONTEXT_FIELD} {...bind('context')} />
    </Dialog>
  );
}

function rowOf(project: Answer<typeof api.ledger.projects>[number]): ListRow {
  const { id, name, state, hold, scripted, objectives, leases, review, accepted, adopted } = project;
  const content = (): ReactNode => (
    <>
      <BookOpenText />
      <strong className="truncate">{name}</strong>
      {scripted && <Badge>scripted</Badge>}
      {state !== 'active' && <State is={state} />}
      <Held hold={hold} />
      <span className="grow" />
      {review > 0 && <Badge tone="warn">{review.toLocaleString('en')} to review</Badge>}
      {[
        count(objectives, 'objective'),
        count(leases, 'live lease'),
        count(accepted, 'accepted', 'accepted'),
        count(adopted, 'adopted', 'adopted'),
      ].map((words) => (
        <Cell key={words} width={100} end>
          {words}
        </Cell>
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
  useCommands([{ title: 'New project…', keys: 'n', run: () => setAdding(true) }]);
  const add = (
    <Button variant="primary" icon={Plus} keys="n" onClick={() => setAdding(true)}>
      New project…
    </Button>
  );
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
      <Loaded query={useQuery(read.projects())}>
        {(projects) => (projects.length > 0 ? <RowList label="Projects" rows={projects.map(rowOf)} /> : empty)}
      </Loaded>
      {adding && <NewProjectDialog onClose={() => setAdding(false)} />}
    </Screen>
  );
}
