// The layout of an audit's "best so far" chart. The page and the HTML export add only their own links and styles.
import { scaleLinear } from 'd3-scale';
import type { AssignedResult, AuditReport } from './audit';
import { bestPath, RESULT_MARKS, resultMarks } from './shapes';

interface ResultsFrame {
  /** The steps that are shown, and where each lies. */
  first: number;
  last: number;
  x: (step: number) => number;
  /** The y of the best result, of the worst, and of the row of invalid results. */
  top: number;
  bottom: number;
  foot: number;
}

interface ResultsLayout {
  labels: { y: number; text: string }[];
  path: string;
  dots: { result: AssignedResult; x: number; y: number; mark: string; tooltip: string }[];
}

/** Better is always up. Invalid results lie along the foot, whatever their value. */
export function layOutResults(
  { rows, better, margin }: NonNullable<AuditReport['results']>,
  { first, last, x, top, bottom, foot }: ResultsFrame,
): ResultsLayout {
  const values = rows.flatMap(({ valid, value }) => (valid && value !== null ? value : [])).sort((a, b) => a - b);
  const extremes = [values[0] ?? 0, values.at(-1) ?? 0];
  const y = scaleLinear(extremes, better === 'higher' ? [bottom, top] : [top, bottom]);
  const marks = resultMarks(rows);
  const reached = rows.filter(({ step }) => step <= last);
  return {
    labels: [...new Set(extremes)].map((value) => ({ y: y(value) + 4, text: String(Number(value.toPrecision(5))) })),
    path: bestPath(reached, margin !== undefined, (step) => x(Math.max(first, step)), y, last),
    dots: rows.flatMap((result, index) => {
      const { step, value, valid } = result;
      if (step < first || step > last) return [];
      const mark = marks[index] ?? 'plain';
      const tooltip = `Step ${step}: ${value ?? 'no value'}, ${RESULT_MARKS[mark]}`;
      return { result, x: x(step), y: valid && value !== null ? y(value) : foot, mark, tooltip };
    }),
  };
}
