// Binary searches in lists that are sorted by step.

/** The index of the first value that passes, in a list where all later ones pass too. */
export function findFirstIndex<T>(values: readonly T[], passes: (value: T) => boolean): number {
  let low = 0;
  let high = values.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(values[middle] as T)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** Up to `max` of the values at or after the step. */
export function fromStep<T extends { step: number }>(values: readonly T[] = [], step: number, max: number): T[] {
  const index = findFirstIndex(values, (value) => value.step >= step);
  return values.slice(index, index + max);
}

/** Up to `max` of the values before the step, the latest first. */
export function beforeStep<T extends { step: number }>(values: readonly T[] = [], step: number, max: number): T[] {
  const index = findFirstIndex(values, (value) => value.step >= step);
  return values.slice(Math.max(0, index - max), index).reverse();
}
