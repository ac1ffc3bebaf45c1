// The commands that list, read, seal, save and remove tasks.
import { command, type CommandSpec } from '../../../cli/command';
import { ALLOW_SECRETS, FOREVER, LIBRARY_ID, OUT_DIR, removalOutput } from '../../../cli/common';
import { anyText, argument, option } from '../../../cli/params';
import { localTime, table } from '../../../cli/terminal';
import { notFound } from '../../../lib/errors';
import { listSome, oneLine } from '../../../lib/words';
import { unpackTree } from '../../replay/shared/file-tree';
import { describeCertainties } from '../../replay/shared/workspace';
import { describeView } from '../../workspaces/commands/output';
import { WHOLE_TEXT, workspacePath } from '../../workspaces/commands/params';
import { TASK_PARTS } from '../shared/task';
import { TASK_EDITING_COMMANDS } from './editing';
import { EXAMPLE_TASK, parseTaskId } from './params';

const TASK_PARAMS = argument('<task>', 'a library id; ID@N is version N, and ID alone the draft', anyText)
  .map(parseTaskId)
  .fields('id', 'version');

const list = command('tasks', "List the library's tasks")
  .calls('tasks.list', {})
  .printsTable('The library has no tasks. Try `cutpoint cut` or `cutpoint sample`.', (task) => {
    const origin = task.session === undefined || task.request === undefined ? '' : `${task.session} at ${task.request}`;
    return [task.id, `version ${task.version}`, task.status, localTime(task.updated), origin, oneLine(task.title)];
  });

const READING_COMMANDS = [
  command(`show ${EXAMPLE_TASK}@1`, 'Sum a task up')
    .calls('tasks.get', TASK_PARAMS)
    .with({ only: option('--only <what>', 'print just this', ['instruction', 'rubric', 'files']) })
    .prints(({ cited, isLarge, ...task }, { only }) => {
      const { text, provenance, version, versions } = task;
      const latest = versions.length;
      const files = unpackTree(task.files);
      const cut = task.cutAt === undefined ? 'a program’s message' : `request ${task.cutAt}`;
      const summary = table([
        ['Title', text.title],
        ['Version', version === undefined ? `a draft, edited since ${latest}` : `${version} of ${latest}`],
        ['Status', task.status],
        ['Cut', provenance.session ? `${provenance.session.id} at ${cut}` : 'none'],
        ['Stages', text.stages.join(', ') || 'none'],
        ['Workspace', describeCertainties(files)],
        ['Attachments', listSome(task.attachments) || 'none'],
        ['Checks', listSome(task.checks) || 'none'],
        ['Reference', provenance.reference?.label ?? 'none'],
      ]);
      const parts = {
        instruction: [task.instruction],
        rubric: [text.rubric],
        files: table(files.map(({ path, certainty, decision }) => [decision ?? certainty, path])),
      };
      const lines = only ? parts[only] : [...summary, '', task.instruction];
      return { json: { ...task, files }, lines, warnings: task.warnings };
    }),

  command(`file ${EXAMPLE_TASK} train.py --part original`, "Print one of a task's files")
    .calls('tasks.file', {
      ...TASK_PARAMS,
      path: argument('<path>', 'within the part', workspacePath),
      part: option('--part <part>', 'where it lies', TASK_PARTS).default('workspace'),
      whole: WHOLE_TEXT,
    })
    .prints(({ view, file }, { part, path }) => {
      if (view.form === 'absent' && !file) throw notFound(`The task's ${part} has no ${path}.`);
      return {
        lines: [describeView(view)],
        notes: file && [`It is ${file.decision ?? file.certainty}. ${file.evidence}`],
      };
    }),
];

const STORING_COMMANDS = [
  command(`seal ${EXAMPLE_TASK}`, 'Make the draft a version, which never changes')
    .calls('tasks.seal', { id: LIBRARY_ID })
    .prints(({ version }, { id }) => ({ json: { id, version }, lines: [`${id} is at version ${version}.`] })),

  command(`save ${EXAMPLE_TASK} --out my-task`, 'Write a task folder. A draft is sealed first')
    .calls('tasks.saveFolder', { ...TASK_PARAMS, allowSecrets: ALLOW_SECRETS, out: OUT_DIR })
    .prints(({ version, folder, warnings }) => ({ lines: [`Wrote version ${version} to ${folder}.`], warnings })),

  command(`import my-task --into ${EXAMPLE_TASK}`, 'Take a task folder into the library')
    .calls('tasks.importFolder', {
      folder: argument('<dir>', 'a task folder'),
      into: option('--into <id>', 'as the next version of this task (default: as a new task)'),
    })
    .prints(({ id, version, warnings }) => ({ lines: [`${id} is at version ${version}.`], warnings })),

  command(`remove ${EXAMPLE_TASK}`, 'Move a task to the trash, with its versions and results')
    .calls('tasks.remove', { id: LIBRARY_ID, forever: FOREVER })
    .prints(removalOutput),
];

/** `added` are the subcommands of `task` that belong to later features. */
export function taskCommands(added: CommandSpec[]): CommandSpec[] {
  const subcommands = [...READING_COMMANDS, ...TASK_EDITING_COMMANDS, ...added, ...STORING_COMMANDS];
  return [list, command(`task show ${EXAMPLE_TASK}`, 'Read or change one task').groups(subcommands)];
}
