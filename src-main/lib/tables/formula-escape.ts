// Prevents CSV injection: a spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.

/** Text that starts with apostrophes already gets one more, so that unescaping restores it exactly. */
const LIKE_A_FORMULA = /^['"\s]*[=+\-@＝＋－＠]/;

/**
 * Where the list separator is not the comma, a spreadsheet also starts a cell after a semicolon, a tab or a line
 * break, even between quotes.
 */
const CELL_START = /(?<=[;\t\r\n])/;

export function escapeFormula(text: string): string {
  return text
    .split(CELL_START)
    .map((part) => (LIKE_A_FORMULA.test(part) ? `'${part}` : part))
    .join('');
}

export function unescapeFormula(text: string): string {
  if (!text.includes("'")) return text;
  return text
    .split(CELL_START)
    .map((part) => (part.startsWith("'") && LIKE_A_FORMULA.test(part) ? part.slice(1) : part))
    .join('');
}
