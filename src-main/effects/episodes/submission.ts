// Reads what an agent hands in. A table is taken whole or not at all.
import { isContainer } from '../../grading/data-file';
import { allCells, cellOf, maskOf, SUBMITTED_FITS, type SubmittedFit } from '../../model/effects';
import { CutpointError } from '../../model/errors';
import { listSome } from '../../model/words';
import { finiteValue, parseJson, refuseRepeatedKeys } from '../json';
import { numberIn, tableOf } from '../surface-table';
import type { Reference } from '../values';

type Shape = Pick<Reference, 'd' | 'scale'>;

const FORMS = `Submit a JSON object from each mask to its value, or one of ${SUBMITTED_FITS.join(' and ')}.`;

function tableFrom(pairs: unknown[], { d, scale: { bounded, range } }: Shape): number[] {
  const table = new Map<number, number>();
  for (const pair of pairs) {
    if (!Array.isArray(pair) || pair.length !== 2) throw new CutpointError('bad-input', FORMS);
    const cell = cellOf(pair[0], d);
    const mask = maskOf(cell, d);
    if (table.has(cell)) throw new CutpointError('bad-input', `The mask ${mask} is repeated.`);
    const value = finiteValue(pair[1], mask);
    if (bounded && (value < range[0] || value > range[1])) {
      throw new CutpointError(
        'bad-input',
        `The value of ${mask}, ${value}, is outside the range ${range.join(' to ')}.`,
      );
    }
    table.set(cell, value);
  }
  const missing = allCells(d).flatMap((cell) => (table.has(cell) ? [] : maskOf(cell, d)));
  if (missing.length > 0) throw new CutpointError('bad-input', `The table is missing ${listSome(missing)}.`);
  return allCells(d).flatMap((cell) => table.get(cell) ?? []);
}

/** A fit's name, an object or a list of pairs, alone or as the `estimator` or `table` of an object. */
export function submissionFrom(given: unknown, shape: Shape): SubmittedFit | number[] {
  const fit = SUBMITTED_FITS.find((name) => name === given);
  if (fit) return fit;
  if (Array.isArray(given)) return tableFrom(given, shape);
  if (!isContainer(given)) throw new CutpointError('bad-input', FORMS);
  const { table, estimator } = given;
  if (table !== undefined && estimator !== undefined)
    throw new CutpointError('bad-input', 'Submit a table or an estimator, not both.');
  return (table ?? estimator) === undefined
    ? tableFrom(Object.entries(given), shape)
    : submissionFrom(table ?? estimator, shape);
}

/** Also takes CSV rows of a mask and its value. */
export function readSubmission(text: string, shape: Shape): SubmittedFit | number[] {
  if (/^\s*[[{"]/.test(text) && !/^\s*"[^"]*"\s*[,;]/.test(text)) {
    const given = parseJson(text);
    refuseRepeatedKeys(text);
    return submissionFrom(given, shape);
  }
  if (!text.trim().includes('\n')) return submissionFrom(text.trim(), shape);
  const { columns, rows, decimal } = tableOf(text);
  const all = /^[01]+$/.test(columns[0] ?? '') ? [{ cells: columns, line: 1 }, ...rows] : rows;
  const pairs = all.map(({ cells: [mask, value = '', ...more], line }) => {
    if (more.some(Boolean)) throw new CutpointError('bad-input', `Line ${line} has more than a mask and its value.`);
    return [mask, /\d/.test(value) ? numberIn(value, line, decimal) : value];
  });
  return tableFrom(pairs, shape);
}
