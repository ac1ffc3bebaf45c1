// The test cases of a test file, and the lines that each one runs.
import { groupBy } from '../../../lib/collections';
import { escapeRegExp } from '../../../lib/words';
import { isTestFile } from '../../authoring/file-roles';
import type { ChangedFile } from './changed-file';
import { findOwnerName, listDeclarations } from './declarations';
import { type Block, flattenBlocks, type Language, lineRange, listAncestors, type SourceFile } from './source-file';

/** A part of a test file: a test, or a helper that tests use. */
export interface TestPart {
  file: ChangedFile;
  block: Block;
}

export interface TestCase extends TestPart {
  /** Its function's name or its title. A script without test cases is one, and has no name. */
  name: string;
  /** The work wrote or changed it. */
  isNew: boolean;
  /** The workspace has a test of this name in this file. */
  existed: boolean;
}

const TEST_HEADER: Partial<Record<Language, RegExp>> = {
  go: /^func ((?:Test|Example|Fuzz|Benchmark)(?!Main\()\w*)\(/,
  python: /^\s*(?:async )?def (test\w*)/,
  javascript: /^\s*(?:await )?(?:t\.)?(?:it|test)(?:\.\w+)*[(`]/,
  rust: /^\s*(?:async )?fn (\w+)/,
};
const IMPORT = /^(?:import\b|from \S+ import\b|package |use )|\brequire\(/;

export const isImport = ({ file, block }: { file: SourceFile; block: Block }): boolean =>
  IMPORT.test(file.code[block.header] ?? '') || /^\} = (?:require|await import)\(/.test(file.code[block.end - 1] ?? '');

export const listAddedLines = ({ file, block }: TestPart): number[] =>
  lineRange(block.start, block.end).filter((line) => file.added.has(line) && file.code[line]?.trim());

/** `it.each(table)('title', …)` has its title after the table. */
function readTitle({ code, literals }: ChangedFile, { header, end }: Block): string {
  const hasTable = /\.(?:each|for|skipIf|runIf|if)\b/.test(code[header] ?? '');
  const line = hasTable ? lineRange(header, end).find((at) => /[)`]\(/.test(code[at] ?? '')) : header;
  const before = hasTable ? (code[line ?? header]?.split(/[)`]\(/)[0]?.match(/(["'`]) *\1/g)?.length ?? 0) : 0;
  return literals.filter((literal) => literal.line >= (line ?? header))[before]?.text ?? '';
}

export function listTestCases(file: ChangedFile): TestCase[] {
  const pattern = TEST_HEADER[file.language];
  const isTest = (block: Block): boolean =>
    !!pattern?.test(file.code[block.header] ?? '') &&
    (file.language !== 'rust' || /#\[[\w:]*test\b/.test(file.code.slice(block.start, block.header).join('')));
  const toCase = (block: Block, name: string): TestCase => ({
    file,
    block,
    name,
    isNew: listAddedLines({ file, block }).length > 0,
    existed: name === '' ? file.before !== '' : new RegExp(`(?:[ "'\`])${escapeRegExp(name)}[("'\`]`).test(file.before),
  });
  const cases = flattenBlocks(file.blocks)
    .filter((block) => isTest(block) && !listAncestors(block).some(isTest))
    .map((block) => toCase(block, pattern?.exec(file.code[block.header] ?? '')?.[1] ?? readTitle(file, block)));
  const isScript = cases.length === 0 && isTestFile(file.path) && file.language !== 'go';
  return isScript ? [toCase({ start: 0, header: 0, end: file.lines.length, children: file.blocks }, '')] : cases;
}

/** Whether a runner's result is of this test case, or of one of its parameters or subtests. */
export function isResultOfCase(id: string, { name, file }: TestCase): boolean {
  if (name === '') return id.includes(file.path);
  if (file.language !== 'javascript') return new RegExp(`(?:^|[ :.])${name}(?:$|[/[ ])`).test(id);
  const pieces = name.replace(/\\(\W)/g, '$1').split(/%\w|\$\{[^}]*\}|\$\w+/);
  return pieces.length === 1 ? id.endsWith(pieces.join('')) : pieces.every((piece) => id.includes(piece));
}

export interface TestSuite {
  cases: TestCase[];
  helpers: TestPart[];
  /** The part, the set-up around it, and the helpers that those use. */
  listScope: (part: TestPart) => TestPart[];
}

export function readTestSuite(files: ChangedFile[]): TestSuite {
  const cases = files.flatMap(listTestCases);
  const testBlocks = new Set(cases.flatMap(({ block }) => [block, ...listAncestors(block)]));
  const named = files.flatMap((file) =>
    listDeclarations(file).flatMap((declaration) => {
      const { block, name, container } = declaration;
      if (testBlocks.has(block) || isImport({ file, block }) || (container && container.name !== '(')) return [];
      return { name: (!container && findOwnerName(declaration)) || name, part: { file, block } };
    }),
  );
  const helpersByName = groupBy(named, ({ name }) => name);
  const listScope = (part: TestPart): TestPart[] => {
    const setUp = listAncestors(part.block)
      .flatMap(({ children }) => children.filter((block) => !testBlocks.has(block) && block !== part.block))
      .map((block) => ({ file: part.file, block }));
    const scope = new Set([part, ...setUp]);
    for (const { file, block } of scope) {
      const words = new Set(
        file.code
          .slice(block.start, block.end)
          .join('\n')
          .match(/[\w$]+/g),
      );
      const used = [...words].flatMap((word) => helpersByName.get(word) ?? []).map((helper) => helper.part);
      // Only Go shares helpers between test files without an import.
      for (const helper of used)
        if (helper.file === file || file.language === 'go' || !isTestFile(helper.file.path)) scope.add(helper);
    }
    return [...scope];
  };
  return { cases, helpers: named.map(({ part }) => part), listScope };
}
