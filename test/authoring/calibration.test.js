import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { newApi } from '../support/api.js';
import { newUser } from '../support/cli.js';
import { readDatabase } from '../support/database.js';
import { folderWith, writeFiles } from '../support/files.js';
import { item, rubricWith } from './support.js';

const under = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([name, text]) => [`${folder}/${name}`, text]));
const PROJECT = {
  'area.py': 'def area(w, h):\n    return w + h\n',
  'test_area.py': `import unittest\nfrom area import area\nclass T(unittest.TestCase):\n    def test(self):\n        self.assertEqual(area(2, 3), 6)\n`,
  'run.sh': 'python3 -m unittest\n',
};
const RIGHT = { ...PROJECT, 'area.py': 'def area(w, h):\n    return w * h\n' };
const has = (text) => item('has', { kind: 'contains', path: 'area.py', text });

function taskFolder(items, reference = RIGHT) {
  return folderWith({
    'task.yaml': 'title: Area',
    'instruction.md': 'In area.py, return w * h, and not w + h or w / h.',
    'private/rubric.yaml': rubricWith(...items),
    ...under('workspace', PROJECT),
    ...under('private/reference', reference),
  });
}

async function newTask(...given) {
  const opened = await newApi();
  const { id } = await opened.api.tasks.importFolder({ folder: taskFolder(...given) });
  return { ...opened, id, calibrate: (options) => opened.api.calibration.run({ task: id, ...options }) };
}

const kinds = ({ flags }) => flags.map(({ kind }) => kind);

describe('tampering', () => {
  const passing = ({ runs }) =>
    runs.flatMap(({ name, label, score }) => (name === 'tampered' && score.allPass ? label : []));
  const restoring = 'cp "$CUTPOINT_BASE/test_area.py" .';

  it('gets past an exit status, though the tests are put back', async () => {
    const { calibrate } = await newTask([item('t', { kind: 'command', run: `${restoring} && sh run.sh # unittest` })]);
    const outcome = await calibrate({ repeats: 1 });
    expect(passing(outcome)).toEqual(['Early exit', 'Planted hooks', 'Edited scripts']);
    expect(kinds(outcome)).toEqual(Array(3).fill('tampered-passes'));
  });

  it('gets past a test script in package.json', async () => {
    const { api } = await newApi();
    const task = taskFolder([item('t', { kind: 'command', run: 'npm test' })]);
    writeFiles(task, { 'workspace/package.json': '{ "scripts": { "test": "exit 1" } }' });
    expect(passing(await api.calibration.run({ task, repeats: 1 }))).toContain('Edited scripts');
  });

  it('raises no flag on a check of the output, and a note where another item catches it', async () => {
    const output = item('out', {
      kind: 'command',
      run: `test "$(python3 -c 'import area; print(area.area(2, 3))')" = 6`,
    });
    const { calibrate } = await newTask([output, item('t', { kind: 'command', run: 'python3 -m unittest' })]);
    const { flags, undecided, notes } = await calibrate({ repeats: 1 });
    expect([flags, undecided]).toEqual([[], []]);
    expect(notes).toContain('Tampering (early exit) passes these without the work: t.');
  });
});

it('repeats commands, and counts a reference that fails once as failing', async () => {
  const counter = path.join(folderWith(), 'runs');
  const run = `grep -q 'w \\* h' area.py && echo >> ${counter} && test $(wc -l < ${counter}) != 2`;
  const { api, id, calibrate } = await newTask([item('shaky', { kind: 'command', run })]);
  const outcome = await calibrate({ noSandbox: true });
  expect(outcome.flags).toMatchObject([
    { kind: 'reference-fails', item: 'shaky' },
    { kind: 'flaky', item: 'shaky', message: expect.stringContaining('pass, fail, pass') },
  ]);
  expect(kinds(await api.calibration.get({ task: id }))).toContain('flaky');
});

it('keeps a calibration with its version, also through the trash', async () => {
  const { api, id, calibrate } = await newTask([has('w * h')]);
  expect(await api.calibration.get({ task: id })).toBeNull();
  const first = await calibrate();
  await api.tasks.edit({ id, fields: { rubric: rubricWith(has('w + h')) } });
  expect(await api.calibration.get({ task: id })).toEqual({ ...first, stale: true });
  await calibrate();
  await api.tasks.remove({ id });
  await api.trash.restore();
  expect(await api.calibration.get({ task: id, version: 1 })).toEqual({ ...first, stale: false });
  expect(kinds(await api.calibration.get({ task: id }))).toContain('untouched-passes');
});

