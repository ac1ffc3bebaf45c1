// Parses a run's logged results: from a table, from JSON lines, or with a pattern from what its tools printed.
import { badInput, CutpointError, errorMessage } from '../../../lib/errors';
import { TimeLimitError, withTimeLimit } from '../../../lib/node/time-limit';
import { isMissingCell, normalizeName } from '../../../lib/tables/cells';
import {
  cellNumbers,
  findColumn,
  isNumericColumn,
  parseCellNumber,
  parseStrictSheet,
  requireOneScale,
  rowError,
  type Sheet,
  type SheetRow,
  warnAboutRows,
} from '../../../lib/tables/sheet';
import { count, listSome, oneLine } from '../../../lib/words';
import type { AuditStep, LoggedResult, LoggedResults } from '../shared/audit';
import { findStepsByTime, isTimestamp, type RunTimes } from './times';

const NAMES = {
  step: ['step'],
  time: ['time', 'timestamp', 'datetime', 'date', 'elapsed', 'seconds', 'minutes', 'hours'],
  value: ['value', 'score', 'result'],
  valid: ['valid', 'validity', 'is valid', 'ok', 'status'],
  invalid: ['invalid'],
  setting: ['setting', 'settings'],
};
const YES =
  /^(1([.,]0+)?|t|true|y|yes|valid|ok|pass(ed)?|success|done|completed?|wahr|ja|vrai|oui|verdadero|sí|是|✓)$/i;
const NO =
  /^(0([.,]0+)?|f|false|n|no|invalid|fail(ed|ure)?|error|crash(ed)?|timeout|falsch|nein|faux|non|falso|否|✗)$/i;
const NO_NUMBER = /^([+-]?inf(inity)?|invalid|fail(ed)?|error|crash(ed)?|timeout)$/i;

/** A result is logged a little after the step that launched it. */
const MAX_STEPS_APART = 3;

type ParsedResults = Pick<LoggedResults, 'rows' | 'warnings'>;

function sheetOfJson(text: string, file: string): Sheet {
  const parse = (source: string, line: number): unknown => {
    try {
      // Python writes NaN and Infinity without quotes, which is not JSON.
      return JSON.parse(
        source.replace(/"(?:[^"\\]|\\.)*"|(NaN|-?Infinity)/g, (all, bare?: string) => (bare ? `"${bare}"` : all)),
      );
    } catch (error) {
      throw rowError({ file }, { cells: [], line }, `it is not JSON (${errorMessage(error)}).`);
    }
  };
  const numbered = text.trimStart().startsWith('[')
    ? [parse(text, 1)].flat().map((record, place) => ({ record, line: place + 1 }))
    : text
        .split(/\r\n?|\n/)
        .flatMap((source, place) => (source.trim() ? { record: parse(source, place + 1), line: place + 1 } : []));
  const records = numbered.map(({ record, line }) => {
    if (typeof record !== 'object' || record === null)
      throw rowError({ file }, { cells: [], line }, 'it is not an object.');
    const fields = new Map<string, unknown>(
      Object.entries(record).map(([name, value]) => [normalizeName(name), value]),
    );
    return { fields, line };
  });
  const columns = [...new Set(records.flatMap(({ fields }) => [...fields.keys()]))];
  const toCell = (value: unknown): string => (typeof value === 'string' ? value.trim() : JSON.stringify(value));
  const rows = records.map(({ fields, line }) => ({
    line,
    cells: columns.map((name) => toCell(fields.get(name) ?? '')),
  }));
  return { file, columns, rows, decimal: '.' };
}

function findValueColumn(sheet: Sheet, taken: number[], named?: string): number {
  const found = findColumn(sheet, ...(named === undefined ? NAMES.value : [named]));
  if (found >= 0) return found;
  const numeric = [...sheet.columns.keys()].filter(
    (place) =>
      !taken.includes(place) &&
      sheet.columns[place] &&
      sheet.rows.some(({ cells }) => cells[place]) &&
      isNumericColumn(sheet, place),
  );
  if (named === undefined && numeric.length === 1) return numeric[0] ?? -1;
  const has = `It has ${listSome(sheet.columns, 12)}: name the one with the results with --column`;
  throw badInput(`${sheet.file} has no column named ${named ?? 'value'}. ${has}.`);
}

function parseFlag(sheet: Sheet, row: SheetRow, column: number): boolean | undefined {
  const text = row.cells[column] ?? '';
  if (isMissingCell(text)) return undefined;
  if (YES.test(text) || NO.test(text)) return YES.test(text);
  throw rowError(sheet, row, `${sheet.columns[column]} is “${oneLine(text, 40)}”. Use true or false.`);
}

function parseStep(sheet: Sheet, row: SheetRow, column: number, steps: number): number {
  const step = parseCellNumber(sheet, row, column) ?? NaN;
  if (Number.isInteger(step) && step >= 0 && step < steps) return step;
  const remedy = "If that column counts something else, such as training steps, rename it and give each result's time";
  throw rowError(sheet, row, `the step is ${row.cells[column]}, and the log's steps are 0 to ${steps - 1}. ${remedy}.`);
}

/** A column named step may count something else, such as epochs. Rows that also have a date reveal that. */
function requireStepsFitDates(sheet: Sheet, rows: SheetRow[], step: number, time: number, timeline: RunTimes): void {
  const dated = rows.filter((row) => isTimestamp(sheet, row, time));
  let places;
  try {
    places = findStepsByTime(sheet, dated, time, timeline);
  } catch (error) {
    // The steps were given, so times that cannot be read are no obstacle.
    if (error instanceof CutpointError) return;
    throw error;
  }
  const apart = dated.flatMap((row, at) => {
    const given = parseCellNumber(sheet, row, step) ?? 0;
    const place = places[at];
    return place && !place.isRough && Math.abs(place.step - given) > MAX_STEPS_APART ? { row, given, ...place } : [];
  });
  const [first] = apart;
  if (!first || 2 * apart.length <= dated.length) return;
  const remedy = 'Most rows differ so. Rename or remove the column that is not meant';
  const problem = `the step is ${first.given}, but the time is that of the log's step ${first.step}`;
  throw rowError(sheet, first.row, `${problem}. ${remedy}.`);
}

