// The `value` check: compares one value in a JSON, YAML, TOML, CSV or TSV file with what the rubric expects.
import path from 'node:path';
import { errorMessage } from '../../../lib/errors';
import { LIMITS } from '../../../lib/limits';
import { decodeText } from '../../../lib/node/text';
import { parseTable, TableCell } from '../../../lib/tables/read-table';
import { count, formatBytes, listSome, oneLine } from '../../../lib/words';
import {
  type AddressLookup,
  DATA_FORMATS,
  isContainer,
  lookUpAddress,
  parseUnknownFormat,
  toPlainValue,
} from '../data-file';
import { passOrFail, ungraded } from '../finding';
import type { PathMatch, PathSelector } from '../select';
import type { CheckOf } from '../shared/rubric';
import type { Finding } from '../shared/verdict';
import { lookUpCells } from '../table-lookup';
import { describeBrokenLink, describeSkipped, describeUnseen } from './selection-notes';

type ValueCheck = CheckOf<'value'>;
/** Undefined where a value can be read in two ways that disagree. */
type Answer = boolean | undefined;

const SEPARATORS = new Map([
  ['.csv', ','],
  ['.tsv', '\t'],
]);

/** Names under which R and numpy users save tables, and everyone saves other things. */
const TABLE_TEXT = new Set(['.txt', '.dat', '.tab', '.out']);

const consensus = (answers: Answer[]): Answer =>
  new Set(answers).size > 1 ? undefined : answers.length > 0 && answers[0];
const allHold = (answers: Answer[]): Answer =>
  !answers.includes(false) && (answers.includes(undefined) ? undefined : true);

function inRange(found: unknown, min: number, max: number, tolerance = 0): Answer {
  if (found instanceof TableCell) {
    const numbers = found.numbers();
    if (numbers.length === 0) return found.resemblesNumber() ? undefined : false;
    return consensus(numbers.map((number) => inRange(number, min, max, tolerance)));
  }
  const value = toPlainValue(found);
  if (typeof value !== 'number') return false;
  // In binary, 0.91 - 0.9 comes out a little above 0.01.
  const slack = tolerance > 0 && Number.isFinite(value) ? 4 * Number.EPSILON * (Math.abs(value) + tolerance) : 0;
  return value >= min - tolerance - slack && value <= max + tolerance + slack;
}

/** An accent can be stored as a character of its own, and looks no different. */
function isSame(a: unknown, b: unknown): boolean {
  return typeof a === 'string' && typeof b === 'string' ? a.normalize() === b.normalize() : a === b;
}

function equals(found: unknown, wanted: unknown, tolerance?: number): Answer {
  if (typeof wanted === 'number') {
    // Whole numbers this long lose their last digits when they are read, so two different ones can look equal.
    const rounded = tolerance === undefined && Math.abs(wanted) > Number.MAX_SAFE_INTEGER;
    return inRange(found, wanted, wanted, tolerance) && (rounded ? undefined : true);
  }
  if (found instanceof TableCell) {
    if (Array.isArray(wanted)) return wanted.length === 1 && equals(found, wanted[0], tolerance);
    if (wanted === null) return found.isMissing();
    return typeof wanted === 'boolean' ? found.text.toLowerCase() === String(wanted) : isSame(found.text, wanted);
  }
  if (!isContainer(wanted) || !isContainer(found)) return isSame(toPlainValue(found), wanted);
  const keys = Object.keys(wanted);
  if (Array.isArray(wanted) !== Array.isArray(found) || Object.keys(found).length !== keys.length) return false;
  return allHold(keys.map((key) => Object.hasOwn(found, key) && equals(found[key], wanted[key], tolerance)));
}

function satisfies(found: unknown, check: ValueCheck): Answer {
  const isColumn = Array.isArray(found) && found[0] instanceof TableCell;
  if (isColumn && !Array.isArray(check.equals)) return allHold(found.map((cell) => satisfies(cell, check)));
  if (check.equals !== undefined) return equals(found, check.equals, check.tolerance);
  return inRange(found, check.min ?? -Infinity, check.max ?? Infinity, check.tolerance);
}

function formatValue(given: unknown, depth = 0): string {
  const value = toPlainValue(given);
  if (value instanceof TableCell) return value.text === '' ? 'empty' : oneLine(value.text, 200);
  if (!isContainer(value)) return typeof value === 'string' ? JSON.stringify(value.slice(0, 200)) : String(value);
  if (depth > 2) return '…';
  const list = Array.isArray(value);
  const parts = Object.entries(value).map(([key, part], n) =>
    n < 12 ? `${list ? '' : `${key}: `}${formatValue(part, depth + 1)}` : '',
  );
  return oneLine(list ? `[${listSome(parts, 12)}]` : `{${listSome(parts, 12)}}`, 400);
}

