// `effects create`, whose options depend on the kind of source that the study measures.
import { InvalidArgumentError } from 'commander';
import { command, type RouteInput } from '../../../cli/command';
import { argument, combine, nonEmpty, option, type ParamValues, repeatable, wholeNumber } from '../../../cli/params';
import { badInput } from '../../../lib/errors';
import { SUITE_ACCESS } from '../../rollouts/commands/params';
import type { SuiteAccess } from '../../rollouts/shared/suite';
import { parseTaskRef } from '../../tasks/commands/params';
import { SUITE_METRICS } from '../shared/study';
import { studyOutput } from './output';
import { OPTION_COLUMNS, STUDY_FACT_PARAMS } from './params';

type Source = RouteInput<'studies.create'>['source'];

/** The flags that go with each kind of source. */
const SOURCE_FLAGS: Record<Source['kind'], string[]> = {
  surface: ['value', 'column', 'workflow'],
  command: ['task', 'command', 'value', 'output', 'minutes', 'option', 'repeats', 'allow', 'task-env', 'gpus'],
  suite: ['suite', 'setup', 'metric', 'option', 'repeats'],
};

const EXAMPLES = `create results.csv
  cutpoint effects create --task my-task --command 'python train.py' --value accuracy \\
    --option 'dropout=flag:--dropout 0.1' --option 'warm-up=flag:--warmup 100'
  cutpoint effects create --suite nightly --setup codex \\
    --option tips=prompt:tips.md --option Background=background`;

function parseStudyOption(text: string): Extract<Source, { kind: 'suite' }>['options'][number] {
  if (!text.includes('=')) return { name: nonEmpty(text) };
  const [, name, flag, promptFile] = /^(.+?)=(?:flag:(.+)|prompt:(.+)|background)$/s.exec(text) ?? [];
  if (!name) throw new InvalidArgumentError('It must be NAME, NAME=flag:TEXT, NAME=prompt:FILE or NAME=background.');
  if (flag) return { name, flag };
  return promptFile ? { name, promptFile } : { name, background: true };
}

const SOURCE_PARAMS = {
  file: argument('[surface]', 'a JSON or CSV file of measurements'),
  workflow: option('--workflow <dir>', 'the code behind a surface, for agents to read in episodes'),
  task: option('--task <task>', 'the task in whose workspace the command runs'),
  command: option('--command <cmd>', 'prints the value; flags go at {flags}, or else at its end'),
  output: option('--output <path>', 'hash this file of the workspace, in place of what the command prints'),
  minutes: option('--minutes <n>', "the command's time limit (default: 30)", Number),
  suite: option('--suite <suite>', 'the suite whose tasks are run'),
  setup: option('--setup <name>', 'the setup that the options change'),
  metric: option('--metric <metric>', "the suite's value (default: isr)", SUITE_METRICS),
  option: repeatable(
    '--option <option>',
    'NAME, NAME=flag:TEXT, NAME=prompt:FILE or NAME=background (2 to 8 times)',
    parseStudyOption,
  ),
  repeats: option('--repeats <n>', 'runs of each configuration (default: 1 of a command, 3 of a suite)', wholeNumber),
  value: option('--value <name>', "the value's column in a table, or its name in what the command prints"),
  column: OPTION_COLUMNS,
};

function toSource(flags: ParamValues<typeof SOURCE_PARAMS>, access: SuiteAccess): Source {
  const { file, task, command, suite, setup, value, output, minutes, repeats, option: options = [] } = flags;
  if (file) return { kind: 'surface', file, value, columns: flags.column, workflow: flags.workflow };
  if (task && command)
    return { kind: 'command', ...parseTaskRef(task), command, options, value, output, minutes, repeats, access };
  if (suite && setup) return { kind: 'suite', suite, setup, options, metric: flags.metric, repeats };
  throw badInput('Give a source: a surface file, --task with --command, or --suite with --setup.');
}

export const createStudyCommand = command(EXAMPLES, 'Make a study from a surface file, a command or a suite')
  .takes({ flags: combine(SOURCE_PARAMS), ...STUDY_FACT_PARAMS, access: SUITE_ACCESS })
  .runs(['studies.create'], async ({ api }, { flags, access, ...facts }) => {
    const source = toSource(flags, access);
    const accessFlags = [access.allow[0] && 'allow', access.variables[0] && 'task-env', access.gpus && 'gpus'];
    const given = [...Object.keys(flags), ...accessFlags];
    const stray = Object.values(SOURCE_FLAGS)
      .flat()
      .find((flag) => given.includes(flag) && !SOURCE_FLAGS[source.kind].includes(flag));
    if (stray) throw badInput(`--${stray} does not go with a study of a ${source.kind}.`);
    return studyOutput(await api.studies.create({ ...facts, source }));
  });
