// Converts measurements from their own unit to the utilities that estimators work on: about 0 to 1, higher is better.
import { allCells, cellOf, type Direction, maskOf, type Range, type Rule } from '../model/effects';
import { CutpointError } from '../model/errors';
import type { Measurement } from '../model/study';
import { count, listSome } from '../model/words';
import { mean } from '../reports/statistics';

/** Utilities that differ by no more than this are equal. */
export const TINY = 1e-12;

/** Values by cell, in the order in which they were bought. */
export type Observed = ReadonlyMap<number, number>;

/** A missing cell is NaN, so that it spoils whatever is computed from it and never passes for zero. */
export const at = (values: readonly number[], index: number): number => values[index] ?? NaN;

export interface Scale {
  direction: Direction;
  /** The values that become the utilities 0 and 1. */
  range: Range;
  /** No value can lie outside the range, so predictions are clipped to it. */
  bounded: boolean;
}

/** On a scale of 0 to 1, values below this would be lost in the estimators' rounding. */
const MIN_SHARE = 1e-3;

/** The observed extremes are not bounds: clipping to them would forbid predicting anything better. */
export function scaleOf(values: number[], { direction, range }: { direction: Direction; range?: Range }): Scale {
  const outside = ([low, high]: Range): boolean => values.some((value) => value < low || value > high);
  const low = Math.min(...values);
  const high = Math.max(...values);
  const usual: Range | undefined = high > 0 && high < MIN_SHARE ? undefined : [0, 1];
  const stated = [range, usual].find((one) => one && !outside(one));
  if (stated) return { direction, range: stated, bounded: true };
  return { direction, range: [low, high > low ? high : low + Math.max(1, Math.abs(low))], bounded: false };
}

export function requireWithin(range: Range, measurements: Pick<Measurement, 'mask' | 'value'>[]): void {
  const stray = measurements.find(({ value = NaN }) => value < range[0] || value > range[1]);
  if (!stray) return;
  throw new CutpointError(
    'bad-input',
    `The value of ${stray.mask}, ${stray.value}, is outside the range ${range.join(' to ')}.`,
  );
}

export const spanOf = ({ range: [low, high] }: Scale): number => high - low;

export const utilityOf = (scale: Scale, value: number): number =>
  (scale.direction === 'maximize' ? value - scale.range[0] : scale.range[1] - value) / spanOf(scale);

export const valueOf = (scale: Scale, utility: number): number =>
  scale.direction === 'maximize' ? scale.range[0] + utility * spanOf(scale) : scale.range[1] - utility * spanOf(scale);

export const utilitiesOf = (scale: Scale, values: Observed): Observed =>
  new Map([...values].map(([cell, value]) => [cell, utilityOf(scale, value)]));

/** The values of each configuration that has any. */
export function repeatsOf(measurements: Measurement[], d: number): Map<number, number[]> {
  const repeats = new Map<number, number[]>();
  for (const { mask, value } of measurements) {
    const cell = cellOf(mask, d);
    if (value !== undefined) repeats.set(cell, [...(repeats.get(cell) ?? []), value]);
  }
  return repeats;
}

/** Repeats that agree keep their exact value, which summing would round. */
export const meansOf = (repeats: Map<number, number[]>): Observed =>
  new Map([...repeats].map(([cell, values]) => [cell, new Set(values).size === 1 ? at(values, 0) : mean(values)]));

/** A fully measured grid, which a method or an agent is scored against. */
export interface Reference {
  d: number;
  /** Indexed by cell, in their own unit. */
  values: number[];
  scale: Scale;
  rules: Rule[];
}

export function referenceOf(
  surface: { options: unknown[]; direction: Direction; range?: Range },
  measurements: Measurement[],
  rules: Rule[],
): Reference {
  const d = surface.options.length;
  const means = meansOf(repeatsOf(measurements, d));
  const missing = allCells(d).flatMap((cell) => (means.has(cell) ? [] : maskOf(cell, d)));
  if (missing.length > 0) {
    throw new CutpointError(
      'bad-input',
      `Scoring needs the whole grid, and there is no value for ${count(missing.length, 'configuration')}: ${listSome(missing)}.`,
    );
  }
  const values = allCells(d).map((cell) => means.get(cell) ?? NaN);
  return { d, values, scale: scaleOf(values, surface), rules };
}
