import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { LIMITS } from '../../src-main/lib/limits';
import { Recording } from '../recorder/recording.js';
import { ClaudeLog } from '../support/claude-log.js';
import { folderWith, readFiles, unpackRecording, writeFiles } from '../support/files.js';
import { AT_CUT, newApi, smallStudy, stateOf } from '../support/api.js';

const MANIFEST = 'cutpoint-pack.json';
const text = (content) => ({ choice: 'text', text: content });
const packed = async (api, sessions, more) =>
  api.sessions.pack({ sessions, out: path.join(folderWith(), 'a.cutpack'), ...more });
const imported = async (api, file, more) => (await api.sessions.import({ paths: [file], ...more })).sessions;

/** All that a user gets at a cut: bytes, certainties, evidence, warnings and history. */
async function replayed(api, session, at) {
  const { out, ...report } = await api.workspace.write({ session, at, out: folderWith() });
  const log = () => execFileSync('git', ['-C', out, 'log', '--all', '--format=%H %d'], { encoding: 'utf8' });
  return { ...report, bytes: readFiles(out, 'latin1'), history: fs.existsSync(path.join(out, '.git')) && log() };
}

describe('a pack replays as its source did, with the originals gone', () => {
  it.each(['claude-code-shell', 'claude-code-mixed', 'codex-mixed', 'gemini-cli-mixed', 'opencode-shell', 'pi-mixed'])(
    '%s',
    async (name) => {
      const here = await newApi();
      const there = await newApi();
      const { log, project, folder } = unpackRecording(name);
      const { out, sessions } = await packed(here.api, [log], { project });
      const [{ id, requests }] = sessions;
      const cuts = async (api) => {
        const all = [];
        for (let at = 1; at <= requests; at++) all.push(await replayed(api, id, at));
        return all;
      };
      const before = await cuts(here.api);
      expect(before.at(-1).files.some(({ certainty }) => certainty === 'verified')).toBe(true);
      expect(Boolean(before.at(-1).history)).toBe(fs.existsSync(path.join(project, '.git/HEAD')));

      await here.engine.close();
      for (const gone of [folder, here.library]) fs.rmSync(gone, { recursive: true });
      expect((await imported(there.api, out)).map((one) => one.id)).toEqual(sessions.map((one) => one.id));
      expect(await cuts(there.api)).toEqual(before);
    },
  );

  it('with the recorder’s snapshots and the author’s decisions', async () => {
    const here = await newApi();
    const there = await newApi();
    const recording = new Recording({ files: { 'by-hand.txt': 'then' }, library: here.library }).ask('Look.');
    const log = new ClaudeLog({ cwd: recording.root, id: recording.id }).request('Look.', {
      at: recording.requests[0].time,
    });
    recording.write({ 'by-hand.txt': 'later' });
    const [{ id: session }] = await imported(here.api, log.reply('Seen.').save());
    await here.api.workspace.decide({ session, at: 1, path: 'mine.txt', choose: text('mine'), note: 'from memory' });
    const { out } = await packed(here.api, [session]);
    fs.rmSync(recording.root, { recursive: true });

    await imported(there.api, out);
    expect(await replayed(there.api, session, 1)).toMatchObject({
      bytes: { 'by-hand.txt': 'then', 'mine.txt': 'mine' },
      files: [{ proof: 'snapshot' }, { decision: 'supplied', evidence: expect.stringContaining('from memory') }],
    });
  });

  it('with the other sessions on its project, unless it is packed alone, and through a second machine', async () => {
    const here = await newApi();
    const between = await newApi();
    const there = await newApi();
    const { log, home, project } = smallStudy();
    const other = new ClaudeLog({ cwd: project, id: 'other', start: Date.UTC(2026, 0, 5) + 500 });
    const otherLog = other.request('Meanwhile.').write('gone.txt', 'only here\n').save(home);
    smallStudy({ home, id: 'unrelated' });

    expect((await packed(here.api, [log])).warnings).toEqual([expect.stringContaining(otherLog)]);
    await imported(here.api, otherLog);
    const { out, sessions } = await packed(here.api, [log]);
    expect(sessions).toMatchObject([{ named: true }, { named: false, title: 'Meanwhile.' }]);
    expect((await packed(here.api, [log], { alone: true })).sessions).toHaveLength(1);
    await imported(between.api, out);
    await imported(there.api, (await packed(between.api, [sessions[0].id])).out);
    expect((await replayed(there.api, sessions[0].id, 2)).bytes).toEqual({ ...AT_CUT, 'gone.txt': 'only here\n' });
  });
});

