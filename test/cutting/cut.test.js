import fs from 'node:fs';
import { afterEach, expect, test, vi } from 'vitest';
import { LOG_FORMATS } from '../../src-main/features/sessions/formats';
import { newApi, smallStudy } from '../support/api.js';

afterEach(() => vi.restoreAllMocks());

test('cutting a log by its path parses it once, and gives the task that its stored copy gives', async () => {
  const { api, library } = await newApi();
  const read = vi.spyOn(
    LOG_FORMATS.find(({ name }) => name === 'claude-code'),
    'read',
  );
  const direct = await api.tasks.get(await api.tasks.cut({ session: smallStudy().log, at: 2 }));
  expect(read).toHaveBeenCalledTimes(1);

  const later = (await newApi(library)).api;
  const stored = await later.tasks.get(await later.tasks.cut({ session: direct.provenance.session.id, at: 2 }));
  for (const field of ['instruction', 'files', 'changes', 'warnings']) expect(direct[field]).toEqual(stored[field]);
});

test('a request that the log lacks imports nothing', async () => {
  const { api } = await newApi();
  await expect(api.tasks.cut({ session: smallStudy().log, at: 9 })).rejects.toThrow(/requests 1 to 3/);
  expect(await api.sessions.list()).toEqual([]);
});

test('an older copy of an imported log is cut from the fuller one in the library', async () => {
  const { api } = await newApi();
  const { log, home, writer } = smallStudy();
  const older = fs.readFileSync(log);
  writer.reply('And one more thing.').request('Go on.').reply('Done.').save(home);
  await api.sessions.import({ paths: [log] });
  fs.writeFileSync(log, older);
  const { provenance } = await api.tasks.get(await api.tasks.cut({ session: log, at: 3 }));
  expect((await api.sessions.requests({ session: provenance.session.id })).requests).toHaveLength(4);
});
