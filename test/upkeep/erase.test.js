import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import zlib from 'node:zlib';
import { expect, it, onTestFinished } from 'vitest';
import { contentOf } from '../../src-main/platform/folder';
import { newApi, smallStudy } from '../api/support.js';
import { ClaudeLog } from '../support/claude-log.js';
import { CLI, newUser } from '../support/cli.js';
import { folderWith, unpackRecording } from '../support/files.js';
import { expectSound, filesUnder, smallLibrary } from './support.js';

/** The search index leaves out the start that a word shares with its neighbour, so the end is what is looked for. */
const WORD = 'qzxwombatpassphrase';
const TRACE = WORD.slice(3);

/** Whatever a deflate stream holds, wherever in the bytes it starts: git's objects and packs, and the trash's rows. */
function inflations(bytes) {
  const options = { finishFlush: zlib.constants.Z_SYNC_FLUSH };
  const starts = [...bytes.toString('latin1').matchAll(/x[\cA^\x9c\xda]|\c_\x8b/g)].map(({ index }) => index);
  return starts.flatMap((at) => {
    try {
      return [zlib.unzipSync(bytes.subarray(at), options)];
    } catch {
      return [];
    }
  });
}

/** The parts of the library in which any of the needles lies, plain or deflated. */
function partsHolding(library, ...needles) {
  const holds = (bytes) => [bytes, ...inflations(bytes)].some((text) => needles.some((one) => text.includes(one)));
  // Closing a database's file would drop this process's locks on it, so a copy is read.
  const copy = path.join(folderWith(), 'copy');
  execFileSync('cp', ['-R', library, copy]);
  const found = filesUnder(copy).filter((name) => holds(fs.readFileSync(path.join(copy, name))));
  return [...new Set(found.map((name) => name.split('/')[0].replace(/-wal$/, '')))].sort();
}

function secretSession() {
  const project = folderWith({ 'key.txt': `${WORD} in a file\n` });
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=A', '-c', 'user.email=a@b.c', ...args], { cwd: project });
  for (const args of [
    ['init', '-q'],
    ['add', '.'],
    ['commit', '-qm', WORD],
  ])
    git(...args);
  const writer = new ClaudeLog({ cwd: project, id: 'secret', start: Date.now() });
  for (let n = 0; n < 150; n++)
    writer
      .request(`Use ${WORD} ${'again '.repeat(n)}`)
      .bash(`echo ${WORD}`)
      .reply(WORD);
  return { project, log: writer.save() };
}

it('leaves nothing of a session in any file, while another connection has the library open', async () => {
  const { api, engine, library, task } = await smallLibrary();
  const { project, log } = secretSession();
  const user = newUser({ library });
  await user.json('record', 'install', '--agent', 'claude-code');
  const { hooks } = JSON.parse(fs.readFileSync(path.join(user.home, '.claude/settings.json'), 'utf8'));
  const input = JSON.stringify({
    session_id: 'secret',
    cwd: project,
    prompt: 'Use it',
    hook_event_name: 'UserPromptSubmit',
  });
  execFileSync('sh', ['-c', hooks.UserPromptSubmit[0].hooks[0].command], {
    input,
    env: { HOME: user.home },
    cwd: path.dirname(CLI),
  });
  const [{ id }] = (await api.sessions.import({ paths: [log] })).sessions;
  await api.sessions.import({ paths: [smallStudy({ id: 'later' }).log] });
  const { db } = engine.library;
  db.exec(
    `INSERT INTO models (name, settings) VALUES ('m', '{}'); INSERT INTO model_answers (model, key, answer) VALUES ('m', 'k', '${WORD}')`,
  );
  // The copy of the log is compressed with Brotli, which has no mark to find it by.
  const block = db.prepare('SELECT substr(data, 200, 24) FROM log_blocks WHERE session = ?').pluck().get(id);
  expect(partsHolding(library, block)).toEqual(['library.sqlite']);
  const everywhere = ['histories', 'library.sqlite', 'objects.git', 'recorder'];
  expect(partsHolding(library, TRACE)).toEqual(everywhere);

  const removed = await user.run('session', 'remove', id);
  expect(removed.stdout).toBe(`Moved ${id} to the trash. To undo: cutpoint trash restore ${id}\n`);
  expect(removed.stderr).toMatch(new RegExp(`It is not erased.*cutpoint trash empty ${id}`));
  expect([await api.sessions.search({ query: WORD }), partsHolding(library, TRACE)]).toEqual([[], everywhere]);

  const { stdout } = await user.run('trash', 'empty', id);
  expect(stdout).toMatch(
    /^Erased s-\w+ for good.* 1 cached model answer went too.*\nNot erased: The agent's own log: .*\n$/,
  );
  expect(partsHolding(library, TRACE, block, project)).toEqual([]);
  expectSound(library);
  expect([(await api.library.verify()).problems, await api.sessions.search({ query: 'notes' })]).toMatchObject([
    [],
    { length: 4 },
  ]);
  expect((await api.results.grade({ task, delivery: 'original' })).score.failed).toBe(0);
});

