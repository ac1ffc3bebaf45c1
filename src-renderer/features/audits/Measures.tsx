import { ChartLine } from 'lucide-react';
import type { ReactNode } from 'react';
import { describeTime } from '../../../src-main/model/audit/findings';
import { Button } from '../../ui/Button';
import { Section } from '../../ui/layout';
import { Counts, findingRows } from './Counts';
import { Profile, type Values } from './Profile';
import { openList, type Report, useOpenList } from './selection';

export function Measures({ report, onAddResults }: { report: Report; onAddResults: () => void }): ReactNode {
  const { scores, habits, findings, time, results, nodes, dropped, corrections } = report;
  const opening = { selected: useOpenList(), onOpen: openList };
  const values: Values = (axis) => [...scores, ...habits].find(({ name }) => name === axis) ?? { value: null };
  const ideas = nodes.filter(({ kind }) => kind === 'idea').length;
  const read = [
    { key: 'ideas', label: 'Ideas', figure: ideas },
    { key: 'nodes', label: 'Acts and stances', figure: nodes.length - ideas },
    ...(results ? [{ key: 'results', label: 'Logged results', figure: results.rows.length }] : []),
    { key: 'dropped', label: 'Dropped', figure: Object.values(dropped.counts).reduce((a, b) => a + b) },
    { key: 'corrections', label: 'Corrected by a person', figure: corrections.length },
  ];
  return (
    <div className="audit-measures scroll stack">
      <Profile values={values} {...opening} />
      <Section title="Claims against results">
        <Counts rows={findingRows(findings)} {...opening}>
          <p>
            <span className="grow">Time used</span>
            {describeTime(time)}
          </p>
        </Counts>
        {!results && (
          <Button icon={ChartLine} onClick={onAddResults}>
            Add results, to see which wins were real…
          </Button>
        )}
      </Section>
      <Section title="What was read">
        <Counts rows={read} {...opening} />
      </Section>
    </div>
  );
}
