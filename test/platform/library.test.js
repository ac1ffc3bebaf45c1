import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { build } from 'vite';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { MIGRATIONS } from '../../src-main/app/migrations';
import { cancelJob, runJob, listRunningJobs } from '../../src-main/platform/jobs';
import { inTransaction, libraryExists, openLibrary } from '../../src-main/platform/library/library';
import { folderWith, readFiles, ROOT } from '../support/files';

function open(folder = folderWith()) {
  const library = openLibrary(folder, MIGRATIONS);
  onTestFinished(() => library.db.close());
  return library;
}

const INSERT = 'INSERT INTO task_folders (folder) VALUES (?)';
const rowsOf = ({ db }) => db.prepare('SELECT folder FROM task_folders').pluck().all();

describe('opening', () => {
  test('makes a private library in WAL mode, which keeps only whole transactions', () => {
    const folder = path.join(folderWith(), "new/it's a library");
    expect(libraryExists(folder)).toBe(false);
    const library = open(folder);
    expect([libraryExists(folder), fs.statSync(folder).mode & 0o777]).toEqual([true, 0o700]);
    expect(library.db.pragma('journal_mode', { simple: true })).toBe('wal');
    inTransaction(library, () => library.db.prepare(INSERT).run('kept'));
    expect(() =>
      inTransaction(library, () => ['lost', 'kept'].map((row) => library.db.prepare(INSERT).run(row))),
    ).toThrow();
    expect(rowsOf(open(folder))).toEqual(['kept']);
  });

  test('refuses a newer library, and leaves it as it is', () => {
    const { db, folder } = open();
    db.pragma(`user_version = ${MIGRATIONS.length + 1}`);
    db.close();
    const before = readFiles(folder, 'hex');
    expect(() => openLibrary(folder, MIGRATIONS)).toThrow(expect.objectContaining({ code: 'newer-format' }));
    expect(readFiles(folder, 'hex')).toEqual(before);
  });

  test('names a folder that holds no usable library', () => {
    const folder = folderWith({ 'library.sqlite': 'not a database, but long enough to have a header' });
    for (const given of [folder, path.join(folder, 'library.sqlite')]) {
      const refusal = expect.objectContaining({ code: 'damaged', message: expect.stringContaining(given) });
      expect(() => openLibrary(given, MIGRATIONS)).toThrow(refusal);
    }
  });
});

describe('several processes', () => {
  let writer;

  beforeAll(async () => {
    const folder = folderWith({
      'writer.js': `
        import fs from 'node:fs';
        import { inTransaction, openLibrary } from ${JSON.stringify(`${ROOT}/src-main/platform/library/library`)};
        import { MIGRATIONS } from ${JSON.stringify(`${ROOT}/src-main/app/migrations`)};
        const [folder, name, rows] = process.argv.slice(2);
        const library = openLibrary(folder, MIGRATIONS);
        for (let n = 0; n < Number(rows); n++) {
          inTransaction(library, () => library.db.prepare('${INSERT}').run(name + n));
          fs.writeSync(1, name + n + '\\n');
        }`,
    });
    fs.symlinkSync(path.join(ROOT, 'node_modules'), path.join(folder, 'node_modules'));
    await build({ root: folder, configFile: false, logLevel: 'error', build: { ssr: 'writer.js', outDir: 'out' } });
    writer = path.join(
      folder,
      'out',
      fs.readdirSync(path.join(folder, 'out')).find((name) => name.startsWith('writer')),
    );
  });

  test('can make and write one library at once', async () => {
    const folder = path.join(folderWith(), 'library');
    await Promise.all([...'abcdef'].map((name) => promisify(execFile)(process.execPath, [writer, folder, name, '10'])));
    expect(rowsOf(open(folder))).toHaveLength(60);
  });

  test('after kill -9 the library opens with all that was acknowledged', async () => {
    const folder = folderWith();
    const child = spawn(process.execPath, [writer, folder, 'a', 'Infinity']);
    let acknowledged = '';
    child.stdout.on('data', (chunk) => (acknowledged += chunk).length > 100 && child.kill('SIGKILL'));
    expect(await once(child, 'close')).toEqual([null, 'SIGKILL']);
    const library = open(folder);
    expect(rowsOf(library)).toEqual(expect.arrayContaining(acknowledged.trim().split('\n')));
    expect(library.db.pragma('integrity_check', { simple: true })).toBe('ok');
  });
});

describe('jobs', () => {
  const untilCancelled = async ({ signal, report }) => {
    report('Halfway', 0.5);
    await once(signal, 'abort');
    report('Too late');
  };

  test('another connection sees a job and cancels it', async () => {
    const library = open();
    const other = open(library.folder);
    const running = runJob(library, 'Importing', untilCancelled);
    const shown = [{ title: 'Importing', detail: 'Halfway', fraction: 0.5 }];
    await expect.poll(() => listRunningJobs(other), { timeout: 60_000 }).toMatchObject(shown);
    const [{ id }] = listRunningJobs(other);
    cancelJob(other, id);
    await expect(running).rejects.toMatchObject({ code: 'cancelled' });
    expect(listRunningJobs(other)).toEqual([]);
    expect(() => cancelJob(other, id)).toThrow(expect.objectContaining({ code: 'not-found' }));
  });

  test('the caller hears of progress and can cancel, even before the start', async () => {
    const library = open();
    const controller = new AbortController();
    const reports = [];
    const caller = { signal: controller.signal, report: (...report) => reports.push(report) };
    const running = runJob(library, 'Grading', untilCancelled, caller);
    controller.abort();
    await expect(running).rejects.toMatchObject({ code: 'cancelled' });
    const late = runJob(library, 'Grading', async ({ report }) => report('Started'), caller);
    await expect(late).rejects.toMatchObject({ code: 'cancelled' });
    expect(reports).toEqual([['Halfway', 0.5]]);
  });

  test("a job gives its result or error and leaves no row, and a dead owner's job is cleared", async () => {
    const library = open();
    library.db.exec("INSERT INTO jobs (title, owner, started, heartbeat) VALUES ('Dead', 0, 0, 0)");
    expect(listRunningJobs(library)).toEqual([]);
    expect(await runJob(library, 'A', async () => 7)).toBe(7);
    await expect(runJob(library, 'B', () => Promise.reject(new Error('broke')))).rejects.toThrow('broke');
    expect(library.db.prepare('SELECT * FROM jobs').all()).toEqual([]);
  });
});
