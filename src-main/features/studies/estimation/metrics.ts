// Scores how well a table of predicted utilities recovers the true effects.
import { mean } from '../../../lib/statistics';
import { backgroundCells, countOnes, optionBits, type RecoveryMetrics, toMask } from '../shared/configurations';
import { type GroundTruth, scaleSpan, toUtility, UTILITY_EPSILON, valueAt } from './values';

const NEAR_OPTIMAL = 0.02;
const STRICT_SHARE = 0.1;

/** A configuration with one option off, and the same with it on. */
export type EffectEdge = [off: number, on: number];

export const effectEdges = (d: number): EffectEdge[] =>
  optionBits(d).flatMap((bit) => backgroundCells(bit, d).map((cell): EffectEdge => [cell, cell | bit]));

export const pairsAmong = <Item>(items: Item[]): [Item, Item][] =>
  items.flatMap((first, index) => items.slice(index + 1).map((second): [Item, Item] => [first, second]));

/** How much more the options with the bits `i` and `j` do together than apart, averaged over backgrounds. */
export function pairInteraction(table: number[], [i, j]: [number, number], d: number): number {
  return mean(
    backgroundCells(i | j, d).map(
      (cell) =>
        valueAt(table, cell | i | j) - valueAt(table, cell | i) - valueAt(table, cell | j) + valueAt(table, cell),
    ),
  );
}

/** The cell with the highest value. Ties go to the one with the fewest options on, then to the first. */
export function bestCell(table: number[], among = [...table.keys()]): number {
  const ranked = among.toSorted(
    (a, b) => valueAt(table, b) - valueAt(table, a) || countOnes(a) - countOnes(b) || a - b,
  );
  return valueAt(ranked, 0);
}

/** Recovery is 1 minus the mean error over the mean true effect: 1 is perfect, and 0 is no better than "no effect". */
export function effectErrors(
  truth: number[],
  table: number[],
  edges: EffectEdge[],
): { errors: number[]; recovery: number } {
  const effect = (values: number[], [off, on]: EffectEdge): number => valueAt(values, on) - valueAt(values, off);
  const errors = edges.map((edge) => Math.abs(effect(table, edge) - effect(truth, edge)));
  const amplitude = mean(edges.map((edge) => Math.abs(effect(truth, edge))));
  const recovery =
    amplitude <= UTILITY_EPSILON ? Number(mean(errors) <= UTILITY_EPSILON) : Math.max(0, 1 - mean(errors) / amplitude);
  return { errors, recovery };
}

/** `table` holds utilities, with the observed cells at their measured ones. */
export function scoreTable({ d, values, scale }: GroundTruth, table: number[]): RecoveryMetrics {
  const truth = values.map((value) => toUtility(scale, value));
  const { errors, recovery } = effectErrors(truth, table, effectEdges(d));
  const interactionErrors = pairsAmong(optionBits(d)).map((pair) =>
    Math.abs(pairInteraction(table, pair, d) - pairInteraction(truth, pair, d)),
  );
  const selected = bestCell(table);
  const top = Math.max(...truth);
  const regret = top - valueAt(truth, selected);
  const span = scaleSpan(scale);
  return {
    effectMae: span * mean(errors),
    interactionMae: span * mean(interactionErrors),
    gridMae: span * mean(table.map((utility, cell) => Math.abs(utility - valueAt(truth, cell)))),
    effectRecovery: recovery,
    regret: span * regret,
    selectedMask: toMask(selected, d),
    exactChoice: regret <= UTILITY_EPSILON,
    nearOptimal: regret <= NEAR_OPTIMAL,
    strict: Math.max(...errors) <= Math.max(UTILITY_EPSILON, STRICT_SHARE * (top - Math.min(...truth))),
  };
}
