import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { openDatabase } from '../../src-main/platform/library/sqlite';
import { readLog } from '../../src-main/features/sessions/read';
import { folderWith, readFiles, ROOT, unpackRecording } from '../support/files.js';
import { openCodeDatabase, OpenCodeLog } from '../support/opencode-log.js';
import { asked, changesOf, eventsOf, noticed, seenIn } from '../support/session-views.js';

const started = (options) => new OpenCodeLog(options).request('One');
const read = (log) => readLog(log.saveExport());

function withChild() {
  const main = started().tool('task', { prompt: 'Write it' }, { metadata: { sessionId: 'ses_child' } });
  const child = new OpenCodeLog({ id: 'ses_child', parentID: 'ses_main', start: main.now });
  return [main, child.request('Write it').tool('write', { filePath: 'a', content: 'x' })];
}

/** Another process, which holds the database locked as long as the test runs. */
async function lock(file) {
  const driver = Number(process.versions.napi) >= 10 ? 'better-sqlite3' : 'better-sqlite3-node20';
  const script = `globalThis.db = require('${driver}')(process.argv[1]);
    db.exec("PRAGMA locking_mode = EXCLUSIVE; UPDATE session SET title = 'Committed'; BEGIN; DELETE FROM message");
    console.log('locked');
    process.stdin.resume();`;
  const holder = spawn(process.execPath, ['-e', script, file], { cwd: ROOT });
  onTestFinished(() => holder.kill());
  await once(holder.stdout, 'data');
}

describe('stores', () => {
  test('the database, the JSON tree and exports give the same session, sub-agent included', async () => {
    const { db, file } = openCodeDatabase();
    const home = folderWith();
    const folder = folderWith();
    const logs = withChild().map((log) => [log.saveTo(db).saveTree(home), log.saveExport(folder)]);
    const session = await readLog(file);
    expect([asked(session), session.notices, session.events]).toMatchObject([['One'], [], [{ kind: 'write' }]]);
    for (const log of logs[0]) expect(await readLog(log)).toEqual(session);
    for (const log of logs[1]) await expect(readLog(log)).rejects.toThrow("a sub-agent's log");
  });

  test('an export without its child leaves a gap and a warning', async () => {
    expect(await read(withChild()[0])).toMatchObject({ notices: [{ kind: 'missing' }], events: [{ gap: true }] });
  });

  test('of several sessions one must be picked', async () => {
    const { db, file } = openCodeDatabase();
    await expect(readLog(file)).rejects.toThrow('holds no sessions');
    started().saveTo(db);
    new OpenCodeLog({ id: 'ses_other' }).request('Other').saveTo(db);
    await expect(readLog(file)).rejects.toThrow(
      /holds 2 sessions\. Pick one with --session:(\n {2}ses_\w+ {2}About .*){2}$/,
    );
    await expect(readLog(file, undefined, { session: "' OR 1 --" })).rejects.toMatchObject({ code: 'not-found' });
    expect(asked(await readLog(file, undefined, { session: 'ses_other' }))).toEqual(['Other']);
  });

  test('reading leaves the folder of the database as it was', async () => {
    const { log } = unpackRecording('opencode-tools');
    const before = readFiles(path.dirname(log), 'base64');
    await readLog(log);
    expect(readFiles(path.dirname(log), 'base64')).toEqual(before);
  });

  describe.each([0, 70_000_000])('with %i bytes of other data', (padding) => {
    function padded() {
      const { db, file } = openCodeDatabase();
      db.exec(`CREATE TABLE padding AS SELECT zeroblob(${padding}); PRAGMA wal_checkpoint(TRUNCATE)`);
      return { db, file, log: started().saveTo(db) };
    }

    test('a live database gives what is committed, though only in its write-ahead log', async () => {
      const { db, file, log } = padded();
      db.exec('BEGIN');
      log.request('Not committed').saveTo(db);
      expect(asked(await readLog(file))).toEqual(['One']);
    });

    test('so does a locked one', async () => {
      const { db, file } = padded();
      db.close();
      await lock(file);
      expect(await readLog(file)).toMatchObject({ title: 'Committed', requests: [{ text: 'One' }] });
    });
  });

  test("a damaged database, or another program's, is refused with the reason", async () => {
    const other = path.join(folderWith(), 'opencode.db');
    openDatabase(other).exec('CREATE TABLE birds (name)').close();
    await expect(readLog(other)).rejects.toThrow('a database of no known agent');
    const { log } = unpackRecording('opencode-tools');
    fs.truncateSync(log, 9000);
    await expect(readLog(log)).rejects.toMatchObject({
      code: 'bad-input',
      message: expect.stringContaining('malformed'),
    });
  });

  test('a row that is not JSON is counted, and leaves a gap', async () => {
    const { db, file } = openCodeDatabase();
    started().tool('write', { filePath: 'a', content: 'x' }).saveTo(db);
    db.exec(`UPDATE part SET data = '{"type":' WHERE data LIKE '%write%'`);
    expect(await readLog(file)).toMatchObject({ notices: [{ kind: 'bad-line', count: 1 }], events: [{ gap: true }] });
  });
});

