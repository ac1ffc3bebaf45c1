// Parses the table of predictions that an agent submits. It is accepted whole or not at all.
import { badInput } from '../../../lib/errors';
import { normalizeName } from '../../../lib/tables/cells';
import { parseSheet } from '../../../lib/tables/sheet';
import { listSome } from '../../../lib/words';
import { isContainer } from '../../grading/data-file';
import { type GroundTruth, requireWithinRange } from '../estimation/values';
import { allCells, parseMask, SUBMITTED_FITS, type SubmittedFit, toMask } from '../shared/configurations';
import { parseStudyJson, requireFiniteValue, requireUniqueKeys } from '../sources/strict-json';
import { MASK_COLUMN, parseSurfaceValue } from '../sources/surface-table';

type Grid = Pick<GroundTruth, 'd' | 'scale'>;

const VALUE_NAME = /^(value|predicted|prediction|utility)$/;
const FORMS = `Submit a JSON object from each mask to its value, or one of ${SUBMITTED_FITS.join(' and ')}.`;

function pairsToTable(pairs: unknown[], { d, scale }: Grid): number[] {
  const table = new Map<number, number>();
  for (const pair of pairs) {
    if (!Array.isArray(pair) || pair.length !== 2) throw badInput(FORMS);
    const cell = parseMask(pair[0], d);
    const mask = toMask(cell, d);
    if (table.has(cell)) throw badInput(`The mask ${mask} is repeated.`);
    const value = requireFiniteValue(pair[1], mask);
    if (scale.bounded) requireWithinRange(scale.range, [{ mask, value }]);
    table.set(cell, value);
  }
  const missing = allCells(d).flatMap((cell) => (table.has(cell) ? [] : toMask(cell, d)));
  if (missing.length > 0) throw badInput(`The table is missing ${listSome(missing)}.`);
  return allCells(d).flatMap((cell) => table.get(cell) ?? []);
}

/** Accepts a fit's name, an object or a list of pairs, alone or as the `estimator` or `table` of an object. */
export function toSubmission(given: unknown, grid: Grid): SubmittedFit | number[] {
  const fit = SUBMITTED_FITS.find((name) => name === given);
  if (fit) return fit;
  if (Array.isArray(given)) return pairsToTable(given, grid);
  if (!isContainer(given)) throw badInput(FORMS);
  const { table, estimator } = given;
  if (table !== undefined && estimator !== undefined) throw badInput('Submit a table or an estimator, not both.');
  return (table ?? estimator) === undefined
    ? pairsToTable(Object.entries(given), grid)
    : toSubmission(table ?? estimator, grid);
}

/** With a header, columns may come in any order. The value is the only other column, the named or the numeric one. */
function parseCsvPairs(text: string): unknown[] {
  const sheet = parseSheet(text, 'It');
  const { columns, rows, isUnnamed } = sheet;
  const hasHeader = !/^[01]+$/.test(columns[0] ?? '');
  const names = hasHeader ? columns.map(normalizeName) : ['mask', 'value'];
  const all = hasHeader || isUnnamed ? rows : [{ cells: columns, line: 1 }, ...rows];
  const masks = Math.max(
    0,
    names.findIndex((name) => MASK_COLUMN.test(name)),
  );
  const others = [...names.keys()].filter((index) => index !== masks);
  const ways = [
    others,
    others.filter((index) => VALUE_NAME.test(names[index] ?? '')),
    others.filter((index) => all.some(({ cells }) => /^\P{L}*\d/u.test(cells[index] ?? ''))),
  ];
  const [values] = ways.find(({ length }) => length === 1) ?? [];
  if (values === undefined) throw badInput('A table needs the columns mask and value.');
  return all.map(({ cells, line }) => {
    if (cells.slice(names.length).some(Boolean))
      throw badInput(`Line ${line} has too many cells. A decimal comma needs quotes or semicolons.`);
    const value = cells[values] ?? '';
    return [cells[masks], /\p{Nd}/u.test(value) ? parseSurfaceValue(value, line, sheet) : value];
  });
}

/** Parses JSON, CSV or a fit's name, also inside the Markdown fences that LLMs like to write. */
export function parseSubmission(given: string, grid: Grid): SubmittedFit | number[] {
  const text = /^\s*```\w*\r?\n(.*)```\s*$/s.exec(given)?.[1] ?? given;
  if (/^\s*([[{"]|\/[/*])/.test(text) && !/^\s*"[^"]*"\s*[,;\t\r\n]\s*\S/.test(text)) {
    const data = parseStudyJson(text);
    requireUniqueKeys(text);
    return toSubmission(data, grid);
  }
  return /[\r\n]/.test(text.trim()) ? pairsToTable(parseCsvPairs(text), grid) : toSubmission(text.trim(), grid);
}
