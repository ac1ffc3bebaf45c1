import { describe, expect, test } from 'vitest';
import { compilePattern } from '../../src-main/lib/pattern';
import { grade, verdictOf } from './support';

describe('values', () => {
  test.each([
    ['R, with row names', 'a.csv', '"mean","sd"\n"x",1.5,0.2\n"y",2.5,0.3\n', 'y.mean', 2.5],
    ['R, with row names and one column', 'a.tsv', '"mean"\n"x"\t1.5\n"y"\t2.5\n', 'x.mean', 1.5],
    ['R, with its defaults', 'a.txt', '"name" "sd"\n"1" "a, b" 0.2\n"2" "c" 0.3\n', 'a, b.sd', 0.2],
    ['R, with an escaped quote', 'a.tsv', '"name"\t"n"\n"5\\" disk"\t3\n"b"\t4\n', '0.n', 3],
    ['R, with a missing value', 'a.csv', '"","n"\n"1",NA\n', '0.n', null],
    [
      'numpy, with a header and a footer',
      'a.csv',
      '# run 3\n# t,v\n1.0e+00,5.0e-01\n2.0e+00,2.5e-01\n# end\n',
      '-1.v',
      0.25,
    ],
    ['numpy, with spaces', 'a.dat', '# t v\n1.0e+00 5.0e-01\n2.0e+00 2.5e-01\n', 't=1.v', 0.5],
    ['numpy, with one column', 'a.csv', '# loss\n0.5\n0.25\n', '0.loss', 0.5],
    ['numpy, with labels', 'a.csv', '# model,acc\nsvm,0.5\nrf,0.25\n', 'svm.acc', 0.5],
    ['numpy, without a header', 'a.csv', '1.0e+00,5.0e-01\n2.0e+00,2.5e-01\n', '0.1', 0.5],
    ["numpy's own spelling", 'a.csv', 'acc\nnp.float64(0.5)\n', 'acc', 0.5],
    ['pandas, with a float as key', 'a.csv', ',wd,acc\n0,0.0001,0.5\n1,5e-05,0.25\n', 'wd=0.00005.acc', 0.25],
    ['pandas, with two levels', 'a.csv', ',acc,acc\n,mean,std\nmodel,,\nrf,0.5,0.1\n', 'model=rf.acc.std', 0.1],
    ['pandas, with two levels, by position', 'a.csv', ',acc,acc\n,mean,std\nmodel,,\nrf,0.5,0.1\n', '0.acc.mean', 0.5],
    ['pandas, with numbered columns', 'a.csv', '0,1\n0.5,0.25\n', '0.1', 0.25],
    ['pandas, a series without a header', 'a.csv', 'acc,0.5\nf1,0.25\n', 'acc', 0.5],
    ['R, with a separator after each row', 'a.csv', 'a,b,\nx,1,2.5,\ny,3,4.5,\n', 'y.a', 3],
    ['numpy, below a title', 'a.csv', 'Run 3,\n# t,v\n1,0.5\n2,0.25\n', '0.v', 0.5],
    ['a row of units', 'a.csv', 'run,time\n,(s)\na,0.5\n', '0.time', 0.5],
    ['a row of bare units', 'a.csv', 'time,speed\ns,m/s\n1,0.5\n', '0.speed', 0.5],
    ['a row of units that starts with a dash', 'a.csv', 'run,time\n-,[ms]\na,NA\nb,0.5\n', '1.time', 0.5],
    ['a row of units, between spaces', 'a.dat', 't v\ns m\n1 0.5\n', '0.v', 0.5],
    ['a row of units, beside an index', 'a.csv', ',t,v\n,(s),(m)\n0,1,0.5\n', '0.v', 0.5],
    ['a label that is spelled like a unit', 'a.csv', 'size,time\nS,-\nM,0.5\n', '1.time', 0.5],
    ['numpy, with whole numbers before the labels', 'a.csv', '# n,model\n5,svm\n7,rf\n', 'svm.n', 5],
    ['numpy, with a whole number above fractions', 'a.csv', '# model,acc\nsvm,1\nrf,0.5\n', 'svm.acc', 1],
    ['numpy, with years as data', 'a.csv', '# model,year\nsvm,1995\nrf,2001\n', 'svm.year', 1995],
    ['numpy, with nan in the first row', 'a.dat', '# v t\nnan 1.0e+00\n5.0e-01 2.0e+00\n', '1.v', 0.5],
    ['numpy, with tabs below a header with commas', 'a.tsv', '# v, t\n0.5\t1\n0.25\t2\n', 't=1.v', 0.5],
    ['a row of groups', 'a.csv', 'Setup,Scores,\nrun,p,r\na,0.5,0.25\n', 'a.r', 0.25],
    ['numpy, with commas only in the header', 'a.csv', '# t,v\n1.0e+00 5.0e-01\n', 'v', 0.5],
    ['pandas, a pivot table', 'a.csv', ',f1,f1\nk,1,5\nrun,,\na,0.5,0.25\n', 'run=a.f1.5', 0.25],
    ['pandas, with a float as column', 'a.csv', 'run,1e-05,0.1\na,0.5,0.25\n', 'a.1e-5', 0.5],
    ['pandas, as printed', 'a.txt', '  run   f1\n0   a  0.5\n1   b  0.25\n', 'b.f1', 0.25],
    ['pandas, with bars', 'a.csv', 'run|f1\na|0.5\n', 'a.f1', 0.5],
    ['a comment above years', 'a.csv', '# sales, net\nshop,2024\nnorth,0.5\n', 'north.2024', 0.5],
    ['rows that end with a separator', 'a.csv', 'a,b\n1,2,\n3,4,\n', '1.a', 3],
    ['a column named #', 'a.csv', '#,n\n1,5\n2,6\n', '#=2.n', 6],
    ['one column of names with spaces', 'a.csv', 'name\nrun 1\nrun 2\n', '1.name', 'run 2'],
    [
      'JSON with comments',
      'a.json',
      '/* a */ {"u": "http://x/*y*/,]", // "b\n "l": [1, /**/ ],}',
      'u',
      'http://x/*y*/,]',
    ],
    ['JSON with comments and NaN', 'a.jsonc', '{"a": NaN, // Infinity\n "b": [2,]}', 'b', [2]],
    ['YAML between two ---', 'a.yml', '---\nlr: 3\n---\n# end\n', 'lr', 3],
    ['YAML documents with a closing ---', 'a.yml', 'n: 1\n---\nn: 2\n---\n', '-1.n', 2],
  ])('%s', async (_, path, text, at, equals) => {
    expect(await grade({ kind: 'value', path, at, equals }, { [path]: text })).toMatchObject({ verdict: 'pass' });
    expect(await verdictOf({ kind: 'value', path, at, equals: 77 }, { [path]: text })).toBe('fail');
  });

  test('a cell too many, which may be a row name or a decimal comma, is not guessed at', async () => {
    const files = { 'a.csv': 'run,acc\na,0,91\nb,0,87\n' };
    expect(await verdictOf({ kind: 'value', path: 'a.csv', at: 'a.acc', min: 1 }, files)).toBe('ungraded');
  });

  test.each(['{"a": 1, "b": [,]}', '{"a": 1 /* open', '{"a": 1,,}'])('%s is still not JSON', async (text) => {
    expect(await verdictOf({ kind: 'value', path: 'a.json', at: 'a', equals: 1 }, { 'a.json': text })).toBe('fail');
  });
});

