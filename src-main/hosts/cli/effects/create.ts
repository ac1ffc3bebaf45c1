import { type Command, InvalidArgumentError, Option } from 'commander';
import type { Client } from '../../../api';
import { CutpointError } from '../../../model/errors';
import { SUITE_METRICS } from '../../../model/study';
import { type AccessOptions, accessOf, takesAccess } from '../access';
import { define, filled, wholeNumber } from '../options';
import { perform } from '../perform';
import { taskChoice } from '../suites';
import { type ColumnOptions, type FactOptions, factsOf, takesColumns, takesFacts } from './options';
import { studyAnswer } from './printing';

type Source = Parameters<Client['studies']['create']>[0]['source'];
type GivenOption = Extract<Source, { kind: 'suite' }>['options'][number];

interface CreateOptions extends FactOptions, ColumnOptions, AccessOptions {
  workflow?: string;
  task?: string;
  command?: string;
  output?: string;
  minutes?: number;
  suite?: string;
  setup?: string;
  metric?: (typeof SUITE_METRICS)[number];
  option?: GivenOption[];
  repeats?: number;
}

/** Which sources each of the other options goes with. */
const BELONGS: Record<Source['kind'], (keyof CreateOptions)[]> = {
  surface: ['value', 'column', 'workflow'],
  command: ['task', 'command', 'value', 'output', 'minutes', 'option', 'repeats', 'allow', 'taskEnv', 'gpus'],
  suite: ['suite', 'setup', 'metric', 'option', 'repeats'],
};

const MORE_EXAMPLES = `  cutpoint effects create --task my-task --command 'python train.py' --value accuracy \\
    --option 'dropout=flag:--dropout 0.1' --option 'warm-up=flag:--warmup 100'
  cutpoint effects create --suite nightly --setup codex \\
    --option tips=prompt:tips.md --option Background=background`;

function optionOf(text: string, earlier: GivenOption[] = []): GivenOption[] {
  const [, name, kind, part] = /^(.+?)=(?:(flag|prompt):(.+)|background)$/s.exec(text) ?? [];
  if (name !== undefined) {
    return [
      ...earlier,
      { name, ...(kind === 'flag' ? { flag: part } : kind === 'prompt' ? { promptFile: part } : { background: true }) },
    ];
  }
  if (!text.includes('=')) return [...earlier, { name: filled(text) }];
  throw new InvalidArgumentError('It must be NAME, NAME=flag:TEXT, NAME=prompt:FILE or NAME=background.');
}

function sourceOf(file: string | undefined, options: CreateOptions): Source {
  const { task, command, suite, setup, value, repeats, option = [] } = options;
  if (file !== undefined) return { kind: 'surface', file, value, columns: options.column, workflow: options.workflow };
  if (task !== undefined && command !== undefined) {
    const { output, minutes } = options;
    return {
      kind: 'command',
      ...taskChoice(task),
      command,
      options: option,
      value,
      output,
      minutes,
      repeats,
      access: accessOf(options),
    };
  }
  if (suite !== undefined && setup !== undefined)
    return { kind: 'suite', suite, setup, options: option, metric: options.metric, repeats };
  throw new CutpointError(
    'bad-input',
    'Give a source: a surface file, --task with --command, or --suite with --setup.',
  );
}

export function addCreateCommand(effects: Command): void {
  const create = define(
    effects,
    'create',
    'Make a study from a surface file, a command or a suite',
    'effects create results.csv',
  )
    .addHelpText('after', MORE_EXAMPLES)
    .argument('[surface]', 'a JSON or CSV file of measurements', filled)
    .option('--workflow <dir>', 'the code behind a surface, for agents to read in episodes', filled)
    .option('--task <task>', 'the task in whose workspace the command runs', filled)
    .option('--command <cmd>', 'prints the value; flags go at {flags}, or else at its end', filled)
    .option('--output <path>', 'hash this file of the workspace, in place of what the command prints', filled)
    .option('--minutes <n>', "the command's time limit (default: 30)", Number)
    .option('--suite <suite>', 'the suite whose tasks are run', filled)
    .option('--setup <name>', 'the setup that the options change', filled)
    .addOption(new Option('--metric <metric>', "the suite's value (default: isr)").choices(SUITE_METRICS))
    .option('--option <option>', 'NAME, NAME=flag:TEXT, NAME=prompt:FILE or NAME=background (2 to 8 times)', optionOf)
    .option('--repeats <n>', 'runs of each configuration (default: 1 of a command, 3 of a suite)', wholeNumber);
  takesAccess(takesFacts(takesColumns(create, ', or its name in what the command prints'))).action(
    perform(async ({ api }, file: string | undefined, options: CreateOptions) => {
      const source = sourceOf(file, options);
      const stray = Object.values(BELONGS)
        .flat()
        .find((name) => options[name] !== undefined && !BELONGS[source.kind].includes(name));
      if (stray) {
        const flag = create.options.find((option) => option.attributeName() === stray)?.long;
        throw new CutpointError('bad-input', `${flag} does not go with a study of a ${source.kind}.`);
      }
      return studyAnswer(await api.studies.create({ ...factsOf(options), equivalences: options.rule, source }));
    }),
  );
}
