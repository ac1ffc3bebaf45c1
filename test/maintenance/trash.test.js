import { expect, it } from 'vitest';
import { beginAudit } from '../../src-main/features/audits/store';
import { runJob } from '../../src-main/platform/jobs';
import { describeDependents } from '../../src-main/platform/library/shared/trash';
import { moveToTrash } from '../../src-main/platform/library/trash';
import { newApi, smallStudy } from '../support/api.js';
import { ClaudeLog } from '../support/claude-log.js';
import { sampleLibrary } from '../support/sample.js';
import { rowsOf, smallLibrary } from './support.js';

it('brings back every row of the sample, whatever is removed and though space was reclaimed', async () => {
  const { api, engine } = await newApi(await sampleLibrary());
  const { session, task, suite, audit, study } = await api.sample.open();
  const [{ id: result }] = await api.results.list();
  const state = async () => [rowsOf(engine.library), await api.sessions.search({ query: 'seed' })];
  const before = await state();
  expect(before[1]).not.toEqual([]);
  const removals = [
    () => api.results.remove({ id: result }),
    () => api.audits.remove({ id: audit }),
    () => api.studies.remove({ study }),
    () => api.sessions.remove({ id: session }),
    () => api.suites.remove({ suite }),
    () => api.tasks.remove({ id: task }),
  ];
  for (const remove of removals) {
    const { id } = await remove();
    expect(await state()).not.toEqual(before);
    await api.trash.restore({ item: id });
    expect(await state()).toEqual(before);
  }
  expect(describeDependents((await api.tasks.remove({ id: task })).trashed)).toMatch(
    /^, with 1 study, \d+ rollouts and 15 results$/,
  );
  await api.trash.restore();
  await api.suites.edit({ suite, remove: [task] });
  await api.trash.restore({ item: `${suite}.${task}` });
  for (const remove of removals) await remove();
  await api.library.reclaim();
  expect((await api.trash.list()).map(({ kind }) => kind)).toEqual([
    'task',
    'suite',
    'session',
    'study',
    'audit',
    'result',
  ]);
  while ((await api.trash.list()).length > 0) await api.trash.restore();
  expect(await state()).toEqual(before);
  expect((await api.tasks.file({ id: task, part: 'reference', path: 'train.py' })).view.form).toBe('text');
  await expect(api.trash.restore()).rejects.toThrow('The trash is empty.');

  // The study's command runs in the task's workspace, which the session had too.
  await api.sessions.remove({ id: session, forever: true });
  await api.suites.remove({ suite, forever: true });
  const { measurements } = await api.studies.run({ study, masks: ['1111'] }).then(() => api.studies.get({ study }));
  expect(measurements.filter(({ mask }) => mask === '1111').map(({ value }) => typeof value)).toEqual(
    Array(3).fill('number'),
  );
  expect([(await api.library.verify()).problems, (await api.ledger.verify()).problems]).toEqual([[], []]);
});

it('refuses to remove what a job is at work on', async () => {
  const { api, engine, session } = await smallLibrary();
  await runJob(engine.library, 'Auditing it', async ({ job }) => {
    const id = beginAudit(engine.library, { session, judge: 'j', cheap: true }, 1, job);
    await expect(api.sessions.remove({ id: session })).rejects.toThrow(
      `The session ${session} is in use: Auditing it.`,
    );
    await expect(api.audits.remove({ id })).rejects.toThrow('Auditing it');
    expect([await api.trash.list(), await api.audits.list()]).toMatchObject([[], [{ id }]]);
  });
  expect((await api.sessions.remove({ id: session })).trashed.along).toEqual([{ kind: 'audit', count: 1 }]);
});

