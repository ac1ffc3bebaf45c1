import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { unpackTree } from '../../src-main/features/replay/shared/file-tree';
import { ClaudeLog } from '../support/claude-log.js';
import { folderWith, readFiles, writeFiles } from '../support/files.js';
import { AT_CUT, cutInsideWrite, newApi, RUBRIC, rubricOf, smallStudy } from '../support/api.js';

const newFolder = () => path.join(folderWith(), 'task');
const verdicts = ({ items }) => Object.fromEntries(items.map(({ id, verdict }) => [id, verdict]));
const text = (content) => ({ choice: 'text', text: content });

async function withTask() {
  const opened = await newApi();
  const study = smallStudy();
  const { id } = await opened.api.tasks.cut({ session: study.log, at: 2 });
  await opened.api.tasks.edit({ id, fields: { rubric: RUBRIC } });
  const save = async (version) => (await opened.api.tasks.saveFolder({ id, version, out: newFolder() })).folder;
  return { ...opened, ...study, id, save };
}

describe('cutting', () => {
  it('makes the folder of the design, with nothing from after the cut outside private/', async () => {
    const { save } = await withTask();
    const folder = await save();
    const files = readFiles(folder);
    expect(readFiles(path.join(folder, 'workspace'))).toEqual(AT_CUT);
    expect(readFiles(path.join(folder, 'private/original'))).toEqual({ ...AT_CUT, 'train.py': 'print(2)\n' });
    expect(files['instruction.md']).toBe(
      '## Background\n\n- Never change the seed. (request 1)\n\n' +
        '## In reply to\n\n> It prints 1. Shall I make it print 2?\n\n## Request\n\nyes\n',
    );
    expect(files['private/rubric.yaml']).toBe(RUBRIC);
    expect(files['private/original.message.md']).toBe('It prints 2 now.');
    const provenance = JSON.parse(files['private/provenance.json']);
    expect(provenance).toMatchObject({ cut: { request: 2 }, original: { commands: ['cat train.py'] } });
    expect(provenance.files.map((file) => file.path)).toEqual(Object.keys(AT_CUT));
  });

  it('turns pasted images into attachments, and names them in the instruction', async () => {
    const { api } = await newApi();
    const image = (media_type, bytes) => ({
      type: 'image',
      source: { type: 'base64', media_type, data: Buffer.from(bytes).toString('base64') },
    });
    const content = [
      { type: 'text', text: 'Match these.' },
      image('image/png', [137, 80, 0]),
      image('image/jpeg', [255, 216]),
    ];
    const log = new ClaudeLog().user(content, { promptSource: 'typed' }).reply('Done.').save();
    const { folder } = await api.tasks.cut({ session: log, at: 1, out: newFolder() });
    expect(readFiles(path.join(folder, 'attachments'), 'hex')).toEqual({
      'image-1.png': '895000',
      'image-2.jpg': 'ffd8',
    });
    expect(readFiles(folder)['instruction.md']).toContain('attachments/image-1.png, attachments/image-2.jpg');
  });

  it('refuses a cut inside a write and leaves no task, until the file is decided', async () => {
    const { api } = await newApi();
    const log = cutInsideWrite();
    const out = newFolder();
    await expect(api.tasks.cut({ session: log, at: 2, out })).rejects.toMatchObject({
      code: 'cut-refused',
      message: expect.stringContaining('half.txt'),
    });
    expect([await api.tasks.list(), fs.existsSync(out)]).toEqual([[], false]);

    const [{ id: session }] = await api.sessions.list();
    await api.workspace.decide({ session, at: 2, path: 'half.txt', choose: text('wh'), note: 'from memory' });
    const { id } = await api.tasks.cut({ session, at: 2, out });
    expect(readFiles(path.join(out, 'workspace'))).toEqual({ 'half.txt': 'wh' });
    const { provenance } = await api.tasks.get({ id });
    expect(provenance.decisions).toEqual([{ path: 'half.txt', decision: 'supplied', note: 'from memory' }]);
  });

  it('leaves no task if its folder cannot be written', async () => {
    const { api } = await newApi();
    const out = path.join(folderWith({ file: '' }), 'file', 'task');
    await expect(api.tasks.cut({ session: smallStudy().log, at: 2, out })).rejects.toMatchObject({ code: 'bad-input' });
    expect(await api.tasks.list()).toEqual([]);
  });

  it('keeps a task whole once its session, log and project are gone, in a sound repository', async () => {
    const { api, library, project, home, save } = await withTask();
    await api.sessions.remove({ id: (await api.sessions.list())[0].id });
    for (const folder of [project, home]) fs.rmSync(folder, { recursive: true });
    expect(readFiles(path.join(await save(), 'workspace'))).toEqual(AT_CUT);
    execFileSync('git', ['--git-dir', path.join(library, 'objects.git'), 'fsck', '--strict'], { stdio: 'pipe' });
  });
});

