// Runs the hidden tests before and after the work, and sorts them by what they show.
import { clip, listSome } from '../../../lib/words';
import { diffFolders } from '../../../platform/folders/folder';
import { describeTestRun } from '../../grading/test-runners/results';
import { taskPart } from '../../tasks/task';
import { UnitRejected } from '../shared/rejections';
import { isResultOfCase, type TestCase } from '../source/test-cases';
import { listPassed, type TestBench, type TestOutcome, type TestsCheck } from './test-bench';

const MAX_EVIDENCE_LENGTH = 1200;

/** The ids of the tests that one command runs and the reference passes. */
export interface SortedTests {
  check: TestsCheck;
  /** New tests that fail before the work. */
  failToPass: string[];
  /** Those that pass before it, and old ones that fail only because their file does not load. */
  passToPass: string[];
  /** The first attempt fails these, and a correction made them pass. `regressed` ones passed before the work. */
  corrected: string[];
  regressed: string[];
}

function explainFailure(outcome: TestOutcome, check: TestsCheck): string {
  if (outcome.timedOut) return `\`${check.run}\` does not end in ${check.timeout} seconds.`;
  const rows = outcome.results.filter(({ status }) => status !== 'passed').slice(0, 3);
  const evidence = describeTestRun(rows, { ...outcome, results: rows, restored: [] });
  return `With the recorded work, \`${check.run}\` gives:\n${clip(evidence, MAX_EVIDENCE_LENGTH)}`;
}

/** Rejects the unit unless some new test fails before the work and passes after it. */
export async function sortTests(
  bench: TestBench,
  checks: TestsCheck[],
  cases: TestCase[],
): Promise<{ sorted: SortedTests[]; concerns: string[] }> {
  const { task } = bench;
  const reference = taskPart(task, 'reference');
  const firstAttempt = taskPart(task, 'original');
  const wasCorrected = diffFolders(firstAttempt, reference).length > 0;
  const isNew = (id: string): boolean => {
    const own = cases.filter((test) => isResultOfCase(id, test));
    return own.some((test) => test.isNew);
  };
  const sorted: SortedTests[] = [];
  const troubles: string[] = [];
  const concerns: string[] = [];
  for (const check of checks) {
    const after = await bench.run(check, reference);
    const passing = after.timedOut ? [] : [...listPassed(after)];
    const notPassing = after.results.filter(
      ({ id, status }) => status === 'unloaded' || (status !== 'passed' && isNew(id)),
    );
    if (passing.length === 0 || notPassing.length > 0)
      troubles.push(explainFailure({ ...after, results: notPassing }, check));
    if (notPassing.length > 0)
      concerns.push(
        `Left out, since the reference does not pass them here: ${listSome(
          notPassing.map(({ id }) => id),
          3,
        )}.`,
      );
    if (passing.length === 0) continue;
    const before = await bench.run(check, taskPart(task, 'workspace'));
    const passedBefore = listPassed(before);
    const ranBefore = new Set(before.results.map(({ id }) => id));
    const passedAtFirst = wasCorrected ? listPassed(await bench.run(check, firstAttempt)) : new Set(passing);
    const isFailToPass = (id: string): boolean => !passedBefore.has(id) && (ranBefore.has(id) || isNew(id));
    const kept = passing.filter((id) => passedAtFirst.has(id));
    const mended = passing.filter((id) => !passedAtFirst.has(id));
    sorted.push({
      check,
      failToPass: kept.filter(isFailToPass),
      passToPass: kept.filter((id) => !isFailToPass(id)),
      corrected: mended.filter(isFailToPass),
      regressed: mended.filter((id) => !isFailToPass(id)),
    });
  }
  if (sorted.some(({ failToPass, corrected }) => failToPass.length + corrected.length > 0)) return { sorted, concerns };
  if (troubles[0]) throw new UnitRejected('cannot-run', troubles[0]);
  throw new UnitRejected('no-failing-test', 'Each of its fair tests passes on the untouched workspace too.');
}
