import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { newApi } from '../support/api.js';
import { folderWith } from '../support/files.js';
import { writePassedTrial } from './harbor/containers.js';
import { leakingTask } from './support.js';

test('a task with a leak is exported only if that is allowed, and the report on its job says so', async () => {
  const { api } = await newApi();
  const { id } = await api.tasks.importFolder({ folder: leakingTask() });
  const out = path.join(folderWith(), 'dataset');
  const job = path.join(folderWith(), 'job');
  await expect(api.harbor.export({ tasks: [{ id }], out })).rejects.toThrow('--allow-leaks');
  expect(fs.existsSync(out)).toBe(false);

  const [{ name }] = (await api.harbor.export({ tasks: [{ id }], out, allowLeaks: true })).tasks;
  writePassedTrial(job, name, 'loss', {
    'artifacts/app/config.json': '{ "seed": 73519 }',
  });
  await api.harbor.import({ job });
  expect((await api.reports.get()).setups).toMatchObject([{ leaked: 1 }]);
});
