// Finds the value in what a command printed.
import { stripVTControlCharacters } from 'node:util';
import { badInput } from '../../../lib/errors';
import { escapeRegExp, oneLine } from '../../../lib/words';
import { isContainer, lookUpAddress } from '../../grading/data-file';
import { parseStudyJson, requireFiniteValue } from './strict-json';

const NUMBER = /^([+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?)(%?)$/i;

function toNumber(text: string): number | string {
  const [, number, percent] = NUMBER.exec(text) ?? [];
  return number === undefined ? text : Number(number) / (percent ? 100 : 1);
}

/** The values at a dotted address, if the text is JSON. */
function findInJson(text: string, name: string): unknown[] {
  try {
    const data = /^[[{]/.test(text) ? parseStudyJson(text) : undefined;
    return isContainer(data) ? lookUpAddress(data, name).values : [];
  } catch {
    return [];
  }
}

/** The last line, or with a `name` the last value that is printed as `name=…`, `name: …` or in JSON. */
export function parsePrintedValue(output: string, mask: string, name?: string): number {
  const text = stripVTControlCharacters(output).trim();
  const lines = text.split(/[\r\n]+/).map((line) => line.trim());
  if (name === undefined) {
    const last = lines.at(-1) ?? '';
    if (NUMBER.test(last)) return requireFiniteValue(toNumber(last), mask);
    throw badInput(text === '' ? 'It printed nothing.' : `Its last line, “${oneLine(last)}”, is not a number.`);
  }
  // A comma or a semicolon ends the value unless a digit follows, so that 1,234 is refused and not read as 1.
  const labelled = new RegExp(
    `(?<![\\w./-])${escapeRegExp(name)}['"]?\\s*[=:]\\s*((?:[^\\s,;)}\\]]|[,;](?=\\d))+)`,
    'g',
  );
  let found = findInJson(text, name);
  for (let line; found.length === 0 && (line = lines.pop()) !== undefined;) {
    found = findInJson(line, name);
    if (found.length === 0) found = [...line.matchAll(labelled)].map(([, value = '']) => toNumber(value));
  }
  if (found.length === 0) throw badInput(`It printed no value named ${name}.`);
  return requireFiniteValue(found.at(-1), mask);
}

/** Whether the output is one short line with one number in it. */
export const isOnlyValue = (output: string): boolean =>
  !output.trim().includes('\n') && (output.match(/(?<![\w.])\d[\w.+-]*/g) ?? []).length <= 1 && output.length < 100;
