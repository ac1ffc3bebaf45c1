// Which of a change set's reports gives its outcome.
import type { LedgerRecord } from './records';

type Report = LedgerRecord<'outcome'>;

/** The report whose place in time `report` has: itself, or the original that it corrects, directly or not. */
function findOriginalReport(reports: Report[], report: Report): Report {
  const corrected = reports.find(({ id }) => id === report.corrects);
  return corrected ? findOriginalReport(reports, corrected) : report;
}

/** The newest original report, as last corrected. `reports` are oldest first. */
export function findCurrentReport(reports: Report[]): Report | undefined {
  const newest = reports.findLast(({ corrects }) => corrects === null);
  return reports.findLast((report) => findOriginalReport(reports, report) === newest);
}
