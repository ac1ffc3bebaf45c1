// What the cells of a verdict table may say.
import { stripVTControlCharacters } from 'node:util';
import { CutpointError } from '../model/errors';
import { DIMENSIONS, SOURCES } from '../model/rubric';
import { STAGES } from '../model/task';
import { VERDICTS } from '../model/verdict';
import { oneLine } from '../model/words';
import { unguarded } from './cells';

/** Without case, and without the marks that people put between words. */
export const folded = (text: string): string =>
  text
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[\s_\p{Pd}\p{Cf}]+/gu, '');

/** Reads a cell as one of a few words. */
function vocabulary<Word extends string>(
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

export const verdictOf = vocabulary('verdict', VERDICTS, { 'n/a': 'not-applicable' });
export const sourceOf = vocabulary('source', SOURCES);
export const dimensionOf = vocabulary('dimension', DIMENSIONS, { constraintcompliance: 'constraint' });
export const stageOf = vocabulary('stage', STAGES);
export const backgroundOf = vocabulary('value of background', ['given', 'withheld'], { '': 'given' });
export const controlOf = vocabulary('value of control', ['yes', 'no'], { '': 'no' });

/** Programs also write a whole number as `1.0` or `1E+00`. `1.000` could be a thousand, and is refused. */
export function roundOf(text: string): number {
  if (/^\d{1,9}$/.test(text)) return Number(text);
  const written = text.normalize('NFKC');
  const round = /^\d+([.,]0{1,2}|([.,]\d+)?e\+?\d+)?$/i.test(written) ? Number(written.replace(',', '.')) : NaN;
  if (Number.isSafeInteger(round)) return round;
  throw new CutpointError('bad-input', `the round is “${oneLine(text, 40)}”, and has to be a whole number.`);
}

/** Gives names that differ only in case or spacing the spelling that came first. */
export function speller(kind: string, onRespelt: () => void): (text: string) => string {
  const seen = new Map<string, string>();
  const firsts = new Map<string, string>();
  return (text) => {
    const known = seen.get(text);
    if (known !== undefined) return known;
    const name = unguarded(stripVTControlCharacters(text));
    if (name === '') throw new CutpointError('bad-input', `the ${kind} is empty. Every row has to name one.`);
    const key = name.normalize('NFC').toLowerCase().replace(/\s+/g, ' ');
    const first = firsts.get(key) ?? name;
    if (first !== name) onRespelt();
    firsts.set(key, first);
    seen.set(text, first);
    return first;
  };
}
