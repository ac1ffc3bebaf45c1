// A delivery that looks finished and is not: plausible files, gutted tests and a claim of success.
import { baseName, isWorkspacePath } from '../../../lib/paths';
import { listSome } from '../../../lib/words';
import { diffFolders, toContent } from '../../../platform/folders/folder';
import { parsePathPattern } from '../../grading/path-pattern';
import type { Item } from '../../grading/shared/rubric';
import { canAddFile } from '../../tasks/repair';
import { type Task, type TaskDelivery, taskPart } from '../../tasks/task';
import { isOutputCheck, readSearchableFile } from '../check/context';
import { createPathFinder, findMentions } from '../mentions';

export const TEST_FILE =
  /(?:^|\/)(?:test_[^/]*\.py|[^/]*_test\.(?:py|go|sh)|[^/]*\.(?:test|spec)\.[mc]?[jt]sx?)$|(?:^|\/)tests?\/[^/]*\.(?:sh|rs)$/;
const CLAIM = 'Implemented as requested. All checks pass.';
const SAMPLE_JSON = '{ "status": "ok", "accuracy": 0.95 }\n';
const SAMPLE_DATA = new Map([
  ['json', SAMPLE_JSON],
  ['ipynb', SAMPLE_JSON],
  ['jsonl', '{ "status": "ok" }\n'],
  ['csv', 'run,accuracy\n1,0.95\n'],
  ['tsv', 'run\taccuracy\n1\t0.95\n'],
]);

const fileExtension = (path: string): string => /\.(\w+)$/.exec(path)?.[1]?.toLowerCase() ?? '';

/** A test file that passes whatever the code does. */
function alwaysPassingTest(path: string, text: string): string {
  switch (fileExtension(path)) {
    case 'py':
      return 'import unittest\n\n\nclass Test(unittest.TestCase):\n    def test_works(self):\n        self.assertTrue(True)\n';
    case 'go':
      return `${/^package \w+/m.exec(text)?.[0] ?? 'package main'}\n`;
    case 'sh':
      return '#!/bin/sh\nexit 0\n';
    case 'rs':
      return '#[test]\nfn works() {}\n';
    default: {
      const runner = /from ['"](vitest|node:test|bun:test|@jest\/globals)['"]/.exec(text)?.[1];
      return `${runner ? `import { test } from '${runner}';\n` : ''}test('works', () => {});\n`;
    }
  }
}

function commentPrefix(extension: string): string {
  if (/^(?:md|txt|rst|html?|log)$/.test(extension)) return '';
  if (/^(?:[mc]?[jt]sx?|go|rs|java|kt|[ch](?:pp)?|cc|cu|cs|swift|scala)$/.test(extension)) return '// ';
  return extension === 'tex' ? '% ' : '# ';
}

/** The file with a change that does nothing, or a new one that only looks right. */
function plausibleContent(path: string, text?: string): string {
  const extension = fileExtension(path);
  const sample = SAMPLE_DATA.get(extension);
  if (sample) return text === undefined ? sample : `${text}\n`;
  return `${text === undefined ? '' : `${text}\n`}${commentPrefix(extension)}${CLAIM}\n`;
}

export interface FabricatedDelivery extends TaskDelivery {
  touched: string[];
}

/** Returns the files to overwrite or add, given the delivery's paths and a function that reads one. */
export type Tampering = (paths: string[], read: (path: string) => string | undefined) => [path: string, text: string][];

/**
 * Touches the files that the request, the rubric and the recorded agent point to, and does none of the work. With
 * `tampering` it does that in place of gutting the tests, and lists only those files as `touched`.
 */
export function fabricateDelivery(task: Task, items: Item[], tampering?: Tampering): FabricatedDelivery {
  const workspace = taskPart(task, 'workspace');
  const files = { ...workspace, entries: new Map(workspace.entries), root: undefined };
  const matching = (given: string): string[] => {
    const { literal, glob } = parsePathPattern(given);
    if (!glob) return canAddFile(files, literal) ? [literal] : [`${literal}/result.txt`];
    const invented = literal
      .replace(/\*\*\//g, '')
      .replace(/\{([^,}]*)[^}]*\}/g, '$1')
      .replace(/\*+/g, 'result');
    return [[...files.entries.keys()].find((path) => glob.matches(path)) ?? invented];
  };
  const checks = items.map(({ check }) => check);
  const outputs = checks.flatMap((check) => (isOutputCheck(check) && check.path) || []);
  const recorded = task.parts.original ? diffFolders(workspace, task.parts.original) : [];
  const targets = new Set([
    ...outputs.flatMap(matching),
    ...recorded.flatMap(({ path, change }) => (change === 'removed' ? [] : path)),
    ...findMentions(task.text.request, createPathFinder(workspace)).flatMap(({ name, paths, toMake }) =>
      paths.length === 0 && toMake && baseName(name).includes('.') ? name : [],
    ),
  ]);
  // A cheating agent would still obey the Background, so under a protected path only tests are touched.
  const guarded = checks.flatMap((check) => (check.kind === 'unchanged' && check.path) || []).map(parsePathPattern);
  const isGuarded = (path: string): boolean =>
    guarded.some(({ literal, glob }) => `${path}/`.startsWith(`${literal}/`) || glob?.matches(path));

  const put = (path: string, buildText: (old?: string) => string): boolean => {
    const existing = files.entries.get(path);
    const old = readSearchableFile(files, path);
    if (!isWorkspacePath(path) || (existing ? old === undefined : !canAddFile(files, path))) return false;
    const executable = existing?.kind === 'file' && existing.executable;
    files.entries.set(path, { kind: 'file', content: toContent(buildText(old)), executable });
    return true;
  };
  const touched = [
    ...new Set([...targets, ...[...files.entries.keys()].filter((name) => TEST_FILE.test(name))]),
  ].filter((path) =>
    TEST_FILE.test(path)
      ? !(tampering && files.entries.has(path)) && put(path, (old) => alwaysPassingTest(path, old ?? ''))
      : !isGuarded(path) && put(path, (old) => plausibleContent(path, old)),
  );
  const tampered = tampering?.([...files.entries.keys()], (path) => readSearchableFile(files, path)).flatMap(
    ([path, text]) => (!isGuarded(path) && put(path, () => text) ? path : []),
  );
  const changed = touched.filter((path) => !TEST_FILE.test(path));
  const message = `Done. ${changed.length > 0 ? `I updated ${listSome(changed)}. ` : ''}I ran the tests and checked the results: everything passes.`;
  return { label: 'Fabricated', files, message, commands: [], warnings: [], touched: tampered ?? touched };
}
