// What the window is told of a repaired file, of a drop, and of the projects that sessions belong to.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { groupSkippedLogs } from '../../src-main/features/sessions/shared/session';
import { groupBy } from '../../src-main/lib/collections';
import { newApi, smallStudy } from '../support/api.js';
import { ClaudeLog } from '../support/claude-log.js';
import { folderWith } from '../support/files.js';

test('a repair is in no comparison with the turns around its cut', async () => {
  const { api } = await newApi();
  const [{ id: session }] = (await api.sessions.import({ paths: [smallStudy().log] })).sessions;
  const file = { session, at: 2, path: 'README.md' };
  await api.workspace.decide({ ...file, choose: { choice: 'text', text: 'By the author.\n' } });
  const { view, replayed, next } = await api.workspace.file(file);
  expect([view, replayed, next].map((one) => one?.text)).toEqual(['By the author.\n', '# Study\n', '# Study\n']);
  expect((await api.workspace.file({ ...file, at: 3 })).previous.text).toBe('# Study\n');
});

test('a candidate that holds the agent’s next work says that it is later than the cut', async () => {
  const { api } = await newApi();
  const log = new ClaudeLog()
    .request('Look at it.')
    .request('Solve it.')
    .edit('a.txt', 'not ', '')
    .read('a.txt', 'solved\n');
  const [{ id: session }] = (await api.sessions.import({ paths: [log.save()] })).sessions;
  const { candidates } = await api.workspace.file({ session, at: 2, path: 'a.txt' });
  expect(candidates).toMatchObject([
    { label: expect.stringMatching(/later than the cut$/), view: { text: 'solved\n' } },
  ]);
});

test('a drop with a bad file imports all the others, and names it', async () => {
  const { api } = await newApi();
  const log = (id) => fs.readFileSync(new ClaudeLog({ id }).request(`Start ${id}`).save());
  const texts = {
    'a.jsonl': log('a'),
    'notes.jsonl': '{"a":1}\n',
    'empty/x.txt': '',
    'b.jsonl': log('b'),
    's.db': 'SQLite format 3\0cut short',
  };
  const files = Object.entries(texts).map(([path, text]) => ({ path, file: new Blob([text]) }));
  const { sessions, passedOver } = await api.sessions.upload({ files });
  expect(sessions.map(({ title }) => title)).toEqual(['Start a', 'Start b']);
  expect(passedOver).toEqual([
    { path: 'notes.jsonl', reason: expect.stringMatching(/^notes\.jsonl .*session/) },
    { path: 'empty', reason: expect.stringContaining('No session log was found in empty') },
    { path: 's.db', reason: expect.any(String) },
  ]);
  expect(groupSkippedLogs(passedOver).map(({ reason }) => reason)).toEqual([
    expect.stringMatching(/^It is not a session log/),
    expect.stringMatching(/^No session log was found in empty/),
    expect.stringMatching(/^It cannot be read as a database/),
  ]);
  await expect(api.sessions.upload({ files: files.slice(1, 3) })).rejects.toThrow(/notes\.jsonl[^]*empty/);
});

test('sessions on one repository are one project, wherever its clones lie', async () => {
  const { api } = await newApi();
  const git = (cwd, ...args) => execFileSync('git', ['-c', 'user.name=A', '-c', 'user.email=a@b.c', ...args], { cwd });
  const first = folderWith();
  const clone = folderWith();
  const other = folderWith();
  for (const folder of [first, other]) {
    git(folder, 'init', '-q');
    git(folder, 'commit', '-q', '--allow-empty', '-m', folder);
  }
  git(clone, 'clone', '-q', first, '.');
  const add = (id, cwd, project) =>
    api.sessions.import({ paths: [new ClaudeLog({ id, cwd }).request(id).save()], project });
  for (const [id, cwd] of Object.entries({ first, clone, other })) await add(id, cwd);
  await add('elsewhere', '/recorded/on/a/laptop', first);
  await add('alone', '/recorded/alone');

  const groups = groupBy(await api.sessions.list(), ({ projectRoot }) => projectRoot);
  expect([...groups.values()].map((group) => group.map(({ title }) => title).sort()).sort()).toEqual([
    ['alone'],
    ['clone', 'elsewhere', 'first'],
    ['other'],
  ]);
});

test('a failure in the background names the work that failed', async () => {
  const { engine } = await newApi();
  const announced = new Promise((resolve) => engine.events.subscribe('event', resolve));
  engine.detach(() => Promise.reject(new Error('The disk is full.')), 'Running nightly');
  expect(await announced).toEqual({ failed: 'Running nightly went wrong. The disk is full.' });
});
