import type { Command } from 'commander';
import { describeAlong } from '../../../model/upkeep';
import { oneLine } from '../../../model/words';
import { define, filled, repeated } from '../options';
import { perform } from '../perform';
import { table, when } from '../terminal';
import { erasureLines } from './removing';

export function addTrashCommands(program: Command): void {
  const group = define(program, 'trash', 'Restore what was removed, or erase it for good', 'trash restore');

  define(group, 'list', 'List what was removed, newest first', 'trash list').action(
    perform(async ({ api }) => {
      const entries = await api.trash.list();
      const lines = table(
        entries.map((one) => [one.id, one.kind + describeAlong(one), when(one.removed), oneLine(one.title)]),
      );
      return { json: entries, lines, notes: lines.length > 0 ? [] : ['The trash is empty.'] };
    }),
  );

  define(group, 'restore', 'Undo a removal, with all that went along', 'trash restore s-1a2b3c4d5e')
    .argument('[id]', 'the id that it had (default: what was removed last)', filled)
    .action(
      perform(async ({ api }, item: string | undefined) => {
        const restored = await api.trash.restore({ item });
        return {
          json: restored,
          lines: [`Restored the ${restored.kind} ${restored.id}${describeAlong(restored)}: ${oneLine(restored.title)}`],
        };
      }),
    );

  define(group, 'empty', 'Erase from every file of the library. This cannot be undone', 'trash empty s-1a2b3c4d5e')
    .argument('[id...]', 'only these (default: all that is in the trash)', repeated)
    .action(
      perform(async ({ api }, items: string[]) => {
        const erasure = await api.trash.empty({ items: items.length > 0 ? items : undefined });
        return { json: erasure, lines: erasureLines(erasure) };
      }),
    );
}
