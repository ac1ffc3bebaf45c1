// Runs commands on a small tmpfs that exists only in a mount namespace of its own, with less and less room on it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { expect, onTestFinished } from 'vitest';
import { seededRandom } from '../../src-main/lib/statistics';
import { CLI } from '../support/cli.js';
import { folderWith } from '../support/files.js';
import { withApi, Workload } from './workload.js';

const DISK_BYTES = 24 << 20;

const quote = (word) => `'${String(word).replaceAll("'", `'\\''`)}'`;

/** A shell that alone sees the disk. It shares every other folder with the test. */
function smallDisk() {
  const disk = folderWith();
  const said = folderWith();
  const library = path.join(disk, 'library');
  const env = { PATH: process.env.PATH, TMPDIR: process.env.TMPDIR, HOME: folderWith(), CUTPOINT_LIBRARY: library };
  const mount = ['--dev-bind', '/', '/', '--size', DISK_BYTES, '--tmpfs', disk, '--die-with-parent'];
  const shell = spawn('bwrap', [...mount.map(String), 'sh'], { env, stdio: ['pipe', 'pipe', 'inherit'] });
  const lines = createInterface(shell.stdout)[Symbol.asyncIterator]();
  const closed = once(shell, 'close');
  onTestFinished(() => (shell.stdin.end(), closed));
  const run = async (...words) => {
    shell.stdin.write(
      `${words.map(quote).join(' ')} </dev/null >${quote(`${said}/out`)} 2>${quote(`${said}/err`)}; echo $?\n`,
    );
    const { value: status, done } = await lines.next();
    if (done) throw new Error('bubblewrap could not mount a tmpfs.');
    const [stdout, stderr] = ['out', 'err'].map((name) => fs.readFileSync(path.join(said, name), 'utf8'));
    return { status: Number(status), stdout, stderr };
  };
  const filler = path.join(disk, 'filler');
  return {
    library,
    run,
    cutpoint: (...args) => run(process.execPath, CLI, ...args),
    async leave(bytes) {
      await run('rm', '-f', filler);
      const { stdout } = await run('stat', '--file-system', '--format', '%T %b %a %S', disk);
      const [type, blocks, free, size] = stdout.trim().split(' ');
      expect([type, blocks * size]).toEqual(['tmpfs', DISK_BYTES]);
      if (free * size > bytes)
        expect(await run('fallocate', '--length', free * size - bytes, filler)).toMatchObject({ status: 0 });
    },
  };
}

/** `steps` are `[kind of work, kB of room]`. Returns how many commands answered and how many were refused. */
export async function fillDisk(steps, seed = 1) {
  const disk = smallDisk();
  const start = path.join(folderWith(), 'library');
  const workload = await new Workload(seededRandom(seed)).begin(start);
  await disk.run('cp', '-R', start, disk.library);
  const expectWhole = async () => {
    const copy = path.join(folderWith(), 'library');
    await disk.run('cp', '-R', disk.library, copy);
    await workload.expectWhole(copy);
  };

  const tally = { answered: 0, refused: 0 };
  let refused;
  for (const [kind, room] of steps) {
    const work = workload.next(kind);
    await disk.leave(room * 1024);
    const { status, stdout, stderr } = await disk.cutpoint(...work.args);
    if (status === 0 && !stdout.includes('"state":"error"')) {
      work.answered(JSON.parse(stdout));
      tally.answered++;
    } else {
      expect([status === 70, stdout + stderr], `${kind} with ${room} kB`).toEqual([
        false,
        expect.stringMatching(/disk is full.*Free some space/),
      ]);
      refused = work;
      tally.refused++;
    }
    await expectWhole();
  }

  // With no room at all, it still opens, and can be taken to another disk.
  await disk.leave(0);
  expect(await disk.cutpoint('tasks')).toMatchObject({ status: 0, stdout: expect.stringContaining(workload.task) });
  const { checks } = JSON.parse((await disk.cutpoint('doctor', '--json')).stdout);
  const remedies = checks.flatMap(({ area, remedy }) => (area === 'library' && remedy) || []);
  expect([remedies.length > 0, remedies.filter((remedy) => !remedy.startsWith('Free some space'))]).toEqual([true, []]);
  const file = path.join(folderWith(), 'backup');
  const elsewhere = folderWith();
  expect(await disk.cutpoint('library', 'backup', '--out', file)).toMatchObject({ status: 0 });
  await withApi(elsewhere, (api) => api.library.restore({ file }));
  await workload.expectWhole(elsewhere);

  await disk.leave(DISK_BYTES);
  refused.answered(JSON.parse((await disk.cutpoint(...refused.args)).stdout));
  await expectWhole();
  return tally;
}
