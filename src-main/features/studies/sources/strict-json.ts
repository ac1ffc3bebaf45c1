// Strict JSON parsing: a duplicate key, or a value that is not a finite number, is an error that names it.
import { badInput, CutpointError, errorMessage } from '../../../lib/errors';
import { isNestedTooDeep, LIMITS } from '../../../lib/limits';
import { oneLine } from '../../../lib/words';
import { DATA_FORMATS } from '../../grading/data-file';

/** Accepts Python's NaN and Infinity, so that a later error can name the cell that holds one. */
export function parseStudyJson(text: string): unknown {
  let data: unknown;
  try {
    [data] = DATA_FORMATS.get('.json')?.read(text) ?? [];
  } catch (error) {
    throw badInput(`It is not valid JSON: ${oneLine(errorMessage(error), 200)}`);
  }
  if (isNestedTooDeep(data)) throw new CutpointError('too-large', `It nests deeper than ${LIMITS.nesting} levels.`);
  return data;
}

/** Expects valid JSON. A parser would silently keep only the last of two equal keys. */
export function requireUniqueKeys(text: string): void {
  const open: Set<string>[] = [];
  for (const [token, literal, colon] of text.matchAll(/("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?|[{}]/g)) {
    if (token === '{') open.push(new Set());
    else if (token === '}') open.pop();
    else if (literal && colon) {
      const key = JSON.parse(literal) as string;
      if (open.at(-1)?.has(key)) throw badInput(`The key ${oneLine(literal, 40)} is repeated.`);
      open.at(-1)?.add(key);
    }
  }
}

/** Sums of squares have to stay finite. */
const MAX_VALUE = 1e150;

export function requireFiniteValue(value: unknown, mask: string): number {
  if (typeof value === 'number' && Math.abs(value) <= MAX_VALUE) return value;
  const given = typeof value === 'number' ? String(value) : oneLine(JSON.stringify(value) ?? 'missing', 40);
  const wanted = Number.isFinite(value) ? `beyond the limit of ${MAX_VALUE}` : 'not a finite number';
  throw badInput(`The value of ${mask} is ${given}, which is ${wanted}.`);
}
