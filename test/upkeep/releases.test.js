import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, it } from 'vitest';
import { newApi } from '../api/support.js';
import { newUser } from '../support/cli.js';
import { folderWith, ROOT } from '../support/files.js';
import { expectSound } from './support.js';

const FIXTURES = path.join(ROOT, 'fixtures/releases');
const RELEASES = fs.readdirSync(FIXTURES).filter((name) => name !== 'README.md');

const schemaOf = ({ db }) => db.prepare('SELECT name, sql FROM sqlite_schema ORDER BY name').all();

it('has the fixtures of this release', () => {
  expect(RELEASES).toContain(JSON.parse(fs.readFileSync(path.join(ROOT, 'package.json'), 'utf8')).version);
});

it.each(RELEASES)('opens all that release %s wrote', async (release) => {
  const folder = folderWith();
  for (const name of ['library', 'task'])
    execFileSync('tar', ['-xzf', path.join(FIXTURES, release, `${name}.tar.gz`), '-C', folder, '--no-same-owner']);
  const { task, rows, views } = JSON.parse(fs.readFileSync(path.join(FIXTURES, release, 'contents.json'), 'utf8'));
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
