// The commands for the library as a whole: its backups and space, its running jobs, and its trash.
import { command, type CommandSpec, EXIT } from '../../cli/command';
import { erasureOutput, OUT_FILE } from '../../cli/common';
import { argument, option, wholeNumber } from '../../cli/params';
import { localTime, table } from '../../cli/terminal';
import { count, formatBytes, oneLine } from '../../lib/words';
import { describeDependents } from '../../platform/library/shared/trash';
import { describeRestored, describeVerified } from './shared/reports';

export const libraryCommand: CommandSpec = {
  ...command('library', "Print the library's folder; or back it up, restore it, check it or shrink it")
    .calls('system.info', {})
    .prints(({ library }) => ({ json: { library }, lines: [library] })),

  subcommands: [
    command('show', 'Say where the library is, and what takes its space')
      .calls('library.show', {})
      .prints(({ folder, bytes, parts }) => [
        `${folder}: ${formatBytes(bytes)}`,
        ...table(parts.map((p) => [p.name, formatBytes(p.bytes), p.holds])),
      ]),

    command('backup --out lib.tar.gz', 'Write the whole library to one file. Other work may go on')
      .calls('library.backup', { out: OUT_FILE })
      .prints(({ out, bytes, warnings }) => {
        const notes = ['A backup holds whole logs, project files and the trash, with any secrets that are in them.'];
        return { lines: [`Wrote ${out}: ${formatBytes(bytes)}.`], warnings, notes };
      }),

    command('restore lib.tar.gz --library ~/restored', 'Fill a new or empty library from a backup')
      .calls('library.restore', { file: argument('<file>', 'a backup') })
      .prints(describeRestored),

    command('verify', 'Read all of the library, and exit 1 if any is damaged or missing')
      .calls('library.verify', {})
      .prints((found) => ({
        lines: [...found.problems, describeVerified(found)],
        status: found.problems.length > 0 ? EXIT.failed : EXIT.done,
      })),

    command('reclaim', 'Free the space that nothing needs. Other work may go on')
      .calls('library.reclaim', {})
      .prints(({ freed, inTrash }) => {
        const left = `The trash still holds ${count(inTrash, 'item')}, text and all. \`cutpoint trash empty\` erases that.`;
        return { json: { freed, inTrash }, lines: [`Freed ${formatBytes(freed)}.`], notes: inTrash > 0 ? [left] : [] };
      }),
  ],
};

export const jobsCommand = command(
  'jobs --cancel 12',
  'List the long work that is running on the library, in any process',
)
  .takes({ cancel: option('--cancel <id>', 'cancel this job', wholeNumber) })
  .runs(['jobs.cancel', 'jobs.list'], async ({ api }, { cancel }) => {
    if (cancel !== undefined) {
      await api.jobs.cancel({ id: cancel });
      return { json: { cancelled: cancel }, lines: [`Asked job ${cancel} to stop.`] };
    }
    const jobs = await api.jobs.list();
    const lines = table(jobs.map(({ id, started, title, detail }) => [id, localTime(started), title, detail]));
    return { json: jobs, lines, ifEmpty: 'No job is running.' };
  });

export const trashCommand = command('trash restore', 'Restore what was removed, or erase it for good').groups([
  command('list', 'List what was removed, newest first')
    .calls('trash.list', {})
    .printsTable('The trash is empty.', (e) => [
      e.id,
      e.kind + describeDependents(e),
      localTime(e.removed),
      oneLine(e.title),
    ]),

  command('restore s-1a2b3c4d5e', 'Undo a removal, with all that went along')
    .calls('trash.restore', { item: argument('[id]', 'the id that it had (default: what was removed last)') })
    .prints((entry) => `Restored the ${entry.kind} ${entry.id}${describeDependents(entry)}: ${oneLine(entry.title)}`),

  command('empty s-1a2b3c4d5e', 'Erase from every file of the library. This cannot be undone')
    .calls('trash.empty', {
      items: argument('[id...]', 'only these (default: all that is in the trash)').map((ids) =>
        ids.length > 0 ? ids : undefined,
      ),
    })
    .prints(erasureOutput),
]);
