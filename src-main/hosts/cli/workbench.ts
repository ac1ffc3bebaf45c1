// The server, the sample, and the library as a whole.
import { once } from 'node:events';
import type { Command } from 'commander';
import { messageOf } from '../../model/errors';
import { define, filled, wholeNumber } from './options';
import { perform } from './perform';
import { printAside, table, when } from './terminal';

async function openBrowser(url: string): Promise<void> {
  try {
    const { default: open } = await import('open');
    await open(url);
  } catch (error) {
    printAside(`warning: No browser could be opened (${messageOf(error)}). Open the address yourself.`);
  }
}

export function addWorkbenchCommands(program: Command): void {
  program.commandsGroup('Workbench:');

  define(
    program,
    'serve',
    'Offer the workbench to a browser and the ledger to agents, on loopback',
    'serve --port 7700 --open',
  )
    .option('--port <n>', 'the port (default: a free one)', wholeNumber)
    .option('--open', 'open it in your browser')
    .action(
      perform(async ({ engine, signal, answer }, { port, open }: { port?: number; open?: boolean }) => {
        const { startServer } = await import('../browser/server');
        // A library that cannot be opened is reported here, not on a page that then cannot work.
        const { folder } = engine.library;
        const server = await startServer({ engine, port });
        engine.follow();
        const notes = [`The address holds the access token for ${folder}. Ctrl-C stops the server.`];
        answer({ json: { url: server.url }, lines: [server.url], notes });
        if (open) void openBrowser(server.url);
        if (!signal.aborted) await once(signal, 'abort');
        await server.close();
        return undefined;
      }),
    );

  define(
    program,
    'sample',
    'Add a scripted session, with its task, suite, audit, study and ledger project',
    'sample --out sample-task',
  )
    .option('--out <dir>', 'also write the task folder, to a new or empty folder', filled)
    .action(
      perform(async ({ api }, { out }: { out?: string }) => {
        const sample = await api.sample.open();
        const saved = out === undefined ? undefined : await api.tasks.saveFolder({ id: sample.task, out });
        const lines = [
          `Session ${sample.session} is scripted: a real agent program, driven by a scripted model.`,
          `Task ${sample.task} is cut at its request ${sample.request}.${saved ? ` Wrote ${saved.folder}.` : ''}`,
          '',
          ...table([
            [`cutpoint grade ${sample.task} :original`, "# the recorded agent's fix, which fails"],
            [`cutpoint grade ${sample.task} :reference`, '# its later correction, which passes'],
          ]),
          '',
          'The sample also holds:',
          ...table(
            [
              sample.suite && [`cutpoint report ${sample.suite}`, '# a suite of rollouts on that task'],
              [`cutpoint audit show ${sample.audit}`, '# an audit of the session'],
              sample.study && [`cutpoint effects show ${sample.study}`, '# a study of what each change does'],
              [`cutpoint ledger admin projects`, `# a research project in the ledger, ${sample.project}`],
            ].filter((row) => Array.isArray(row)),
          ),
        ];
        const notes = sample.note === undefined ? [] : [sample.note];
        return { json: { ...sample, folder: saved?.folder }, lines, notes, warnings: saved?.warnings };
      }),
    );

  define(program, 'library', "Print the library's folder", 'library').action(
    perform(async ({ api }) => {
      const { library } = await api.system.info();
      return { json: { library }, lines: [library] };
    }),
  );

  define(program, 'jobs', 'List the long work that is running on the library, in any process', 'jobs --cancel 12')
    .option('--cancel <id>', 'cancel this job', wholeNumber)
    .action(
      perform(async ({ api }, { cancel }: { cancel?: number }) => {
        if (cancel !== undefined) {
          await api.jobs.cancel({ id: cancel });
          return { json: { cancelled: cancel }, lines: [`Asked job ${cancel} to stop.`] };
        }
        const jobs = await api.jobs.list();
        const lines = table(jobs.map(({ id, started, title, detail }) => [id, when(started), title, detail]));
        return { json: jobs, lines, notes: jobs.length > 0 ? [] : ['No job is running.'] };
      }),
    );
}
