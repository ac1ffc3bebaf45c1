// Reads a table of runs: `run`, `model`, `task`, and a column for each habit.
import { groupBy } from '../../../lib/collections';
import { badInput } from '../../../lib/errors';
import { createCanonicalizer, isMissingCell, normalizeName } from '../../../lib/tables/cells';
import {
  findColumn,
  isNumericColumn,
  parseCellNumber,
  parseStrictSheet,
  requireOneScale,
  type Sheet,
  type SheetRow,
  warnAboutRows,
} from '../../../lib/tables/sheet';
import { listSome } from '../../../lib/words';
import { AXIS_WORDS, HABITS, SCORES } from '../shared/measures';
import type { HabitTable } from './variance-split';

const KEYS = { run: ['run', 'run id'], model: ['model', 'model name'], task: ['task', 'task id', 'task name'] };

/** Columns that tables of runs often have, and that are no habit even where they hold numbers. */
const BOOKKEEPING = new Set([
  ...'id index unnamed row no n seed round attempt trial steps turns tokens cost usd price time date timestamp year'.split(
    ' ',
  ),
  ...'duration seconds minutes hours budget temperature version score reward outcome result accuracy rank'.split(' '),
  ...'note notes comment comments remarks suite judge extra'.split(' '),
  ...SCORES.flatMap((score) => [normalizeName(score), normalizeName(AXIS_WORDS[score].code)]),
]);

const KNOWN = new Set(
  HABITS.flatMap((habit) => [habit, AXIS_WORDS[habit].code, AXIS_WORDS[habit].code + habit].map(normalizeName)),
);

function isBookkeeping(name: string): boolean {
  const words = name.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  const telling = words.filter((word) => !/^(total|num|wall|final|run|[smh]|min|\d+)$/.test(word));
  return BOOKKEEPING.has(normalizeName(name)) || (telling.length > 0 && telling.every((word) => BOOKKEEPING.has(word)));
}

function pickHabitColumns(
  sheet: Sheet,
  rows: SheetRow[],
  keys: number[],
  named: string[],
): { habits: number[]; others: string[] } {
  const { file, columns } = sheet;
  const places = named.map((name) => {
    const place = findColumn(sheet, name);
    if (place < 0) throw badInput(`${file} has no column ${name}. It has ${listSome(columns, 12)}.`);
    return place;
  });
  if (places.length > 0) return { habits: [...new Set(places)], others: [] };
  const rest = [...columns.entries()].filter(([place, name]) => !keys.includes(place) && name !== '');
  const numeric = rest.filter(([place, name]) => KNOWN.has(normalizeName(name)) || isNumericColumn(sheet, place, rows));
  const likely = numeric.filter(([, name]) => !isBookkeeping(name));
  // A table's only column of numbers is what it is about, whatever its name.
  const habits = (numeric.length === 1 ? numeric : likely).map(([, name]) => findColumn(sheet, name));
  return { habits, others: rest.flatMap(([place, name]) => (habits.includes(place) ? [] : name)) };
}

/** Warns of names that look alike. Two spellings of a name would count as two models or tasks, and skew shares. */
function findLookalikes(names: string[]): string[] {
  const bare = (name: string): string =>
    name
      .toLowerCase()
      .replace(/<\/?\w+>|&\w+;/g, ' ')
      .match(/\p{L}+|\p{N}+/gu)
      ?.join(' ') ?? name;
  return [...groupBy(new Set(names), bare).values()]
    .filter(({ length }) => length > 1)
    .map((alike) => `Read as different, though they look alike: ${listSome(alike.map((name) => `“${name}”`))}.`);
}

/** `named` picks the habits' columns. By default they are all that hold numbers. */
export function parseRunTable(text: string, file: string, named: string[] = []): HabitTable & { warnings: string[] } {
  const has = (names: string[], key: keyof typeof KEYS): boolean =>
    KEYS[key].some((name) => names.includes(normalizeName(name)));
  const sheet = parseStrictSheet(text, file, (names) => has(names, 'model') && has(names, 'task'));
  const [run = -1, model = -1, task = -1] = Object.values(KEYS).map((names) => findColumn(sheet, ...names));
  const lacks = Object.entries({ model, task }).flatMap(([name, place]) => (place < 0 ? name : []));
  if (lacks.length > 0) {
    const needs = 'A table of runs needs run, model, task and a column for each habit';
    throw badInput(`${file} has no column named ${lacks.join(' or ')}. ${needs}.`);
  }
  if (sheet.rows.length === 0) throw badInput(`${file} has a header, but no runs.`);

  const odd: Record<'unnamed' | 'repeats' | 'namesakes' | 'respelt', SheetRow[]> = {
    unnamed: [],
    repeats: [],
    namesakes: [],
    respelt: [],
  };
  const seen = new Map<string, string[]>();
  const rows = sheet.rows.filter((row) => {
    const { cells } = row;
    if ([model, task].some((place) => !cells[place] || /^#?n\/?a$/i.test(cells[place]))) return !odd.unnamed.push(row);
    if (isMissingCell(cells[run])) return true;
    const key = JSON.stringify([cells[run], cells[model], cells[task]]);
    const earlier = seen.get(key) ?? [];
    if (earlier.includes(cells.join('\0'))) return !odd.repeats.push(row);
    if (earlier.length > 0) odd.namesakes.push(row);
    return seen.set(key, [...earlier, cells.join('\0')]);
  });

  const { habits, others } = pickHabitColumns(sheet, rows, [run, model, task], named);
  if (habits.length === 0) {
    const rest = others.length > 0 ? ` If ${listSome(others)} is one, name it with --habit.` : '';
    throw badInput(`${file} has no column of a habit's numbers.${rest}`);
  }
  for (const column of habits) requireOneScale(sheet, column, rows);
  let current: SheetRow;
  const modelOf = createCanonicalizer('model', () => odd.respelt.push(current));
  const taskOf = createCanonicalizer('task', () => odd.respelt.push(current));
  const runs = rows.map((row) => {
    current = row;
    const values = habits.map((column) => parseCellNumber(sheet, row, column));
    return { model: modelOf(row.cells[model] ?? ''), task: taskOf(row.cells[task] ?? ''), values };
  });
  return {
    habits: habits.map((column) => sheet.columns[column] ?? ''),
    runs,
    warnings: [
      ...(others.length > 0 ? [`Not read as habits: ${listSome(others)}. --habit names the columns that are.`] : []),
      ...warnAboutRows('Left out, since they name no model or no task', odd.unnamed),
      ...warnAboutRows('Counted once, since they repeat an earlier row', odd.repeats),
      ...warnAboutRows(
        'Counted as runs of their own, though an earlier row has the same run, model and task',
        odd.namesakes,
      ),
      ...warnAboutRows('Names that differ only in case or spacing are read as one', odd.respelt),
      ...(['model', 'task'] as const).flatMap((key) => findLookalikes(runs.map((other) => other[key]))),
    ],
  };
}
