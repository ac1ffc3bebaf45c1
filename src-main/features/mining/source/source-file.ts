// A source file as blocks, found by indentation. That is enough to find a test or a declaration in formatted code of
// any language, and whatever is made from the blocks is run before it is trusted.
import { bisect } from '../../../lib/collections';
import { findStringsAndComments } from '../../../platform/secrets/source-code';

export type Language = 'go' | 'python' | 'javascript' | 'rust' | 'other';

/** A statement or declaration with its body. Lines are counted from 0. */
export interface Block {
  /** Where the comments and decorators above it start. */
  start: number;
  header: number;
  /** The line after its last. */
  end: number;
  children: Block[];
  parent?: Block;
}

export interface Literal {
  /** Without its quotes. */
  text: string;
  line: number;
}

export interface SourceFile {
  path: string;
  language: Language;
  lines: string[];
  /** The same lines with comments blanked, and strings blanked between their quotes. */
  code: string[];
  literals: Literal[];
  blocks: Block[];
}

const LANGUAGES: [RegExp, Language][] = [
  [/\.go$/, 'go'],
  [/\.py$/, 'python'],
  [/\.[cm]?[jt]sx?$/, 'javascript'],
  [/\.rs$/, 'rust'],
];
const REGEX_ARGUMENT = /[(,]\s*\/(?![/*])(.+)\/[a-z]*\s*[,)]/;
const DECORATOR = /^\s*(?:@[\w.]+|#\[)/;
const CLOSER = /^\s*[)\]}]/;

export const indentation = (line = ''): number => line.length - line.trimStart().length;

export const lineRange = (start: number, end: number): number[] =>
  Array.from({ length: end - start }, (_, offset) => start + offset);

export const flattenBlocks = (blocks: Block[]): Block[] =>
  blocks.flatMap((block) => [block, ...flattenBlocks(block.children)]);

export const listAncestors = ({ parent }: Block): Block[] => (parent ? [parent, ...listAncestors(parent)] : []);

/** `inString` holds the lines that go on with a string, whose indentation means nothing. */
function findBlocks({ lines, code }: Pick<SourceFile, 'lines' | 'code'>, inString: Set<number>): Block[] {
  const top: Block[] = [];
  const open: Block[] = [];
  let above: number | undefined;
  code.forEach((line, at) => {
    if (!inString.has(at) && line.trim() === '') {
      above = lines[at]?.trim() ? (above ?? at) : undefined;
      return;
    }
    if (!inString.has(at)) {
      // A closing bracket belongs to the block that it lines up with.
      const depth = indentation(line) + (CLOSER.test(line) ? 1 : 0);
      let ended: Block | undefined;
      while (open.length > 0 && indentation(code[open.at(-1)?.header ?? 0]) >= depth) ended = open.pop();
      if (ended && DECORATOR.test(code[ended.header] ?? '') && indentation(code[ended.header]) === depth) {
        open.push(Object.assign(ended, { header: at, children: [] }));
      } else if (!CLOSER.test(line)) {
        const parent = open.at(-1);
        const block = { start: above ?? at, header: at, end: at, children: [], parent };
        (parent?.children ?? top).push(block);
        open.push(block);
      }
    }
    above = undefined;
    for (const block of open) block.end = at + 1;
  });
  return top;
}

export function parseSource(path: string, text: string): SourceFile {
  const language = LANGUAGES.find(([ending]) => ending.test(path))?.[1] ?? 'other';
  const lines = text.split('\n');
  const breaks = Array.from(text.matchAll(/\n/g), ({ index }) => index);
  const literals: Literal[] = [];
  const inString = new Set<number>();
  let masked = '';
  for (const { 0: found, index } of findStringsAndComments(path, text)) {
    const [quote = ''] = /^(?:"""|'''|["'`])/.exec(found) ?? [];
    const inner = found.slice(quote.length, found.length - quote.length);
    masked += text.slice(masked.length, index) + quote + inner.replace(/[^\n]/g, ' ') + quote;
    if (quote === '') continue;
    const line = bisect(breaks.length, (at) => (breaks[at] ?? 0) < index);
    literals.push({ text: inner, line });
    for (const at of lineRange(line + 1, line + inner.split('\n').length)) inString.add(at);
  }
  const code = (masked + text.slice(masked.length)).split('\n');
  for (const [line, written] of language === 'javascript' ? code.entries() : []) {
    const pattern = REGEX_ARGUMENT.exec(written)?.[1];
    if (pattern) literals.push({ text: pattern.replace(/\\(\W)/g, '$1'), line });
  }
  return { path, language, lines, code, literals, blocks: findBlocks({ lines, code }, inString) };
}
