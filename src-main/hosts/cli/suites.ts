import type { Command } from 'commander';
import { countStates, describeRollout, describeStates, type Rollout, type Suite } from '../../model/suite';
import { describeOutcome, describeShare, type Score } from '../../model/verdict';
import { byteSize, count, oneLine } from '../../model/words';
import { type AccessOptions, accessOf, takesAccess } from './access';
import { type AllowOptions, takesAllowance, define, filled, repeated, versioned } from './options';
import { type Answer, perform } from './perform';
import { table, when } from './terminal';
import { removalAnswer, type RemoveOptions, takesForever } from './upkeep/removing';

const TASKS = 'task folders, library ids, or ID@N for a version';

export function taskChoice(name: string): { task: string; version?: number } {
  const { id: task, version } = versioned(name);
  return { task, version };
}

export function rolloutRows(rollouts: (Rollout & { score?: Score })[], tasks: Suite['tasks']): string[][] {
  return rollouts.map(({ score, ...rollout }) => [
    rollout.id,
    oneLine(tasks.find(({ task }) => task === rollout.task)?.title ?? rollout.task, 32),
    describeRollout({ ...rollout, setup: oneLine(rollout.setup, 32) }),
    score ? describeOutcome(score) : rollout.state,
    score ? `${describeShare(score)}${rollout.timedOut ? ', stopped' : ''}` : oneLine(rollout.error ?? '', 60),
  ]);
}

function suiteAnswer(suite: Suite, warnings?: string[]): Answer {
  return { json: suite, lines: [`${suite.name} (${suite.id}) has ${count(suite.tasks.length, 'task')}.`], warnings };
}

export function addSuiteCommands(program: Command): void {
  const group = define(
    program,
    'suite',
    'Make, read and share named sets of task versions',
    'suite create nightly task-a task-b',
  );
  const onSuite = (name: string, description: string, more = ''): Command =>
    define(group, name, description, `suite ${name} nightly${more}`).argument(
      '<suite>',
      "a suite's name or id",
      filled,
    );

  define(group, 'list', "List the library's suites, newest first", 'suite list').action(
    perform(async ({ api }) => {
      const suites = await api.suites.list();
      const rows = suites.map(({ id, created, name, tasks, rollouts }) => [
        id,
        when(created),
        name,
        count(tasks, 'task'),
        describeStates(rollouts),
      ]);
      const empty = 'There are no suites. `cutpoint suite create` and `cutpoint run` make them.';
      return { json: suites, lines: table(rows), notes: rows.length > 0 ? [] : [empty] };
    }),
  );

  define(group, 'create', 'Make a suite that pins these tasks as they are now', 'suite create nightly task-a task-b')
    .argument('<name>', "the suite's name", filled)
    .argument('[task...]', TASKS)
    .action(
      perform(async ({ api }, name: string, tasks: string[]) =>
        suiteAnswer(await api.suites.create({ name, tasks: tasks.map(taskChoice) })),
      ),
    );

  onSuite('show', 'List its tasks and rollouts').action(
    perform(async ({ api }, name: string) => {
      const suite = await api.suites.get({ suite: name });
      const { id, tasks, rollouts, running } = suite;
      const pins = tasks.map(({ task, version, title, outdated }) => [
        `${task}@${version}`,
        title,
        outdated ? '(edited since)' : '',
      ]);
      const left = !running && rollouts.some(({ state }) => state !== 'done' && state !== 'error');
      return {
        json: suite,
        lines: [
          `${suite.name} (${id}): ${describeStates(countStates(rollouts)) || 'no rollouts'}.`,
          ...['', ...table(pins), '', ...table(rolloutRows(rollouts, tasks))],
        ],
        notes: left ? [`\`cutpoint resume ${id}\` goes on with the unfinished rollouts.`] : [],
      };
    }),
  );

  takesAccess(
    onSuite('edit', 'Rename it, change its tasks, or change what its commands may reach', ' --add task-c')
      .option('--name <name>', 'a new name', filled)
      .option('--add <task>', 'add a task, or pin another version of it (repeatable)', repeated)
      .option('--remove <id>', 'take out a task and its rollouts; their results stay (repeatable)', repeated)
      .option('--clear-access', 'let in nothing but what is given now'),
  ).action(
    perform(
      async (
        { api },
        suite: string,
        options: AccessOptions & { name?: string; add?: string[]; remove?: string[]; clearAccess?: boolean },
      ) => {
        const more = accessOf(options);
        const kept = options.clearAccess ? accessOf({}) : (await api.suites.get({ suite })).access;
        const access = {
          allow: [...kept.allow, ...more.allow],
          variables: [...kept.variables, ...more.variables],
          gpus: kept.gpus || more.gpus,
        };
        const { name, add, remove } = options;
        return suiteAnswer(await api.suites.edit({ suite, name, add: add?.map(taskChoice), remove, access }));
      },
    ),
  );

  onSuite('cancel', 'Stop its rollouts, in whichever process they run').action(
    perform(async ({ api }, target: string) => {
      const json = await api.rollouts.cancel({ target });
      return { json, lines: [`Cancelled ${count(json.cancelled, 'rollout')}.`] };
    }),
  );

  takesAllowance(onSuite('save', 'Write its tasks as a plain folder, for git', ' --out nightly'))
    .requiredOption('--out <dir>', 'a new or empty folder', filled)
    .action(
      perform(async ({ api }, suite: string, { out, allowSecret }: AllowOptions & { out: string }) => {
        const json = await api.suites.saveFolder({ suite, out, allowSecrets: allowSecret });
        return { json, lines: [`Wrote ${json.folder}.`], warnings: json.warnings };
      }),
    );

  takesAllowance(onSuite('pack', 'Write it as one file, with its rollouts and their logs', ' --out nightly.cutpoint'))
    .requiredOption('--out <file>', 'a new file', filled)
    .action(
      perform(async ({ api }, suite: string, { out, allowSecret }: AllowOptions & { out: string }) => {
        const json = await api.suites.pack({ suite, out, allowSecrets: allowSecret });
        return { json, lines: [`Wrote ${json.out} (${byteSize(json.bytes)}).`], warnings: json.warnings };
      }),
    );

  define(group, 'open', 'Add a saved or packed suite to the library', 'suite open nightly.cutpoint')
    .argument('<path>', "a suite's folder or pack", filled)
    .option('--name <name>', 'its name here', filled)
    .action(
      perform(async ({ api }, path: string, { name }: { name?: string }) => {
        const { suite, warnings } = await api.suites.open({ path, name });
        return suiteAnswer(suite, warnings);
      }),
    );

  takesForever(
    onSuite('remove', 'Move it to the trash, with its rollouts, their results and logs. Its tasks stay'),
  ).action(
    perform(async ({ api }, suite: string, { forever }: RemoveOptions) =>
      removalAnswer(await api.suites.remove({ suite, forever })),
    ),
  );
}
