// tests.
import path from 'node:path';
import { nameOf } from '../../model/paths';
import { type CheckOf, DEFAULT_TESTS_TIMEOUT_SECONDS } from '../../model/rubric';
import type { Finding } from '../../model/verdict';
import { count, listSome } from '../../model/words';
import type { Folder } from '../../platform/folder';
import { hiddenBy } from '../../platform/sandbox/view';
import { CommandChecks } from '../command-check';
import type { CommandContext, Job } from '../command-runner';
import { decided, ungraded } from '../finding';
import { hasModule, librariesReported } from '../needs';
import { settlePackages } from './packages';
import { attachReporters, keepingReporters, type Reporters } from './reporters';
import type { TestResult } from './reports';
import { matchesSomeFile, withTaskTests } from './restore';
import { describeRun, isTest, named, type Row, rowsFor, type TestRun } from './table';

type TestsCheck = CheckOf<'tests'>;

interface Trial extends TestRun {
  /** Installed libraries for lack of which tests failed. */
  lacked: string[];
  /** An ungraded finding, if the machine is to blame for a failure. */
  fault(): Promise<Finding | undefined>;
}

const NO_REPORT = 'It needs a runner that Cutpoint knows, or has to write JUnit XML.';

const isFault = ({ status }: Row): boolean => status === 'failed' || status === 'unloaded';
const unpassed = (rows: Row[]): Row[] => rows.filter(({ status }) => status !== 'passed');

/** Runs the tests on a delivery, and has `read` make the finding while the machine can still be asked. */
async function withTrial(
  check: TestsCheck,
  { files, restored }: ReturnType<typeof withTaskTests>,
  context: CommandContext,
  signal: AbortSignal,
  read: (trial: Trial) => Promise<Finding>,
): Promise<Finding> {
  const commands = new CommandChecks(files, context, signal);
  let reporters: Reporters | undefined;
  const job: Job<TestResult[] | undefined> = {
    run: keepingReporters(check.run),
    timeout: check.timeout ?? DEFAULT_TESTS_TIMEOUT_SECONDS,
    async prepare(places) {
      const { environment } = commands.runner;
      // A later run is the control's, which must not get the delivery's packages.
      if (!reporters) await settlePackages(places.cwd, files, environment, hiddenBy(context.sandbox), signal);
      const programs = environment?.programs.map((folder) => path.join(places.cwd, folder));
      return (reporters = attachReporters(places, programs ?? []));
    },
    collect: () => reporters?.finish(),
  };
  try {
    return await commands.decide(job, (run) => {
      const { collected: results = [], exitCode, evidence } = run;
      const reasons = results.filter(isFault).map(({ message }) => message);
      const whole = { ...run, output: [run.output, ...reasons].join('\n') };
      // Of a file that does not load, node:test gives the reason only in its output.
      const blamed = results.every(isTest) ? { ...run, output: reasons.join('\n') } : whole;
      const lacked = librariesReported(blamed).filter((name) => !hasModule(files, name));
      const fault = (): Promise<Finding | undefined> => commands.faultOf(job, whole, false);
      return read({ results, evidence, timedOut: exitCode === undefined, restored, lacked, fault });
    });
  } finally {
    reporters?.close();
    commands.close();
  }
}

function tally(rows: Row[], which: string, trial: Trial): string {
  const passed = rows.length - unpassed(rows).length;
  return `Passed ${passed} of the ${count(rows.length, 'test')} ${which}.\n${describeRun(rows, trial)}`;
}

const allPass = (rows: Row[], trial: Trial): boolean => rows.length > 0 && !unpassed(rows).length && !trial.timedOut;

function expectedRows(names: string[], baseline: Trial, trial: Trial): Row[] {
  const ids = names.flatMap((name) => named(name, baseline.results)).map(({ id }) => id);
  return rowsFor(ids, names, trial);
}

