// Parses the cells of a verdict table, and says which words each column accepts.
import { Cell } from '../grading/table';
import { folded } from '../lib/tables/cells';
import { CutpointError } from '../model/errors';
import { DIMENSIONS, SOURCES } from '../model/rubric';
import { STAGES } from '../model/task';
import { VERDICTS } from '../model/verdict';
import { oneLine } from '../model/words';

/** Returns a parser for a cell that holds one of `words`. The synonym `''` is the default for an empty cell. */
function wordParser<Word extends string>(
  name: string,
  words: readonly Word[],
  synonyms: Record<string, Word> = {},
): (text: string) => Word {
  const known = new Map([...words.map((word) => [folded(word), word] as const), ...Object.entries(synonyms)]);
  return (text) => {
    const word = known.get(text) ?? known.get(folded(text));
    if (word) return word;
    const given = text === '' ? `the ${name} is empty` : `“${oneLine(text, 40)}” is not a ${name}`;
    throw new CutpointError('bad-input', `${given}. Use one of ${words.join(', ')}.`);
  };
}

export const verdictOf = wordParser('verdict', VERDICTS, { 'n/a': 'not-applicable' });
export const sourceOf = wordParser('source', SOURCES);
export const dimensionOf = wordParser('dimension', DIMENSIONS, { constraintcompliance: 'constraint' });
export const stageOf = wordParser('stage', STAGES);
/** Only an empty cell means `given`, since `none` or `missing` could as well mean `withheld`. */
export const backgroundOf = wordParser('value of background', ['given', 'withheld'], { '': 'given' });
export const controlOf = wordParser('value of control', ['yes', 'no']);

/** Programs also write a whole number as `1.0` or `1E+00`. `1.000` could be a thousand, and is refused. */
export function roundOf(text: string): number {
  if (/^\d{1,9}$/.test(text)) return Number(text);
  const [round = NaN, other] = new Cell(text, 0).numbers();
  if (Number.isSafeInteger(round) && round >= 0 && other === undefined) return round;
  throw new CutpointError('bad-input', `the round is “${oneLine(text, 40)}”, and has to be a whole number.`);
}
