import { useQuery } from '@tanstack/react-query';
import { Flower2, List, Microscope, Table } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { AuditSummary } from '../../../src-main/features/audits/shared/audit';
import { AXIS_WORDS, describeMeasure, SCORES } from '../../../src-main/features/audits/shared/measures';
import { count } from '../../../src-main/lib/words';
import { links } from '../../state/route';
import { useCreateButton } from '../../ui/Button';
import { Empty, Loaded } from '../../ui/feedback';
import { Screen, Tabs } from '../../ui/layout';
import { ListCell, type ListRow, RowList } from '../../ui/RowList';
import { SampleButton } from '../sessions/SampleButton';
import { AuditDialog } from './AuditDialog';
import { AuditGroups } from './AuditGroups';
import { AuditStateBadge } from './badges';
import { Flower } from './Profile';
import { auditQueries } from './queries';
import { RunTableSplit } from './Split';

const WIDTHS = { model: 140, judge: 190, steps: 76, scores: [64, 76, 64, 116] };

const HEADING: ListRow = {
  key: 'heading',
  content: () => (
    <>
      <span className="grow">Log</span>
      <ListCell width={WIDTHS.model}>Model</ListCell>
      <ListCell width={WIDTHS.judge}>Judge</ListCell>
      <ListCell width={WIDTHS.steps} />
      {SCORES.map((score, place) => (
        <ListCell key={score} width={WIDTHS.scores[place] ?? 0} end>
          {AXIS_WORDS[score].label}
        </ListCell>
      ))}
    </>
  ),
};

function toListRow(audit: AuditSummary): ListRow {
  const { id, title, model, judge, cheap, steps, values } = audit;
  const content = (): ReactNode => (
    <>
      <Flower values={(axis) => ({ value: values?.[axis] ?? null })} />
      <strong className="truncate" title={title}>
        {title}
      </strong>
      <AuditStateBadge {...audit} />
      <span className="grow" />
      <ListCell width={WIDTHS.model}>{model}</ListCell>
      <ListCell width={WIDTHS.judge}>{cheap ? `${judge}, cheap` : judge}</ListCell>
      <ListCell width={WIDTHS.steps} end>
        {count(steps, 'step')}
      </ListCell>
      {SCORES.map((score, place) => (
        <ListCell key={score} width={WIDTHS.scores[place] ?? 0} end>
          {values && describeMeasure(values[score])}
        </ListCell>
      ))}
    </>
  );
  return { key: id, content, open: links.audit(id) };
}

export function AuditsScreen(): ReactNode {
  const query = useQuery(auditQueries.list());
  const [starting, setStarting] = useState(false);
  const start = useCreateButton('New audit…', () => setStarting(true));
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
      {(audits) => (audits.length > 0 ? <RowList label="Audits" rows={[HEADING, ...audits.map(toListRow)]} /> : empty)}
    </Loaded>
  );
  const tabs = [
    { value: 'audits', label: 'Audits', icon: List, count: query.data?.length, content: list },
    {
      value: 'models',
      label: 'Models',
      icon: Flower2,
      content: <AuditGroups audits={query.data ?? []} empty={empty} />,
    },
    { value: 'table', label: 'Table of runs', icon: Table, content: <RunTableSplit /> },
  ];
  return (
    <Screen title="Audits" actions={start}>
      <Tabs label="Views of audits" tabs={tabs} />
      {starting && <AuditDialog onClose={() => setStarting(false)} />}
    </Screen>
  );
}
