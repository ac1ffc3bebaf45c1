// Scores how well a table of predicted utilities recovers the true effects.
import { backgroundsOf, bitsOf, maskOf, type Metrics, onesIn } from '../model/effects';
import { mean } from '../reports/statistics';
import { at, type Reference, spanOf, TINY, utilityOf } from './values';

const NEAR_OPTIMAL = 0.02;
const STRICT_SHARE = 0.1;

/** A configuration with one option off, and the same with it on. */
export type Edge = [off: number, on: number];

export const edgesOf = (d: number): Edge[] =>
  bitsOf(d).flatMap((bit) => backgroundsOf(bit, d).map((cell): Edge => [cell, cell | bit]));

export const pairsAmong = <Item>(items: Item[]): [Item, Item][] =>
  items.flatMap((first, index) => items.slice(index + 1).map((second): [Item, Item] => [first, second]));

/** How much more the options with the bits `i` and `j` do together than apart, averaged over backgrounds. */
export function interactionOf(table: number[], [i, j]: [number, number], d: number): number {
  return mean(
    backgroundsOf(i | j, d).map(
      (cell) => at(table, cell | i | j) - at(table, cell | i) - at(table, cell | j) + at(table, cell),
    ),
  );
}

/** The cell with the highest value. Ties go to the one with the fewest options on, then to the first. */
export function bestCell(table: number[], among = [...table.keys()]): number {
  const ranked = among.toSorted((a, b) => at(table, b) - at(table, a) || onesIn(a) - onesIn(b) || a - b);
  return at(ranked, 0);
}

/** Recovery is 1 minus the mean error over the mean true effect: 1 is perfect, and 0 is no better than "no effect". */
export function effectErrors(truth: number[], table: number[], edges: Edge[]): { errors: number[]; recovery: number } {
  const effect = (values: number[], [off, on]: Edge): number => at(values, on) - at(values, off);
  const errors = edges.map((edge) => Math.abs(effect(table, edge) - effect(truth, edge)));
  const amplitude = mean(edges.map((edge) => Math.abs(effect(truth, edge))));
  const recovery = amplitude <= TINY ? Number(mean(errors) <= TINY) : Math.max(0, 1 - mean(errors) / amplitude);
  return { errors, recovery };
}

/** `table` holds utilities, with the observed cells at their measured ones. */
export function scoreTable({ d, values, scale }: Reference, table: number[]): Metrics {
  const truth = values.map((value) => utilityOf(scale, value));
  const { errors, recovery } = effectErrors(truth, table, edgesOf(d));
  const interactionErrors = pairsAmong(bitsOf(d)).map((pair) =>
    Math.abs(interactionOf(table, pair, d) - interactionOf(truth, pair, d)),
  );
  const selected = bestCell(table);
  const top = Math.max(...truth);
  const regret = top - at(truth, selected);
  const span = spanOf(scale);
  return {
    effectMae: span * mean(errors),
    interactionMae: span * mean(interactionErrors),
    gridMae: span * mean(table.map((utility, cell) => Math.abs(utility - at(truth, cell)))),
    effectRecovery: recovery,
    regret: span * regret,
    selectedMask: maskOf(selected, d),
    exactChoice: regret <= TINY,
    nearOptimal: regret <= NEAR_OPTIMAL,
    strict: Math.max(...errors) <= Math.max(TINY, STRICT_SHARE * (top - Math.min(...truth))),
  };
}
