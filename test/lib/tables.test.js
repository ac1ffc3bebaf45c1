// Every command that reads a user's table reads the same cells in the same way.
import { describe, expect, it } from 'vitest';
import { parseRunTable } from '../../src-main/features/audits/comparison/run-table';
import { parseResultsFile } from '../../src-main/features/audits/results/logged';
import { readSurface } from '../../src-main/features/studies/sources/surface-file';
import { parseVerdictTable } from '../../src-main/features/reports/verdict-table';
import { fileWith } from '../studies/support.js';
import { newUser } from '../support/cli.js';

const HEADER = 'A,B,model,task,step,value'.split(',');
const KEYS = ['0,0,opus,sort,1', '0,1,opus,parse,2', '1,0,gpt,sort,3'];
const rowsWith = (values) => values.map((value, index) => [...KEYS[index].split(','), value]);
const join = (rows, separator = ';') => rows.map((row) => row.join(separator)).join('\n');
const tableWith = (...values) => join([HEADER, ...rowsWith(values)]);

const READERS = {
  'effects create': (text) => readSurface(fileWith('t.csv', text)).measurements,
  'audit compare': (text) => parseRunTable(text, 't.csv', ['value']).runs.map(({ values: [value] }) => ({ value })),
  'audit --results': (text) => parseResultsFile(text, 't.csv', 10).rows,
};

const MISSING = ['', 'NA', 'n/a', '<NA>', 'NaN', 'null', 'None', 'missing', 'no value', '-', '—', '.', '?'];
const SPREADSHEET_ERRORS = ['#N/A', '#NV', '#DIV/0!', '#VALUE!', '#NUM!'];

describe.each(Object.entries(READERS))('%s', (_, read) => {
  const valuesIn = (text) => read(text).flatMap(({ value }) => value ?? []);

  it.each([...MISSING, ...SPREADSHEET_ERRORS, 'failed'])('finds no number in %j', (cell) =>
    expect(valuesIn(tableWith('0.5', cell, '0.25'))).toEqual([0.5, 0.25]),
  );

  it.each([
    ['12.5%', 0.125],
    ['0.0000001%', 1e-9],
    ["'0.75", 0.75],
    ['np.float64(0.75)', 0.75],
    ['−7.5e-01', -0.75],
  ])('reads %s as %d', (cell, number) => expect(valuesIn(tableWith('0.5', cell))).toEqual([0.5, number]));

  it('takes the decimal mark from percentages', () =>
    expect(valuesIn(tableWith('12,5%', '1,250%'))).toEqual([0.125, 0.0125]));

  it.each([
    [['0.5', 'high'], /“high”.* not a number/],
    [['1,234', '2,345'], /1234 or 1.234/],
    [['72%', '72'], /other rows have a % sign/],
  ])('refuses %j', (values, cause) => expect(() => read(tableWith(...values))).toThrow(cause));

  it('refuses a workbook', () => expect(() => read('PK\u0003\u0004')).toThrow(/Save a workbook as CSV/));

  const rows = rowsWith([5, 7, 9]);
  const reversed = [HEADER, ...rows].map((row) => row.toReversed());
  it.each([
    ['with a row of units', join([HEADER, ['on/off', 'on/off', '', '', '-', 'ms'], ...rows])],
    ['that was joined from two', join([HEADER, rows[0], HEADER, ...rows.slice(1)])],
    ['from numpy', `# ${join([HEADER, ...rows], ',')}`],
    ['from numpy, with the columns in another order', `# ${join(reversed, ' ')}`],
  ])('reads a table %s', (_, text) => expect(valuesIn(text)).toEqual([5, 7, 9]));
});

it('reads options in the default number format of numpy, by their letters', () => {
  const text = `# value B A\n${join([[0.5, 0, 1].map((number) => number.toExponential(18).replace(/\d$/, '0$&'))], ' ')}`;
  expect(READERS['effects create'](text)).toMatchObject([{ mask: '10', value: 0.5 }]);
});

it('keeps `failed` as a verdict on a logged result', () => {
  const { rows } = parseResultsFile('step,value,status\n1,0.5,failed\n2,failed,ok\n3,0.5,ok', 't.csv', 10);
  expect(rows.map(({ valid }) => valid)).toEqual([false, false, true]);
});

describe('a verdict table', () => {
  const header = 'verdict,setup,task,round,item,source,dimension,control,stages';

  it.each([...MISSING, ...SPREADSHEET_ERRORS])('takes %j for an empty cell, and N/A for a verdict', (cell) => {
    const text = `${header}\nN/A,a,t,1,i,norm,constraint,${cell},${cell}\n${cell},Total,${cell},846,,${cell},,,`;
    expect(parseVerdictTable(text, 't.csv')).toMatchObject({
      controls: [],
      tasks: [{ stages: [] }],
      runs: [{ items: [{ verdict: 'not-applicable' }] }],
      warnings: [expect.stringContaining('hold no verdict: rows 3')],
    });
  });

  it('may come from numpy', () =>
    expect(parseVerdictTable(`# ${header}\nfail,a,t,1.0e+00,i,norm,constraint,no,`, 't.csv').runs).toMatchObject([
      { round: 1, items: [{ verdict: 'fail' }] },
    ]));
});

it('accepts the same missing values on the command line', async () => {
  const user = newUser();
  const file = fileWith('t.csv', `${tableWith('0.5', '<NA>', 'failed')}\n1;1;gpt;parse;4;#DIV/0!`);
  const { habits } = await user.json('audit', 'compare', '--runs', file, '--habit', 'value');
  const { measured } = await user.json('effects', 'create', file);
  expect([habits[0].runs, measured]).toEqual([1, 1]);
});
