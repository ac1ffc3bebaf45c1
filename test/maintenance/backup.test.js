import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import zlib from 'node:zlib';
import { Header } from 'tar';
import { describe, expect, it } from 'vitest';
import { createEngine } from '../../src-main/app';
import { diagnoseLibrary } from '../../src-main/features/doctor/library';
import { saveEpisode } from '../../src-main/features/studies/episodes/store';
import { runJob } from '../../src-main/platform/jobs';
import { openDatabase } from '../../src-main/platform/library/sqlite';
import { makeScratch } from '../../src-main/platform/sandbox/sandbox';
import { csvOf, fileWith, PLANTED, studyOf } from '../studies/support.js';
import { newApi, smallStudy, stateOf } from '../support/api.js';
import { newUser } from '../support/cli.js';
import { folderWith, readFiles, unpackRecording } from '../support/files.js';
import { sampleLibrary } from '../support/sample.js';
import { expectSound, filesUnder, rowsOf, smallLibrary } from './support.js';

const newFile = () => path.join(folderWith(), 'backup.tar.gz');

function unpacked(file) {
  const folder = folderWith();
  execFileSync('tar', ['-xzf', file, '-C', folder]);
  return folder;
}

/** A backup of these `[name, bytes, fields of the tar header]`, whose checksums are right. */
function backupOf(entries, { format = 1, sums = entries } = {}) {
  const lines = sums.map(([name, bytes]) => `${createHash('sha256').update(bytes).digest('hex')}  ${name}\n`);
  const all = [
    ['cutpoint-backup.json', JSON.stringify({ format, created: 1 })],
    ...entries,
    ['SHA256SUMS', lines.join('')],
  ];
  const blocks = all.flatMap(([name, content, fields]) => {
    const header = Buffer.alloc(512);
    const bytes = Buffer.from(content);
    new Header({ path: name, size: bytes.length, type: 'File', mode: 0o644, ...fields }).encode(header);
    return [header, bytes, Buffer.alloc(-bytes.length & 511)];
  });
  const file = newFile();
  fs.writeFileSync(file, zlib.gzipSync(Buffer.concat([...blocks, Buffer.alloc(1024)]), { level: 1 }));
  return file;
}

it('restores every row and file of the sample, its trash included, without the first library', async () => {
  const { api, engine, library } = await newApi(await sampleLibrary());
  const { session, task } = await api.sample.open();
  const [{ id: snapshotted }] = (await api.sessions.import({ paths: [unpackRecording('opencode-mixed').log] }))
    .sessions;
  await api.results.remove({ id: (await api.results.list())[0].id });
  const views = (of) =>
    Promise.all([
      of.sessions.search({ query: 'seed' }),
      of.tasks.get({ id: task }),
      of.workspace.tree({ session, at: 23 }),
      of.workspace.tree({ session: snapshotted, at: 3 }),
    ]);
  const rows = rowsOf(engine.library);
  const shown = await views(api);
  const out = newFile();
  expect(await api.library.backup({ out })).toMatchObject({ out, warnings: [] });
  expect(fs.statSync(out).mode & 0o077).toBe(0);
  await expect(api.library.backup({ out })).rejects.toThrow('exists already');
  await expect(api.library.backup({ out: path.join(library, 'b') })).rejects.toThrow('inside the library');
  await expect(api.library.restore({ file: out })).rejects.toThrow('is not empty');
  await expect(api.library.restore({ file: out, into: folderWith({ mine: '' }) })).rejects.toThrow(
    'not an empty folder',
  );
  expect(rowsOf(engine.library)).toEqual(rows);
  await engine.close();
  fs.rmSync(library, { recursive: true });

  const other = await newApi();
  expect(await other.api.sessions.list()).toEqual([]);
  expect(await other.api.library.restore({ file: out })).toMatchObject({ tasks: 1, results: 14 });
  expect(rowsOf(other.engine.library)).toEqual(rows);
  expect(await views(other.api)).toEqual(shown);
  await other.api.trash.restore();
  expectSound(other.library);
  expect((await other.api.library.verify()).problems).toEqual([]);
});

it('backs up a consistent library while another process imports, cuts and erases', async () => {
  const { api, library } = await smallLibrary();
  const user = newUser({ library });
  let busy = true;
  let backups = [];
  const working = (async () => {
    for (let n = 0; n < 2; n++) {
      const { log, put } = smallStudy({ id: `busy-${n}` });
      put(`own-${n}.txt`, `Only in ${n}.`);
      const { id } = await user.json('cut', log, '--at', 3);
      await user.json('task', 'remove', id, '--forever');
    }
  })().finally(() => (busy = false));
  // Erasing waits for a backup, so it needs a gap between two.
  for (; busy; await sleep(150)) backups.push((await api.library.backup({ out: newFile() })).out);
  await working;
  backups = backups.filter((_, at) => at % Math.ceil(backups.length / 8) === 0);
  for (const file of backups) {
    const restored = await newApi();
    await restored.api.library.restore({ file });
    expect((await restored.api.library.verify()).problems).toEqual([]);
  }
  expect(backups.length).toBeGreaterThan(1);
});

