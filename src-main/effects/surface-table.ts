// Reads measurements from a table with a column for each option and one for the value.
import { Cell, readTable, type Table } from '../grading/table';
import { type Direction, DIRECTIONS, OPTION_IDS } from '../model/effects';
import { CutpointError, messageOf } from '../model/errors';
import { listSome, oneLine } from '../model/words';
import { unguarded } from '../reports/cells';
import { folded } from '../reports/table-words';
import { finiteValue } from './json';

export interface Columns {
  /** The value's column, and the options' in order. By default they are told by what they hold. */
  value?: string;
  columns?: string[];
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
  /** Its name without its letter. */
  label?: string;
  index: number;
  /** The share of its filled cells that say on or off. */
  switches: number;
  numeric: boolean;
}

const ON = /^(1([.,]0+)?|on|true|yes|y|t|wahr|vrai|verdadero|vero)$/;
const OFF = /^(0([.,]0+)?|off|false|no|n|f|falsch|faux|falso)$/;
const NO_VALUE = /^(|na|n\/a|#n\/a|nan|null|none|missing|failed)$/;
const VALUE_NAME = /^(value|measured|utility|score|result|metric|isr|csr)$/;
export const MASK_NAME = /^(mask|config|configuration)$/;
const REPEAT_NAME = /^(rep|repeat|replicate|round|seed)$/;
const HASH_NAME = /^(output)?hash$|^sha256$/;
/** Columns that tell repeats apart, or that only remark on a row. */
const SIDE_NAME =
  /^(|#|unnamed:\d+|id|index|row|run|round|rep|repeat|replicate|trial|notes?|comments?|remarks?|basis|predicted)$/;

const refuse = (message: string): never => {
  throw new CutpointError('bad-input', message);
};

const bitOf = (text: string): string | undefined =>
  (ON.test(folded(text)) && '1') || (OFF.test(folded(text)) && '0') || undefined;
/** `folded` drops a minus sign with the other dashes. */
const switchOf = (text: string): string | undefined => (/^[\p{Pd}−]/u.test(text) ? undefined : bitOf(text));

function describeColumns({ columns, rows, decimal }: Table): Column[] {
  return columns.flatMap((name, index) => {
    const filled = rows.map(({ cells }) => cells[index] ?? '').filter((text) => !NO_VALUE.test(folded(text)));
    if (name === '' && filled.length === 0) return [];
    const switches = filled.filter((text) => switchOf(text)).length / Math.max(1, filled.length);
    const numeric = filled.some((text) => new Cell(text, 0, decimal).numbers().length > 0);
    return { name: unguarded(name), index, switches, numeric };
  });
}

function columnNamed(columns: Column[], name: string): Column {
  const found = columns.filter((column) => folded(column.name) === folded(name));
  if (found.length > 1) refuse(`The column ${name} is there twice.`);
  return found[0] ?? refuse(`It has no column ${name}. Its columns are ${listSome(columns.map((one) => one.name))}.`);
}

/** By its name, or else as the only column of numbers that is no option. */
function valueColumn(columns: Column[]): Column {
  const unlike = columns.filter(({ numeric, switches }) => numeric && switches < 1);
  const isNamed = ({ name }: Column): boolean => VALUE_NAME.test(folded(name));
  const ways = [
    unlike.filter(isNamed),
    columns.filter(isNamed),
    unlike,
    unlike.filter(({ name, switches }) => switches <= 0.5 && folded(name) !== 'seed'),
  ];
  const [found] = ways.find(({ length }) => length === 1) ?? [];
  const among = (unlike.length > 0 ? unlike : columns).map(({ name }) => name);
  const cause = unlike.length > 0 ? '' : ', as none has a number but 0 and 1';
  return (
    found ?? refuse(`It is not clear which column holds the value${cause}: ${listSome(among)}. Name it with --value.`)
  );
}

/** Columns that are named A, B, C… or `A: name`, `B: name`… are those options, wherever they stand. */
function inOrder(options: Column[]): Column[] {
  const lettered = OPTION_IDS.slice(0, options.length).flatMap(
    (id) => options.find(({ name }) => name.split(': ')[0]?.toUpperCase() === id) ?? [],
  );
  return lettered.length === options.length
    ? lettered.map((one) => ({ ...one, label: one.name.slice(3) || one.name }))
    : options;
}

/** Whatever is written in a column, for each row. */
const textsIn = ({ rows }: Table, { index }: Column): string[] => rows.map(({ cells }) => cells[index] ?? '');

/** The options in the order of the masks that stand beside them. Undefined if no order gives those masks. */
function inMaskOrder(table: Table, options: Column[], masks: string[]): Column[] | undefined {
  const left = new Set(options);
  const ordered = options.flatMap((_, place) => {
    const found = [...left].find((column) =>
      textsIn(table, column).every((text, row) => switchOf(text) === masks[row]?.padStart(options.length, '0')[place]),
    );
    return found && left.delete(found) ? found : [];
  });
  return left.size === 0 ? ordered : undefined;
}

/** Numbers the repeats by a column's labels, unless one configuration has a label twice. */
function withRepeats(rows: SurfaceRow[], labels: string[]): SurfaceRow[] {
  const valued = rows.flatMap(({ mask, value }, row) => (value === undefined ? [] : `${mask} ${labels[row]}`));
  const distinct = [...new Set(labels.filter((_, row) => rows[row]?.value !== undefined))];
  // Labels that no two rows share, such as random seeds, pair nothing.
  if (new Set(valued).size < valued.length || distinct.length > valued.length / 2) return rows;
  distinct.sort(new Intl.Collator('en', { numeric: true }).compare);
  const numbers = new Map(distinct.map((label, index) => [label, index + 1]));
  return rows.map((one, row) => ({ ...one, repeat: numbers.get(labels[row] ?? '') }));
}

export function numberIn(text: string, line: number, decimal: Table['decimal']): number {
  const numbers = new Cell(text, line, decimal).numbers();
  // A percentage comes as two readings, of which the fraction is the second.
  const [number, other] = text.endsWith('%') ? numbers.filter((_, index) => index % 2 === 1) : numbers;
  if (other !== undefined) refuse(`Line ${line}: “${text}” could be ${number} or ${other}. Add a decimal place.`);
  return number ?? refuse(`Line ${line}: the value “${oneLine(text, 40)}” is not a number.`);
}

/** The mark that one of these percentages shows to be decimal, as `12.5%` does and `12.500%` does not. */
function decimalIn(texts: string[]): Table['decimal'] {
  const marks = new Set(texts.flatMap((text) => /([.,])(\d{1,2}|\d{4,})\s*%$/.exec(text)?.[1] ?? []));
  return marks.size === 1 ? (marks.has('.') ? '.' : ',') : undefined;
}

export function tableOf(text: string): Table {
  try {
    const table = readTable(text.replace(/\r\n?/g, '\n'), ',');
    return { ...table, decimal: table.decimal ?? decimalIn(table.rows.flatMap(({ cells }) => cells)) };
  } catch (error) {
    return refuse(`It cannot be read as a table: ${messageOf(error)}.`);
  }
}

export function readSurfaceTable(
  text: string,
  chosen: Columns,
): { options: string[]; utility: string; direction?: Direction; rows: SurfaceRow[]; warnings: string[] } {
  const table = tableOf(text);
  if (table.rows.length === 0) refuse('It has no rows. Expected a column for each option, and one for the value.');
  const columns = describeColumns(table);
  const directionIn = (column: Column): Direction | undefined =>
    DIRECTIONS.find((way) => textsIn(table, column).every((text) => folded(text) === way));
  const [direction] = columns.flatMap((column) => directionIn(column) ?? []);
  const all = columns.filter((column) => !directionIn(column));
  const [masks, hashes] = [MASK_NAME, HASH_NAME].map((known) => all.find(({ name }) => known.test(folded(name))));
  const inWords = ({ index, switches, numeric }: Column): boolean =>
    switches === 1 && !numeric && table.columns[index] !== '';
  const open = all.filter(
    (column) => inWords(column) || !(SIDE_NAME.test(folded(column.name)) || [masks, hashes].includes(column)),
  );
  const named = chosen.columns?.map((name) => columnNamed(all, name));
  const value =
    chosen.value === undefined
      ? valueColumn(open.filter((one) => !named?.includes(one)))
      : columnNamed(all, chosen.value);
  const switches = open.filter((column) => column !== value && column.switches > 0.5);
  const listed = named ?? inOrder(switches);
  const written = masks ? textsIn(table, masks).map((text) => text.replace(/^'/, '')) : [];
  const hasBoth =
    masks && listed.length > 0 && !listed.includes(masks) && written.every((text) => /^[01]+$/.test(text));
  const agreeing = hasBoth ? inMaskOrder(table, listed, written) : listed;
  // Letters and --column outrank the masks.
  const options = listed === switches ? (agreeing ?? listed) : listed;
  for (const { name } of [...options, value]) columnNamed(all, name);
  if (new Set([...options, value].map(({ index }) => index)).size <= options.length)
    refuse('One column is named for two things.');

  const maskColumn = options.length === 0 ? masks : undefined;
  const d = maskColumn ? written.reduce((most, { length }) => Math.max(most, length), 0) : options.length;
  // A spreadsheet takes a mask for a number, and drops its leading zeros.
  const lostZeros = !written.some((mask) => /^0./.test(mask));

  const rows = table.rows.map(({ cells, line }, row): SurfaceRow => {
    if (cells.slice(table.columns.length).some(Boolean)) {
      refuse(`Line ${line} has more cells than the header. A decimal comma needs quotes, or semicolons between cells.`);
    }
    const bits = options.map(({ name, index }) => {
      const said = cells[index] ?? '';
      return (
        switchOf(said) ?? refuse(`Line ${line}: ${name} is “${oneLine(said, 40)}”. Use 0/1, on/off or true/false.`)
      );
    });
    const given = maskColumn && written[row];
    const mask = given === undefined ? bits.join('') : given && lostZeros ? given.padStart(d, '0') : given;
    if (!/^[01]*$/.test(mask) || mask.length !== d)
      refuse(`Line ${line}: “${oneLine(mask, 40)}” is not a mask of ${d} bits.`);
    const said = cells[value.index] ?? '';
    if (NO_VALUE.test(folded(said))) return { mask };
    const number = finiteValue(numberIn(said, line, table.decimal), `${mask}, on line ${line},`);
    return { mask, value: number, hash: (hashes && cells[hashes.index]) || undefined };
  });

  const unused = named ? [] : open.filter((column) => ![value, ...options].some(({ index }) => index === column.index));
  const side = all.filter((column) => !open.includes(column) && ![value, masks, ...options].includes(column));
  const doubtful = side.filter(
    (column) => !named && column.switches === 1 && new Set(textsIn(table, column).map(switchOf)).size > 1,
  );
  const counter = all.find(
    ({ name, index }) => REPEAT_NAME.test(folded(name)) && ![value, ...options].some((one) => one.index === index),
  );
  const seed = named ? undefined : options.find(({ name, numeric }) => numeric && folded(name) === 'seed');
  return {
    options: maskColumn
      ? Array.from({ length: d }, (_, index) => OPTION_IDS[index] ?? '')
      : options.map(({ name, label }) => label ?? name),
    utility: value.name,
    direction,
    rows: counter ? withRepeats(rows, textsIn(table, counter)) : rows,
    warnings: [
      ...(options.every((column, place) => column === agreeing?.[place])
        ? []
        : [`The column ${masks?.name} does not agree with the options' columns, and is not used.`]),
      ...doubtful.map(
        ({ name }) =>
          `The column ${name || 'without a name'} is not taken for an option. If it is one, name the options with --column.`,
      ),
      ...unused.map(({ name }) => `The column ${name} is not used. Rows that differ only there count as repeats.`),
      ...(seed
        ? [`The column ${seed.name} is taken for an option. If it counts repeats, name the options with --column.`]
        : []),
    ],
  };
}
