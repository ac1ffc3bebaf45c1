// The commands that make, read and share suites.
import { command, type CommandOutput } from '../../../cli/command';
import { ALLOW_SECRETS, FOREVER, OUT_DIR, OUT_FILE, removalOutput } from '../../../cli/common';
import { argument, option, repeatable } from '../../../cli/params';
import { localTime, table } from '../../../cli/terminal';
import { count, formatBytes, oneLine } from '../../../lib/words';
import { describeOutcome, describeShare, type Score } from '../../grading/shared/verdict';
import { parseTaskRef } from '../../tasks/commands/params';
import { countStates, describeRollout, describeStates, type Rollout, type Suite } from '../shared/suite';
import { SUITE_ACCESS } from './params';

const SUITE = argument('<suite>', "a suite's name or id");

export function rolloutLines(rollouts: (Rollout & { score?: Score })[], tasks: Suite['tasks']): string[] {
  const rows = rollouts.map(({ score, ...rollout }) => [
    rollout.id,
    oneLine(tasks.find(({ task }) => task === rollout.task)?.title ?? rollout.task, 32),
    describeRollout({ ...rollout, setup: oneLine(rollout.setup, 32) }),
    score ? describeOutcome(score) : rollout.state,
    score ? `${describeShare(score)}${rollout.timedOut ? ', stopped' : ''}` : oneLine(rollout.error ?? '', 60),
  ]);
  return table(rows);
}

function suiteOutput(suite: Suite): CommandOutput {
  return { json: suite, lines: [`${suite.name} (${suite.id}) has ${count(suite.tasks.length, 'task')}.`] };
}

export const suiteCommand = command(
  'suite create nightly task-a task-b',
  'Make, read and share named sets of task versions',
).groups([
  command('list', "List the library's suites, newest first")
    .calls('suites.list', {})
    .printsTable('There are no suites. `cutpoint suite create` and `cutpoint run` make them.', (suite) => {
      const { id, created, name, tasks, rollouts } = suite;
      return [id, localTime(created), name, count(tasks, 'task'), describeStates(rollouts)];
    }),

  command('create nightly task-a task-b', 'Make a suite that pins these tasks as they are now')
    .calls('suites.create', {
      name: argument('<name>', "the suite's name"),
      tasks: argument('[task...]', 'task folders, library ids, or ID@N for a version', parseTaskRef),
    })
    .prints(suiteOutput),

  command('show nightly', 'List its tasks and rollouts')
    .calls('suites.get', { suite: SUITE })
    .prints(({ id, name, tasks, rollouts, running }) => {
      const heading = `${name} (${id}): ${describeStates(countStates(rollouts)) || 'no rollouts'}.`;
      const pins = tasks.map((pin) => [`${pin.task}@${pin.version}`, pin.title, pin.outdated ? '(edited since)' : '']);
      const unfinished = !running && rollouts.some(({ state }) => state !== 'done' && state !== 'error');
      return {
        lines: [heading, '', ...table(pins), '', ...rolloutLines(rollouts, tasks)],
        notes: unfinished ? [`\`cutpoint resume ${id}\` goes on with the unfinished rollouts.`] : [],
      };
    }),

  command('edit nightly --add task-c', 'Rename it, change its tasks, or change what its commands may reach')
    .takes({
      suite: SUITE,
      name: option('--name <name>', 'a new name'),
      add: repeatable('--add <task>', 'add a task, or pin another version of it (repeatable)'),
      remove: repeatable('--remove <id>', 'take out a task and its rollouts; their results stay (repeatable)'),
      clear: option('--clear-access', 'let in nothing but what is given now'),
      access: SUITE_ACCESS,
    })
    .runs(['suites.get', 'suites.edit'], async ({ api }, { add, clear, access, ...input }) => {
      if (!clear) {
        const { allow, variables, gpus } = (await api.suites.get({ suite: input.suite })).access;
        access.allow.unshift(...allow);
        access.variables.unshift(...variables);
        access.gpus ||= gpus;
      }
      return suiteOutput(await api.suites.edit({ ...input, add: add?.map(parseTaskRef), access }));
    }),

  command('cancel nightly', 'Stop its rollouts, in whichever process they run')
    .calls('rollouts.cancel', { target: SUITE })
    .prints(({ cancelled }) => `Cancelled ${count(cancelled, 'rollout')}.`),

  command('save nightly --out nightly', 'Write its tasks as a plain folder, for git')
    .calls('suites.saveFolder', { suite: SUITE, allowSecrets: ALLOW_SECRETS, out: OUT_DIR })
    .prints(({ folder, warnings }) => ({ lines: [`Wrote ${folder}.`], warnings })),

  command('pack nightly --out nightly.cutpoint', 'Write it as one file, with its rollouts and their logs')
    .calls('suites.pack', { suite: SUITE, allowSecrets: ALLOW_SECRETS, out: OUT_FILE })
    .prints(({ out, bytes, warnings }) => ({ lines: [`Wrote ${out} (${formatBytes(bytes)}).`], warnings })),

  command('open nightly.cutpoint', 'Add a saved or packed suite to the library')
    .calls('suites.open', {
      path: argument('<path>', "a suite's folder or pack"),
      name: option('--name <name>', 'its name here'),
    })
    .prints(({ suite, warnings }) => ({ ...suiteOutput(suite), warnings })),

  command('remove nightly', 'Move it to the trash, with its rollouts, their results and logs. Its tasks stay')
    .calls('suites.remove', { suite: SUITE, forever: FOREVER })
    .prints(removalOutput),
]);
