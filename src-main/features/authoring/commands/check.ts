// The commands that find a task's problems, fix them, and approve it.
import { command, EXIT, type Printed } from '../../../cli/command';
import { LIBRARY_ID } from '../../../cli/common';
import { anyText, argument, option } from '../../../cli/params';
import { indent, table } from '../../../cli/terminal';
import { badInput } from '../../../lib/errors';
import { count } from '../../../lib/words';
import { EXAMPLE_TASK, parseTaskRef } from '../../tasks/commands/params';
import type { CheckReport, TaskProblem } from '../shared/check';

export const CHECKED_TASK = argument('<task>', 'a library id (ID@N for version N) or a task folder');
export const CHECKED_TASK_PARAMS = CHECKED_TASK.map(parseTaskRef).fields('task', 'version');
const CHANGED_TASK = argument('<task>', 'a library id, or a task folder to change in place');

function problemLines({ key, kind, message, remedy, action }: TaskProblem): string[] {
  const hint = action ? ` See \`cutpoint ${action.name} --help\`.` : '';
  return [`${key}  ${kind}: ${message}`, indent(`${remedy}${hint}`, ' '.repeat(key.length + 2))];
}

function checkOutput(report: CheckReport, { name, share }: { name: string; share?: boolean }): Printed {
  const { sharing, dismissed, unchecked, status } = report;
  const problems = [...report.problems, ...(share ? sharing : [])];
  const found = problems.length > 0 ? count(problems.length, 'problem') : 'No problems';
  const lines = [
    ...problems.flatMap(problemLines),
    ...dismissed.map((d) => `${d.key}  dismissed${d.project ? ' in the project' : ''}: ${d.message} (${d.reason})`),
    `${found}. ${name} is ${status === 'draft' ? 'a draft' : status}.`,
  ];
  const personal =
    'It names e-mail addresses or home folders, which matter if you share it. `check --share` lists them.';
  const notes = [...unchecked, ...(!share && sharing.length > 0 ? [personal] : [])];
  return { lines, notes, status: problems.length > 0 ? EXIT.failed : EXIT.done };
}

export const CHECK_COMMANDS = [
  command('check my-task', 'Find leaks, unfairness, faults and secrets in a task')
    .calls('check.run', CHECKED_TASK_PARAMS)
    .with({ name: CHECKED_TASK })
    .with({ share: option('--share', "also count people's addresses and home folders, as before you share it") })
    .prints(checkOutput),

  command(`attach ${EXAMPLE_TASK} /data/spec.pdf --from spec.pdf`, 'Give a task something from outside its workspace')
    .calls('check.attach', {
      id: LIBRARY_ID,
      outside: argument('<place>', 'the path or address, as `check` names it'),
      from: option('--from <path>', 'the file or folder to copy (default: what the log shows of it)'),
    })
    .prints(({ name }, { id }) => ({
      json: { id, name },
      lines: [`Attached it as attachments/${name}, and said so under Environment.`],
    })),

  command(`redact ${EXAMPLE_TASK}`, "Replace a task's secrets, e-mail addresses and home folders")
    .calls('check.redact', { id: CHANGED_TASK })
    .prints(({ redactions, warnings }, { id }) => {
      const rows = table(redactions.map(({ kind, placeholder, parts }) => [kind, placeholder, parts.join(', ')]));
      return { json: { id, redactions }, lines: [...rows, `Redacted ${count(redactions.length, 'value')}.`], warnings };
    }),

  command(`scrub ${EXAMPLE_TASK} results/old.json`, "Empty a file's earlier versions in a task's git history")
    .calls('check.scrub', {
      id: CHANGED_TASK,
      path: argument('<path>', 'the file, or a commit whose message is to go, as `check` names it'),
    })
    .prints(({ emptied }, { id, path }) => ({
      json: { id, emptied },
      lines: [`Emptied ${count(emptied, 'version')} of ${path}.`],
    })),

  command(`dismiss ${EXAMPLE_TASK} 0f3a9c1e --reason "A public address."`, 'Record why problems are none')
    .takes({
      id: CHANGED_TASK,
      keys: argument('<problems...>', 'their keys, as `check` prints them', anyText),
      reason: option('--reason <text>', 'why they do no harm'),
      project: option('--project', 'in every task of the same project, those to come included'),
      undo: option('--undo', 'count them as problems again'),
    })
    .runs(['check.dismiss'], async ({ api }, { id, keys, reason, project, undo }) => {
      if (!reason === !undo) throw badInput('Give either --reason or --undo.');
      await api.check.dismiss({ id, key: keys, reason: reason ?? null, project });
      const lines = keys.map((key) => (undo ? `Problem ${key} counts again.` : `Dismissed problem ${key}.`));
      return { json: { id, key: keys[0], keys }, lines };
    }),

  command(`approve ${EXAMPLE_TASK}`, 'Check and calibrate a task, and approve it if it holds')
    .calls('check.approve', CHECKED_TASK_PARAMS)
    .with({ name: CHECKED_TASK })
    .prints(checkOutput),
];
