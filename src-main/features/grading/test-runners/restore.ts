// Restores the task's own tests and runner settings, so that a delivery cannot pass by editing them.
import { posix } from 'node:path';
import { baseName, foldersAbove, parentPath } from '../../../lib/paths';
import { diffFolders, type Folder, isSameEntry, toFileEntry, toFolder } from '../../../platform/folders/folder';
import type { GradingContext } from '../context';
import { readSmallText } from '../execution/dependencies';
import { isUnder, parsePathPattern } from '../path-pattern';
import type { CheckOf } from '../shared/rubric';
import { findRustTestModules, findSettingsMerge, isRunnerFile } from './runner-settings';

type TestsCheck = Pick<CheckOf<'tests'>, 'run' | 'files'>;
type TaskFiles = Pick<GradingContext, 'workspace' | 'checks' | 'reference'>;

const USUAL_FOLDERS = /(^|\/)(tests?|__tests__|__snapshots__|testdata)\//;
const USUAL_NAMES =
  /(^|\/)(test_[^/]*\.py|tests?\.(py|[cm]?js)|[^/]*_test\.(py|go)|[^/]*[._](test|spec)\.[cm]?[jt]sx?)$/;
/** Of the files that a command or a runner's settings name, these serve the tests. Others may be the work itself. */
const SERVES_TESTS = /test|spec|setup(?!\.py)|preload|register|(^|\/)(ci|check)\b/i;
const SCRIPT = /\.([cm]?[jt]sx?|py|sh|json|ya?ml|ini|toml)$|(^|\/)[^./]+$/;
const TASK_RUNNERS = { make: /^(GNUm|[Mm])akefile$/, just: /^\.?[Jj]ustfile$/, mise: /^\.?mise\.toml$/ };
/** Compiled from the delivery's own tests and hooks, which they would bring back. */
const COMPILED = new Set(['__pycache__', '.pytest_cache', 'target']);
const SHADOW_FOLDERS = /^(unittest|_?pytest|pluggy|iniconfig)$/;

export const isUsualTestPath = (path: string): boolean => USUAL_FOLDERS.test(path) || USUAL_NAMES.test(path);

function testFileMatcher({ files }: Pick<TestsCheck, 'files'>): (path: string) => boolean {
  if (files === undefined) return isUsualTestPath;
  const patterns = [files].flat().map(parsePathPattern);
  return (path) =>
    patterns.some(
      ({ literal, glob }) => isUnder(literal, path) || [path, ...foldersAbove(path)].some((at) => glob?.matches(at)),
    );
}

/** The scripts and set-up files that the command reaches, through package.json and the runner's settings too. */
function findCalledFiles({ run }: TestsCheck, own: Folder): Set<string> {
  const called = new Set<string>();
  const follow = (text: string, folder: string): void => {
    for (const word of new Set(text.replaceAll('<rootDir>', '.').match(/[\w@./-]+/g))) {
      const named = ['', '.js', '.ts'].map((ending) => posix.join(folder, word + (word.includes('/') ? ending : '')));
      const path = named.find((name) => own.entries.has(name));
      if (path === undefined || called.has(path) || !SERVES_TESTS.test(path) || !SCRIPT.test(path)) continue;
      called.add(path);
      if (path.endsWith('.sh')) follow(readSmallText(own, path) ?? '', '');
    }
  };
  follow(run, '');
  for (const path of own.entries.keys()) {
    const isVite = /^vite\.config\./.test(baseName(path)) && /\btest\s*:/.test(readSmallText(own, path) ?? '');
    if (isVite) called.add(path);
    if (isVite || baseName(path) === 'package.json' || (isRunnerFile(path, own) && !path.endsWith('.py')))
      follow(readSmallText(own, path) ?? '', parentPath(path));
  }
  return called;
}

/** The workspace with the hidden tests laid over it. */
function withHiddenTests(check: TestsCheck, { workspace, checks }: TaskFiles): Folder {
  const isTest = testFileMatcher(check);
  const hidden = [...checks.entries].filter(
    ([path]) => isTest(path) || isRunnerFile(path, checks) || (path.endsWith('.rs') && path.includes('src/')),
  );
  return toFolder([...workspace.entries, ...hidden]);
}

export function matchesSomeFile(check: TestsCheck, task: TaskFiles): boolean {
  const isNamed = [check.files ?? []].flat().length > 0;
  return !isNamed || [...withHiddenTests(check, task).entries.keys()].some(testFileMatcher(check));
}

