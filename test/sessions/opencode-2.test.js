import fs from 'node:fs';
import { createPatch } from 'diff';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { listDatabaseSessions } from '../../src-main/features/sessions/database-logs';
import { readAgentDatabase } from '../../src-main/features/sessions/files/agent-database';
import { openLog, readLog } from '../../src-main/features/sessions/read';
import { newApi } from '../support/api.js';
import { folderWith, readFiles } from '../support/files.js';
import { addVersion2Tables, CREDENTIAL, OpenCode2Log } from '../support/opencode-2-log.js';
import { openCodeDatabase, OpenCodeLog } from '../support/opencode-log.js';
import { openReplay } from '../support/replay.js';
import { asked, changesOf, eventsOf, noticed, readSaved, seenIn } from '../support/session-views.js';

function upgraded() {
  const { db, file } = openCodeDatabase();
  onTestFinished(() => db.close());
  addVersion2Tables(db);
  return { db, file };
}

function read(log, options) {
  const { db, file } = upgraded();
  db.exec('DROP TABLE session; DROP TABLE message; DROP TABLE part');
  log.saveTo(db, options);
  return readLog(file);
}

const started = (options) => new OpenCode2Log(options).request('One');
const changed = (file, before, after, status = 'modified') => ({
  metadata: { files: [{ file, status, patch: createPatch(file, before, after) }] },
});

describe('OpenCode 2', () => {
  test.each([false, true])('replays files as the formatter left them (parts apart: %s)', async (splitsParts) => {
    const log = started()
      .tool('write', { path: 'a.js', content: 'a=1\n' }, changed('a.js', '', 'a = 1;\n', 'added'))
      .tool('edit', { path: 'a.js', oldString: '1;', newString: '2+3' }, changed('a.js', 'a = 1;\n', 'a = 2 + 3;\n'))
      .request('Two');
    const session = await read(log, { splitsParts });
    expect(session.notices).toEqual([]);
    const { files } = openReplay(session, { n: 2 }).at(2);
    expect(files[0].entry.content.read().toString()).toBe('a = 2 + 3;\n');
  });

  test('reads a session of the database, whatever the form of its id', async () => {
    const { nativeId, requests } = await read(started({ id: 'imported-1' }).reply('Yes'));
    expect([nativeId, requests.map(({ text }) => text)]).toEqual(['imported-1', ['One']]);
  });

  test('trusts the times of a turn in which no tool was called', async () => {
    const log = started().tool('glob', {});
    log.now += 60_000;
    expect(await read(log.request('Two').reply('Yes'))).toMatchObject({ timesReliable: true, notices: [] });
  });

  test('follows a patch that moves a file', async () => {
    const patchText = '*** Begin Patch\n*** Update File: a\n*** Move to: b\n@@\n-x\n+y\n*** End Patch';
    const files = [{ file: 'b', status: 'modified', patch: createPatch('/work/project/a', 'x\n', 'y\n') }];
    expect(changesOf(await read(started().tool('patch', { patchText }, { metadata: { files } })))).toMatchObject([
      { kind: 'edit', path: '/work/project/a' },
      { kind: 'move', path: '/work/project/a', to: '/work/project/b' },
    ]);
  });

  test('knows from the result of a write whether the file was there', async () => {
    const log = started()
      .tool('write', { path: 'a', content: '' }, { output: 'Created file successfully: a' })
      .tool('write', { path: 'b', content: '' }, { output: 'Wrote file successfully: b' });
    expect(seenIn(await read(log))).toEqual([{ form: 'absent' }, { form: 'present' }]);
  });

  test('tells a whole read from a page', async () => {
    const output = 'Read file a, lines 1-2\n1: x\n2: y';
    const log = started()
      .tool('read', { path: 'a' }, { output })
      .tool('read', { path: 'a' }, { output: `${output}\n[Output truncated. Continue reading with offset: 3]` })
      .tool('read', { path: '.' }, { output: 'Read directory ., entries 1-1\na' });
    expect(seenIn(await read(log))).toMatchObject([{ form: 'text', text: 'x\ny' }, { form: 'lines' }]);
  });

  test("hears only the person, and keeps their commands and a skill's text apart", async () => {
    const log = started()
      .message('synthetic', { text: 'A job ended' })
      .message('system', { text: 'The tools changed' })
      .message('shell', { command: 'touch b', status: 'exited', exit: 0, output: { output: '', truncated: false } })
      .tool('shell', { command: 'make' }, { metadata: { status: 'running' } })
      .message('compaction', { status: 'completed', summary: 'So far' })
      .message('idle')
      .request('Two', { skills: [{ name: 'tidy', text: 'Be tidy.' }], files: [{ mime: 'image/png', data: 'AAAA' }] });
    const session = await read(log);
    expect([asked(session), session.notices]).toEqual([['One', 'Two'], []]);
    expect(session.requests[1]).toMatchObject({
      context: [{ kind: 'skill', text: 'Be tidy.' }],
      images: [{ base64: 'AAAA' }],
    });
    expect(eventsOf(session, 'command')).toMatchObject([
      { text: 'touch b', exitCode: 0 },
      { text: 'make', end: Infinity },
    ]);
  });

  test('follows a session to another folder, in the database and in an export', async () => {
    const location = { directory: '/work/second' };
    const log = started({ cwd: location.directory })
      .tool('write', { path: 'a', content: '' })
      .message('location-switched', { location, previous: { location: { directory: '/work/first' } } })
      .request('Two')
      .tool('write', { path: 'a', content: '' });
    const exported = JSON.stringify({ info: log.info, messages: log.messages });
    for (const session of [await read(log), await readSaved(exported, 'export.json')]) {
      expect(changesOf(session).map((change) => change.path)).toEqual(['/work/first/a', '/work/second/a']);
      expect(session).toMatchObject({ root: '/work/first', requests: [{}, { folder: '/work/second' }] });
    }
  });

  test("reads a sub-agent's work, and not its prompt", async () => {
    const { db, file } = upgraded();
    const main = started()
      .tool('subagent', {}, { metadata: { sessionID: 'ses_child' } })
      .saveTo(db);
    started({ id: 'ses_child', parentID: 'ses_main', start: main.now })
      .tool('write', { path: 'a', content: '' })
      .saveTo(db);
    const session = await readLog(file);
    expect([asked(session), session.notices, changesOf(session).length]).toEqual([['One'], [], 1]);
  });

  test('says when a message, a session or the database is newer than it knows', async () => {
    const session = await read(started({ version: '3.0.0' }).message('voice'));
    expect(Object.keys(noticed(session))).toEqual([
      expect.stringContaining('A newer OpenCode'),
      expect.stringContaining('voice'),
    ]);
    const { db, file } = upgraded();
    started().saveTo(db);
    db.exec('CREATE TABLE session_v3 (id)');
    await expect(readLog(file)).rejects.toMatchObject({ code: 'newer-format' });
  });
});

