// Makes this release's fixtures with the built command: a library with every feature's rows, and a task folder.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import os from 'node:os';
import path from 'node:path';
import { create } from 'tar';
import { inRoot } from './lib/run.js';

const CLI = process.env.CUTPOINT_TEST_CLI ?? inRoot('out/main/cli.js');
/** What these print, later releases have to print too. */
const VIEWS = [['sessions'], ['tasks'], ['results'], ['suite', 'list'], ['setup', 'list'], ['trash', 'list']];

const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'cutpoint-release-')));
const library = path.join(folder, 'library');
const env = { PATH: process.env.PATH, HOME: path.join(folder, 'home'), CUTPOINT_LIBRARY: library };
const cutpoint = (...args) =>
  JSON.parse(execFileSync(process.execPath, [CLI, ...args, '--json'], { env, cwd: folder, stdio: 'pipe' }));

function rowCounts() {
  const driver = Number(process.versions.napi) >= 10 ? 'better-sqlite3' : 'better-sqlite3-node20';
  const db = new (createRequire(import.meta.url)(driver))(path.join(library, 'library.sqlite'));
  const tables = `SELECT name FROM pragma_table_list WHERE type = 'table' AND name NOT GLOB 'sqlite_*' ORDER BY name`;
  const names = db.prepare(tables).pluck().all();
  const counts = names.map((name) => [name, db.prepare(`SELECT count(*) FROM ${name}`).pluck().get()]);
  db.close();
  return Object.fromEntries(counts);
}

try {
  const { session, task } = cutpoint('sample');
  // The sample leaves out what only a person's own work adds.
  const [decided, removed] = cutpoint('results');
  const [item] = cutpoint('result', 'show', decided.id).items;
  cutpoint('result', 'decide', decided.id, item.id, 'fail', '--reason', 'A decision, for the fixture.');
  cutpoint('result', 'remove', removed.id);
  fs.writeFileSync(path.join(folder, 'notes.md'), 'A supplied file.\n');
  cutpoint('workspace', 'supply', session, 'notes.md', 'notes.md', '--at', '2');
  cutpoint('suggest');
  cutpoint('model', 'add', 'local', 'compatible', 'none', '--url', 'http://localhost:11434/v1');
  cutpoint('environment', 'allow', 'packages.example.org');
  cutpoint('task', 'save', task, '--out', 'task');
  cutpoint('task', 'edit', task, '--title', 'A draft that is in no version');
  cutpoint('library', 'reclaim');

  const views = VIEWS.map((args) => ({ args, json: cutpoint(...args) }));
  const rows = rowCounts();
  const { version } = JSON.parse(fs.readFileSync(inRoot('package.json'), 'utf8'));
  const out = inRoot(`fixtures/releases/${version}`);
  fs.mkdirSync(out, { recursive: true });
  // Archives, because git would keep neither an empty folder nor the workspace's own `.git`.
  const archive = (name, filter) =>
    create(
      { file: path.join(out, `${name}.tar.gz`), cwd: folder, gzip: { level: 9 }, portable: true, sync: true, filter },
      [name],
    );
  archive('library', (name) => name !== 'library/sample');
  archive('task');
  fs.writeFileSync(path.join(out, 'contents.json'), `${JSON.stringify({ task, rows, views })}\n`);
  const empty = Object.keys(rows).filter((name) => rows[name] === 0);
  console.log(`Wrote ${out}. These tables have no rows in it: ${empty.join(', ')}.`);
} finally {
  fs.rmSync(folder, { recursive: true, force: true });
}
