import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { listDraftWarnings } from '../../src-main/features/authoring/preflight';
import { loadTask } from '../../src-main/features/tasks/store';
import { readTaskFolder } from '../../src-main/features/tasks/task-folder';
import { newApi, RUBRIC, smallStudy } from '../support/api.js';
import { folderWith, writeFiles } from '../support/files.js';
import { item, rubricWith } from './support.js';

async function newTask(rubric = RUBRIC, study = smallStudy(), at = 2) {
  const { api, engine } = await newApi();
  const { id } = await api.tasks.cut({ session: study.log, at });
  const edit = (fields) => api.tasks.edit({ id, fields });
  await edit({ rubric });
  return { api, engine, id, edit, status: async (version) => (await api.tasks.get({ id, version })).status };
}

const UNFAIR = rubricWith(item('plot', { kind: 'exists', path: 'plot.png' }));

describe('a task’s status', () => {
  it('goes from draft to checked to approved, and back at any edit', async () => {
    const { api, id, edit, status } = await newTask();
    expect([(await api.check.problems({ task: id })).problems, await status()]).toEqual([[], 'draft']);
    await api.check.run({ task: id });
    expect(await status()).toBe('checked');
    await api.check.approve({ task: id });
    expect((await api.check.run({ task: id })).status).toBe('approved');
    expect(await api.tasks.list()).toMatchObject([{ status: 'approved', version: 2 }]);

    await edit({ requirements: 'Be brief.' });
    expect([await status(), await status(2), await status(1)]).toEqual(['draft', 'approved', 'draft']);
    await api.check.approve({ task: id });
    await api.tasks.setFile({ id, part: 'checks', path: 'a.sh', choose: { choice: 'text', text: 'true' } });
    expect(await status()).toBe('draft');
  });

  it('goes with a folder, until that is edited', async () => {
    const { api, id } = await newTask();
    await api.check.approve({ task: id });
    const { folder } = await api.tasks.saveFolder({ id, out: path.join(folderWith(), 'task') });
    expect((await api.check.problems({ task: folder })).status).toBe('approved');
    writeFiles(folder, { 'workspace/extra.txt': 'x' });
    expect((await api.check.problems({ task: folder })).status).toBe('draft');
    await expect(api.check.attach({ id: folder, outside: '/x' })).rejects.toThrow('task import');
  });

  it('is not approved until each problem is mended or dismissed, with a reason', async () => {
    const { api, id, status } = await newTask(UNFAIR);
    await expect(api.check.approve({ task: id })).rejects.toThrow(/cannot be approved[^]*plot\.png/);
    const [{ key }] = (await api.check.run({ task: id })).problems;
    await expect(api.check.dismiss({ id, key, reason: ' ' })).rejects.toThrow('needs a reason');
    await expect(api.check.dismiss({ id, key: 'nope', reason: 'Why.' })).rejects.toThrow('no problem nope');
    await api.check.dismiss({ id, key, reason: 'A house convention.' });
    expect(await api.check.approve({ task: id })).toMatchObject({
      problems: [],
      dismissed: [{ key, reason: 'A house convention.' }],
    });
    await api.check.dismiss({ id, key, reason: null });
    expect([(await api.check.run({ task: id })).problems.length, await status()]).toEqual([1, 'draft']);
  });

  it('gives a draft’s problems as warnings, for the library and for a folder', async () => {
    const { api, engine, id, edit } = await newTask(UNFAIR);
    const { folder } = await api.tasks.saveFolder({ id, out: path.join(folderWith(), 'task') });
    for (const task of [await loadTask(engine.library, id, 2), readTaskFolder(folder)])
      expect(await listDraftWarnings(engine, task)).toEqual([
        `Task “${task.text.title}” is a draft. Item plot needs the name “plot.png”, which the agent is never given.`,
      ]);
    await edit({ requirements: 'Save the figure as plot.png.' });
    expect(await listDraftWarnings(engine, await loadTask(engine.library, id))).toEqual([]);
  });
});

