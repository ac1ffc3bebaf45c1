import { expect, onTestFinished, test, vi } from 'vitest';
import { newApi } from '../support/api.js';
import { folderWith } from '../support/files.js';
import { sampleLibrary } from '../support/sample.js';

test('the suite opens where there is no sandbox, says so, and is added only once', async () => {
  const { api } = await newApi(await sampleLibrary());
  await api.suites.remove({ suite: 'Sample' });
  vi.stubEnv('PATH', folderWith());
  onTestFinished(() => vi.unstubAllEnvs());
  const [{ note }] = await Promise.all([api.sample.open(), api.sample.open()]);
  expect(note).toMatch(process.platform === 'darwin' ? /recorded/ : /recorded.*cannot be run again here.*bubblewrap/);
  expect(await api.suites.list()).toMatchObject([{ name: 'Sample', rollouts: { done: 15 } }]);
  expect(await api.results.list()).toHaveLength(15);
});
