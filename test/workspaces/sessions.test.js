import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { startFollowing } from '../../src-main/app';
import { unpackTree } from '../../src-main/features/replay/shared/file-tree';
import { ClaudeLog } from '../support/claude-log.js';
import { folderWith, readFiles, writeFiles } from '../support/files.js';
import { AT_CUT, newApi, smallStudy } from '../support/api.js';

const PATIENCE = { timeout: 60_000 };

async function replayed(api, session, at) {
  return readFiles((await api.workspace.write({ session, at, out: folderWith() })).out);
}

describe('importing', () => {
  it('again after the log grew keeps the id, the request numbers, the decisions and the tasks', async () => {
    const { api } = await newApi();
    const { log, writer, home, put } = smallStudy();
    const [first] = (await api.sessions.import({ paths: [log] })).sessions;
    const session = first.id;
    const { requests } = await api.sessions.requests({ session });
    const { id } = await api.tasks.cut({ session, at: 2 });
    const task = await api.tasks.get({ id });
    await api.workspace.decide({ session, at: 2, path: 'extra.txt', choose: { choice: 'text', text: 'x' } });
    expect((await api.sessions.import({ paths: [log] })).sessions).toMatchObject([
      { id: session, status: 'unchanged' },
    ]);

    writer.request('Add a licence.').write('LICENSE', 'MIT\n');
    put('LICENSE', 'MIT\n');
    writer.reply('Added.').save(home);
    const { sessions } = await api.sessions.import({ paths: [log] });
    expect(sessions).toMatchObject([{ id: session, status: 'grown', requests: 4 }]);
    expect((await api.sessions.requests({ session })).requests).toMatchObject([
      ...requests,
      { n: 4, text: 'Add a licence.' },
    ]);
    expect(await api.tasks.get({ id })).toEqual(task);
    expect(await replayed(api, session, 2)).toEqual({ ...AT_CUT, 'extra.txt': 'x' });
  });

  it('keeps enough to replay once the log and the project are gone', async () => {
    const { api, library } = await newApi();
    const { log, home, project } = smallStudy();
    const [{ id }] = (await api.sessions.import({ paths: [log] })).sessions;
    for (const folder of [home, project]) fs.rmSync(folder, { recursive: true });
    expect(await replayed((await newApi(library)).api, id, 2)).toEqual(AT_CUT);
  });

  it('a folder takes every session in it', async () => {
    const { api } = await newApi();
    const home = folderWith();
    for (const id of ['one', 'two']) smallStudy({ home, id });
    expect((await api.sessions.import({ paths: [home] })).sessions).toHaveLength(2);
    await expect(api.sessions.import({ paths: [folderWith({ 'a.txt': '' })] })).rejects.toMatchObject({
      code: 'not-a-session',
    });
  });

  it('a dropped file takes its bytes, and no name that leads out of the drop', async () => {
    const { api } = await newApi();
    const file = new Blob([new ClaudeLog().request('Hello.').text()]);
    expect((await api.sessions.upload({ files: [{ path: 'a.jsonl', file }] })).sessions).toMatchObject([
      { requests: 1 },
    ]);
    await expect(api.sessions.upload({ files: [{ path: '../a.jsonl', file }] })).rejects.toMatchObject({
      code: 'bad-input',
    });
    const notes = { path: 'notes.txt', file: new Blob(['hello']) };
    await expect(api.sessions.upload({ files: [notes] })).rejects.toThrow(/^notes\.txt is not a session log/);
  });
});

describe('a cut', () => {
  it('lists its files, their changes and their versions', async () => {
    const { api } = await newApi();
    const cut = { session: smallStudy().log, at: 2 };
    expect(unpackTree((await api.workspace.tree(cut)).files).map((file) => [file.path, file.writtenIn])).toEqual([
      ['README.md', undefined],
      ['config.json', undefined],
      ['train.py', 1],
    ]);
    expect(await api.workspace.changes(cut)).toEqual({
      sincePrevious: [{ path: 'train.py', change: 'added' }],
      next: [{ path: 'train.py', change: 'changed' }],
    });
    expect(await api.workspace.file({ ...cut, path: 'train.py' })).toMatchObject({
      previous: { form: 'absent' },
      view: { text: 'print(1)\n' },
      next: { text: 'print(2)\n' },
    });
  });

  it('of a log that is not imported makes no library, and keeps no decision', async () => {
    const { api, library } = await newApi();
    const session = smallStudy().log;
    expect(await replayed(api, session, 2)).toEqual(AT_CUT);
    expect(fs.existsSync(library)).toBe(false);
    const order = { session, at: 2, path: 'README.md', choose: { choice: 'drop' } };
    await expect(api.workspace.decide(order)).rejects.toThrow('Import it first');
  });
});

describe('following', () => {
  it('finds a new log in the agent’s folder, and keeps an imported one up to date', async () => {
    const { api, engine } = await newApi();
    writeFiles(os.homedir(), { '.claude/projects/.keep': '' });
    const events = [];
    engine.events.subscribe('event', (event) => events.push(event));
    startFollowing(engine);

    const { log, writer } = smallStudy({ home: os.homedir(), id: 'live' });
    await expect.poll(() => events, PATIENCE).toContainEqual({ changed: 'sessions' });
    expect((await api.sessions.found()).sessions).toMatchObject([{ log }]);
    const [{ id }] = (await api.sessions.import({ paths: [log] })).sessions;
    expect((await api.sessions.found()).sessions).toEqual([]);

    writer.request('Now plot the histogram.').reply('Plotted.').save(os.homedir());
    await expect.poll(async () => (await api.sessions.get({ id })).requests, PATIENCE).toBe(4);
    expect(await api.sessions.search({ query: 'histogram' })).toMatchObject([{ session: id, request: 4 }]);
    expect(events.filter((event) => event.failed)).toEqual([]);
  });

  it('catches up with a log elsewhere that grew while nothing ran, and then follows it', async () => {
    const { api, engine } = await newApi();
    const { log, writer, home } = smallStudy();
    const [{ id }] = (await api.sessions.import({ paths: [log] })).sessions;
    const requests = () => expect.poll(async () => (await api.sessions.get({ id })).requests, PATIENCE);
    writer.request('Four.').save(home);
    startFollowing(engine);
    await requests().toBe(4);
    writer.request('Five.').save(home);
    await requests().toBe(5);
  });

  it('tells of what another process wrote to the library', async () => {
    const { engine, library } = await newApi();
    const events = [];
    engine.events.subscribe('event', (event) => events.push(event));
    startFollowing(engine);
    await expect.poll(() => fs.existsSync(path.join(library, 'objects.git')), PATIENCE).toBe(true);
    await (await newApi(library)).api.sessions.import({ paths: [smallStudy().log] });
    await expect.poll(() => events, PATIENCE).toContainEqual({ changed: 'library' });
  });
});
