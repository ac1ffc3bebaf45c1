// Renders a report in one of the export formats.
import { renderScoresCsv, renderVerdictsCsv } from './csv';
import { renderReportPage } from './html/page';
import { toFileStem } from './report-file';
import type { RunSet } from './runs';
import type { Report, ReportFormat } from './shared/report';

export interface RenderedFile {
  /** A file name to offer, and the media type. */
  name: string;
  type: string;
  text: string;
}

export function renderReport(report: Report, set: RunSet, format: ReportFormat): RenderedFile {
  const stem = toFileStem(report.title.replace(/\.[ct]sv$/i, '')) ?? 'suite';
  switch (format) {
    case 'html':
      return { name: `${stem}-report.html`, type: 'text/html', text: renderReportPage(report, set.runs) };
    case 'json':
      return { name: `${stem}-report.json`, type: 'application/json', text: `${JSON.stringify(report, null, 2)}\n` };
    case 'csv':
      return { name: `${stem}-scores.csv`, type: 'text/csv', text: renderScoresCsv(report) };
    case 'verdicts':
      return { name: `${stem}-verdicts.csv`, type: 'text/csv', text: renderVerdictsCsv(set) };
  }
}
