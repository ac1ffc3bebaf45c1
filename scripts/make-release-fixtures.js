// Makes this release's fixtures with the built command: a library with every feature's rows, and a task folder.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { create } from 'tar';
import { ClaudeLog } from '../test/support/claude-log.js';
import { inRoot } from './lib/run.js';

const CLI = process.env.CUTPOINT_TEST_CLI ?? inRoot('out/main/cli.js');
/** What these print, later releases have to print too. */
const VIEWS = 'sessions,tasks,results,suite list,setup list,audit list,effects list,ledger admin projects,trash list'
  .split(',')
  .map((command) => command.split(' '));

/** A library records where its logs lay, so the place is one that says nothing of this machine. */
const folder = '/tmp/cutpoint-release';
fs.mkdirSync(folder, { mode: 0o700 });
const library = path.join(folder, 'library');
const env = { PATH: process.env.PATH, HOME: path.join(folder, 'home'), CUTPOINT_LIBRARY: library };
const cutpoint = (...args) =>
  JSON.parse(
    execFileSync(process.execPath, [CLI, ...args, '--json'], { env, cwd: folder, stdio: 'pipe', encoding: 'utf8' }),
  );

function rowCounts() {
  const driver = Number(process.versions.napi) >= 10 ? 'better-sqlite3' : 'better-sqlite3-node20';
  const db = new (createRequire(import.meta.url)(driver))(path.join(library, 'library.sqlite'));
  const tables = `SELECT name FROM pragma_table_list WHERE type = 'table' AND name NOT GLOB 'sqlite_*' ORDER BY name`;
  const names = db.prepare(tables).pluck().all();
  const counts = names.map((name) => [name, db.prepare(`SELECT count(*) FROM ${name}`).pluck().get()]);
  db.close();
  return Object.fromEntries(counts);
}

function playEpisode() {
  fs.writeFileSync(path.join(folder, 'surface.csv'), 'A,B,value\n0,0,0.1\n0,1,0.2\n1,0,0.4\n1,1,0.3\n');
  cutpoint('effects', 'create', 'surface.csv', '--name', 'surface');
  const agent = 'cutpoint-study measure 10 01 && cutpoint-study submit ridge_main';
  cutpoint('effects', 'play', 'surface', '--budget', '2', '--command', agent);
}

function attachLog() {
  cutpoint('ledger', 'admin', 'add-project', 'speed', '--context', 'Make it faster.');
  const objective = ['--name', 'Faster', '--metric', 'Time', '--unit', 's', '--direction', 'lower'];
  cutpoint('ledger', 'admin', 'add-objective', 'speed', ...objective);
  const agent = ['lab', '--project', 'speed', '--roles', 'proposer'];
  env.CUTPOINT_LEDGER_TOKEN = cutpoint('ledger', 'admin', 'add-agent', ...agent).token;
  const { work } = cutpoint('ledger', 'lease', 'speed', '--role', 'proposer');
  const held = [work.package.id, '--lease-token', work.leaseToken];
  const log = new ClaudeLog({ cwd: '/home/lab/speed' }).request('Propose something.').reply('Cache it.').save(folder);
  cutpoint('ledger', 'attach', ...held, '--log-file', log);
  // A lease that was left would expire, and change what the views print.
  cutpoint('ledger', 'release', ...held, '--reason', 'Nothing to propose.');
}

try {
  const { session, task, audit } = cutpoint('sample');
  // The sample leaves out what only a person's own work adds.
  const [decided, removed] = cutpoint('results');
  const [item] = cutpoint('result', 'show', decided.id).items;
  cutpoint('result', 'decide', decided.id, item.id, 'fail', '--reason', 'A decision, for the fixture.');
  cutpoint('result', 'remove', removed.id);
  fs.writeFileSync(path.join(folder, 'notes.md'), 'A supplied file.\n');
  cutpoint('workspace', 'supply', session, 'notes.md', 'notes.md', '--at', '2');
  cutpoint('audit', 'correct', audit, 'S71', 'evidence=shown', '--reason', 'A correction, for the fixture.');
  playEpisode();
  attachLog();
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
