import { Matrix, pseudoInverse } from 'ml-matrix';
import { describe, expect, it } from 'vitest';
import { compareRunTable } from '../../src-main/features/audits/input-tables';
import { splitHabits } from '../../src-main/features/audits/comparison/variance-split';
import { seededRandom } from '../../src-main/lib/statistics';
import { newUser } from '../support/cli.js';
import { VARIANCE } from './example.js';
import { fileWith } from './support.js';

const SHARES = {
  modelShare: expect.closeTo(0.6932, 4),
  taskShare: expect.closeTo(0.1502, 4),
  restShare: expect.closeTo(0.1566, 4),
};
const csv = (rows, header = 'run,model,task,pivot') => `${header}\n${rows.map((row) => `${row.join()}\n`).join('')}`;
const compare = (content, habits) => compareRunTable(fileWith(content), habits);
const changed = (change) =>
  csv(
    VARIANCE.map(([run, model, task, value]) =>
      Object.values({ run, model, task, value, ...change({ run, model, value }) }),
    ),
  );

it('gives the variance example’s shares on the command line', async () => {
  const user = newUser();
  const file = fileWith(csv(VARIANCE));
  const { habits } = await user.json('audit', 'compare', '--runs', file);
  expect(habits).toMatchObject([{ name: 'pivot', runs: 11, ...SHARES }]);
  // Shuffled labels explain their degrees of freedom's share of what the other factor leaves: 2 of 7, and 3 of 8.
  expect([habits[0].modelChance, habits[0].taskChance]).toEqual([expect.closeTo(0.225, 1), expect.closeTo(0.092, 1)]);
  expect((await user.run('audit', 'compare', '--runs', file)).stdout).toMatch(/69\.32%.*15\.02%.*15\.66%/);
});

describe('a table as people save it', () => {
  const european = csv(VARIANCE).replaceAll(',', ';').replaceAll('.', ',');
  it.each([
    [
      'with semicolons, decimal commas and a title',
      `Habits;December;;\r\n\r\n${european.replaceAll('\n', '\r\n')};;;\r\n`,
    ],
    ['as UTF-16 with tabs', Buffer.from(`\ufeff${csv(VARIANCE).replaceAll(',', '\t')}`, 'utf16le')],
    ['in percent', changed(({ value }) => ({ value: `${Math.round(100 * value)}%` }))],
    [
      'in another order and case, with more columns',
      csv(
        VARIANCE.map(([run, model, task, value], n) => [n, value, task, n, 'fine', model, run]),
        ',Pivot, TASK ,seed,remark,Model,Run',
      ),
    ],
    [
      'with missing cells and a total',
      csv([
        ...VARIANCE,
        ['x', 'P', 'task 1', ''],
        ['y', 'S', 'task 9', 'NA'],
        ['z', 'Q', 'task 2'],
        ['Mean', '', '', 0.37],
      ]),
    ],
    ['with a row and the header twice', csv([...VARIANCE, ['run', 'model', 'task', 'pivot'], VARIANCE[0]])],
  ])('reads alike %s', async (_, content) => {
    expect((await compare(content)).habits).toMatchObject([{ runs: 11, ...SHARES }]);
  });

  it('takes any column of numbers for a habit, and says which it passed over', async () => {
    const content = csv(
      VARIANCE.map((row, n) => [...row, '', n, 'x']),
      'run,model,task,好奇心,T5,steps,owner',
    );
    const { habits, warnings } = await compare(content);
    expect(habits).toMatchObject([
      { name: '好奇心', ...SHARES },
      { name: 'T5', runs: 0, modelShare: null },
    ]);
    expect(warnings).toEqual([expect.stringContaining('steps, owner')]);
    expect((await compare(content, ['Steps'])).habits).toMatchObject([{ name: 'steps', runs: 11 }]);
  });

  it.each(['**task 1**', '<b>task 1</b>&nbsp;', 'task_1', 'Task1'])(
    'says that %s looks like another task',
    async (task) => {
      const { warnings } = await compare(changed(({ run }) => (run === 'r1' ? { task } : {})));
      expect(warnings).toEqual([`Read as different, though they look alike: “${task}”, “task 1”.`]);
    },
  );

  it.each([
    [csv([...VARIANCE, ['x', 'P', 'task 1', 'high']]), /row 13: pivot is “high”/],
    [csv([...VARIANCE, ['x', 'P', 'task 1', '0,5']]), /row 13: it has more cells/],
    [csv(VARIANCE, 'run,agent,task,pivot'), /no column named model/],
    [
      csv(
        VARIANCE.map((row) => [...row, 1]),
        'run,model,task,pivot,Pivot',
      ),
      /two columns named pivot/,
    ],
    [csv([]), /no runs/],
    ['', /is empty/],
  ])('refuses what it cannot read (%#)', (content, message) => expect(compare(content)).rejects.toThrow(message));
});

describe('a habit that cannot be fitted', () => {
  it.each([
    ['too few runs', csv(VARIANCE.slice(2)), /Too few runs: 9/, null],
    ['no variance', changed(() => ({ value: 0.1 })), /No variance/, null],
    ['a task to each model', changed(({ model }) => ({ task: model })), /cannot be told/, null],
    ['one model', changed(() => ({ model: 'P' })), /only one model/, expect.closeTo(1 - 0.285 / 0.361818, 5)],
  ])('says so, and is not 0: %s', async (_, content, reason, taskShare) => {
    expect((await compare(content)).habits).toMatchObject([
      { modelShare: null, taskShare, reason: expect.stringMatching(reason) },
    ]);
  });
});

it('agrees with a fit on dummy columns, however uneven or disconnected the runs are', () => {
  const random = seededRandom(7);
  const pick = (n) => Math.floor(random() * n);
  for (let trial = 0; trial < 12; trial++) {
    const runs = Array.from({ length: 24 + pick(10) }, () => {
      const set = pick(1 + (trial % 3));
      return { model: `m${set}${pick(2 + (trial % 2))}`, task: `t${set}${pick(3)}`, values: [random()] };
    });
    const y = Matrix.columnVector(runs.map(({ values }) => values[0]));
    const rss = (...factors) => {
      const levels = factors.flatMap((factor) => [...new Set(runs.map((run) => run[factor]))]);
      const x = new Matrix(
        runs.map(({ model, task }) => [1, ...levels.map((level) => Number(level === model || level === task))]),
      );
      return Matrix.sub(y, x.mmul(pseudoInverse(x, 1e-9)).mmul(y)).norm() ** 2;
    };
    const [habit] = splitHabits({ habits: ['h'], runs }).habits;
    expect(habit.modelShare).toBeCloseTo((rss('task') - rss('model', 'task')) / rss(), 9);
    expect(habit.taskShare).toBeCloseTo((rss('model') - rss('model', 'task')) / rss(), 9);
    expect(/sets that share no/.test(habit.reason)).toBe(trial % 3 > 0);
  }
});
