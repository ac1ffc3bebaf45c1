// What the scripts that write fixtures/releases share: a user of the built command, and saving what that user made.
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { create } from 'tar';
import { countRows, readDatabase } from '../../test/support/database.js';
import { inRoot } from './run.js';

const CLI = process.env.CUTPOINT_TEST_CLI ?? inRoot('out/main/cli.js');

/** A library records where its logs lay, so the place is one that says nothing of this machine. */
export const folder = '/tmp/cutpoint-release';
const library = path.join(folder, 'library');
export const env = { PATH: process.env.PATH, HOME: path.join(folder, 'home'), CUTPOINT_LIBRARY: library };

/** The promise has the process as `child`. */
export const start = (...args) => promisify(execFile)(process.execPath, [CLI, ...args, '--json'], { env, cwd: folder });
export const cutpoint = async (...args) => JSON.parse((await start(...args)).stdout);

export async function inFreshFolder(work) {
  fs.mkdirSync(folder, { mode: 0o700 });
  try {
    await work();
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}

/** Saves the folders `archives`, the library's row counts, `facts`, and what `commands` print for later releases to match. */
export async function saveFixture(name, { archives, commands, facts }) {
  const views = [];
  for (const args of commands.map((command) => command.split(' '))) views.push({ args, json: await cutpoint(...args) });
  const rows = readDatabase(library, countRows);
  const out = inRoot(`fixtures/releases/${name}`);
  fs.mkdirSync(out, { recursive: true });
  // Archives, because git would keep neither an empty folder nor the workspace's own `.git`.
  const filter = (entry) => entry !== 'library/sample';
  for (const archive of archives) {
    const file = path.join(out, `${archive}.tar.gz`);
    create({ file, cwd: folder, gzip: { level: 9 }, portable: true, sync: true, filter }, [archive]);
  }
  fs.writeFileSync(path.join(out, 'contents.json'), `${JSON.stringify({ ...facts, rows, views })}\n`);
  const empty = Object.keys(rows).filter((table) => rows[table] === 0);
  console.log(`Wrote ${out}. These tables have no rows in it: ${empty.join(', ')}.`);
}
