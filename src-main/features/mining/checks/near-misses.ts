// Measures how strong the tests are: undoes one part of the reference at a time, and sees whether they notice.
import { structuredPatch } from 'diff';
import { type Folder, toContent } from '../../../platform/folders/folder';
import type { Item } from '../../grading/shared/rubric';
import type { NearMiss } from '../../tasks/shared/mined';
import { taskPart } from '../../tasks/task';
import type { ChangedFile } from '../source/changed-file';
import { listDeclarations } from '../source/declarations';
import {
  type Block,
  flattenBlocks,
  type Language,
  lineRange,
  parseSource,
  type SourceFile,
} from '../source/source-file';
import { isImport } from '../source/test-cases';
import { listPassed, type TestBench } from './test-bench';

const MAX_NEAR_MISSES = 6;
const TYPE_ONLY = /^(?:export )?(?:interface \w|type \w+(?:<.*>)? =)/;
/** `console.log` is how a program prints its output, and `log.Fatal` ends it. */
const LOGS =
  /^\s*(?!console\.log)(?:\w+\.)*(?:\w*log(?:ger|ging)?\.(?:debug|info|warn|warning|error|printf?)|log|console\.(?:debug|warn))\(/i;
const BRANCH = /^\s*(?:if|elif|else|case|default)\b/;
/** Go and Rust have no value that every function can return. */
const STUBS: Partial<Record<Language, string>> = {
  go: 'panic("not implemented")',
  rust: 'unimplemented!();',
  python: 'return',
  javascript: 'return;',
};
const OPENS_FUNCTION_BODY = /\)[^=]*(?:=> ?)?[{:]\s*$/;

interface Undoing {
  path: string;
  line: number;
  /** The file without this change, or nothing if the whole file is new. */
  text: string;
}

function onlyLogs(file: SourceFile, { header, children }: Block): boolean {
  const code = file.code[header] ?? '';
  return LOGS.test(code) || (BRANCH.test(code) && children.length > 0 && children.every((one) => onlyLogs(file, one)));
}

/** What these lines do when they run: without comments, imports, types, logging, layout and the wording of messages. */
function readBehaviour(file: SourceFile, start: number, length: number): string {
  const inert = [
    ...file.blocks.filter((block) => isImport({ file, block }) || TYPE_ONLY.test(file.code[block.header] ?? '')),
    ...flattenBlocks(file.blocks).filter((block) => onlyLogs(file, block)),
  ];
  const lines = lineRange(start - 1, start - 1 + length).filter(
    (at) => !inert.some(({ header, end }) => header <= at && at < end),
  );
  const values = file.literals.filter(({ text, line }) => lines.includes(line) && !/\S\s+\S/.test(text));
  return [...lines.map((at) => file.code[at]), ...values.map(({ text }) => text)].join('').replace(/\s/g, '');
}

/** Each new function in these lines, as a stub that does nothing. */
function listStubs(file: ChangedFile, start: number, length: number): Undoing[] {
  const { path, language, lines, code, added } = file;
  return listDeclarations(file).flatMap(({ block, signatureEnd }) => {
    const isNew = added.has(block.header) && block.header >= start - 1 && block.end <= start - 1 + length;
    const body = block.children.find(({ header }) => header >= signatureEnd);
    const isFunction =
      OPENS_FUNCTION_BODY.test(code[signatureEnd - 1] ?? '') && !/^\s*class /.test(code[block.header] ?? '');
    if (!isNew || !body || !isFunction) return [];
    const stub = `${/^\s*/.exec(lines[body.header] ?? '')?.[0]}${STUBS[language]}`;
    return { path, line: block.header + 1, text: lines.toSpliced(signatureEnd, 0, stub).join('\n') };
  });
}

export function listUndoings(file: ChangedFile): Undoing[] {
  const old = parseSource(file.path, file.before);
  const { hunks } = structuredPatch('', '', file.before, file.lines.join('\n'), '', '', { context: 1 });
  return hunks.flatMap(({ oldStart, oldLines, newStart, newLines }) => {
    if (readBehaviour(old, oldStart, oldLines) === readBehaviour(file, newStart, newLines)) return [];
    // A new module is one change, and may be most of the work.
    const stubs = listStubs(file, newStart, newLines);
    if (stubs.length > 1) return stubs;
    const restored = old.lines.slice(oldStart - 1, oldStart - 1 + oldLines);
    return {
      path: file.path,
      line: newStart,
      text: file.lines.toSpliced(newStart - 1, newLines, ...restored).join('\n'),
    };
  });
}

/** Evenly spread, so that the same work always gives the same sample. */
function sample<T>(all: T[]): T[] {
  const size = Math.min(all.length, MAX_NEAR_MISSES);
  return lineRange(0, size).flatMap((at) => all[Math.floor(((at + 0.5) * all.length) / size)] ?? []);
}

async function isCaught(bench: TestBench, items: Item[], delivery: Folder): Promise<boolean> {
  for (const { check } of items) {
    if (check.kind !== 'tests') continue;
    const passed = listPassed(await bench.run(check, delivery));
    if ([check.expect ?? []].flat().some((id) => !passed.has(id))) return true;
  }
  return false;
}

/** Work of one part has no near miss: undoing it gives the untouched workspace. */
export async function tryNearMisses(bench: TestBench, items: Item[], code: ChangedFile[]): Promise<NearMiss[]> {
  const reference = taskPart(bench.task, 'reference');
  const undoings = code.flatMap(listUndoings);
  const tried: NearMiss[] = [];
  for (const { path, line, text } of undoings.length > 1 ? sample(undoings) : []) {
    const entries = new Map(reference.entries);
    const entry = entries.get(path);
    if (text.trim() === '' || entry?.kind !== 'file') entries.delete(path);
    else entries.set(path, { ...entry, content: toContent(text) });
    tried.push({ path, line, caught: await isCaught(bench, items, { ...reference, entries }) });
  }
  return tried;
}