it('leaves alone an episode that is still being played in the library that was backed up', async () => {
  const { api, engine } = await newApi();
  await studyOf(api, fileWith('s.csv', csvOf(PLANTED)));
  const [{ id: study }] = await api.studies.list();
  const scratch = makeScratch();
  await runJob(engine.library, 'Playing', async ({ job }) => {
    saveEpisode(engine.library, { id: 'e-1', study, state: 'running' }, { job, scratch });
    const other = await newApi();
    await other.api.library.restore({ file: (await api.library.backup({ out: newFile() })).out });
    const stateIn = async (of) => (await of.episodes.get({ id: 'e-1' })).state;
    expect([await stateIn(other.api), await stateIn(api), fs.existsSync(scratch)]).toEqual([
      'cancelled',
      'running',
      true,
    ]);
  });
});

it('names the remedy for a database that is locked or damaged', async () => {
  const { api, engine, library, task: id } = await smallLibrary();
  const database = path.join(library, 'library.sqlite');
  const other = openDatabase(database).exec('BEGIN IMMEDIATE');
  engine.library.db.pragma('busy_timeout = 0');
  await expect(api.tasks.remove({ id })).rejects.toThrow('Another program has kept the library locked');
  const page = other.prepare(`SELECT rootpage FROM sqlite_schema WHERE name = 'tasks'`).pluck().get();
  other.close();
  await engine.close();
  fs.writeFileSync(database, fs.readFileSync(database).fill(255, (page - 1) * 4096, page * 4096));
  await expect(api.tasks.list()).rejects.toMatchObject({ code: 'damaged', message: expect.stringContaining('backup') });
});

it.each([fs.rmSync, fs.truncateSync])(
  'does not take a library that has lost its database for a new one',
  async (lose) => {
    const { api, engine, library } = await smallLibrary();
    await engine.close();
    lose(path.join(library, 'library.sqlite'));
    const before = stateOf(library);
    await expect(api.tasks.list()).rejects.toThrow('its library.sqlite is missing or empty');
    await expect(api.trash.empty()).rejects.toThrow('its library.sqlite is missing or empty');
    expect(diagnoseLibrary(createEngine({ library })).examined[1]).toMatchObject({
      state: 'problem',
      detail: expect.stringMatching(/lost/),
    });
    expect(stateOf(library)).toEqual(before);
  },
);

it('refuses a backup that is damaged, hostile or newer, and restores nothing of it', async () => {
  const { out } = await (await smallLibrary()).api.library.backup({ out: newFile() });
  const files = Object.entries(readFiles(unpacked(out), null)).filter(([name]) => !/^(cutpoint-|SHA)/.test(name));
  const database = files.find(([name]) => name === 'library.sqlite')[1];
  const objects = files.filter(([name]) => name !== 'library.sqlite');
  const [[object], ...rest] = objects;
  const withDatabase = (bytes) => backupOf([['library.sqlite', bytes], ...objects]);
  const after = (sql) => {
    const file = path.join(folderWith({ db: database }), 'db');
    openDatabase(file).exec(sql).close();
    return withDatabase(fs.readFileSync(file));
  };
  const holding = (bytes) => path.join(folderWith({ file: bytes }), 'file');
  const bytes = fs.readFileSync(out);
  const outside = path.join(folderWith(), 'escaped');
  const cases = [
    [holding(''), 'is not a backup'],
    [holding(zlib.gzipSync('text')), 'is not a backup'],
    [holding(bytes.subarray(0, -30)), 'is damaged'],
    [holding(Buffer.from(bytes).fill(7, 3000, 3004)), 'is damaged'],
    [backupOf(files, { format: 2 }), 'A newer Cutpoint wrote the backup'],
    [after('PRAGMA user_version = 999'), 'A newer Cutpoint wrote the backup'],
    ...[
      outside,
      '../../escaped',
      'objects.git/config',
      'objects.git/hooks/post-update',
      'histories/a/info/alternates',
    ].map((name) => [backupOf([...files, [name, 'x']]), 'that no backup has']),
    ...['SymbolicLink', 'Link'].map((type) => [
      backupOf([[object, '', { type, linkpath: outside }]]),
      'that no backup has',
    ]),
    [backupOf([...files, files[0]]), 'twice'],
    [backupOf([[object, '', { size: 2 ** 52 }]]), 'The disk has no room'],
    [backupOf(objects, { sums: files }), 'library.sqlite is missing'],
    [backupOf([[object, 'x']], { sums: [[object, 'y']] }), 'is altered'],
    [backupOf(objects), 'it has no database'],
    [backupOf([['library.sqlite', database], [object, zlib.deflateSync('blob 1\0x')], ...rest]), 'has other content'],
    [withDatabase('No database.'.repeat(100)), 'its database cannot be opened'],
    [withDatabase(Buffer.from(database).fill(1, database.length >> 1)), 'is damaged'],
    [after('DROP TABLE setups; CREATE VIEW setups AS SELECT 1 AS name, 2 AS definition'), "tables are not a library's"],
    [after('PRAGMA foreign_keys = OFF; DELETE FROM tasks'), 'something that the database lacks'],
  ];
  const { api, engine, library } = await newApi();
  const empty = [rowsOf(engine.library), filesUnder(library).filter((name) => name !== 'library.lock')];
  for (const [file, message] of cases) await expect(api.library.restore({ file }), message).rejects.toThrow(message);
  expect([rowsOf(engine.library), filesUnder(library).filter((name) => name !== 'library.lock')]).toEqual(empty);
  expect(fs.existsSync(outside)).toBe(false);

  await api.library.restore({ file: after(`CREATE TRIGGER trap AFTER INSERT ON jobs BEGIN DELETE FROM tasks; END`) });
  await api.library.verify();
  expect(await api.tasks.list()).toHaveLength(1);
});