it('says what a pack cannot hold, and replay there lists it as unknown', async () => {
  const here = await newApi();
  const there = await newApi();
  const { log, project, put } = smallStudy();
  put('model.bin', '', 0);
  fs.truncateSync(path.join(project, 'model.bin'), LIMITS.storedFileBytes + 1);
  fs.utimesSync(path.join(project, 'model.bin'), 1000, 1000);
  const { out, warnings, sessions } = await packed(here.api, [log]);
  expect(warnings).toEqual([expect.stringContaining('too large for the library: model.bin')]);
  await imported(there.api, out);
  const { files } = await replayed(there.api, sessions[0].id, 2);
  expect(files).toContainEqual(expect.objectContaining({ path: 'model.bin', certainty: 'unknown' }));
  expect((await packed(here.api, [new ClaudeLog({ id: 'lost' }).request('Hi.').save()])).warnings).toEqual([
    expect.stringContaining('--project'),
  ]);
});

describe('importing a pack makes no duplicate', () => {
  it('twice, after the session grew, or when an older pack comes last', async () => {
    const here = await newApi();
    const there = await newApi();
    const { log, writer, home, put } = smallStudy();
    const early = (await packed(here.api, [log])).out;
    writer.request('Wait.').reply('Waiting.');
    put('by-hand.txt', 'new');
    writer
      .request('Go on.', { at: writer.now + 60_000 })
      .reply('Done.')
      .save(home);
    const late = (await packed(here.api, [log])).out;

    const statuses = [];
    for (const file of [early, early, late, early]) statuses.push((await imported(there.api, file))[0].status);
    expect(statuses).toEqual(['new', 'unchanged', 'grown', 'older']);
    const sessions = await there.api.sessions.list();
    expect(sessions).toMatchObject([{ requests: 5 }]);
    expect((await replayed(there.api, sessions[0].id, 5)).bytes['by-hand.txt']).toBe('new');
    expect(await there.api.sessions.search({ query: 'Shall' })).toHaveLength(1);
  });

  it('where the session is already, which keeps its log, its project and its own decisions', async () => {
    const here = await newApi();
    const there = await newApi();
    const { log, project } = smallStudy();
    const [{ id: session }] = await imported(here.api, log);
    await imported(there.api, log);
    for (const name of ['a', 'b'])
      await here.api.workspace.decide({ session, at: 2, path: name, choose: text('here') });
    await there.api.workspace.decide({ session, at: 2, path: 'a', choose: text('there') });

    expect(await imported(there.api, (await packed(here.api, [session])).out)).toMatchObject([
      {
        id: session,
        status: 'unchanged',
        notices: [{ message: expect.stringContaining('otherwise about a at request 2') }],
      },
    ]);
    expect(await there.api.sessions.get({ id: session })).toMatchObject({ log, project });
    expect((await replayed(there.api, session, 2)).bytes).toEqual({ ...AT_CUT, a: 'there', b: 'here' });
  });
});

