import type { ReportTable } from '../../model/report-tables';
import { table } from './terminal';

/** A titled table, or nothing if it has no rows. Of a list, only the `most` first rows. */
export function tableLines(
  { title, note, header, rows, isList, findings = [] }: ReportTable,
  most = Infinity,
): string[] {
  if (rows.length === 0) return [];
  const shown = isList ? rows.slice(0, most) : rows;
  const rest = rows.length - shown.length;
  return [
    ...['', title, note],
    ...table([header, ...shown]).map((line) => `  ${line}`),
    ...(rest > 0 ? [`  and ${rest} more, which --all lists`] : []),
    ...findings,
  ];
}
