// Parses CSV, TSV and space-separated tables, as programs and spreadsheets write them.
import Papa from 'papaparse';
import { type HeaderAndRows, isUnitRow, splitHeader, type TableRow } from './header';

export type DecimalMark = '.' | ',';

/** A cell has no type of its own: it is read as whatever it is compared with. */
export class TableCell {
  constructor(
    readonly text: string,
    readonly line: number,
    /** The file's decimal mark, where the file shows it. */
    private readonly decimal?: DecimalMark,
  ) {}

  /** As in `(0.25)`, `$3` or `0.9 ± 0.1`: it may be the wanted number, in a format that is not parsed. */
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
    const marks = (['.', ','] as const).filter((mark) => parseDecimal(bare, mark) !== undefined);
    const chosen = this.decimal && marks.includes(this.decimal) ? [this.decimal] : marks;
    const numbers = [...new Set(chosen.flatMap((mark) => parseDecimal(bare, mark) ?? []))];
    return this.text.endsWith('%') ? numbers.flatMap((number) => [number, percentToFraction(number)]) : numbers;
  }
}

/** Moves the decimal point, since dividing by 100 would add rounding error. */
function percentToFraction(number: number): number {
  const [digits, exponent] = number.toExponential().split('e');
  return exponent ? Number(`${digits}e${Number(exponent) - 2}`) : number;
}

/** How numpy and PyTorch print a number. */
const PYTHON_NUMBER = /^(?:(?:np|numpy)\.(?:float|u?int)\d+|tensor)\(([^,()]+)(?:, \w+=.*)?\)$/;

const NUMBER_FORMS = {
  '.': /^[+-]?(?:(?:[1-9]\d{0,2}(?:[,\s'’]\d{3})+|\d+)(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i,
  ',': /^[+-]?(?:[1-9]\d{0,2}(?:[.\s'’]\d{3})+|\d+)(?:,\d+)?(?:e[+-]?\d+)?$/i,
};

/** Accepts thousands separators. Undefined if the text is not a number with this decimal mark. */
export function parseDecimal(text: string, decimal: DecimalMark): number | undefined {
  if (/^[+-]?inf(inity)?$/i.test(text)) return text.startsWith('-') ? -Infinity : Infinity;
  if (!NUMBER_FORMS[decimal].test(text)) return undefined;
  return Number(text.replace(decimal === '.' ? /[,\s'’]/g : /[.\s'’]/g, '').replace(',', '.'));
}

export interface ParsedTable extends HeaderAndRows {
  decimal?: DecimalMark;
}

const SAMPLED_ROWS = 50;
const SAMPLED_CHARACTERS = 1 << 20;
/** Text inside quotes says nothing about the separator. */
const QUOTED_CELL = /(?<=^|[,;\t\n])"[^"]*(?:""[^"]*)*"(?=[,;\t\n]|$)/g;

/** The separator that gives the most rows the same width. The comma loses ties, since it may be a decimal mark. */
function detectSeparator(text: string, usual: string): string {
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
function parseSpaceSeparated(text: string): TableRow[] | undefined {
  const lines = text.split('\n');
  const isData = (line: string): boolean => /^\s*[^#\s]/.test(line);
  const splitWords = (line: string): string[] => line.match(/"(?:\\.|[^"\\])*"|\S+/g) ?? [];
  const [first, ...below] = lines.filter(isData).slice(0, SAMPLED_ROWS).map(splitWords);
  const others = isUnitRow(below[0] ?? []) ? below.slice(1) : below;
  const { length } = others[0] ?? first ?? [];
  if (!first || length < 2 || others.some((words) => words.length !== length)) return undefined;
  const isQuoted = (word: string): boolean => word.startsWith('"');
  const isNumber = (word: string): boolean => !Number.isNaN(Number(word));
  if ([first, ...others].flat().some((word) => !isQuoted(word) && /[,;]/.test(word))) return undefined;
  if (lines.some((line) => isData(line) && line.includes('\t'))) return undefined;
  // Without one of these signs it may be a single column of names, or of numbers such as `1 000`.
  const isPrinted = /^ +\S/.test(lines.find(isData) ?? '') && !first.some(isNumber);
  const isTable =
    first.every(isQuoted) || isPrinted
      ? [length, length - 1].includes(first.length)
      : first.length === length && (others.length > 0 ? others : [first]).every((words) => words.some(isNumber));
  if (!isTable) return undefined;
  const unquote = (word: string): string => (isQuoted(word) ? word.slice(1, -1).replaceAll('\\"', '"') : word);
  return lines.map((line, index) => {
    const [mark = ''] = /^\s*#\s*/.exec(line) ?? [];
    // numpy writes the header as it was given, whatever stands between the cells.
    const cells = splitWords(mark ? line.slice(mark.length).replace(/[,;]/g, ' ') : line).map(unquote);
    return { line: index + 1, cells: mark ? [`# ${cells[0] ?? ''}`, ...cells.slice(1)] : cells };
  });
}

/** Throws if a quote is never closed. */
function parseDelimited(text: string, delimiter: string): TableRow[] {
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
  return data.map((cells): TableRow => {
    const line = next;
    next += hasQuotes ? cells.join('').split('\n').length : 1;
    cells.forEach((cell, at) => (cells[at] = cell.trim()));
    return { line, cells };
  });
}

function inferDecimalMark(rows: TableRow[], delimiter: string): DecimalMark | undefined {
  const marked = rows.filter(({ cells }) => cells.some((cell) => cell.includes('.') || cell.includes(',')));
  const shows = (mark: DecimalMark, other: DecimalMark): boolean =>
    marked.some(({ cells }) => cells.some((cell) => NUMBER_FORMS[mark].test(cell) && !NUMBER_FORMS[other].test(cell)));
  const point = shows('.', ',');
  const comma = shows(',', '.');
  if (point !== comma) return point ? '.' : ',';
  return ', '.includes(delimiter) && !comma ? '.' : undefined;
}

/** Detects the separator, the header and the decimal mark. Throws if a quote is never closed. */
export function parseTable(whole: string, usualSeparator: string): ParsedTable {
  const [declaration = '', declared] = /^"?sep=(.)"?(?=\n)/i.exec(whole) ?? [];
  const text = whole.slice(declaration.length);
  const spaced = declared ? undefined : parseSpaceSeparated(text);
  const delimiter = spaced ? ' ' : (declared ?? detectSeparator(text, usualSeparator));
  const filled = (spaced ?? parseDelimited(text, delimiter)).filter(({ cells }) => cells.some(Boolean));
  const isNumber = (cell: string): boolean => new TableCell(cell, 0).numbers().length > 0;
  const split = splitHeader(filled, isNumber, delimiter === ',' && !text.includes('"'));
  return { ...split, decimal: inferDecimalMark(split.rows, delimiter) };
}
