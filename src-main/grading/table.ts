// Reads CSV and TSV as programs and spreadsheets save them, and finds the cells at an address.
import Papa from 'papaparse';
import { count, listSome } from '../model/words';
import { isIndex, type Lookup, withoutBrackets } from './data-file';
import { type Row, type Split, splitHeader } from './table-header';

/** A cell has no type of its own: it is read as whatever it is compared with. */
export class Cell {
  constructor(
    readonly text: string,
    readonly line: number,
    /** The file's decimal mark, where the file shows it. */
    private readonly decimal?: '.' | ',',
  ) {}

  /** As in `(0.25)`, `$3` or `0.9 ± 0.1`: it may well be the wanted number, in a form that is not read. */
  resemblesNumber(): boolean {
    return /\d/.test(this.text) && !/\p{L}/u.test(this.text);
  }

  /** Empty, or what R, numpy and pandas write for a missing value. */
  isMissing(): boolean {
    return /^(|NA|NaN|nan|None|NULL|<NA>|NaT)$/.test(this.text);
  }

  /** Every number that it may stand for: `1,234` and `91%` have two each. */
  numbers(): number[] {
    const bare = this.text.normalize('NFKC').replace(PYTHON_NUMBER, '$1').replace(/\s*%$/, '').replace('−', '-');
    const marks = (['.', ','] as const).filter((mark) => numberIn(bare, mark) !== undefined);
    const chosen = this.decimal && marks.includes(this.decimal) ? [this.decimal] : marks;
    const numbers = [...new Set(chosen.flatMap((mark) => numberIn(bare, mark) ?? []))];
    return this.text.endsWith('%') ? numbers.flatMap((number) => [number, Number(`${number}e-2`)]) : numbers;
  }
}

/** How numpy and PyTorch print a number. */
const PYTHON_NUMBER = /^(?:(?:np|numpy)\.(?:float|u?int)\d+|tensor)\(([^,()]+)(?:, \w+=.*)?\)$/;

