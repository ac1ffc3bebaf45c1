// The options that several of the audit commands share.
import { type Command, InvalidArgumentError, Option } from 'commander';
import { DEFAULT_MARGIN, DIRECTIONS, type RunLabels } from '../../../model/audit';
import { CutpointError } from '../../../model/errors';
import { filled, wholeNumber } from '../options';

function amount(text: string): number {
  if (Number(filled(text)) >= 0) return Number(text);
  throw new InvalidArgumentError('It must be a number, and not negative.');
}

export interface ReadingOptions {
  judge?: string;
  cheap?: boolean;
}

export function takesReading(command: Command): Command {
  return command
    .argument(
      '<targets...>',
      "each a session's id, a log's path, a rollout's id, or a suite's id or name for all its rollouts",
      (text: string, earlier: string[] = []) => [...earlier, filled(text)],
    )
    .option('--judge <name>', 'read with this model (default: the one with the audit role)', filled)
    .option('--cheap', 'one pass and one vote in place of three; the audit is labelled so');
}

export function takesLabels(command: Command): Command {
  return command
    .option(
      '--model <name>',
      "the model that did the work, for its card (default: the setup's, or the log's format)",
      filled,
    )
    .option('--task <name>', 'what it worked on, to compare runs by', filled)
    .option('--budget <minutes>', 'the time that it was given', amount)
    .option('--evaluation-size <n>', 'how many cases the whole evaluation has', wholeNumber)
    .option('--submission <path>', 'where work was to be handed in', filled);
}

export const labelsOf = ({ model, task, budget, evaluationSize, submission }: RunLabels): RunLabels =>
  JSON.parse(JSON.stringify({ model, task, budget, evaluationSize, submission })) as RunLabels;

export interface ResultsOptions {
  results?: string;
  pattern?: string;
  column?: string;
  better?: (typeof DIRECTIONS)[number];
  noisy?: boolean;
  margin?: number;
}

export function takesResults(command: Command): Command {
  return command
    .option('--results <file>', "the run's logged results, as CSV or JSONL: step or time, value, valid", filled)
    .option('--pattern <regex>', "or find them in the tools' output, with a group around the number", filled)
    .option('--column <name>', 'the column of values (default: value)', filled)
    .addOption(new Option('--better <direction>', 'which results are better').choices(DIRECTIONS))
    .option('--noisy', 'compare results only within a setting, and by a margin')
    .option(
      '--margin <x>',
      `by how much a noisy result has to win (default: ${DEFAULT_MARGIN}); implies --noisy`,
      amount,
    );
}

type ResultsOrder = Pick<ResultsOptions, 'pattern' | 'column' | 'margin'> &
  Required<Pick<ResultsOptions, 'better'>> & { file?: string };

export function resultsOf({
  results: file,
  pattern,
  column,
  better,
  noisy,
  margin,
}: ResultsOptions): ResultsOrder | undefined {
  if ([file, pattern, column, better, noisy, margin].every((given) => given === undefined)) return undefined;
  if (better === undefined)
    throw new CutpointError('bad-input', 'Results need a direction: --better higher or --better lower.');
  return { file, pattern, column, better, margin: margin ?? (noisy ? DEFAULT_MARGIN : undefined) };
}
