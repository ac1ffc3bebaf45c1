// The rows of the benchmark's table.
const seconds = (time) => `${(time / 1000).toFixed(2)} s`;

export const ratio = (work, [time, baseline], limit) => ({
  work,
  figure: time / baseline,
  limit,
  unit: '×',
  basis: `${seconds(time)} against ${seconds(baseline)}`,
});

export const share = (work, [time, whole], limit) => ({
  ...ratio(work, [time, whole], limit),
  figure: (100 * time) / whole,
  unit: '%',
});

export const absolute = (work, figure, limit, unit) => ({ work, figure, limit, unit: ` ${unit}`, basis: '' });

/** For a figure where more is better. */
export const atLeast = (work, figure, floor, unit) => ({ ...absolute(work, figure, floor, unit), isFloor: true });
