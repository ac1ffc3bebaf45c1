import { useQuery } from '@tanstack/react-query';
import { Bot, FlaskConical } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { groupsTable } from '../../../src-main/features/studies/shared/tables';
import { count } from '../../../src-main/lib/words';
import { describeAge } from '../../lib/time';
import type { api, RouteOutput } from '../../rpc/client';
import { links } from '../../state/route';
import { useCreateButton } from '../../ui/Button';
import { Badge, Empty, Loaded } from '../../ui/feedback';
import { Screen, ScrollPage, Tabs } from '../../ui/layout';
import { ListCell, type ListRow, RowList } from '../../ui/RowList';
import { SampleButton } from '../sessions/SampleButton';
import { NewStudyDialog } from './NewStudyDialog';
import { TableSection } from './parts';
import { episodeQueries, studyQueries } from './queries';

type Summary = RouteOutput<typeof api.studies.list>[number];

function toListRow({ id, name, source, options, measured, episodes, running, created }: Summary): ListRow {
  const content = (): ReactNode => (
    <>
      <FlaskConical />
      <strong className="truncate">{name}</strong>
      <Badge>{source.kind}</Badge>
      {running && <Badge tone="accent">running</Badge>}
      <span className="grow" />
      <ListCell width={320}>{options.map((option) => option.name).join(', ')}</ListCell>
      <ListCell width={140}>{`${measured} of ${2 ** options.length} measured`}</ListCell>
      <ListCell width={90}>{episodes > 0 && count(episodes, 'episode')}</ListCell>
      <ListCell width={100} end>
        {describeAge(created)}
      </ListCell>
    </>
  );
  return { key: id, open: links.study(id), content };
}

function AllAgents(): ReactNode {
  return (
    <Loaded query={useQuery(episodeQueries.summary({}))}>
      {(groups) => (
        <ScrollPage className="study-page">
          <TableSection table={groupsTable(groups)} words={2}>
            <p className="faint">Averaged within each data source, then within each family, and then over families.</p>
          </TableSection>
        </ScrollPage>
      )}
    </Loaded>
  );
}

function StudyList({ studies }: { studies: Summary[] }): ReactNode {
  const list = <RowList label="Studies" rows={studies.map(toListRow)} />;
  if (studies.every(({ episodes }) => episodes === 0)) return list;
  const tabs = [
    { value: 'studies', label: 'Studies', icon: FlaskConical, count: studies.length, content: list },
    { value: 'agents', label: 'Agents, over all studies', icon: Bot, content: <AllAgents /> },
  ];
  return <Tabs label="Studies" tabs={tabs} />;
}

export function StudiesScreen(): ReactNode {
  const query = useQuery({ ...studyQueries.list(), refetchOnMount: 'always' });
  const [creating, setCreating] = useState(false);
  const create = useCreateButton('New study…', () => setCreating(true));
  const empty = (
    <Empty
      icon={FlaskConical}
      title="No studies yet"
      actions={
        <>
          {create}
          <SampleButton />
        </>
      }
    >
      A study finds out which of your changes helped, in few runs, and whether an agent can tell. The sample comes with
      one.
    </Empty>
  );
  return (
    <Screen title="Studies" actions={query.data?.length !== 0 && create}>
      <Loaded query={query}>{(studies) => (studies.length > 0 ? <StudyList studies={studies} /> : empty)}</Loaded>
      {creating && <NewStudyDialog onClose={() => setCreating(false)} />}
    </Screen>
  );
}
