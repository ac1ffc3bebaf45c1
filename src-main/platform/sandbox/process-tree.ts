// Finds and signals the processes that a command has started, and measures their memory.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';

const LINUX = process.platform === 'linux';

export function sendSignal(id: number, signal: NodeJS.Signals): void {
  try {
    process.kill(id, signal);
  } catch {
    // It has ended already.
  }
}

/** Empty for a process that has ended, or that belongs to another user. */
function readProcFile(id: number | string, name: string): string {
  try {
    return fs.readFileSync(`/proc/${id}/${name}`, 'utf8');
  } catch {
    return '';
  }
}

type ProcessRow = [id: number, parent: number, kilobytes?: number];

function readProcessTable(): ProcessRow[] {
  if (LINUX) {
    const ids = fs.readdirSync('/proc').filter((name) => /^\d+$/.test(name));
    return ids.map((id) => [Number(id), Number(/^.*\) \S (\d+) /s.exec(readProcFile(id, 'stat'))?.[1])]);
  }
  try {
    const columns = ['-o', 'pid=', '-o', 'ppid=', '-o', 'rss='];
    const table = execFileSync('/bin/ps', ['-A', ...columns], { encoding: 'utf8', stdio: 'pipe' });
    return [...table.matchAll(/(\d+) +(\d+) +(\d+)/g)].map((row) => row.slice(1).map(Number) as ProcessRow);
  } catch {
    return [];
  }
}

/** Finds the children that made a process group of their own too, which a signal to the group would miss. */
export function listDescendants(root: number, table = readProcessTable()): number[] {
  const found = new Set([root]);
  for (const ancestor of found) for (const [id, parent] of table) if (parent === ancestor) found.add(id);
  return [...found];
}

/** The tmpfs mounts that a process sees: their mount points, by device. */
function readTmpfsMounts(id: number | 'self'): Map<string, string> {
  const rows = readProcFile(id, 'mountinfo').matchAll(/^\d+ \d+ (\S+) \S+ (\S+) .* - tmpfs /gm);
  return new Map([...rows].map(([, device = '', place = '']) => [device, place]));
}

/** What lies in the sandbox's own `/tmp`, `/dev/shm` and the like, which belongs to no process. */
function measureTmpfs(ids: number[]): number {
  const counted = new Set(readTmpfsMounts('self').keys());
  let bytes = 0;
  // The outermost are the sandbox's helpers, and the innermost may have ended by now.
  for (const id of ids.slice(0, 8)) {
    for (const [device, place] of readTmpfsMounts(id)) {
      try {
        const mount = `/proc/${id}/root${place}`;
        const [major = 0, minor = 0] = device.split(':').map(Number);
        // Another mount may lie over it.
        const isOnTop = fs.statSync(mount).dev === (minor & 0xff) + major * 0x100 + (minor >> 8) * 0x100000;
        if (counted.has(device) || !isOnTop) continue;
        const { blocks, bfree, bsize } = fs.statfsSync(mount);
        bytes += (blocks - bfree) * bsize;
        counted.add(device);
      } catch {
        // It has ended, or is not ours to look at.
      }
    }
  }
  return bytes;
}

export function exceedsMemory(root: number, bytes: number): boolean {
  const table = readProcessTable();
  const ids = listDescendants(root, table);
  if (!LINUX) return table.reduce((sum, [id, , size = 0]) => sum + (ids.includes(id) ? size * 1024 : 0), 0) > bytes;
  const total = (file: string, fields: RegExp): number =>
    ids
      .flatMap((id) => [...readProcFile(id, file).matchAll(fields)])
      .reduce((sum, [, size]) => sum + Number(size) * 1024, 0);
  const room = bytes - measureTmpfs(ids);
  // RSS is quick to read, but counts pages that forked workers share once for each. PSS is exact, and slow.
  return (
    total('status', /^Vm(?:RSS|Swap):\s+(\d+)/gm) > room && total('smaps_rollup', /^(?:Swap)?Pss:\s+(\d+)/gm) > room
  );
}
