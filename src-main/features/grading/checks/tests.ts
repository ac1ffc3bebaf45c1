// The `tests` check: runs the task's tests on the delivery and on a control (the reference, or else the untouched
// workspace), and compares the results test by test.
import { baseName } from '../../../lib/paths';
import { count, listSome } from '../../../lib/words';
import type { Folder } from '../../../platform/folders/folder';
import type { CheckInput, GradingContext } from '../context';
import { CommandRunner } from '../execution/runner';
import { passOrFail, ungraded } from '../finding';
import { type CheckOf, DEFAULT_TESTS_TIMEOUT_SECONDS } from '../shared/rubric';
import type { Finding } from '../shared/verdict';
import { restoreRunnerPackages } from '../test-runners/packages';
import { preserveReporterEnv, runWithReporters } from '../test-runners/reporters';
import { matchesSomeFile, withTaskTests } from '../test-runners/restore';
import {
  describeTestRun,
  findTestsByName,
  isTestCase,
  type TestRow,
  type TestRun,
  toTestRows,
} from '../test-runners/results';
import { checkCommand, runCommandOnce } from './command';

type TestsCheck = CheckOf<'tests'>;

/** One run of the tests, on the delivery or on the control. */
interface Trial extends TestRun {
  /** An ungraded finding, if the machine is to blame for a failure. */
  externalError?: Finding;
  /** The tests that passed only on a retry. */
  flaky?: string[];
}

const NO_REPORT = 'It needs a runner that Cutpoint knows, or has to write JUnit XML.';

const LEFT_OUT = 'Left out, since the reference does not pass them';
const LACKS_LIBRARY = /could not import|no module named|cannot find (module|package)|not installed/i;

/** The line of a finding's evidence that names the tests which no delivery has to pass. */
export const findLeftOutTests = (evidence: string): string | undefined =>
  evidence.split('\n').find((line) => line.startsWith(LEFT_OUT));

const isFailure = ({ status }: TestRow): boolean => status === 'failed' || status === 'unloaded';
const notPassed = (rows: TestRow[]): TestRow[] => rows.filter(({ status }) => status !== 'passed');

/** With `diagnose`, a failure may cost further launches, to find out whether the machine caused it. */
async function runTests(
  { run, timeout = DEFAULT_TESTS_TIMEOUT_SECONDS }: TestsCheck,
  { files, restored }: ReturnType<typeof withTaskTests>,
  context: GradingContext,
  signal: AbortSignal,
  diagnose: boolean,
): Promise<Trial> {
  let firstRun: Awaited<ReturnType<typeof runWithReporters>> | undefined;
  // Any launch after the first is on the control, to find out what caused a failure.
  const runner = new CommandRunner(context, signal, async (request, policy) => {
    if (!firstRun) await restoreRunnerPackages(request.cwd, files, policy, signal);
    const { outcome, results } = await runWithReporters(request, policy);
    firstRun ??= { outcome, results };
    if (outcome.state === 'could-not-start') return outcome;
    // Some runners say only in their report that a library is missing.
    const unprinted = results.filter((test) => isFailure(test) && !outcome.output.includes(test.message.slice(0, 40)));
    return { ...outcome, output: [outcome.output, ...unprinted.map(({ message }) => message)].join('\n') };
  });
  try {
    // Run like a `when`, since the command may fail on the reference too, for a test that is not expected to pass.
    const check = { kind: 'command', run: preserveReporterEnv(run), timeout } as const;
    const finding = await (diagnose ? checkCommand(check, files, runner, true) : runCommandOnce(check, files, runner));
    const results = firstRun?.results ?? [];
    const timedOut = firstRun?.outcome.state === 'timed-out';
    const externalError = finding.verdict === 'ungraded' ? finding : undefined;
    return { results, timedOut, restored, evidence: finding.evidence, externalError };
  } finally {
    runner.close();
  }
}

/**
 * Runs the task's tests on a delivery, and gives the result of each. Without `diagnose`, `externalError` tells only
 * of a sandbox or a program that did not start. Rejects if the task's set-up fails.
 */
