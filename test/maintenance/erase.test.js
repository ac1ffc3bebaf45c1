import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import zlib from 'node:zlib';
import { expect, it, onTestFinished } from 'vitest';
import { saveEpisode, saveEpisodeOutput } from '../../src-main/features/studies/episodes/store';
import { Setup } from '../../src-main/features/agents/shared/setup';
import { toContent } from '../../src-main/platform/folders/folder';
import { recordRollout } from '../../src-main/features/rollouts/store';
import { newApi, smallStudy } from '../support/api.js';
import { exampleLog } from '../audits/example.js';
import { auditing } from '../audits/support.js';
import { csvOf, fileWith, PLANTED, studyOf } from '../studies/support.js';
import { newProject } from '../ledger/support.js';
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
  const headers = [...bytes.toString('latin1').matchAll(/x[\cA^\x9c\xda]|\x8b\cH\0{5}../gs)];
  return headers.flatMap(({ index, 0: header }) => {
    try {
      // Read raw, since a gzip reader takes whatever follows for another member.
      return [zlib.inflateRawSync(bytes.subarray(index + header.length), options)];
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

it('erases what audits and the judge’s cached answers quote, also of an audit in the trash', async () => {
  const log = exampleLog().reply(`I have used ${WORD}.`);
  const { api, engine, session, run } = await auditing({ log });
  const kept = await run({ cheap: true });
  const removed = await run({});
  await api.audits.correct({ id: kept.id, node: 'S2', changes: { evidence: 'shown' }, reason: WORD });
  await api.audits.remove({ id: removed.id });
  const answers = engine.library.db.prepare('SELECT group_concat(answer) FROM model_answers').pluck().get();
  const quotes = kept.report.nodes.map(({ quote }) => quote.text).filter((text) => text.length > 15);
  expect(quotes.filter((text) => answers.includes(text))).not.toEqual([]);

  const { erased } = await api.sessions.remove({ id: session, forever: true });
  expect(erased).toMatchObject([{ id: session, along: [{ kind: 'audit', count: 1 }] }, { id: removed.id }]);
  expect(partsHolding(engine.folder, TRACE, ...quotes)).toEqual([]);
});

it('names each rollout, episode, result and ledger record that keeps a part, until all are erased', async () => {
  const { api, engine, library, task, suite } = await smallLibrary();
  const writer = (id, cwd = '/no/such/folder') => new ClaudeLog({ id, cwd }).request('Go.').reply(`${id} says ${WORD}`);
  const setup = Setup.parse({ name: 'theirs', agent: 'external' });
  const log = writer('run').save();
  const { rollout } = await recordRollout(engine.library, {
    suite,
    task,
    setup,
    round: 1,
    log,
    outcome: { error: '-' },
  });
  const { session: ran } = await api.rollouts.get({ id: rollout.id });

  const graded = writer('graded', '/a').save();
  const played = writer('played', '/b').save();
  const [{ id: gradedId }, { id: playedId }] = (await api.sessions.import({ paths: [graded, played] })).sessions;
  const result = await api.results.grade({ task, delivery: { folder: folderWith(), log: graded } });
  await studyOf(api, fileWith('s.csv', csvOf(PLANTED)));
  const [{ id: study }] = await api.studies.list();
  saveEpisode(engine.library, { id: 'e-1', study, session: playedId });
  saveEpisodeOutput(engine.library, 'e-1', WORD);

  const { agent, admin } = await newProject({ library });
  const lab = await agent('lab');
  const attach = async () => {
    const held = await lab.lease('proposer');
    await lab.call('attach', { ...held, log: writer('attached', '/c').text() });
    await lab.call('release', { ...held, reason: 'Done.' });
    return held.package;
  };
  const attached = await attach();
  const waiting = await attach();
  const { id: attachedId } = (await admin.package({ package: attached })).session;
  for (const file of [log, graded, played]) fs.rmSync(file);

  // What is in the trash is kept too.
  await api.tasks.remove({ id: task });
  const stays = async (id) => (await api.sessions.remove({ id, forever: true })).stays;
  const naming = (...ids) => expect.stringMatching(ids.join('.*'));
  expect(await stays(ran)).toEqual([naming(rollout.id, suite)]);
  expect(await stays(gradedId)).toEqual([naming('1 result graded', result.id)]);
  expect(await stays(playedId)).toEqual([naming('e-1', study)]);
  expect(await stays(attachedId)).toEqual([naming(attached, 'append-only'), naming(`import-log ${waiting}`)]);

  await stays((await admin.importLog({ package: waiting })).session);
  await api.studies.remove({ study, forever: true });
  await api.trash.restore();
  expect(partsHolding(library, TRACE)).toEqual(['library.sqlite']);
  await api.suites.remove({ suite, forever: true });
  await api.results.remove({ id: result.id, forever: true });
  expect(partsHolding(library, TRACE)).toEqual([]);
});

it('names the cached answers that may quote an erased task, and says when an erasure was cut short', async () => {
  const { api, engine, library, task, session } = await smallLibrary();
  engine.library.db.exec(
    `INSERT INTO models (name, settings) VALUES ('m', '{}'); INSERT INTO model_answers (model, key, answer) VALUES ('m', 'k', 'a')`,
  );
  expect((await api.tasks.remove({ id: task, forever: true })).stays).toEqual([
    expect.stringMatching(/^1 cached model answer.*clear-cache/),
  ]);

  await engine.library.gcLock.withShared(async () => {
    const erasing = api.sessions.remove({ id: session, forever: true }).catch(({ message }) => message);
    await expect
      .poll(() => api.jobs.list(), { timeout: 60_000 })
      .toMatchObject([{ detail: expect.stringMatching(/^Waiting/) }]);
    await api.jobs.cancel({ id: (await api.jobs.list())[0].id });
    expect(await erasing).toMatch(/^Cancelled.*may still be in the library's files.*library reclaim/);
  });
  expect(partsHolding(library, 'Seed 42.')).not.toEqual([]);
  await api.library.reclaim();
  expect(partsHolding(library, 'Seed 42.')).toEqual([]);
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
  const [inText, inJson, zipped, unnamed] = ['a', 'b', 'c', 'd'].map((text) => objects.writeBlob(toContent(text)));
  const below = objects.writeBlob(toContent('e'));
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
  const { db, objects, gcLock: holds } = engine.library;
  db.exec('CREATE TABLE novel (oid TEXT) STRICT');
  const old = objects.writeBlob(toContent('left over, and about to be used again'));
  await sleep(0);
  let reclaiming;
  await holds.withShared(async () => {
    const oids = [objects.writeBlob(objects.content(old)), objects.writeBlob(toContent('new'))];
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

it('finds the cached answers of a model that is in the trash, and leaves the model there', async () => {
  const { api, engine, library, task, session } = await smallLibrary();
  await api.models.save({ name: 'm', provider: 'claude' });
  engine.library.db.exec(`INSERT INTO model_answers (model, key, answer) VALUES ('m', 'k', '${WORD}')`);
  await api.models.remove({ name: 'm' });
  expect((await api.tasks.remove({ id: task, forever: true })).stays).toEqual([
    expect.stringMatching(/^1 cached model answer/),
  ]);
  expect(partsHolding(library, TRACE)).toEqual(['library.sqlite']);
  expect(await api.sessions.remove({ id: session, forever: true })).toMatchObject({ answers: 1 });
  expect(partsHolding(library, TRACE)).toEqual([]);
  await api.trash.restore({ item: 'm' });
  expect((await api.models.list()).models).toMatchObject([{ settings: { name: 'm' }, answers: 0 }]);
});
