// What every `remove` command shares.
import type { Command } from 'commander';
import { describeAlong, describeErasure, type Erasure, type Removal } from '../../../model/upkeep';
import type { Answer } from '../perform';

export interface RemoveOptions {
  forever?: boolean;
}

export const takesForever = (command: Command): Command =>
  command.option('--forever', 'erase it from every file of the library at once; this cannot be undone');

export function erasureLines(erasure: Erasure): string[] {
  return [describeErasure(erasure), ...erasure.stays.map((line) => `Not erased: ${line}`)];
}

export function removalAnswer(removal: Removal): Answer {
  if (!('trashed' in removal)) return { json: removal, lines: erasureLines(removal) };
  const { id } = removal;
  const name = /^[\w.][\w.-]*$/.test(id) ? id : `-- '${id.replaceAll("'", `'\\''`)}'`;
  return {
    json: removal,
    lines: [`Moved ${id} to the trash${describeAlong(removal.trashed)}. To undo: cutpoint trash restore ${name}`],
    notes: [
      `It is not erased: the library's folder still holds it, compressed, so a search may not show it. To erase it: cutpoint trash empty ${name}`,
    ],
  };
}
