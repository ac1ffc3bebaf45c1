import fs from 'node:fs';
import path from 'node:path';
import { afterEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { parsePrintedValue } from '../../src-main/features/studies/sources/printed-value';
import { newApi } from '../support/api.js';
import { taskFolder } from '../rollouts/support.js';
import { newUser } from '../support/cli.js';
import { folderWith, writeFiles } from '../support/files.js';
import { fileWith, measuredIn } from './support.js';
import { sampleLibrary } from '../support/sample.js';

afterEach(() => vi.unstubAllEnvs());

const TWO = [{ name: 'a' }, { name: 'b' }];

describe('a printed value', () => {
  it.each([
    ['epoch 1\n\u001b[1m-2.5e-1\u001b[0m\r\n\n', undefined, -0.25],
    ['val_acc=0.1 acc=0.5\nacc: 75%, loss=3', 'acc', 0.75],
    ['{\n "dev": { "f1": 0.4 }\n}', 'dev.f1', 0.4],
    ['log\n{"loss": 2}\n{\'loss\': 1.5}\ndone', 'loss', 1.5],
  ])('is found in %j', (output, name, value) => expect(parsePrintedValue(output, '01', name)).toBe(value));

  it.each([
    ['', undefined, /printed nothing/],
    ['0.5\nDone', undefined, /“Done”, is not a number/],
    ['loss=0.5\nloss=nan', 'loss', /value of 01 is "nan"/],
    ['loss=1,234', 'loss', /"1,234"/],
    ['{"ok": true}', 'ok', /is true/],
    ['val_loss=3', 'loss', /no value named loss/],
  ])('is missing from %j', (output, name, cause) => expect(() => parsePrintedValue(output, '01', name)).toThrow(cause));
});

describe('a study of a command', () => {
  it('runs each configuration in a fresh sandboxed copy, leaves a failure missing, and checks rules by hash', async () => {
    const { api, library } = await newApi();
    const script = `[ ! -e used ] && [ ! -e ${library} ] && touch used || exit 9
[ "$CUTPOINT_MASK" = 110 ] && { echo 0; echo out of memory >&2; exit 3; }
echo "$1 $((CUTPOINT_OPTION_A * CUTPOINT_OPTION_B)) $CUTPOINT_OPTION_C" > out.txt
echo "took=$$ score=$((10 + \${1:-0} + CUTPOINT_OPTION_A * CUTPOINT_OPTION_B))"`;
    const task = taskFolder({ files: { 'workspace/run.sh': script } });
    const options = [{ name: 'five', flag: '5' }, { name: 'b' }, { name: 'c' }];
    const source = { kind: 'command', task, command: 'sh run.sh', options, value: 'score', output: 'out.txt' };
    const equivalences = [
      ['A', 'B'],
      ['B', 'C'],
    ].map(([guard, inactive]) => ({ guard, guardValue: 0, inactive }));
    await api.studies.create({ name: 's', source, equivalences });
    await expect(api.studies.run({ study: 's', masks: ['000', '2'] })).rejects.toThrow(/"2" is not a mask/);
    expect((await api.studies.get({ study: 's' })).measurements).toEqual([]);

    expect((await api.studies.run({ study: 's', budget: 1 })).measured).toBe(3);
    const report = await api.studies.run({ study: 's', parallel: 2 });
    expect(report.cells.map(({ measured }) => measured)).toEqual([10, 10, 10, 10, 15, 15, null, 16]);
    expect(report.cells[6].error).toMatch(/exited with 3[^]*out of memory/);
    expect(report.rules).toMatchObject([{ state: 'verified' }, { state: 'contradicted', disagree: ['000', '001'] }]);
    expect(report.warnings.join('\n')).toMatch(/B=0 disables C” is rejected[^]*110 gave no value/);
  });

  it('reuses a result only while nothing that could change it has changed', async () => {
    const { api } = await newApi();
    const task = taskFolder({ files: { 'workspace/base': '1' } });
    const data = folderWith({ more: '10' });
    vi.stubEnv('EXTRA', '100');
    const command = `echo $(($(cat base) + $(cat ${data}/more) + EXTRA + 1000 * CUTPOINT_REPEAT {flags}))`;
    const access = { allow: [data], variables: ['EXTRA'] };
    const measure = async (changes, order) => {
      const { study } = await api.studies.create({
        source: { kind: 'command', task, command, options: TWO, access, ...changes },
      });
      const { measurements } = await api.studies.run({ study: study.id, masks: ['10'], ...order });
      return measurements.map(({ value, origin = 'run' }) => `${value} ${origin}`).join();
    };
    expect(await measure()).toBe('1111 run');
    expect(await measure({ repeats: 2 })).toBe('1111 cache,2111 run');
    expect(await measure({}, { masks: ['01'] })).toBe('1111 run');
    expect(await measure({}, { fresh: true })).toBe('1111 run');
    expect(await measure({ options: [{ name: 'a', flag: '+ 5' }, TWO[1]] })).toBe('1116 run');
    expect(await measure({ command: `${command} # again` })).toBe('1111 run');
    writeFiles(task, { 'workspace/base': '2' });
    expect(await measure()).toBe('1112 run');
    writeFiles(data, { more: '20' });
    expect(await measure()).toBe('1122 run');
    vi.stubEnv('EXTRA', '200');
    expect(await measure()).toBe('1222 run');
    const { warnings } = await api.studies.run({ study: 'Small', masks: ['11'] });
    expect(warnings).toEqual([expect.stringContaining('changed between measurements')]);
  });

  it('finishes a fresh run that was stopped', async () => {
    const { api } = await newApi();
    const data = folderWith({ 'step.sh': 'echo 1' });
    const source = { kind: 'command', task: taskFolder(), options: TWO, access: { allow: [data] } };
    await api.studies.create({ name: 's', source: { ...source, command: `. ${data}/step.sh` } });
    await api.studies.run({ study: 's', budget: 0 });
    writeFiles(data, { 'step.sh': '[ $CUTPOINT_MASK = 00 ] || sleep 600; echo 2' });
    const stopped = api.studies.run({ study: 's', budget: 0, fresh: true }).catch(({ code }) => code);
    await expect
      .poll(async () => (await api.studies.get({ study: 's' })).cells[0].measured, { timeout: 60_000 })
      .toBe(2);
    expect([await api.studies.stop({ study: 's' }), await stopped]).toEqual([{ stopped: 1 }, 'cancelled']);
    writeFiles(data, { 'step.sh': 'echo 3' });
    expect(measuredIn(await api.studies.resume({ study: 's' })).join(' ')).toBe('00,2 11,3');
  });

  it('lets no old result stand in for a fresh run that failed', async () => {
    const { api } = await newApi();
    const source = { kind: 'command', task: taskFolder(), command: 'sleep 0.3; echo 1', options: TWO };
    await api.studies.create({ name: 'patient', source });
    await api.studies.create({ name: 'hasty', source: { ...source, minutes: 0.0001 } });
    const measured = async (study, fresh) => (await api.studies.run({ study, masks: ['00'], fresh })).measured;
    expect([
      await measured('patient'),
      await measured('hasty'),
      await measured('hasty', true),
      await measured('hasty'),
    ]).toEqual([1, 1, 0, 0]);
  });

  it('says that hashes of a bare value prove no rule', async () => {
    const { api } = await newApi();
    const equivalences = [{ guard: 'A', guardValue: 0, inactive: 'B' }];
    const warningsOf = async (command) => {
      const source = { kind: 'command', task: taskFolder(), command, options: TWO, value: 'f1' };
      const { study } = await api.studies.create({ source, equivalences });
      return (await api.studies.run({ study: study.id, masks: ['00', '01'] })).warnings;
    };
    expect(await warningsOf('echo f1=0.5')).toEqual([expect.stringContaining('prints only its value')]);
    expect(await warningsOf('echo 1 0 0 1; echo f1=0.5')).toEqual([]);
  });

  it('spends no budget on a command that never works, and refuses flags that have no place', async () => {
    const { api } = await newApi();
    const source = { kind: 'command', task: taskFolder(), command: 'false', options: TWO };
    await api.studies.create({ name: 's', source });
    const { measurements, measured } = await api.studies.run({ study: 's', budget: 2 });
    expect([measurements.map(({ mask }) => mask), measured]).toEqual([['00', '11'], 0]);
    const piped = { ...source, command: 'train | tail -1', options: [{ name: 'a', flag: '-x' }, TWO[1]] };
    await expect(api.studies.create({ source: piped })).rejects.toThrow(/Write \{flags\}/);
  });

  it('goes on after it was killed, and measures nothing twice', async () => {
    const user = newUser();
    const gate = folderWith();
    const { api } = await newApi(user.library);
    const command = `[ $CUTPOINT_MASK = 00 ] || [ $CUTPOINT_MASK = 11 ] || [ -e ${gate}/open ] || sleep 600; echo 1$CUTPOINT_MASK`;
    await user.json(
      'effects',
      'create',
      '--name',
      's',
      '--task',
      taskFolder(),
      '--command',
      command,
      '--option',
      'a',
      '--option',
      'b',
      '--allow',
      gate,
    );
    const { child, ended } = user.start('effects', 'run', 's', '--budget', 1);
    onTestFinished(() => child.kill('SIGKILL'));
    await expect
      .poll(() => api.studies.get({ study: 's' }), { timeout: 60_000 })
      .toMatchObject({ measured: 2, running: true });
    await expect(api.studies.run({ study: 's' })).rejects.toThrow(/is being run/);
    child.kill('SIGKILL');
    await ended;
    const stopped = await api.studies.get({ study: 's' });
    expect(stopped).toMatchObject({ running: false, plan: { budget: 1 } });

    fs.writeFileSync(path.join(gate, 'open'), '');
    const resumed = await user.json('effects', 'resume', 's');
    expect([measuredIn(resumed), resumed.plan]).toEqual([
      [
        ['00', 100],
        ['01', 101],
        ['11', 111],
      ],
      undefined,
    ]);
    expect(resumed.measurements.slice(0, 2)).toEqual(stopped.measurements);
  });
});

describe('a study of a suite', () => {
  const exists = (...names) => Object.fromEntries(names.map((name) => [name, { kind: 'exists', path: name }]));

  it('recovers a planted effect and a planted interaction', async () => {
    const { api } = await newApi();
    await api.suites.create({
      name: 'nightly',
      tasks: [{ task: taskFolder({ checks: exists('one', 'two', 'three', 'four') }) }],
    });
    const agent = fileWith(
      'agent.sh',
      `told=$(cat); touch one
case "$told" in *"Don't skip \\$two"*) grep -q skip "$CUTPOINT_INSTRUCTION" && touch two ;; esac
case "$1 $told" in --think*"seed stays 42"*) touch three four ;; esac`,
    );
    const options = [
      { name: 'tips', promptFile: fileWith('tips.md', "Don't skip $two.\n") },
      { name: 'thinking', flag: '--think' },
      { name: 'Background', background: true },
    ];
    const source = {
      kind: 'suite',
      suite: 'nightly',
      setup: { name: 'scripted', agent: 'command', command: `sh ${agent}` },
      options,
      metric: 'csr',
      repeats: 1,
    };
    await api.studies.create({ name: 's', source });
    expect((await api.studies.run({ study: 's', budget: 1 })).measured).toBe(3);
    const { effects, interactions, best } = await api.studies.run({ study: 's' });
    expect(effects[0].backgrounds.map(({ value, basis }) => `${value} ${basis}`)).toEqual(
      Array(4).fill('0.25 measured'),
    );
    expect(interactions.map(({ options, value }) => `${options.join('')} ${value}`)).toEqual([
      'AB 0',
      'AC 0',
      'BC 0.5',
    ]);
    expect(best).toEqual({ measured: { mask: '111', value: 1, ties: 0 } });
    expect((await api.suites.list()).map(({ name, rollouts }) => [name, rollouts.done])).toEqual([
      ['Study: s', 8],
      ['nightly', 0],
    ]);
  });

  it('warns that there is no Background to withhold, even a caller who does not wait', async () => {
    const { api } = await newApi();
    const task = taskFolder({ files: { 'instruction.md': '## Request\n\nMake done.txt.\n' } });
    await api.suites.create({ name: 'nightly', tasks: [{ task }] });
    const setup = { name: 'scripted', agent: 'command', command: 'true' };
    const options = [TWO[0], { name: 'Background', background: true }];
    const answers = [
      await api.studies.create({ name: 's', source: { kind: 'suite', suite: 'nightly', setup, options, repeats: 1 } }),
      await api.studies.run({ study: 's', masks: ['11'], detach: true }),
    ];
    for (const { warnings } of answers)
      expect(warnings).toContainEqual(expect.stringContaining('no Background to withhold'));
  });

  it('has no value where a rollout is ungraded or broke, and follows a person’s decision', async () => {
    const { api } = await newApi();
    await api.suites.create({
      name: 'nightly',
      tasks: [{ task: taskFolder({ checks: { ...exists('done'), good: { kind: 'person' } } }) }],
    });
    const setup = { name: 'scripted', agent: 'command', command: '[ $CUTPOINT_OPTION_A = 0 ] && touch done' };
    const { study } = await api.studies.create({
      source: { kind: 'suite', suite: 'nightly', setup, options: TWO, repeats: 1 },
    });
    const { cells, measured } = await api.studies.run({ study: study.id, budget: 0 });
    expect([measured, cells[0].error, cells[3].error]).toEqual([
      0,
      expect.stringContaining('ungraded'),
      expect.stringContaining('ended in an error'),
    ]);

    const [{ result }] = (await api.suites.get({ suite: study.source.suite })).rollouts;
    await api.results.decide({ id: result, item: 'good', verdict: 'pass', reason: 'It is.' });
    expect(measuredIn(await api.studies.get({ study: study.id }))).toEqual([['00', 1]]);
  });
});

it('gives the sample a recorded study, once, whose recording a real run repeats', async () => {
  const { api } = await newApi(await sampleLibrary());
  const { study } = await api.sample.open();
  const recorded = await api.studies.get({ study });
  expect(recorded).toMatchObject({ measured: 13, rules: [{ state: 'verified' }], warnings: [] });
  expect([new Set(recorded.measurements.map(({ origin }) => origin)), (await api.studies.list()).length]).toEqual([
    new Set(['recording']),
    1,
  ]);

  const { measurements } = await api.studies.run({ study, masks: ['1111'], repeats: 1, fresh: true });
  const [before, now] = [recorded.measurements, measurements].map((all) => all.find(({ mask }) => mask === '1111'));
  expect([now.value, now.hash, now.origin]).toEqual([before.value, before.hash, undefined]);
});
