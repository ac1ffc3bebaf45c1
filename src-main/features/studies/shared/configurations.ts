// Configurations of a study's on/off options, the methods that estimate their values, and the metrics of an estimate.
import { z } from 'zod';
import { badInput } from '../../../lib/errors';
import { oneLine } from '../../../lib/words';

export const OPTION_IDS = ['A', 'B', 'C', 'D', 'E', 'F', 'G', 'H'] as const;
export const MIN_OPTIONS = 2;

export const STUDY_METHODS = [
  'gp_effect',
  'gp_grid',
  'gp_code_effect',
  'ridge_main',
  'ridge_pair',
  'ridge_code_main',
  'ridge_code_pair',
  'random_pair',
] as const;
export type StudyMethod = (typeof STUDY_METHODS)[number];

export const METHOD_NAMES: Record<StudyMethod, string> = {
  gp_effect: 'GP, effect variance',
  gp_grid: 'GP, grid variance',
  gp_code_effect: 'Code-aware GP',
  ridge_main: 'Main ridge',
  ridge_pair: 'Pair ridge',
  ridge_code_main: 'Code-aware main ridge',
  ridge_code_pair: 'Code-aware pair ridge',
  random_pair: 'Random, pair ridge',
};

export const usesRules = (method: StudyMethod): boolean => method.includes('_code_');

/** The fits that an agent may submit by name, in place of a table of its own. */
export const SUBMITTED_FITS = ['ridge_main', 'ridge_pair'] as const satisfies StudyMethod[];
export type SubmittedFit = (typeof SUBMITTED_FITS)[number];

export const DIRECTIONS = ['maximize', 'minimize'] as const;
export type Direction = (typeof DIRECTIONS)[number];

/** The lowest and the highest possible value. */
export const ValueRange = z
  .tuple([z.number(), z.number()])
  .refine(([low, high]) => low < high, 'Expected the lower first');
export type ValueRange = z.infer<typeof ValueRange>;

/** An equivalence rule: while the `guard` option has that value, the `inactive` one cannot change the output. */
export const EquivalenceRule = z.object({ guard: z.string(), guardValue: z.literal([0, 1]), inactive: z.string() });
export type EquivalenceRule = z.infer<typeof EquivalenceRule>;

export const describeRule = ({ guard, guardValue, inactive }: EquivalenceRule): string =>
  `${guard}=${guardValue} disables ${inactive}`;

export function parseRule(text: string): EquivalenceRule {
  const [, guard, value = '', inactive] =
    /^\s*([a-h])\s*=\s*(0|1|off|on)\s*(?::|disables)\s*([a-h])\s*$/i.exec(text) ?? [];
  if (!guard || !inactive) {
    throw badInput(`“${oneLine(text, 40)}” is not a rule. Write it like \`C=0 disables E\`.`);
  }
  return { guard: guard.toUpperCase(), guardValue: /1|on/i.test(value) ? 1 : 0, inactive: inactive.toUpperCase() };
}

/** How well a table of predictions matches the truth. Errors and regret are in the values' own unit. */
export interface RecoveryMetrics {
  effectMae: number;
  interactionMae: number;
  gridMae: number;
  effectRecovery: number;
  regret: number;
  selectedMask: string;
  exactChoice: boolean;
  nearOptimal: boolean;
  strict: boolean;
}

// With `d` options, a configuration is a `cell` in code: an index into the grid of 2^d. Users and files see its `mask`,
// the same number in binary with option A leftmost.

export const allCells = (d: number): number[] => Array.from({ length: 2 ** d }, (_, cell) => cell);

/** All off and all on. These two are measured first, and are free of the budget. */
export const anchorCells = (d: number): number[] => [0, 2 ** d - 1];

export const maxBudget = (d: number): number => 2 ** d - 2;

export const toMask = (cell: number, d: number): string => cell.toString(2).padStart(d, '0');

/** The bit of each option, in order. */
export const optionBits = (d: number): number[] => Array.from({ length: d }, (_, option) => 1 << (d - 1 - option));

export function countOnes(cell: number): number {
  let ones = 0;
  for (let rest = cell; rest > 0; rest &= rest - 1) ones++;
  return ones;
}

/** The configurations in which all of `bits` are off: the backgrounds against which those options are turned on. */
export const backgroundCells = (bits: number, d: number): number[] => allCells(d).filter((cell) => (cell & bits) === 0);

export function parseMask(mask: unknown, d: number): number {
  if (typeof mask === 'string' && mask.length === d && /^[01]+$/.test(mask)) return parseInt(mask, 2);
  const given = oneLine(JSON.stringify(mask) ?? 'Nothing', 40);
  throw badInput(`${given} is not a mask. Expected a text of ${d} bits, such as "${toMask(1, d)}".`);
}

export function requireBudget(budget: number, d: number): void {
  if (Number.isInteger(budget) && budget >= 0 && budget <= maxBudget(d)) return;
  throw badInput(`With ${d} options the budget is from 0 to ${maxBudget(d)}, not ${budget}.`);
}
