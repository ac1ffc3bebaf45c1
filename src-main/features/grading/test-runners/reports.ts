// Parses the reports of test runners: JUnit XML, Jest, Vitest, Mocha, Go, Cargo, and those of our own reporters.
import { DOMParser } from '@xmldom/xmldom';
import { z } from 'zod';
import { parseJsonLines } from '../../../lib/json-lines';

const TestResult = z.object({
  id: z.string(),
  /** `unloaded`: no test, but a file, package or group that did not get as far as its tests. */
  status: z.enum(['passed', 'failed', 'skipped', 'unloaded']),
  message: z.string(),
});
export type TestResult = z.infer<typeof TestResult>;
type Status = TestResult['status'];

const joinId = (...names: (string | null | undefined)[]): string => names.filter(Boolean).join(' > ');

function readCase(test: Element): TestResult {
  const [name = '', group = '', file = ''] = ['name', 'classname', 'file'].map((key) => test.getAttribute(key) ?? '');
  const child = (tag: string): Element | undefined => test.getElementsByTagName(tag)[0];
  const failure = child('failure') ?? child('error');
  const skip = child('skipped');
  const reason = (failure ?? skip)?.getAttribute('message') ?? '';
  const message = `${reason}\n${(failure ?? skip)?.textContent ?? ''}`.trim();
  if (reason === 'collection failure') return { id: file || name, status: 'unloaded', message };
  if (name === '(unhandled error)') return { id: file, status: 'unloaded', message };
  const notRun = skip ?? /^(notrun|disabled|skipped)$/.test(test.getAttribute('status') ?? '');
  let status: Status = notRun ? 'skipped' : 'passed';
  if (failure) status = 'failed';

  const suites: string[] = [];
  for (let at = test.parentNode; at?.nodeName === 'testsuite'; at = at.parentNode)
    suites.unshift((at as Element).getAttribute('name') ?? '');
  const module = file.replace(/\.py$/, '').replaceAll('/', '.');
  if (file.endsWith('.py') && `${group}.`.startsWith(`${module}.`))
    return { id: [file, ...group.slice(module.length).split('.').slice(1), name].join('::'), status, message };
  return { id: joinId(...(suites[0] === file || !group ? suites : [group]), name), status, message };
}

/** Several reports may follow each other. */
function readJunit(text: string): TestResult[] {
  const refuse = (error: unknown): never => {
    throw new Error(String(error));
  };
  return text
    .split(/(?=<\?xml )/)
    .filter((xml) => /<testsuites?\b/.test(xml))
    .flatMap((xml) => {
      // A report that breaks off could lack the very line that says that its last test failed.
      if (!/<\/testsuites?>\s*(<!--[^]*-->\s*)?$/.test(xml)) return [];
      const parser = new DOMParser({ errorHandler: { warning: () => undefined, error: refuse, fatalError: refuse } });
      return Array.from(parser.parseFromString(xml, 'text/xml').getElementsByTagName('testcase'), readCase);
    });
}

const JestReport = z.object({
  testResults: z.array(
    z.object({
      name: z.string(),
      status: z.string(),
      message: z.string().nullish(),
      assertionResults: z.array(
        z.object({
          ancestorTitles: z.array(z.string()),
          title: z.string(),
          status: z.string(),
          failureMessages: z.array(z.string()).nullish(),
        }),
      ),
    }),
  ),
});

/** vitest writes the same. */
function readJest(text: string): TestResult[] {
  return JestReport.parse(JSON.parse(text)).testResults.flatMap((file): TestResult[] => {
    if (file.status === 'failed' && file.assertionResults.length === 0)
      return [{ id: file.name, status: 'unloaded', message: file.message ?? '' }];
    return file.assertionResults.map(({ ancestorTitles, title, status, failureMessages }) => ({
      id: joinId(file.name, ...ancestorTitles, title),
      // vitest calls the tests behind a failed hook skipped.
      status: status === 'passed' || status === 'failed' ? status : 'skipped',
      message: failureMessages?.join('\n') ?? '',
    }));
  });
}

const MochaTests = z.array(
  z.object({ fullTitle: z.string(), file: z.string().nullish(), err: z.object({ message: z.unknown().optional() }) }),
);
const MochaReport = z.object({ passes: MochaTests, failures: MochaTests, pending: MochaTests });

