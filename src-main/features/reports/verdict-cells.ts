// Parses the cells of a verdict table, and says which words each column accepts.
import { badInput } from '../../lib/errors';
import { normalizeName } from '../../lib/tables/cells';
import { TableCell } from '../../lib/tables/read-table';
import { oneLine } from '../../lib/words';
import { DIMENSIONS, SOURCES } from '../grading/shared/rubric';
import { VERDICTS } from '../grading/shared/verdict';
import { STAGES } from '../tasks/shared/task';

/** Returns a parser for a cell that holds one of `words`. The synonym `''` is the default for an empty cell. */
function wordParser<Word extends string>(
  name: string,
  words: readonly Word[],
  synonyms: Record<string, Word> = {},
): (text: string) => Word {
  const known = new Map([...words.map((word) => [normalizeName(word), word] as const), ...Object.entries(synonyms)]);
  return (text) => {
    const word = known.get(text) ?? known.get(normalizeName(text));
    if (word) return word;
    const given = text === '' ? `the ${name} is empty` : `“${oneLine(text, 40)}” is not a ${name}`;
    throw badInput(`${given}. Use one of ${words.join(', ')}.`);
  };
}

export const parseVerdictCell = wordParser('verdict', VERDICTS, { 'n/a': 'not-applicable' });
export const parseSourceCell = wordParser('source', SOURCES);
export const parseDimensionCell = wordParser('dimension', DIMENSIONS, { constraintcompliance: 'constraint' });
export const parseStageCell = wordParser('stage', STAGES);
/** Only an empty cell means `given`, since `none` or `missing` could as well mean `withheld`. */
export const parseBackgroundCell = wordParser('value of background', ['given', 'withheld', 'history'], {
  '': 'given',
  shown: 'given',
});
export const parseControlCell = wordParser('value of control', ['yes', 'no']);

/** Programs also write a whole number as `1.0` or `1E+00`. `1.000` could be a thousand, and is refused. */
export function parseRoundCell(text: string): number {
  if (/^\d{1,9}$/.test(text)) return Number(text);
  const [round = NaN, other] = new TableCell(text, 0).numbers();
  if (Number.isSafeInteger(round) && round >= 0 && other === undefined) return round;
  throw badInput(`the round is “${oneLine(text, 40)}”, and has to be a whole number.`);
}