async function byReference(names: string[] | undefined, reference: Trial, trial: Trial): Promise<Finding> {
  const passing = reference.results.filter(({ status }) => status === 'passed').map(({ id }) => id);
  const rowsIn = (run: Trial): Row[] => (names ? expectedRows(names, reference, run) : rowsFor(passing, [], run));
  const [own, rows] = [rowsIn(reference), rowsIn(trial)];
  const evidence = tally(rows, names ? 'expected' : 'expected from the reference', trial);
  const broken = (reason: string): Finding =>
    ungraded(`${reason}\n${describeRun(own.length > 0 ? own : reference.results, reference)}`);

  if (names && allPass(rows, trial)) return decided(true, evidence);
  if (reference.timedOut) return broken('The tests run out of time on the reference. Raise `timeout`.');
  if (allPass(rows, trial)) {
    if (reference.lacked.length === 0) return decided(true, evidence);
    const remedy = 'Have the set-up command install it, or leave those tests out with `run` or `expect`.';
    return ungraded(
      `Some tests cannot run on the reference, for lack of ${listSome(reference.lacked)}. ${remedy}\n${evidence}`,
    );
  }
  const fault = await trial.fault();
  if (fault) return fault;
  if (reference.results.length === 0) return broken(`The command reports no tests on the reference. ${NO_REPORT}`);
  if (own.length === 0) return broken('No test passes on the reference, so the check is broken.');
  // A test that the reference passes and the delivery does not decides, whatever is wrong with the others.
  const shared = unpassed(own).map(({ id }) => id);
  if (trial.timedOut || unpassed(rows).some(({ id }) => !shared.includes(id))) return decided(false, evidence);
  return broken(`The reference does not pass ${listSome(shared)} either, so the check is broken.`);
}

/** The untouched workspace may not get as far as all its tests, so those that only the delivery reaches count too. */
function listedRows(workspace: Trial, trial: Trial, added: string[]): Row[] {
  const ids = workspace.results.filter(isTest).map(({ id }) => id);
  const unloaded = workspace.results.filter((one) => !isTest(one)).map(({ id }) => id);
  const rows = rowsFor(ids, workspace.results.length === 0 || workspace.timedOut ? [''] : unloaded, trial);
  const faults = trial.results.filter((one) => isFault(one) && !rows.includes(one));
  const asTests = faults.map((one) => ({ ...one, status: 'failed' as const }));
  const own = new Set(added.flatMap((file) => named(nameOf(file), asTests)).map(({ id }) => id));
  return [...faults.filter(({ id }) => !own.has(id)), ...rows];
}

async function byWorkspace(
  names: string[] | undefined,
  workspace: Trial,
  trial: Trial,
  added: string[],
): Promise<Finding> {
  const rows = names ? expectedRows(names, workspace, trial) : listedRows(workspace, trial, added);
  const evidence = tally(rows, names ? 'expected' : 'of the untouched workspace', trial);
  if (allPass(rows, trial)) return decided(true, evidence);
  const fault = await trial.fault();
  if (fault) return fault;
  if (workspace.results.length + trial.results.length === 0)
    return ungraded(`The command reports no tests, as on the untouched workspace. ${NO_REPORT}\n${trial.evidence}`);
  const skipped = new Set(workspace.results.filter(({ status }) => status === 'skipped').map(({ id }) => id));
  if (!names && !trial.timedOut && unpassed(rows).every(({ id, status }) => status === 'skipped' && skipped.has(id)))
    return ungraded(`The untouched workspace skips these tests too. Add a reference, or use \`expect\`.\n${evidence}`);
  return decided(false, evidence);
}

export async function checkTests(
  check: TestsCheck,
  delivery: Folder,
  task: CommandContext,
  signal: AbortSignal,
): Promise<Finding> {
  const { reference, workspace, sandbox } = task;
  if (!matchesSomeFile(check, task))
    return ungraded('`files` matches nothing in the workspace or the hidden tests, so no test would be put back.');
  const names = check.expect === undefined ? undefined : [check.expect].flat();
  const added = [...delivery.entries.keys()].filter((file) => !workspace.entries.has(file));
  const control = withTaskTests(reference ?? workspace, check, task);
  const context = { ...task, reference: control.files };
  // The control runs first, since without a sandbox the delivery's code could change it.
  const elsewhere = { ...context, sandbox: { ...sandbox, workplace: undefined } };
  return withTrial(check, control, elsewhere, signal, (baseline) => {
    const read = (trial: Trial): Promise<Finding> =>
      reference ? byReference(names, baseline, trial) : byWorkspace(names, baseline, trial, added);
    if (delivery === (reference ?? workspace)) return read(baseline);
    return withTrial(check, withTaskTests(delivery, check, task), context, signal, read);
  });
}
