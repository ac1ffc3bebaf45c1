import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { MIGRATIONS } from '../../src-main/app/migrations';
import { LIMITS } from '../../src-main/lib/limits';
import { toContent, toFolder } from '../../src-main/platform/folders/folder';
import { readWithCommits } from '../../src-main/platform/git/pack';
import { loadFolder, storeFolder } from '../../src-main/platform/library/stored-folder';
import { writeEntries } from '../../src-main/platform/folders/write-folder';
import { measureBytes } from '../../src-main/features/recorder/status';
import { newApi, RUBRIC, smallStudy, stateOf } from '../support/api.js';
import { gitIn } from '../replay/repositories.js';
import { ClaudeLog } from '../support/claude-log.js';
import { CLI } from '../support/cli.js';
import { folderWith, ROOT, writeFiles } from '../support/files.js';
import { filesUnder, smallLibrary } from './support.js';

const newPlace = (name) => path.join(folderWith(), name);

async function restoredCopy(api) {
  const { out, warnings } = await api.library.backup({ out: newPlace('backup.tar.gz') });
  const there = await newApi();
  await there.api.library.restore({ file: out });
  return { ...there, warnings };
}

describe('a large file', () => {
  async function withLargeFile() {
    const opened = await newApi();
    const folder = folderWith({
      'task.yaml': 'title: Fit',
      'instruction.md': 'Fit it.',
      'private/rubric.yaml': RUBRIC,
      'workspace/data/weights.pt': 'first',
    });
    const file = path.join(folder, 'workspace/data/weights.pt');
    fs.truncateSync(file, LIMITS.storedFileBytes + 7);
    return { ...opened, file, ...(await opened.api.tasks.importFolder({ folder })) };
  }
  const savedStart = async (api, id) => {
    const { folder } = await api.tasks.saveFolder({ id, version: 1, out: newPlace('task') });
    const bytes = fs.readFileSync(path.join(folder, 'workspace/data/weights.pt'));
    return [bytes.length - LIMITS.storedFileBytes, bytes.toString('utf8', 0, 5)];
  };

  it('outlives its source, in the task and in a backup, and goes with the task', async () => {
    const { api, library, file, id } = await withLargeFile();
    fs.rmSync(file);
    await api.library.reclaim();
    expect(await savedStart(api, id)).toEqual([7, 'first']);
    expect(await savedStart((await restoredCopy(api)).api, id)).toEqual([7, 'first']);

    const [held] = filesUnder(path.join(library, 'large'));
    fs.writeFileSync(path.join(library, 'large', held), 'other', { flag: 'r+' });
    expect((await api.library.verify()).problems[0]).toMatch(/has lost .*weights\.pt/);
    await api.tasks.remove({ id, forever: true });
    expect(filesUnder(path.join(library, 'large'))).toEqual([]);
  });

  it('that an older library knew by its place is backed up, and copied in by the upgrade', async () => {
    const { api, engine, library, file, id } = await withLargeFile();
    fs.rmSync(path.join(library, 'large'), { recursive: true });
    const there = await restoredCopy(api);
    fs.renameSync(file, `${file}.away`);
    expect(await savedStart(there.api, id)).toEqual([7, 'first']);
    expect((await restoredCopy(api)).warnings).toEqual([expect.stringMatching(/changed or gone.*weights\.pt/)]);
    await api.tasks.setFile({ id, part: 'checks', path: 'a.sh', choose: { choice: 'text', text: 'true' } });
    fs.renameSync(`${file}.away`, file);

    const { db } = engine.library;
    const added = db.prepare('SELECT type, name FROM sqlite_schema WHERE sql NOT NULL ORDER BY rowid DESC').all();
    const later = MIGRATIONS.slice(8).join('');
    for (const { type, name } of added.filter((one) => new RegExp(`CREATE \\w+ ${one.name}\\b`).test(later)))
      db.exec(`DROP ${type} ${name}`);
    db.pragma('user_version = 8');
    await engine.close();
    await api.tasks.list();
    fs.rmSync(file);
    expect(await savedStart(api, id)).toEqual([7, 'first']);
  });
});

