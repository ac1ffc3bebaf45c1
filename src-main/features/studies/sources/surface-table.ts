// Parses measurements from a table with a column for each option and one for the value.
import { badInput } from '../../../lib/errors';
import { isMissingNumber, normalizeName, parseNumbers } from '../../../lib/tables/cells';
import { unescapeFormula } from '../../../lib/tables/formula-escape';
import { parseSheet, requireOneScale, type Sheet } from '../../../lib/tables/sheet';
import { listSome, oneLine } from '../../../lib/words';
import { type Direction, DIRECTIONS, MIN_OPTIONS, OPTION_IDS } from '../shared/configurations';
import { requireFiniteValue } from './strict-json';

export interface SurfaceColumns {
  /** The value's column, and the options' columns in order. By default they are detected from their contents. */
  value?: string;
  columns?: string[];
  /** The options of the study that reads its file again. They stay options, whatever their columns now hold. */
  options?: { name: string }[];
}

export interface SurfaceRow {
  mask: string;
  value?: number;
  hash?: string;
  /** From 1, where the file tells which repeat it is. */
  repeat?: number;
}

interface Column {
  name: string;
  /** Its name without the option's letter. */
  label?: string;
  index: number;
  /** The share of its filled cells that say on or off. */
  switches: number;
  numeric: boolean;
}

// numpy writes 1 as `1.000000000000000000e+00`.
const ON = /^(1([.,]0+)?(e\+0+)?|on|true|yes|y|t|wahr|vrai|verdadero|vero)$/;
const OFF = /^(0([.,]0+)?(e\+0+)?|off|false|no|n|f|falsch|faux|falso)$/;
const VALUE_NAME = /^(value|measured|utility|score|result|metric|isr|csr)$/;
export const MASK_COLUMN = /^(mask|config|configuration)$/;
const REPEAT_NAME =
  /^(rep|repeat|replicate|round|fold|(random|rng|run|train|training|data|model|init)?seed)(id|idx|index|no|number)?$/;