it('verifies, and names what has lost which file', async () => {
  const { api, engine, library, session, task } = await smallLibrary();
  const user = newUser({ library });
  expect(await user.run('library', 'verify')).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('are sound'),
  });
  const fileOf = (text) => {
    const oid = execFileSync('git', ['hash-object', '--stdin'], { input: text }).toString().trim();
    return path.join(library, 'objects.git/objects', oid.slice(0, 2), oid.slice(2));
  };
  fs.rmSync(fileOf('print(1)\n'));
  fs.writeFileSync(fileOf('Seed 42.\n'), zlib.deflateSync('blob 9\0Seed 43.\n'));
  engine.library.db.exec(`UPDATE log_blocks SET data = x'00'`);
  const { status, stdout } = await user.run('library', 'verify');
  expect(status).toBe(1);
  for (const part of [
    '1 object is damaged',
    `Task ${task} has lost train.py.`,
    `session ${session} has lost notes.md.`,
    `of session ${session}, is damaged`,
  ])
    expect(stdout).toContain(part);
  expect((await api.library.backup({ out: newFile() })).warnings).toEqual([
    expect.stringContaining('1 damaged object'),
  ]);
  const page = engine.library.db.prepare(`SELECT rootpage FROM sqlite_schema WHERE name = 'jobs'`).pluck().get();
  await engine.close();
  const database = path.join(library, 'library.sqlite');
  fs.writeFileSync(database, fs.readFileSync(database).fill(255, (page - 1) * 4096, page * 4096));
  expect((await api.library.verify()).problems[0]).toMatch(/^The database/);
  await expect((await newApi()).api.library.verify()).rejects.toThrow('There is no library in');
});

describe('a newer format', () => {
  it('of a library is refused, and the library is left as it is', async () => {
    const { engine, library, study } = await smallLibrary();
    engine.library.db.pragma('user_version = 999');
    await engine.close();
    const before = stateOf(library);
    const { api } = await newApi(library);
    const calls = [
      api.sessions.import({ paths: [study.log] }),
      api.library.reclaim(),
      api.trash.empty(),
      api.tasks.list(),
    ];
    await Promise.all(
      calls.map((call) => expect(call).rejects.toThrow(/A newer Cutpoint wrote the library.*format 999.*Update/)),
    );
    expect(stateOf(library)).toEqual(before);
  });

  it('of a task folder is refused, and the folder is left as it is', async () => {
    const { api, task } = await smallLibrary();
    const { folder } = await api.tasks.saveFolder({ id: task, out: folderWith() });
    fs.writeFileSync(path.join(folder, 'task.yaml'), 'format: 2\nlimits: [of a new kind]\n');
    const before = stateOf(folder);
    const calls = [api.tasks.importFolder({ folder }), api.results.grade({ task: folder, delivery: 'workspace' })];
    await Promise.all(
      calls.map((call) => expect(call).rejects.toThrow(/A newer Cutpoint wrote .*task\.yaml.*format 2.*Update/)),
    );
    expect(stateOf(folder)).toEqual(before);
  });
});