describe('versions', () => {
  it('never change, whatever is done to the draft', async () => {
    const { api, id, save } = await withTask();
    expect(await api.tasks.seal({ id })).toEqual({ version: 2 });
    const before = readFiles(await save(2));

    await api.tasks.edit({
      id,
      fields: { title: 'Another', background: [], rubric: rubricOf({ a: { kind: 'person' } }) },
    });
    await api.tasks.setFile({ id, part: 'workspace', path: 'README.md', choose: { choice: 'drop' } });
    await api.tasks.setFile({ id, part: 'checks', path: 'check.sh', choose: text('true') });
    await api.tasks.setReference({ id, from: { at: 4 } });
    expect((await api.tasks.get({ id })).version).toBeUndefined();
    expect(await api.tasks.seal({ id })).toEqual({ version: 3 });
    expect(await api.tasks.seal({ id })).toEqual({ version: 3 });

    expect(readFiles(await save(2))).toEqual(before);
    const after = readFiles(await save(3));
    expect(after).toMatchObject({ 'private/checks/check.sh': 'true', 'private/reference/notes.md': 'Seed 42.\n' });
    expect(Object.keys(after).filter((name) => name.endsWith('README.md'))).toEqual([]);
  });

  it('are named by the results that graded them', async () => {
    const { api, id } = await withTask();
    const first = await api.results.grade({ task: id, delivery: 'original' });
    await api.tasks.edit({ id, fields: { rubric: rubricOf({ notes: { kind: 'exists', path: 'notes.md' } }) } });
    const second = await api.results.grade({ task: id, delivery: 'original' });
    const again = await api.results.grade({ task: id, version: first.version, delivery: 'original' });
    expect([first, second, again].map((result) => [result.version, verdicts(result)])).toEqual([
      [2, { 'prints-two': 'pass', seed: 'pass' }],
      [3, { notes: 'fail' }],
      [2, { 'prints-two': 'pass', seed: 'pass' }],
    ]);
    expect((await api.results.list({ task: id })).map((result) => result.id)).toEqual([again.id, second.id, first.id]);
  });

  it('cannot hold a broken rubric, which the draft keeps as typed', async () => {
    const { api, id } = await withTask();
    await api.tasks.edit({ id, fields: { rubric: 'items:\n  - id: [' } });
    await expect(api.tasks.seal({ id })).rejects.toMatchObject({ code: 'bad-rubric' });
    expect(await api.tasks.get({ id })).toMatchObject({
      text: { rubric: 'items:\n  - id: [' },
      versions: [{ version: 1 }],
    });
  });

  it('lose neither of two edits made at once', async () => {
    const { api, id } = await withTask();
    await Promise.all(
      ['a', 'b'].map((name) => api.tasks.setFile({ id, part: 'checks', path: name, choose: text(name) })),
    );
    expect((await api.tasks.get({ id })).checks).toEqual(['a', 'b']);
  });
});

describe('a task’s files', () => {
  it('are not read to show the task or to edit its text', async () => {
    const { api, engine, id } = await withTask();
    const read = vi.spyOn(engine.library.objects, 'readBlob');
    await api.tasks.edit({ id, fields: { title: 'Another' } });
    expect((await api.tasks.get({ id })).changes.original).toEqual([{ path: 'train.py', change: 'changed' }]);
    const contents = read.mock.results.map(({ value }) => value.toString());
    expect(contents.filter((content) => Object.values(AT_CUT).includes(content))).toEqual([]);
  });

  it('keep the agent’s folder where the author supplies a file of that name', async () => {
    const { api, id, save } = await withTask();
    await api.tasks.setReference({ id, from: { folder: folderWith({ 'out/a.txt': 'a' }) } });
    await api.tasks.setFile({ id, part: 'workspace', path: 'out', choose: text('file') });
    expect(readFiles(await save())).toMatchObject({ 'workspace/out': 'file', 'private/reference/out/a.txt': 'a' });
  });

  it.each(['attachments', 'checks'])('come back to the %s with their bytes and mode, or say why not', async (part) => {
    const { api, id, save } = await withTask();
    const bytes = Buffer.from([0, 255, 254, 10]);
    const target = { id, part, path: 'tool' };
    const file = path.join(folderWith(), 'tool');
    fs.writeFileSync(file, bytes, { mode: 0o755 });
    await api.tasks.setFile({ ...target, choose: { choice: 'file', file } });
    const drop = () => api.tasks.setFile({ ...target, choose: { choice: 'drop' } });
    const dropped = await drop();

    await api.tasks.setFile({ ...target, choose: text('another') });
    await expect(api.tasks.restoreFile(dropped)).rejects.toThrow('another file has taken its name');
    const other = await drop();
    await api.tasks.restoreFile(dropped);
    const restored = path.join(await save(), part === 'checks' ? 'private' : '', part, 'tool');
    expect([fs.readFileSync(restored), fs.statSync(restored).mode & 0o100]).toEqual([bytes, 0o100]);

    await drop();
    await api.library.reclaim();
    await expect(api.tasks.restoreFile(other)).rejects.toThrow('space has been reclaimed');
  });

  it.each(['../x', '/etc/x', '.git/config', 'train.py/x', ''])('cannot be supplied at “%s”', async (name) => {
    const { api, id } = await withTask();
    const order = { id, part: 'workspace', path: name, choose: text('x') };
    await expect(api.tasks.setFile(order)).rejects.toMatchObject({ code: 'bad-input' });
  });

  it.each([2, 5])('take no reference from cut %i, which is not a later one', async (at) => {
    const { api, id } = await withTask();
    await expect(api.tasks.setReference({ id, from: { at } })).rejects.toThrow('from 3 to 4');
  });

  it('show what an item gives on each delivery', async () => {
    const { api, id } = await withTask();
    await api.tasks.setReference({ id, from: { at: 4 } });
    const [item] = JSON.parse(rubricOf({ notes: { kind: 'exists', path: 'notes.md' } })).items;
    expect(await api.tasks.tryItem({ id, item })).toMatchObject({
      workspace: { verdict: 'fail' },
      original: { verdict: 'fail' },
      reference: { verdict: 'pass' },
    });
  });
});

