import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { beforeEach, describe, expect, test } from 'vitest';
import { MIGRATIONS } from '../../src-main/app/migrations';
import { reclaimSpace } from '../../src-main/features/maintenance/garbage-collection';
import { readLog } from '../../src-main/features/sessions/read';
import { importLog } from '../../src-main/features/sessions/store/import-log';
import { searchSessions } from '../../src-main/features/sessions/store/search';
import { deleteSession, getSession, listSessions, loadSession } from '../../src-main/features/sessions/store/store';
import { NO_PROGRESS } from '../../src-main/lib/progress';
import { openLibrary } from '../../src-main/platform/library/library';
import { ClaudeLog } from '../support/claude-log.js';
import { CodexLog } from '../support/codex-log.js';
import { folderWith, readFiles, unpackRecording } from '../support/files.js';
import { openCodeDatabase, OpenCodeLog } from '../support/opencode-log.js';
import { asked, changesOf, seenIn, zstdFrame } from '../support/session-views.js';

let library;
beforeEach(() => {
  library = openLibrary(folderWith(), MIGRATIONS);
  return () => library.db.close();
});

const add = (log, options) => importLog(library, log, NO_PROGRESS, options);
const load = (id) => loadSession(library, getSession(library, id));
const blocks = () => library.db.prepare('SELECT rowid, file, start, length FROM log_blocks ORDER BY rowid').all();
const found = (query) => searchSessions(library, query, 10).map(({ excerpt }) => excerpt);
const started = (options) => new ClaudeLog(options).request('One').reply('Done');

describe('import', () => {
  test('changes nothing of the agent, and the second time nothing at all', async () => {
    const home = folderWith();
    const log = started().backup('a', '').save(home);
    const before = readFiles(home);
    const first = await add(log, { scripted: true });
    const stored = blocks();
    expect([first.status, await add(log)]).toMatchObject(['new', { id: first.id, status: 'unchanged' }]);
    expect([blocks(), readFiles(home)]).toEqual([stored, before]);
    expect(listSessions(library)).toMatchObject([{ id: first.id, requests: 1, scripted: true, title: 'One', log }]);
    expect(seenIn(await load(first.id))).toEqual([{ form: 'bytes', bytes: Buffer.alloc(0) }]);
  });

  test('of a log that grew adds only the rest, and finishes a half-written line', async () => {
    const log = started().write('big', randomBytes(900_000).toString('base64')).request('Two').reply('Finished');
    const file = log.save();
    const text = log.text();
    const cut = text.indexOf('"Two"');
    fs.writeFileSync(file, text.slice(0, cut));
    const { id, session } = await add(file);
    const stored = blocks();
    expect([asked(session), stored.length]).toEqual([['One'], 3]);

    fs.writeFileSync(file, text);
    expect(await add(file)).toMatchObject({ id, status: 'grown' });
    expect(blocks()).toMatchObject([...stored, { start: cut, length: text.length - cut }]);
    expect(await load(id)).toEqual(await readLog(file));
    expect([found('One'), found('Two')]).toEqual([['One'], ['Two']]);
  });

  test('of an older copy keeps the fuller one', async () => {
    const { id } = await add(started().request('Two').save());
    expect(await add(started().save())).toMatchObject({ id, status: 'older' });
    expect(asked(await load(id))).toEqual(['One', 'Two']);
  });

  test('of other requests under the same id makes another session', async () => {
    const ids = [(await add(started().save())).id, (await add(new ClaudeLog().request('Other').save())).id];
    expect(await Promise.all(ids.map(async (id) => asked(await load(id))))).toEqual([['One'], ['Other']]);
  });

  test('keeps the backups and sub-agents that the agent has deleted since', async () => {
    const home = folderWith();
    const log = started()
      .backup('a', 'old')
      .subAgent('Write', (agent) => agent.write('b', 'x'));
    const file = log.save(home);
    const { id } = await add(file);
    fs.rmSync(path.join(home, '.claude/file-history'), { recursive: true });
    fs.rmSync(file.replace('.jsonl', ''), { recursive: true });
    fs.writeFileSync(file, log.request('Two').text());
    await add(file);
    const session = await load(id);
    expect([asked(session), changesOf(session).length, session.notices]).toEqual([['One', 'Two'], 1, []]);
  });

  test('follows a rollout that was compressed', async () => {
    const log = new CodexLog().request('One').reply('Done');
    const file = log.save();
    const { id } = await add(file);
    fs.rmSync(file);
    fs.writeFileSync(`${file}.zst`, zstdFrame(log.text()));
    expect(await add(`${file}.zst`)).toMatchObject({ id, status: 'unchanged' });
    expect([asked(await load(id)), blocks().length]).toEqual([['One'], 1]);
  });

  test('twice at once gives one whole session', async () => {
    const log = started().write('big', 'x'.repeat(2_000_000)).save();
    const [first, second] = await Promise.all([add(log), add(log)]);
    expect([first.status, second.status].sort()).toEqual(['new', 'unchanged']);
    expect(await load(first.id)).toEqual(await readLog(log));
  });

  test('that is cancelled leaves nothing', async () => {
    const cancelling = { signal: AbortSignal.abort(new Error('Cancelled')), report() {} };
    await expect(importLog(library, started().save(), cancelling)).rejects.toThrow('Cancelled');
    expect([listSessions(library), blocks()]).toEqual([[], []]);
  });

  test('from a database keeps only the chosen session, and follows it', async () => {
    const { db, file } = openCodeDatabase();
    const log = new OpenCodeLog().request('One').saveTo(db);
    new OpenCodeLog({ id: 'ses_other' }).request('x'.repeat(100_000)).saveTo(db);
    const { id } = await add(file, { session: 'ses_main' });
    log.request('Two').saveTo(db);
    expect(await add(file, { session: 'ses_main' })).toMatchObject({ id, status: 'grown' });
    expect(blocks().map(({ length }) => length < 1000)).toEqual([true, true]);
    expect(asked(await load(id))).toEqual(['One', 'Two']);
  });

  test('from the JSON tree and then the database gives one session', async () => {
    const home = folderWith();
    const log = new OpenCodeLog().request('One').reply('Done');
    const { id } = await add(log.saveTree(home));
    fs.rmSync(path.join(home, '.local'), { recursive: true });
    expect(asked(await load(id))).toEqual(['One']);
    const { db, file } = openCodeDatabase(home);
    log.request('Two').saveTo(db);
    expect(await add(file)).toMatchObject({ id, status: 'grown' });
    expect(asked(await load(id))).toEqual(['One', 'Two']);
  });

  test('is undone by deleting the session', async () => {
    const { id } = await add(unpackRecording('opencode-mixed').log);
    const trees = () => fs.readdirSync(path.join(library.folder, 'saved-trees'));
    expect([trees(), found('glossary').length > 0]).toEqual([[id], true]);
    deleteSession(library, id);
    await reclaimSpace(library, NO_PROGRESS);
    expect([listSessions(library), blocks(), found('glossary'), trees()]).toEqual([[], [], [], []]);
    expect(() => getSession(library, id)).toThrow(`no session ${id}`);
  });
});

