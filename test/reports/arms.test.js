import { expect, test } from 'vitest';
import { buildReport } from '../../src-main/features/reports/build';
import { renderScoresCsv, renderVerdictsCsv } from '../../src-main/features/reports/csv';
import { buildReportTables } from '../../src-main/features/reports/shared/report-tables';
import { alike, reportOfText, runsOf, setOf } from './support.js';

/** The history arm also has a task that the others lack, and fails it. */
const set = setOf([
  ...runsOf({ a: { ...alike(8, '++'), extra: '--' } }, { history: true }),
  ...runsOf({ a: alike(8, '++ +-'), b: alike(8, '++') }),
  ...runsOf({ a: alike(8, '+-') }, { withheld: true }),
]);
const report = buildReport(set);

test('the three arms stand side by side, over the tasks that all of them have', () => {
  expect(report.setups.map(({ name, withheld, history }) => [name, withheld, history])).toEqual([
    ['a', false, false],
    ['a (no Background)', true, false],
    ['a (history)', false, true],
    ['b', false, false],
  ]);
  expect(buildReportTables(report).find(({ title }) => title === 'Withheld, Background and history').rows).toEqual([
    ['a', 'ISR', '8', '0.0%', '50.0%', '100.0%'],
    ['a', 'CSR', '8', '50.0%', '75.0%', '100.0%'],
  ]);
});

test('each pair of arms has its paired difference, and setups are compared within one arm', () => {
  const pairs = (comparisons) => comparisons.map(({ a, b, scopes }) => [a, b, scopes.full.value]);
  expect(pairs(report.background)).toEqual([['a', 'a (no Background)', 0.5]]);
  expect(pairs(report.history)).toEqual([
    ['a (history)', 'a', 0.5],
    ['a (history)', 'a (no Background)', 1],
  ]);
  expect(pairs(report.comparisons)).toEqual([['b', 'a', 0.5]]);
  const alone = buildReport(setOf(runsOf({ a: alike(8, '++'), b: alike(8, '+-') }, { history: true })));
  expect(pairs(alone.comparisons)).toEqual([['a (history)', 'b (history)', 1]]);
});

test('the CSV of scores has the differences, and that of verdicts reads back to the same arms', () => {
  const [header, ...rows] = renderScoresCsv(report)
    .trim()
    .split(/\r?\n/)
    .map((line) => line.split(','));
  const column = (name) => rows.map((row) => row[header.indexOf(name)]);
  expect(column('background')).toEqual(['given', 'withheld', 'history', 'given']);
  expect(column('isr_over_withheld')).toEqual(['0.5', '', '1', '']);
  expect(column('isr_over_given')).toEqual(['', '', '0.5', '']);
  const { setups, arms, history } = report;
  expect(reportOfText(renderVerdictsCsv(set))).toMatchObject({ setups, arms, history });
});

test('a table says how it is laid out, so that no screen has to read its headings', () => {
  const layouts = Object.fromEntries(
    buildReportTables(report).map(({ title, words, breakdown }) => [title, breakdown ?? words]),
  );
  expect(layouts).toMatchObject({
    Scores: undefined,
    'Setups compared': 2,
    'Withheld, Background and history': 2,
    'By source': 'source',
  });
});