const HASH_NAME = /^(output)?hash$|^sha256$/;
/** Columns that only number a row, or comment on it. */
const METADATA_NAME =
  /^(|#|unnamed:\d+|id|index|(row|run|trial)(id|idx|index|no|number)?|notes?|comments?|remarks?|basis|predicted)$/;

function refuse(message: string): never {
  throw badInput(message);
}

function parseBit(text: string): '0' | '1' | undefined {
  // Normalizing drops dashes, which would turn -1 into 1.
  if (/^[\p{Pd}−]/u.test(text)) return undefined;
  if (ON.test(normalizeName(text))) return '1';
  return OFF.test(normalizeName(text)) ? '0' : undefined;
}

function profileColumns({ columns, rows, decimal }: Sheet): Column[] {
  return columns.flatMap((name, index) => {
    const filled = rows.map(({ cells }) => cells[index] ?? '').filter((text) => !isMissingNumber(text));
    if (name === '' && filled.length === 0) return [];
    const switches = filled.filter((text) => parseBit(text)).length / Math.max(1, filled.length);
    const numeric = filled.some((text) => parseNumbers(text, decimal).length > 0);
    return { name: unescapeFormula(name), index, switches, numeric };
  });
}

function getColumn(columns: Column[], name: string): Column {
  const found = columns.filter((column) => normalizeName(column.name) === normalizeName(name));
  if (found.length > 1) refuse(`The column ${name} is there twice.`);
  return (
    found[0] ?? refuse(`It has no column ${name}. Its columns are ${listSome(columns.map((column) => column.name))}.`)
  );
}

/** Finds the value's column by its name, or else as the only column of numbers that is not an option. */
function findValueColumn(columns: Column[]): Column {
  const candidates = columns.filter(({ numeric, switches }) => numeric && switches < 1);
  const isNamed = ({ name }: Column): boolean => VALUE_NAME.test(normalizeName(name));
  const ways = [
    candidates.filter(isNamed),
    columns.filter(isNamed),
    candidates,
    candidates.filter(({ switches }) => switches <= 0.5),
  ];
  const [found] = ways.find(({ length }) => length === 1) ?? [];
  const among = (candidates.length > 0 ? candidates : columns).map(({ name }) => name);
  const cause = candidates.length > 0 ? '' : ', as none has a number but 0 and 1';
  return (
    found ?? refuse(`It is not clear which column holds the value${cause}: ${listSome(among)}. Name it with --value.`)
  );
}

/** Columns named A, B, C… or `A: name`, `B: name`… are sorted by their letters. Others keep their order. */
function sortByLetter(options: Column[]): Column[] {
  const lettered = OPTION_IDS.slice(0, options.length).flatMap(
    (id) => options.find(({ name }) => name.split(': ')[0]?.toUpperCase() === id) ?? [],
  );
  return lettered.length === options.length
    ? lettered.map((column) => ({ ...column, label: column.name.slice(3) || column.name }))
    : options;
}

const columnTexts = ({ rows }: Sheet, { index }: Column): string[] => rows.map(({ cells }) => cells[index] ?? '');

const isVaried = (table: Sheet, column: Column): boolean => new Set(columnTexts(table, column).map(parseBit)).size > 1;

/** Orders the option columns so that they spell the masks beside them. Undefined if no order does. */
function sortByMasks(table: Sheet, options: Column[], masks: string[]): Column[] | undefined {
  const left = new Set(options);
  const ordered = options.flatMap((_, place) => {
    const found = [...left].find((column) =>
      columnTexts(table, column).every(
        (text, row) => parseBit(text) === masks[row]?.padStart(options.length, '0')[place],
      ),
    );
    return found && left.delete(found) ? found : [];
  });
  return left.size === 0 ? ordered : undefined;
}

/** Numbers the repeats by a column's labels, unless one configuration has a label twice. */
function numberRepeats(rows: SurfaceRow[], labels: string[]): SurfaceRow[] {
  const valued = rows.flatMap(({ mask, value }, row) => (value === undefined ? [] : `${mask} ${labels[row]}`));
  const distinct = [...new Set(labels.filter((_, row) => rows[row]?.value !== undefined))];
  // Labels that no two rows share, such as random seeds, pair nothing.
  if (new Set(valued).size < valued.length || distinct.length > valued.length / 2) return rows;
  distinct.sort(new Intl.Collator('en', { numeric: true }).compare);
  const numbers = new Map(distinct.map((label, index) => [label, index + 1]));
  return rows.map((measurement, row) => ({ ...measurement, repeat: numbers.get(labels[row] ?? '') }));
}

export function parseSurfaceValue(text: string, line: number, { decimal }: Sheet): number {
  const [number, other] = parseNumbers(text, decimal);
  if (other !== undefined) refuse(`Line ${line}: “${text}” could be ${number} or ${other}. Add a decimal place.`);
  return number ?? refuse(`Line ${line}: the value “${oneLine(text, 40)}” is not a number.`);
}
export function parseSurfaceTable(
  text: string,
  chosen: SurfaceColumns,
): { options: string[]; utility: string; direction?: Direction; rows: SurfaceRow[]; warnings: string[] } {
  const table = parseSheet(text, 'It');
  if (table.rows.length === 0) refuse('It has no rows. Expected a column for each option, and one for the value.');
  const columns = profileColumns(table);
  const directionIn = (column: Column): Direction | undefined =>
    DIRECTIONS.find((way) => columnTexts(table, column).every((text) => normalizeName(text) === way));
  const [direction] = columns.flatMap((column) => directionIn(column) ?? []);
  const all = columns.filter((column) => !directionIn(column));
  const [masks, hashes] = [MASK_COLUMN, HASH_NAME].map((known) =>
    all.find(({ name }) => known.test(normalizeName(name))),
  );
  const isWordSwitch = ({ index, switches, numeric }: Column): boolean =>
    switches === 1 && !numeric && table.columns[index] !== '';
  const isKnown = ({ name }: Column): boolean => chosen.options?.some((option) => option.name === name) ?? false;
  const usable = all.filter(
    (column) =>
      isKnown(column) ||
      isWordSwitch(column) ||
      !(
        [REPEAT_NAME, METADATA_NAME].some((known) => known.test(normalizeName(column.name))) ||
        [masks, hashes].includes(column)
      ),
  );
  const named = chosen.columns?.map((name) => getColumn(all, name));
  const value =
    chosen.value === undefined
      ? findValueColumn(usable.filter((column) => !named?.includes(column)))
      : getColumn(all, chosen.value);
  const written = masks ? columnTexts(table, masks).map((text) => text.replace(/^'/, '')) : [];
  const onOff = usable.filter((column) => column !== value && column.switches > 0.5);
  // Letters or masks show that a column is an option which has not been varied yet, and not a fixed setting.
  const isDeclared = named ?? (sortByLetter(onOff) !== onOff || (masks && sortByMasks(table, onOff, written)));
  const unvaried = isDeclared ? [] : onOff.filter((column) => !isKnown(column) && !isVaried(table, column));
  // A table with only its first rows may not have varied enough columns to make a study without them.
  const constant = onOff.length - unvaried.length >= MIN_OPTIONS ? unvaried : [];
  const switches = onOff.filter((column) => !constant.includes(column));
  const needed =
    masks || unvaried.length === onOff.length ? [] : unvaried.filter((column) => switches.includes(column));
  const listed = named ?? sortByLetter(switches);
  const hasBoth =
    masks && listed.length > 0 && !listed.includes(masks) && written.every((text) => /^[01]+$/.test(text));
  const agreeing = hasBoth ? sortByMasks(table, listed, written) : listed;
  // Letters and --column outrank the masks.
  const options = listed === switches ? (agreeing ?? listed) : listed;
  for (const { name } of [...options, value]) getColumn(all, name);
  if (new Set([...options, value].map(({ index }) => index)).size <= options.length)
    refuse('One column is named for two things.');
  requireOneScale({ ...table, file: 'The table' }, value.index, table.rows);
  const maskColumn = options.length === 0 ? masks : undefined;
  const d = maskColumn ? written.reduce((most, { length }) => Math.max(most, length), 0) : options.length;
  // A spreadsheet takes a mask for a number, and drops its leading zeros.
  const lostZeros = !written.some((mask) => /^0./.test(mask));
  const masksByRow = written.map((mask) => (mask && lostZeros ? mask.padStart(d, '0') : mask));

  const rows = table.rows.map(({ cells, line }, row): SurfaceRow => {
    if (cells.slice(table.columns.length).some(Boolean)) {
      refuse(`Line ${line} has more cells than the header. A decimal comma needs quotes, or semicolons between cells.`);
    }
    const bits = options.map(({ name, index }) => {
      const cell = cells[index] ?? '';
      return (
        parseBit(cell) ?? refuse(`Line ${line}: ${name} is “${oneLine(cell, 40)}”. Use 0/1, on/off or true/false.`)
      );
    });
    const mask = maskColumn ? (masksByRow[row] ?? '') : bits.join('');
    if (!/^[01]*$/.test(mask) || mask.length !== d)
      refuse(`Line ${line}: “${oneLine(mask, 40)}” is not a mask of ${d} bits.`);
    const cell = cells[value.index] ?? '';
    if (isMissingNumber(cell)) return { mask };
    const number = requireFiniteValue(parseSurfaceValue(cell, line, table), `${mask}, on line ${line},`);
    return { mask, value: number, hash: (hashes && cells[hashes.index]) || undefined };
  });

  const unused = named
    ? []
    : usable.filter((column) => ![value, ...options, ...constant].some(({ index }) => index === column.index));
  const side = all.filter((column) => !usable.includes(column) && ![value, masks, ...options].includes(column));
  const doubtful = side.filter((column) => !named && column.switches === 1 && isVaried(table, column));
  const counter = all.find(
    ({ name, index }) =>
      REPEAT_NAME.test(normalizeName(name)) && ![value, ...options].some((column) => column.index === index),
  );
  return {
    options: maskColumn
      ? Array.from({ length: d }, (_, index) => OPTION_IDS[index] ?? '')
      : options.map(({ name, label }) => label ?? name),
    utility: value.name,
    direction,
    rows: counter ? numberRepeats(rows, columnTexts(table, counter)) : rows,
    warnings: [
      ...(options.every((column, place) => column === agreeing?.[place])
        ? []
        : [`The column ${masks?.name} does not agree with the options' columns, and is not used.`]),
      ...doubtful.map(
        ({ name }) =>
          `The column ${name || 'without a name'} is not taken for an option. If it is one, name the options with --column.`,
      ),
      ...unused.map(({ name }) => `The column ${name} is not used. Rows that differ only there count as repeats.`),
      ...(needed.length > 0
        ? [`Taken for options, though the same in every row: ${listSome(needed.map(({ name }) => name))}.`]
        : []),
      ...constant.map(
        ({ name }) =>
          `The column ${name} is the same in every row, so it is not taken for an option. If it is one, name the options with --column.`,
      ),
    ],
  };
}