function readMocha(text: string): TestResult[] {
  const { passes, failures, pending } = MochaReport.parse(JSON.parse(text));
  const all = (tests: typeof passes, status: Status): TestResult[] =>
    tests.map(({ file, fullTitle, err }) => {
      const message = typeof err.message === 'string' ? err.message : '';
      const [, group] = (status === 'failed' && /^(.*?) ?"(?:before|after) (?:all|each)" hook/.exec(fullTitle)) || [];
      return { id: joinId(file, group ?? fullTitle), status: group === undefined ? status : 'unloaded', message };
    });
  return [...all(passes, 'passed'), ...all(failures, 'failed'), ...all(pending, 'skipped')];
}

const GoEvent = z.object({
  Action: z.string(),
  Package: z.string().optional(),
  ImportPath: z.string().optional(),
  FailedBuild: z.string().optional(),
  Test: z.string().optional(),
  Output: z.string().optional(),
});
const GO_STATUS: Partial<Record<string, Status>> = { pass: 'passed', fail: 'failed', skip: 'skipped' };

function readGo(text: string): TestResult[] {
  const outputs = new Map<string, string>();
  const results = new Map<string, TestResult>();
  const unfinished = new Set<string | undefined>();
  const failing = new Set<string | undefined>();
  for (const { Action, Package, ImportPath, FailedBuild, Test, Output } of parseJsonLines(text, GoEvent)) {
    const id = joinId(Package ?? ImportPath, Test);
    if (Output && !/^\s*(===|---) /.test(Output)) outputs.set(id, (outputs.get(id) ?? '') + Output);
    if (Action === 'start') unfinished.add(Package);
    // A panic or an exit ends the package's tests before this line, and the later ones are never named.
    if (!Test && /^(PASS|FAIL)\n|\[no test files\]/.test(Output ?? '')) unfinished.delete(Package);
    const status = GO_STATUS[Action];
    const message = outputs.get(FailedBuild ?? id) ?? '';
    if (!status) continue;
    if (Test && status === 'failed') failing.add(Package);
    if (Test && (results.get(id)?.status ?? 'passed') === 'passed') results.set(id, { id, status, message });
    else if (!Test && (unfinished.has(Package) || (status === 'failed' && !failing.has(Package))))
      results.set(id, { id, status: 'unloaded', message });
  }
  return [...results.values()];
}

const CARGO_STATUS: Partial<Record<string, Status>> = { ok: 'passed', FAILED: 'failed', ignored: 'skipped' };

/** Stable Rust has only its text. Each test program has a part of it, which ends in a summary if it ran to its end. */
function readCargo(text: string): TestResult[] {
  const [building = '', ...programs] = text.split(/^ +(?=Running \S.* \(.*\)$|Doc-tests \S+$)/m);
  if (programs.length === 0)
    return [{ id: '', status: 'unloaded', message: building.slice(building.search(/^error/m)) }];
  return programs.flatMap((part): TestResult[] => {
    const [, source] = /^Running (?:unittests )?(.*) \(/.exec(part) ?? [];
    const messages = new Map(
      Array.from(part.matchAll(/^---- (.+) stdout ----\n\n?(.*\n.*)/gm), ([, name, said]) => [name, said]),
    );
    if (!/^test result: /m.test(part))
      return /^running \d+ test/m.test(part)
        ? [{ id: source ?? '', status: 'unloaded', message: 'It ended early.' }]
        : [];
    return Array.from(
      part.matchAll(/^test (.+?)(?: - should panic)? \.\.\. (?:(?!^test )[^])*?(ok$|FAILED$|ignored\b)/gm),
      ([, name = '', word = '']) => ({
        // An example in the documentation is named after its line, which any edit above it changes.
        id: joinId(source, name.replace(/ ?\(line \d+\)/, '')),
        status: CARGO_STATUS[word] ?? 'failed',
        message: messages.get(name) ?? '',
      }),
    );
  });
}

const readOwn = (text: string): TestResult[] => parseJsonLines(text, TestResult);

const READERS: Partial<Record<string, (text: string) => TestResult[]>> = {
  xml: readJunit,
  jest: readJest,
  mocha: readMocha,
  go: readGo,
  cargo: readCargo,
  node: readOwn,
  unittest: readOwn,
};

/** The extension of its `name` gives the format. A report that cannot be read holds no result. */
export function parseTestReport(name: string, text: string): TestResult[] {
  try {
    return READERS[name.slice(name.lastIndexOf('.') + 1)]?.(text) ?? [];
  } catch {
    return [];
  }
}
