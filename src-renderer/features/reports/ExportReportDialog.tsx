import { type ReactNode, useState } from 'react';
import type { ReportFormat } from '../../../src-main/features/reports/shared/report';
import { api } from '../../rpc/client';
import { Choice } from '../../ui/Choice';
import { DownloadDialog } from '../../ui/dialogs';
import type { ReportSource } from './source';

const FORMATS: Record<ReportFormat, { label: string; hint: string }> = {
  html: { label: 'HTML', hint: 'One file with the chart, the grid and the evidence. It needs nothing else.' },
  json: { label: 'JSON', hint: 'Every figure of the report.' },
  csv: { label: 'CSV of scores', hint: 'A row for each setup.' },
  verdicts: { label: 'CSV of verdicts', hint: 'A row for each verdict. Cutpoint can score it again.' },
};

export function ExportReportDialog({ source, onClose }: { source: ReportSource; onClose: () => void }): ReactNode {
  const [hideItems, setHideItems] = useState(false);
  return (
    <DownloadDialog
      title="Export the report"
      description="Item text and evidence give the rubric away. Leave them out of a file that you publish."
      formats={FORMATS}
      render={(format, call) => api.reports.render({ ...source, format, hideItems }, call)}
      onClose={onClose}
    >
      <Choice label="Leave out item text and evidence" checked={hideItems} onChange={setHideItems} />
    </DownloadDialog>
  );
}
