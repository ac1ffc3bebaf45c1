import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { expect, it } from 'vitest';
import { startFollowing } from '../../src-main/app';
import { newApi, smallStudy } from '../support/api.js';
import { folderWith } from '../support/files.js';

const upload = (api, name, bytes) => api.sessions.upload({ files: [{ path: name, file: new Blob([bytes]) }] });

it('still follows a log of which a copy was dropped', async () => {
  const { api, engine } = await newApi();
  const { log, writer, home } = smallStudy();
  await api.sessions.import({ paths: [log] });
  await upload(api, path.basename(log), fs.readFileSync(log));
  startFollowing(engine);
  writer.request('One more.').reply('Done.').save(home);
  await expect.poll(() => api.sessions.list(), { timeout: 30_000 }).toMatchObject([{ log, requests: 4 }]);
});

it.each([
  ['is dropped under another name', (api, { log }) => upload(api, 'copy.jsonl', fs.readFileSync(log))],
  ['is ahead of the log', (api, { log, writer }) => upload(api, path.basename(log), writer.request('More.').text())],
  [
    'is imported from a folder',
    (api, { log }) => api.sessions.import({ paths: [folderWith({ 'copy.jsonl': fs.readFileSync(log, 'utf8') })] }),
  ],
])('keeps a session’s own log when a copy %s', async (_, importCopy) => {
  const { api } = await newApi();
  const study = smallStudy();
  const [{ id }] = (await api.sessions.import({ paths: [study.log] })).sessions;
  expect((await importCopy(api, study)).sessions).toMatchObject([{ id, log: study.log }]);
  expect((await api.sessions.requests({ session: id })).requests.length).toBeGreaterThanOrEqual(3);
});

it('finds the original of a dropped log in its agent’s folder', async () => {
  const { api } = await newApi();
  const { log } = smallStudy({ home: os.homedir() });
  expect((await upload(api, 'copy.jsonl', fs.readFileSync(log))).sessions).toMatchObject([{ log, status: 'new' }]);
});
