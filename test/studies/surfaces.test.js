import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { readSurface } from '../../src-main/features/studies/sources/surface-file';
import { newApi } from '../support/api.js';
import { newUser } from '../support/cli.js';
import { folderWith } from '../support/files.js';
import { csvOf, fileWith, measuredIn, PLANTED, RULE, studyOf, surfaceOf } from './support.js';

const pairsIn = (name, content, reading) =>
  readSurface(fileWith(name, content), reading).measurements.map(({ mask, value }) => [mask, value]);
const rows = (header, rowOf, end = '\n') =>
  [header, ...PLANTED.map(([mask, value], index) => rowOf([...mask].map(Number), value, index))].join(end);

describe('a surface file', () => {
  it.each([
    [
      'semicolons and decimal commas',
      rows(
        '\ufeffA;B;C;D;Wert',
        (bits, value) => [...bits.map((bit) => (bit ? 'WAHR' : 'FALSCH')), `${value}`.replace('.', ',')].join(';'),
        '\r\n',
      ),
    ],
    ['lettered columns in any order', rows('score,d,B,a,C', ([a, b, c, d], value) => [value, d, b, a, c].join())],
    [
      'words, a title and blank lines',
      rows('My runs\n\nw,x,y,z,accuracy', (bits, value) => `${bits.map((bit) => (bit ? ' On' : 'off '))},${value}\n`),
    ],
    [
      'an index, a seed and notes',
      rows(',w,x,y,z,seed,f1,notes', (bits, value, index) =>
        [index, ...bits.map(Boolean), 42, value, 'fine'].join(),
      ).replace('f1', 'value'),
    ],
    ['percentages', rows('A\tB\tC\tD\tvalue', (bits, value) => [...bits, `${100 * value}%`].join('\t'))],
    ['masks that lost their zeros', rows('mask,value', (bits, value) => `${Number(bits.join(''))},${value}`)],
    ['UTF-16', Buffer.from(`\ufeff${csvOf(PLANTED)}`, 'utf16le')],
  ])('reads as a table with %s', (_, content) => expect(pairsIn('s.csv', content)).toEqual(PLANTED));

  it('takes the columns that it is told, and a value that is only ever 0 or 1', () => {
    expect(pairsIn('s.csv', 'x,passed,y\n1,0,0\n0,1,0', { value: 'Passed', columns: ['y', 'x'] })).toEqual([
      ['01', 0],
      ['00', 1],
    ]);
    expect(pairsIn('s.csv', 'x,acc,y\n1,0,0\n0,1,0\n1,0.5,1\n0,-1,1').map(([, value]) => value)).toEqual([
      0, 1, 0.5, -1,
    ]);
  });

  it('reads JSON with a list or an object, repeats and gaps', () => {
    expect(pairsIn('s.json', { surface: Object.fromEntries(PLANTED) }).sort()).toEqual(PLANTED);
    expect(
      pairsIn('s.json', {
        surface: [
          ['00', [1, 2]],
          ['01', null],
          ['00', 3],
        ],
      }),
    ).toEqual([
      ['00', 1],
      ['00', 2],
      ['00', 3],
    ]);
  });

  it.each([
    ['s.csv', 'A,B,value\n0,0,1\n1,maybe,2\n1,1,3', /Line 3: B is “maybe”/],
    ['s.csv', 'A,B,value\n0,0,1\n1,-1,2\n1,1,3', /Line 3: B is “-1”/],
    ['s.csv', 'A,B,value\n0,0,1.5\n1,1,true', /Line 3: the value “true” is not a number/],
    ['s.csv', 'A,B,value\n0,0,1.5\n1,1,inf', /11, on line 3, is Infinity/],
    ['s.csv', 'A,B,value\n0,0,0,5\n1,1,0,7', /Line 2 has more cells/],
    ['s.csv', 'A;B;value\n0;0;1,234\n1;1;2,345', /could be 1234 or 1.234/],
    ['s.csv', 'A,B,acc,loss\n0,0,0.5,0.3\n1,1,0.6,0.2', /which column holds the value: acc, loss/],
    ['s.csv', 'A,A,value\n0,0,0.5', /column A is there twice/],
    ['s.csv', 'A,value\n0,0.5', /2 to 8 on\/off options, and this has 1/],
    ['s.csv', 'a,b,c,d,e,f,g,h,i,value\n0,0,0,0,0,0,0,0,0,0.5', /this has 9/],
    ['s.csv', '', /no rows/],
    ['s.json', '{"surface":{"00":0.1,"01":0.2,"\\u00300":0.3}}', /key .* is repeated/],
    ['s.json', '{"surface":[["00",0.1],["01",true]]}', /value of 01 is true/],
    ['s.json', '{"surface":[["00",0.1],["01","0.2"]]}', /value of 01 is "0.2"/],
    ['s.json', '{"surface":[["00",0.1],["01",NaN]]}', /value of 01 is NaN/],
    ['s.json', '{"d":2,"surface":[["000",0.1]]}', /"000" is not a mask/],
    ['s.json', '{"d":2,"surface":[[10,0.1]]}', /10 is not a mask/],
    ['s.json', '{"direction":"lower","surface":[["00",0.1]]}', /at direction/],
    ['s.json', '{"range":[0,1],"surface":[["00",7]]}', /00, 7, is outside the range/],
    ['s.json', '{"surface":[["00",0.1]', /not valid JSON/],
  ])('is refused with the cause: %s %j', (name, content, cause) => expect(() => pairsIn(name, content)).toThrow(cause));

  it.each([
    ['s.csv', 'x,y,comments,value\n0,0,0,0.5\n0,0,1,0.7', /column comments is not taken for an option/],
    ['s.csv', 'mask,x,y,value\n01,0,1,0.5\n10,1,1,0.7', /column mask does not agree/],
    ['s.csv', 'mask,A,B,value\n01,1,0,0.5\n10,0,1,0.7', /column mask does not agree/],
    ['s.csv', 'A,D,value\n0,1,0.5', /named D has the letter B/],
    ['s.csv', 'x,y,runtime\n0,1,0.5', /higher runtime is taken to be better/],
    ['s.json', '{"directon":"minimize","name":null,"surface":{"00":1}}', /no field directon/],
    ['s.json', '{"surface":{"00":1}}', /JSON has no columns/, { value: 'loss' }],
  ])('warns of what it may have misread: %s %j', (name, content, warning, reading = {}) => {
    expect(readSurface(fileWith(name, content), reading).warnings).toEqual([expect.stringMatching(warning)]);
  });

  it('letters its options as the masks beside them do', () => {
    const file = fileWith(
      's.csv',
      rows('z,mask,x,w,y,value', ([w, x, y, z], value) => [z, [w, x, y, z].join(''), x, w, y, value].join()),
    );
    const { options, warnings } = readSurface(file);
    expect([options.map(({ name }) => name).join(''), warnings]).toEqual(['wxyz', []]);
  });

  it('compares the outputs of the same seed, in whatever order the rows come, and after an export', async () => {
    const { api } = await newApi();
    const text =
      'A,B,seed,value,hash\n0,0,7,0.1,p\n0,0,10,0.2,q\n0,0,42,0.3,r\n0,1,42,0.3,r\n0,1,10,0.2,q\n1,1,7,0.9,s';
    const equivalences = [{ guard: 'A', guardValue: 0, inactive: 'B' }];
    const { rules } = await studyOf(api, fileWith('s.csv', text), { equivalences, direction: 'minimize' });
    expect(rules).toMatchObject([{ state: 'verified' }]);
    for (const name of ['out.csv', 'out.json']) {
      const { file } = await api.studies.save({ study: 's', out: path.join(folderWith(), name) });
      const again = await studyOf(api, file, { equivalences });
      expect([again.rules, again.study.direction]).toMatchObject([[{ state: 'verified' }], 'minimize']);
    }
  });

  it('has its rules checked against its hashes, since equal values prove nothing', async () => {
    const { api } = await newApi();
    const outputHashes = PLANTED.map(([mask]) => mask.replace(/01$/, '00'));
    const surface = { surface: PLANTED, equivalences: [RULE] };
    const stateWith = async (more) => (await studyOf(api, fileWith('s.json', { ...surface, ...more }))).rules[0].state;
    expect([await stateWith({ outputHashes }), await stateWith({})]).toEqual(['verified', 'unverified']);
    await expect(stateWith({ outputHashes: outputHashes.with(5, 'other') })).rejects.toThrow(
      /C=0 disables D” is rejected: 0100 and 0101/,
    );
    await expect(api.studies.edit({ study: 's', equivalences: [{ ...RULE, guardValue: 1 }] })).rejects.toThrow(
      /0010 and 0011/,
    );
    await expect(api.studies.edit({ study: 's', equivalences: [{ ...RULE, guard: 'G' }] })).rejects.toThrow(
      /from A to D/,
    );
    expect((await api.studies.list()).map(({ name, equivalences }) => [name, equivalences])).toEqual([
      ['s (2)', [RULE]],
      ['s', [RULE]],
    ]);
  });
});

