// The arguments and options that several of the audit commands share.
import { InvalidArgumentError } from 'commander';
import { argument, combine, nonEmpty, option, wholeNumber } from '../../../cli/params';
import { badInput } from '../../../lib/errors';
import { DEFAULT_MARGIN, RESULT_DIRECTIONS } from '../shared/audit';

function nonNegativeNumber(text: string): number {
  if (Number(nonEmpty(text)) >= 0) return Number(text);
  throw new InvalidArgumentError('It must be a number, and not negative.');
}

export const AUDIT_TARGET_PARAMS = {
  names: argument(
    '<targets...>',
    "each a session's id, a log's path, a rollout's id, or a suite's id or name for all its rollouts",
  ),
  judge: option('--judge <name>', 'read with this model (default: the one with the audit role)'),
  cheap: option('--cheap', 'one pass and one vote in place of three; the audit is labelled so'),
};

export const RUN_LABELS = combine({
  model: option(
    '--model <name>',
    "the model that did the work, for its card (default: the setup's, or the one that the log names)",
  ),
  task: option('--task <name>', 'what it worked on, to compare runs by'),
  budget: option('--budget <minutes>', 'the time that it was given', nonNegativeNumber),
  evaluationSize: option('--evaluation-size <n>', 'how many cases the whole evaluation has', wholeNumber),
  submission: option('--submission <path>', 'where work was to be handed in'),
});

export const LOGGED_RESULTS = combine({
  file: option('--results <file>', "the run's logged results, as CSV or JSONL: step or time, value, valid"),
  pattern: option('--pattern <regex>', "or find them in the tools' output, with a group around the number"),
  column: option('--column <name>', 'the column of values (default: value)'),
  better: option('--better <direction>', 'which results are better', RESULT_DIRECTIONS),
  noisy: option('--noisy', 'compare results only within a setting, and by a margin'),
  margin: option(
    '--margin <x>',
    `by how much a noisy result has to win (default: ${DEFAULT_MARGIN}); implies --noisy`,
    nonNegativeNumber,
  ),
}).map((given) => {
  if (Object.keys(given).length === 0) return undefined;
  const { better, noisy, margin, ...source } = given;
  if (!better) throw badInput('Results need a direction: --better higher or --better lower.');
  return { ...source, better, margin: margin ?? (noisy ? DEFAULT_MARGIN : undefined) };
});
