// What the text of a cell means: a name, a missing value or a number. All commands that read a user's table agree here.
import { stripVTControlCharacters } from 'node:util';
import { badInput } from '../errors';
import { unescapeFormula } from './formula-escape';
import { type DecimalMark, TableCell } from './read-table';

/** For comparing names: drops case, and the spaces, dashes and underscores between words. */
export const normalizeName = (text: string): string =>
  text
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[\s_\p{Pd}\p{Cf}]+/gu, '');

const MISSING = /^(|n\/?a|<na>|nan|null|none|missing|novalue|[.?]+|#(n\/a|nv|div\/0!|value!|num!))$/i;

/** Whether it is empty, only dashes, or what spreadsheets, R and pandas write for a missing value. */
export function isMissingCell(text = ''): boolean {
  // Most cells are plain words or numbers, which need no normalizing.
  return text === '' || MISSING.test(/^[a-z\d.]*$/i.test(text) ? text : normalizeName(text));
}

/** Where a number belongs, `failed` also means that there is none. In a column of words it is a verdict. */
export const isMissingNumber = (text = ''): boolean =>
  isMissingCell(text) || (/^\D/.test(text) && normalizeName(text) === 'failed');

/** Every number that the text may stand for: `1,234` has two unless `decimal` settles it. `72%` is 0.72. */
export function parseNumbers(cell: string, decimal?: DecimalMark): number[] {
  // Spreadsheets write `'5` and `="5"` for a number that is kept as text.
  const text = cell
    .normalize('NFKC')
    .replace(/^'|^="(.*)"$/, '$1')
    .replace(/^(-?),(?=\d)/, (_, sign: string) => `${sign}0,`);
  const numbers = new TableCell(text, 0, decimal).numbers();
  // `Cell` gives two readings of a percentage, and the second is the fraction.
  return text.endsWith('%') ? numbers.filter((_, index) => index % 2 === 1) : numbers;
}

/** Returns a function that gives names which differ only in case or spacing the spelling that came first. */
export function createCanonicalizer(kind: string, onRespelled: () => void): (text: string) => string {
  const cache = new Map<string, string>();
  const firstSpellings = new Map<string, string>();
  return (text) => {
    const known = cache.get(text);
    if (known !== undefined) return known;
    const name = unescapeFormula(stripVTControlCharacters(text));
    if (name === '') throw badInput(`the ${kind} is empty. Every row has to name one.`);
    const key = name.normalize('NFC').toLowerCase().replace(/\s+/g, ' ');
    const first = firstSpellings.get(key) ?? name;
    if (first !== name) onRespelled();
    firstSpellings.set(key, first);
    cache.set(text, first);
    return first;
  };
}
