// The report's lists of runs and items, each row of which leads on to its evidence.
import type { ReactNode } from 'react';
import {
  filterGridRuns,
  type GridRun,
  type LocatedRun,
  type Report,
  unanimousItems,
} from '../../../src-main/features/reports/shared/report';
import { href, useRoute } from '../../state/route';
import { DataTable } from '../../ui/DataTable';
import { Section } from '../../ui/layout';
import { MarkSeen } from '../results/MarkSeen';
import { linkToRun } from './source';

const FIRST_ROWS = 8;

export function MaybeLink({ to, title, children }: { to?: string; title?: string; children: ReactNode }): ReactNode {
  if (to === undefined) return <span title={title}>{children}</span>;
  return (
    <a className="link" href={to} title={title}>
      {children}
    </a>
  );
}

function Misses({ suite, run }: { suite?: string; run: LocatedRun }): ReactNode {
  if (run.error !== undefined) return <MaybeLink to={linkToRun(suite, run)}>{run.error}</MaybeLink>;
  return (
    <span className="missed-items mono">
      {run.failed.map((item) => (
        <MaybeLink
          key={item}
          to={linkToRun(suite, run, item)}
          title={run.task.items.find(({ id }) => id === item)?.text}
        >
          {item}
        </MaybeLink>
      ))}
      <MarkSeen result={run.result} shown={run.ungraded.length} />
    </span>
  );
}

interface ListProps {
  report: Report;
  title: string;
  hint: string;
}

export function RunList({ report, title, hint, test }: ListProps & { test: (run: GridRun) => boolean }): ReactNode {
  const runs = filterGridRuns(report, test);
  if (runs.length === 0) return null;
  return (
    <Section {...{ title, hint }}>
      <DataTable
        label={title}
        header={['Setup', 'Task', 'Round', 'What went wrong']}
        words={4}
        initialRows={FIRST_ROWS}
        rows={runs}
        cells={(run) => [run.setup, run.task.title, run.round, <Misses key="misses" suite={report.suite} run={run} />]}
      />
    </Section>
  );
}

export function ItemList({ report, title, hint, always }: ListProps & { always: 'pass' | 'fail' }): ReactNode {
  const { path, params } = useRoute();
  const items = unanimousItems(report, always);
  if (items.length === 0) return null;
  return (
    <Section {...{ title, hint }}>
      <DataTable
        label={title}
        header={['Task', 'Item', 'Source', 'Runs']}
        words={3}
        initialRows={FIRST_ROWS}
        rows={items}
        cells={(item) => [
          <MaybeLink key="task" to={href(path, { ...params, tab: 'grid', task: item.task.id, setup: undefined })}>
            {item.task.title}
          </MaybeLink>,
          item.text ?? item.id,
          item.source,
          item[always],
        ]}
      />
    </Section>
  );
}