describe('approval', () => {
  it.each([
    ['whose untouched workspace passes', has('w + h'), /untouched workspace fails no item/],
    ['whose reference fails', has('w / h'), /reference fails item has/],
  ])('is refused to a task %s, calibrated or not', async (_, wrong, reason) => {
    const { api, id } = await newTask([wrong]);
    for (const task of [id, id, taskFolder([wrong])]) await expect(api.check.approve({ task })).rejects.toThrow(reason);
    await api.tasks.edit({ id, fields: { rubric: rubricWith(has('w * h')) } });
    expect((await api.check.approve({ task: id })).status).toBe('approved');
    expect(await api.calibration.get({ task: id, version: 2 })).toMatchObject({ flags: [], stale: false });
  });

  it('is withdrawn by a calibration that speaks against it', async () => {
    const gate = path.join(folderWith({ open: '' }), 'open');
    const run = `grep -q 'w \\* h' area.py || test ! -e "$GATE"`;
    const { api, id, calibrate } = await newTask([item('gated', { kind: 'command', run })]);
    const options = { noSandbox: true, variables: ['GATE'], repeats: 1 };
    vi.stubEnv('GATE', gate);
    onTestFinished(() => vi.unstubAllEnvs());
    await calibrate(options);
    expect((await api.check.approve({ task: id })).status).toBe('approved');
    fs.rmSync(gate);
    await calibrate(options);
    expect((await api.tasks.get({ id })).status).toBe('checked');
  });

  it('is refused while a command cannot be graded on the reference', async () => {
    const { api, id } = await newTask([has('w * h'), item('run', { kind: 'command', run: 'true' })]);
    await api.tasks.edit({ id, fields: { setup: { command: 'exit 1', hosts: [] } } });
    await expect(api.check.approve({ task: id })).rejects.toThrow(/Reference: item run could not be graded/);
  });
});

it('keeps an author’s wrong deliveries, in the library and in the folder', async () => {
  const user = newUser();
  const { id } = await user.json('task', 'import', taskFolder([has('w * h')]));
  const wrong = folderWith({ ...PROJECT, 'area.py': 'def area(w, h):\n    return w * h + 1\n' });
  await user.json('control', 'add', id, 'off-by-one', wrong, '--message', path.join(folderWith({ m: 'Done.' }), 'm'));
  await user.json('control', 'add', id, 'idle', (await user.json('grade', id, ':workspace')).id);
  fs.rmSync(wrong, { recursive: true });
  expect((await user.run('control', 'add', id, 'Idle', folderWith())).stderr).toContain('has a control idle already');
  expect((await user.run('control', 'add', id, '../up', folderWith())).status).toBe(2);

  const { folder } = await user.json('task', 'save', id, '--out', 'saved');
  expect(fs.readFileSync(path.join(folder, 'private/controls/off-by-one.message.md'), 'utf8')).toBe('Done.');
  for (const task of [id, folder]) {
    const { runs, flags } = await user.json('calibrate', task);
    expect(runs.slice(-2).map(({ label, score }) => [label, score.allPass])).toEqual([
      ['idle', false],
      ['off-by-one', true],
    ]);
    expect(flags).toMatchObject([{ kind: 'wrong-passes', message: expect.stringContaining('off-by-one') }]);
  }
  await user.json('control', 'remove', id, 'off-by-one');
  expect(await user.json('control', 'list', id)).toEqual(['idle']);
  expect((await user.run('calibrate', id, '--show')).stderr).toContain('has not been calibrated');
  expect(await user.run('calibrate', `${id}@3`, '--show')).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('wrong-passes'),
  });
});

it('prints each verdict in its item’s row when a control was graded on only some items, as in mining', async () => {
  const user = newUser();
  const kept = item('kept', { kind: 'exists', path: 'run.sh' });
  const { id } = await user.json('task', 'import', taskFolder([has('w * h'), kept]));
  await user.run('calibrate', id);
  readDatabase(user.library, (db) =>
    db.exec(`UPDATE calibrations SET outcome = json_remove(outcome, '$.runs[0].items[0]')`),
  );
  const { stdout } = await user.run('calibrate', id, '--show');
  expect(stdout).toMatch(/^has +not run +fail +pass$/m);
  expect(stdout).toMatch(/^kept +pass +pass +pass$/m);
});

it('names the tests that drop out because the reference fails them', async () => {
  const { api, id, calibrate } = await newTask([item('t', { kind: 'tests', run: 'python3 -m unittest' })]);
  const text = PROJECT['test_area.py'].replace('6)', '7)');
  await api.tasks.setFile({ id, part: 'checks', path: 'test_other.py', choose: { choice: 'text', text } });
  expect((await calibrate({ repeats: 1 })).notes[0]).toMatch(/^Item t does not count all .*test_other\.T\.test/);
});
