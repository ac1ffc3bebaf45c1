// Takes the tests that the recorded agent wrote, makes them fair, and plans the commands that run them.
import { baseName, parentPath } from '../../lib/paths';
import { count, listSome } from '../../lib/words';
import { diffFolders, type Folder, toFileEntry, toFolder } from '../../platform/folders/folder';
import { isCodeFile, isTestFile } from '../authoring/file-roles';
import type { RequestWork } from '../authoring/request-work';
import type { TestPlan } from '../environments/shared/recipe';
import { findWrittenTests, isUsualTestPath } from '../grading/test-runners/restore';
import { type Task, taskPart } from '../tasks/task';
import type { TestsCheck } from './checks/test-bench';
import { readBrief } from './fairness/given';
import { type FairTests, makeTestsFair } from './fairness/make-fair';
import { isAskedFor, listBroughtTests } from './fairness/unasked';
import { UnitRejected } from './shared/rejections';
import { type ChangedFile, listChangedFiles } from './source/changed-file';
import { listTestCases, type TestCase } from './source/test-cases';

const TIMEOUT_SECONDS = 180;
/** Where most tests of behaviour rest on the recorded agent's own choices, the others are likely to as well. */
const MIN_FAIR_SHARE = 1 / 3;

export interface HiddenTests extends FairTests {
  /** The task's `checks` folder. */
  folder: Folder;
  cases: TestCase[];
  /** The code that the reference changed. */
  code: ChangedFile[];
}

/** Go compiles all of a package's tests together, so one that the work deleted must not come back. */
function emptyDeletedGoTests(workspace: Folder, reference: Folder): [string, ReturnType<typeof toFileEntry>][] {
  return diffFolders(workspace, reference).flatMap(({ path, change }) => {
    const entry = change === 'removed' && path.endsWith('_test.go') ? workspace.entries.get(path) : undefined;
    const clause = entry?.kind === 'file' ? /^package \w+/m.exec(entry.content.read().toString())?.[0] : undefined;
    return clause ? [[path, toFileEntry(`${clause}\n`)]] : [];
  });
}

const countAdded = (cases: TestCase[]): number => cases.filter(({ isNew, existed }) => isNew && !existed).length;

function explainNoTests(work: RequestWork | undefined, written: Folder): UnitRejected {
  const lost = [...(work?.files ?? [])].filter((path) => isTestFile(path) && !written.entries.has(path));
  if (lost.length === 0) return new UnitRejected('no-tests', 'The work adds or changes no test.');
  const detail = `The log shows edits to ${listSome(lost, 2)}, but they were undone or replay could not apply them.`;
  return new UnitRejected('no-tests', detail);
}

/** `authored` tests are added to the recorded agent's. */
export function takeHiddenTests(task: Task, source: { work: RequestWork } | { authored: Folder }): HiddenTests {
  const authored = 'authored' in source ? source.authored : undefined;
  const workspace = taskPart(task, 'workspace');
  const reference = taskPart(task, 'reference');
  const written = toFolder([...findWrittenTests(reference, workspace, {}).entries, ...(authored?.entries ?? [])]);
  const tests = listChangedFiles(workspace, written).filter(({ language }) => language !== 'other');
  const others = listChangedFiles(workspace, reference).filter(({ path }) => !isUsualTestPath(path));
  const code = others.filter(({ path }) => isCodeFile(path));
  const recorded = tests.flatMap(listTestCases).filter(({ isNew }) => isNew);
  const work = 'work' in source ? source.work : undefined;
  if (recorded.length === 0) throw explainNoTests(work, written);
  if (code.length === 0 && !authored)
    throw new UnitRejected('no-tests', 'The work changes no code that its tests could run.');
  const brought = (work ? listBroughtTests(recorded, work) : []).map(({ name, file }) => name || file.path);
  if (brought.length > 0)
    throw new UnitRejected('unfair', `Another branch or session brought these in: ${listSome(brought, 2)}.`);

  const fair = makeTestsFair(task, { tests, others });
  const cases = fair.files.flatMap(listTestCases);
  const kept = cases.filter(({ isNew }) => isNew);
  if (kept.length === 0 || (!authored && countAdded(kept) < countAdded(fair.behavioural) * MIN_FAIR_SHARE)) {
    const [first] = fair.dropped;
    const share = `${kept.length} of its ${count(recorded.length, 'new test')}`;
    throw new UnitRejected('unfair', `Fair are ${share}. ${first?.test}: ${first?.reason}`);
  }
  if (!authored && !isAskedFor(kept, code, readBrief(task)))
    throw new UnitRejected('unfair', `The instruction does not ask for what they check, such as “${kept[0]?.name}”.`);
  const folder = toFolder([...written.entries, ...emptyDeletedGoTests(workspace, reference)]);
  for (const { path } of tests) {
    const file = fair.files.find((kept) => kept.path === path);
    if (!file) folder.entries.delete(path);
    else if (!tests.includes(file)) folder.entries.set(path, toFileEntry(file.lines.join('\n')));
  }
  return { ...fair, folder, cases, code };
}

/** `calc` for calc.py, test_calc.py, calc.test.ts and calc_test.go. */
const readSubject = (path: string): string => baseName(path).replace(/^test[_-]|(?:[._](?:test|spec))?\.\w+$/g, '');

/** The files that hold a new test, and the existing tests of the code that changed. */
export function listTestsToRun(workspace: Folder, { cases, code }: HiddenTests): string[] {
  const subjects = new Set(code.map(({ path }) => readSubject(path)));
  const packages = new Set(code.map(({ path }) => parentPath(path)));
  const isRelated = (path: string): boolean =>
    path.endsWith('.go') ? packages.has(parentPath(path)) : subjects.has(readSubject(path));
  const related = [...workspace.entries.keys()].filter((path) => isTestFile(path) && isRelated(path));
  return [...new Set([...cases.flatMap(({ file, isNew }) => (isNew ? file.path : [])), ...related])];
}

export function toTestsChecks({ runs, unrunnable }: TestPlan): TestsCheck[] {
  if (runs.length > 0) return runs.map(({ run }) => ({ kind: 'tests', run, timeout: TIMEOUT_SECONDS }));
  throw new UnitRejected(
    'cannot-run',
    listSome(
      unrunnable.map(({ file, reason }) => `${file}: ${reason}`),
      2,
    ),
  );
}