it('stores one history for many cuts, in any order, and gives each only its own', async () => {
  const { engine, library, api } = await newApi();
  const git = gitIn(folderWith());
  const commit = (files) => {
    writeFiles(git.folder, files);
    git('add', '-A');
    git('-c', 'user.name=A', '-c', 'user.email=a@example.org', 'commit', '-qm', 'More');
    return git('rev-parse', 'HEAD');
  };
  git('init', '-q', '-b', 'main');
  commit(Object.fromEntries(Array.from({ length: 40 }, (_, at) => [`part-${at}.bin`, randomBytes(100_000)])));
  const cuts = [1, 2, 3, 4].map((n) => {
    const head = commit({ [`part-${n}0.txt`]: `step ${n}` });
    return { head, folder: readWithCommits({ ...toFolder(), root: git.folder }) };
  });
  const { objects } = engine.library;
  for (const at of [3, 0, 2, 1]) cuts[at].stored = await storeFolder(objects, cuts[at].folder);
  expect(measureBytes(path.join(library, 'objects.git'))).toBeLessThan(1.5 * 4_000_000);

  const loaded = await loadFolder(objects, cuts[1].stored);
  expect(await storeFolder(objects, loaded)).toEqual(cuts[1].stored);
  const copy = gitIn(folderWith());
  writeEntries(loaded, copy.folder);
  expect([copy('fsck', '--strict', '--unreachable'), copy('rev-parse', 'HEAD')]).toEqual(['', cuts[1].head]);
  expect(() => copy('cat-file', '-e', cuts[2].head)).toThrow();

  // A row keeps the chunks, and `verify` misses one that is lost.
  const { id } = await api.tasks.cut({ session: smallStudy().log, at: 2 });
  await api.tasks.setReference({ id, from: { folder: git.folder } });
  await api.library.reclaim();
  expect((await api.library.verify()).problems).toEqual([]);
  objects.remove(objects.readTree(cuts[3].stored.git.chunked[0].chunks)[5].oid);
  expect((await api.library.verify()).problems).toEqual([expect.stringMatching(/has lost \.git\/objects\/pack/)]);
});

it('flushes every stored file, and then its name, before the caller can write a row', async () => {
  const { engine, library } = await newApi();
  const { objects } = engine.library;
  const events = [];
  const { fsyncSync, renameSync } = fs;
  const { open } = fs.promises;
  onTestFinished(() => vi.restoreAllMocks());
  vi.spyOn(fs, 'fsyncSync').mockImplementation((fd) => (fsyncSync(fd), events.push(`flush ${fs.fstatSync(fd).ino}`)));
  vi.spyOn(fs, 'renameSync').mockImplementation((from, to) => (renameSync(from, to), events.push(`rename ${to}`)));
  vi.spyOn(fs.promises, 'open').mockImplementation(async (...args) => {
    const handle = await open(...args);
    const sync = handle.sync.bind(handle);
    return Object.assign(handle, {
      sync: () => sync().then(() => events.push(`flush ${fs.fstatSync(handle.fd).ino}`)),
    });
  });
  objects.writeBlob(toContent('alone'));
  const file = (text) => ({ kind: 'file', content: toContent(text), executable: false });
  await storeFolder(
    objects,
    toFolder([
      ['a/b.txt', file('one')],
      ['c.txt', file('two')],
    ]),
  );

  const root = path.join(library, 'objects.git/objects');
  const stored = filesUnder(root).map((name) => path.join(root, name));
  expect(stored).toHaveLength(5);
  for (const place of stored) {
    const renamed = events.indexOf(`rename ${place}`);
    expect(events.slice(0, Math.max(0, renamed))).toContain(`flush ${fs.statSync(place).ino}`);
    expect(events.slice(renamed)).toContain(`flush ${fs.statSync(path.dirname(place)).ino}`);
  }
  expect(events).toContain(`flush ${fs.statSync(root).ino}`);
});

