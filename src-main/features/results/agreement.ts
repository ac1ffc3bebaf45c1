// Agreement and Cohen's kappa between two graders.
import { recordFromKeys } from '../../lib/collections';
import { DIMENSIONS, type Item, SOURCES } from '../grading/shared/rubric';
import type { Verdict } from '../grading/shared/verdict';
import type { Agreement, AgreementBreakdown, GraderComparison } from './shared/agreement';

type Kind = Pick<Item, 'source' | 'dimension'>;

/** Whether each of two graders passed one item. */
export interface VerdictPair extends Kind {
  first: boolean;
  second: boolean;
}

export function computeAgreement(pairs: Pick<VerdictPair, 'first' | 'second'>[]): Agreement {
  const total = (first: boolean, second: boolean): number =>
    pairs.filter((pair) => pair.first === first && pair.second === second).length;
  const bothPass = total(true, true);
  const bothFail = total(false, false);
  const onlyFirst = total(true, false);
  const onlySecond = total(false, true);
  const items = pairs.length;
  // Integer arithmetic, scaled by items², so that the denominator is exactly zero where kappa is undefined.
  const observed = (bothPass + bothFail) * items;
  const chance = (bothPass + onlyFirst) * (bothPass + onlySecond) + (bothFail + onlyFirst) * (bothFail + onlySecond);
  const agreement = items === 0 ? null : (bothPass + bothFail) / items;
  const kappa = chance === items ** 2 ? null : (observed - chance) / (items ** 2 - chance);
  return { items, bothPass, bothFail, onlyFirst, onlySecond, agreement, kappa };
}

export function computeAgreementBreakdown(pairs: VerdictPair[]): AgreementBreakdown {
  const by = <Key extends string>(field: keyof Kind, keys: readonly Key[]): Record<Key, Agreement> =>
    recordFromKeys(keys, (key) => computeAgreement(pairs.filter((pair) => pair[field] === key)));
  return { all: computeAgreement(pairs), source: by('source', SOURCES), dimension: by('dimension', DIMENSIONS) };
}

/** Every grader's verdict on one item of one delivery. */
export interface ItemOpinions extends Kind {
  result: string;
  item: string;
  judges: Map<string, Verdict>;
  person?: Verdict;
}

function compare(all: ItemOpinions[], first: string, second: string | null): GraderComparison {
  const shared = all.flatMap(({ judges, person, ...item }) => {
    const one = judges.get(first);
    const other = second === null ? person : judges.get(second);
    return one && other
      ? [{ ...item, first: one === 'pass', second: other === 'pass', applies: other !== 'not-applicable' }]
      : [];
  });
  const pairs = shared.filter(({ applies }) => applies);
  const disagreements = pairs.filter((pair) => pair.first !== pair.second);
  return {
    first,
    second,
    ...computeAgreementBreakdown(pairs),
    notApplicable: shared.length - pairs.length,
    disagreements: disagreements.map(({ result, item, first: firstPasses }) => ({ result, item, firstPasses })),
  };
}

/** Each judge against the person, then against each other judge, wherever they share an item. */
export function compareGraders(all: ItemOpinions[]): GraderComparison[] {
  const judges = [...new Set(all.flatMap((opinions) => [...opinions.judges.keys()]))].sort();
  return [
    ...judges.map((judge) => compare(all, judge, null)),
    ...judges.flatMap((judge, index) => judges.slice(index + 1).map((other) => compare(all, judge, other))),
  ].filter(({ all: { items }, notApplicable }) => items + notApplicable > 0);
}
