import { type ReactNode, useState } from 'react';
import { REPORT_FORMATS, type ReportFormat } from '../../../src-main/model/report';
import { api } from '../../rpc/client';
import { useWork } from '../../rpc/useWork';
import { Choice } from '../../ui/Choice';
import { download } from '../../lib/download';
import { Dialog } from '../../ui/overlays';
import type { Source } from './source';

const FORMATS: Record<ReportFormat, { label: string; hint: string }> = {
  html: { label: 'HTML', hint: 'One file with the chart, the grid and the evidence. It needs nothing else.' },
  json: { label: 'JSON', hint: 'Every figure of the report.' },
  csv: { label: 'CSV of scores', hint: 'A row for each setup.' },
  verdicts: { label: 'CSV of verdicts', hint: 'A row for each verdict. Cutpoint can score it again.' },
};

export function ExportDialog({ source, onClose }: { source: Source; onClose: () => void }): ReactNode {
  const [format, setFormat] = useState<ReportFormat>('html');
  const [hideItems, setHideItems] = useState(false);
  const { mutate, error, isPending } = useWork(
    (call) => api.reports.render({ ...source, format, hideItems }, call).then(download),
    onClose,
  );
  return (
    <Dialog
      title="Export the report"
      description="Item text and evidence give the rubric away. Leave them out of a file that you publish."
      submit={{ label: 'Export', busy: isPending, run: mutate }}
      {...{ error, onClose }}
    >
      <fieldset className="option-rows card" aria-label="Format">
        {REPORT_FORMATS.map((one) => (
          <Choice key={one} group="format" {...FORMATS[one]} checked={one === format} onChange={() => setFormat(one)} />
        ))}
      </fieldset>
      <Choice label="Leave out item text and evidence" checked={hideItems} onChange={setHideItems} />
    </Dialog>
  );
}
