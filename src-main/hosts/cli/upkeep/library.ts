import type { Command } from 'commander';
import { describeRestored, describeVerified } from '../../../model/upkeep';
import { byteSize, count } from '../../../model/words';
import { define, filled } from '../options';
import { EXIT, perform } from '../perform';
import { table } from '../terminal';

/** They go under `library`, which by itself prints the folder. */
export function addLibraryCommands(program: Command): void {
  const group = program.commands.find((command) => command.name() === 'library') as Command;
  group.description("Print the library's folder; or back it up, restore it, check it or shrink it");

  define(group, 'show', 'Say where the library is, and what takes its space', 'library show').action(
    perform(async ({ api }) => {
      const usage = await api.library.show();
      const parts = usage.parts.map(({ name, holds, bytes }) => [name, byteSize(bytes), holds]);
      return { json: usage, lines: [`${usage.folder}: ${byteSize(usage.bytes)}`, ...table(parts)] };
    }),
  );

  define(
    group,
    'backup',
    'Write the whole library to one file. Other work may go on',
    'library backup --out lib.tar.gz',
  )
    .requiredOption('--out <file>', 'a new file', filled)
    .action(
      perform(async ({ api }, { out }: { out: string }) => {
        const backup = await api.library.backup({ out });
        const notes = ['A backup holds whole logs, project files and the trash, with any secrets that are in them.'];
        const lines = [`Wrote ${backup.out}: ${byteSize(backup.bytes)}.`];
        return { json: backup, lines, warnings: backup.warnings, notes };
      }),
    );

  define(
    group,
    'restore',
    'Fill a new or empty library from a backup',
    'library restore lib.tar.gz --library ~/restored',
  )
    .argument('<file>', 'a backup', filled)
    .action(
      perform(async ({ api }, file: string) => {
        const restored = await api.library.restore({ file });
        return { json: restored, lines: [describeRestored(restored)] };
      }),
    );

  define(group, 'verify', 'Read all of the library, and exit 1 if any is damaged or missing', 'library verify').action(
    perform(async ({ api }) => {
      const found = await api.library.verify();
      const status = found.problems.length > 0 ? EXIT.failed : EXIT.done;
      return { json: found, lines: [...found.problems, describeVerified(found)], status };
    }),
  );

  define(group, 'reclaim', 'Free the space that nothing needs. Other work may go on', 'library reclaim').action(
    perform(async ({ api }) => {
      const { freed, inTrash } = await api.library.reclaim();
      const left = `The trash still holds ${count(inTrash, 'item')}, text and all. \`cutpoint trash empty\` erases that.`;
      return { json: { freed, inTrash }, lines: [`Freed ${byteSize(freed)}.`], notes: inTrash > 0 ? [left] : [] };
    }),
  );
}