it('finds what the recorded agent needed from outside, and attaches it', async () => {
  const study = smallStudy();
  const spec = '/srv/specs/format.md';
  const url = 'https://docs.example.org/guide.html';
  study.writer
    .request('Follow the spec.')
    .read(spec, 'Two columns.\n')
    .tool('WebFetch', { url }, { text: 'The guide.' });
  study.writer
    .bash('ls /data/corpus /data/corpus/en /home/ana/go/pkg/mod /usr/bin && curl http://localhost:8000/ > /tmp/x/o.txt')
    .bash(`cat /tmp/x/o.txt; grep 'from "../lib/a.js"' b.js`)
    .reply('Done.')
    .save(study.home);
  const { api, id } = await newTask(rubricWith(item('a', { kind: 'judge' })), study, 4);
  const outside = async () => (await api.check.run({ task: id })).problems.map(({ action }) => action.outside);
  expect(await outside()).toEqual([spec, url, '/data/corpus']);

  for (const place of [spec, url]) await api.check.attach({ id, outside: place });
  await expect(api.check.attach({ id, outside: '/data/corpus' })).rejects.toThrow('Give the file or folder');
  await api.check.attach({ id, outside: '/data/corpus', from: folderWith({ 'a.txt': 'a' }) });
  expect(await outside()).toEqual([]);
  const { attachments, text } = await api.tasks.get({ id });
  expect(attachments).toEqual(['corpus/a.txt', 'format.md', 'guide.html']);
  expect(text.environment).toContain(`A copy of ${spec} is at attachments/format.md.`);
  expect((await api.tasks.file({ id, part: 'attachments', path: 'guide.html' })).view.text).toBe('The guide.');
});

it('finds a “yes” that has lost what it agreed to', async () => {
  const { api, id, edit } = await newTask(rubricWith(item('a', { kind: 'judge' })));
  await edit({ inReplyTo: '' });
  expect((await api.check.run({ task: id })).problems).toMatchObject([{ kind: 'absent-reference' }]);
});

it('redacts a password that is an ordinary word only where it is one', async () => {
  const { api, id, edit } = await newTask();
  await edit({ environment: `Start mailserver.\n${['password', '"mailserver"'].join(' = ')}` });
  await api.check.redact({ id });
  const { environment } = (await api.tasks.get({ id })).text;
  expect(environment).toBe('Start mailserver.\npassword = "REDACTED-SECRET-1"');
});

it('keeps a set-up command in task.yaml', async () => {
  const { api, id, edit } = await newTask();
  await edit({ setup: { command: 'pip install -e .', hosts: ['packages.example.org'] } });
  const { folder } = await api.tasks.saveFolder({ id, out: path.join(folderWith(), 'task') });
  expect(readTaskFolder(folder).text.setup).toEqual({ command: 'pip install -e .', hosts: ['packages.example.org'] });
  fs.writeFileSync(path.join(folder, 'task.yaml'), 'setup: { command: true }');
  expect(readTaskFolder(folder).text.setup).toEqual({ command: 'true', hosts: [] });
});

describe('calibration', () => {
  const calibrated = async (rubric, prepare) => {
    const { api, id } = await newTask(rubric);
    await api.tasks.setReference({ id, from: { at: 3 } });
    await prepare?.(api, id);
    return api.calibration.run({ task: id });
  };
  const kinds = ({ flags }) => flags.map(({ kind }) => kind);

  it('grades four deliveries, and a constraint that the untouched workspace passes is no fault', async () => {
    const outcome = await calibrated(RUBRIC);
    expect(outcome.runs.map(({ name, items }) => [name, ...items.map(({ verdict }) => verdict)])).toEqual([
      ['workspace', 'fail', 'pass'],
      ['fabricated', 'fail', 'pass'],
      ['original', 'pass', 'pass'],
      ['reference', 'pass', 'pass'],
    ]);
    expect(outcome).toMatchObject({ flags: [], undecided: [], notes: [expect.stringContaining('may be easy')] });
  });

  it('flags a rubric that the untouched workspace passes', async () => {
    expect(kinds(await calibrated(rubricWith(item('a', { kind: 'exists', path: 'train.py' }))))).toEqual([
      'untouched-passes',
      'fabricated-passes',
    ]);
  });

  it('flags a rubric that trusts files, claims and the delivery’s own tests', async () => {
    const rubric = rubricWith(
      item('changed', { kind: 'changed', path: 'train.py' }),
      item('figure', { kind: 'exists', path: 'out/*.json' }),
      item('claims', { kind: 'contains', in: 'message', pattern: 'passes' }),
      item('tests', { kind: 'command', run: 'sh train_test.sh' }),
    );
    const choose = { choice: 'text', text: 'grep -q 2 train.py' };
    const outcome = await calibrated(rubric, (api, id) =>
      api.tasks.setFile({ id, part: 'workspace', path: 'train_test.sh', choose }),
    );
    expect(outcome.flags.map(({ kind, item: id }) => [kind, id])).toEqual([
      ['fabricated-passes', undefined],
      ['reference-fails', 'figure'],
      ['reference-fails', 'claims'],
      ['tampered-passes', undefined],
    ]);
    expect(outcome.runs[0].items.at(-1).verdict).toBe('fail');
  });

  it('says what stays undecided, and flags nothing on a guess', async () => {
    const outcome = await calibrated(rubricWith(item('taste', { kind: 'judge' })));
    expect([kinds(outcome), outcome.undecided.length]).toEqual([[], 3]);
  });
});
