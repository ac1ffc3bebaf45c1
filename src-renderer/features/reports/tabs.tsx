import type { UseQueryResult } from '@tanstack/react-query';
import { ChartColumnDecreasing, GitCompareArrows, Grid3x3 } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Report } from '../../../src-main/features/reports/shared/report';
import type { Command } from '../../state/commands';
import { setParams } from '../../state/route';
import { Loaded } from '../../ui/feedback';
import type { Tab } from '../../ui/layout';
import { CompareSetups } from './Compare';
import { ReportOverview } from './ReportOverview';
import type { ReportSource } from './source';
import { TaskGrid } from './TaskGrid';

export const REPORT_COMMANDS: Command[] = [
  { title: 'Show the report', keys: 'p', run: () => setParams({ tab: 'report' }) },
  { title: 'Show the grid', keys: 'g', run: () => setParams({ tab: 'grid' }) },
  { title: 'Compare two setups', keys: 'c', run: () => setParams({ tab: 'compare' }) },
];

/** `empty` stands in for a report that has no run. */
export function buildReportTabs(source: ReportSource, query: UseQueryResult<Report>, empty?: ReactNode): Tab[] {
  const loaded = (show: (report: Report) => ReactNode): ReactNode => (
    <Loaded query={query} waiting="Scoring…">
      {(report) => (report.setups.length > 0 ? show(report) : empty)}
    </Loaded>
  );
  return [
    {
      value: 'report',
      label: 'Report',
      icon: ChartColumnDecreasing,
      content: loaded((report) => <ReportOverview report={report} />),
    },
    { value: 'grid', label: 'Grid', icon: Grid3x3, content: loaded((report) => <TaskGrid report={report} />) },
    {
      value: 'compare',
      label: 'Compare',
      icon: GitCompareArrows,
      content: loaded((report) => <CompareSetups {...{ source, report }} />),
    },
  ];
}
