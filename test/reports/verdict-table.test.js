import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { decodeText } from '../../src-main/lib/node/text';
import { FIXTURE, HEADER, reportOfText } from './support.js';

const [, ...all] = fs.readFileSync(FIXTURE, 'utf8').trim().split('\n');
const ROWS = all.filter((row) => /task-0[1-6]/.test(row));
const tableOf = (rows, header = HEADER) => `${[header, ...rows].join('\n')}\n`;
const CLEAN = tableOf(ROWS);
const clean = reportOfText(CLEAN);
const eachCell = (change) => CLEAN.replace(/[^,\n]+/g, change);

describe('a table gives the same report', () => {
  test.each(
    Object.entries({
      'with semicolons': CLEAN.replaceAll(',', ';'),
      'with tabs, in UTF-16': decodeText(Buffer.from(`\ufeff${CLEAN.replaceAll(',', '\t')}`, 'utf16le')),
      'with a BOM and CRLF': decodeText(Buffer.from(`\ufeff${CLEAN.replaceAll('\n', '\r\n')}`)),
      'with carriage returns alone': CLEAN.replaceAll('\n', '\r'),
      "with Excel's separator line": `sep=;\n${CLEAN.replaceAll(',', ';')}`,
      'under a title': `Verdicts of March\n\n${CLEAN}`,
      'under a title of several cells': `Verdicts, March,,\nExported,today\n${CLEAN}`,
      'with semicolons, under a title with commas': `Verdicts, all, March\n${CLEAN.replaceAll(',', ';')}`,
      'with empty rows': CLEAN.replaceAll('\n', '\n\n,,,,,,\n  \n'),
      'with capitals': tableOf(
        ROWS.map((row) => row.replace(/(,[^,]+){3}$/, (end) => end.toUpperCase())),
        HEADER.toUpperCase(),
      ),
      'with quotes and spaces': eachCell((cell) => ` "${cell}"`).replace(/^ /gm, ''),
      'with words for not-applicable': CLEAN.replace('not-applicable', 'N/A').replaceAll(
        'not-applicable',
        'Not applicable',
      ),
      'with rounds as a data frame writes them': CLEAN.replace(/,(\d),/g, ',$1.0,'),
      'with rounds in scientific notation': CLEAN.replace(/,(\d),/g, ',$1.00E+00,'),
      'with colour codes': CLEAN.replace('task-01', '\u001b[1mtask-01\u001b[0m'),
      'with an index column, and the others in another order': CLEAN.replace(
        /^(.+),(.+)$/gm,
        (_, rest, last, at) => `${at || ''},${last},${rest}`,
      ),
      'when it was joined from two': tableOf([...ROWS.slice(0, 50), HEADER, ...ROWS.slice(50)]),
    }),
  )('%s', (_, text) => {
    expect(text).not.toBe(CLEAN);
    expect(reportOfText(text)).toEqual(clean);
  });

  test('with its rows in another order, but for the order of what it lists', () => {
    const intervals = ({ setups }) =>
      Object.fromEntries(setups.map(({ name, estimates }) => [name, estimates.full.interval]));
    expect(intervals(reportOfText(tableOf(ROWS.toReversed())))).toEqual(intervals(clean));
  });

  test.each([
    [
      'a name in another case',
      tableOf(ROWS.with(20, ROWS[20].toUpperCase())),
      'differ only in case are read as one: rows 22.',
    ],
    ['a repeated row', tableOf([...ROWS, ROWS[0]]), `repeat an earlier row: rows ${ROWS.length + 2}.`],
    ['a total', `${CLEAN}Total,,846,,,,\n`, `hold no verdict: rows ${ROWS.length + 2}.`],
    ['a closing note', `${CLEAN}Exported on Monday\n`, `hold no verdict: rows ${ROWS.length + 2}.`],
  ])('with %s, and a warning', (_, text, warning) => {
    expect(reportOfText(text)).toEqual({ ...clean, warnings: [expect.stringContaining(warning)] });
  });
});

test('a run that lacks an item is named', () => {
  expect(reportOfText(tableOf(ROWS.slice(1))).warnings).toEqual([
    expect.stringContaining('setup-a on task-01 in round 1'),
  ]);
});

test('names that mean something to JavaScript are only names', () => {
  const report = reportOfText(tableOf(['__proto__,constructor,1,toString,norm,constraint,pass']));
  expect(report.setups).toMatchObject([{ name: '__proto__', isr: 1 }]);
});

const GOOD = 'a,t,1,i,norm,constraint,pass';

test.each([
  [`Title\n\n${tableOf([GOOD, '', 'a,t,1,j,norm,constraint,maybe'])}`, 'table.csv, row 6: “maybe” is not a verdict.'],
  [tableOf(['a,t,1,j,norm,constraint,constructor']), 'row 2: “constructor” is not a verdict'],
  [tableOf([GOOD, 'a,t,1,j,norm,constraint,']), 'row 3: the verdict is empty'],
  [tableOf([GOOD, 'a,t,1']), 'row 3: the verdict is empty'],
  [
    tableOf([GOOD, 'a,t,2,i,norm,constraint,fail', 'A,t,1,I,norm,constraint,fail']),
    /row 4: the verdict .* is fail, but row 2 has pass/,
  ],
  [tableOf([GOOD, 'a,t,1,i,latent,constraint,pass']), /row 3: the source .* is latent, but row 2 has norm/],
  [tableOf(['a,t,1,i,hunch,constraint,pass']), 'row 2: “hunch” is not a source'],
  [tableOf(['a,t,1,i,norm,style,pass']), 'row 2: “style” is not a dimension'],
  [tableOf(['a,t,1.5,i,norm,constraint,pass']), 'row 2: the round is “1.5”'],
  [tableOf([GOOD, ',t,1,j,norm,constraint,pass']), 'row 3: the setup is empty'],
  [tableOf(['a,"t,1,i,norm,constraint,pass']), 'is never closed'],
  [tableOf([GOOD], HEADER.replace('round', 'try')), 'has no column named round'],
  [tableOf([`${GOOD},fail`], `${HEADER},Verdict`), 'two columns named verdict'],
  [tableOf([GOOD], GOOD), 'has no header'],
  [tableOf([]), 'has a header, but no verdicts'],
  ['', 'has no header'],
  ['PK\u0003\u0004', 'Save a workbook as CSV first'],
])('a bad table names its cause (%#)', (text, cause) => {
  expect(() => reportOfText(text)).toThrow(cause);
});
