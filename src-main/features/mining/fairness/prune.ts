// Takes tests and single assertions out of a test file, and leaves one that still loads.
import type { ChangedFile } from '../source/changed-file';
import { type Block, flattenBlocks, lineRange, listAncestors } from '../source/source-file';
import { isImport, listTestCases, type TestCase } from '../source/test-cases';

const ASSERTION = /^\s*(?:await )?(?:expect\(|assert\b|self\.assert|require\.|assert_\w+!)/;
const GO_FAILURE = /^\s*t\.(?:Fatal|Error)/;

const readCode = ({ code }: ChangedFile, { header, end }: Block): string => code.slice(header, end).join('\n');

/** A statement that only checks, so that the rest of its test runs the same without it. */
function isAssertion(file: ChangedFile, block: Block): boolean {
  const header = file.code[block.header] ?? '';
  if (ASSERTION.test(header)) return true;
  const onlyFails = block.children.every((child) => GO_FAILURE.test(file.code[child.header] ?? ''));
  return /^\s*if [^;]*\{\s*$/.test(header) && block.children.length > 0 && onlyFails;
}

const isTableRow = (file: ChangedFile, block: Block): boolean => /^\s*[{([][^]*[})\]],\s*$/.test(readCode(file, block));

/** The assertions or table rows that hold these lines, if the test still checks something and compiles without them. */
export function findRemovableChecks({ file, block: test }: TestCase, lines: number[]): Block[] | undefined {
  const blocks = flattenBlocks(test.children);
  const checks = blocks.filter((block) => isAssertion(file, block) || isTableRow(file, block));
  const holders = lines.map((line) => checks.find(({ header, end }) => header <= line && line < end));
  const removed = new Set(holders.filter((block) => block !== undefined));
  if (holders.includes(undefined)) return undefined;
  const isLeft = (block: Block): boolean => ![block, ...listAncestors(block)].some((one) => removed.has(one));
  const emptiesBlock = [...removed].some(({ parent }) => !parent?.children.some(isLeft));
  if (emptiesBlock || !checks.some((block) => isAssertion(file, block) && isLeft(block))) return undefined;
  const rest = blocks.flatMap((block) => (isLeft(block) ? (file.code[block.header] ?? '') : [])).join('\n');
  const variables = file.language === 'go' ? (rest.match(/\b[a-z]\w*(?=(?:, \w+)* :=)/g) ?? []) : [];
  const isUnused = (name: string): boolean => rest.split(new RegExp(`\\b${name}\\b(?!(?:, \\w+)* :?= )`)).length === 1;
  return variables.some(isUnused) ? undefined : [...removed];
}

/** A package is called by its alias, or by some part of its path's end: `go-git/v6` is `git`. */
function listGoImportNames(line: string): string[] {
  const [, alias, path = ''] = /^(?:import)?\s*([\w.]+ )?"(.+?)(?:[/.]v\d+)?"/.exec(line) ?? [];
  const last = path.split('/').at(-1) ?? '';
  return alias ? [alias.trim()] : [...last.split('-'), last.replaceAll('-', '')];
}

function pruneImport(file: ChangedFile, block: Block, isOrphan: (pattern: string) => boolean): string[] {
  const lines = file.lines.slice(block.header, block.end);
  if (file.language === 'go')
    return lines.filter((line) => !listGoImportNames(line).some((name) => name && isOrphan(`(?<![\\w.])${name}\\.`)));
  const list = /^([^{]*\{|from \S+ import \(?)([^})]+)([^]*)$/.exec(lines.join('\n'));
  if (!list) return lines;
  const [, opening = '', names = '', closing = ''] = list;
  const entries = names.split(',').filter((entry) => entry.trim() !== '');
  const kept = entries.filter((entry) => !isOrphan(`\\b${/(\w+)\s*(?:(?:#|\/\/).*\s*)?$/.exec(entry)?.[1]}\\b`));
  if (kept.length === entries.length) return lines;
  if (kept.length === 0 && !opening.includes(',')) return [];
  const text = `${opening}${kept.join(',').trimEnd()}${/\s*$/.exec(names)?.[0]}${closing}`;
  return text.replace(/^(from \S+ import ) +/, '$1').split('\n');
}

/** The file's text without these blocks, the groups that they leave empty, and the imports that only they used. */
export function pruneTestFile(file: ChangedFile, blocks: Set<Block>): string {
  const tests = listTestCases(file).map(({ block }) => block);
  const neededGroups = new Set(tests.filter((block) => !blocks.has(block)).flatMap(listAncestors));
  const emptyGroups = tests.flatMap(listAncestors).filter((group) => !neededGroups.has(group));
  const removed = new Set(
    [...blocks, ...emptyGroups].flatMap(({ start, end }) =>
      lineRange(start, file.lines[end]?.trim() === '' ? end + 1 : end),
    ),
  );
  const imports = file.blocks.filter((block) => isImport({ file, block }));
  const importLines = new Set(imports.flatMap(({ header, end }) => lineRange(header, end)));
  const before = file.code.filter((_, at) => !importLines.has(at)).join('\n');
  const after = file.code.filter((_, at) => !importLines.has(at) && !removed.has(at)).join('\n');
  const isOrphan = (pattern: string): boolean => new RegExp(pattern).test(before) && !new RegExp(pattern).test(after);
  const lines = file.lines.flatMap((line, at) => {
    const imported = imports.find(({ header }) => header === at);
    if (imported) return pruneImport(file, imported, isOrphan);
    return removed.has(at) || importLines.has(at) ? [] : line;
  });
  return `${lines.join('\n').trimEnd()}\n`;
}
