import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { newApi } from '../support/api.js';
import { auditJudge } from '../audits/judge.js';
import { newUser } from '../support/cli.js';
import { countRows, readDatabase } from '../support/database.js';
import { folderWith, ROOT } from '../support/files.js';
import { startModelServer } from '../support/model-server.js';
import { expectSound } from './support.js';

const FIXTURES = path.join(ROOT, 'fixtures/releases');
const NAMES = fs.readdirSync(FIXTURES).filter((name) => name !== 'README.md');
const SUPPLEMENTS = NAMES.filter((name) => name.endsWith('-supplement'));
const RELEASES = NAMES.filter((name) => !SUPPLEMENTS.includes(name));

const readContents = (name) => JSON.parse(fs.readFileSync(path.join(FIXTURES, name, 'contents.json'), 'utf8'));
const schemaOf = ({ db }) => db.prepare('SELECT name, sql FROM sqlite_schema ORDER BY name').all();

it('has the fixtures of this release', () => {
  expect(RELEASES).toContain(JSON.parse(fs.readFileSync(path.join(ROOT, 'package.json'), 'utf8')).version);
});

it.each(RELEASES)('has rows in every table of release %s', (release) => {
  const counts = NAMES.filter((name) => [release, `${release}-supplement`].includes(name)).map(
    (name) => readContents(name).rows,
  );
  expect(Object.keys(counts[0]).filter((table) => !counts.some((rows) => rows[table] > 0))).toEqual([]);
});

/** Unpacks a fixture, migrates its library, and checks that it holds and prints what it did when it was written. */
async function openFixture(name, archives) {
  const folder = folderWith();
  for (const archive of archives)
    execFileSync('tar', ['-xzf', path.join(FIXTURES, name, `${archive}.tar.gz`), '-C', folder, '--no-same-owner']);
  const { rows, views, ...facts } = readContents(name);
  expect(readDatabase(path.join(folder, 'library'), countRows)).toEqual(rows);
  const { api, engine, library } = await newApi(path.join(folder, 'library'));

  const edited = 'A migration was edited. Add one instead, or before the release run scripts/make-release-fixtures.js';
  expect(schemaOf(engine.library), edited).toEqual(schemaOf((await newApi()).engine.library));
  const rowsIn = (table) => engine.library.db.prepare(`SELECT count(*) FROM ${table}`).pluck().get();
  expect(Object.fromEntries(Object.keys(rows).map((table) => [table, rowsIn(table)]))).toEqual(rows);
  const places = execFileSync('grep', ['-rahoE', '/(tmp|home|root|Users)/[a-zA-Z0-9._-]+', folder]).toString();
  const madeUp = /^\/(tmp\/cutpoint-release|home\/(researcher-a|lab|logs|\.claude))$/;
  expect([...new Set(places.trim().split('\n'))].filter((place) => !madeUp.test(place))).toEqual([]);
  const user = newUser({ library });
  for (const { args, json } of views) expect(await user.json(...args), args.join(' ')).toMatchObject(json);
  return { api, folder, library, ...facts };
}

it.each(SUPPLEMENTS)('opens the unfinished work in %s, and finishes it', async (name) => {
  const { api, library, waiting } = await openFixture(name, ['library']);
  expect((await api.ledger.verify()).problems).toEqual([]);
  const { session } = await api.ledger.importLog({ package: waiting });
  expect((await api.sessions.requests({ session })).requests).toHaveLength(1);

  // The killed audit's job holds nothing up.
  const [stopped] = await api.audits.list();
  const server = await startModelServer(auditJudge({}));
  onTestFinished(server.close);
  await server.addTo(api);
  const resumed = await api.audits.run({ target: stopped.session, cheap: true });
  expect([stopped.state, resumed.state, resumed.id]).toEqual(['stopped', 'done', stopped.id]);

  await api.library.reclaim();
  expect((await api.library.verify()).problems).toEqual([]);
  expectSound(library);
});

it.each(RELEASES)('opens all that release %s wrote', async (release) => {
  const { api, folder, library, task } = await openFixture(release, ['library', 'task']);
  for (const { entry } of await api.trash.list()) await api.trash.restore({ item: entry });
  await api.library.reclaim();
  expect((await api.library.verify()).problems).toEqual([]);
  expectSound(library);
  for (const { id, requests } of await api.sessions.list())
    expect((await api.sessions.requests({ session: id })).requests).toHaveLength(requests);
  for (const { id, score } of await api.results.list()) expect((await api.results.get({ id })).score).toEqual(score);
  for (const { id, rollouts } of await api.suites.list()) {
    const { setups } = await api.reports.get({ suite: id });
    expect(setups.length > 0).toBe(rollouts.done > 0);
  }
  expect(await api.sessions.search({ query: 'seed' })).not.toEqual([]);
  const [{ id: audit }] = await api.audits.list();
  expect((await api.audits.get({ id: audit })).report.corrections).toHaveLength(1);
  const episodes = [];
  for (const { id } of await api.studies.list()) episodes.push(...(await api.studies.get({ study: id })).episodes);
  expect(await api.episodes.get({ id: episodes[0].id })).toMatchObject({ state: 'valid' });
  expect((await api.ledger.verify()).problems).toEqual([]);

  // The folder, the version that it was saved from, and a new cut of the same request all agree.
  const sealed = await api.tasks.get({ id: task, version: 1 });
  const imported = await api.tasks.get(await api.tasks.importFolder({ folder: path.join(folder, 'task') }));
  for (const part of ['text', 'instruction', 'files', 'checks', 'changes'])
    expect(imported[part]).toEqual(sealed[part]);
  const { session, cut } = sealed.provenance;
  const again = await api.tasks.cut({ session: session.id, at: cut.request });
  const script = async (id) => (await api.tasks.file({ id, part: 'workspace', path: 'train.py' })).view;
  expect(await script(again.id)).toEqual(await script(task));
});