it('says which tasks and sessions keep a part, and removes the agent’s snapshots', async () => {
  const { api, library, session, task, study } = await smallLibrary();
  const neighbour = new ClaudeLog({ cwd: study.project, id: 'neighbour' }).request('Hello.').save();
  const paths = [neighbour, unpackRecording('opencode-mixed').log];
  const [{ id: other }, { id: snapshotted }] = (await api.sessions.import({ paths })).sessions;
  const { stays } = await api.sessions.remove({ id: session, forever: true });
  expect(stays).toEqual([
    expect.stringContaining(task),
    expect.stringContaining(other),
    expect.stringContaining(study.log),
  ]);
  expect(await api.trash.list()).toEqual([]);

  const trees = () => fs.readdirSync(path.join(library, 'saved-trees'));
  await api.sessions.remove({ id: snapshotted });
  await api.library.reclaim();
  expect(trees()).toEqual([snapshotted]);
  await api.trash.empty();
  expect(trees()).toEqual([]);
  await api.tasks.remove({ id: task, forever: true });
  expect(partsHolding(library, 'change the seed', 'Shall I make it print')).toEqual([]);
});

it('erases what another entry of the trash held of the session', async () => {
  const { api, engine, library, session, suite } = await smallLibrary();
  engine.library.db.exec(`
    CREATE TABLE findings (suite TEXT REFERENCES suites ON DELETE CASCADE, session TEXT REFERENCES sessions ON DELETE CASCADE, quote TEXT);
    INSERT INTO findings VALUES ('${suite}', '${session}', '${WORD}')`);
  await api.suites.remove({ suite });
  await api.sessions.remove({ id: session, forever: true });
  expect(partsHolding(library, TRACE)).toEqual([]);
  expect(await api.trash.restore()).toMatchObject({ id: suite });
});

it('reclaims only what no row names, in whatever table and form', async () => {
  const { api, engine, library } = await smallLibrary();
  const { db, objects } = engine.library;
  const [inText, inJson, zipped, unnamed] = ['a', 'b', 'c', 'd'].map((text) => objects.writeBlob(contentOf(text)));
  const below = objects.writeBlob(contentOf('e'));
  const tree = await objects.writeTree([{ mode: '100644', path: 'e', oid: below, type: 'blob' }]);
  db.exec('CREATE TABLE novel (value ANY) STRICT');
  for (const value of [inText, JSON.stringify({ deep: [inJson, tree] }), zlib.gzipSync(zipped)])
    db.prepare('INSERT INTO novel VALUES (?)').run(value);
  fs.writeFileSync(path.join(library, 'objects.git/tmp/left-by-a-crash'), 'x');
  const before = objects.list();
  await api.library.reclaim();
  expect(before.filter((oid) => !objects.has(oid))).toEqual([unnamed]);
  expect(fs.readdirSync(path.join(library, 'objects.git/tmp'))).toEqual([]);

  fs.writeFileSync(path.join(objects.gitdir, 'objects', tree.slice(0, 2), tree.slice(2)), 'damaged');
  await expect(api.library.reclaim()).rejects.toThrow(`object ${tree} cannot be read`);
  expect(objects.has(below)).toBe(true);
});

it('waits for a writer in another process whose object has no row yet', async () => {
  const { api, engine, library } = await newApi();
  const { db, objects, holds } = engine.library;
  db.exec('CREATE TABLE novel (oid TEXT) STRICT');
  const old = objects.writeBlob(contentOf('left over, and about to be used again'));
  await sleep(0);
  let reclaiming;
  await holds.during(async () => {
    const oids = [objects.writeBlob(objects.content(old)), objects.writeBlob(contentOf('new'))];
    reclaiming = newUser({ library }).start('library', 'reclaim');
    onTestFinished(() => reclaiming.child.kill());
    await expect
      .poll(() => api.jobs.list(), { timeout: 60_000 })
      .toMatchObject([{ detail: expect.stringMatching(/^Waiting/) }]);
    for (const oid of oids) db.prepare('INSERT INTO novel VALUES (?)').run(oid);
  });
  expect(await reclaiming.ended).toMatchObject({ status: 0 });
  expect(objects.list()).toHaveLength(2);
});
