// What every `remove` command shares.
import { describeAlong, describeErasure, type Erasure, type Removal } from '../model/upkeep';
import type { CommandOutput } from './command';
import { option } from './params';

export const FOREVER = option('--forever', 'erase it from every file of the library at once; this cannot be undone');

/** A text as the last argument of a command that the user is to paste into a shell. */
export const lastShellArgument = (text: string): string =>
  /^[\w.][\w.-]*$/.test(text) ? text : `-- '${text.replaceAll("'", `'\\''`)}'`;

export function erasureOutput(erasure: Erasure): CommandOutput {
  return { json: erasure, lines: [describeErasure(erasure), ...erasure.stays.map((line) => `Not erased: ${line}`)] };
}

export function removalOutput(removal: Removal): CommandOutput {
  if (!('trashed' in removal)) return erasureOutput(removal);
  const { id, trashed } = removal;
  const name = lastShellArgument(id);
  return {
    json: removal,
    lines: [`Moved ${id} to the trash${describeAlong(trashed)}. To undo: cutpoint trash restore ${name}`],
    notes: [
      `It is not erased: the library's folder still holds it, compressed, so a search may not show it. To erase it: cutpoint trash empty ${name}`,
    ],
  };
}
