// Equivalence rules: which configurations the code makes the same, and whether the outputs bear that out.
import { allCells, backgroundsOf, bitsOf, describeRule, maskOf, OPTION_IDS, type Rule } from '../model/effects';
import { CutpointError } from '../model/errors';
import type { Measurement, RuleCheck } from '../model/study';
import { groupBy } from '../reports/runs';
import { mean } from '../reports/statistics';
import { at, TINY } from './values';

/** The configurations that the rule calls the same, with the inactive option off and on. */
function pairsOf(rule: Rule, d: number): [number, number][] {
  const [guard, inactive] = [rule.guard, rule.inactive].map(
    (id) => bitsOf(d)[OPTION_IDS.findIndex((own) => own === id)],
  );
  if (guard === undefined || inactive === undefined || guard === inactive) {
    throw new CutpointError(
      'bad-input',
      `The rule “${describeRule(rule)}” has to name two different options, from A to ${OPTION_IDS[d - 1]}.`,
    );
  }
  return backgroundsOf(inactive, d)
    .filter((cell) => Number((cell & guard) > 0) === rule.guardValue)
    .map((cell) => [cell, cell | inactive]);
}

/** For each configuration, the lowest one of its class. Rules may chain. */
export function representatives(rules: Rule[], d: number): number[] {
  let lowest = allCells(d);
  for (const [off, on] of rules.flatMap((rule) => pairsOf(rule, d))) {
    const ends = [at(lowest, off), at(lowest, on)];
    lowest = lowest.map((cell) => (ends.includes(cell) ? Math.min(...ends) : cell));
  }
  return lowest;
}

/** The first entry of each class. The others say the same again, and are no further evidence. */
export function onePerClass<Value>(cells: ReadonlyMap<number, Value>, lowest: number[]): Map<number, Value> {
  return new Map([...groupBy(cells, ([cell]) => lowest[cell]).values()].flatMap((entries) => entries.slice(0, 1)));
}

/** A repeat may set a seed, so only the same repeat's outputs are compared. Values can refute, but never prove. */
function compare(off: Measurement[], on: Measurement[]): 'same' | 'different' | 'unknown' {
  const differ = (a: number, b: number): boolean => Math.abs(a - b) > TINY * Math.max(Math.abs(a), Math.abs(b));
  const hashed = off.flatMap((one) => {
    const other = on.find(({ repeat }) => repeat === one.repeat);
    return one.hash && other?.hash ? [one.hash !== other.hash || differ(one.value ?? 0, other.value ?? 0)] : [];
  });
  if (hashed.length > 0) return hashed.includes(true) ? 'different' : 'same';
  const meanOf = (runs: Measurement[]): number => mean(runs.flatMap(({ value }) => value ?? []));
  return off.length > 0 && off.length === on.length && differ(meanOf(off), meanOf(on)) ? 'different' : 'unknown';
}

export function checkRules(rules: Rule[], d: number, measurements: Measurement[]): RuleCheck[] {
  const runs = groupBy(
    measurements.filter(({ value }) => value !== undefined),
    ({ mask }) => mask,
  );
  return rules.map((rule) => {
    const pairs = pairsOf(rule, d).map(([off, on]): [string, string] => [maskOf(off, d), maskOf(on, d)]);
    const found = pairs.map(([off, on]) => compare(runs.get(off) ?? [], runs.get(on) ?? []));
    const hashed = found.filter((one) => one === 'same').length;
    const disagree = pairs[found.indexOf('different')];
    const state = disagree ? 'contradicted' : hashed === pairs.length ? 'verified' : 'unverified';
    return { ...rule, state, pairs: pairs.length, hashed, disagree };
  });
}

export const describeContradiction = (check: RuleCheck): string =>
  `The rule “${describeRule(check)}” is rejected: ${check.disagree?.join(' and ')} gave different outputs.`;

export const describeAssumed = (checks: RuleCheck[]): string[] =>
  checks
    .filter(({ state }) => state === 'unverified')
    .map((rule) => `The rule “${describeRule(rule)}” is assumed: output hashes do not verify it.`);

export function requireRules(rules: Rule[], d: number, measurements: Measurement[]): RuleCheck[] {
  const checks = checkRules(rules, d, measurements);
  const broken = checks.find(({ state }) => state === 'contradicted');
  if (broken) throw new CutpointError('bad-input', describeContradiction(broken));
  return checks;
}

export const standingRules = (checks: RuleCheck[]): Rule[] =>
  checks.flatMap(({ state, guard, guardValue, inactive }) =>
    state === 'contradicted' ? [] : { guard, guardValue, inactive },
  );

/** A class that holds a measurement takes that value, and any other the mean of its cells. */
export function project(table: number[], observed: ReadonlyMap<number, number>, lowest: number[]): number[] {
  const classes = groupBy(table.keys(), (cell) => at(lowest, cell));
  return table.map((_, cell) => {
    const members = classes.get(at(lowest, cell)) ?? [];
    const measured = members.flatMap((member) => observed.get(member) ?? []);
    return observed.get(cell) ?? measured[0] ?? mean(members.map((member) => at(table, member)));
  });
}

/** How many pairs of one class, one bit apart, the table gives different values. */
export function violatedPairs(table: number[], lowest: number[], d: number): number {
  return bitsOf(d).flatMap((bit) =>
    backgroundsOf(bit, d).filter(
      (cell) => lowest[cell] === lowest[cell | bit] && Math.abs(at(table, cell) - at(table, cell | bit)) > TINY,
    ),
  ).length;
}
