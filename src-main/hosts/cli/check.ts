// The commands that find a task's problems, mend them, and approve it.
import type { Command } from 'commander';
import type { CheckReport, TaskProblem } from '../../model/check';
import { CutpointError } from '../../model/errors';
import { count } from '../../model/words';
import { define, filled, versioned } from './options';
import { type Answer, EXIT, perform } from './perform';
import { indent, table } from './terminal';

export const ID = 't-1a2b3c4d5e';
export const TASK = 'a library id (ID@N for version N) or a task folder';
const CHANGEABLE = 'a library id, or a task folder to change in place';

export function taskOf(name: string): { task: string; version?: number } {
  const { id, version } = versioned(name);
  return { task: id, version };
}

function describeProblem({ key, kind, message, remedy, action }: TaskProblem): string[] {
  const command = action && ` See \`cutpoint ${action.name} --help\`.`;
  return [`${key}  ${kind}: ${message}`, indent(`${remedy}${command ?? ''}`, ' '.repeat(key.length + 2))];
}

function answerFor(name: string, report: CheckReport, share = false): Answer {
  const { sharing, dismissed, unchecked, status } = report;
  const problems = [...report.problems, ...(share ? sharing : [])];
  const found = problems.length > 0 ? count(problems.length, 'problem') : 'No problems';
  const lines = [
    ...problems.flatMap(describeProblem),
    ...dismissed.map(
      ({ key, message, reason, project }) =>
        `${key}  dismissed${project ? ' in the project' : ''}: ${message} (${reason})`,
    ),
    `${found}. ${name} is ${status === 'draft' ? 'a draft' : status}.`,
  ];
  const personal =
    'It names e-mail addresses or home folders, which matter if you share it. `check --share` lists them.';
  const notes = [...unchecked, ...(!share && sharing.length > 0 ? [personal] : [])];
  return { json: report, lines, notes, status: problems.length > 0 ? EXIT.failed : EXIT.done };
}

export function addCheckCommands(program: Command): void {
  define(program, 'check', 'Find leaks, unfairness, faults and secrets in a task', 'check my-task')
    .argument('<task>', TASK, filled)
    .option('--share', "also count people's addresses and home folders, as before you share it")
    .action(
      perform(async ({ api }, name: string, { share }: { share?: true }) =>
        answerFor(name, await api.check.run(taskOf(name)), share),
      ),
    );

  define(
    program,
    'attach',
    'Give a task something from outside its workspace',
    `attach ${ID} /data/spec.pdf --from spec.pdf`,
  )
    .argument('<id>', 'a library id')
    .argument('<place>', 'the path or address, as `check` names it', filled)
    .option('--from <path>', 'the file or folder to copy (default: what the log shows of it)', filled)
    .action(
      perform(async ({ api }, id: string, outside: string, { from }: { from?: string }) => {
        const { name } = await api.check.attach({ id, outside, from });
        return { json: { id, name }, lines: [`Attached it as attachments/${name}, and said so under Environment.`] };
      }),
    );

  define(program, 'redact', "Replace a task's secrets, e-mail addresses and home folders", `redact ${ID}`)
    .argument('<task>', CHANGEABLE, filled)
    .action(
      perform(async ({ api }, id: string) => {
        const { redactions, warnings } = await api.check.redact({ id });
        const rows = table(redactions.map(({ kind, placeholder, parts }) => [kind, placeholder, parts.join(', ')]));
        return {
          json: { id, redactions },
          lines: [...rows, `Redacted ${count(redactions.length, 'value')}.`],
          warnings,
        };
      }),
    );

  define(program, 'scrub', "Empty a file's earlier versions in a task's git history", `scrub ${ID} results/old.json`)
    .argument('<task>', CHANGEABLE, filled)
    .argument('<path>', 'the file, or a commit whose message is to go, as `check` names it', filled)
    .action(
      perform(async ({ api }, id: string, path: string) => {
        const { emptied } = await api.check.scrub({ id, path });
        return { json: { id, emptied }, lines: [`Emptied ${count(emptied, 'version')} of ${path}.`] };
      }),
    );

  define(program, 'dismiss', 'Record why problems are none', `dismiss ${ID} 0f3a9c1e --reason "A public address."`)
    .argument('<task>', CHANGEABLE, filled)
    .argument('<problems...>', 'their keys, as `check` prints them')
    .option('--reason <text>', 'why they do no harm', filled)
    .option('--project', 'in every task of the same project, those to come included')
    .option('--undo', 'count them as problems again')
    .action(
      perform(
        async ({ api }, id: string, keys: string[], options: { reason?: string; project?: true; undo?: true }) => {
          const { reason, project, undo } = options;
          if ((reason === undefined) === !undo) throw new CutpointError('bad-input', 'Give either --reason or --undo.');
          await api.check.dismiss({ id, key: keys, reason: reason ?? null, project });
          const lines = keys.map((key) => (undo ? `Problem ${key} counts again.` : `Dismissed problem ${key}.`));
          return { json: { id, key: keys[0], keys }, lines };
        },
      ),
    );

  define(program, 'approve', 'Check and calibrate a task, and approve it if it holds', `approve ${ID}`)
    .argument('<task>', TASK, filled)
    .action(perform(async ({ api }, name: string) => answerFor(name, await api.check.approve(taskOf(name)))));
}