describe('requests', () => {
  const patched = (log, file) => log.message('assistant', [{ type: 'patch', files: [`/work/project/${file}`] }]);

  test('reverted ones are recovered from the events, each on its own branch', async () => {
    const { db, file } = openCodeDatabase();
    const log = patched(patched(started().request('Two'), 'b').request('Three'), 'c').revertTo(db, 'Three');
    patched(log.request('Four'), 'd').revertTo(db, 'Two').request('Five').saveTo(db);
    const session = await readLog(file);
    expect(asked(session)).toEqual(['One', 'Two', 'Three', 'Four', 'Five']);
    expect(session.requests.map(({ parent }) => parent)).toEqual([0, 1, 2, 2, 1]);
    expect(session.events.map(({ paths }) => paths.map((one) => path.basename(one)))).toEqual([['c'], ['b', 'd']]);
  });

  test('a revert with no request after it has already changed the files', async () => {
    const log = patched(started(), 'a');
    log.info.revert = { messageID: log.messages[0].info.id };
    expect((await read(log)).events).toMatchObject([{ what: 'a rewind', paths: ['/work/project/a'] }]);
  });

  test('synthetic text and compaction are none, and one sent during an answer is in mid-turn', async () => {
    const log = started()
      .message('user', [{ type: 'compaction' }])
      .message('user', [{ type: 'text', text: 'Continue', synthetic: true }])
      .reply('Working');
    log.request('Also', { time: { created: log.now + 200 } });
    expect(await read(log)).toMatchObject({
      timesReliable: true,
      requests: [{ midTurn: false }, { text: 'Also', midTurn: true }],
    });
  });
});

describe('snapshots', () => {
  test('one is for its request only if the first step followed at once', async () => {
    const log = started()
      .message('assistant', [{ type: 'step-start', snapshot: 'a'.repeat(40) }])
      .request('Two');
    log.now += 60_000;
    log.message('assistant', [{ type: 'step-start', snapshot: 'b'.repeat(40) }]);
    const session = await readLog(log.saveExport(folderWith({ 'snapshot/p1/HEAD': 'ref: refs/heads/main\n' })));
    expect(eventsOf(session, 'saved-tree').map(({ forRequest }) => forRequest)).toEqual([true, false]);
    expect(noticed(await read(log))).toEqual({ "The agent's snapshots are not beside the log": 1 });
  });

  test('those of a repository above the project are not taken for the project', async () => {
    const log = started().message('assistant', [{ type: 'step-start', snapshot: 'a'.repeat(40) }], {
      path: { cwd: '/work/project', root: '/work' },
    });
    const session = await readLog(log.saveExport(folderWith({ 'snapshot/p1/HEAD': '' })));
    expect(session).toMatchObject({ events: [], notices: [{ kind: 'project' }] });
  });
});

describe('tools', () => {
  test('older reads and edits are understood', async () => {
    const log = started().tool(
      'read',
      { filePath: 'a' },
      { output: '<file>\n00001| a\n00002| b\n\n(End of file - total 2 lines)\n</file>' },
    );
    log.tool(
      'edit',
      { filePath: 'a', oldString: 'B', newString: 'c' },
      { metadata: { filediff: { before: 'a\nb\n', after: 'a\nc\n' } } },
    );
    const session = await read(log);
    expect(seenIn(session)).toEqual([
      { form: 'text', text: 'a\nb', trimmed: true },
      { form: 'text', text: 'a\nb\n' },
    ]);
    expect(changesOf(session)[0].edit.hunks[0].lines).toEqual([' a\n', '-b\n', '+c\n']);
  });

  test.each([
    ['+new', 'exact-diff'],
    ['+    new', 'loose-diff'],
  ])('the diff of a patch that adds %j is an %s', async (line, form) => {
    const patchText = `*** Begin Patch\n*** Update File: a\n@@\n-old\n${line}\n*** End Patch`;
    const files = [{ type: 'update', filePath: 'a', patch: '@@ -5,1 +5,1 @@\n-old\n+new\n' }];
    expect((await read(started().tool('apply_patch', { patchText }, { metadata: { files } }))).events).toMatchObject([
      { edit: { form } },
    ]);
  });

  test('a refused call did nothing, and a stopped one may have done anything', async () => {
    const log = started()
      .tool(
        'bash',
        { command: 'refused' },
        { status: 'error', output: undefined, error: 'The user rejected permission to use this specific tool call.' },
      )
      .tool('bash', { command: 'running' }, { status: 'running' })
      .tool(
        'write',
        { filePath: 'a', content: 'x' },
        { status: 'error', output: undefined, error: 'Tool execution aborted' },
      );
    expect((await read(log)).events).toMatchObject([
      { text: 'running', end: Infinity },
      { kind: 'barrier', paths: ['/work/project/a'] },
    ]);
  });

  test('the folder is the one that the answers worked in, on Windows too', async () => {
    const log = started({ cwd: 'c:\\study', directory: 'D:\\moved' }).tool('write', {
      filePath: 'src\\a',
      content: 'x',
    });
    expect(await read(log)).toMatchObject({ root: 'C:/study', events: [{ path: 'C:/study/src/a', keepsBom: true }] });
  });
});
