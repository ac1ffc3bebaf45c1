// What Cutpoint 0.1.0 stored of `renumberedLog` keeps pointing at the same requests.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { computeTaskDigest } from '../../src-main/features/rollouts/harbor/digest';
import { loadTask } from '../../src-main/features/tasks/store';
import { openDatabase } from '../../src-main/platform/library/sqlite';
import { estimateTokens } from '../../src-main/platform/llm/tokens';
import { scriptedDrafter } from '../authoring/support.js';
import { newApi } from '../support/api.js';
import { ClaudeLog } from '../support/claude-log.js';
import { CLI } from '../support/cli.js';
import { folderWith } from '../support/files.js';
import { AFTER_CUT, BEFORE_CUT, goal, renumberedLog, unpackRenumbered } from '../support/renumbered-log.js';

/** The fixture, with an audit whose one step came after the rejection, in what was then request 1. */
function unpack() {
  const old = unpackRenumbered();
  const db = openDatabase(path.join(old.library, 'library.sqlite'));
  db.exec(`
    INSERT INTO audits (id, session, judge, cheap, labels, steps, updated) SELECT 'a-1', id, '', 0, '{}', 1, 0 FROM sessions;
    INSERT INTO audit_steps SELECT 'a-1', 0, json_object('n', 0, 'key', key, 'request', request) FROM passages
      WHERE text LIKE '%checkpoints%'`);
  const rows = readTaskRows(db);
  db.close();
  return { ...old, rows };
}

const readTaskRows = (db) => ['tasks', 'task_versions'].map((table) => db.prepare(`SELECT * FROM ${table}`).all());

async function openOld() {
  const old = unpack();
  return { ...old, ...(await newApi(old.library)) };
}

const listDecided = ({ engine }) => engine.library.db.prepare('SELECT request FROM cut_decisions').pluck().all();

/** Each reads one thing that was stored under an old number, and says what today's has to be. */
const VIEWS = {
  sessions: [({ api }) => api.sessions.list(), [{ requests: 5 }]],
  session: [({ api, session }) => api.sessions.get({ id: session }), { requests: 5 }],
  search: [({ api }) => api.sessions.search({ query: 'checkpoints' }), [{ request: 3 }]],
  tasks: [({ api }) => api.tasks.list(), [{ request: 4, status: 'approved' }, { request: undefined }]],
  task: [({ api, id }) => api.tasks.get({ id }), { cutAt: 4, renumbered: [2, 0, 4, 5] }],
  audit: [({ api }) => api.audits.steps({ id: 'a-1' }), [{ request: 3 }]],
  suggestions: [
    async ({ api }) => (await api.suggestions.list()).suggestions.filter(({ tasks }) => tasks.length > 0),
    [{ request: 4, title: expect.stringContaining('manual') }],
  ],
};

test.each(Object.entries(VIEWS))('%s: has today’s numbers on first use, and keeps them', async (_, [read, wanted]) => {
  const old = await openOld();
  for (const answer of await Promise.all([read(old), read(old)])) expect(answer).toMatchObject(wanted);
  expect(await read({ ...old, ...(await newApi(old.library)) })).toMatchObject(wanted);
  expect(listDecided(old)).toEqual([4]);
});

test('no task is rewritten, so an export keeps its digest', async () => {
  const { api, engine, id, rows, digest } = await openOld();
  await api.sessions.list();
  expect(await api.check.problems({ task: id })).toMatchObject({ problems: [], status: 'approved' });
  expect(readTaskRows(engine.library.db)).toEqual(rows);
  expect(computeTaskDigest(await loadTask(engine.library, id, 2))).toBe(digest);
});

test('a task says how its citations differ from the transcript', async () => {
  const { api, id } = await openOld();
  expect((await api.tasks.get({ id })).warnings.join()).toMatch(/1 is now 2, 2 is a program’s message.* 3 is now 4/);
});

test('a task that was cut at a teammate’s message points at no other request', async () => {
  const { api, atTeammate: id } = await openOld();
  expect((await api.tasks.get({ id })).cutAt).toBeUndefined();
  await expect(api.tasks.addDialogue({ id })).rejects.toThrow('no such request');
});