const NUMBER_FORMS = {
  '.': /^[+-]?(?:(?:[1-9]\d{0,2}(?:[,\s'’]\d{3})+|\d+)(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i,
  ',': /^[+-]?(?:[1-9]\d{0,2}(?:[.\s'’]\d{3})+|\d+)(?:,\d+)?(?:e[+-]?\d+)?$/i,
};

function numberIn(text: string, decimal: '.' | ','): number | undefined {
  if (/^[+-]?inf(inity)?$/i.test(text)) return text.startsWith('-') ? -Infinity : Infinity;
  if (!NUMBER_FORMS[decimal].test(text)) return undefined;
  return Number(text.replace(decimal === '.' ? /[,\s'’]/g : /[.\s'’]/g, '').replace(',', '.'));
}

export interface Table extends Split {
  decimal?: '.' | ',';
}

const SAMPLED_ROWS = 50;
const SAMPLED_CHARACTERS = 1 << 20;
/** What stands between a cell's quotes says nothing about the separator. */
const QUOTED_CELL = /(?<=^|[,;\t\n])"[^"]*(?:""[^"]*)*"(?=[,;\t\n]|$)/g;

/** The separator that splits the most rows into one same number of cells. Decimal commas make the comma come last. */
function separatorOf(text: string, usual: string): string {
  const [title = ''] = text.trim().split('\n', 1);
  const rest = (): string[] => text.trim().split('\n').slice(1);
  const isOneColumn =
    !/[,;\t]/.test(title) && text.includes(',') && rest().every((line) => NUMBER_FORMS[','].test(line));
  if (isOneColumn) return ';';
  const sample = text.slice(0, SAMPLED_CHARACTERS).replace(QUOTED_CELL, 'x');
  const [best] = ['\t', ';', ',', ...(/^[^,;\t\n]*\|[^,;\t]*$/.test(title) ? ['|'] : [])]
    .map((delimiter) => {
      const { data } = Papa.parse<string[]>(sample, { delimiter, preview: SAMPLED_ROWS, skipEmptyLines: true });
      const widths = data.map((row) => row.length).filter((width) => width > 1);
      const agreeing = Math.max(0, ...widths.map((width) => widths.filter((other) => other === width).length));
      return { delimiter, agreeing };
    })
    .sort((a, b) => b.agreeing - a.agreeing);
  return best?.agreeing ? best.delimiter : usual;
}

/** R's `write.table` and numpy's `savetxt` put spaces between cells unless they are told otherwise. */
function spacedRows(text: string): Row[] | undefined {
  const lines = text.split('\n');
  const isData = (line: string): boolean => /^\s*[^#\s]/.test(line);
  const wordsOf = (line: string): string[] => line.match(/"(?:\\.|[^"\\])*"|\S+/g) ?? [];
  const [first, ...others] = lines.filter(isData).slice(0, SAMPLED_ROWS).map(wordsOf);
  const { length } = others[0] ?? first ?? [];
  if (!first || length < 2 || others.some((words) => words.length !== length)) return undefined;
  const isQuoted = (word: string): boolean => word.startsWith('"');
  const isNumber = (word: string): boolean => !Number.isNaN(Number(word));
  if ([first, ...others].flat().some((word) => !isQuoted(word) && /[,;]/.test(word))) return undefined;
  if (lines.some((line) => isData(line) && line.includes('\t'))) return undefined;
  // Otherwise it may be one column of names, or of numbers such as `1 000`.
  const isPrinted = /^ +\S/.test(lines.find(isData) ?? '') && !first.some(isNumber);
  const isTable =
    first.every(isQuoted) || isPrinted
      ? [length, length - 1].includes(first.length)
      : first.length === length && (others.length > 0 ? others : [first]).every((words) => words.some(isNumber));
  if (!isTable) return undefined;
  const unquoted = (word: string): string => (isQuoted(word) ? word.slice(1, -1).replaceAll('\\"', '"') : word);
  return lines.map((line, index) => {
    const [mark = ''] = /^\s*#\s*/.exec(line) ?? [];
    // numpy writes the header as it was given, whatever stands between the cells.
    const cells = wordsOf(mark ? line.slice(mark.length).replace(/[,;]/g, ' ') : line).map(unquoted);
    return { line: index + 1, cells: mark ? [`# ${cells[0] ?? ''}`, ...cells.slice(1)] : cells };
  });
}

/** Throws if a quote is never closed. */
function separatedRows(text: string, delimiter: string): Row[] {
  const hasQuotes = text.includes('"');
  // A quote opens a cell only where it comes first, but people type a space after the separator.
  const tidy = !hasQuotes
    ? text
    : text.replace(/"[^"]*"|([,;]) +(?=")/g, (whole, separator?: string) => separator ?? whole);
  const parse = (escapeChar: string): Papa.ParseResult<string[]> =>
    Papa.parse<string[]>(tidy, { delimiter, newline: '\n', escapeChar });
  const usual = parse('"');
  // R's `write.table` puts a backslash before a quote.
  const { data, errors } = usual.errors.length > 0 && tidy.includes('\\"') ? parse('\\') : usual;
  // After a stray quote, the rows up to the next quoted cell would pass for the text of one cell.
  const spansLines = (row = 0): boolean => data[row]?.some((cell) => cell.includes('\n')) ?? false;
  const unclosed = errors.find(
    ({ code, row }) => code === 'MissingQuotes' || (code === 'InvalidQuotes' && spansLines(row)),
  );
  if (unclosed) throw new Error(`a quote in row ${(unclosed.row ?? 0) + 1} is never closed`);

  let next = 1;
  return data.map((cells): Row => {
    const line = next;
    next += hasQuotes ? cells.join('').split('\n').length : 1;
    cells.forEach((cell, at) => (cells[at] = cell.trim()));
    return { line, cells };
  });
}

/** Throws if a quote is never closed. */
export function readTable(whole: string, usualSeparator: string): Table {
  const [declaration = '', declared] = /^"?sep=(.)"?(?=\n)/i.exec(whole) ?? [];
  const text = whole.slice(declaration.length);
  const spaced = declared ? undefined : spacedRows(text);
  const delimiter = spaced ? ' ' : (declared ?? separatorOf(text, usualSeparator));
  const filled = (spaced ?? separatedRows(text, delimiter)).filter(({ cells }) => cells.some(Boolean));
  const isNumber = (cell: string): boolean => new Cell(cell, 0).numbers().length > 0;
  const split = splitHeader(filled, isNumber, delimiter === ',' && !text.includes('"'));
  const { rows } = split;

  const marked = rows.filter(({ cells }) => cells.some((cell) => cell.includes('.') || cell.includes(',')));
  const shows = (mark: '.' | ',', other: '.' | ','): boolean =>
    marked.some(({ cells }) => cells.some((cell) => NUMBER_FORMS[mark].test(cell) && !NUMBER_FORMS[other].test(cell)));
  const point = shows('.', ',');
  const comma = shows(',', '.');
  const decimal = point === comma ? (', '.includes(delimiter) && !comma ? '.' : undefined) : point ? '.' : ',';
  return { ...split, decimal };
}

/** The exact matches, or else those in another letter case. */
function named<T>(candidates: T[], nameOf: (candidate: T) => string | undefined, name: string): T[] {
  const exact = candidates.filter((candidate) => nameOf(candidate) === name);
  return exact.length > 0 ? exact : candidates.filter((other) => nameOf(other)?.toLowerCase() === name.toLowerCase());
}

/** An address is a row and a column, in either order. A column alone gives its cells, as a list if there are several. */
export function lookUpCells(table: Table, at: string): Lookup<Cell | Cell[]> {
  const { columns, rows, decimal, mayBeShifted } = table;
  if (mayBeShifted) {
    const plain = lookUpCells({ columns, rows }, at);
    const shifted = lookUpCells({ columns: ['', ...columns], rows }, at);
    return { ...plain, values: [...plain.values, ...shifted.values] };
  }
  const firstFound = <T>(...ways: (() => T[])[]): T[] =>
    ways.reduce<T[]>((found, way) => (found.length > 0 ? found : way()), []);
  const cellOf = ({ cells, line }: Row, column: number): Cell => new Cell(cells[column] ?? '', line, decimal);
  // pandas writes 20 as `20.0`, and 0.00001 as `1e-05`.
  const isNumber = (cell: Cell, label: string): boolean => {
    const number = numberIn(label, '.');
    return number !== undefined && Math.abs(number) <= Number.MAX_SAFE_INTEGER && cell.numbers().includes(number);
  };
  const columnsNamed = (name: string): number[] =>
    firstFound(
      () => named([...columns.keys()], (index) => columns[index], name),
      () => named([...columns.keys()], (index) => columns[index]?.replace(/^#/, ''), name),
      () => [...columns.keys()].filter((index) => isNumber(new Cell(columns[index] ?? '', 0, decimal), name)),
    );
  const labelled = (column: number, label: string): Row[] =>
    firstFound(
      () => named(rows, ({ cells }) => cells[column], label),
      () => rows.filter((row) => isNumber(cellOf(row, column), label)),
    );
  const rowsNamed = (name: string): Row[] => {
    if (isIndex(name)) return [rows.at(Number(name))].filter((row) => row !== undefined);
    const [, column, label] = /^([^=]+)=(.*)$/.exec(name) ?? [];
    const selected = column && label !== undefined ? columnsNamed(column).flatMap((at) => labelled(at, label)) : [];
    const ways = [selected, labelled(0, name)];
    const inAny = (): Row[] => [...new Set(columns.flatMap((_, at) => named(rows, ({ cells }) => cells[at], name)))];
    // pandas puts its own row numbers first.
    return ways.find((found) => found.length > 0) ?? firstFound(inAny, () => (columns[0] ? [] : labelled(1, name)));
  };
  const cellsAt = (row: string, column: string): Cell[] =>
    columnsNamed(column).flatMap((index) => rowsNamed(row).map((found) => cellOf(found, index)));

  const parts = withoutBrackets(at).split('.');
  const splits = parts.slice(1).map((_, n) => [parts.slice(0, n + 1).join('.'), parts.slice(n + 1).join('.')] as const);
  const wholeColumns = columnsNamed(at).map((index) => rows.map((row) => cellOf(row, index)));
  const ways: (() => (Cell | Cell[])[])[] = [
    () => wholeColumns.flatMap((cells): (Cell | Cell[])[] => (cells.length > 1 ? [cells] : cells)),
    () => splits.flatMap(([row, column]) => cellsAt(row, column)),
    () => splits.flatMap(([column, row]) => cellsAt(row, column)),
    // In a table of names and values, the name is enough.
    () => (columns.length === 2 ? labelled(0, at).map((row) => cellOf(row, 1)) : []),
  ];
  const values = firstFound(...ways);
  return {
    values,
    hint: `It has ${count(rows.length, 'row')} under the columns ${listSome(columns, 12) || '(none)'}.`,
  };
}
