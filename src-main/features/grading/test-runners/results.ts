// Matches the tests that have to pass with the results of one run, and formats them as a table for the evidence.
import { count, listSome, oneLine } from '../../../lib/words';
import type { TestResult } from './reports';

export interface TestRun {
  results: TestResult[];
  /** How the command ended, and what it printed. */
  evidence: string;
  timedOut: boolean;
  restored: string[];
}

export type TestRow = Omit<TestResult, 'status'> & { status: TestResult['status'] | 'missing' };

const MAX_TABLE_ROWS = 200;

export const isTestCase = ({ status }: TestResult): boolean => status !== 'unloaded';
function toWords(name: string): string {
  const words = name.replace(/\.(py|rs|[cm]?[jt]sx?)(?=$|::| > )/g, '').replace(/::| > |[./\s]|(?=\[)/g, ' ');
  return ` ${words} `.replace(/ +/g, ' ');
}

/** A name stands for the test of that id or, if there is none, for all whose ids hold it as whole words. */
export function findTestsByName(name: string, results: TestResult[]): TestResult[] {
  const exact = results.find((test) => test.id === name && isTestCase(test));
  if (exact) return [exact];
  const words = toWords(name);
  return results.filter((test) => isTestCase(test) && toWords(test.id).includes(words));
}

/** The run's result for each of these `ids` and `names`, or a `missing` row. */
export function toTestRows(ids: string[], names: string[], { results }: TestRun): TestRow[] {
  const byId = new Map(results.filter(isTestCase).map((result) => [result.id, result]));
  const missing = (id: string): TestRow => ({ id: id || 'any test', status: 'missing', message: '' });
  const rows = [
    ...ids.map((id) => byId.get(id) ?? missing(id)),
    ...names.flatMap((name): TestRow[] => {
      const tests = name === '' ? [...byId.values()] : findTestsByName(name, results);
      return tests.length > 0 ? tests : [missing(name)];
    }),
  ];
  return [...new Map(rows.map((row) => [row.id, row])).values()];
}

function describeRow({ id, status, message }: TestRow): string {
  const reason = status === 'unloaded' ? (message.match(/^.*(error|cannot find)\b.*$/gim)?.at(-1) ?? message) : message;
  const why = status === 'passed' ? '' : oneLine(reason, 200);
  return `${status.padEnd(9)}${oneLine(id, 200) || 'the tests'}${why && `  ${why}`}`;
}

/** Whether a run's description lists this test as failed. */
export function reportsFailure(description: string, id: string): boolean {
  const row = describeRow({ id, status: 'failed', message: '' });
  return description.split('\n').some((line) => line === row || line.startsWith(`${row}  `));
}

export function describeTestRun(rows: TestRow[], { results, evidence, restored, timedOut }: TestRun): string {
  const passed = rows.filter(({ status }) => status === 'passed');
  const others = rows.filter(({ status }) => status !== 'passed');
  const lacksSome = rows.some(({ status }) => status === 'missing');
  const unloaded = lacksSome ? results.filter((test) => !isTestCase(test) && !rows.includes(test)) : [];
  const table = [...unloaded, ...others, ...passed];
  const isExplained = results.some((test) => !isTestCase(test) && test.message.trim().includes('\n'));
  const extra = results.filter(isTestCase).length - rows.filter(({ status }) => status !== 'missing').length;
  return [
    ...table.slice(0, MAX_TABLE_ROWS).map(describeRow),
    table.length > MAX_TABLE_ROWS && `and ${table.length - MAX_TABLE_ROWS} more`,
    extra > 0 && `${count(extra, 'other test')} did not count.`,
    restored.length > 0 && `Put back as the task has it, or removed: ${listSome(restored)}.`,
    ((lacksSome && !isExplained) || timedOut || rows.length === 0) && evidence,
  ]
    .filter(Boolean)
    .join('\n')
    .replace(/[^\P{Cc}\n]/gu, '');
}
