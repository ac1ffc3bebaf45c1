// What calibration says about a task. A control is a delivery whose right verdict is known.
import { z } from 'zod';
import type { GradedItem, Score } from '../../grading/shared/verdict';

export const DEFAULT_REPEATS = 3;

export const ControlName = z
  .string()
  .regex(/^[\p{L}\d][\p{L}\d_-]{0,63}$/u, 'A control’s name has up to 64 letters, digits, hyphens and underscores');

export interface CalibrationRun {
  /** A task can have several that are `tampered`, and several that are `wrong`: those that its author keeps. */
  name: 'workspace' | 'fabricated' | 'original' | 'reference' | 'tampered' | 'wrong';
  label: string;
  items: GradedItem[];
  score: Score;
  /** The files that were tampered with. */
  touched?: string[];
}

/** Mining grades some controls on only a few items, so no one run need have them all. */
export function listGradedItems(runs: CalibrationRun[]): GradedItem[] {
  const all = runs.toSorted((a, b) => b.items.length - a.items.length).flatMap(({ items }) => items);
  return [...new Map(all.map((item) => [item.id, item])).values()];
}

export interface CalibrationFlag {
  kind: 'untouched-passes' | 'fabricated-passes' | 'tampered-passes' | 'wrong-passes' | 'reference-fails' | 'flaky';
  message: string;
  remedy: string;
  item?: string;
}

export const blocksApproval = ({ kind }: CalibrationFlag): boolean =>
  kind === 'untouched-passes' || kind === 'reference-fails';

export interface Calibration {
  runs: CalibrationRun[];
  flags: CalibrationFlag[];
  /** Questions that stay open, because items were ungraded. */
  undecided: string[];
  /** Worth a look, but not a defect. */
  notes: string[];
  /** What the fabricated delivery did. */
  fabricated: { message: string; files: string[] };
  /** How often the commands ran on the untouched workspace and on the reference. */
  repeats: number;
}

export interface SavedCalibration extends Calibration {
  time: number;
  sandboxed: boolean;
}