describe.each([
  ['in its library', openOld],
  [
    'from its folder, in a new library',
    async () => {
      const { api, engine } = await newApi();
      await api.sessions.import({ paths: [renumberedLog().save()] });
      return { api, engine, ...(await api.tasks.importFolder({ folder: unpack().task })) };
    },
  ],
])('a task %s', (_, open) => {
  test('takes its reference and its dialogue from the right side of its cut', async () => {
    const { api, engine, id } = await open();
    await expect(api.tasks.setReference({ id, from: { at: 4 } })).rejects.toThrow('from 5 to 6');
    await api.tasks.setReference({ id, from: { at: 5 } });
    expect((await api.tasks.get({ id })).changes.reference).toMatchObject([{ path: 'docs.md' }]);
    await api.tasks.addDialogue({ id });
    const { dialogue } = (await loadTask(engine.library, id)).provenance;
    expect(dialogue).toContainEqual({ request: 1, role: 'user', text: 'Never change the seed.' });
    expect(dialogue).toContainEqual({ request: 1, role: 'agent', text: BEFORE_CUT });
    expect(JSON.stringify(dialogue)).not.toContain('manual');
  });

  test('is checked for what came after its cut, and only for that', async () => {
    const { api, id } = await open();
    const listLeaks = async (requirements) => {
      await api.tasks.edit({ id, fields: { requirements } });
      return (await api.check.problems({ task: id })).problems.filter(({ kind }) => kind === 'leaked-future');
    };
    expect(await listLeaks(BEFORE_CUT)).toEqual([]);
    expect(await listLeaks(AFTER_CUT)).toMatchObject([{ message: expect.stringContaining('work on request 3') }]);
  });

  test('gets drafts that cite its own numbers', async () => {
    const { api, id } = await open();
    expect((await api.background.forTask({ id })).statements).toMatchObject([
      { text: 'Never change the seed.', requests: [1], citations: [{ request: 1 }] },
      { text: 'Never delete the runs folder.', requests: [] },
    ]);
    const server = await scriptedDrafter(api, () => ({ items: [] }));
    const draft = async (task) => {
      const { inputTokens } = await api.drafting.estimate({ id: task, of: 'items' });
      await api.proposals.draft({ id: task });
      const { input } = server.heard.at(-1);
      return { input, promptTokens: inputTokens - estimateTokens(input) };
    };
    const { input, promptTokens } = await draft(id);
    expect(input).toMatch(/request 4[^\n]*\s+Shorten it/);
    expect(input).not.toContain('request 5');
    // The estimate counts the same input, so what is left is the prompt, as for any task.
    const fresh = await api.tasks.cut({ session: renumberedLog().save(), at: 1 });
    expect(promptTokens).toBe((await draft(fresh.id)).promptTokens);
  });
});

test('a log that has grown is the same session, and a new task keeps its number', async () => {
  const old = await openOld();
  const { id } = await old.api.tasks.cut({ session: renumberedLog().request('More').save(), at: 3 });
  expect(await old.api.sessions.list()).toMatchObject([{ id: old.session, requests: 6 }]);
  const cutAt = async (task) => (await old.api.tasks.get({ id: task })).cutAt;
  expect([await cutAt(old.id), await cutAt(id), listDecided(old)]).toEqual([4, 3, [4]]);
});

test('a task cut at a goal that ended the log stays there when the log grows', async () => {
  const { api, engine } = await newApi();
  const home = folderWith();
  const log = new ClaudeLog().request('Start').reply('Done').user(goal('It trains')).reply(AFTER_CUT);
  const { id } = await api.tasks.cut({ session: log.save(home), at: 2 });
  await api.sessions.import({ paths: [log.request('More').save(home)] });
  expect(await api.tasks.list()).toMatchObject([{ request: 2 }]);
  await api.tasks.addDialogue({ id });
  expect(JSON.stringify((await loadTask(engine.library, id)).provenance.dialogue)).not.toContain(AFTER_CUT);
});

test('the decisions in a pack are moved if it is old, and only then', async () => {
  const { api, session, pack } = await openOld();
  const { out } = await api.sessions.pack({ sessions: [session], out: path.join(folderWith(), 'new.cutpack') });
  for (const file of [pack, out]) {
    const other = await newApi();
    await other.api.sessions.import({ paths: [file] });
    expect(listDecided(other)).toEqual([4]);
  }
});

test('a session from the trash is moved once', async () => {
  const old = await openOld();
  for (let round = 0; round < 2; round++) {
    await old.api.sessions.remove({ id: old.session });
    const [{ entry }] = await old.api.trash.list();
    await old.api.trash.restore({ entry });
    await old.api.sessions.list();
    expect(listDecided(old)).toEqual([4]);
  }
});

test.runIf(process.platform === 'linux')('a read-only library has today’s numbers too', () => {
  const { library, session, id } = unpack();
  const env = { PATH: process.env.PATH, HOME: folderWith(), CUTPOINT_LIBRARY: library };
  const mounts = ['--dev-bind', '/', '/', '--ro-bind', library, library];
  const read = (...args) =>
    JSON.parse(execFileSync('bwrap', [...mounts, process.execPath, CLI, ...args, '--json'], { env, stdio: 'pipe' }));
  expect(read('sessions')).toMatchObject([{ requests: 5 }]);
  expect(read('search', 'checkpoints')).toMatchObject([{ request: 3 }]);
  expect(read('tasks')).toMatchObject([{ id, request: 4 }, {}]);
  expect(read('suggest').filter(({ tasks }) => tasks.includes(id))).toMatchObject([{ request: 4 }]);
  const replay = (at) => {
    const out = path.join(folderWith(), 'out');
    read('replay', session, '--at', at, '--out', out);
    return fs.readdirSync(out).sort();
  };
  expect([replay('3'), replay('4')]).toEqual([['a.txt'], ['c.txt']]);
});
