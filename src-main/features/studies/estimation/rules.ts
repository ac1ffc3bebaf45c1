// Equivalence rules: which configurations the code makes the same, and whether the outputs confirm that.
import { groupBy } from '../../../lib/collections';
import { badInput } from '../../../lib/errors';
import { mean } from '../../../lib/statistics';
import {
  allCells,
  backgroundCells,
  describeRule,
  type EquivalenceRule,
  OPTION_IDS,
  optionBits,
  toMask,
} from '../shared/configurations';
import type { Measurement, RuleCheck } from '../shared/study';
import { type EffectEdge, effectEdges } from './metrics';
import { UTILITY_EPSILON, valueAt } from './values';

/** The pairs of cells that the rule equates: the inactive option off, and on. */
function equatedPairs(rule: EquivalenceRule, d: number): EffectEdge[] {
  const [guard, inactive] = [rule.guard, rule.inactive].map(
    (id) => optionBits(d)[OPTION_IDS.findIndex((own) => own === id)],
  );
  if (guard === undefined || inactive === undefined || guard === inactive) {
    throw badInput(
      `The rule “${describeRule(rule)}” has to name two different options, from A to ${OPTION_IDS[d - 1]}.`,
    );
  }
  return backgroundCells(inactive, d)
    .filter((cell) => Number((cell & guard) > 0) === rule.guardValue)
    .map((cell) => [cell, cell | inactive]);
}

/** For each cell, the lowest cell of its equivalence class. Rules may chain. */
export function findRepresentatives(rules: EquivalenceRule[], d: number): number[] {
  let representative = allCells(d);
  for (const [off, on] of rules.flatMap((rule) => equatedPairs(rule, d))) {
    const ends = [valueAt(representative, off), valueAt(representative, on)];
    representative = representative.map((cell) => (ends.includes(cell) ? Math.min(...ends) : cell));
  }
  return representative;
}

/** Keeps the first entry of each equivalence class. The others repeat it, and are no further evidence. */
export function onePerClass<Value>(cells: ReadonlyMap<number, Value>, representative: number[]): Map<number, Value> {
  return new Map(
    [...groupBy(cells, ([cell]) => representative[cell]).values()].flatMap((entries) => entries.slice(0, 1)),
  );
}

/** A repeat may set a seed, so only the same repeat's outputs are compared. Values can refute, but never prove. */
function compareOutputs(off: Measurement[], on: Measurement[]): 'same' | 'different' | 'unknown' {
  const differ = (a: number, b: number): boolean =>
    Math.abs(a - b) > UTILITY_EPSILON * Math.max(Math.abs(a), Math.abs(b));
  const hashed = off.flatMap((run) => {
    const other = on.find(({ repeat }) => repeat === run.repeat);
    return run.hash && other?.hash ? [run.hash !== other.hash || differ(run.value ?? 0, other.value ?? 0)] : [];
  });
  if (hashed.length > 0) return hashed.includes(true) ? 'different' : 'same';
  const meanValue = (runs: Measurement[]): number => mean(runs.flatMap(({ value }) => value ?? []));
  return off.length > 0 && off.length === on.length && differ(meanValue(off), meanValue(on)) ? 'different' : 'unknown';
}

export function checkRules(rules: EquivalenceRule[], d: number, measurements: Measurement[]): RuleCheck[] {
  const runs = groupBy(
    measurements.filter(({ value }) => value !== undefined),
    ({ mask }) => mask,
  );
  return rules.map((rule) => {
    const pairs = equatedPairs(rule, d).map(([off, on]): [string, string] => [toMask(off, d), toMask(on, d)]);
    const found = pairs.map(([off, on]) => compareOutputs(runs.get(off) ?? [], runs.get(on) ?? []));
    const hashed = found.filter((outcome) => outcome === 'same').length;
    const disagree = pairs[found.indexOf('different')];
    const unrefuted = hashed === pairs.length ? 'verified' : 'unverified';
    return { ...rule, state: disagree ? 'contradicted' : unrefuted, pairs: pairs.length, hashed, disagree };
  });
}

export const describeContradiction = (check: RuleCheck): string =>
  `The rule “${describeRule(check)}” is rejected: ${check.disagree?.join(' and ')} gave different outputs.`;

export const describeAssumed = (checks: RuleCheck[]): string[] =>
  checks
    .filter(({ state }) => state === 'unverified')
    .map((rule) => `The rule “${describeRule(rule)}” is assumed: output hashes do not verify it.`);

/** Like `checkRules`, but throws if the outputs contradict one. */
export function requireRules(rules: EquivalenceRule[], d: number, measurements: Measurement[]): RuleCheck[] {
  const checks = checkRules(rules, d, measurements);
  const broken = checks.find(({ state }) => state === 'contradicted');
  if (broken) throw badInput(describeContradiction(broken));
  return checks;
}

export const usableRules = (checks: RuleCheck[]): EquivalenceRule[] =>
  checks.flatMap(({ state, guard, guardValue, inactive }) =>
    state === 'contradicted' ? [] : { guard, guardValue, inactive },
  );

/** Makes equivalent cells equal: a class takes its measured value if it has one, and else the mean of its cells. */
export function projectOnRules(
  table: number[],
  observed: ReadonlyMap<number, number>,
  representative: number[],
): number[] {
  const classes = groupBy(table.keys(), (cell) => valueAt(representative, cell));
  return table.map((_, cell) => {
    const members = classes.get(valueAt(representative, cell)) ?? [];
    const measured = members.flatMap((member) => observed.get(member) ?? []);
    return observed.get(cell) ?? measured[0] ?? mean(members.map((member) => valueAt(table, member)));
  });
}

/** Counts the pairs of equivalent cells, one bit apart, to which the table gives different values. */
export function countViolatedPairs(table: number[], representative: number[], d: number): number {
  const differ = ([off, on]: EffectEdge): boolean =>
    Math.abs(valueAt(table, off) - valueAt(table, on)) > UTILITY_EPSILON;
  return effectEdges(d)
    .filter(([off, on]) => representative[off] === representative[on])
    .filter(differ).length;
}
