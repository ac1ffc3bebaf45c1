import path from 'node:path';
import { expect, test } from 'vitest';
import { hashTask } from '../../src-main/features/tasks/store';
import { newApi, RUBRIC } from '../support/api.js';
import { ClaudeLog } from '../support/claude-log.js';
import { folderWith } from '../support/files.js';

const GOAL = '<command-name>/goal</command-name>\n<command-args>It trains</command-args>';
const TEAMMATE = 'Another Claude session sent a message:\n<teammate-message teammate_id="a">Hi</teammate-message>';

/**
 * A library with the numbers of 0.1.0, which missed two goals and counted a teammate: its requests 1 to 3 are today's
 * 3, none and 4. It is made from a log that today's reader numbers like that, whose copy is then swapped.
 */
async function oldLibrary(at = 3) {
  const [cwd, home] = [folderWith(), folderWith()];
  const write = (goal, teammate) => {
    const log = new ClaudeLog({ cwd }).user(goal).reply('On it').user(goal).write('a.txt', 'a\n');
    log.request('Never change the seed.').reply('Yes').user(teammate).reply('Noted');
    return log.request('Add docs').write('b.txt', 'b\n').reply('Added');
  };
  const first = await newApi();
  const paths = [write('<system-reminder>-</system-reminder>', 'Hi').save(home)];
  const [{ id: session }] = (await first.api.sessions.import({ paths })).sessions;
  await first.api.workspace.decide({ session, at: 3, path: 'a.txt', choose: { choice: 'drop' } });
  const { id } = await first.api.tasks.cut({ session, at });
  const background = [{ text: 'Keep the seed.', requests: [1, 2] }];
  const { db } = first.engine.library;
  const edit = `UPDATE tasks SET text = json_set(text, '$.rubric', ?, '$.background', json(?))`;
  db.prepare(edit).run(RUBRIC, JSON.stringify(background));
  await first.api.tasks.seal({ id });
  db.prepare(`INSERT INTO task_statuses VALUES (?, ?, 'approved')`).run(id, hashTask(first.engine.library, id));

  const writer = write(GOAL, TEAMMATE);
  const real = await newApi();
  await real.api.sessions.import({ paths: [writer.save(home)] });
  db.exec('DELETE FROM log_blocks; DELETE FROM session_numberings');
  const blocks = real.engine.library.db.prepare('SELECT * FROM log_blocks').raw().all();
  for (const block of blocks) db.prepare('INSERT INTO log_blocks VALUES (?, ?, ?, ?, ?, ?)').run(...block);
  return { ...(await newApi(first.library)), session, id, grow: () => writer.request('More').save(home) };
}

const decided = ({ engine }) => engine.library.db.prepare('SELECT request FROM cut_decisions').pluck().all();

test('a task, its citations, its status and the decisions follow their requests, once', async () => {
  const old = await oldLibrary();
  for (const { api } of [old, await newApi(old.library)]) {
    const task = await api.tasks.get({ id: old.id });
    expect(task).toMatchObject({ status: 'approved', version: 2, provenance: { cut: { request: 4 } } });
    expect(task.text.background).toEqual([{ text: 'Keep the seed.', requests: [3] }]);
    expect(task.text.rubric).toBe(RUBRIC.replace('request: 1', 'request: 3'));
    expect(await api.tasks.list()).toMatchObject([{ request: 4 }]);
    expect(await api.sessions.search({ query: 'docs' })).toMatchObject([{ request: 4 }]);
    expect(decided(old)).toEqual([4]);
  }
});

test('a log that has grown is the same session, and a new task keeps its number', async () => {
  const old = await oldLibrary();
  const { id } = await old.api.tasks.cut({ session: old.grow(), at: 3 });
  expect(await old.api.sessions.list()).toMatchObject([{ id: old.session, requests: 5 }]);
  const cutAt = async (task) => (await old.api.tasks.get({ id: task })).provenance.cut.request;
  expect([await cutAt(old.id), await cutAt(id), decided(old)]).toEqual([4, 3, [4]]);
});

test('the steps of an audit follow their requests', async () => {
  const { api, engine, session } = await oldLibrary();
  const { db } = engine.library;
  db.prepare(
    `INSERT INTO audits (id, session, judge, cheap, labels, steps, updated) VALUES ('a-1', ?, '', 0, '', 1, 0)`,
  ).run(session);
  db.exec(`INSERT INTO audit_steps SELECT 'a-1', 0, json_object('request', 3, 'time', last_time) FROM sessions`);
  await api.sessions.list();
  expect(db.prepare(`SELECT step -> 'request' FROM audit_steps`).pluck().all()).toEqual(['4']);
});

test('a task that was cut at a teammate’s message points at no other request', async () => {
  const { api, id } = await oldLibrary(2);
  expect(await api.tasks.get({ id })).toMatchObject({ hasSession: false, provenance: { cut: { request: 2 } } });
});

test('a new pack is not renumbered again', async () => {
  const { api, session } = await oldLibrary();
  const { out } = await api.sessions.pack({ sessions: [session], out: path.join(folderWith(), 'a.cutpack') });
  const other = await newApi();
  await other.api.sessions.import({ paths: [out] });
  expect(decided(other)).toEqual([4]);
});
