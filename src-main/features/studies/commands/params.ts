// The arguments and options that several of the `effects` commands share.
import { InvalidArgumentError } from 'commander';
import { argument, option, type Param, repeatable } from '../../../cli/params';
import { DIRECTIONS, parseRule, STUDY_METHODS, type StudyMethod, type ValueRange } from '../shared/configurations';

export const EXAMPLE_STUDY = 'y-1a2b3c4d5e';
export const STUDY_NAME = argument('<study>', 'an id or a name');

export const methodOption = (purpose: string): Param<StudyMethod | undefined> =>
  option('--method <method>', `${purpose} (default: gp_effect, or gp_code_effect if there are rules)`, STUDY_METHODS);

function parseRange(text: string): ValueRange {
  const [low = NaN, high = NaN, ...more] = text.split(',').map((part) => (part.trim() === '' ? NaN : Number(part)));
  if (more.length === 0 && Number.isFinite(high - low) && low < high) return [low, high];
  throw new InvalidArgumentError('It must be LOW,HIGH, such as 0,100.');
}

export const OPTION_COLUMNS = repeatable(
  '--column <name>',
  "an option's column in a table, in mask order (repeatable)",
);

export const STUDY_VALUE_PARAMS = {
  direction: option('--direction <way>', 'minimize if lower is better', DIRECTIONS),
  range: option('--range <low,high>', 'the least and the most that a value can be', parseRange),
  equivalences: repeatable('--rule <rule>', 'an equivalence, such as "C=0 disables E" (repeatable)', parseRule),
};

export const STUDY_FACT_PARAMS = {
  ...STUDY_VALUE_PARAMS,
  name: option('--name <name>', "the study's name"),
  utility: option('--utility <text>', 'what the value measures'),
  family: option('--family <name>', 'the kind of workflow, for averaging episodes'),
  dataSource: option('--data-source <name>', 'the data that it runs on, for averaging episodes'),
  code: repeatable(
    '--code <pattern>',
    'files that an agent may read in an episode (repeatable; default: code and settings)',
  ),
};
