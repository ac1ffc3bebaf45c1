// tests.
import { type CheckOf, DEFAULT_TESTS_TIMEOUT_SECONDS } from '../../model/rubric';
import type { Finding } from '../../model/verdict';
import { clip, count, listSome, oneLine } from '../../model/words';
import type { Folder } from '../../platform/folder';
import { CommandChecks } from '../command-check';
import { decided, EVIDENCE_LENGTH, ungraded } from '../finding';
import type { GradingContext } from '../grade';
import { keepingReporters, runWithReporters } from './reporters';
import type { TestResult } from './reports';
import { matchesSomeFile, withTaskTests } from './restore';

interface Run {
  results: TestResult[];
  /** What the command gives as a plain command check. */
  command: Finding;
  timedOut: boolean;
  restored: string[];
}

type Row = Omit<TestResult, 'status'> & { status: TestResult['status'] | 'missing' };

const TABLE_ROWS = 200;
const MISSING_LIBRARY =
  /No module named '?([\w.]+)|Cannot find (?:module|package) ['"]([^.'"/][^'"]*)|Failed to (?:resolve import|load url) "?([^."/\s][^"\s]*)|(?:provides|providing) package (\S+)|(module lookup disabled|missing go\.sum entry)|no matching package named `(\S+)`/;

async function runTests(
  check: CheckOf<'tests'>,
  delivery: Folder,
  task: GradingContext,
  more: Partial<GradingContext>,
  signal: AbortSignal,
): Promise<Run> {
  const { run, timeout = DEFAULT_TESTS_TIMEOUT_SECONDS } = check;
  const { files, restored } = withTaskTests(delivery, check, task);
  let first: Awaited<ReturnType<typeof runWithReporters>> | undefined;
  const commands = new CommandChecks(files, { ...task, ...more }, signal, async (request, policy) => {
    const ran = await runWithReporters(request, policy);
    first ??= ran;
    return ran.outcome;
  });
  try {
    const command = await commands.run({ kind: 'command', run: keepingReporters(run), timeout });
    return { results: first?.results ?? [], command, timedOut: first?.outcome.state === 'timed-out', restored };
  } finally {
    commands.close();
  }
}

const isTest = ({ status }: TestResult): boolean => status !== 'unloaded';
const wordsOf = (name: string): string =>
  ` ${name.replace(/\.(py|rs|[cm]?[jt]sx?)(?=$|::| > )/g, '').replace(/::| > |[./\s]|(?=\[)/g, ' ')} `.replace(
    / +/g,
    ' ',
  );

/** A name stands for the test of that id or, if there is none, for all whose ids hold it as whole words. */
function named(name: string, results: TestResult[]): TestResult[] {
  const [tests, words] = [results.filter(isTest), wordsOf(name)];
  const exact = tests.filter(({ id }) => id.replace(/ \(\d+\)$/, '') === name || id === name);
  return exact.length > 0 ? exact : tests.filter(({ id }) => wordsOf(id).includes(words));
}

/** Each of these `ids` and `names` as the run has it. */
function rowsFor(ids: string[], names: string[], { results }: Run): Row[] {
  const byId = new Map(results.filter(isTest).map((result) => [result.id, result]));
  const missing = (id: string): Row => ({ id: id || 'any test', status: 'missing', message: '' });
  const rows = [
    ...ids.map((id) => byId.get(id) ?? missing(id)),
    ...names.flatMap((name): Row[] => {
      const tests = name === '' ? [...byId.values()] : named(name, results);
      return tests.length > 0 ? tests : [missing(name)];
    }),
  ];
  return [...new Map(rows.map((row) => [row.id, row])).values()];
}

function describeRow({ id, status, message }: Row): string {
  const reason = status === 'unloaded' ? (message.match(/^.*(error|cannot find)\b.*$/gim)?.at(-1) ?? message) : message;
  const why = status === 'passed' ? '' : oneLine(reason, 200);
  return `${status.padEnd(9)}${oneLine(id, 200) || 'the tests'}${why && `  ${why}`}`;
}

function describeRun(rows: Row[], { results, command, restored, timedOut }: Run): string {
  const [passed, others] = [true, false].map((wanted) => rows.filter(({ status }) => (status === 'passed') === wanted));
  const lacksSome = rows.some(({ status }) => status === 'missing');
  const table = [...(lacksSome ? results.filter((one) => !isTest(one)) : []), ...(others ?? []), ...(passed ?? [])];
  const extra = results.filter(isTest).length - rows.filter(({ status }) => status !== 'missing').length;
  return [
    ...table.slice(0, TABLE_ROWS).map(describeRow),
    table.length > TABLE_ROWS && `and ${table.length - TABLE_ROWS} more`,
    extra > 0 && `${count(extra, 'other test')} did not count.`,
    restored.length > 0 && `Put back as the task has it, or removed: ${listSome(restored)}.`,
    (lacksSome || timedOut || rows.length === 0) && clip(command.evidence, EVIDENCE_LENGTH),
  ]
    .filter(Boolean)
    .join('\n')
    .replace(/[^\P{Cc}\n]/gu, '');
}

function missingLibrary({ results, command }: Run): string | undefined {
  const faults = results.filter(({ status }) => status === 'failed' || status === 'unloaded');
  const texts = faults.map(({ message }) => message);
  // node:test gives the reason only in its output.
  if (!results.some(isTest) || !results.every(isTest)) texts.push(command.evidence);
  return MISSING_LIBRARY.exec(texts.join('\n'))?.slice(1).find(Boolean);
}

/** Why the reference cannot say which tests have to pass. */
function faultOfReference(reference: Run, rows: Row[]): string | undefined {
  if (reference.timedOut) return 'The tests run out of time on the reference too. Raise `timeout`.';
  if (reference.results.length === 0)
    return 'The command reports no tests on the reference. It needs a runner that Cutpoint knows, or has to write JUnit XML.';
  const failing = rows.filter(({ status }) => status !== 'passed').map(({ id }) => id);
  if (failing.length > 0) return `The reference does not pass ${listSome(failing)} either, so the check is broken.`;
  return rows.length === 0 ? 'No test passes on the reference, so the check is broken.' : undefined;
}

export async function checkTests(
  check: CheckOf<'tests'>,
  delivery: Folder,
  task: GradingContext,
  signal: AbortSignal,
): Promise<Finding> {
  const { reference, workspace } = task;
  if (!matchesSomeFile(check, task))
    return ungraded('`files` matches nothing in the workspace or the hidden tests, so no test would be put back.');
  // First, since without a sandbox the delivery's code could change what this runs on.
  const elsewhere = { reference: undefined, sandbox: { ...task.sandbox, workplace: undefined } };
  const baseline = await runTests(check, reference ?? workspace, task, elsewhere, signal);
  const restoredReference = reference && withTaskTests(reference, check, task).files;
  const run =
    delivery === (reference ?? workspace)
      ? baseline
      : await runTests(check, delivery, task, { reference: restoredReference }, signal);

  const given = check.expect === undefined ? undefined : [check.expect].flat();
  const listed = given ? given.flatMap((name) => named(name, baseline.results)) : baseline.results.filter(isTest);
  const ids = listed.filter(({ status }) => given ?? (!reference || status === 'passed')).map(({ id }) => id);
  // Tests that the untouched workspace could not load are known only by where they are.
  const unloaded = baseline.results.filter((one) => !isTest(one)).map(({ id }) => id);
  const names = given ?? (reference ? [] : baseline.results.length === 0 || baseline.timedOut ? [''] : unloaded);
  const rows = rowsFor(ids, names, run);
  const failing = rows.filter(({ status }) => status !== 'passed');
  const unrun = !given && !reference ? run.results.filter((one) => !isTest(one)) : [];
  const passes = rows.length > 0 && failing.length === 0 && unrun.length === 0 && !run.timedOut;

  const source = given ? 'expected' : reference ? 'that pass on the reference' : 'of the untouched workspace';
  const tally = given ? count(rows.length, 'expected test') : `${count(rows.length, 'test')} ${source}`;
  const evidence = `Passed ${rows.length - failing.length} of the ${tally}.\n${describeRun([...unrun, ...rows], run)}`;
  const undecided = (reason: string, shown = evidence): Finding => ungraded(`${reason}\n${shown}`);

  const library = missingLibrary(baseline);
  if (passes) {
    if (given || !reference || !library) return decided(true, evidence);
    return undecided(
      `Some tests cannot run on the reference, for lack of ${library}. Install it in the set-up command, or leave them out with \`run\` or \`expect\`.`,
    );
  }
  if (run.command.verdict === 'ungraded') return run.command;
  if (reference) {
    const own = rowsFor(ids, names, baseline);
    const isBroken = new Set(own.filter(({ status }) => status !== 'passed').map(({ id }) => id));
    const fault = faultOfReference(baseline, own);
    // A test that the reference passes and the delivery does not decides, whatever is wrong with the others.
    const isDecided = !baseline.timedOut && failing.some(({ id }) => !isBroken.has(id));
    if (fault && !isDecided) return undecided(fault, describeRun(own.length > 0 ? own : baseline.results, baseline));
    return decided(false, evidence);
  }
  if (library && library === missingLibrary(run) && !isOwnModule(library, task, delivery))
    return undecided(
      `The tests need ${library}, which is not installed. If a delivery is to write it, add a reference.`,
    );
  if (baseline.results.length + run.results.length === 0 && baseline.command.verdict === 'pass')
    return undecided('The command reports no tests. It needs a runner that Cutpoint knows, or has to write JUnit XML.');
  const skipped = new Set(baseline.results.filter(({ status }) => status === 'skipped').map(({ id }) => id));
  if (!given && failing.length > 0 && failing.every(({ id, status }) => status === 'skipped' && skipped.has(id)))
    return undecided('The untouched workspace skips these tests too. Add a reference, or list the tests in `expect`.');
  return decided(false, evidence);
}

/** Whether a module that was not found is the project's own, or one that the instruction asks for. */
function isOwnModule(module: string, { workspace, instruction = '' }: GradingContext, delivery: Folder): boolean {
  const [top = ''] = module.split(/[./]/);
  const paths = [...workspace.entries.keys(), ...delivery.entries.keys()];
  return instruction.includes(`${top}.py`) || paths.some((path) => wordsOf(path).includes(` ${top} `));
}
