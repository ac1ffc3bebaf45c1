// How far two graders agree, and what is waiting for a person.
import type { Item } from '../../grading/shared/rubric';

/** Over the items to which both gave `pass` or `fail`. */
export interface Agreement {
  items: number;
  bothPass: number;
  bothFail: number;
  /** The first passes the item, and the second fails it. */
  onlyFirst: number;
  onlySecond: number;
  /** Null with no items. */
  agreement: number | null;
  /** Cohen's. Null where it is not defined: both gave one and the same verdict to everything. */
  kappa: number | null;
}

export interface AgreementBreakdown {
  all: Agreement;
  source: Record<Item['source'], Agreement>;
  dimension: Record<Item['dimension'], Agreement>;
}

export interface GraderComparison extends AgreementBreakdown {
  /** A judge, as `name (provider/model)`. */
  first: string;
  /** Another judge, or null for the person. */
  second: string | null;
  /** Items that the person called not applicable, and that are in no figure. */
  notApplicable: number;
  disagreements: { result: string; item: string; firstPasses: boolean }[];
}

/** It says nothing of a verdict, or of who delivered. */
export interface ReviewEntry extends Pick<Item, 'text' | 'source' | 'dimension'> {
  result: string;
  item: string;
  task: string;
  title: string;
  /** A person was shown the judge's verdict, so a decision is not blind. */
  seen: boolean;
}

export const NOT_BLIND =
  'The judge’s verdict was shown earlier, so a decision on this item is not blind, and Agreement leaves it out.';

export function describeAgreement({ agreement, kappa }: Agreement): [agreement: string, kappa: string] {
  return [agreement === null ? '–' : `${(100 * agreement).toFixed(1)}%`, kappa === null ? '–' : kappa.toFixed(2)];
}
