import { useQuery } from '@tanstack/react-query';
import { Bot, FlaskConical, Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { groupsTable } from '../../../src-main/model/study/tables';
import { count } from '../../../src-main/model/words';
import type { Answer, api } from '../../rpc/client';
import { SampleButton } from '../sessions/SampleButton';
import { useCommands } from '../../state/commands';
import { links, setParams, useParam } from '../../state/route';
import { Button } from '../../ui/Button';
import { Badge, Empty, Loaded } from '../../ui/feedback';
import { Screen, Tabs } from '../../ui/layout';
import { Cell, type ListRow, RowList } from '../../ui/RowList';
import { describeAge } from '../../lib/time';
import { NewStudyDialog } from './NewStudyDialog';
import { TableSection } from './parts';
import { readStudies } from './queries';

type Summary = Answer<typeof api.studies.list>[number];

function rowOf({ id, name, source, options, measured, episodes, running, created }: Summary): ListRow {
  const content = (): ReactNode => (
    <>
      <FlaskConical />
      <strong className="truncate">{name}</strong>
      <Badge>{source.kind}</Badge>
      {running && <Badge tone="accent">running</Badge>}
      <span className="grow" />
      <Cell width={320}>{options.map((option) => option.name).join(', ')}</Cell>
      <Cell width={140}>{`${measured} of ${2 ** options.length} measured`}</Cell>
      <Cell width={90}>{episodes > 0 && count(episodes, 'episode')}</Cell>
      <Cell width={100} end>
        {describeAge(created)}
      </Cell>
    </>
  );
  return { key: id, open: links.study(id), content };
}

function AllAgents(): ReactNode {
  return (
    <Loaded query={useQuery(readStudies.summary())}>
      {(groups) => (
        <div className="scroll">
          <div className="study-page">
            <TableSection table={groupsTable(groups)} words={2}>
              <p className="faint">
                Averaged within each data source, then within each family, and then over families.
              </p>
            </TableSection>
          </div>
        </div>
      )}
    </Loaded>
  );
}

function StudyList({ studies }: { studies: Summary[] }): ReactNode {
  const tab = useParam('tab');
  const list = <RowList label="Studies" rows={studies.map(rowOf)} />;
  if (studies.every(({ episodes }) => episodes === 0)) return list;
  const tabs = [
    { value: 'studies', label: 'Studies', icon: FlaskConical, count: studies.length, content: list },
    { value: 'agents', label: 'Agents, over all studies', icon: Bot, content: <AllAgents /> },
  ];
  return <Tabs label="Studies" value={tab} tabs={tabs} onChange={(value) => setParams({ tab: value })} />;
}

export function StudiesScreen(): ReactNode {
  const query = useQuery({ ...readStudies.list(), refetchOnMount: 'always' });
  const [creating, setCreating] = useState(false);
  useCommands([{ title: 'New study…', keys: 'n', run: () => setCreating(true) }]);
  const create = (
    <Button variant="primary" icon={Plus} keys="n" onClick={() => setCreating(true)}>
      New study…
    </Button>
  );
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