describe.runIf(process.platform === 'linux')('a read-only library', () => {
  /** Runs the command with the library mounted read-only, which binds root too. */
  function reader(library) {
    const home = folderWith();
    const scratch = folderWith();
    const env = { PATH: process.env.PATH, HOME: home, TMPDIR: scratch, CUTPOINT_LIBRARY: library };
    return (...args) => {
      const mounts = ['--dev-bind', '/', '/', '--ro-bind', library, library];
      const printed = execFileSync('bwrap', [...mounts, process.execPath, CLI, ...args, '--json'], {
        env,
        stdio: 'pipe',
      });
      expect(fs.readdirSync(scratch).filter((name) => name.startsWith('cutpoint-'))).toEqual([]);
      return JSON.parse(printed);
    };
  }

  it('is read, saved from and backed up, and refuses a change', async () => {
    const { engine, library, task, session, result } = await smallLibrary();
    const read = reader(library);
    // Its writer is still there, so the rows are in the write-ahead log.
    expect(read('tasks')).toMatchObject([{ id: task }]);
    await engine.close();
    const before = stateOf(library);
    expect(read('results')).toMatchObject([{ id: result }]);
    expect(read('check', task).problems).toEqual([]);
    expect(read('library', 'verify').problems).toEqual([]);
    read('suggest', session);
    read('replay', session, '--at', '2', '--out', newPlace('workspace'));
    expect(fs.existsSync(`${read('task', 'save', task, '--out', newPlace('task')).folder}/task.yaml`)).toBe(true);
    const { out } = read('library', 'backup', '--out', newPlace('backup.tar.gz'));
    expect(await (await newApi()).api.library.restore({ file: out })).toMatchObject({ tasks: 1, results: 1 });
    expect(() => read('task', 'remove', task)).toThrow('The library is read-only');
    expect(() => read('library', 'reclaim')).toThrow('The library is read-only');
    expect(stateOf(library)).toEqual(before);
  });

  it('of the first release is read without being upgraded', () => {
    const folder = folderWith();
    const release = path.join(ROOT, 'fixtures/releases/0.1.0');
    execFileSync('tar', ['-xzf', path.join(release, 'library.tar.gz'), '-C', folder, '--no-same-owner']);
    const { views } = JSON.parse(fs.readFileSync(path.join(release, 'contents.json'), 'utf8'));
    const read = reader(path.join(folder, 'library'));
    expect(views).not.toEqual([]);
    for (const { args, json } of views) expect(read(...args), args.join(' ')).toMatchObject(json);
  });
});

it('lets another session speak only while the library has it', async () => {
  const { api } = await newApi();
  const { log, home, project, writer } = smallStudy();
  const RULE = 'From now on, always keep the zebrafish counts in metric units.';
  const earlier = new ClaudeLog({ cwd: project, id: 'earlier' })
    .request(RULE, { at: writer.now - 7_200_000 })
    .reply('I will.')
    .save(home);
  const [{ id: session }] = (await api.sessions.import({ paths: [log] })).sessions;
  const cut = () => api.tasks.cut({ session, at: 2 });
  const rules = ({ background }) => background.map(({ text }) => text).join('\n');
  expect(rules(await cut())).not.toContain(RULE);

  const [{ id: other }] = (await api.sessions.import({ paths: [earlier] })).sessions;
  const quoting = await cut();
  expect(rules(quoting)).toContain(RULE);

  const { stays } = await api.sessions.remove({ id: other, forever: true });
  expect(stays).toContain(`1 task whose Background quotes ${other}: ${quoting.id}.`);
  expect(rules(await cut())).not.toContain(RULE);
  const byPath = await api.tasks.cut({ session: log, at: 2 });
  expect(rules(byPath)).not.toContain(RULE);
  expect(byPath.warnings).toContainEqual(
    expect.stringContaining('1 other session on this project is not in the library'),
  );
  const packed = await api.sessions.pack({ sessions: [session], out: newPlace('a.cutpoint') });
  expect(packed.sessions).toMatchObject([{ id: session }]);
  expect(await api.sessions.search({ query: 'zebrafish' })).toEqual([]);

  const [{ id: fork }] = (
    await api.sessions.import({
      paths: [
        new ClaudeLog({ cwd: project, id: 'fork' })
          .request('Never change the seed. Write train.py.')
          .reply('No.')
          .save(),
      ],
    })
  ).sessions;
  expect((await api.sessions.remove({ id: session, forever: true })).stays).toContainEqual(
    expect.stringMatching(`fork's does: ${fork}`),
  );
});
