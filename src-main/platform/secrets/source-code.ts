// Tells a source file's code from its strings and comments, and a project's own files from its samples.

const quotedPattern = (mark: string): string => String.raw`${mark}[^${mark}\\\n]*(?:\\[^][^${mark}\\\n]*)*${mark}`;
const STRINGS = String.raw`"""[^]*?"""|'''[^]*?'''|${quotedPattern('"')}|${quotedPattern("'")}`;
const PYTHON = new RegExp(`${STRINGS}|#.*`, 'g');

/** What is not code, by the ending of the file's name. */
const LANGUAGES: [RegExp, RegExp][] = [
  [/\.(?:py[ix]?|rb|r|jl|pl|exs?|nix|tf)$/i, PYTHON],
  [
    /\.(?:[mc]?[jt]sx?|go|rs|java|kts?|scala|swift|dart|cs|php|[ch](?:pp)?|cc|cu|jsonc?)$/i,
    new RegExp(String.raw`${STRINGS}|\x60(?:\\\x60(?![,)\n])|[^\x60])*\x60|//.*|/\*[^]*?\*/`, 'g'),
  ],
];
const CODE_CELL = /"cell_type": ?"code"[^]*?"source": ?\[(?<source>(?:\s*"[^"\\]*(?:\\.[^"\\]*)*",?)*)/dg;

function createCodeTest(text: string, words: RegExp): (index: number) => boolean {
  let spans: RegExpExecArray[] | undefined;
  return (index) => {
    const span = (spans ??= [...text.matchAll(words)]).findLast((one) => one.index <= index);
    if (!span || index >= span.index + span[0].length) return true;
    const hole = span[0].startsWith('`') ? /\$\{[^{}]*$/ : text[span.index - 1] === 'f' && /\{[^{}]*$/;
    return hole && hole.test(text.slice(span.index, index));
  };
}

/** A cell's lines are JSON strings. Blanking their quotes and escapes keeps every position. */
function createNotebookCodeTest(text: string): (index: number) => boolean {
  let cells: [number, number][] | undefined;
  return (index) => {
    cells ??= [...text.matchAll(CODE_CELL)].flatMap(({ indices }) => (indices?.[1] ? [indices[1]] : []));
    const cell = cells.find(([start, end]) => start <= index && index < end);
    if (!cell) return false;
    const plain: Record<string, string> = { '"': ' ', '\\n': ' \n', '\\"': ' "' };
    const source = text.slice(...cell).replace(/\\.|"/g, (mark) => plain[mark] ?? '  ');
    return createCodeTest(source, PYTHON)(index - cell[0]);
  };
}

/** The strings and comments of a source file, in order. */
export function findStringsAndComments(path: string, text: string): RegExpExecArray[] {
  const words = LANGUAGES.find(([ending]) => ending.test(path))?.[1];
  return words ? [...text.matchAll(words)] : [];
}

/** Whether a position in the file is code: a name or an operator, and no part of a string or a comment. */
export function createCodeDetector(path: string, text: string): (index: number) => boolean {
  if (path.endsWith('.ipynb')) return createNotebookCodeTest(text);
  const words = LANGUAGES.find(([ending]) => ending.test(path))?.[1];
  return words ? createCodeTest(text, words) : () => false;
}

/** Tests, their fixtures, examples and translations, where people write values that they made up. */
export const isFixture = (path: string): boolean =>
  /(?:^|\/)_{0,2}(?:tests?|specs?|e2e|fixtures?|test-?data|mocks?|snapshots|examples?|locales?|i18n)_{0,2}\/|(?:^|\/)(?:test_[^/]*|conftest\.py)$|[._-](?:test|spec|example|sample|template|dist)(?:\.\w+)?$/i.test(
    path,
  );

/** Written by a tool, and full of other people's names and of chance numbers. */
export const isGenerated = (path: string): boolean =>
  /(?:[.-]lock(?:b|\.json|\.ya?ml)?|(?:^|\/)(?:go\.sum|npm-shrinkwrap\.json)|\.min\.(?:js|css)|\.map)$/i.test(path);
