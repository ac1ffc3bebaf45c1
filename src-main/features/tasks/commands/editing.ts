// The commands that change a task's draft.
import { InvalidArgumentError } from 'commander';
import { command } from '../../../cli/command';
import { lastShellArgument, LIBRARY_ID } from '../../../cli/common';
import { anyText, argument, combine, fixed, option, splitList, wholeNumber } from '../../../cli/params';
import { indent } from '../../../cli/terminal';
import { badInput } from '../../../lib/errors';
import { count } from '../../../lib/words';
import { workspacePath } from '../../workspaces/commands/params';
import { withCitation } from '../shared/instruction';
import { NO_SETUP, STAGES, type TaskText } from '../shared/task';
import { unrecoveredWarning } from './output';
import { EXAMPLE_TASK } from './params';

const PATH = argument('<path>', 'within the part', workspacePath);
const FILE_PARAMS = {
  id: LIBRARY_ID,
  path: PATH,
  part: option('--part <part>', 'where it lies', ['workspace', 'attachments', 'checks']).default('workspace'),
};

function parseStage(name: string): (typeof STAGES)[number] {
  const stage = STAGES.find((known) => known === name);
  if (!stage) throw new InvalidArgumentError(`The stages are ${STAGES.join(', ')}.`);
  return stage;
}

export const TASK_EDITING_COMMANDS = [
  command(`edit ${EXAMPLE_TASK} --rubric rubric.yaml --stages code,execution`, "Change the draft's text or rubric")
    .takes({
      id: LIBRARY_ID,
      title: option('--title <text>', 'its title'),
      stages: option('--stages <list>', `some of ${STAGES.join(', ')}`, (text) => splitList(text).map(parseStage)),
      minutes: option('--minutes <n>', "an agent's time limit; 0 for none", wholeNumber),
      script: option(
        '--setup <command>',
        'what prepares the environment before an agent starts; "" for nothing',
        anyText,
      ),
      hosts: option('--setup-hosts <list>', 'the hosts that this command may reach', splitList),
      rubric: option('--rubric <file>', 'replace the rubric'),
      instruction: option('--instruction <file>', 'replace every section with those of an instruction.md'),
      inReplyTo: option('--in-reply-to <text>', 'replace that section', anyText),
      request: option('--request <text>', 'reword the request; provenance keeps the original'),
      requirements: option('--requirements <text>', 'replace that section', anyText),
      environment: option('--environment <text>', 'replace that section', anyText),
    })
    .runs(['tasks.get', 'tasks.edit'], async ({ api }, { id, ...changes }) => {
      if (Object.keys(changes).length === 0)
        throw badInput('Nothing was given to change. See `cutpoint task edit --help`.');
      const { rubric, instruction, minutes, script, hosts, ...fields } = changes;
      const limits = minutes === undefined ? undefined : { minutes: minutes || undefined };
      let setup: TaskText['setup'];
      let base: Partial<TaskText> | undefined;
      if (script !== undefined || hosts) {
        const was = (await api.tasks.get({ id })).text.setup ?? NO_SETUP;
        base = { setup: was };
        setup = { command: script ?? was.command, hosts: hosts ?? (script ? was.hosts : []) };
        if (setup.command.trim() === '' && setup.hosts.length > 0)
          throw badInput('--setup-hosts needs a set-up command. Give one with --setup.');
      }
      const text = await api.tasks.edit({
        id,
        fields: { ...fields, limits, setup },
        files: { rubric, instruction },
        base,
      });
      return { json: text, lines: [`Changed the draft of ${id}.`] };
    }),

  command(
    `background ${EXAMPLE_TASK} --add "Keep the seed at 42." --cite 1,4`,
    "List or change the Background's statements",
  )
    .takes({
      id: LIBRARY_ID,
      add: option('--add <text>', 'add a statement; with --drop, in the place of that one'),
      cite: option('--cite <list>', 'the requests that it comes from', (text) => splitList(text).map(wholeNumber)),
      drop: option('--drop <k>', 'drop statement k', wholeNumber),
    })
    .runs(['tasks.get', 'tasks.edit'], async ({ api }, { id, add, cite, drop }) => {
      const { text, provenance } = await api.tasks.get({ id });
      const background = [...text.background];
      if (cite && add === undefined) throw badInput('--cite goes with --add.');
      if (drop !== undefined && !background[drop - 1])
        throw badInput(`The Background has ${count(background.length, 'statement')}.`);
      const late = cite?.find((n) => n >= (provenance.cut?.request ?? Infinity));
      if (late !== undefined) throw badInput(`Request ${late} does not come before the cut.`);
      const at = drop === undefined ? background.length : drop - 1;
      const added = add === undefined ? [] : [{ text: add, requests: cite ?? background[at]?.requests ?? [] }];
      background.splice(at, 1, ...added);
      const isChanged = add !== undefined || drop !== undefined;
      const saved = isChanged ? await api.tasks.edit({ id, fields: { background }, base: text }) : text;
      const lines = saved.background.map((statement, k) => `${k + 1}. ${withCitation(statement)}`);
      return { json: saved.background, lines };
    }),

  command(`supply ${EXAMPLE_TASK} agree.py ~/checks/agree.py --part checks`, 'Put a file into the draft')
    .calls('tasks.setFile', {
      ...FILE_PARAMS,
      choose: combine({ choice: fixed('file'), file: argument('<file>', 'the file that holds its bytes') }),
      note: option('--note <text>', 'where it came from', anyText),
    })
    .prints((_, { id, path, part }) => ({ json: { id, path, part }, lines: [`Put ${path} into the ${part}.`] })),

  command(`drop ${EXAMPLE_TASK} notes/answer.md`, 'Take a file out of the draft')
    .calls('tasks.setFile', {
      ...FILE_PARAMS,
      choose: fixed({ choice: 'drop' }),
      note: option('--note <text>', 'why', anyText),
    })
    .prints((dropped, { id, path, part }) => {
      const flags = `--part ${part} --object ${dropped?.oid}${dropped?.executable ? ' --executable' : ''}`;
      const notes = dropped && [`To undo: cutpoint task restore ${id} ${flags} ${lastShellArgument(path)}`];
      return { json: { id, path, part }, lines: [`Took ${path} out of the ${part}.`], notes };
    }),

  command(
    `restore ${EXAMPLE_TASK} --part checks --object e69de29bb2d1d6434b8b29ae775ad8c2e48c5391 agree.py`,
    'Put back an attachment or a check that was dropped',
  )
    .calls('tasks.restoreFile', {
      id: LIBRARY_ID,
      path: PATH,
      part: option('--part <part>', 'where it lay', ['attachments', 'checks']).required(),
      oid: option('--object <id>', 'its content, as `task drop` named it', anyText).required(),
      executable: option('--executable', 'let it be run as a program').map(Boolean),
    })
    .prints((_, { id, path, part }) => ({ json: { id, path, part }, lines: [`Put ${path} back into the ${part}.`] })),

  command(`tests ${EXAMPLE_TASK} --from original`, 'Make the tests that a delivery wrote the hidden tests')
    .calls('hiddenTests.take', {
      id: LIBRARY_ID,
      from: option('--from <delivery>', "by default the reference, else the recorded agent's", [
        'original',
        'reference',
      ]),
    })
    .prints((taken, { id }) => ({
      json: { id, ...taken },
      lines: [`Put ${count(taken.paths.length, 'file')} into the checks:`, indent(taken.paths.join('\n'))],
      warnings: taken.doubtful.map(unrecoveredWarning),
    })),
];
