// The command that adds the sample to the library, and says what to try on it.
import { command } from '../../cli/command';
import { option } from '../../cli/params';
import { table } from '../../cli/terminal';

export const sampleCommand = command(
  'sample --out sample-task',
  'Add a scripted session, with its task, suite, audit, study and ledger project',
)
  .takes({ out: option('--out <dir>', 'also write the task folder, to a new or empty folder') })
  .runs(['sample.open', 'tasks.saveFolder'], async ({ api }, { out }) => {
    const sample = await api.sample.open();
    const saved = out === undefined ? undefined : await api.tasks.saveFolder({ id: sample.task, out });
    const more = [
      sample.suite && [`cutpoint report ${sample.suite}`, '# a suite of rollouts on that task'],
      [`cutpoint audit show ${sample.audit}`, '# an audit of the session'],
      sample.study && [`cutpoint effects show ${sample.study}`, '# a study of what each change does'],
      [`cutpoint ledger admin projects`, `# a research project in the ledger, ${sample.project}`],
    ];
    const lines = [
      `Session ${sample.session} is scripted: a real agent program, driven by a scripted model.`,
      `Task ${sample.task} is cut at its request ${sample.request}.${saved ? ` Wrote ${saved.folder}.` : ''}`,
      '',
      ...table([
        [`cutpoint grade ${sample.task} :original`, "# the recorded agent's fix, which fails"],
        [`cutpoint grade ${sample.task} :reference`, '# its later correction, which passes'],
        [`cutpoint mine ${sample.session}`, '# a task with hidden tests, made and validated for you'],
      ]),
      '',
      'The sample also holds:',
      ...table(more.filter((row) => Array.isArray(row))),
    ];
    const notes = sample.note === undefined ? [] : [sample.note];
    return { json: { ...sample, folder: saved?.folder }, lines, notes, warnings: saved?.warnings };
  });