export function runTestsOn(
  check: TestsCheck,
  delivery: Folder,
  context: GradingContext,
  signal: AbortSignal,
  { diagnose = false } = {},
): Promise<Trial> {
  const reference = diagnose ? withTaskTests(context.reference ?? context.workspace, check, context).files : undefined;
  const files = withTaskTests(delivery, check, context);
  return runWithRetries(check, () => runTests(check, files, { ...context, reference }, signal, diagnose));
}

/** Runs the tests again while one that may count fails, and keeps the pass of each that passes in any run. */
async function runWithRetries({ expect, retries = 0 }: TestsCheck, run: () => Promise<Trial>): Promise<Trial> {
  let trial = await run();
  for (let retry = 0; retry < retries && !trial.timedOut; retry++) {
    const wanted = expect === undefined ? trial.results : toTestRows([], [expect].flat(), trial);
    const failed = new Set(wanted.flatMap(({ id, status }) => (status === 'failed' ? id : [])));
    if (failed.size === 0) break;
    const mended = (await run()).results.filter(({ id, status }) => status === 'passed' && failed.has(id));
    const results = trial.results.map((test) => mended.find(({ id }) => id === test.id) ?? test);
    trial = { ...trial, results, flaky: [...(trial.flaky ?? []), ...mended.map(({ id }) => id)] };
  }
  return trial;
}

function describeTally(rows: TestRow[], which: string, trial: Trial): string {
  const passed = rows.length - notPassed(rows).length;
  const flaky = trial.flaky?.length ? ` Passed only on a retry: ${listSome(trial.flaky)}.` : '';
  return `Passed ${passed} of the ${count(rows.length, 'test')} ${which}.${flaky}\n${describeTestRun(rows, trial)}`;
}

const allPass = (rows: TestRow[], trial: Trial): boolean =>
  rows.length > 0 && !notPassed(rows).length && !trial.timedOut;

function expectedRows(names: string[], baseline: Trial, trial: Trial): TestRow[] {
  const ids = names.flatMap((name) => findTestsByName(name, baseline.results)).map(({ id }) => id);
  // A name that is a whole id on the control stands for that test alone, even if the delivery lacks it.
  const whole = new Set(ids);
  return toTestRows(
    ids,
    names.filter((name) => !whole.has(name)),
    trial,
  );
}

function gradeByReference(names: string[] | undefined, reference: Trial, trial: Trial): Finding {
  const passing = reference.results.filter(({ status }) => status === 'passed').map(({ id }) => id);
  const rowsIn = (run: Trial): TestRow[] =>
    names ? expectedRows(names, reference, run) : toTestRows(passing, [], run);
  const referenceRows = rowsIn(reference);
  const rows = rowsIn(trial);
  const dropped = names ? [] : notPassed(reference.results);
  const aside = dropped.length > 0 ? `\n${LEFT_OUT}: ${listSome(dropped.map(({ id }) => id))}.` : '';
  const evidence = describeTally(rows, names ? 'expected' : 'expected from the reference', trial) + aside;
  const broken = (reason: string): Finding =>
    ungraded(`${reason}\n${describeTestRun(referenceRows.length > 0 ? referenceRows : reference.results, reference)}`);

  if (names && allPass(rows, trial)) return passOrFail(true, evidence);
  if (reference.timedOut) return broken('The tests run out of time on the reference. Raise `timeout`.');
  if (allPass(rows, trial)) {
    const lacking = dropped.filter(({ status, message }) => status === 'skipped' && LACKS_LIBRARY.test(message));
    if (!reference.externalError && lacking.length === 0) return passOrFail(true, evidence);
    const reason = 'Some tests cannot run on the reference. Mend that, or leave them out with `run` or `expect`.';
    return ungraded(`${reason}\n${reference.externalError?.evidence ?? describeTestRun(lacking, reference)}`);
  }
  if (trial.externalError) return trial.externalError;
  if (reference.results.length === 0) return broken(`The command reports no tests on the reference. ${NO_REPORT}`);
  if (referenceRows.length === 0) return broken('No test passes on the reference, so the check is broken.');
  // A test that the reference passes and the delivery does not decides, whatever is wrong with the others.
  const shared = notPassed(referenceRows).map(({ id }) => id);
  if (trial.timedOut || notPassed(rows).some(({ id }) => !shared.includes(id))) return passOrFail(false, evidence);
  return broken(`The reference does not pass ${listSome(shared)} either, so the check is broken.`);
}

