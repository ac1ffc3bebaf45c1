import { describe, expect, test } from 'vitest';
import { unanimousItems, filterGridRuns } from '../../src-main/features/reports/shared/report';
import { buildReportTables } from '../../src-main/features/reports/shared/report-tables';
import { buildReport } from '../../src-main/features/reports/build';
import { alike, fixtureReport, reportOf, runsOf, setOf } from './support.js';

const near = (value) => expect.closeTo(value, 10);
const exactly = (value) => ({ value: near(value), upTo: near(value) });
const setupOf = (tasks, options) => reportOf({ a: tasks }, options).setups[0];

test("the known table gives the pass counts of ARE-bench's Table 8", () => {
  const report = fixtureReport();
  const known = [
    ['setup-a', 156, 90, 89, 0.859527336861],
    ['setup-b', 156, 71, 69, 0.842084656085],
    ['setup-c', 157, 64, 63, 0.833232804233],
  ];
  expect(report.setups).toMatchObject(
    known.map(([name, request, context, full, csr]) => ({
      name,
      runs: 225,
      isr: near(full / 225),
      csr: near(csr),
      scopes: { request: near(request / 225), context: near(context / 225), full: near(full / 225) },
      passing: { request, context, full },
      failures: { failed: 225 - full, brokeContext: request - context },
    })),
  );
  expect(filterGridRuns(report, (run) => run.brokeContext)).toHaveLength(66 + 85 + 93);
  expect(report.warnings).toEqual([]);
  expect(fixtureReport()).toEqual(report);
});

describe('scores', () => {
  test('items are averaged within a task, never pooled', () => {
    expect(setupOf({ t1: '+-', t2: '+' })).toMatchObject({ isr: 0.5, csr: 0.75 });
  });

  test('the SD is over the means of the rounds', () => {
    const { full } = setupOf({ t1: '+ + -', t2: '+ - -' }).estimates;
    expect(full.rounds.map(({ value }) => value)).toEqual([1, 0.5, 0]);
    expect(full).toMatchObject({ value: near(0.5), sd: near(0.5), interval: null });
  });

  test('a task weighs the same however many rounds it has, and the report says so', () => {
    const { setups, warnings } = reportOf({ a: { t1: '+ + +', t2: '-' } });
    expect(setups[0].isr).toBe(0.5);
    expect(warnings).toEqual([expect.stringContaining('not every task has every round')]);
  });

  test('every scope counts the same runs', () => {
    expect(setupOf({ t1: '.-+', t2: '++-', t3: '-++', t4: '+++' }).scopes).toEqual({
      request: 0.75,
      context: 0.5,
      full: 0.25,
    });
  });

  test('ungraded items give a range, which is what is shown', () => {
    const report = reportOf({ a: { t1: '+?', t2: '-?', t3: '++', t4: '+-' } });
    const [{ estimates, ungraded, failures }] = report.setups;
    expect(estimates).toMatchObject({
      request: exactly(0.75),
      full: { value: 0.25, upTo: 0.5 },
      csr: { value: 0.5, upTo: 0.75 },
    });
    expect(ungraded).toEqual({ runs: 2, undecided: 1, items: 2 });
    expect(failures).toMatchObject({ failed: 2, brokeContext: 1 });
    expect(report.warnings).toEqual([expect.stringContaining('2 items in 2 runs')]);
    expect(buildReportTables(report)[0].rows[0]).toContain('25.0% to 50.0%');
  });

  test('errors, unfinished runs and runs with nothing to score are counted apart', () => {
    const none = (task, state) => runsOf({ a: { [task]: '' }, b: { [task]: '' } }, { state });
    const runs = [...runsOf({ a: { t1: '+', t2: '..' } }), ...none('t3', 'error'), ...none('t4', 'queued')];
    const { setups, warnings, grid, comparisons } = buildReport(setOf(runs));
    expect(setups).toMatchObject([
      { runs: 1, isr: 1, unscored: { empty: 1, errors: 1, unfinished: 1 } },
      { runs: 0, isr: null, csr: null, scopes: { full: null }, estimates: null },
    ]);
    expect(grid.map(({ cells }) => cells[0][0].outcome)).toEqual(['pass', 'empty', 'error', 'queued']);
    expect(warnings).toContain('a: scored on only 1 of 4 tasks.');
    expect(comparisons).toEqual([]);
  });

  test('a stage takes its tasks, and a dimension the runs that have such an item', () => {
    const stages = { t1: ['code', 'design'], t2: ['code'] };
    const setup = setupOf({ t1: '+-', t2: '+', t3: '++' }, { stages });
    expect(setup.stages).toEqual([
      { name: 'design', tasks: 1, runs: 1, isr: exactly(0), csr: exactly(0.5) },
      { name: 'code', tasks: 2, runs: 2, isr: exactly(0.5), csr: exactly(0.75) },
    ]);
    expect(setup.dimensions).toMatchObject([
      { name: 'correctness', tasks: 3, isr: exactly(1) },
      { name: 'constraint', tasks: 2, isr: exactly(0.5) },
    ]);
  });

  test('a near miss is one or two items from passing', () => {
    const report = reportOf({ a: { one: '++-', two: '+--', three: '---', maybeThree: '?--', none: '+++' } });
    expect(filterGridRuns(report, (run) => run.nearMiss).map(({ task }) => task.id)).toEqual(['one', 'two']);
  });

  test('pass@k and all-k', () => {
    expect(setupOf({ t1: '+ - -', t2: '+ + +', t3: '- -' }).repeats).toEqual([
      { k: 1, tasks: 3, any: exactly(4 / 9), all: exactly(4 / 9) },
      { k: 2, tasks: 3, any: exactly(5 / 9), all: exactly(1 / 3) },
      { k: 3, tasks: 2, any: exactly(1), all: exactly(0.5) },
    ]);
  });

  test('a cost that was not reported is not zero', () => {
    const runs = [...runsOf({ a: { t1: '+ +' } }, { cost: 0.5 }), ...runsOf({ a: { t2: '+ +' } })];
    expect(buildReport(setOf(runs)).setups[0].spending).toMatchObject({
      dollars: { runs: 2, mean: 0.5, total: 1 },
      seconds: null,
    });
  });

  test('the controls do not decide which items everyone passes or fails', () => {
    const setups = { nothing: { t: '----' }, a: { t: '+-+?' }, b: { t: '+--+' }, reference: { t: '++++' } };
    const report = reportOf(setups, { controls: ['nothing', 'reference'] });
    expect(['pass', 'fail'].map((verdict) => unanimousItems(report, verdict).map(({ id }) => id))).toEqual([
      ['i1'],
      ['i2'],
    ]);
    expect(report.setups.map(({ name }) => name)).toEqual(['a', 'b', 'nothing', 'reference']);
    expect(report.comparisons).toHaveLength(1);
  });
});