describe('a study of a surface', () => {
  it('finds the planted effects, the reversal and the interactions', async () => {
    const { api } = await newApi();
    const { effects, interactions, best, next, study } = await studyOf(api, fileWith('s.csv', csvOf(PLANTED)));
    expect(effects.map(({ mean, reversal }) => [32 * mean.value, mean.basis, reversal])).toEqual([
      [1, 'measured', 'measured'],
      [-1, 'measured', 'measured'],
      [2.5, 'measured', null],
      [1.5, 'measured', null],
    ]);
    expect(interactions.map(({ options, value }) => `${options.join('')} ${32 * value}`)).toEqual([
      'AB -6',
      'AC 0',
      'AD 0',
      'BC 0',
      'BD 0',
      'CD 3',
    ]);
    expect([best, next]).toEqual([{ measured: { mask: '1011', value: 0.5, ties: 0 } }, null]);

    const { methods, scored } = await api.studies.curves({ study: study.id });
    const { metrics } = await api.studies.baseline({ surface: study.id, method: 'gp_grid', budget: 8 });
    expect(methods.find(({ method }) => method === 'gp_grid').points).toContainEqual({
      budget: 8,
      recovery: metrics.effectRecovery,
    });
    expect([scored, methods.map(({ points }) => points.at(-1).recovery)]).toEqual([32, [1, 1, 1, 1, 1]]);
  });

  it('says which effects lie within the noise of its repeats, and marks no reversal there', async () => {
    const means = surfaceOf(2, (a, b) => 100 - 20 * a + b * (a ? 1 : -1));
    const file = fileWith(
      's.csv',
      csvOf(
        means.flatMap(([mask, value]) => [
          [mask, value - 1],
          [mask, value + 1],
        ]),
        'A,B,latency',
      ),
    );
    const { noise, effects, best } = await studyOf((await newApi()).api, file, { direction: 'minimize' });
    expect(noise).toEqual({ sd: expect.closeTo(Math.SQRT2, 12), degrees: 4 });
    expect(effects[1].backgrounds[0]).toEqual({
      mask: '00',
      value: -1,
      basis: 'measured',
      margin: expect.closeTo(2.776445 * Math.SQRT2, 6),
      withinNoise: true,
    });
    expect([effects[0].mean.withinNoise, effects[1].reversal, best.measured]).toEqual([
      false,
      null,
      { mask: '10', value: 80, ties: 1 },
    ]);
  });

  it('predicts a missing cell, and no output lets that pass for a measurement', async () => {
    const { api } = await newApi();
    const pairs = surfaceOf(3, (a, b, c) => 200 + 30 * a + 20 * b + 10 * c).with(7, ['111', '']);
    const file = fileWith('s.csv', csvOf(pairs, '=cmd(),<img src=x>,plain,speed'));
    const report = await studyOf(api, file, { name: 'gap' });
    expect(report.warnings).toEqual(['Rows of 111 have no value. They are missing, not zero.']);
    expect(report.cells[7]).toMatchObject({ measured: null, predicted: expect.closeTo(260, -1) });
    expect(report).toMatchObject({ next: '111', best: { measured: { mask: '110' }, predicted: { mask: '111' } } });
    expect(report.effects[0].backgrounds.map(({ basis }) => basis)).toEqual([
      'measured',
      'measured',
      'measured',
      'predicted',
    ]);
    await expect(api.studies.baseline({ surface: file, method: 'gp_effect', budget: 2 })).rejects.toThrow(
      /no value for 1 configuration: 111/,
    );

    const saved = async (name) => (await api.studies.save({ study: 'gap', out: path.join(folderWith(), name) })).file;
    for (const name of ['out.csv', 'out.json']) {
      const again = await studyOf(api, await saved(name));
      expect([measuredIn(again), again.study.options]).toEqual([pairs.slice(0, 7), report.study.options]);
    }
    expect(fs.readFileSync(await saved('out.csv'), 'utf8')).toMatch(/^\ufeffA: =cmd\(\),B: <img src=x>,/);
    expect(fs.readFileSync(await saved('out.csv'), 'utf8')).toMatch(/\r\n1,1,1,,25\d\.\d+,predicted,,,maximize\r\n$/);
    const page = fs.readFileSync(await saved('out.html'), 'utf8');
    expect(page).toMatch(/<td>111<\/td><td>–<\/td><td><i>≈25\d/);
    expect(page).not.toMatch(/<img|<script|NaN/);
    await expect(api.studies.save({ study: 'gap', out: file, overwrite: true })).rejects.toThrow(/being read/);

    fs.writeFileSync(file, 'plain,<img src=x>,=cmd(),speed\n1,0,0,5\n1,1,1,7');
    expect(measuredIn(await api.studies.reload({ study: 'gap' }))).toEqual([
      ['001', 5],
      ['111', 7],
    ]);
    await expect(api.studies.reload({ study: 'gap', file: fileWith('s.csv', csvOf(PLANTED)) })).rejects.toThrow(
      /has the options A, B, C, D/,
    );
  });

  it('keeps its letters and rules when the columns move, and says what else a reloaded file has changed', async () => {
    const { api } = await newApi();
    await studyOf(api, fileWith('s.csv', csvOf(PLANTED, 'w,x,y,z,accuracy')), { equivalences: [RULE] });
    const surface = PLANTED.slice(1).map(([mask, value]) => [[...mask].reverse().join(''), value]);
    const equivalences = [
      { guard: 'y', guardValue: 0, inactive: 'z' },
      { guard: 'w', guardValue: 1, inactive: 'x' },
    ];
    const changed = { options: [...'zyxw'], utility: 'loss', direction: 'minimize', equivalences };
    const reload = (rows) =>
      api.studies.reload({ study: 's', file: fileWith('s.json', { ...changed, surface: rows }) });
    await expect(reload(surface)).rejects.toThrow(/is rejected/);
    const kept = surface.filter(([mask]) => !mask.endsWith('11'));
    const report = await reload(kept);
    expect([measuredIn(report), report.study.equivalences]).toEqual([PLANTED.slice(1, 12), [RULE]]);
    expect(report.warnings.join('\n')).toMatch(
      /says to minimize.*\n.*were accuracy, and are now loss.*\n.*“A=1 disables B” is not used.*\n.*no values of 0000, 1100/,
    );
  });

  it('counts configurations that a rule makes the same once, in the noise and in the estimator’s error', async () => {
    const { api } = await newApi();
    const runs = PLANTED.flatMap(([mask, value]) => [
      [mask, value - 1 / 64],
      [mask, value + 1 / 64],
    ]);
    const reportOn = (surface) => studyOf(api, fileWith('s.json', { surface, equivalences: [RULE] }));
    const all = await reportOn(runs);
    const distinct = await reportOn(runs.filter(([mask]) => !mask.endsWith('01')));
    expect([all.noise.degrees, all.leftOutMae]).toEqual([12, distinct.leftOutMae]);
  });

  it('has no predictions from one measurement', async () => {
    const { api } = await newApi();
    const report = await studyOf(api, fileWith('s.csv', 'A,B,value\n0,1,5'));
    expect(report).toMatchObject({ effects: [], next: '00', best: { measured: { mask: '01', value: 5 } } });
    expect(report.cells.map(({ predicted }) => predicted)).toEqual([null, null, null, null]);
    expect((await api.studies.render({ study: 's', format: 'html' })).text).not.toContain('NaN');
  });
});

it('scores a baseline from the command line, with no library, and refuses a bad batch', async () => {
  const user = newUser();
  const file = fileWith('s.json', { surface: PLANTED });
  const baseline = (...args) => user.run('effects', 'baseline', file, '--method', 'ridge_pair', '--json', ...args);
  const { bought, metrics } = JSON.parse((await baseline('--budget', 2, '--bought', '1000,0000,1000,0011')).stdout);
  expect([bought, Object.keys(metrics).join(' ')]).toEqual([
    ['1000', '0011'],
    'effectMae interactionMae gridMae effectRecovery regret selectedMask exactChoice nearOptimal strict',
  ]);
  const refused = async (...args) => Object.values(await baseline(...args)).join(' ');
  expect(await refused('--budget', 1, '--bought', '1000,0011')).toMatch(/^2 +error: The batch has 2 new masks/);
  expect(await refused('--budget', 15)).toMatch(/^2 +error: With 4 options the budget is from 0 to 14/);
  expect(fs.existsSync(user.library)).toBe(false);
});
