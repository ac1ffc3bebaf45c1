import { ChartLine } from 'lucide-react';
import type { ReactNode } from 'react';
import { describeTimeUsed } from '../../../src-main/features/audits/shared/findings';
import type { IndexedReport } from '../../../src-main/features/audits/shared/lists';
import { sum } from '../../../src-main/lib/statistics';
import { Button } from '../../ui/Button';
import { Section } from '../../ui/layout';
import { CountList, toFindingRows } from './Counts';
import { AuditProfile, type AxisValues } from './Profile';
import { openList, useOpenList } from './selection';

interface AuditMeasuresProps {
  report: IndexedReport;
  onAddResults: () => void;
}

export function AuditMeasures({ report, onAddResults }: AuditMeasuresProps): ReactNode {
  const { scores, habits, findings, time, results, nodes, dropped, corrections } = report;
  const opening = { selected: useOpenList(), onOpen: openList };
  const values: AxisValues = (axis) => [...scores, ...habits].find(({ name }) => name === axis) ?? { value: null };
  const ideas = nodes.filter(({ kind }) => kind === 'idea').length;
  const read = [
    { key: 'ideas', label: 'Ideas', figure: ideas },
    { key: 'nodes', label: 'Acts and stances', figure: nodes.length - ideas },
    ...(results ? [{ key: 'results', label: 'Logged results', figure: results.rows.length }] : []),
    { key: 'dropped', label: 'Dropped', figure: sum(Object.values(dropped.counts)) },
    { key: 'corrections', label: 'Corrected by a person', figure: corrections.length },
  ];
  return (
    <div className="audit-measures scroll stack">
      <AuditProfile values={values} {...opening} />
      <Section title="Claims against results">
        <CountList rows={toFindingRows(findings)} {...opening}>
          <p>
            <span className="grow">Time used</span>
            {describeTimeUsed(time)}
          </p>
        </CountList>
        {!results && (
          <Button icon={ChartLine} onClick={onAddResults}>
            Add results, to see which wins were real…
          </Button>
        )}
      </Section>
      <Section title="What was read">
        <CountList rows={read} {...opening} />
      </Section>
    </div>
  );
}
