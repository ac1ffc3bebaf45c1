import fs from 'node:fs';
import path from 'node:path';
import { buildReport } from '../../src-main/features/reports/build';
import { parseVerdictTable } from '../../src-main/features/reports/verdict-table';
import { ROOT } from '../support/files.js';

export const FIXTURE = path.join(ROOT, 'fixtures/reports/verdicts.csv');
export const HEADER = 'setup,task,round,item,source,dimension,verdict';

export const reportOfText = (text, options) => buildReport(parseVerdictTable(text, 'table.csv'), options);
export const fixtureReport = (options) => reportOfText(fs.readFileSync(FIXTURE, 'utf8'), options);

const VERDICTS = { '+': 'pass', '-': 'fail', '?': 'ungraded', '.': 'not-applicable' };
const ITEMS = [
  ['contract', 'correctness'],
  ['inherited', 'constraint'],
  ['latent', 'completeness'],
];

/**
 * Runs from a picture of them: `{ a: { t1: '++ +-' } }` is two rounds of setup a on task t1, with two items each.
 * The items are a contract, an inherited and a latent one, in turn.
 */
export function runsOf(setups, more = {}) {
  return Object.entries(setups).flatMap(([setup, tasks]) =>
    Object.entries(tasks).flatMap(([task, rounds]) =>
      rounds.split(' ').map((marks, index) => {
        const items = [...marks].map((mark, n) => {
          const [source, dimension] = ITEMS[n % ITEMS.length];
          return { id: `i${n + 1}`, source, dimension, verdict: VERDICTS[mark] };
        });
        return { setup, task, round: index + 1, withheld: false, state: 'done', items, ...more };
      }),
    ),
  );
}

export function setOf(runs, { stages = {}, controls = [] } = {}) {
  const tasks = [...new Set(runs.map(({ task }) => task))].map((id) => ({ id, title: id, stages: stages[id] ?? [] }));
  return { title: 'Test', tasks, controls, runs, warnings: [] };
}

export const reportOf = (setups, options) => buildReport(setOf(runsOf(setups), options), options);

/** `n` tasks with the same rounds. */
export const alike = (n, rounds, prefix = 't') =>
  Object.fromEntries(Array.from({ length: n }, (_, index) => [`${prefix}${index}`, rounds]));
