// Converts measurements from their own unit to the utilities that estimators work on: about 0 to 1, higher is better.
import { badInput } from '../../../lib/errors';
import { mean } from '../../../lib/statistics';
import { count, listSome } from '../../../lib/words';
import {
  allCells,
  type Direction,
  type EquivalenceRule,
  parseMask,
  toMask,
  type ValueRange,
} from '../shared/configurations';
import type { Measurement } from '../shared/study';

/** Utilities that differ by no more than this are equal. */
export const UTILITY_EPSILON = 1e-12;

/** Values by cell, in the order in which they were bought. */
export type CellValues = ReadonlyMap<number, number>;

/** A missing cell is NaN, so that it spoils whatever is computed from it and never passes for zero. */
export const valueAt = (values: readonly number[], index: number): number => values[index] ?? NaN;

export interface UtilityScale {
  direction: Direction;
  /** The values that become the utilities 0 and 1. */
  range: ValueRange;
  /** No value can lie outside the range, so predictions are clipped to it. */
  bounded: boolean;
}

/** On a scale of 0 to 1, values below this would be lost in the estimators' rounding. */
const MIN_SHARE = 1e-3;

/** The observed extremes are not bounds: clipping to them would forbid predicting anything better. */
export function chooseScale(
  values: number[],
  { direction, range }: { direction: Direction; range?: ValueRange },
): UtilityScale {
  const outside = ([low, high]: ValueRange): boolean => values.some((value) => value < low || value > high);
  const low = Math.min(...values);
  const high = Math.max(...values);
  const usual: ValueRange | undefined = high > 0 && high < MIN_SHARE ? undefined : [0, 1];
  const stated = [range, usual].find((bounds) => bounds && !outside(bounds));
  if (stated) return { direction, range: stated, bounded: true };
  return { direction, range: [low, high > low ? high : low + Math.max(1, Math.abs(low))], bounded: false };
}

export function requireWithinRange(range: ValueRange, measurements: Pick<Measurement, 'mask' | 'value'>[]): void {
  const stray = measurements.find(({ value = NaN }) => value < range[0] || value > range[1]);
  if (!stray) return;
  throw badInput(`The value of ${stray.mask}, ${stray.value}, is outside the range ${range.join(' to ')}.`);
}

export const scaleSpan = ({ range: [low, high] }: UtilityScale): number => high - low;

export const toUtility = (scale: UtilityScale, value: number): number =>
  (scale.direction === 'maximize' ? value - scale.range[0] : scale.range[1] - value) / scaleSpan(scale);

export const fromUtility = (scale: UtilityScale, utility: number): number =>
  scale.direction === 'maximize'
    ? scale.range[0] + utility * scaleSpan(scale)
    : scale.range[1] - utility * scaleSpan(scale);

export const toUtilities = (scale: UtilityScale, values: CellValues): CellValues =>
  new Map([...values].map(([cell, value]) => [cell, toUtility(scale, value)]));

/** The values of each configuration that has any. */
export function groupRepeats(measurements: Measurement[], d: number): Map<number, number[]> {
  const repeats = new Map<number, number[]>();
  for (const { mask, value } of measurements) {
    const cell = parseMask(mask, d);
    if (value !== undefined) repeats.set(cell, [...(repeats.get(cell) ?? []), value]);
  }
  return repeats;
}

/** Repeats that agree keep their exact value, which summing would round. */
export const averageRepeats = (repeats: Map<number, number[]>): CellValues =>
  new Map([...repeats].map(([cell, values]) => [cell, new Set(values).size === 1 ? valueAt(values, 0) : mean(values)]));

/** A fully measured grid, which a method or an agent is scored against. */
export interface GroundTruth {
  d: number;
  /** Indexed by cell, in their own unit. */
  values: number[];
  scale: UtilityScale;
  rules: EquivalenceRule[];
}

export function buildGroundTruth(
  surface: { options: unknown[]; direction: Direction; range?: ValueRange },
  measurements: Measurement[],
  rules: EquivalenceRule[],
): GroundTruth {
  const d = surface.options.length;
  const means = averageRepeats(groupRepeats(measurements, d));
  const missing = allCells(d).flatMap((cell) => (means.has(cell) ? [] : toMask(cell, d)));
  if (missing.length > 0) {
    throw badInput(
      `Scoring needs the whole grid, and there is no value for ${count(missing.length, 'configuration')}: ${listSome(missing)}.`,
    );
  }
  const values = allCells(d).map((cell) => means.get(cell) ?? NaN);
  return { d, values, scale: chooseScale(values, surface), rules };
}
