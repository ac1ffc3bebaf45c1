export const DAY_MS = 86_400_000;

/** A log may hold a time that no date can have, or none: its steps are then counted in milliseconds from 0. */
export const isKnownTime = (time: number): boolean => time > DAY_MS && !Number.isNaN(new Date(time).getTime());
