// The options that several of the `effects` commands share.
import { type Command, InvalidArgumentError, Option } from 'commander';
import { type Direction, DIRECTIONS, METHODS, parseRule, type Range, type Rule } from '../../../model/effects';
import { define, filled, repeated } from '../options';

export const STUDY = 'y-1a2b3c4d5e';

export const onStudy = (parent: Command, name: string, description: string, example = ''): Command =>
  define(parent, name, description, `effects ${name} ${STUDY} ${example}`.trim()).argument(
    '<study>',
    'an id or a name',
    filled,
  );

export const takesMethod = (command: Command, purpose: string): Command =>
  command.addOption(
    new Option('--method <method>', `${purpose} (default: gp_effect, or gp_code_effect if there are rules)`).choices(
      METHODS,
    ),
  );

export const masksIn = (text: string): string[] => text.match(/[^\s,]+/g) ?? [];

function rangeOf(text: string): Range {
  const [low = NaN, high = NaN, ...more] = text.split(',').map((part) => (part.trim() === '' ? NaN : Number(part)));
  if (more.length === 0 && Number.isFinite(high - low) && low < high) return [low, high];
  throw new InvalidArgumentError('It must be LOW,HIGH, such as 0,100.');
}

export interface ValueOptions {
  direction?: Direction;
  range?: Range;
  rule?: Rule[];
}

export function takesValues(command: Command): Command {
  return command
    .addOption(new Option('--direction <way>', 'minimize if lower is better').choices(DIRECTIONS))
    .option('--range <low,high>', 'the least and the most that a value can be', rangeOf)
    .option('--rule <rule>', 'an equivalence, such as "C=0 disables E" (repeatable)', (text, earlier: Rule[] = []) => [
      ...earlier,
      parseRule(text),
    ]);
}

export interface ColumnOptions {
  value?: string;
  column?: string[];
}

export function takesColumns(command: Command, alsoNames = ''): Command {
  return command
    .option('--value <name>', `the value's column in a table${alsoNames}`, filled)
    .option('--column <name>', "an option's column in a table, in mask order (repeatable)", repeated);
}

export interface FactOptions extends ValueOptions {
  name?: string;
  utility?: string;
  family?: string;
  dataSource?: string;
  code?: string[];
}

export function takesFacts(command: Command): Command {
  return takesValues(command)
    .option('--name <name>', "the study's name", filled)
    .option('--utility <text>', 'what the value measures', filled)
    .option('--family <name>', 'the kind of workflow, for averaging episodes', filled)
    .option('--data-source <name>', 'the data that it runs on, for averaging episodes', filled)
    .option(
      '--code <pattern>',
      'files that an agent may read in an episode (repeatable; default: code and settings)',
      repeated,
    );
}

export function factsOf({
  name,
  utility,
  direction,
  range,
  family,
  dataSource,
  code,
}: FactOptions): Omit<FactOptions, 'rule'> {
  return { name, utility, direction, range, family, dataSource, code };
}