/** The untouched workspace may not get as far as all its tests, so those that only the delivery reaches count too. */
function listedRows(workspace: Trial, trial: Trial, added: string[]): TestRow[] {
  const ids = workspace.results.filter(isTestCase).map(({ id }) => id);
  const unloaded = workspace.results.filter((test) => !isTestCase(test)).map(({ id }) => id);
  const rows = toTestRows(ids, workspace.results.length === 0 || workspace.timedOut ? [''] : unloaded, trial);
  const failures = trial.results.filter((test) => isFailure(test) && !rows.includes(test));
  const asTests = failures.map((test) => ({ ...test, status: 'failed' as const }));
  const own = new Set(added.flatMap((file) => findTestsByName(baseName(file), asTests)).map(({ id }) => id));
  return [...failures.filter(({ id }) => !own.has(id)), ...rows];
}

function gradeByWorkspace(names: string[] | undefined, workspace: Trial, trial: Trial, added: string[]): Finding {
  const rows = names ? expectedRows(names, workspace, trial) : listedRows(workspace, trial, added);
  const evidence = describeTally(rows, names ? 'expected' : 'of the untouched workspace', trial);
  if (allPass(rows, trial)) return passOrFail(true, evidence);
  if (trial.externalError) return trial.externalError;
  if (workspace.results.length + trial.results.length === 0)
    return ungraded(`The command reports no tests, as on the untouched workspace. ${NO_REPORT}\n${trial.evidence}`);
  const skipped = new Set(workspace.results.filter(({ status }) => status === 'skipped').map(({ id }) => id));
  if (!names && !trial.timedOut && notPassed(rows).every(({ id, status }) => status === 'skipped' && skipped.has(id)))
    return ungraded(`The untouched workspace skips these tests too. Add a reference, or use \`expect\`.\n${evidence}`);
  return passOrFail(false, evidence);
}

/** Each reference's last sound run of each check, so that many failing deliveries cost one run of it. */
const referenceRuns = new WeakMap<Folder, Map<string, { hidden: Folder; trial: Trial }>>();

export async function checkTests(check: TestsCheck, input: CheckInput): Promise<Finding> {
  const { task, signal } = input;
  const delivery = input.delivery.files;
  const { reference, workspace, sandbox } = task;
  if (!matchesSomeFile(check, task))
    return ungraded('`files` matches nothing in the workspace or the hidden tests, so no test would be put back.');
  const names = check.expect === undefined ? undefined : [check.expect].flat();
  const added = [...delivery.entries.keys()].filter((file) => !workspace.entries.has(file));
  const control = withTaskTests(reference ?? workspace, check, task);
  const context = { ...task, reference: control.files };
  const elsewhere = { ...context, sandbox: { ...sandbox, workplace: undefined } };
  const earlier = reference && (referenceRuns.get(reference) ?? referenceRuns.set(reference, new Map()).get(reference));
  const key = JSON.stringify([check, sandbox.off, sandbox.allowed, sandbox.variables]);
  const runControl = async (): Promise<Trial> => {
    const run = await runWithRetries(check, () => runTests(check, control, elsewhere, signal, true));
    const wanted = names ? expectedRows(names, run, run) : run.results;
    if (allPass(wanted, run) && !run.externalError) earlier?.set(key, { hidden: task.checks, trial: run });
    return run;
  };
  const isControl = delivery === (reference ?? workspace);
  // Without a sandbox the control runs first, since the delivery's code could change it.
  let baseline = isControl || sandbox.off ? await runControl() : undefined;
  const runDelivery = (): Promise<Trial> =>
    runTests(check, withTaskTests(delivery, check, task), context, signal, true);
  const trial = (isControl && baseline) || (await runWithRetries(check, runDelivery));
  // Only the control can tell which tests a part of an id stands for, but a whole id needs none.
  const ids = new Set(trial.results.filter(isTestCase).map(({ id }) => id));
  const rows = names?.every((name) => ids.has(name)) ? toTestRows([], names, trial) : [];
  if (!baseline && allPass(rows, trial)) return passOrFail(true, describeTally(rows, 'expected', trial));
  const known = earlier?.get(key);
  baseline ??= known?.hidden === task.checks ? known.trial : await runControl();
  return reference ? gradeByReference(names, baseline, trial) : gradeByWorkspace(names, baseline, trial, added);
}