describe('a task folder edited by hand', () => {
  it('is graded as it is now, and leaves the library’s task alone', async () => {
    const { api, id, save } = await withTask();
    const task = await save();
    writeFiles(task, {
      'private/rubric.yaml': rubricOf({ same: { kind: 'unchanged', path: 'train.py' } }),
      'workspace/train.py': 'print(2)\n',
    });
    expect(verdicts(await api.results.grade({ task, delivery: 'original' }))).toEqual({ same: 'pass' });
    expect((await api.tasks.get({ id })).text.rubric).toBe(RUBRIC);
  });

  it('comes back as the next version, and no edited file stays verified', async () => {
    const { api, id, save } = await withTask();
    const folder = await save();
    const labels = async () =>
      Object.fromEntries(
        unpackTree((await api.tasks.get({ id })).files).map((f) => [f.path, f.decision ?? f.certainty]),
      );
    expect(await api.tasks.importFolder({ folder, into: id })).toEqual({ id, version: 2, warnings: [] });

    // So that this test does not depend on what replay can prove.
    const provenance = JSON.parse(readFiles(folder)['private/provenance.json']);
    for (const file of provenance.files) file.certainty = 'verified';
    writeFiles(folder, { 'private/provenance.json': JSON.stringify(provenance) });

    writeFiles(folder, {
      'workspace/config.json': '{ "seed": 7 }\n',
      'workspace/new.txt': '',
      'task.yaml': 'title: Edited',
    });
    fs.rmSync(path.join(folder, 'workspace/README.md'));
    fs.appendFileSync(path.join(folder, 'instruction.md'), '\n## Requirements\n\nBe brief.\n');
    expect(await api.tasks.importFolder({ folder, into: id })).toEqual({ id, version: 3, warnings: [] });
    expect(await labels()).toEqual({
      'train.py': 'verified',
      'README.md': 'dropped',
      'config.json': 'supplied',
      'new.txt': 'supplied',
    });
    expect((await api.tasks.get({ id })).text).toMatchObject({
      title: 'Edited',
      request: 'yes',
      requirements: 'Be brief.',
    });
  });
});

describe('a person’s decision', () => {
  it('counts, keeps the grader’s verdict and earlier decisions, and outlives a restart', async () => {
    const { api, id: task, library } = await withTask();
    const rubric = rubricOf({ taste: { kind: 'person' }, notes: { kind: 'exists', path: 'notes.md' } });
    await api.tasks.edit({ id: task, fields: { rubric } });
    const delivery = folderWith({ 'train.py': 'print(3)\n' });
    const { id, score } = await api.results.grade({ task, delivery: { folder: delivery } });
    expect(score).toMatchObject({ ungraded: 1, failed: 1, allPass: false });
    fs.rmSync(delivery, { recursive: true });

    await api.results.decide({ id, item: 'taste', verdict: 'pass', reason: 'Tidy.' });
    await api.results.decide({ id, item: 'notes', verdict: 'not-applicable', reason: 'Not asked for.' });
    await api.results.decide({ id, item: 'notes', verdict: 'pass', reason: 'They are in the message.' });
    await expect(api.results.decide({ id, item: 'notes', verdict: 'fail', reason: ' ' })).rejects.toThrow(
      'needs a reason',
    );
    await expect(api.results.decide({ id, item: 'none', verdict: 'fail', reason: 'x' })).rejects.toThrow(
      'no item none',
    );

    const restarted = (await newApi(library)).api;
    const result = await restarted.results.get({ id });
    expect(result.score).toMatchObject({ passed: 2, allPass: true });
    expect(result.items[1]).toMatchObject({
      grader: { verdict: 'fail' },
      decisions: [{ verdict: 'not-applicable' }, { verdict: 'pass', reason: 'They are in the message.' }],
    });
    expect(await restarted.results.file({ id, path: 'train.py' })).toMatchObject({
      before: { text: 'print(1)\n' },
      after: { text: 'print(3)\n' },
    });
  });
});