describe('search', () => {
  beforeEach(async () => {
    const log = new ClaudeLog().request('Keep the split seed at 42').reply('The seed stays, naïve or not');
    await add(
      log
        .request('请把学习率改成0.01')
        .bash('pytest -k smoke', { output: 'hidden' })
        .write('src/train_loop.py', '')
        .save(),
    );
  });

  test.each([
    ['seed', ['Keep the split seed at 42', 'The seed stays, naïve or not']],
    ['SEED spl', ['Keep the split seed at 42']],
    ['"seed stays"', ['The seed stays, naïve or not']],
    ['"stays seed"', []],
    ['naive', ['The seed stays, naïve or not']],
    ['学习率', ['请把学习率改成0.01']],
    ['学率', []],
    ['-k smoke', ['pytest -k smoke']],
    ['train_loop.py', ['/work/project/src/train_loop.py']],
    ['hidden', []],
  ])('%s finds %j', (query, excerpts) => {
    expect(found(query)).toEqual(excerpts);
  });

  test('a hit names its request', () => {
    expect(searchSessions(library, 'pytest', 10)).toMatchObject([
      { request: 2, kind: 'tool', title: 'Keep the split seed at 42' },
    ]);
  });

  test.each(
    [
      '',
      '"',
      '*',
      '((',
      'seed OR pytest',
      'NEAR(seed split)',
      'text:seed',
      "'; DROP TABLE passages; --",
      '\0',
      '\ud800x',
      '[q-',
      'zz '.repeat(5000),
      '学'.repeat(50_000),
    ].map((query) => [query.slice(0, 30), query]),
  )('the query %j is only text', (_, query) => {
    expect(found(query)).toEqual([]);
    expect(found('pytest')).toHaveLength(1);
  });
});