describe('comparing', () => {
  const compared = (a, b) => reportOf({ a, b }, { compare: ['a', 'b'] }).comparisons[0];

  test('five tasks are too few, however many rounds they have', () => {
    const { scopes, summary } = compared(alike(5, '+ + + + + +'), alike(5, '- - - - - -'));
    expect(scopes.full).toMatchObject({ value: 1, ahead: 5, finding: 'too-small' });
    expect(summary).toMatch(/too small to tell a from b: that takes at least 6 tasks/);
  });

  test('a clean sweep of six is enough, either way round', () => {
    expect(compared(alike(6, '+'), alike(6, '-')).scopes.full.finding).toBe('ahead');
    expect(compared(alike(6, '-'), alike(6, '+')).summary).toMatch(/^a does worse than b/);
  });

  test('a lead on few of many tasks is not', () => {
    const { scopes, summary } = compared(
      { ...alike(4, '+'), ...alike(30, '-', 'u') },
      { ...alike(4, '-'), ...alike(30, '-', 'u') },
    );
    expect(scopes.full).toMatchObject({ ahead: 4, behind: 0, level: 30, p: near(0.125), finding: 'unclear' });
    expect(summary).toMatch(/too small to tell a from b/);
  });

  test('a setup does not lose for being ungraded', () => {
    expect(compared(alike(20, '+'), alike(20, '?')).scopes.full).toMatchObject({ range: [0, 1], finding: 'unclear' });
  });

  test('only shared tasks count', () => {
    expect(compared({ t1: '+', t2: '+' }, { t2: '+', t3: '-' })).toMatchObject({
      tasks: 1,
      scopes: { full: { value: 0 } },
    });
    expect(compared({ t1: '+' }, { t2: '+' })).toMatchObject({ tasks: 0, scopes: null });
  });

  test('many setups are each compared with the next', () => {
    const setups = (n) => alike(n, { t: '+' }, 's');
    expect([6, 7].map((n) => reportOf(setups(n)).comparisons.length)).toEqual([15, 6]);
  });

  test('an unknown setup is named', () => {
    expect(() => reportOf({ a: { t: '+' } }, { compare: ['a', 'z'] })).toThrow('Test has no setup z. It has a.');
  });

  test('runs without the Background are scored apart, and show its worth', () => {
    const runs = [...runsOf({ a: alike(8, '++') }), ...runsOf({ a: alike(8, '+-') }, { withheld: true })];
    const { setups, background, comparisons } = buildReport(setOf(runs));
    expect(setups).toMatchObject([
      { name: 'a', isr: 1 },
      { name: 'a (no Background)', withheld: true, isr: 0 },
    ]);
    expect(background).toMatchObject([{ scopes: { request: { value: 0 }, context: { value: 1, finding: 'ahead' } } }]);
    expect(comparisons).toEqual([]);
  });
});
