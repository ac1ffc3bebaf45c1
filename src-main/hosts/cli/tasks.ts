import { type Command, Option } from 'commander';
import { CutpointError } from '../../model/errors';
import { TASK_PARTS, type TaskPart } from '../../model/task';
import { unpackTree } from '../../model/tree';
import { count, listSome, oneLine } from '../../model/words';
import { CERTAINTY_LIMITS, describeBase, describeCertainties } from '../../model/workspace';
import { describeStatement } from './drafts';
import {
  type AllowOptions,
  cutOf,
  type CutOptions,
  define,
  filled,
  inWorkspace,
  type RepairOptions,
  repairsOf,
  takesAllowance,
  takesCut,
  takesRepairs,
  versioned,
} from './options';
import { perform } from './perform';
import { addTaskEditing } from './task-editing';
import { describeView, indent, table, when } from './terminal';
import { removalAnswer, type RemoveOptions, takesForever } from './upkeep/removing';

const TASK = 't-1a2b3c4d5e';
const VERSIONED = 'a library id; ID@N is version N, and ID alone the draft';

export function addTaskCommands(program: Command): void {
  program.commandsGroup('Tasks:');

  const cut = define(program, 'cut', 'Make a task from a request', 'cut session.jsonl --at 6 --out my-task');
  takesAllowance(takesRepairs(takesCut(cut)))
    .option('--out <dir>', 'also write its task folder, to a new or empty folder', filled)
    .option('--title <text>', 'its title (default: the start of the request)', filled)
    .action(
      perform(
        async (
          { api },
          session: string,
          options: CutOptions & RepairOptions & AllowOptions & { out?: string; title?: string },
        ) => {
          const { out, title, allowSecret: allowSecrets } = options;
          const task = await api.tasks.cut({
            ...cutOf(session, options),
            ...repairsOf(options),
            out,
            title,
            allowSecrets,
          });
          const lines = [
            `${task.id}  ${task.title}`,
            ...(task.baseChoice ? describeBase(task.baseChoice) : []),
            `Background: ${count(task.background.length, 'statement')}`,
            ...task.background.map((statement) => indent(describeStatement(statement), '  ')),
            task.folder === undefined
              ? `To write its folder: cutpoint task save ${task.id} --out DIR`
              : `Wrote ${task.folder}. Its rubric goes in private/rubric.yaml.`,
          ];
          const review = `Review these doubtful files: ${listSome(task.review, 50)}.`;
          const notes = [...(task.review.length > 0 ? [review] : []), ...CERTAINTY_LIMITS];
          return { json: task, lines, warnings: task.warnings, notes };
        },
      ),
    );

  define(program, 'tasks', "List the library's tasks", 'tasks').action(
    perform(async ({ api }) => {
      const tasks = await api.tasks.list();
      const rows = tasks.map(({ id, version, status, updated, session, request, title }) => {
        const origin = session === undefined ? '' : `${session} at ${request}`;
        return [id, `version ${version}`, status, when(updated), origin, oneLine(title)];
      });
      const empty = 'The library has no tasks. Try `cutpoint cut` or `cutpoint sample`.';
      return { json: tasks, lines: table(rows), notes: rows.length > 0 ? [] : [empty] };
    }),
  );

  const group = define(program, 'task', 'Read or change one task', `task show ${TASK}`);
  addReading(group);
  addTaskEditing(group);
  addKeeping(group);
}

function addReading(group: Command): void {
  define(group, 'show', 'Sum a task up', `task show ${TASK}@1`)
    .argument('<task>', VERSIONED)
    .addOption(new Option('--only <what>', 'print just this').choices(['instruction', 'rubric', 'files']))
    .action(
      perform(async ({ api }, name: string, { only }: { only?: 'instruction' | 'rubric' | 'files' }) => {
        const task = await api.tasks.get(versioned(name));
        const { text, provenance, version, versions } = task;
        const files = unpackTree(task.files);
        const summary = table([
          ['Title', text.title],
          [
            'Version',
            version === undefined ? `a draft, edited since ${versions.length}` : `${version} of ${versions.length}`,
          ],
          ['Status', task.status],
          ['Cut', provenance.session ? `${provenance.session.id} at request ${provenance.cut?.request}` : 'none'],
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
    );

  define(group, 'file', "Print one of a task's files", `task file ${TASK} train.py --part original`)
    .argument('<task>', VERSIONED)
    .argument('<path>', 'within the part', inWorkspace)
    .addOption(new Option('--part <part>', 'where it lies').choices(TASK_PARTS).default('workspace'))
    .option('--whole', 'print a huge text all the same')
    .action(
      perform(async ({ api }, name: string, path: string, { part, whole }: { part: TaskPart; whole?: boolean }) => {
        const found = await api.tasks.file({ ...versioned(name), part, path, whole });
        const { view, file } = found;
        if (view.form === 'absent' && !file) throw new CutpointError('not-found', `The task's ${part} has no ${path}.`);
        const notes = file ? [`It is ${file.decision ?? file.certainty}. ${file.evidence}`] : [];
        return { json: found, lines: [describeView(view)], notes };
      }),
    );
}

function addKeeping(group: Command): void {
  define(group, 'seal', 'Make the draft a version, which never changes', `task seal ${TASK}`)
    .argument('<id>', 'a library id')
    .action(
      perform(async ({ api }, id: string) => {
        const { version } = await api.tasks.seal({ id });
        return { json: { id, version }, lines: [`${id} is at version ${version}.`] };
      }),
    );

  takesAllowance(
    define(group, 'save', 'Write a task folder. A draft is sealed first', `task save ${TASK} --out my-task`),
  )
    .argument('<task>', VERSIONED)
    .requiredOption('--out <dir>', 'a new or empty folder', filled)
    .action(
      perform(async ({ api }, name: string, { out, allowSecret }: AllowOptions & { out: string }) => {
        const saved = await api.tasks.saveFolder({ ...versioned(name), out, allowSecrets: allowSecret });
        return { json: saved, lines: [`Wrote version ${saved.version} to ${saved.folder}.`], warnings: saved.warnings };
      }),
    );

  define(group, 'import', 'Take a task folder into the library', `task import my-task --into ${TASK}`)
    .argument('<dir>', 'a task folder', filled)
    .option('--into <id>', 'as the next version of this task (default: as a new task)', filled)
    .action(
      perform(async ({ api }, folder: string, { into }: { into?: string }) => {
        const task = await api.tasks.importFolder({ folder, into });
        return { json: task, lines: [`${task.id} is at version ${task.version}.`], warnings: task.warnings };
      }),
    );

  takesForever(
    define(group, 'remove', 'Move a task to the trash, with its versions and results', `task remove ${TASK}`),
  )
    .argument('<id>', 'a library id')
    .action(
      perform(async ({ api }, id: string, { forever }: RemoveOptions) =>
        removalAnswer(await api.tasks.remove({ id, forever })),
      ),
    );
}
