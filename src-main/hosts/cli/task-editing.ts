// The commands that change a task's draft.
import { type Command, InvalidArgumentError, Option } from 'commander';
import { CutpointError } from '../../model/errors';
import { describeCitation } from '../../model/instruction';
import { BUILT_IN_DELIVERIES, DELIVERY_NAMES, STAGES, type TaskText } from '../../model/task';
import { count } from '../../model/words';
import {
  define,
  type DeliveryOptions,
  filled,
  inWorkspace,
  sandboxOf,
  type SandboxOptions,
  takesDelivery,
  takesSandbox,
  wholeNumber,
} from './options';
import { perform } from './perform';
import { indent } from './terminal';

type Part = 'workspace' | 'attachments' | 'checks';

interface EditOptions extends Partial<Omit<TaskText, 'background' | 'limits' | 'setup'>> {
  setup?: string;
  setupHosts?: string[];
  instruction?: string;
  minutes?: number;
}

const listed = (text: string): string[] => text.split(/[\s,]+/).filter(Boolean);

function stages(text: string): string[] {
  if (listed(text).every((name) => STAGES.some((stage) => stage === name))) return listed(text);
  throw new InvalidArgumentError(`The stages are ${STAGES.join(', ')}.`);
}

export function addTaskEditing(group: Command): void {
  const onTask = (name: string, description: string, more: string): Command =>
    define(group, name, description, `task ${name} t-1a2b3c4d5e ${more}`).argument('<id>', 'a library id');

  onTask('edit', "Change the draft's text or rubric", '--rubric rubric.yaml --stages code,execution')
    .option('--title <text>', 'its title', filled)
    .option('--stages <list>', `some of ${STAGES.join(', ')}`, stages)
    .option('--minutes <n>', "an agent's time limit; 0 for none", wholeNumber)
    .option('--setup <command>', 'what prepares the environment before an agent starts; "" for nothing')
    .option('--setup-hosts <list>', 'the hosts that this command may reach', listed)
    .option('--rubric <file>', 'replace the rubric', filled)
    .option('--instruction <file>', 'replace every section with those of an instruction.md', filled)
    .option('--in-reply-to <text>', 'replace that section')
    .option('--request <text>', 'replace that section', filled)
    .option('--requirements <text>', 'replace that section')
    .option('--environment <text>', 'replace that section')
    .action(
      perform(async ({ api }, id: string, options: EditOptions) => {
        if (Object.keys(options).length === 0) {
          throw new CutpointError('bad-input', 'Nothing was given to change. See `cutpoint task edit --help`.');
        }
        const { rubric, instruction, minutes, setup: command, setupHosts: hosts, ...fields } = options;
        const limits = minutes === undefined ? undefined : { minutes: minutes || undefined };
        let setup: TaskText['setup'];
        let base: Partial<TaskText> | undefined;
        if (command !== undefined || hosts) {
          const was = (await api.tasks.get({ id })).text.setup;
          base = { setup: was };
          setup = { command: command ?? was?.command ?? '', hosts: hosts ?? (command ? (was?.hosts ?? []) : []) };
          if (setup.command.trim() === '' && setup.hosts.length > 0)
            throw new CutpointError('bad-input', '--setup-hosts needs a set-up command. Give one with --setup.');
        }
        await api.tasks.edit({ id, fields: { ...fields, limits, setup }, files: { rubric, instruction }, base });
        return { json: (await api.tasks.get({ id })).text, lines: [`Changed the draft of ${id}.`] };
      }),
    );

  onTask('background', "List or change the Background's statements", '--add "Keep the seed at 42." --cite 1,4')
    .option('--add <text>', 'add a statement; with --drop, in the place of that one', filled)
    .option('--cite <list>', 'the requests that it comes from', (text) => listed(text).map(wholeNumber))
    .option('--drop <k>', 'drop statement k', wholeNumber)
    .action(
      perform(async ({ api }, id: string, { add, cite, drop }: { add?: string; cite?: number[]; drop?: number }) => {
        const { text, provenance } = await api.tasks.get({ id });
        const background = [...text.background];
        if (cite && add === undefined) throw new CutpointError('bad-input', '--cite goes with --add.');
        if (drop !== undefined && !background[drop - 1]) {
          throw new CutpointError('bad-input', `The Background has ${count(background.length, 'statement')}.`);
        }
        const late = cite?.find((n) => n >= (provenance.cut?.request ?? Infinity));
        if (late !== undefined) throw new CutpointError('bad-input', `Request ${late} does not come before the cut.`);
        const at = drop === undefined ? background.length : drop - 1;
        const added = add === undefined ? [] : [{ text: add, requests: cite ?? background[at]?.requests ?? [] }];
        background.splice(at, 1, ...added);
        if (add !== undefined || drop !== undefined) await api.tasks.edit({ id, fields: { background }, base: text });
        const lines = background.map(
          ({ text, requests }, k) =>
            `${k + 1}. ${text}${requests.length > 0 ? ` (${describeCitation(requests)})` : ''}`,
        );
        return { json: background, lines };
      }),
    );

  const part = (): Option =>
    new Option('--part <part>', 'where it lies').choices(['workspace', 'attachments', 'checks']).default('workspace');

  onTask('supply', 'Put a file into the draft', 'agree.py ~/checks/agree.py --part checks')
    .argument('<path>', 'within the part', inWorkspace)
    .argument('<file>', 'the file that holds its bytes', filled)
    .addOption(part())
    .option('--note <text>', 'where it came from')
    .action(
      perform(async ({ api }, id: string, path: string, file: string, options: { part: Part; note?: string }) => {
        await api.tasks.setFile({ id, path, ...options, choose: { choice: 'file', file } });
        return { json: { id, path, part: options.part }, lines: [`Put ${path} into the ${options.part}.`] };
      }),
    );

  onTask('drop', 'Take a file out of the draft', 'notes/answer.md')
    .argument('<path>', 'within the part', inWorkspace)
    .addOption(part())
    .option('--note <text>', 'why')
    .action(
      perform(async ({ api }, id: string, path: string, options: { part: Part; note?: string }) => {
        await api.tasks.setFile({ id, path, ...options, choose: { choice: 'drop' } });
        return { json: { id, path, part: options.part }, lines: [`Took ${path} out of the ${options.part}.`] };
      }),
    );

  onTask('tests', 'Make the tests that a delivery wrote the hidden tests', '--from original')
    .addOption(
      new Option('--from <delivery>', "by default the reference, else the recorded agent's").choices([
        'original',
        'reference',
      ]),
    )
    .action(
      perform(async ({ api }, id: string, options: { from?: 'original' | 'reference' }) => {
        const taken = await api.hiddenTests.take({ id, from: options.from });
        return {
          json: { id, ...taken },
          lines: [`Put ${count(taken.paths.length, 'file')} into the checks:`, indent(taken.paths.join('\n'))],
          warnings: taken.doubtful.map((path) => `${path} changed in it, but replay could not recover how.`),
        };
      }),
    );

  takesDelivery(onTask('reference', 'Choose the delivery that should pass', '--at 8'))
    .addOption(
      new Option('--at <n>', "the project before request n; one past the last is the session's end")
        .argParser(wholeNumber)
        .conflicts(['folder', 'message', 'log']),
    )
    .option('--folder <dir>', 'a delivery folder', filled)
    .addOption(new Option('--none', 'remove the reference').conflicts(['at', 'folder', 'message', 'log']))
    .action(
      perform(async ({ api }, id: string, options: DeliveryOptions & { at?: number; folder?: string; none?: true }) => {
        const { at, folder, message, log, none } = options;
        const from = at !== undefined ? { at } : folder !== undefined ? { folder, messageFile: message, log } : null;
        if (!from && !none) throw new CutpointError('bad-input', 'Give one of --at, --folder and --none.');
        const { doubtful } = await api.tasks.setReference({ id, from });
        return {
          json: { id, doubtful },
          lines: [`${from ? 'Set' : 'Removed'} the reference of ${id}.`],
          warnings: doubtful.map((path) => `${path} changed in it, but replay could not recover how.`),
        };
      }),
    );

  takesSandbox(onTask('try', "Show what an item gives on each of the task's own deliveries", 'split-seed'))
    .argument('<item>', "the item's id")
    .action(
      perform(async ({ api }, id: string, name: string, options: SandboxOptions) => {
        const { readRubric } = await import('../../model/rubric-text');
        const item = readRubric((await api.tasks.get({ id })).text.rubric).items.find((one) => one.id === name);
        if (!item) throw new CutpointError('not-found', `The rubric has no item ${name}.`);
        const findings = await api.tasks.tryItem({ id, item, ...sandboxOf(options) });
        const lines = BUILT_IN_DELIVERIES.flatMap((delivery) => {
          const finding = findings[delivery];
          return finding ? [`${DELIVERY_NAMES[delivery]}: ${finding.verdict}`, indent(finding.evidence)] : [];
        });
        return { json: findings, lines };
      }),
    );
}
