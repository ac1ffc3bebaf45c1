// Watches a command's memory and disk. The kernel's own quotas need rights that an ordinary user lacks.
import { execFile } from 'node:child_process';
import os from 'node:os';
import { readFreeSpace, systemEnv } from '../../lib/node/disk';
import { formatBytes } from '../../lib/words';
import { exceedsMemory } from './process-tree';

const GB = 1024 ** 3;
const DEFAULT_DISK = 20 * GB;
const POLL_MS = 250;
/** `du` runs at least this often: another program that frees space could hide growth from the free-space check. */
const COUNT_EVERY_MS = 30_000;

/** In bytes. `disk` is how much a command may add to its folders. */
export interface ResourceLimits {
  memory: number;
  disk: number;
}

const freeSpace = (): number => readFreeSpace(os.tmpdir());

/** Converts from gigabytes. The defaults leave at least half of the machine to other programs. */
export function resolveLimits({ memory, disk }: { memory?: number; disk?: number }): ResourceLimits {
  return {
    memory: memory ? memory * GB : Math.min(os.totalmem(), process.constrainedMemory() || Infinity) / 2,
    disk: disk ? disk * GB : Math.min(DEFAULT_DISK, freeSpace() / 2),
  };
}

/** `du` fails if a file vanishes under it, and still gives the total of the rest. */
function measureDiskUsage(folders: string[]): Promise<number> {
  return new Promise((resolve) => {
    execFile('du', ['-sk', ...folders], { env: systemEnv() }, (_, printed) =>
      resolve([...printed.matchAll(/^\d+/gm)].reduce((sum, [size]) => sum + Number(size) * 1024, 0)),
    );
  });
}

/** Watches a process tree, and calls `stop` if it passes a limit. Returns what ends the watch and names that limit. */
export type LimitWatcher = (root: number, stop: () => void) => () => Promise<string | undefined>;

/** Call it before the command starts, since what the `folders` hold by then does not count. */
export async function createLimitWatcher(limits: ResourceLimits, folders: string[]): Promise<LimitWatcher> {
  const before = await measureDiskUsage(folders);
  let last = { added: 0, free: freeSpace(), time: Date.now() };
  let exceeded: string | undefined;
  const countDisk = async (): Promise<void> => {
    const free = freeSpace();
    last = { free, added: (await measureDiskUsage(folders)) - before, time: Date.now() };
    if (last.added > limits.disk) exceeded ??= `writing over ${formatBytes(limits.disk)} to disk`;
  };

  return (root, stop) => {
    let counting: Promise<void> | undefined;
    const timer = setInterval(() => {
      if (exceedsMemory(root, limits.memory)) exceeded ??= `using over ${formatBytes(limits.memory)} of memory`;
      if (exceeded) return stop();
      const mayBeOver = last.added + last.free - freeSpace() > limits.disk || Date.now() - last.time > COUNT_EVERY_MS;
      if (mayBeOver) counting ??= countDisk().finally(() => (counting = undefined));
    }, POLL_MS);
    return async () => {
      clearInterval(timer);
      await counting;
      if (!exceeded) await countDisk();
      return exceeded;
    };
  };
}
