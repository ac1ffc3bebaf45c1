// Summarises what the judge said that was discarded.
import { recordFromKeys } from '../../../lib/collections';
import { oneLine } from '../../../lib/words';
import { type Drop, DROP_REASONS, type Dropped, type DropReason } from '../shared/audit';

const MAX_EXAMPLES = 50;

/** Counts every drop, and keeps the first few examples of each reason. */
export function summariseDrops(drops: Drop[]): Dropped {
  const counts = recordFromKeys(Object.keys(DROP_REASONS) as DropReason[], () => 0);
  const examples = drops
    .filter(({ reason }) => ++counts[reason] <= MAX_EXAMPLES)
    .map((drop) => ({ ...drop, what: oneLine(drop.what), text: drop.text && oneLine(drop.text, 200) }));
  return { counts, examples };
}
