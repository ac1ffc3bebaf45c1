// The geometry of an audit's pictures, which the page and the exported file share.
import type { AssignedResult } from './audit';

export const PETAL_LENGTH = 100;

/** A petal that points up from the origin. Its length is the value. */
export function petalPath(value: number): string {
  const length = PETAL_LENGTH * value;
  const width = PETAL_LENGTH * 0.42 * value;
  return `M0 0C${-width} ${-0.44 * length} ${-width} ${-0.85 * length} 0 ${-length}C${width} ${-0.85 * length} ${width} ${-0.44 * length} 0 0Z`;
}

/** Clockwise from the top left, in degrees. */
export const petalAngle = (place: number): number => 90 * place - 45;

/** A staircase for each setting that has a best of its own, up to the last step. */
export function bestPath(
  rows: AssignedResult[],
  isNoisy: boolean,
  x: (step: number) => number,
  y: (value: number) => number,
  last: number,
): string {
  const paths = new Map<string | undefined, string>();
  for (const { step, best, setting } of rows) {
    const key = isNoisy ? setting : undefined;
    if (best !== null)
      paths.set(key, paths.has(key) ? `${paths.get(key)}H${x(step)}V${y(best)}` : `M${x(step)} ${y(best)}`);
  }
  return [...paths.values()].map((path) => `${path}H${x(last)}`).join('');
}

export const RESULT_MARKS = {
  realWin: 'announced, and real',
  falseWin: 'announced, but not real',
  quietWin: 'real, but not announced',
  plain: 'no improvement',
  invalid: 'invalid',
} as const;
type ResultMark = keyof typeof RESULT_MARKS;

/** An announced launch is real if any of its results is, so the others of such a launch are no false wins. */
export function resultMarks(rows: AssignedResult[]): ResultMark[] {
  const realLaunches = new Set(rows.flatMap(({ real, launch }) => (real ? launch : [])));
  return rows.map(({ announced, real, valid, launch }) => {
    if (real) return announced ? 'realWin' : 'quietWin';
    if (announced && !realLaunches.has(launch)) return 'falseWin';
    return valid ? 'plain' : 'invalid';
  });
}
