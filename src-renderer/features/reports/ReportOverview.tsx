import { type ReactNode, useMemo } from 'react';
import type { Report } from '../../../src-main/features/reports/shared/report';
import { buildReportTables, type ReportTable } from '../../../src-main/features/reports/shared/report-tables';
import { DataTable } from '../../ui/DataTable';
import { Warnings } from '../../ui/dialogs';
import { ScrollPage, Section } from '../../ui/layout';
import { DropChart } from './DropChart';
import { ItemList, RunList } from './lists';
import { SliceTable } from './Slices';

interface TableSectionProps {
  report: Report;
  table: ReportTable;
  children?: ReactNode;
}

function TableSection({ report, table, children }: TableSectionProps): ReactNode {
  const { title, note, header, rows, findings, words, breakdown } = table;
  return (
    <Section title={title} hint={note}>
      {children}
      {breakdown ? (
        <SliceTable setups={report.setups} by={breakdown} />
      ) : (
        <DataTable label={title} cells={(row) => row} {...{ header, rows, words }} />
      )}
      {findings && (
        <ul className="report-findings">
          {findings.map((finding) => (
            <li key={finding}>{finding}</li>
          ))}
        </ul>
      )}
    </Section>
  );
}

/** Shows the same tables as the terminal and the HTML file, but draws the breakdowns and the lists in its own way. */
export function ReportOverview({ report }: { report: Report }): ReactNode {
  const [headline, ...tables] = useMemo(() => buildReportTables(report).filter(({ isList }) => !isList), [report]);
  return (
    <ScrollPage className="report-page" tabIndex={0}>
      {report.warnings.length > 0 && (
        <div className="stack">
          <Warnings warnings={report.warnings} />
        </div>
      )}
      {headline && (
        <TableSection report={report} table={headline}>
          <DropChart setups={report.setups} />
        </TableSection>
      )}
      <RunList
        report={report}
        title="Did what was asked, but broke the context"
        hint="They pass every contract and norm item, and fail an inherited or anchored one."
        test={(run) => run.brokeContext}
      />
      {tables.map((table) => (
        <TableSection key={table.title} report={report} table={table} />
      ))}
      <RunList
        report={report}
        title="Near misses"
        hint="Runs that fail only one or two items."
        test={(run) => run.nearMiss}
      />
      <ItemList
        report={report}
        title="Items that every run fails"
        hint="Check that they are fair. Controls do not count."
        always="fail"
      />
      <ItemList
        report={report}
        title="Items that every run passes"
        hint="They tell no setup from another. Controls do not count."
        always="pass"
      />
      <RunList
        report={report}
        title="Errors"
        hint="These runs are in no score."
        test={(run) => run.outcome === 'error'}
      />
    </ScrollPage>
  );
}
