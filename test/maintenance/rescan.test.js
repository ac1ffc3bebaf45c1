import fs from 'node:fs';
import path from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { importSession } from '../../src-main/features/workspaces/import/import-session';
import { NO_PROGRESS } from '../../src-main/lib/progress';
import { deleteSession } from '../../src-main/features/sessions/store/store';
import { newApi } from '../support/api.js';
import { ClaudeLog } from '../support/claude-log.js';
import { folderWith } from '../support/files.js';

it('opens no log when nothing is new, and misses no change to a log, a side file or a project', async () => {
  const home = folderWith();
  const project = path.join(folderWith(), 'not-yet');
  const writer = new ClaudeLog({ cwd: project }).request('One').subAgent('Look', (agent) => agent.reply('Seen.'));
  const log = writer.save(home);
  const side = path.join(log.replace(/\.jsonl$/, ''), 'subagents');
  fs.renameSync(side, path.join(home, '..', 'aside'));
  const { library } = await newApi();
  const opened = vi.spyOn(fs, 'openSync');
  onTestFinished(() => opened.mockRestore());
  /** By a new engine, as a command does it. */
  const rescan = async () => {
    const { api } = await newApi(library);
    opened.mockClear();
    const [session] = (await api.sessions.import({ paths: [home] })).sessions;
    return { session, read: opened.mock.calls.some(([file]) => file === log), api };
  };
  const settles = async (status) => {
    const first = await rescan();
    const second = await rescan();
    expect([first.read, first.session.status, second.read]).toEqual([true, status, false]);
    expect(second.session).toEqual({ ...first.session, status: 'unchanged' });
    return { ...second.session, ...(await second.api.sessions.get(second.session)) };
  };

  expect(await settles('new')).toMatchObject({ project: undefined });
  fs.renameSync(path.join(home, '..', 'aside'), side);
  await settles('grown');
  fs.mkdirSync(project);
  expect(await settles('unchanged')).toMatchObject({ project });
  fs.appendFileSync(log, `${JSON.stringify(writer.request('Two').rows.at(-1))}\n`);
  expect(await settles('grown')).toMatchObject({ requests: 2 });
});

it('finds an old request first, however many later commands have the word', async () => {
  const { api } = await newApi();
  const writer = new ClaudeLog().request('Always run pytest.');
  for (let n = 0; n < 2100; n++) writer.reply(`pytest ${n}`);
  await api.sessions.import({ paths: [writer.save()] });
  expect(await api.sessions.search({ query: 'p', limit: 2 })).toMatchObject([{ kind: 'request' }, { kind: 'reply' }]);
  expect(await api.sessions.search({ query: 'pytest', limit: 5000 })).toHaveLength(2101);
});

it('does not bring back a session that was removed while its log was being followed', async () => {
  const { api, engine } = await newApi();
  const writer = new ClaudeLog().request('One');
  const [{ id }] = (await api.sessions.import({ paths: [writer.save()] })).sessions;
  const following = importSession(engine, writer.request('Two').save(), { following: id }, NO_PROGRESS);
  deleteSession(engine.library, id);
  await expect(following).rejects.toMatchObject({ code: 'cancelled' });
  expect(await api.sessions.list()).toEqual([]);
});