it('restores among rows that have taken the old numbers', async () => {
  const { api, engine, session, task, result } = await smallLibrary();
  engine.library.db.exec('INSERT INTO blind_decisions SELECT id FROM result_decisions');
  const decided = await api.results.get({ id: result });
  await api.results.remove({ id: result });
  await api.sessions.remove({ id: session });
  const { id: other } = await api.results.grade({ task, delivery: 'original' });
  await api.results.decide({ id: other, item: 'seed', verdict: 'pass', reason: 'Another.' });
  await api.sessions.import({ paths: [smallStudy({ id: 'another' }).log] });

  for (const item of [result, session]) await api.trash.restore({ item });
  expect(await api.results.get({ id: result })).toEqual(decided);
  const blind = engine.library.db.prepare('SELECT reason FROM blind_decisions JOIN result_decisions ON id = decision');
  expect(blind.pluck().all()).toEqual(['Mine.']);
  expect(await api.sessions.search({ query: '"never change"' })).toHaveLength(2);
});

it('refuses, and changes nothing, while the id is taken or a part is in the trash', async () => {
  const { api, engine, study, session, task, result } = await smallLibrary();
  await api.sessions.remove({ id: session });
  const namesake = new ClaudeLog({ cwd: study.project, id: study.writer.id }).request('Other work.').save();
  await api.sessions.import({ paths: [namesake] });
  await api.results.remove({ id: result });
  await api.tasks.remove({ id: task });
  const before = rowsOf(engine.library);
  await expect(api.trash.restore({ item: session })).rejects.toThrow('something else has taken its id or name');
  await expect(api.trash.restore({ item: result })).rejects.toThrow(`it needs the task ${task}, which is in the trash`);
  await expect(api.trash.restore({ item: 't-0' })).rejects.toThrow('The trash has no t-0.');
  expect(rowsOf(engine.library)).toEqual(before);

  expect((await api.trash.empty({ items: [task] })).erased.map(({ id }) => id)).toEqual([task, result]);
  expect((await api.trash.empty()).stays).toEqual([`${session} was imported again, and that copy is not erased.`]);
});

it('gives a session that was imported again its repairs back, and keeps what it has gained since', async () => {
  const { api, study, session } = await smallLibrary();
  const supply = (path, text) => api.workspace.decide({ session, at: 2, path, choose: { choice: 'text', text } });
  const read = async (path) => (await api.workspace.file({ session, at: 2, path })).view.text;
  await supply('old.txt', 'old');
  await supply('both.txt', 'old');
  const { trashed } = await api.sessions.remove({ id: session });
  study.writer.request('Add a walrus.').reply('Added.').save(study.home);
  await api.sessions.import({ paths: [study.log] });
  await supply('both.txt', 'new');

  await api.trash.restore({ item: trashed.entry });
  expect([await read('old.txt'), await read('both.txt')]).toEqual(['old', 'new']);
  expect([await api.sessions.list(), await api.trash.list()]).toMatchObject([[{ id: session, requests: 4 }], []]);
  expect(await api.sessions.search({ query: 'walrus' })).toHaveLength(1);
  expect((await api.library.verify()).problems).toEqual([]);
});

it('restores a task without its place in a suite that was erased meanwhile', async () => {
  const { api, task, result, suite } = await smallLibrary();
  await api.tasks.remove({ id: task });
  await api.suites.remove({ suite, forever: true });
  await api.trash.restore();
  expect([await api.suites.list(), await api.results.list()]).toMatchObject([[], [{ id: result }]]);
});

it('serves a table that it has never seen, and undoes a removal that fails', async () => {
  const { api, engine, session } = await smallLibrary();
  const { library } = engine;
  library.db.exec(`
    CREATE TABLE notes (session TEXT REFERENCES sessions ON DELETE CASCADE, "order" TEXT, bytes BLOB, weight REAL,
      PRIMARY KEY (session, "order")) STRICT, WITHOUT ROWID;
    INSERT INTO notes SELECT id, 'it''s', x'00ff', 9e999 FROM sessions`);
  const notes = () => library.db.prepare('SELECT * FROM notes').all();
  const before = notes();
  const failing = () => {
    library.db.exec('DELETE FROM notes');
    throw new Error('No.');
  };
  expect(() => moveToTrash(library, { kind: 'note', id: 'n', title: '' }, failing)).toThrow('No.');
  expect([notes(), await api.trash.list()]).toEqual([before, []]);
  await api.sessions.remove({ id: session });
  expect(notes()).toEqual([]);
  await api.trash.restore();
  expect(notes()).toEqual(before);
});
