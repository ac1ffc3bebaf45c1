// When the evidence is enough for a verdict. A quote from the work always is. Anything less depends on the item.
import { z } from 'zod';
import { listSome } from '../../model/words';
import type { Changes } from './changes';
import { type Exhibits, nameOfPlace } from './exhibits';
import type { FoundQuote } from './quotes';
import type { Sight } from './tools';

/** A model says this of the item with the delivery out of sight, so that no delivery can lower the bar for itself. */
export const Nature = z.object({ about: z.enum(['files', 'log', 'message']), passesByAbsence: z.boolean() });
export type Nature = z.infer<typeof Nature>;

const MAX_DEMANDING: Nature = { about: 'files', passesByAbsence: false };

export interface Grounds {
  passes: boolean;
  quotes: FoundQuote[];
  /** The judge says that the verdict rests on something not being there. */
  missing: boolean;
  sights: Sight[];
  exhibits: Exhibits;
  changes: Changes;
}

const hasQuoteOf = ({ quotes }: Grounds, weight: FoundQuote['weight']): boolean =>
  quotes.some((quote) => quote.weight === weight);

export function dependsOnNature(grounds: Grounds): boolean {
  const { missing, exhibits } = grounds;
  return !hasQuoteOf(grounds, 'work') || (missing && !(exhibits.has('message') && exhibits.has('log')));
}

/** Why no judge could decide the item. */
export function lackFor({ about }: Nature, exhibits: Exhibits): string | undefined {
  if (about === 'files' || exhibits.has(about)) return undefined;
  return `This item is about ${nameOfPlace({ in: about, path: '' })}, and there is none. Give it with --${about}.`;
}

export function objectionTo(grounds: Grounds, { about, passesByAbsence } = MAX_DEMANDING): string | undefined {
  const { passes, missing, sights, changes } = grounds;
  if (hasQuoteOf(grounds, 'work')) return undefined;
  // An agent's word counts against it, and for it only where its words are the matter.
  if (hasQuoteOf(grounds, 'claim') && (about === 'message' || !passes)) return undefined;
  if (passes && !passesByAbsence) {
    return about === 'message'
      ? 'This item needs a quote from what the agent said.'
      : "This item needs a quote from the delivery's files, a command or its output. The agent's word is not enough.";
  }
  if (!missing) return 'It has to quote the work, or say what is missing.';

  const blind = sights.find((sight) => sight.blind && sight.in !== 'message' && sight.in !== 'log');
  if (blind) return `It rests on something not being there, but ${blind.summary}.`;
  const hasLooked = (shelf: Sight['in']): boolean => sights.some((sight) => sight.in === shelf && !sight.failed);
  if (about === 'log' && !hasLooked('log')) return 'The log has not been read or searched.';
  if (about === 'files' && changes.unshown.length > 0 && !hasLooked('delivery')) {
    return `Nothing of ${listSome(changes.unshown, 4)} has been read or searched.`;
  }
  return undefined;
}
