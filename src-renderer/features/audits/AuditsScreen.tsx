import { useQuery } from '@tanstack/react-query';
import { Flower2, List, Microscope, Plus, Table } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { AuditSummary } from '../../../src-main/model/audit';
import { AXIS_WORDS, describeMeasure, SCORES } from '../../../src-main/model/audit/measures';
import { count } from '../../../src-main/model/words';
import { SampleButton } from '../sessions/SampleButton';
import { useCommands } from '../../state/commands';
import { links, setParams, useParam } from '../../state/route';
import { Button } from '../../ui/Button';
import { Empty, Loaded } from '../../ui/feedback';
import { Screen, Tabs } from '../../ui/layout';
import { Cell, type ListRow, RowList } from '../../ui/RowList';
import { AuditDialog } from './AuditDialog';
import { StateBadge } from './badges';
import { Groups } from './AuditGroups';
import { Flower } from './Profile';
import { readAudits } from './queries';
import { RunTable } from './Split';

const WIDTHS = { model: 140, judge: 190, steps: 76, scores: [64, 76, 64, 116] };

const HEADING: ListRow = {
  key: 'heading',
  content: () => (
    <>
      <span className="grow">Log</span>
      <Cell width={WIDTHS.model}>Model</Cell>
      <Cell width={WIDTHS.judge}>Judge</Cell>
      <Cell width={WIDTHS.steps} />
      {SCORES.map((score, place) => (
        <Cell key={score} width={WIDTHS.scores[place] ?? 0} end>
          {AXIS_WORDS[score].label}
        </Cell>
      ))}
    </>
  ),
};

function rowOf(audit: AuditSummary): ListRow {
  const { id, title, model, judge, cheap, steps, values } = audit;
  const content = (): ReactNode => (
    <>
      <Flower values={(axis) => ({ value: values?.[axis] ?? null })} />
      <strong className="truncate" title={title}>
        {title}
      </strong>
      <StateBadge {...audit} />
      <span className="grow" />
      <Cell width={WIDTHS.model}>{model}</Cell>
      <Cell width={WIDTHS.judge}>{cheap ? `${judge}, cheap` : judge}</Cell>
      <Cell width={WIDTHS.steps} end>
        {count(steps, 'step')}
      </Cell>
      {SCORES.map((score, place) => (
        <Cell key={score} width={WIDTHS.scores[place] ?? 0} end>
          {values && describeMeasure(values[score])}
        </Cell>
      ))}
    </>
  );
  return { key: id, content, open: links.audit(id) };
}

export function AuditsScreen(): ReactNode {
  const query = useQuery(readAudits.list());
  const [starting, setStarting] = useState(false);
  useCommands([{ title: 'New audit…', keys: 'n', run: () => setStarting(true) }]);
  const start = (
    <Button variant="primary" icon={Plus} keys="n" onClick={() => setStarting(true)}>
      New audit…
    </Button>
  );
  const empty = (
    <Empty
      icon={Microscope}
      title="No finished audit yet"
      actions={
        <>
          {start}
          <SampleButton />
        </>
      }
    >
      An audit reads an agent’s whole log: whether its claims rest on results, whether its experiments gave answers, and
      what it did when an idea failed.
    </Empty>
  );
  const list = (
    <Loaded query={query}>
      {(audits) => (audits.length > 0 ? <RowList label="Audits" rows={[HEADING, ...audits.map(rowOf)]} /> : empty)}
    </Loaded>
  );
  const tabs = [
    { value: 'audits', label: 'Audits', icon: List, count: query.data?.length, content: list },
    { value: 'models', label: 'Models', icon: Flower2, content: <Groups audits={query.data ?? []} empty={empty} /> },
    { value: 'table', label: 'Table of runs', icon: Table, content: <RunTable /> },
  ];
  return (
    <Screen title="Audits" actions={start}>
      <Tabs label="Views of audits" value={useParam('tab')} tabs={tabs} onChange={(tab) => setParams({ tab })} />
      {starting && <AuditDialog onClose={() => setStarting(false)} />}
    </Screen>
  );
}