function describeWanted({ equals: wanted, min, max, tolerance }: ValueCheck): string {
  const bounds = [min !== undefined && `at least ${min}`, max !== undefined && `at most ${max}`].filter(Boolean);
  return `${wanted === undefined ? bounds.join(' and ') : formatValue(wanted)}${tolerance ? ` ± ${tolerance}` : ''}`;
}

function lookUpInPlainTable(text: string, at: string): AddressLookup<unknown> | undefined {
  try {
    const table = parseTable(text, ',');
    const isEven = table.columns.length > 1 && table.rows.every(({ cells }) => cells.length === table.columns.length);
    return isEven ? lookUpCells(table, at) : undefined;
  } catch {
    return undefined;
  }
}

/** One lookup for each dialect of the file, or the finding if it cannot be read as data. */
function lookUpIn(file: string, text: string, at: string): AddressLookup<unknown>[] | Finding {
  const extension = path.posix.extname(file).toLowerCase();
  const separator = SEPARATORS.get(extension);
  const format = DATA_FORMATS.get(extension);
  try {
    if (separator) return [lookUpCells(parseTable(text, separator), at)];
    const lookups = (format ? format.read(text) : parseUnknownFormat(text))?.map((data) => lookUpAddress(data, at));
    if (lookups && (format || lookups[0]?.values.length)) return lookups;
    const cells = TABLE_TEXT.has(extension) ? lookUpInPlainTable(text, at) : undefined;
    if (cells?.values.length) return [cells];
    return ungraded(`${file} is not named as JSON, YAML, TOML, CSV or TSV, and ${at} was not found in it.`, { file });
  } catch (error) {
    // These are the parsers' own limits on depth and aliases, which a valid file can reach.
    if (error instanceof RangeError || /resource exhaustion|excessively nested/i.test(errorMessage(error))) throw error;
    const reason = oneLine(errorMessage(error), 300);
    return passOrFail(false, `${file} is not valid ${format?.name ?? 'CSV'}: ${reason}`, { file });
  }
}

function checkFile(match: PathMatch, check: ValueCheck): Finding {
  const { path: file, content } = match;
  if (!content) return passOrFail(false, describeBrokenLink(match), { file });
  if (content.size > LIMITS.storedFileBytes) {
    return ungraded(`${file} is too large to read as data (${formatBytes(content.size)}). Use a command.`, { file });
  }
  const lookups = lookUpIn(file, decodeText(content.read()).replace(/\r\n?/g, '\n'), check.at);
  if (!Array.isArray(lookups)) return lookups;

  const evaluate = ({ values }: AddressLookup<unknown>): Answer =>
    consensus(values.map((value) => satisfies(value, check)));
  const lookup = lookups.find(evaluate) ?? lookups[0];
  if (!lookup?.values.length) return passOrFail(false, `${file} has no ${check.at}. ${lookup?.hint}`, { file });
  const [first] = lookup.values;
  const place = first instanceof TableCell ? { file, line: first.line } : { file };
  const found = listSome([...new Set(lookup.values.map((value) => formatValue(value)))]);
  const evidence = `${file}: ${check.at} is ${found}; wanted ${describeWanted(check)}.`;
  const answer = evaluate(lookup);
  if (answer !== undefined) return passOrFail(answer, evidence, place);
  const doubt =
    lookup.values.length > 1
      ? `The address fits ${count(lookup.values.length, 'place')}, which disagree. Make it more exact.`
      : 'It is not certain which number that is. Use `contains` or a command.';
  return ungraded(`${evidence} ${doubt}`, place);
}

/** Where the path matches several files, the value has to hold in each. */
export function checkValue(check: ValueCheck, selector: PathSelector): Finding {
  const selection = selector.inDelivery(check.path);
  const readable = selection.files.filter((match) => !selection.unseen.includes(match.path));
  const findings = readable.map((match) => checkFile(match, check));
  const having = (verdict: Finding['verdict']): Finding | undefined => findings.find((f) => f.verdict === verdict);
  const doubt = selection.unseen.length > 0 ? ungraded(describeUnseen(selection.unseen)) : having('ungraded');
  const finding = having('fail') ?? doubt ?? findings[0];
  if (!finding) return passOrFail(false, `No file matches ${check.path}.${describeSkipped(selection)}`);
  if (finding.verdict !== 'pass' || findings.length === 1) return finding;
  return { ...finding, evidence: `It holds in all ${count(findings.length, 'file')}. ${finding.evidence}` };
}