describe('a pack that cannot be trusted', () => {
  /** Of two sessions, the second with a history, so that a fault in the last part comes after much that is sound. */
  async function goodPack() {
    const { log, project } = smallStudy({ id: 'second' });
    const git = (...args) => execFileSync('git', ['-C', project, '-c', 'user.name=a', '-c', 'user.email=a@a', ...args]);
    for (const args of [
      ['init', '-q'],
      ['add', '.'],
      ['commit', '-qm', 'One'],
    ])
      git(...args);
    return (await packed((await newApi()).api, [smallStudy().log, log])).out;
  }

  /** `change` gets the manifest's last session, and may give more arguments for tar. */
  async function altered(change) {
    const file = await goodPack();
    const folder = folderWith();
    execFileSync('tar', ['-xzf', file, '-C', folder]);
    const manifest = JSON.parse(fs.readFileSync(path.join(folder, MANIFEST), 'utf8'));
    const add = (data) => {
      const hash = createHash('sha256').update(data).digest('hex');
      writeFiles(folder, { [hash]: data });
      return hash;
    };
    const flags = change(manifest.sessions.at(-1), { manifest, folder, add });
    fs.rmSync(path.join(folder, MANIFEST));
    const names = fs.readdirSync(folder);
    writeFiles(folder, { [MANIFEST]: JSON.stringify(manifest) });
    execFileSync('tar', ['-czPf', file, ...(Array.isArray(flags) ? flags : []), '-C', folder, MANIFEST, ...names]);
    return file;
  }

  async function expectRefused(file, code, cause) {
    const { api, library } = await newApi();
    await api.sessions.list();
    const places = () => fs.readdirSync(process.env.TMPDIR).concat(fs.readdirSync(library, { recursive: true }));
    const before = places();
    await expect(imported(api, file)).rejects.toMatchObject({ code, message: expect.stringMatching(cause) });
    expect([await api.sessions.list(), places()]).toEqual([[], before]);
  }

  it('is taken if it was only packed again', async () => {
    expect(await imported((await newApi()).api, await altered(() => undefined))).toHaveLength(2);
  });

  it.each([
    ['cut off', (bytes) => bytes.subarray(0, bytes.length >> 1)],
    ['short of its last byte', (bytes) => bytes.subarray(0, -1)],
    ['changed by one bit', (bytes) => bytes.map((byte, at) => (at === bytes.length - 200 ? byte ^ 1 : byte))],
  ])('is refused if it is %s', async (_, damage) => {
    const file = await goodPack();
    fs.writeFileSync(file, damage(fs.readFileSync(file)));
    await expectRefused(file, 'damaged', /is damaged.*Nothing was imported/);
  });

  it('is refused if it is newer', async () => {
    const file = await altered((_, { manifest, folder }) => {
      manifest.format++;
      writeFiles(folder, { 'new-kind': '' });
    });
    await expectRefused(file, 'newer-format', /Update Cutpoint/);
  });

  const logOf = (session, folder) => path.join(folder, session.log.files[0][1]);
  it.each([
    ['a missing file', (s, { folder }) => fs.rmSync(logOf(s, folder)), /lacks its file/],
    ['an altered file', (s, { folder }) => fs.appendFileSync(logOf(s, folder), '\n'), /was altered/],
    ['a log that is none', (s, { add }) => (s.log.files[0][1] = add('hello')), /not a session log/],
    ['a broken git pack', (s, { add }) => (s.evidence.history[0] = add('PACK')), /is damaged/],
    ['a wrong size', (s) => s.evidence.project.listing.entries[0][1].size++, /wrong size/],
    ['a broken snapshot', (s, { add }) => s.snapshots.push(['sessions/ab/1-a.json', add('{')]), /snapshot file/],
    ['a hash that is a path', (s) => (s.log.files[0][1] = `../files/${s.log.files[0][1]}`), /lacks its file/],
    ['a log name with ..', (s) => (s.log.files[0][0] = '../../../up'), /leads out of the pack/],
    ['a snapshot name with ..', (s, { add }) => s.snapshots.push(['../../../up', add('')]), /snapshots/],
    ['a project path with ..', (s) => (s.evidence.project.listing.entries[0][0] = '../up'), /not a path inside/],
    ['a repository on this machine', (s) => s.evidence.project.listing.repository.folders.push('/a'), /folders/],
    ['a ref that is a hook', (s) => (s.evidence.project.listing.repository.refs['hooks/a'] = {}), /refs/],
    ['an entry with ..', (s, { add }) => [`--transform=s,${add('x')},../../up,`], /\.\.\/\.\.\/up/],
    ['an absolute entry', (s, { add }) => [`--transform=s,${add('x')},${process.env.TMPDIR}/up,`], /that no pack has/],
    [
      'a link',
      (s, { folder }) => fs.symlinkSync(process.env.HOME, path.join(folder, 'a'.repeat(64))),
      /that no pack has/,
    ],
  ])('is refused for %s', async (_, change, cause) => expectRefused(await altered(change), 'damaged', cause));

  it('cannot have a file of this machine read into a workspace', async () => {
    const mine = folderWith({ 'secret.txt': 'secret' });
    fs.utimesSync(path.join(mine, 'secret.txt'), 1, 1);
    const file = await altered(({ evidence: { project } }) => {
      project.folder = mine;
      project.listing.entries.push(['secret.txt', { size: 6, executable: false }]);
      project.listing.times.push(['secret.txt', 1000, 1000]);
    });
    const { api } = await newApi();
    const { bytes } = await replayed(api, (await imported(api, file)).at(-1).id, 2);
    expect(bytes).toEqual(AT_CUT);
  });
});

it('overwrites nothing, and writes nothing into the project', async () => {
  const { api } = await newApi();
  const { log, project } = smallStudy();
  const before = stateOf(project);
  await expect(packed(api, [log], { out: path.join(project, 'train.py') })).rejects.toThrow('exists already');
  await expect(packed(api, [log], { out: path.join(project, 'a.cutpack') })).rejects.toThrow('only reads');
  expect(stateOf(project)).toEqual(before);
});