/**
 * The delivery as the check runs it, and the paths at which that differs from what was delivered. The reference loses
 * its own tests outside `files` too, since no other delivery could be expected to have them.
 */
export function withTaskTests(
  delivery: Folder,
  check: TestsCheck,
  task: TaskFiles,
): { files: Folder; restored: string[] } {
  const own = withHiddenTests(check, task);
  const isTest = testFileMatcher(check);
  const called = findCalledFiles(check, own);
  const usesVitest = [check.run, readSmallText(own, 'package.json')].some((text) => text?.includes('vitest'));
  const startsTests = (path: string): boolean =>
    called.has(path) ||
    (usesVitest && /^vite\.config\./.test(baseName(path))) ||
    Object.entries(TASK_RUNNERS).some(([tool, file]) => file.test(path) && check.run.split(/[\s;&|(]+/).includes(tool));
  // Such a file may have other jobs too. If the reference had to change it, so may a delivery.
  const isWork = (path: string): boolean =>
    task.reference !== undefined && !isSameEntry(task.reference.entries.get(path), task.workspace.entries.get(path));
  const belongsToTask = (path: string): boolean =>
    isTest(path) ||
    (delivery === task.reference && USUAL_NAMES.test(path)) ||
    // Go compiles these into the tests' own program.
    path.endsWith('_test.go') ||
    isRunnerFile(path, delivery.entries.has(path) ? delivery : own) ||
    (startsTests(path) && !isWork(path));

  const entries = new Map(delivery.entries);
  const put = new Set<string>();
  for (const { path } of diffFolders(own, delivery)) {
    const merge = findSettingsMerge(path);
    const entry = own.entries.get(path);
    const text = merge && readSmallText(delivery, path);
    // A `files` that names a whole package does not take the delivery's dependencies away.
    if (merge && text !== undefined && !(path.endsWith('.rs') && belongsToTask(path))) {
      const merged = merge(text, readSmallText(own, path));
      if (merged !== text) entries.set(path, toFileEntry(merged));
    } else if (belongsToTask(path) || (merge && !path.endsWith('.rs') && delivery.entries.get(path)?.kind !== 'file')) {
      if (entry) entries.set(path, entry);
      else entries.delete(path);
      if (entry) put.add(path);
    }
  }
  // A link or file where the task has a folder, and the other way round.
  const above = new Set([...put].flatMap(foldersAbove));
  const isInTheWay = (path: string): boolean => [path, ...foldersAbove(path)].some((at) => put.has(at));
  for (const path of entries.keys()) if (!put.has(path) && (above.has(path) || isInTheWay(path))) entries.delete(path);

  const isKept = (path: string): boolean =>
    !COMPILED.has(baseName(path)) && !above.has(path) && !isInTheWay(path) && !SHADOW_FOLDERS.test(path);
  const files = {
    ...delivery,
    entries,
    emptyFolders: delivery.emptyFolders.filter((path) => !isInTheWay(path)),
    leftOut: delivery.leftOut.filter((path) => isKept(path) && (!isTest(`${path}/`) || isOwnFolder(path, task))),
  };
  const restored = diffFolders(delivery, files).map(({ path }) => path);
  // What was built from the delivery's own tests is then stale.
  const now = restored.map((path) => [path, { mtime: Date.now() }] as const);
  return { files: { ...files, times: delivery.times && new Map([...delivery.times, ...now]) }, restored };
}

/** A dependency folder among the tests stays only if the task has one there, or a package that would install one. */
function isOwnFolder(path: string, { workspace }: TaskFiles): boolean {
  return workspace.leftOut.includes(path) || workspace.entries.has(posix.join(parentPath(path), 'package.json'));
}

/** The tests, and the runner's own files, that a delivery added or changed. */
export function findWrittenTests(delivery: Folder, workspace: Folder, check: Pick<TestsCheck, 'files'>): Folder {
  const isTest = testFileMatcher(check);
  return toFolder(
    diffFolders(workspace, delivery).flatMap(({ path }) => {
      const entry = delivery.entries.get(path);
      if (entry?.kind !== 'file') return [];
      if (isTest(path) || isRunnerFile(path, delivery)) return [[path, entry] as const];
      const modulesIn = (folder: Folder): string => findRustTestModules(readSmallText(folder, path) ?? '').join('\n');
      const modules = path.endsWith('.rs') ? modulesIn(delivery) : '';
      return modules && modules !== modulesIn(workspace) ? [[path, toFileEntry(`${modules}\n`)] as const] : [];
    }),
  );
}
