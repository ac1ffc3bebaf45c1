// Means, bootstrap intervals and the sign test. Everything random follows from a seed, and seeded results are public.

type Interval = [low: number, high: number];

export const DEFAULT_SEED = 1;
export const SIGNIFICANCE = 0.05;
/** Resampling fewer values than this gives an interval that is far too narrow. */
export const MIN_FOR_INTERVAL = 5;

const RESAMPLES = 2000;
/** From this many values on, resampled means are close enough to normal to compute the interval directly. */
const NORMAL_FROM = 500;
export const NORMAL_QUANTILE = 1.959964;

export const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);

export const mean = (values: readonly number[]): number => sum(values) / values.length;

function squaredDeviations(values: readonly number[]): number {
  const centre = mean(values);
  return sum(values.map((value) => (value - centre) ** 2));
}

export function sampleSd(values: readonly number[]): number | null {
  return values.length < 2 ? null : Math.sqrt(squaredDeviations(values) / (values.length - 1));
}

/** The Mulberry32 generator: uniform in [0, 1). */
export function seededRandom(seed: number): () => number {
  let state = seed | 0;
  return () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
}

let lastDraws: { n: number; seed: number; below: Uint16Array } | undefined;

/**
 * At `index * RESAMPLES + sample`: how many of that sample's `n` draws picked a value before that index.
 * The last result is cached, since a report resamples many lists of the same length.
 */
function cumulativeDraws(n: number, seed: number): Uint16Array {
  if (lastDraws?.n === n && lastDraws.seed === seed) return lastDraws.below;
  const random = seededRandom(seed);
  const below = new Uint16Array((n + 1) * RESAMPLES);
  for (let sample = 0; sample < RESAMPLES; sample++) {
    for (let draw = 0; draw < n; draw++) (below[(Math.floor(random() * n) + 1) * RESAMPLES + sample] as number)++;
  }
  for (let at = RESAMPLES; at < below.length; at++) (below[at] as number) += below[at - RESAMPLES] as number;
  lastDraws = { n, seed, below };
  return below;
}

/** Scores take few distinct values, so each stretch of equal ones is added in one step. */
function resampledMeans(sorted: Float64Array, seed: number): Float64Array {
  const below = cumulativeDraws(sorted.length, seed);
  const totals = new Float64Array(RESAMPLES);
  for (const value of new Set(sorted)) {
    const from = sorted.indexOf(value) * RESAMPLES;
    const to = (sorted.lastIndexOf(value) + 1) * RESAMPLES;
    for (let sample = 0; sample < RESAMPLES; sample++) {
      (totals[sample] as number) += value * ((below[to + sample] as number) - (below[from + sample] as number));
    }
  }
  return totals.sort().map((total) => total / sorted.length);
}

/** The 95% percentile bootstrap interval of the mean of values that lie within `limits`, whatever their order. */
export function bootstrapInterval(values: readonly number[], limits: Interval, seed: number): Interval | null {
  const n = values.length;
  const [least, most] = limits;
  if (n < MIN_FOR_INTERVAL) return null;
  const centre = mean(values);
  const spread = Math.sqrt(squaredDeviations(values)) / n;
  if (spread < 1e-12) {
    // Equal values would give an interval of no width. Allow for the share of other values that chance could hide.
    const missed = 1 - (SIGNIFICANCE / 2) ** (1 / n);
    return [centre - missed * (centre - least), centre + missed * (most - centre)];
  }
  if (n >= NORMAL_FROM) {
    return [Math.max(least, centre - NORMAL_QUANTILE * spread), Math.min(most, centre + NORMAL_QUANTILE * spread)];
  }
  const means = resampledMeans(Float64Array.from(values).sort(), seed);
  const tail = Math.floor((RESAMPLES * SIGNIFICANCE) / 2);
  return [means[tail] ?? least, means[RESAMPLES - 1 - tail] ?? most];
}

/** For values that are only known to lie between `lows` and `highs`: the interval that covers both. */
export function boundedInterval(lows: number[], highs: number[], limits: Interval, seed: number): Interval | null {
  const low = bootstrapInterval(lows, limits, seed);
  const high = highs.every((value, index) => value === lows[index]) ? low : bootstrapInterval(highs, limits, seed);
  return low && high && [low[0], high[1]];
}

/** The exact two-sided p-value of a split at least this uneven, from a fair coin. */
export function signTest(ahead: number, behind: number): number {
  const n = ahead + behind;
  // In logarithms, because 2 to the minus n vanishes from about a thousand tasks on.
  let logTerm = -n * Math.LN2;
  let tail = 0;
  for (let k = 0; k <= Math.min(ahead, behind); k++) {
    tail += Math.exp(logTerm);
    logTerm += Math.log((n - k) / (k + 1));
  }
  return Math.min(1, 2 * tail);
}

/** The chance that `k` of `runs`, drawn without replacement, all come from the `marked` ones. */
export function chanceOfAll(runs: number, marked: number, k: number): number {
  if (marked < k) return 0;
  let chance = 1;
  for (let drawn = 0; drawn < k; drawn++) chance *= (marked - drawn) / (runs - drawn);
  return chance;
}
