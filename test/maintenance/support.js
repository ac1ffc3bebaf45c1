import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import zlib from 'node:zlib';
import { expect } from 'vitest';
import { readTables } from '../../src-main/platform/library/schema';
import { openDatabase } from '../../src-main/platform/library/sqlite';
import { newApi, RUBRIC, smallStudy } from '../support/api.js';

/** A library with a session, a task cut from it, a decided result and a suite. */
export async function smallLibrary() {
  const opened = await newApi();
  const { api } = opened;
  const study = smallStudy();
  const [{ id: session }] = (await api.sessions.import({ paths: [study.log] })).sessions;
  const { id: task } = await api.tasks.cut({ session, at: 2 });
  await api.tasks.edit({ id: task, fields: { rubric: RUBRIC } });
  const { id: result } = await api.results.grade({ task, delivery: 'workspace' });
  await api.results.decide({ id: result, item: 'seed', verdict: 'fail', reason: 'Mine.' });
  const { id: suite } = await api.suites.create({ name: 'nightly', tasks: [{ task }] });
  return { ...opened, study, session, task, result, suite };
}

/** Every row of every table, in order. */
export function rowsOf({ db }) {
  const names = [...readTables(db).values()].filter(({ name }) => name !== 'jobs');
  const rows = ({ name, serial }) => db.prepare(`SELECT * FROM ${name} ${serial ? 'ORDER BY rowid' : ''}`).all();
  const plain = (_, value) => (value?.type === 'Buffer' ? zlib.crc32(Buffer.from(value.data)) : value);
  return Object.fromEntries(names.map((table) => [table.name, JSON.parse(JSON.stringify(rows(table), plain))]));
}

export function filesUnder(folder) {
  return fs
    .readdirSync(folder, { recursive: true })
    .filter((name) => fs.lstatSync(path.join(folder, name), { throwIfNoEntry: false })?.isFile());
}

/** Asks git and SQLite themselves. Without refs, fsck follows the links of an object only if it is told to. */
export function expectSound(library) {
  const git = (args, input) =>
    execFileSync('git', ['--git-dir', path.join(library, 'objects.git'), ...args], { input, stdio: 'pipe' }).toString();
  expect(git(['fsck', '--strict', '--no-dangling'])).toBe('');
  const db = openDatabase(path.join(library, 'library.sqlite'), { fileMustExist: true });
  try {
    expect([db.pragma('integrity_check', { simple: true }), db.pragma('foreign_key_check')]).toEqual(['ok', []]);
    const stored = db.prepare(
      'SELECT material FROM tasks UNION SELECT material FROM task_versions UNION SELECT files FROM results',
    );
    const trees = stored
      .pluck()
      .all()
      .flatMap((text) => text.match(/(?<="tree":")\w{40}/g) ?? []);
    git(['rev-list', '--objects', '--quiet', '--stdin'], trees.map((tree) => `${tree}\n`).join(''));
  } finally {
    db.close();
  }
}