/** `timeline` is absent where the log's timestamps cannot be trusted. */
export function parseResultsFile(
  text: string,
  file: string,
  steps: number,
  timeline?: RunTimes,
  column?: string,
): ParsedResults {
  const isHeader = (names: string[]): boolean => [...NAMES.step, ...NAMES.time].some((name) => names.includes(name));
  // Comments and Markdown fences are blanked, so that the other lines keep their numbers.
  const json = text.replace(/^[ \t]*(#|\/\/|```).*/gm, '');
  const sheet = /^\s*(\[\s*)?\{/.test(json) ? sheetOfJson(json, file) : parseStrictSheet(text, file, isHeader);
  const at = (name: keyof typeof NAMES): number => findColumn(sheet, ...NAMES[name]);
  const step = at('step');
  const time = at('time');
  const valid = at('valid');
  const invalid = at('invalid');
  const setting = at('setting');
  if (step < 0 && time < 0)
    throw badInput(`${file} has no column named step or time. Results need one of those, and value.`);
  const value = findValueColumn(sheet, [step, time, valid, invalid, setting], column);

  const odd: Record<'unplaced' | 'empty' | 'unflagged' | 'outside', SheetRow[]> = {
    unplaced: [],
    empty: [],
    unflagged: [],
    outside: [],
  };
  const hasStep = ({ cells }: SheetRow): boolean => !isMissingCell(cells[step]);
  const isNote = ({ cells }: SheetRow): boolean =>
    ![cells[step], cells[time]].some((cell = '') => /\d/.test(cell.normalize('NFKC')));
  const read = sheet.rows.flatMap((row) => {
    if (isNote(row)) return (odd.unplaced.push(row), []);
    const text = row.cells[value] ?? '';
    const flag = valid >= 0 ? parseFlag(sheet, row, valid) : !parseFlag(sheet, row, invalid);
    const isValid = flag !== false && !NO_NUMBER.test(text);
    const number = isValid ? parseCellNumber(sheet, row, value) : (cellNumbers(sheet, row, value)[0] ?? null);
    if (isValid && number === null) return (odd.empty.push(row), []);
    if (isValid && flag === undefined) odd.unflagged.push(row);
    return { row, result: { value: number, valid: isValid, setting: row.cells[setting] || undefined } };
  });
  const rows = read.map(({ row }) => row);
  requireOneScale(sheet, value, rows);

  const timed = rows.filter((row) => !hasStep(row));
  if (timed.length > 0 && !timeline)
    throw badInput(`The log's own times are missing or jump back, so ${file} has to give each result's step.`);
  if (timeline) requireStepsFitDates(sheet, rows.filter(hasStep), step, time, timeline);
  const found = timeline ? findStepsByTime(sheet, timed, time, timeline) : [];
  const byTime = new Map(timed.map((row, place) => [row, found[place]]));
  const placed = read.flatMap(({ row, result }) => {
    const when = hasStep(row) ? { step: parseStep(sheet, row, step, steps), time: 0 } : byTime.get(row);
    return when ? { ...when, result } : (odd.outside.push(row), []);
  });
  if (placed.length === 0) throw badInput(`${file} holds no results.`);
  return {
    rows: placed
      .sort((a, b) => a.step - b.step || a.time - b.time)
      .map(({ step: n, result }) => ({ step: n, ...result })),
    warnings: [
      ...warnAboutRows('Results left out, since they have no step or time', odd.unplaced),
      ...warnAboutRows('Results left out, since they have no value', odd.empty),
      ...warnAboutRows('Results left out, since their time is outside the run', odd.outside),
      ...warnAboutRows(
        'Results that may belong to another launch, since their time is too rough to tell steps apart',
        timed.filter((row) => byTime.get(row)?.isRough),
      ),
      ...warnAboutRows('Results taken as valid, since nothing says otherwise', odd.unflagged),
    ],
  };
}

/** Every match is a result. Its value is the group named `value`, or else the first, and `setting` may be another. */
export function findResultsInOutput(pattern: string, steps: AuditStep[]): ParsedResults {
  let matches;
  try {
    const expression = new RegExp(pattern, 'gm');
    matches = withTimeLimit('The pattern', () => steps.map(({ output }) => [...output.matchAll(expression)]));
  } catch (error) {
    if (!(error instanceof SyntaxError || error instanceof TimeLimitError)) throw error;
    throw badInput(errorMessage(error));
  }
  const rows = matches.flatMap((own, step) =>
    own.map((match): LoggedResult => {
      if (match.length < 2) throw badInput('The pattern needs a group around the number, as in “loss ([\\d.]+)”.');
      const text = (match.groups?.value ?? match[1] ?? '').replace(/(?<=\d)\.$/, '').replace('−', '-');
      const valid = text.trim() !== '' && Number.isFinite(Number(text));
      return { step, value: valid ? Number(text) : null, valid, setting: match.groups?.setting };
    }),
  );
  const unread = rows.filter(({ valid }) => !valid).length;
  if (rows.length === unread) throw badInput(`The pattern ${pattern} finds no number in the log's output.`);
  const warning = `Taken as invalid, since no number: ${count(unread, 'match', 'matches')} of the pattern.`;
  return { rows, warnings: unread > 0 ? [warning] : [] };
}
