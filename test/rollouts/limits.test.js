import path from 'node:path';
import { expect, test } from 'vitest';
import { toFolder } from '../../src-main/platform/folders/folder';
import { buildEnvironment } from '../../src-main/platform/sandbox/environment';
import { resolveLimits } from '../../src-main/platform/sandbox/limits';
import { newApi } from '../support/api.js';
import { folderWith } from '../support/files.js';
import { runCommand, taskFolder } from './support.js';

const holding = (megabytes, then = 'time.sleep(600)') =>
  `python3 -c 'import os, time\nheld = b"x" * (${megabytes} << 20)\n${then}'`;
const writing = (file, megabytes) => `head -c ${megabytes << 20} /dev/zero > ${file}`;
const setup = { memory: 0.125, disk: 0.03125 };

test.each([
  ['in one process', holding(200), /128 MB of memory/],
  ['in several', `for n in 1 2 3 4; do ${holding(50)} & done; wait`, /128 MB of memory/],
  ['in its workspace, just before it ends', writing('big', 40), /32 MB to disk/],
  ['in its home and temporary folders', `${writing('~/a', 20)}; ${writing('$TMPDIR/b', 20)}`, /32 MB to disk/],
])('an agent that takes too much %s is an error', async (_, command, error) => {
  const { api } = await newApi();
  expect(await runCommand(api, taskFolder(), `touch done.txt; ${command}`, { setup })).toMatchObject([
    { state: 'error', error: expect.stringMatching(error) },
  ]);
});

test.runIf(process.platform === 'linux')("files in the sandbox's own memory count", async () => {
  const { api } = await newApi();
  const [{ error }] = await runCommand(api, taskFolder(), `${writing('/dev/shm/a', 150)}; sleep 600`, { setup });
  expect(error).toMatch(/128 MB of memory/);
});

test.runIf(process.platform === 'linux')('shared pages count once, and the workspace not at all', async () => {
  const { api } = await newApi();
  const task = taskFolder({ files: { 'workspace/data.bin': Buffer.alloc(3 << 20, 1) } });
  const command = `${holding(60, 'os.fork(); os.fork(); time.sleep(1)')}; touch done.txt`;
  expect(await runCommand(api, task, command, { setup: { ...setup, disk: 0.002 } })).toMatchObject([
    { state: 'done', items: [{ verdict: 'pass' }] },
  ]);
});

test("a rollout's checks have its limits too", async () => {
  const { api } = await newApi();
  const task = taskFolder({ checks: { runs: { kind: 'command', run: 'sh delivered.sh' } } });
  const [{ items }] = await runCommand(api, task, `cat > delivered.sh <<'END'\n${holding(200)}\nEND`, { setup });
  expect(items[0].evidence).toContain('over 128 MB of memory');
  expect(items[0].verdict).not.toBe('pass');
});

test.each([
  [holding(200), 'was stopped for using over 128 MB of memory.'],
  [writing('big', 40), 'was stopped for writing over 32 MB to disk.'],
])('a set-up command that is stopped at a limit names that limit (%#)', async (command, reason) => {
  const place = path.join(folderWith(), 'environment');
  const input = { command, hosts: [], secrets: [], workspace: toFolder(), place };
  await expect(buildEnvironment(input, { hidden: [], limits: resolveLimits(setup) })).rejects.toThrow(reason);
});