describe('a notebook', () => {
  const outputs = [
    { output_type: 'display_data', data: { 'image/png': 'AAnanAA', 'text/plain': ['loss: "low"\n', 'done'] } },
    { output_type: 'error', ename: 'KeyError', evalue: "'y'", traceback: ['\u001b[31mTrace\u001b[0mback'] },
  ];
  const cells = [
    { cell_type: 'markdown', source: '# Title' },
    { cell_type: 'code', source: ['import os\n', 'x = d["a\\b"]'], outputs },
  ];
  const files = { 'a.ipynb': JSON.stringify({ cells, metadata: { language: 'python' } }, null, 1) };
  const find = (sought) => grade({ kind: 'contains', path: '*.ipynb', ...sought }, files);

  test('is searched as its text, and the evidence names the cell', async () => {
    expect(await find({ text: 'os\nx = d["a\\b"]' })).toMatchObject({ evidence: 'a.ipynb, cell 2, line 1: import os' });
  });

  test.each([
    [{ pattern: '^loss: "low"$' }, 'pass'],
    [{ text: 'Traceback' }, 'pass'],
    [{ text: '"output_type": "error"' }, 'pass'],
    [{ text: 'nan' }, 'fail'],
    [{ text: 'python' }, 'fail'],
  ])('%j gives %s', async (sought, verdict) => {
    expect(await find(sought)).toMatchObject({ verdict });
  });
});

describe('patterns', () => {
  test.each([
    ['\\bétude\\b', 'une étude.', true],
    ['\\bna\\b', 'naïve', false],
    ['^\\w+$', 'größe_2', true],
    ['^[\\w-.]+$', 'ü-a.b', true],
    ['[\\W_]', 'ñ', false],
    ['^[\\W_]+$', '_ -', true],
    ['^[^\\W\\d]+$', 'ñu', true],
    ['[^\\W\\d]', '1 -', false],
    ['\\"a\\-b\\" {x} [{}] ]', '"a-b" {x} } ]', true],
    ['(a)\\1{2}\\033\\[[^]', 'aaa\u001b[\n', true],
    ['curl.*\\|\\s*sh', 'curl x | sh', true],
    ['^.$', '😀', true],
  ])('%s on %j is %s', (pattern, text, matches) => {
    expect(compilePattern(pattern).test(text)).toBe(matches);
  });

  test.each([
    ['a\\h', '[ \\t]'],
    ['\\<word', 'Write \\b'],
    ['\\Qa.b\\E', '\\Q'],
    ['a\\Kb', '\\K'],
    ['\\pL', '\\p'],
    ['\\x{e9}', '\\x'],
    ['a{,3}', '{0,n}'],
    ['[0-9]\\{3\\}', 'without backslashes'],
    ['TODO\\|FIXME', '| for "or"'],
    ['[]a]', '[\\]…]'],
    ['[^]]+', '[^\\]…]'],
    ['[a-z&&[^b]]', '&&'],
    ['/todo/i', 'without slashes'],
    ['\bword', 'single quotes'],
    ['(a)\\2', 'Invalid regular expression'],
  ])('%j is refused', (pattern, words) => {
    expect(() => compilePattern(pattern)).toThrow(words);
  });
});
