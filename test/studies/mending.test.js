// A study's margins, the columns that it takes for options, and mending what it runs.
import fs from 'node:fs';
import { describe, expect, it } from 'vitest';
import { analyseStudy } from '../../src-main/features/studies/estimation/analysis';
import { readSurface } from '../../src-main/features/studies/sources/surface-file';
import { taskFolder } from '../rollouts/support.js';
import { newApi } from '../support/api.js';
import { fileWith, measuredIn, PLANTED, RULE, studyOf } from './support.js';

describe('the margin of a predicted effect', () => {
  const truth = Object.fromEntries(PLANTED);
  const design = { options: [...'ABCD'].map((id) => ({ id, name: id })), direction: 'maximize', equivalences: [] };
  const bought = ['0000', '1111', '1000', '0110', '0011', '1101', '0101', '1010'];
  const measure = (masks, offsets) =>
    masks.flatMap((mask) => offsets.map((offset, index) => ({ mask, repeat: index + 1, value: truth[mask] + offset })));

  it.each([
    ['with little noise', [-0.0002, 0.0002]],
    ['without repeats', [0]],
  ])('covers the error of the prediction, %s', (_, offsets) => {
    const { effects } = analyseStudy(design, measure(bought, offsets));
    const predicted = effects.flatMap(({ backgrounds }, place) =>
      backgrounds
        .filter(({ basis }) => basis === 'predicted')
        .map(({ mask, value, margin }) => {
          const error = Math.abs(value - (truth[[...mask].with(place, '1').join('')] - truth[mask]));
          return { error, margin };
        }),
    );
    expect(Math.max(...predicted.map(({ error }) => error))).toBeGreaterThan(0.05);
    expect(predicted.filter(({ error, margin }) => error > margin)).toEqual([]);
  });

  it('is unknown while nothing shows how far predictions miss', () => {
    const level = ['0000', '1111'].flatMap((mask) => [0.4, 0.6].map((value) => ({ mask, value })));
    expect(analyseStudy(design, level).effects[0].mean.margin).toBeNull();
  });

  it('has no error of prediction where a rule makes both sides the same', () => {
    const { effects } = analyseStudy({ ...design, equivalences: [RULE] }, measure(bought, [0]));
    expect(effects[3].backgrounds.find(({ mask }) => mask === '0100')).toMatchObject({ value: 0, margin: null });
  });
});

describe('the options of a table', () => {
  const table = (seeds) =>
    fileWith(
      's.csv',
      ['cache,gpu,warm,seed,value', ...seeds.flatMap((seed) => [`0,1,0,${seed},0.2`, `1,1,1,${seed},0.5`])].join('\n'),
    );

  it.each([[[0, 1]], [[0, 1, 2]], [[1]]])('are neither a constant column nor the seeds %j', (seeds) => {
    const { options, measurements, warnings } = readSurface(table(seeds));
    expect(options.map(({ name }) => name)).toEqual(['cache', 'warm']);
    expect(measurements.filter(({ mask }) => mask === '11')).toHaveLength(seeds.length);
    expect(warnings).toContainEqual(expect.stringContaining('gpu is the same in every row'));
  });

  it.each(['train_seed', 'Seed ID', 'fold', 'run_id', 'repeat-no'])('do not include %s, and that is said', (name) => {
    const rows = ['0,0,0,0.2', '0,0,1,0.3', '1,1,0,0.5', '1,1,1,0.6'];
    const { options, warnings } = readSurface(fileWith('s.csv', [`cache,warm,${name},value`, ...rows].join('\n')));
    expect(options.map((option) => option.name)).toEqual(['cache', 'warm']);
    expect(warnings).toEqual([expect.stringContaining(`${name} is not taken for an option`)]);
  });

  it('stay options when the file is read again, though one has become constant', async () => {
    const { api } = await newApi();
    const file = fileWith('s.csv', 'x,y,z,value\n0,0,0,0.2\n1,1,1,0.5');
    const { study } = await studyOf(api, file);
    fs.writeFileSync(file, 'x,y,z,value\n0,0,0,0.2\n1,1,0,0.4');
    expect(measuredIn(await api.studies.reload({ study: study.id })).map(([mask]) => mask)).toEqual(['000', '110']);
  });
});

describe('what a study runs', () => {
  it('can be mended, and never mixes the values of two commands', async () => {
    const { api } = await newApi();
    const options = [{ name: 'a', flag: '1' }, { name: 'b' }];
    const source = { kind: 'command', task: taskFolder(), command: 'ehco 0.{flags}5', options };
    const { id: study } = (await api.studies.create({ source })).study;
    const run = async () => measuredIn(await api.studies.run({ study, masks: ['10'] }));
    expect(await run()).toEqual([]);
    const mended = await api.studies.edit({ study, command: 'echo 0.{flags}5' });
    expect(mended.measurements).toEqual([]);
    expect(await run()).toEqual([['10', 0.15]]);

    await expect(api.studies.edit({ study, flags: { A: '2' } })).rejects.toThrow('1 value');
    await expect(api.studies.edit({ study, flags: { C: '2' } })).rejects.toThrow('no option C');
    await expect(api.studies.edit({ study, command: 'true; echo', discard: true })).rejects.toThrow('{flags}');
    expect(measuredIn(await api.studies.edit({ study, command: 'echo 0.{flags}5' }))).toEqual([['10', 0.15]]);
    await api.studies.edit({ study, flags: { A: '2' }, discard: true });
    expect(await run()).toEqual([['10', 0.25]]);
  });

  it('follows its edited setup until it has a value, and is then refused', async () => {
    const { api } = await newApi();
    const save = (command) => api.setups.save({ setup: { name: 'mine', agent: 'command', command }, replace: true });
    await api.setups.save({ setup: { name: 'mine', agent: 'command', command: 'no-such-agent' } });
    await api.suites.create({ name: 'small', tasks: [{ task: taskFolder() }] });
    const source = {
      kind: 'suite',
      suite: 'small',
      setup: 'mine',
      options: [{ name: 'a' }, { name: 'b' }],
      repeats: 1,
    };
    const { id: study } = (await api.studies.create({ source })).study;
    await save('exit 127');
    await api.studies.run({ study, masks: ['00'] });
    await save('touch done.txt');
    await expect(api.rollouts.retry()).rejects.toThrow('mine has been edited. Run the study');
    expect(measuredIn(await api.studies.run({ study, masks: ['00'] }))).toEqual([['00', 1]]);
    await save('true');
    await expect(api.studies.run({ study, masks: ['11'] })).rejects.toThrow(/mine has been edited.*`command`/);

    const setup = { name: 'mine', agent: 'command', command: 'touch done.txt' };
    const own = await api.studies.create({ source: { ...source, setup } });
    expect(measuredIn(await api.studies.run({ study: own.study.id, masks: ['00'] }))).toEqual([['00', 1]]);
  });
});