describe('an upgraded database', () => {
  const before = () =>
    new OpenCodeLog().request('One').tool('write', { filePath: 'a', content: '' }).request('Two').reply('Yes');

  test('lists each session once, whichever version has it', () => {
    const { db, file } = upgraded();
    OpenCode2Log.copy(before().saveTo(db)).saveTo(db);
    new OpenCodeLog({ id: 'ses_old' }).request('Old').saveTo(db);
    started({ id: 'ses_new' }).saveTo(db);
    expect(
      listDatabaseSessions(file)
        .map(({ nativeId }) => nativeId)
        .sort(),
    ).toEqual(['ses_main', 'ses_new', 'ses_old']);
  });

  test("has both versions' requests, and the earlier ones keep their keys", async () => {
    const { db, file } = upgraded();
    const older = before().saveTo(db);
    const { entries } = await readLog(file);
    older.now = OpenCode2Log.copy(older).request('Three').reply('Done').saveTo(db).now;
    older.request('Four').saveTo(db);
    const session = await readLog(file);
    expect(asked(session)).toEqual(['One', 'Two', 'Three', 'Four']);
    expect(session.entries.slice(0, entries.length)).toEqual(entries);
    expect(session.requests.filter(({ abandoned }) => abandoned)).toEqual([]);
  });

  test('prefers the copy of a message to a stale original', async () => {
    const { db, file } = upgraded();
    const log = OpenCode2Log.copy(before().saveTo(db));
    log.messages[2].text = 'Two, in other words';
    log.saveTo(db);
    expect(asked(await readLog(file))).toEqual(['One', 'Two, in other words']);
  });

  test('takes a request whose copy was deleted as reverted', async () => {
    const { db, file } = upgraded();
    const log = OpenCode2Log.copy(before().saveTo(db));
    log.messages.splice(2);
    log.request('Three').saveTo(db);
    expect((await readLog(file)).requests).toMatchObject([
      {},
      { text: 'Two', abandoned: true },
      { text: 'Three', parent: 1 },
    ]);
  });
});

describe("OpenCode's credentials", () => {
  test('are not among what is imported', async () => {
    const { db, file } = upgraded();
    started().saveTo(db);
    const { log, files } = openLog(file);
    const records = Buffer.concat([...files.blocks(log)]).toString();
    expect(records).toContain('One');
    expect(records).not.toContain(CREDENTIAL);

    const { api, library } = await newApi();
    await api.sessions.import({ paths: [file] });
    expect(Object.values(readFiles(library, 'latin1')).filter((text) => text.includes(CREDENTIAL))).toEqual([]);
  });

  test.each(['in use', 'closed'])('are in no scratch file while a database that is %s is read', (state) => {
    const { db, file } = upgraded();
    started().saveTo(db);
    if (state === 'closed') db.close();
    const scratch = folderWith();
    vi.stubEnv('TMPDIR', scratch);
    onTestFinished(() => vi.unstubAllEnvs());
    const look = (open) => [fs.readdirSync(scratch), open.prepare('SELECT id FROM session_v2').pluck().all()];
    expect(readAgentDatabase(file, look)).toEqual([[], ['ses_main']]);
  });
});
