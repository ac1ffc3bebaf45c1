// A report's tables as lines of a terminal.
import { table } from '../../../cli/terminal';
import type { ReportTable } from '../shared/report-tables';

/** A titled table, or nothing if it has no rows. A list is cut off after `max` rows. */
export function reportTableLines(source: ReportTable, max = Infinity): string[] {
  const { title, note, header, rows, isList, findings = [] } = source;
  if (rows.length === 0) return [];
  const shown = isList ? rows.slice(0, max) : rows;
  const rest = rows.length - shown.length;
  return [
    ...['', title, note],
    ...table([header, ...shown]).map((line) => `  ${line}`),
    ...(rest > 0 ? [`  and ${rest} more, which --all lists`] : []),
    ...findings,
  ];
}
